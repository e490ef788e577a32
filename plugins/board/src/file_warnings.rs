//! Who else is at work on a file that an agent has changed.

use crate::actor::Actor;
use crate::api::file::{FileChange, Recorded};
use crate::file::FILE_CHANGES;
use crate::{file_claim, limits, paging, session};
use witmoot_sdk::Result;

pub(crate) fn about(actor: &Actor, file: FileChange) -> Result<Recorded> {
    let (mut warnings, mut others, path) = (Vec::new(), Vec::new(), &file.path);
    if let Some(key) = &file.task_key {
        let count;
        (others, count) = others_on_task(key, &actor.name)?;
        if count > 0 {
            warnings.push(format!("{count} change(s) by other agents already recorded on task \"{key}\"."));
        }
    }
    let live_agents = others_editing(path, &actor.name)?;
    if !live_agents.is_empty() {
        warnings.push(format!("LIVE: {} also editing {path} right now.", live_agents.join(", ")));
    }
    let claims = file_claim::others_covering(path, &actor.name)?;
    if !claims.is_empty() {
        warnings.push(format!("CLAIMED: {path} is under {}.", file_claim::describe(&claims)));
    }
    let warning = Some(warnings.join(" ")).filter(|warning| !warning.is_empty());
    Ok(Recorded { file, warning, warnings, others, live_agents, claims })
}

/// The latest changes, oldest first, and how many there are in all.
fn others_on_task(key: &str, agent: &str) -> Result<(Vec<FileChange>, u64)> {
    let on_task = || FILE_CHANGES.by("task-agent").equals(key);
    let (mut latest, mut count) = (Vec::new(), 0);
    for sample in paging::distinct(on_task, |file| &file.agent_id, limits::LIST_ITEMS)? {
        if sample.agent_id != agent {
            count += on_task().equals(&sample.agent_id).count()?;
            latest.extend(paging::first(on_task().equals(&sample.agent_id).descending(), limits::GLANCE)?);
        }
    }
    latest.sort_unstable_by_key(|file| file.seq);
    Ok((latest.split_off(latest.len().saturating_sub(limits::GLANCE)), count))
}

fn others_editing(path: &str, agent: &str) -> Result<Vec<String>> {
    let mut agents = Vec::new();
    for session in session::live()? {
        if session.agent_name != agent
            && !agents.contains(&session.agent_name)
            && FILE_CHANGES.by("session").equals(&session.id).equals(path).first()?.is_some()
        {
            agents.push(session.agent_name);
        }
    }
    Ok(agents)
}
