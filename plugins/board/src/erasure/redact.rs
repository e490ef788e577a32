//! Finds every copy that the board has made of an event's text.

use super::event_id;
use crate::actor::Actor;
use crate::api::board::RedactRequest;
use crate::api::types::Event;
use crate::event::{self, Draft, REDACTIONS, Redaction};
use crate::input;
use serde_json::json;
use witmoot_sdk::store::{self, RecordId};
use witmoot_sdk::{Error, Result, catalog};

/// For each table of records that hold text, the kinds of event that bring the text or quote it.
const CARRIERS: [(&str, &[&str]); 11] = [
    ("attributions", &["attribution"]),
    ("decisions", &["decision"]),
    ("evidence", &["evidence"]),
    ("file_claims", &["file-claim", "file-release"]),
    ("files_changed", &["file"]),
    ("handoffs", &["handoff"]),
    ("messages", &["message"]),
    ("reviews", &["review"]),
    ("risks", &["risk"]),
    ("sessions", &["session-start"]),
    ("tasks", &["task", "claim", "assign"]),
];

pub(crate) fn redact(request: RedactRequest) -> Result<Event> {
    // Nothing is destroyed for a request that the write would refuse.
    input::optional_title("reason", request.reason.as_deref())?;
    Actor::peek(request.agent.clone(), request.via.clone())?;
    let event = find(request.seq)?;
    // The caller's reason stays off the ledger's own entry, where no later redaction could reach it.
    store::erase(&copies(&event)?, &format!("Board event {} was redacted", event.seq))?;
    catalog::call("board.erasure.announce", &request)
}

pub(super) fn announce(request: RedactRequest) -> Result<Event> {
    let (seq, reason) = (request.seq, input::optional_title("reason", request.reason.as_deref())?);
    let actor = Actor::enter(request.agent, request.via)?;
    if find(seq)?.summary != input::REDACTED {
        return Err(Error::conflict(format!("Event {seq} still has its text. Use board.redact.")));
    }
    let because = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let event = Draft::new(&actor, "redaction", format!("redacted #{seq}{because}"))
        .about("timeline", &seq.to_string())
        .payload(json!({ "seq": seq }))
        .append()?;
    REDACTIONS
        .put(&event::key(seq), &Redaction { seq, reason, actor: Some(actor.name), created_at: event.at.clone() })?;
    Ok(event)
}

fn find(seq: u64) -> Result<Event> {
    if seq == 0 {
        return Err(Error::invalid_argument("seq is 0, but events are numbered from 1."));
    }
    event::get(seq)?.ok_or_else(|| input::missing("event", "timeline", &seq.to_string()))
}

fn copies(event: &Event) -> Result<Vec<RecordId>> {
    let mut copies = vec![event_id(event.seq)];
    let (Some(table), Some(id)) = (&event.ref_table, event.ref_id.as_ref().filter(|id| input::is_id(id))) else {
        return Ok(copies);
    };
    if event.kind == "redaction" {
        copies.extend(id.parse().map(|seq| REDACTIONS.record_id(&event::key(seq))));
    }
    if !CARRIERS.iter().any(|(name, kinds)| name == table && kinds.contains(&event.kind.as_str())) {
        return Ok(copies);
    }
    copies.push(RecordId { collection: table.replace('_', "-"), key: id.clone() });
    for kind in ["file-claim", "file-release", "assign"] {
        for record in event::about(id, kind) {
            let seq = record?.value.seq;
            copies.push(event_id(seq));
            // An assignment's message comes just before it.
            if kind == "assign"
                && let Some(before) = event::get(seq - 1)?.filter(|before| before.kind == "message")
            {
                copies.extend(self::copies(&before)?);
            }
        }
    }
    Ok(copies)
}
