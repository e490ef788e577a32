//! Which problems wait for which. Each one stores its blockers, so that the queues are an index.

use crate::problem::{PROBLEMS, Problem};
use crate::{input, limits, paging};
use std::collections::{BTreeMap, VecDeque};
use witmoot_sdk::{Error, Query, Result};

/// How many of a cycle's problems its error names.
const NAMED_STEPS: usize = 10;

/// The caller saves `problem`.
pub(crate) fn add(problem: &mut Problem, needed: &Problem) -> Result<()> {
    let (id, needed_id) = (&problem.id, &needed.id);
    if id == needed_id {
        return Err(Error::invalid_argument(format!("Problem {id} cannot depend on itself: that is a cycle.")));
    }
    if problem.depends_on.contains(needed_id) {
        return Err(Error::conflict(format!("Problem {id} already depends on {needed_id}.")));
    }
    input::at_most("dependencies of one problem", problem.depends_on.len() + 1, limits::DEPENDENCIES)?;
    let waiting = dependents(needed_id).count()? as usize + 1;
    input::at_most("problems that depend on one problem", waiting, limits::DEPENDENTS)?;
    check_no_cycle(id, needed)?;
    if !needed.is_finished() {
        problem.blocked_by.push(needed_id.clone());
    }
    problem.depends_on.push(needed_id.clone());
    Ok(())
}

/// The caller saves `problem`.
pub(crate) fn remove(problem: &mut Problem, needed_id: &str) -> Result<()> {
    if !problem.depends_on.iter().any(|id| id == needed_id) {
        return Err(Error::not_found(format!(
            "Problem {} does not depend on {:?}. hub.problem.get lists what it depends on.",
            problem.id,
            input::excerpt(needed_id)
        )));
    }
    problem.depends_on.retain(|id| id != needed_id);
    problem.blocked_by.retain(|id| id != needed_id);
    Ok(())
}

pub(crate) fn dependents(id: &str) -> Query<Problem> {
    PROBLEMS.by("dependency").equals(id)
}

/// For a problem that has been finished, reopened or imported. Returns the dependents that changed.
pub(crate) fn update_dependents(needed: &Problem) -> Result<Vec<Problem>> {
    let mut changed = paging::first(dependents(&needed.id), usize::MAX)?;
    changed.retain(|dependent| dependent.blocked_by.contains(&needed.id) == needed.is_finished());
    for dependent in &mut changed {
        match needed.is_finished() {
            true => dependent.blocked_by.retain(|id| *id != needed.id),
            false => dependent.blocked_by.push(needed.id.clone()),
        }
        dependent.store()?;
    }
    Ok(changed)
}

/// Fails if `needed` depends on the problem `id`, directly or not.
fn check_no_cycle(id: &str, needed: &Problem) -> Result<()> {
    if dependents(id).first()?.is_none() {
        return Ok(());
    }
    let mut reached_from = BTreeMap::new();
    let mut frontier = VecDeque::from([needed.id.clone()]);
    while let Some(current) = frontier.pop_front() {
        if current == id {
            let mut path: Vec<_> = std::iter::successors(Some(&current), |step| reached_from.get(*step)).collect();
            path.reverse();
            return Err(cycle(id, &path));
        }
        if reached_from.len() > limits::CYCLE_SEARCH {
            return Err(Error::conflict(format!(
                "Problem {} rests on more than {} others, too many to rule out a cycle. Remove dependencies on \
                 finished problems.",
                needed.id,
                limits::CYCLE_SEARCH
            )));
        }
        for next in PROBLEMS.get(&current)?.map(|problem| problem.depends_on).unwrap_or_default() {
            if next != needed.id && !reached_from.contains_key(&next) {
                reached_from.insert(next.clone(), current.clone());
                frontier.push_back(next);
            }
        }
    }
    Ok(())
}

/// `path` leads from the new dependency back to the problem `id`.
fn cycle(id: &str, path: &[&String]) -> Error {
    let mut steps: Vec<_> = path.iter().map(|step| step.as_str()).collect();
    if steps.len() > NAMED_STEPS {
        steps.splice(NAMED_STEPS - 1..steps.len() - 1, ["…"]);
    }
    Error::conflict(format!(
        "That would make a dependency cycle: {id} → {}. Remove one of those dependencies first.",
        steps.join(" → ")
    ))
}
