//! Where agents collide now. Each was warned as it acted; this is for whoever looks on.

use crate::api::board::{Collisions, ContestedFile, Overlap};
use crate::api::task::Task;
use crate::task::TASKS;
use crate::{file, file_claim, limits, paging, session};
use std::collections::BTreeMap;
use witmoot_sdk::Result;

/// Every pair of these is compared.
const COMPARED_CLAIMS: usize = 300;

pub(crate) fn find() -> Result<Collisions> {
    let mut truncated = false;
    let (tasks, claims, files) = (tasks(&mut truncated)?, claims(&mut truncated)?, files(&mut truncated)?);
    Ok(Collisions { tasks, claims, files, truncated })
}

fn tasks(truncated: &mut bool) -> Result<Vec<Task>> {
    let unfinished = || TASKS.by("open").equals(true).descending();
    let contested = |task: Task| Ok((task.claims.len() > 1).then_some(task));
    let (tasks, next) = paging::page(unfinished, Some(limits::GLANCE as u32), None, contested)?;
    *truncated |= next.is_some();
    Ok(tasks)
}

fn claims(truncated: &mut bool) -> Result<Vec<Overlap>> {
    let mut standing = at_most(COMPARED_CLAIMS, paging::first(file_claim::standing(), COMPARED_CLAIMS + 1)?, truncated);
    standing.sort_by(|a, b| (&b.created_at, &b.glob).cmp(&(&a.created_at, &a.glob)));
    let globs: Vec<_> = standing.iter().filter_map(|claim| Some((claim, file_claim::pattern(claim)?))).collect();
    let pairs = globs.iter().enumerate().flat_map(|(place, one)| globs[place + 1..].iter().map(move |it| (one, it)));
    let overlaps = pairs
        .filter(|(later, earlier)| later.0.agent != earlier.0.agent && later.1.overlaps(&earlier.1))
        .map(|(later, earlier)| Overlap { first: earlier.0.clone(), second: later.0.clone() });
    Ok(at_most(limits::GLANCE, overlaps.take(limits::GLANCE + 1).collect(), truncated))
}

fn files(truncated: &mut bool) -> Result<Vec<ContestedFile>> {
    let (live, mut editors) = (session::live()?, BTreeMap::<String, Vec<String>>::new());
    if live.len() < 2 {
        return Ok(Vec::new());
    }
    let share = limits::SCANNED_RECORDS / live.len();
    for session in live {
        for path in at_most(share, file::paths_of_session(&session.id, share + 1)?, truncated) {
            let agents = editors.entry(path).or_default();
            if !agents.contains(&session.agent_name) {
                agents.push(session.agent_name.clone());
            }
        }
    }
    let contested = editors.into_iter().filter(|(_, agents)| agents.len() > 1);
    Ok(at_most(limits::GLANCE, contested.map(|(path, agents)| ContestedFile { path, agents }).collect(), truncated))
}

fn at_most<T>(most: usize, mut items: Vec<T>, truncated: &mut bool) -> Vec<T> {
    *truncated |= items.len() > most;
    items.truncate(most);
    items
}
