//! Tells of a change: to those who wait, and in the ledger entry's summary.

use crate::api::hub::{Event, EventType};
use crate::input;
use serde::Serialize;
use witmoot_sdk::{Collection, Result, ledger, time};

pub(crate) const EVENTS: Collection<Event> = Collection::new("events");

#[must_use]
pub(crate) struct News(Event);

impl News {
    pub(crate) fn new(kind: EventType, workspace_id: &str, agent_id: &str) -> Self {
        Self(Event {
            number: 0,
            type_: kind,
            workspace_id: workspace_id.into(),
            agent_id: agent_id.into(),
            problem_id: None,
            subject_id: None,
            status: None,
            text: None,
            entry: 0,
            created_at: time::now(),
        })
    }

    pub(crate) fn problem<'a>(self, id: impl Into<Option<&'a String>>) -> Self {
        Self(Event { problem_id: id.into().cloned(), ..self.0 })
    }

    pub(crate) fn subject(self, id: &str) -> Self {
        Self(Event { subject_id: Some(id.into()), ..self.0 })
    }

    pub(crate) fn status(self, status: impl Serialize) -> Self {
        Self(Event { status: Some(input::spelling(status)), ..self.0 })
    }

    /// Give only text that this call brought, so that one redaction erases every copy.
    pub(crate) fn text(self, text: Option<&str>) -> Self {
        Self(Event { text: text.filter(|text| !text.is_empty()).map(input::excerpt), ..self.0 })
    }

    pub(crate) fn announce(self) -> Result<()> {
        let event = &self.0;
        let about = match event.type_ {
            EventType::MessagePosted => event.problem_id.as_ref(),
            _ => event.subject_id.as_ref().or(event.problem_id.as_ref()),
        };
        let mut line = input::spelling(event.type_).replace('_', " ");
        line[..1].make_ascii_uppercase();
        line.extend(event.status.iter().flat_map(|status| [", ", status]));
        line.extend(event.text.iter().flat_map(|text| [": ", text]));
        ledger::summarize(&format!("{line} [{}]", about.unwrap_or(&event.workspace_id)));
        self.record()
    }

    /// For a side effect, which would push what the caller did off the timeline's one line.
    pub(crate) fn record(self) -> Result<()> {
        let event = Event { number: last_number()? + 1, entry: ledger::entry_number()?, ..self.0 };
        EVENTS.put(&key(event.number), &event)
    }
}

/// 0 before the first event.
pub(crate) fn last_number() -> Result<u64> {
    Ok(EVENTS.by_key().descending().first()?.map_or(0, |record| record.value.number))
}

pub(crate) fn key(number: u64) -> String {
    format!("{number:016}")
}
