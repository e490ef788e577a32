//! Tools of other MCP servers: the one kind of operation that WIT does not describe.

mod names;
mod typescript;

use heck::ToLowerCamelCase;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Description, Function, Invalid, Operation, fold, invalid};

/// The plugin that has these operations. Its one function runs them all.
pub const BRIDGE: &str = "mcp";

const MAX_SERVER_NAME_BYTES: usize = 32;

#[derive(Debug)]
pub struct Foreign {
    pub server: String,
    /// As the server spells it.
    pub tool: String,
    pub description: String,
    pub input_schema: Value,
    /// Of the structured part of its result.
    pub output_schema: Option<Value>,
    /// What the server says of the tool's effects.
    pub hints: Map<String, Value>,
}

/// What a catalog entry says of a tool beyond what it says of any operation.
#[derive(Serialize)]
pub(crate) struct Mark<'a> {
    sandboxed: bool,
    upstream: Value,
    #[serde(skip_serializing_if = "Map::is_empty")]
    annotations: &'a Map<String, Value>,
}

impl Description {
    /// Gives the bridge an operation for each of one server's tools.
    pub fn add_foreign(&mut self, tools: Vec<Foreign>) {
        let names = names::for_tools(&tools.iter().map(|tool| &*tool.tool).collect::<Vec<_>>());
        for (name, tool) in names.into_iter().zip(tools) {
            let bridge = &self.operations[0];
            let docs = match tool.description.is_empty() {
                true => format!("A tool of the MCP server {}, which does not describe it.", tool.server),
                false => tool.description.clone(),
            };
            self.operations.push(Operation {
                name: format!("{}.{name}", namespace_of(&tool.server)),
                interface: bridge.interface.clone(),
                kind: bridge.kind,
                role: bridge.role,
                is_internal: false,
                tags: vec![BRIDGE.to_owned(), tool.server.clone()],
                function: Function {
                    wit_name: bridge.function.wit_name.clone(),
                    docs,
                    input: Vec::new(),
                    takes_record: false,
                    result: bridge.function.result.clone(),
                    foreign: Some(Box::new(tool)),
                },
            });
        }
    }

    /// The operation for a tool that is named as its server spells it, or in another case if that leaves no doubt.
    pub fn find_foreign(&self, name: &str) -> Option<usize> {
        let (server, wanted) = name.strip_prefix(BRIDGE)?.strip_prefix('.')?.split_once('.')?;
        let (server, folded) = (fold(server), fold(wanted));
        let tools = self.operations.iter().enumerate().filter_map(|(index, operation)| {
            let tool = operation.function.foreign.as_ref().filter(|tool| fold(&tool.server) == server)?;
            Some((index, &*tool.tool, operation.name.rsplit('.').next()?))
        });
        let alike: Vec<_> = tools.filter(|(_, theirs, ours)| fold(theirs) == folded || fold(ours) == folded).collect();
        let exact = alike.iter().find(|(_, theirs, ours)| *theirs == wanted || *ours == wanted);
        exact.or(alike.first().filter(|_| alike.len() == 1)).map(|found| found.0)
    }
}

impl Foreign {
    pub(crate) fn mark(&self) -> Mark<'_> {
        Mark { sandboxed: false, upstream: json!({"server": self.server, "tool": self.tool}), annotations: &self.hints }
    }

    /// Of all that a call returns.
    pub(crate) fn result_schema(&self) -> Value {
        let text = json!({"type": "string"});
        let block = json!({
            "type": "object",
            "properties": {"type": text, "text": text, "data": text, "mimeType": text},
            "required": ["type"],
            "additionalProperties": true,
        });
        let mut structured = self.output_schema.clone().unwrap_or_else(|| json!({}));
        // With an id of its own, its references go on pointing into it.
        if structured.to_string().contains("\"$ref\"") {
            structured["$id"] = "structured-content".into();
        }
        json!({
            "type": "object",
            "properties": {"content": {"type": "array", "items": block}, "structuredContent": structured},
            "required": ["content"],
        })
    }
}

/// What the names of a server's operations start with, such as `mcp.myServer`.
pub fn namespace_of(server: &str) -> String {
    format!("{BRIDGE}.{}", server.to_lower_camel_case())
}

pub fn check_server_name(name: &str) -> Result<(), Invalid> {
    let fits = name.len() <= MAX_SERVER_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
    if !fits {
        return Err(invalid!(
            "{name:.80?} cannot name a server; use up to {MAX_SERVER_NAME_BYTES} letters, digits, `-` and `_`, \
             starting with a letter"
        ));
    } else if names::RESERVED.iter().any(|reserved| fold(reserved) == fold(name)) {
        return Err(invalid!("the name `{name}` means something else in JavaScript; choose another"));
    }
    Ok(())
}
