//! A request as it is sent.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Message, Request, Speaker, Tool, ToolCall};

/// The points on which servers differ. All start as most servers want them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dialect {
    /// OpenAI's reasoning models take only the newer name of `max_tokens`.
    renames_max_tokens: bool,
    lacks_stream_options: bool,
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<Said<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Typed<'a, &'a Tool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<Value>,
}

#[derive(Serialize)]
struct Said<'a> {
    role: Speaker,
    content: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Typed<'a, Called<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
}

#[derive(Serialize)]
struct Typed<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    r#type: &'static str,
    function: T,
}

#[derive(Serialize)]
struct Called<'a> {
    name: &'a str,
    arguments: Cow<'a, str>,
}

impl Dialect {
    /// Returns whether a refusal called for a change that had not been tried.
    pub(crate) fn adapt_to(&mut self, refusal: &str) -> bool {
        let flags = [
            ("max_completion_tokens", &mut self.renames_max_tokens),
            ("stream_options", &mut self.lacks_stream_options),
        ];
        flags.into_iter().any(|(field, flag)| refusal.contains(field) && !std::mem::replace(flag, true))
    }

    pub(crate) fn encode(self, request: &Request) -> Vec<u8> {
        let body = Body {
            model: &request.model,
            messages: request.messages.iter().map(said).collect(),
            tools: request.tools.iter().map(|function| Typed { id: None, r#type: "function", function }).collect(),
            temperature: request.temperature,
            max_tokens: request.max_tokens.filter(|_| !self.renames_max_tokens),
            max_completion_tokens: request.max_tokens.filter(|_| self.renames_max_tokens),
            stream: true,
            stream_options: (!self.lacks_stream_options).then(|| json!({ "include_usage": true })),
        };
        serde_json::to_vec(&body).expect("a request holds only text, numbers and checked JSON")
    }
}

fn said(message: &Message) -> Said<'_> {
    let Message { speaker, content, tool_calls, tool_call_id } = message;
    let tool_calls = tool_calls.iter().map(called).collect();
    Said { role: *speaker, content, tool_calls, tool_call_id: tool_call_id.as_deref() }
}

/// llama.cpp, Ollama and vLLM refuse a whole history for one call whose arguments are not a JSON object.
fn called(call: &ToolCall) -> Typed<'_, Called<'_>> {
    let arguments = match call.arguments.trim() {
        "" => "{}".into(),
        text if text.starts_with('{') && serde_json::from_str::<&RawValue>(text).is_ok() => text.into(),
        text => json!({ "malformed": text }).to_string().into(),
    };
    Typed { id: Some(&call.id), r#type: "function", function: Called { name: &call.name, arguments } }
}
