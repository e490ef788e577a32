//! Records a run's turns as thoughts, in a session of the run's own.
//!
//! Everyone in the project can read thoughts, so those of a private run leave its text out.

use crate::api::run::Status;
use crate::bindings::witmoot::thought::{session, thought};
use crate::event::Event;
use crate::limits::clip;
use crate::run::Run;
use witmoot_sdk::serde_json::{self, json};
use witmoot_sdk::text::{is_blank, spelling};
use witmoot_sdk::{Result, log};

/// The events have all of it.
const TEXT_BYTES: usize = 8_000;
const ARGUMENT_BYTES: usize = 500;

pub(crate) fn record_turn(run: &mut Run, text: &str, calls: &[Event], is_done: bool) {
    let is_open = !run.is_private();
    let said = (!is_blank(text)).then(|| if is_open { clip(text, TEXT_BYTES).into_owned() } else { "Replied.".into() });
    let called = calls.iter().map(|call| match is_open {
        true => format!("Called {} with {}", call.tool(), clip(&call.text, ARGUMENT_BYTES)),
        false => format!("Called {}.", call.tool()),
    });
    let lines: Vec<_> = said.into_iter().chain(called).collect();
    let content = if lines.is_empty() { "The model's reply was empty.".into() } else { lines.join("\n") };
    record(run, &content, if is_done { "conclusion" } else { "reasoning" }, is_done);
}

pub(crate) fn record_end(run: &mut Run, status: Status, cause: &str) {
    if run.session_id.is_some() {
        let cause = if run.is_private() { "" } else { cause };
        record(run, format!("The run ended as {}. {cause}", spelling(status)).trim_end(), "finding", true);
    }
}

/// Anyone may close or archive a session, and that must not end the run.
fn record(run: &mut Run, content: &str, thought_type: &str, closes: bool) {
    let recorded = open(run).and_then(|session_id| {
        let step = json!({
            "content": content,
            "thoughtType": thought_type,
            "sessionId": session_id,
            "agentId": run.agent_id,
            "nextThoughtNeeded": !closes,
        });
        thought::record(&serde_json::from_value(step)?)
    });
    if let Err(error) = recorded {
        log::warn(format!("A step of the run {} is not among its thoughts: {}", run.id, error.message));
    }
}

fn open(run: &mut Run) -> Result<String> {
    if let Some(id) = &run.session_id {
        return Ok(id.clone());
    }
    let session = session::start(&session::NewSession {
        title: Some(format!("Agent run {}", run.id)),
        description: None,
        tags: Some(vec!["agent-run".into()]),
        make_current: Some(false),
    })?;
    Ok(run.session_id.insert(session.id).clone())
}
