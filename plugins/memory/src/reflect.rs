//! Turns what a closed session of thoughts decided, failed at and concluded into memories.

use crate::api::{NewMemory, ReflectRequest, Reflection};
use crate::bindings::witmoot::thought::session::{self, Entry, Kind, Status, Summary, ThoughtFilter, ThoughtType};
use crate::intake::Intake;
use crate::limits;
use crate::memory::Memory;
use crate::scope::Viewer;
use std::collections::BTreeMap;
use witmoot_sdk::serde_json::{self, Value};
use witmoot_sdk::{Error, Result};

struct Lesson {
    tag: &'static str,
    text: String,
    at: String,
    /// The thought, then each that revised it.
    thoughts: Vec<String>,
}

pub(crate) fn reflect(viewer: &Viewer, request: ReflectRequest) -> Result<Reflection> {
    let (session, thoughts) = main_chain(request.session_id)?;
    let mut intake = Intake::new(viewer);
    // A lesson that was invalidated must not come back with the next reflection.
    intake.heeds_retired = true;
    let mut ids = Vec::new();
    for Lesson { tag, text, at, thoughts } in lessons(thoughts) {
        let cited = thoughts.iter().rev().take(limits::NAMES).rev();
        let stored = intake.add(NewMemory {
            value: text[..text.floor_char_boundary(limits::VALUE_BYTES)].to_owned(),
            key: request.key.clone(),
            query: Some(session.title.clone()),
            tags: Some(request.tags.iter().flatten().cloned().chain([tag.into()]).collect()),
            at: Some(at),
            links: Some(cited.map(|id| format!("thought:{id}")).collect()),
            tier: None,
            ttl_seconds: None,
            expires_at: None,
            shared: None,
            shared_with: None,
        })?;
        ids.push(stored.id);
    }
    intake.finish()?;
    let memories = ids.iter().map(|id| Memory::owned(viewer, id).map(Memory::entry)).collect::<Result<_>>()?;
    Ok(Reflection { session_id: session.id, memories })
}

/// In the order of writing. Branches are alternatives that were not taken.
fn main_chain(session_id: Option<String>) -> Result<(Summary, Vec<Entry>)> {
    let mut filter = ThoughtFilter { session_id, branch_id: String::new(), limit: 1000, after: None };
    let mut thoughts = Vec::new();
    loop {
        let page = session::query(&filter)?;
        if page.session.status == Status::Active {
            return Err(Error::conflict(format!(
                "The session {} is still open. Close it with a last thought that has nextThoughtNeeded: false.",
                page.session.id
            )));
        }
        thoughts.extend(page.thoughts);
        if page.next.is_none() {
            thoughts.sort_by_key(|thought| thought.position);
            return Ok((page.session, thoughts));
        }
        (filter.session_id, filter.after) = (Some(page.session.id), page.next);
    }
}

fn lessons(thoughts: Vec<Entry>) -> Vec<Lesson> {
    let mut lessons: Vec<Lesson> = Vec::new();
    let mut sources = BTreeMap::new();
    for thought in thoughts.into_iter().filter(|thought| !thought.redacted && thought.kind != Kind::Critique) {
        let details = thought.details.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let revised = thought.target_thought_id.as_ref().filter(|_| thought.kind == Kind::Revision);
        let index = match (revised.and_then(|id| sources.get(id)), tag(&thought, &details)) {
            (Some(index), _) => *index,
            (None, Some(tag)) => {
                lessons.push(Lesson { tag, text: String::new(), at: String::new(), thoughts: Vec::new() });
                lessons.len() - 1
            }
            (None, None) => continue,
        };
        sources.insert(thought.id.clone(), index);
        let lesson = &mut lessons[index];
        lesson.text = [thought.content].into_iter().chain(outcome(&details)).collect::<Vec<_>>().join("\n");
        lesson.at = thought.created_at;
        lesson.thoughts.push(thought.id);
    }
    lessons
}

fn tag(thought: &Entry, details: &Value) -> Option<&'static str> {
    let failed = details["actionResult"]["success"] == false
        || details["receiptData"]["match"] == false
        || details["assumptionChange"]["newStatus"] == "refuted";
    match thought.thought_type {
        _ if failed => Some("failure"),
        ThoughtType::DecisionFrame => Some("decision"),
        ThoughtType::Conclusion => Some("conclusion"),
        ThoughtType::Reasoning | ThoughtType::Synthesis | ThoughtType::Finding if !thought.next_thought_needed => {
            Some("conclusion")
        }
        _ => None,
    }
}

/// What a thought's payload adds to its content, a line at a time.
fn outcome(details: &Value) -> Vec<String> {
    let line = |heading: &str, item: &Value, fields: [&str; 2]| {
        let parts: Vec<_> = fields.iter().filter_map(|field| item[field].as_str()).collect();
        (!parts.is_empty()).then(|| format!("{heading}: {}", parts.join(", ")))
    };
    let options = details["options"].as_array().into_iter().flatten();
    let verdict = |option: &Value| if option["selected"] == true { "Chosen" } else { "Rejected" };
    let mut lines: Vec<_> = options.filter_map(|option| line(verdict(option), option, ["label", "reason"])).collect();
    let (action, receipt, assumption) =
        (&details["actionResult"], &details["receiptData"], &details["assumptionChange"]);
    lines.extend(line("Failed", action, ["tool", "target"]).filter(|_| action["success"] == false));
    lines.extend(line("Not as expected", receipt, ["toolName", "residual"]).filter(|_| receipt["match"] == false));
    lines.extend(line("Refuted", assumption, ["text", "trigger"]).filter(|_| assumption["newStatus"] == "refuted"));
    lines
}
