//! A thought as it is stored.

use crate::session::{Place, Session};
use crate::thought_api::{Audit, Entry, Kind, Recorded, ThoughtType};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Record, Result};

pub(crate) const THOUGHTS: Collection<Thought> = Collection::new("thoughts");

/// A field that is absent keeps the thought out of that field's index.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Thought {
    pub session_id: String,
    #[serde(with = "sortable")]
    pub place: Place,
    pub position: u32,
    pub kind: Kind,
    pub content: String,
    /// Absent for `reasoning`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thought_type: Option<ThoughtType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    /// For a revision: the first version, however many revisions lie between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub original_id: Option<String>,
    /// For a critique: its target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub critiqued_id: Option<String>,
    /// The numbers that the content cites.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<u32>,
    pub total_thoughts: u32,
    pub next_thought_needed: bool,
    /// Never parsed again, so it loads whatever a redaction has left of it.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "witmoot_sdk::json_field::optional")]
    pub details: Option<String>,
    pub author: String,
    pub created_at: String,
}

impl Thought {
    pub(crate) fn at(session: &Session, place: Place) -> Result<Option<Record<Self>>> {
        THOUGHTS.record(&place.key(&session.id))
    }

    /// For a place that the session's own records name.
    pub(crate) fn known(session: &Session, place: Place) -> Result<Record<Self>> {
        Self::at(session, place)?.ok_or_else(|| {
            Error::internal(format!("The thought {} is missing. Run `witmoot verify`.", place.key(&session.id)))
        })
    }

    pub(crate) fn id(&self) -> String {
        match &self.branch_id {
            Some(branch) => format!("{}:{branch}:{}", self.session_id, self.place.number),
            None => format!("{}:{}", self.session_id, self.place.number),
        }
    }

    pub(crate) fn thought_type(&self) -> ThoughtType {
        self.thought_type.unwrap_or(ThoughtType::Reasoning)
    }

    /// The bytes that it adds to a page, leaving out what every thought has.
    pub(crate) fn size(&self) -> usize {
        self.content.len() + self.details.as_ref().map_or(0, String::len)
    }
}

/// WIT records cannot extend one another, so `entry` and `recorded` repeat these fields.
macro_rules! present {
    ($thought:expr, $record:ident { $($rest:tt)* }) => {{
        let thought = $thought;
        $record {
            id: thought.id(),
            number: thought.place.number,
            thought_type: thought.thought_type(),
            session_id: thought.session_id,
            content: thought.content,
            kind: thought.kind,
            branch_id: thought.branch_id,
            parent_thought_id: thought.parent_id,
            target_thought_id: thought.target_id,
            position: thought.position,
            total_thoughts: thought.total_thoughts,
            next_thought_needed: thought.next_thought_needed,
            details: thought.details,
            author: thought.author,
            created_at: thought.created_at,
            $($rest)*
        }
    }};
}

pub(crate) fn entry(record: Record<Thought>) -> Entry {
    present!(record.value, Entry { redacted: record.redacted })
}

pub(crate) fn recorded(thought: Thought, session_title: String, audit: Option<Audit>) -> Recorded {
    present!(thought, Recorded { session_title, audit })
}

mod sortable {
    use super::Place;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(place: &Place, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&place.sortable())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Place, D::Error> {
        Place::parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("not a place"))
    }
}
