//! Puts a reply together from its chunks.

use serde_json::Value;

use crate::error::Setback;
use crate::message::{bytes_of, estimate_tokens};
use crate::{Ending, Listener, Piece, Reply, ToolCall, Usage, refusal};

/// Far above what any model makes in one reply.
const MAX_TOOL_CALLS: usize = 1_000;

#[derive(Default)]
pub(crate) struct Assembly {
    reply: Reply,
    /// The `index` that each tool call came with.
    indexes: Vec<Option<u64>>,
    has_choice: bool,
    is_refused: bool,
    pub(crate) has_ended: bool,
}

impl Assembly {
    pub(crate) fn take(&mut self, chunk: &Value, listener: &mut dyn Listener) -> Result<(), Setback> {
        let choice = &chunk["choices"][0];
        let errors = [&chunk["error"], &choice["error"], if chunk["object"] == "error" { chunk } else { &Value::Null }];
        if let Some(error) = errors.into_iter().find(|error| !error.is_null()) {
            return Err(refusal::in_stream(error));
        }
        let usage = &mut self.reply.usage;
        usage.prompt = chunk["usage"]["prompt_tokens"].as_u64().unwrap_or(usage.prompt);
        usage.completion = chunk["usage"]["completion_tokens"].as_u64().unwrap_or(usage.completion);

        let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        self.has_choice |= delta.is_object();
        if let Some(text) = text_of(&delta["reasoning_content"]).or_else(|| text_of(&delta["reasoning"])) {
            self.reply.reasoning.push_str(&text);
            listener.hear(Piece::Reasoning(text));
        }
        let refusal = text_of(&delta["refusal"]);
        self.is_refused |= refusal.is_some();
        if let Some(text) = text_of(&delta["content"]).or(refusal) {
            self.reply.content.push_str(&text);
            listener.hear(Piece::Token(text));
        }
        delta["tool_calls"].as_array().into_iter().flatten().try_for_each(|call| self.take_call(call))?;

        self.reply.ending = match choice["finish_reason"].as_str() {
            None | Some("") => return Ok(()),
            Some("length" | "model_length") => Ending::Length,
            Some("content_filter" | "sensitive") => Ending::Filtered,
            Some(reason @ ("error" | "abort" | "network_error" | "insufficient_system_resource")) => {
                return Err(Setback::passing(format!("gave up in mid-reply ({reason})")));
            }
            Some(_) => Ending::Stop,
        };
        self.has_ended = true;
        Ok(())
    }

    /// Some servers give no index, and some give every call the same one.
    fn take_call(&mut self, delta: &Value) -> Result<(), Setback> {
        let [id, name] = [&delta["id"], &delta["function"]["name"]].map(|text| text.as_str().unwrap_or_default());
        let (index, calls) = (delta["index"].as_u64(), &mut self.reply.tool_calls);
        let arguments = match &delta["function"]["arguments"] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            object => object.to_string(),
        };
        let is_whole = |json: &str| serde_json::from_str::<Value>(json).is_ok();
        let follows = |call: &ToolCall| {
            let has_new_id = !id.is_empty() && !call.id.is_empty() && id != call.id;
            !name.is_empty()
                && !call.name.is_empty()
                && (has_new_id || !arguments.is_empty() && is_whole(&call.arguments))
        };
        let latest = self.indexes.iter().rposition(|known| index.is_none() || *known == index);
        let position = match latest.filter(|&position| !follows(&calls[position])) {
            Some(position) => position,
            None if calls.len() >= MAX_TOOL_CALLS => {
                return Err(Setback::lasting(format!("made more than {MAX_TOOL_CALLS} tool calls in one reply")));
            }
            None => {
                self.indexes.push(index);
                calls.push(ToolCall::default());
                calls.len() - 1
            }
        };
        let call = &mut calls[position];
        if call.id.is_empty() {
            id.clone_into(&mut call.id);
        }
        if call.name != name {
            call.name.push_str(name);
        }
        call.arguments.push_str(&arguments);
        Ok(())
    }

    /// Estimated, where the provider has not counted.
    pub(crate) fn usage(&self, prompt_bytes: usize) -> Usage {
        let Reply { content, reasoning, tool_calls, usage, .. } = &self.reply;
        let or_estimate =
            |counted, bytes| if counted == 0 && self.has_choice { estimate_tokens(bytes) } else { counted };
        Usage {
            prompt: or_estimate(usage.prompt, prompt_bytes),
            completion: or_estimate(usage.completion, content.len() + reasoning.len() + bytes_of(tool_calls)),
        }
    }

    /// `is_done` says that the body ended as it should.
    pub(crate) fn finish(self, is_done: bool, prompt_bytes: usize) -> Result<Reply, Setback> {
        if !self.has_ended && !is_done {
            return Err(Setback::passing("cut its reply short"));
        } else if !self.has_ended && !self.has_choice {
            return Err(Setback::lasting("answered with something that is not a chat completion; check the base URL"));
        }
        let mut reply = Reply { usage: self.usage(prompt_bytes), ..self.reply };
        for position in 0..reply.tool_calls.len() {
            let (earlier, rest) = reply.tool_calls.split_at_mut(position);
            if rest[0].id.is_empty() || earlier.iter().any(|call| call.id == rest[0].id) {
                rest[0].id = format!("call_{:016x}", rand::random::<u64>());
            }
        }
        reply.ending = match reply.ending {
            Ending::Stop if self.is_refused => Ending::Filtered,
            Ending::Stop if !reply.tool_calls.is_empty() => Ending::ToolCalls,
            ending => ending,
        };
        Ok(reply)
    }
}

/// A string, or a list of parts.
fn text_of(value: &Value) -> Option<String> {
    let text: String = match value {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str()?.to_owned(),
    };
    (!text.is_empty()).then_some(text)
}

#[cfg(test)]
mod tests;
