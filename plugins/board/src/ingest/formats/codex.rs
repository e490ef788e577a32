//! Codex's rollouts and `exec --json`. A patch may be a tool call, a shell command or part of a script, and newer
//! versions also report its outcome as an event.

use super::{argument, either, items, prose, text};
use crate::api::file::ChangeKind::{Added, Deleted, Modified};
use crate::ingest::reading::{Call, Edit, Reading};
use crate::ingest::{patch, splitter};
use serde_json::Value;

const PATCH: &str = "apply_patch";
const SHELL: &str = "shell";
const SCRIPT: &str = "exec";
const FAILURES: [&str; 3] = ["verification failed", "patch rejected", "Failed to "];

pub(super) fn read(reading: &mut Reading, record: &Value) {
    reading.begin(record);
    let entry = either(&record["payload"], either(&record["msg"], record));
    if matches!(text(&record["type"]), "session_meta" | "turn_context") {
        reading.move_to(&entry["cwd"]);
    }
    let (id, item) = (text(either(&entry["call_id"], &entry["id"])), &entry["item"]);
    match text(&entry["type"]) {
        "function_call" | "custom_tool_call" | "local_shell_call" => called(reading, id, entry),
        "function_call_output" | "custom_tool_call_output" | "local_shell_call_output" => {
            if let Some(edits) = reading.take(|call| call.id == id).and_then(|call| outcome(call, &entry["output"])) {
                reading.edited(id, edits);
            }
        }
        "patch_apply_begin" => reading.expect(id, PATCH, changes(&entry["changes"])),
        "patch_apply_end" => ended(reading, id, entry),
        "item_completed" | "item.completed" if matches!(text(&item["type"]), "FileChange" | "file_change") => {
            ended(reading, text(&item["id"]), item);
        }
        _ => {}
    }
}

fn called(reading: &mut Reading, id: &str, entry: &Value) {
    let arguments = either(&entry["arguments"], &entry["action"]);
    let input = || entry["input"].as_str().map_or_else(|| given(arguments, &["input", "patch"]), str::to_owned);
    let (tool, source) = match entry["name"].as_str().unwrap_or(SHELL) {
        PATCH => (PATCH, input()),
        SCRIPT => (SCRIPT, input()),
        SHELL | "shell_command" | "exec_command" | "container.exec" | "local_shell" => {
            (SHELL, given(arguments, &["command", "cmd"]))
        }
        _ => return,
    };
    if tool == PATCH || source.contains(PATCH) || source.contains("applypatch") {
        let folder = ["workdir", "working_directory"].map(|key| argument(arguments, key));
        reading.expect(id, tool, patch::edits(&source, folder.iter().find_map(Value::as_str)));
    }
}

/// The text under one of these keys. Of a command's words, it is those after the shell and its flags.
fn given(arguments: &Value, keys: &[&str]) -> String {
    match keys.iter().map(|key| argument(arguments, key)).find(|value| !value.is_null()) {
        Some(Value::String(text)) => text,
        Some(Value::Array(words)) => {
            let script = words.iter().position(|word| word == "-lc" || word == "-c").map_or(0, |flag| flag + 1);
            words[script..].iter().map(text).collect::<Vec<_>>().join(" ")
        }
        // They were cut short, and the patch is still in them.
        _ => text(arguments).to_owned(),
    }
}

/// The edits that a call made, by its output.
fn outcome(call: Call, output: &Value) -> Option<Vec<Edit>> {
    let output = prose(output);
    let wrapped = splitter::parse(&output).unwrap_or_default();
    let said = either(&wrapped["output"], &wrapped["content"]).as_str().unwrap_or(&output);
    if let Some(listed) = patch::applied(said) {
        return Some(if call.edits.is_empty() { listed } else { call.edits });
    }
    let succeeded = match call.tool.as_str() {
        PATCH => wrapped["metadata"]["exit_code"] == 0 || said.starts_with("Exit code: 0"),
        SCRIPT => said.starts_with("Script completed") && !FAILURES.iter().any(|failure| said.contains(failure)),
        // A command that succeeds may have done no more than print a patch.
        _ => said.trim() == "Done!",
    };
    succeeded.then_some(call.edits)
}

/// An event's word is final. A script's patches have events under ids of their own.
fn ended(reading: &mut Reading, id: &str, event: &Value) {
    let call = reading.take(|call| call.id == id).or_else(|| reading.take(|call| call.tool == SCRIPT));
    if event["success"] == false || matches!(text(&event["status"]), "failed" | "declined" | "in_progress") {
        return;
    }
    let listed = Some(changes(&event["changes"])).filter(|edits| !edits.is_empty());
    let edits = listed.or(call.map(|call| call.edits)).or_else(|| patch::applied(text(&event["stdout"])));
    reading.edited(id, edits.unwrap_or_default());
}

/// A map from paths to changes, or a list of changes with their paths.
fn changes(changes: &Value) -> Vec<Edit> {
    let mapped = changes.as_object().into_iter().flatten().map(|(path, change)| (path.as_str(), change));
    let listed = items(changes).iter().map(|change| (text(&change["path"]), change));
    let edits = mapped.chain(listed).flat_map(|(path, change)| {
        let is = |kind: &str| change["type"] == kind || change["kind"] == kind || change[kind].is_object();
        match either(&change["move_path"], &change["update"]["move_path"]).as_str() {
            Some(moved) => vec![Edit::new(path, Deleted), Edit::new(moved, Added)],
            None if is("add") => vec![Edit::new(path, Added)],
            None if is("delete") => vec![Edit::new(path, Deleted)],
            None => vec![Edit::new(path, Modified)],
        }
    });
    edits.collect()
}
