//! Turns a tool's answer into an operation's outcome. The connections are the host's.

use bindings::exports::witmoot::mcp::mcp::{Failure, Guest};
use witmoot_sdk::Error;
use witmoot_sdk::host::upstream::{self, Answer};
use witmoot_sdk::serde_json::{self, Value};

witmoot_sdk::plugin!(Bridge, wit = "../../wit/mcp");
struct Bridge;

impl Guest for Bridge {
    fn call(arguments: String) -> Result<String, Failure> {
        let answer = upstream::call(&arguments);
        let answer = answer.map_err(|Error { code, message }| Failure { code, message, result: None })?;
        // Joined as text, so that an image is never parsed.
        let result = match &answer.structured {
            Some(structured) => format!(r#"{{"content":{},"structuredContent":{structured}}}"#, answer.content),
            None => format!(r#"{{"content":{}}}"#, answer.content),
        };
        match answer.is_error {
            true => Err(Failure { code: "tool-error".into(), message: complaint(answer), result: Some(result) }),
            false => Ok(result),
        }
    }
}

fn complaint(answer: Answer) -> String {
    let blocks: Vec<Value> = serde_json::from_str(&answer.content).unwrap_or_default();
    let lines: Vec<_> = blocks.iter().filter_map(|block| block["text"].as_str()).collect();
    let text = Some(lines.join("\n")).filter(|text| !text.trim().is_empty());
    text.or(answer.structured).unwrap_or_else(|| "the tool gave no reason".into())
}
