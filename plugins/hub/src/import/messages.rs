//! Channels, and the comments of problems.

use super::source::{self, Source};
use crate::agent::SYSTEM;
use crate::api::channel::{Citation, Message};
use crate::channel::{MESSAGES, Thread};
use crate::problem::{PROBLEMS, Problem};
use witmoot_sdk::serde_json::Value;
use witmoot_sdk::{Error, Result, time};

pub(super) fn channel(source: &mut Source, object: &Value) -> Result<()> {
    let workspace = source.workspace(object)?;
    let id = source::record_id(object["problemId"].as_str().or(object["id"].as_str()))?;
    let messages =
        object["messages"].as_array().ok_or_else(|| Error::invalid_argument("It has no list of messages."))?;
    let problem = PROBLEMS.get(&id)?.filter(|problem| problem.workspace_id == workspace.id).ok_or_else(|| {
        Error::not_found(format!(
            "Its problem {id} was not imported, so neither were its {} messages. Mend that file, and import again.",
            messages.len()
        ))
    })?;
    append(source, &MESSAGES, &problem, messages, "timestamp").map(drop)
}

/// Adds those that the thread lacks, and returns how many it then has.
pub(super) fn append(
    source: &mut Source,
    thread: &Thread,
    problem: &Problem,
    items: &[Value],
    time_field: &str,
) -> Result<u32> {
    let (mut count, mut micros) = (thread.count(&problem.id)?, problem.created_micros);
    source.each("message", items, |source, item| {
        let id = source::record_id(item["id"].as_str())?;
        if thread.contains(&problem.id, &id)? {
            source.tally.present += 1;
            return Ok(());
        }
        let (content, ref_) = (source::text(item, "content")?.unwrap_or_default(), citation(source, &item["ref"])?);
        let system = item["agentId"] == SYSTEM;
        let agent_id = if system { SYSTEM.into() } else { source.persona(&item["agentId"])? };
        (count, micros) = (count + 1, source.time(item, time_field, micros));
        let (problem_id, created_at) = (problem.id.clone(), time::iso(micros));
        thread.put(&Message { id, problem_id, number: count, agent_id, content, ref_, system, created_at })?;
        source.added(micros)
    })?;
    Ok(count)
}

fn citation(source: &mut Source, given: &Value) -> Result<Option<Citation>> {
    if !given.is_object() {
        if !given.is_null() {
            source.repair("A message's ref is not an object, and was dropped.");
        }
        return Ok(None);
    }
    Ok(Some(Citation {
        session_id: source.link("ref.sessionId", &given["sessionId"]),
        thought_number: source::number(&given["thoughtNumber"]),
        branch_id: source.branch(given, "branchId")?,
    }))
}
