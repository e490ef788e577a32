//! An operation's outcome as a tool's result. Clients show either the text or the structured part, so each is whole.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

/// What the operations of upstream servers start with. They return a tool's result as it is.
const UPSTREAM: &str = "mcp.";

/// `room` is how many characters of text a client will take.
pub(crate) fn present(operation: &str, outcome: Result<String, String>, room: usize) -> CallToolResult {
    let json = match outcome {
        Ok(json) => json,
        Err(error) => return CallToolResult::error(vec![ContentBlock::text(error)]),
    };
    if operation.starts_with(UPSTREAM)
        && let Some(result) = passed_on(&json, room)
    {
        return result;
    }
    if let Some(start) = cut(&json, room) {
        return CallToolResult::success(vec![ContentBlock::text(start)]);
    }
    // Before revision 2026-07-28, the structured part has to be an object.
    let structured = serde_json::from_str(&json).ok().map(|value| match value {
        Value::Object(_) => value,
        other => json!({ "result": other }),
    });
    let mut result = CallToolResult::success(vec![ContentBlock::text(json)]);
    result.structured_content = structured;
    result
}

/// Images and other blocks stay what they are.
fn passed_on(json: &str, room: usize) -> Option<CallToolResult> {
    let mut whole: Value = serde_json::from_str(json).ok()?;
    let structured = whole.get_mut("structuredContent").map(Value::take).filter(|value| !value.is_null());
    let mut blocks = std::mem::take(whole.get_mut("content")?.as_array_mut()?);
    if blocks.is_empty() {
        blocks.extend(structured.iter().map(|value| json!({ "type": "text", "text": value.to_string() })));
    }
    let (mut content, mut left, mut is_whole) = (Vec::new(), room, true);
    for block in blocks {
        let text = block["text"].as_str().or(block["resource"]["text"].as_str()).unwrap_or_default();
        if let Some(start) = cut(text, left) {
            content.push(ContentBlock::text(start));
            is_whole = false;
            break;
        }
        left -= text.chars().count();
        let known = serde::Deserialize::deserialize(&block);
        content.push(known.unwrap_or_else(|_| ContentBlock::text(block.to_string())));
    }
    let mut result = CallToolResult::success(content);
    result.structured_content =
        structured.filter(|value| is_whole && value.is_object() && cut(&value.to_string(), room).is_none());
    Some(result)
}

/// None if all of it fits.
fn cut(text: &str, room: usize) -> Option<String> {
    let (end, _) = text.char_indices().nth(room)?;
    Some(format!(
        "{}\n[The call succeeded, but its result is cut here, after {room} of {} characters. Ask for less at a time, \
         or have the operator raise the limit `result`.]",
        &text[..end],
        text.chars().count()
    ))
}
