//! What is asked, and what is answered.

use serde_json::value::RawValue;

/// Near enough for English and for Chinese, in the usual vocabularies.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Default)]
pub struct Request {
    pub model: String,
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    pub temperature: Option<f32>,
    pub max_tokens: Option<u32>,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    System,
    User,
    Assistant,
    Tool,
}

pub struct Message {
    pub speaker: Speaker,
    pub content: String,
    pub tool_calls: Vec<ToolCall>,
    pub tool_call_id: Option<String>,
}

#[derive(serde::Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Box<RawValue>,
}

#[derive(Debug, Default, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Stop,
    Length,
    ToolCalls,
    Filtered,
}

#[derive(Debug, Default)]
pub struct Reply {
    pub content: String,
    pub reasoning: String,
    pub tool_calls: Vec<ToolCall>,
    pub ending: Ending,
    pub usage: Usage,
}

/// In tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub prompt: u64,
    pub completion: u64,
}

/// Part of a reply, as it arrives.
#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Token(String),
    Reasoning(String),
    /// The pieces so far are void, for this reason, and the reply starts again.
    Retry(String),
}

impl Message {
    pub fn new(speaker: Speaker, content: String) -> Self {
        Self { speaker, content, tool_calls: Vec::new(), tool_call_id: None }
    }
}

impl Request {
    /// The size of its texts.
    pub fn bytes(&self) -> usize {
        let message = |message: &Message| message.content.len() + bytes_of(&message.tool_calls);
        let tool = |tool: &Tool| tool.name.len() + tool.description.len() + tool.parameters.get().len();
        self.messages.iter().map(message).chain(self.tools.iter().map(tool)).sum()
    }
}

impl Usage {
    pub fn total(self) -> u64 {
        self.prompt.saturating_add(self.completion)
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            prompt: self.prompt.saturating_add(other.prompt),
            completion: self.completion.saturating_add(other.completion),
        }
    }
}

pub(crate) fn bytes_of(calls: &[ToolCall]) -> usize {
    calls.iter().map(|call| call.name.len() + call.arguments.len()).sum()
}

pub(crate) fn estimate_tokens(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}
