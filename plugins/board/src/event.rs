//! The timeline. Its events have numbers of their own, since one ledger entry may hold several, or none.

use crate::actor::Actor;
use crate::api::types::Event;
use crate::{input, paging};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use witmoot_sdk::{Collection, Error, Query, Result, ledger, new_id, time};

pub(crate) const EVENTS: Collection<Event> = Collection::new("events");
/// Keyed like the event that was redacted.
pub(crate) const REDACTIONS: Collection<Redaction> = Collection::new("redactions");

/// The recipient of a broadcast.
pub(crate) const EVERYONE: &str = "all";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Redaction {
    pub(crate) seq: u64,
    pub(crate) reason: Option<String>,
    pub(crate) actor: Option<String>,
    pub(crate) created_at: String,
}

/// An event that is not yet on the timeline.
#[must_use]
pub(crate) struct Draft(Event);

impl Draft {
    /// Quote in `summary` only text that this call brought, so that one redaction erases every copy.
    pub(crate) fn new(actor: &Actor, kind: &str, summary: impl Into<String>) -> Self {
        Self(Event {
            id: new_id(),
            seq: 0,
            at: time::now(),
            actor: actor.name.clone(),
            session_id: actor.session_id(),
            kind: kind.into(),
            ref_table: None,
            ref_id: None,
            summary: summary.into(),
            payload: None,
            audience: Vec::new(),
            entry: 0,
            prev_hash: None,
            hash: None,
            imported_hash: None,
        })
    }

    /// Names someone other than the agent as its actor, such as a reviewer.
    pub(crate) fn by(self, name: &str) -> Self {
        Self(Event { actor: name.into(), ..self.0 })
    }

    /// Redacting the event erases this record too, so its key must be `id`, and its collection `table` in kebab-case.
    pub(crate) fn about(self, table: &str, id: &str) -> Self {
        Self(Event { ref_table: Some(table.into()), ref_id: Some(id.into()), ..self.0 })
    }

    pub(crate) fn payload(self, payload: Value) -> Self {
        Self(Event { payload: Some(payload.to_string()), ..self.0 })
    }

    /// The agents whose watch it ends.
    pub(crate) fn to(self, audience: Vec<String>) -> Self {
        Self(Event { audience, ..self.0 })
    }

    pub(crate) fn append(self) -> Result<Event> {
        let event = Event { seq: last_seq()? + 1, entry: ledger::entry_number()?, ..self.0 };
        ledger::summarize(&format!("Board #{}: {}", event.seq, input::excerpt(&event.summary)));
        EVENTS.put(&key(event.seq), &event)?;
        Ok(event)
    }
}

pub(crate) fn note(actor: &Actor, text: &str) -> Result<Event> {
    Draft::new(actor, "note", input::prose("text", text)?).append()
}

/// Stores an event of another board, whose `seq` must be the next. It sets `entry` and `audience`, and drops `hash`
/// and `prevHash`. Restore events before the records that they are about.
pub(crate) fn restore(event: Event) -> Result<()> {
    let next = last_seq()? + 1;
    if event.seq != next {
        return Err(Error::conflict(format!("It is event {}, but the board's next event is {next}.", event.seq)));
    }
    let payload: Value = event.payload.as_deref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let addressed = match event.kind.as_str() {
        "message" if !payload.is_null() => payload["to"].as_str().or(Some(EVERYONE)),
        "claim" => payload["conflict"].as_str(),
        "handoff" => event.summary.strip_prefix("handoff → ").and_then(|rest| Some(rest.split_once(": ")?.0)),
        _ => None,
    };
    let audience = addressed.map(str::to_owned).into_iter().collect();
    EVENTS.put(&key(next), &Event { audience, entry: ledger::entry_number()?, prev_hash: None, hash: None, ..event })
}

/// Records that an event of another board was redacted. Restore the event itself without its text.
pub(crate) fn restore_redaction(redaction: &Redaction) -> Result<()> {
    REDACTIONS.put(&key(redaction.seq), redaction)
}

/// As stored. [`present`] readies it for a caller.
pub(crate) fn get(seq: u64) -> Result<Option<Event>> {
    EVENTS.get(&key(seq))
}

pub(crate) fn last() -> Result<Option<Event>> {
    paging::one(EVENTS.by_key().descending())
}

/// 0 before the first event.
pub(crate) fn last_seq() -> Result<u64> {
    Ok(last()?.map_or(0, |event| event.seq))
}

/// Oldest first, as stored.
pub(crate) fn of_session(session_id: &str) -> Query<Event> {
    EVENTS.by("session").equals(session_id)
}

/// The events of one kind about a record, oldest first, as stored.
pub(crate) fn about(id: &str, kind: &str) -> Query<Event> {
    EVENTS.by("subject").equals(id).equals(kind)
}

/// The number of the event that made a record, or 0.
pub(crate) fn seq_of(id: &str, kind: &str) -> Result<u64> {
    Ok(paging::one(about(id, kind))?.map_or(0, |event| event.seq))
}

/// Adds the ledger's hashes, and the reason for a redaction.
pub(crate) fn present(mut event: Event) -> Result<Event> {
    if event.summary == input::REDACTED
        && let Some(reason) = REDACTIONS.get(&key(event.seq))?.and_then(|redaction| redaction.reason)
        && reason != input::REDACTED
    {
        event.summary = format!("[redacted: {reason}]");
    }
    let (prev_hash, hash) = ledger::entry(event.entry)?.map(|link| (link.prev, link.hash)).unzip();
    Ok(Event { prev_hash, hash, ..event })
}

pub(crate) fn key(seq: u64) -> String {
    format!("{seq:016}")
}
