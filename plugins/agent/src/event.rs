//! What happened in a run. The events that the model sees are also the messages of its conversation.

use crate::api::run::Status;
use crate::limits::{RESULT_BYTES, clip};
use serde::{Deserialize, Serialize};
use witmoot_sdk::serde_json::{self, json};
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Collection, Error, Query, Result, feed};

pub(crate) const EVENTS: Collection<Event> = Collection::new("events");

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Event {
    pub(crate) run_id: String,
    pub(crate) number: u32,
    pub(crate) kind: Kind,
    pub(crate) at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) conversation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) position: Option<u32>,
    /// A tool call's is its arguments, as the model wrote them.
    pub(crate) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) speaker: Option<Speaker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) call_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) helper_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) options: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    #[default]
    Message,
    ToolCall,
    ToolResult,
    /// From the loop to the model.
    Notice,
    Reasoning,
    SubAgent,
    Contact,
    Question,
    Status,
    Recall,
    Summary,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Speaker {
    User,
    Assistant,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Ok,
    Error,
    /// It was begun, and may have had its effect.
    Unknown,
}

/// What a tool gives the model.
#[derive(Serialize, Deserialize)]
pub(crate) struct ToolResult {
    pub(crate) outcome: Outcome,
    pub(crate) text: String,
}

impl Kind {
    pub(crate) fn is_for_the_model(self) -> bool {
        matches!(self, Self::Message | Self::ToolCall | Self::ToolResult | Self::Notice)
    }
}

impl Event {
    pub(crate) fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }

    pub(crate) fn message(speaker: Speaker, text: String) -> Self {
        Self { speaker: Some(speaker), ..Self::new(Kind::Message, text) }
    }

    /// The event that answers this tool call.
    pub(crate) fn answered(self, ToolResult { outcome, text }: ToolResult) -> Self {
        Self { call_id: self.call_id, tool: self.tool, outcome: Some(outcome), ..Self::new(Kind::ToolResult, text) }
    }

    pub(crate) fn tool(&self) -> &str {
        self.tool.as_deref().unwrap_or_default()
    }

    pub(crate) fn save(&self) -> Result<()> {
        EVENTS.put(&key(&self.run_id, self.number), self)
    }

    pub(crate) fn present(self) -> Result<feed::Event> {
        let Self { number, kind, at, text, speaker, call_id, tool, outcome, status, code, helper_id, options, .. } =
            self;
        let data = match kind {
            Kind::Message => json!({ "speaker": speaker, "text": text }),
            Kind::ToolCall => json!({ "callId": call_id, "tool": tool, "text": text }),
            Kind::ToolResult => json!({ "callId": call_id, "tool": tool, "outcome": outcome, "text": text }),
            Kind::SubAgent | Kind::Contact => json!({ "callId": call_id, "runId": helper_id }),
            Kind::Question => json!({ "text": text, "options": options }),
            Kind::Status if code.is_some() => json!({ "status": status, "code": code, "text": text }),
            Kind::Status => json!({ "status": status }),
            Kind::Notice | Kind::Reasoning | Kind::Recall | Kind::Summary => json!({ "text": text }),
        };
        Ok(feed::Event { number, kind: spelling(kind), at, data: serde_json::to_string(&data)? })
    }
}

impl ToolResult {
    pub(crate) fn new(outcome: Outcome, text: &str) -> Self {
        Self { outcome, text: clip(text, RESULT_BYTES).into_owned() }
    }

    /// For a call that was under way when `what` happened.
    pub(crate) fn unknown(what: &str) -> Self {
        let text = format!(
            "The outcome is unknown: {what} while this call was under way. It may have had all, some or none of its \
             effects. Check before you repeat it."
        );
        Self::new(Outcome::Unknown, &text)
    }
}

impl From<Result<String>> for ToolResult {
    fn from(result: Result<String>) -> Self {
        match result {
            Ok(text) => Self::new(Outcome::Ok, &text),
            Err(Error { code, message }) => Self::new(Outcome::Error, &format!("Error ({code}): {message}")),
        }
    }
}

/// Such keys sort by number.
pub(crate) fn key(run_id: &str, number: u32) -> String {
    format!("{run_id}/{number:010}")
}

pub(crate) fn load(key: &str) -> Result<Event> {
    EVENTS.get(key)?.ok_or_else(|| Error::internal(format!("The event {key} is missing.")))
}

pub(crate) fn after(run_id: &str, number: u32) -> Query<Event> {
    EVENTS.by_key().min(key(run_id, number.saturating_add(1))).max(key(run_id, u32::MAX))
}

pub(crate) fn in_thread(id: &str) -> Query<Event> {
    EVENTS.by("conversation").equals(id)
}
