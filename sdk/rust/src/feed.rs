//! Numbered events, for an `events` operation.

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::host::feeds::{Event, EventPage, EventsRequest};
use crate::{Collection, Query, Result, paging, time};

/// A collection of events, numbered apart for each id. Declare it with `structural = ["kind", "at"]`, and
/// add the ids within `data`.
pub struct Feed(Collection<Stored>);

#[derive(Deserialize, Serialize)]
struct Stored {
    number: u32,
    kind: String,
    at: String,
    #[serde(default)]
    data: Value,
}

impl Feed {
    pub const fn new(collection: &'static str) -> Self {
        Self(Collection::new(collection))
    }

    pub fn append(&self, id: &str, kind: &str, data: impl Serialize) -> Result<()> {
        let number = self.after(id, 0).descending().first()?.map_or(1, |last| last.value.number + 1);
        let event = Stored { number, kind: kind.into(), at: time::now(), data: serde_json::to_value(data)? };
        self.0.put(&key(id, number), &event)
    }

    pub fn page(&self, request: &EventsRequest, is_at_rest: bool) -> Result<EventPage> {
        let later = || self.after(&request.id, request.after.unwrap_or(0));
        let (stored, next) = paging::plain(later, request.limit, None)?;
        let event = |Stored { number, kind, at, data }| Event { number, kind, at, data: data.to_string() };
        Ok(EventPage { events: stored.into_iter().map(event).collect(), done: is_at_rest && next.is_none() })
    }

    pub fn delete(&self, id: &str) -> Result<()> {
        self.0.delete_all(self.after(id, 0))
    }

    fn after(&self, id: &str, number: u32) -> Query<Stored> {
        self.0.by_key().min(key(id, number.saturating_add(1))).max(key(id, u32::MAX))
    }
}

fn key(id: &str, number: u32) -> String {
    format!("{id}/{number:010}")
}
