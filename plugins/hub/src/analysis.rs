//! `hub.problem.analyze`.

use crate::api::problem::{Analysis, Status};
use crate::api::proposal::{self as api, ProposalStatus};
use crate::channel::MESSAGES;
use crate::problem::{self, Problem};
use crate::proposal::Proposal;
use crate::workspace::Workspace;
use crate::{consensus, dependency, input, paging, reasoning};
use witmoot_sdk::Result;

const LISTED: u32 = 100;

pub(crate) fn analyze(problem: Problem) -> Result<Analysis> {
    let (workspace, listed) = (Workspace::load(&problem.workspace_id)?, LISTED as usize);
    let present = |proposal: Proposal| proposal.present(&workspace).map(Some);
    let (proposals, _) = paging::page(|| Proposal::about(&problem.id), Some(LISTED), None, present)?;
    let (consensus, _) = paging::page(|| consensus::about(&problem.id), Some(LISTED), None, |it| Ok(Some(it)))?;
    let blockers = problem.blocked_by.iter().take(listed).map(|id| Problem::load(id)?.headline());
    Ok(Analysis {
        next_step: next_step(&problem, &proposals),
        thoughts: reasoning::sum_up(&problem, &workspace, &proposals, &consensus)?,
        proposals,
        consensus,
        blockers: blockers.collect::<Result<_>>()?,
        dependents: problem::headlines(dependency::dependents(&problem.id), listed)?,
        sub_problems: problem::headlines(problem.children(), listed)?,
        message_count: MESSAGES.count(&problem.id)?,
        problem: problem.present()?,
    })
}

fn next_step(problem: &Problem, proposals: &[api::Proposal]) -> String {
    if problem.is_finished() {
        return format!("Nothing: it is {}.", input::spelling(problem.status));
    }
    if let Some(blocker) = problem.blocked_by.first() {
        return format!("Finish the problems that block it, starting with {blocker}.");
    }
    if let Some(proposal) = proposals.iter().find(|proposal| proposal.mergeable) {
        return format!("The coordinator can merge proposal {}.", proposal.id);
    }
    let pending = proposals.iter().rfind(|it| matches!(it.status, ProposalStatus::Open | ProposalStatus::Reviewing));
    match (pending, &problem.assigned_to, problem.status) {
        (Some(it), ..) => format!("Proposal {} is waiting. {}", it.id, it.obstacle.as_deref().unwrap_or_default()),
        (None, Some(assignee), Status::InProgress) => {
            format!("It needs a proposal from {assignee}, who has claimed it.")
        }
        _ => "It needs somebody to claim it.".into(),
    }
}
