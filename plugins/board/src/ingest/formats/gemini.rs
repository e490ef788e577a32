//! Gemini CLI's chats, which keep each call with its status; its checkpoints, which are the model's own history;
//! and its `stream-json`.

use super::{added_if, edit_of, items, text};
use crate::api::file::ChangeKind::Modified;
use crate::ingest::reading::Reading;
use serde_json::Value;

const EDITORS: [&str; 3] = ["write_file", "replace", "edit"];
const CREATED: [&str; 2] = ["Successfully created", "Created new file"];

pub(super) fn read(reading: &mut Reading, record: &Value) {
    reading.begin(record);
    if is_editor(&record["name"]) && record["status"] == "success" {
        let response = &record["result"][0]["functionResponse"]["response"];
        if response["error"].is_null() {
            let edits = added_if(is_new(&response["output"]), edit_of(&record["args"], Modified));
            reading.edited(text(&record["id"]), edits);
        }
    }
    for part in items(&record["parts"]) {
        let (call, result) = (&part["functionCall"], &part["functionResponse"]);
        if is_editor(&call["name"]) {
            reading.expect(text(&call["id"]), text(&call["name"]), edit_of(&call["args"], Modified));
        } else if is_editor(&result["name"]) {
            // The model often gives a call no id, and then results come in the order of the calls.
            let (id, response) = (text(&result["id"]), &result["response"]);
            let call = reading.take(|call| result["name"] == call.tool && (call.id.is_empty() || call.id == id));
            if let Some(call) = call.filter(|_| response["error"].is_null() && is_done(&response["output"])) {
                reading.edited(id, added_if(is_new(&response["output"]), call.edits));
            }
        }
    }
    let id = text(&record["tool_id"]);
    if record["type"] == "tool_use" && is_editor(&record["tool_name"]) {
        reading.expect(id, "", edit_of(&record["parameters"], Modified));
    } else if record["type"] == "tool_result"
        && let Some(call) = reading.take(|call| call.id == id).filter(|_| record["status"] == "success")
    {
        reading.edited(id, added_if(is_new(&record["output"]), call.edits));
    }
}

fn is_editor(name: &Value) -> bool {
    EDITORS.contains(&text(name))
}

fn is_new(output: &Value) -> bool {
    CREATED.iter().any(|start| text(output).starts_with(start))
}

/// Early versions gave a failure as an output.
fn is_done(output: &Value) -> bool {
    !["Failed", "Error", "Could not", "[Operation Cancelled]"].iter().any(|start| text(output).starts_with(start))
}
