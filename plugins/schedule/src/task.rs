//! What a schedule runs: an agent or a workflow.

use witmoot_sdk::{Error, Result};

use crate::api::Details;
use crate::bindings::witmoot::agent::{agent, run as agent_run};
use crate::bindings::witmoot::workflow::{run as workflow_run, workflow};
use crate::settings::PROMPT_BYTES;

const MARKER: &str = "[NEXT:";

/// Returns the run's id.
pub(crate) fn start(schedule: &Details, prompt: Option<&str>) -> Result<String> {
    let Some(agent) = schedule.agent.clone() else {
        return Ok(workflow::start(schedule.workflow.as_deref().unwrap_or_default(), prompt)?.run_id);
    };
    let goal = schedule.prompt.as_deref().unwrap_or_default();
    let looping = format!(
        "You work towards this goal, a step in each run:\n{goal}\n\nEnd your reply with {MARKER} what to do in the next run]."
    );
    let request = agent_run::StartRequest {
        agent,
        message: prompt.unwrap_or_default().into(),
        conversation: Some(format!("schedule.{}", schedule.id)),
        instructions: schedule.self_loop.then_some(looping),
        tools: None,
        workspace: None,
        read_only: None,
        contacts: None,
        unattended: Some(true),
        history: Some(schedule.window),
        shared: Some(true),
    };
    Ok(agent_run::start(&request)?.run_id)
}

pub(crate) fn signal(schedule: &Details, run_id: &str) -> String {
    format!("{}/run-{run_id}", if schedule.agent.is_some() { "agent" } else { "workflow" })
}

/// The reply, or none while it is under way.
pub(crate) fn outcome(schedule: &Details, run_id: &str) -> Result<Option<String>> {
    let stopped = || Error::new("stopped", "The run was stopped.");
    if schedule.agent.is_some() {
        let report = agent_run::get(run_id)?;
        return match report.status {
            agent_run::Status::Done => Ok(Some(report.reply.unwrap_or_default())),
            _ if report.ended_at.is_none() => Ok(None),
            _ => Err(report.error.map_or_else(stopped, |it| Error::new(&it.code, it.message))),
        };
    }
    let workflow_run::Archive { run, output, .. } = workflow_run::get(run_id)?;
    match run.status {
        workflow_run::Status::Done | workflow_run::Status::Rejected => Ok(Some(output.unwrap_or_default())),
        _ if run.ended_at.is_none() => Ok(None),
        _ => Err(run.error.map_or_else(stopped, |it| Error::new(&it.code, it.message))),
    }
}

/// Refused once the schedule's caller has lost its rights, and then the run ends for the same reason.
pub(crate) fn stop(schedule: &Details, run_id: &str) {
    match schedule.agent {
        Some(_) => drop(agent::stop(run_id)),
        None => drop(workflow_run::stop(run_id)),
    }
}

/// A reply without its closing `[NEXT: ...]`, and what that said.
pub(crate) fn split_next(reply: &str) -> Option<(&str, &str)> {
    let inside = reply.trim_end().strip_suffix(']')?;
    let start = inside.to_ascii_uppercase().rfind(MARKER)?;
    let next = inside[start + MARKER.len()..].trim();
    (1..=PROMPT_BYTES).contains(&next.len()).then(|| (inside[..start].trim_end(), next))
}
