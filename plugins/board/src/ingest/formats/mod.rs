//! Each tool's way of writing down an edit and its outcome. An edit counts only once its result shows success.

mod claude;
mod codex;
mod gemini;
mod generic;
mod grok;

use super::reading::{Edit, Reading};
use crate::api::file::ChangeKind;
use crate::api::ingest::Format;
use serde::Deserialize;
use serde_json::Value;

const PATH_KEYS: [&str; 6] = ["file_path", "notebook_path", "path", "target_file", "filePath", "absolute_path"];

pub(super) fn read(format: Format, reading: &mut Reading, record: &Value) {
    match format {
        Format::Generic => generic::read(reading, record),
        Format::ClaudeCode => claude::read(reading, record),
        Format::Codex => codex::read(reading, record),
        Format::Gemini => gemini::read(reading, record),
        Format::Grok => grok::read(reading, record),
    }
}

/// Empty unless it is a string.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Empty unless it is a list.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The first of these that is not null.
fn either<'a>(first: &'a Value, second: &'a Value) -> &'a Value {
    if first.is_null() { second } else { first }
}

/// A result as text, whether it is a string, a list of text blocks, or an object.
fn prose(result: &Value) -> String {
    match result {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(|block| text(&block["text"])).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

/// A call's argument. Arguments may be JSON in a string, and that may have been cut short.
fn argument(arguments: &Value, key: &str) -> Value {
    let Value::String(json) = arguments else { return arguments[key].clone() };
    let salvaged = || {
        let (_, rest) = json.split_once(&format!("\"{key}\":"))?;
        Value::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()
    };
    super::splitter::parse(json).map(|parsed| parsed[key].clone()).or_else(salvaged).unwrap_or_default()
}

/// The one file that an editing tool was given. Its path is empty if none was.
fn edit_of(arguments: &Value, change: ChangeKind) -> Vec<Edit> {
    let path = PATH_KEYS.iter().map(|key| argument(arguments, key)).find(Value::is_string).unwrap_or_default();
    vec![Edit::new(text(&path), change)]
}

/// Only a tool's result tells whether a write made a new file.
fn added_if(is_new: bool, mut edits: Vec<Edit>) -> Vec<Edit> {
    if let ([edit], true) = (&mut edits[..], is_new) {
        edit.change = ChangeKind::Added;
    }
    edits
}
