//! Two programs go by Grok's name. xAI's keeps a log of updates and a chat history; the open-source Grok CLI prints
//! chat messages, or an event for each call.

use super::{added_if, argument, edit_of, either, items, prose, text};
use crate::api::file::ChangeKind::{Added, Deleted, Modified};
use crate::ingest::patch;
use crate::ingest::reading::{Edit, Reading};
use serde_json::Value;

/// Chat messages have no status, so success is known by how the result starts, or by what its first line holds.
const SUCCESS_STARTS: [&str; 6] = ["Updated ", "Created ", "Edited ", "Wrote ", "Successfully ", "Success"];
const SUCCESS_PHRASES: [&str; 4] = ["has been created", "has been updated", "\"EditsApplied\"", "\"success\":true"];

pub(super) fn read(reading: &mut Reading, record: &Value) {
    reading.begin(record);
    reading.move_to(&record["cwd"]);
    read_update(reading, either(&record["params"]["update"], either(&record["update"], record)));
    let event = &record["toolCall"];
    for call in items(&record["tool_calls"]).iter().chain([event]) {
        let function = either(&call["function"], call);
        called(reading, &call["id"], &function["name"], &function["arguments"]);
    }
    if event.is_object() {
        let result = &record["toolResult"];
        returned(reading, &event["id"], &result["output"], result["success"].as_bool());
    } else if record["tool_call_id"].is_string() {
        returned(reading, &record["tool_call_id"], &record["content"], None);
    }
    for block in items(&record["message"]["content"]) {
        if block["type"] == "tool_use" {
            called(reading, &block["id"], &block["name"], &block["input"]);
        } else if block["type"] == "tool_result" {
            returned(reading, &block["tool_use_id"], &block["content"], block["is_error"].as_bool().map(|it| !it));
        }
    }
}

fn read_update(reading: &mut Reading, update: &Value) {
    let (id, kind) = (&update["toolCallId"], text(either(&update["sessionUpdate"], &update["type"])));
    if kind == "tool_call" {
        let name = either(&update["_meta"]["x.ai/tool"]["name"], either(&update["toolName"], &update["title"]));
        called(reading, id, name, &update["rawInput"]);
    }
    if kind.starts_with("tool_call") && matches!(text(&update["status"]), "completed" | "failed" | "cancelled") {
        let output = &update["rawOutput"];
        let missed = output["type"] == "SearchReplace" && output["EditsApplied"].is_null();
        let said = &output["EditsApplied"]["tool_output_for_prompt"];
        returned(reading, id, said, Some(update["status"] == "completed" && !missed));
    }
}

fn called(reading: &mut Reading, id: &Value, name: &Value, arguments: &Value) {
    let edits: Vec<Edit> = match text(name) {
        "str_replace_editor" if argument(arguments, "command") == "view" => return,
        "search_replace" | "str_replace_editor" | "edit_file" | "edit" | "hashline_edit" | "write" | "write_file" => {
            edit_of(arguments, Modified)
        }
        "create_file" => edit_of(arguments, Added),
        "delete_file" => edit_of(arguments, Deleted),
        "apply_patch" => patch::edits(text(either(&argument(arguments, "patch"), &argument(arguments, "input"))), None),
        _ => return,
    };
    reading.expect(text(id), "", edits);
}

fn returned(reading: &mut Reading, id: &Value, result: &Value, succeeded: Option<bool>) {
    let Some(call) = reading.take(|call| *id == call.id) else { return };
    let said = prose(result);
    let line = said.lines().next().unwrap_or_default();
    let sounds_done = SUCCESS_STARTS.iter().any(|start| line.starts_with(start))
        || line.starts_with(['{', 'T']) && SUCCESS_PHRASES.iter().any(|phrase| line.contains(phrase));
    if succeeded.unwrap_or(sounds_done) {
        let is_new = line.starts_with("Created ") || line.contains("has been created");
        reading.edited(&call.id, added_if(is_new, call.edits));
    }
}
