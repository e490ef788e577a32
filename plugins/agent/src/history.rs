//! The messages that the model sees, in a shape that strict providers accept: a user speaks first, no
//! two of a user's messages are neighbours, and the arguments of every call are a JSON object.

use crate::event::{self, Event, Kind, Speaker as Author};
use crate::run::Run;
use crate::tool;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use witmoot_sdk::chat::{Message, Speaker, ToolCall};
use witmoot_sdk::{Result, serde_json};

/// What a provider's template adds to a message, roughly.
const TOKENS_PER_MESSAGE: usize = 8;

pub(crate) struct History {
    /// The system prompt comes first.
    pub(crate) messages: Vec<Message>,
    /// One for each message.
    pub(crate) marks: Vec<Mark>,
}

pub(crate) struct Mark {
    /// Of its first event in the thread. None for what stands in for compacted events.
    pub(crate) position: Option<u32>,
    pub(crate) tokens: usize,
}

impl History {
    pub(crate) fn load(run: &Run, system: String) -> Result<Self> {
        let thread = run.thread.clone().unwrap_or_default();
        let (events, is_whole) = read(run, thread.from)?;
        let system = message(Speaker::System, system);
        let mut history = Self { messages: vec![system], marks: vec![Mark { position: None, tokens: 0 }] };
        if let Some(key) = thread.summary.filter(|_| is_whole) {
            let text = format!("[A summary of the conversation so far]\n{}", event::load(&key)?.text);
            history.push(Event::new(Kind::Notice, text));
        }
        // The task stays word for word, however long the work on it takes.
        if !events.iter().any(|event| event.number == 1 && event.run_id == run.id) {
            history.push(Event { position: None, ..run.event(1)? });
        }
        events.into_iter().for_each(|event| history.push(event));
        Ok(history)
    }

    pub(crate) fn tokens(&self) -> usize {
        self.marks.iter().map(|mark| mark.tokens).sum()
    }

    pub(crate) fn push(&mut self, event: Event) {
        let Event { kind, position, text, speaker, call_id, tool, .. } = event;
        let speaker = match (kind, speaker) {
            (Kind::ToolResult, _) => Speaker::Tool,
            (Kind::ToolCall, _) | (_, Some(Author::Assistant)) => Speaker::Assistant,
            _ => Speaker::User,
        };
        if speaker == Speaker::Tool || self.messages.last().is_none_or(|last| last.speaker != speaker) {
            self.messages.push(message(speaker, String::new()));
            self.marks.push(Mark { position, tokens: TOKENS_PER_MESSAGE });
        }
        let (Some(last), Some(mark)) = (self.messages.last_mut(), self.marks.last_mut()) else { return };
        mark.tokens += estimate(&text);
        if kind == Kind::ToolCall {
            let is_object = serde_json::from_str::<BTreeMap<String, IgnoredAny>>(&text).is_ok();
            last.tool_calls.push(ToolCall {
                id: call_id.unwrap_or_default(),
                // It may have been redacted.
                name: tool::plain_name(&tool.unwrap_or_default()),
                arguments: if is_object { text } else { "{}".into() },
            });
        } else if last.content.is_empty() {
            (last.content, last.tool_call_id) = (text, call_id);
        } else {
            last.content.extend(["\n\n", &text]);
        }
    }
}

/// The events that the run may see, and whether those go back as far as `from`.
fn read(run: &Run, from: u32) -> Result<(Vec<Event>, bool)> {
    let (mut events, mut earlier_runs) = (Vec::new(), 0);
    let mut is_whole = true;
    for record in event::in_thread(&run.thread_id()).min(from).descending() {
        let event = record?.value;
        let opens_run = event.number == 1;
        earlier_runs += u32::from(opens_run && event.run_id != run.id);
        events.push(event);
        if opens_run && run.terms.history == Some(earlier_runs) {
            is_whole = false;
            break;
        }
    }
    events.reverse();
    Ok((events, is_whole))
}

pub(crate) fn message(speaker: Speaker, content: String) -> Message {
    Message { speaker, content, tool_calls: Vec::new(), tool_call_id: None }
}

/// Four ASCII characters make about a token, and so does one of most other scripts.
fn estimate(text: &str) -> usize {
    let ascii = if text.is_ascii() { text.len() } else { text.bytes().filter(u8::is_ascii).count() };
    ascii.div_ceil(4) + (text.len() - ascii).div_ceil(3)
}
