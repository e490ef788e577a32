//! Claude Code's sessions and `stream-json`: a `tool_use` block, and later a `tool_result` with its id.

use super::{added_if, edit_of, either, items, prose, text};
use crate::api::file::ChangeKind;
use crate::ingest::reading::Reading;
use serde_json::Value;

const EDITORS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
/// Some refusals lack `is_error`.
const REFUSALS: [&str; 3] = ["<tool_use_error>", "The user doesn't want", "[Request interrupted"];

pub(super) fn read(reading: &mut Reading, record: &Value) {
    reading.begin(record);
    reading.move_to(&record["cwd"]);
    // A subagent's messages come inside the progress reports of the call that started it.
    let record = if record["type"] == "progress" { &record["data"]["message"] } else { record };
    for block in items(&either(&record["message"], record)["content"]) {
        match text(&block["type"]) {
            "tool_use" if EDITORS.contains(&text(&block["name"])) => {
                reading.expect(text(&block["id"]), "", edit_of(&block["input"], ChangeKind::Modified));
            }
            "tool_result" => {
                let Some(call) = reading.take(|call| block["tool_use_id"] == call.id) else { continue };
                let said = prose(&block["content"]);
                if block["is_error"] != true && !REFUSALS.iter().any(|refusal| said.starts_with(refusal)) {
                    let details = either(&record["toolUseResult"], &record["tool_use_result"]);
                    let is_new = details["type"] == "create" || said.starts_with("File created");
                    reading.edited(&call.id, added_if(is_new, call.edits));
                }
            }
            _ => {}
        }
    }
}
