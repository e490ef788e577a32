//! What Claude Code runs after an edit, and when a conversation ends.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::git;
use crate::commands::board::{Board, BoardFlags};
use crate::site::{Site, variable};
use crate::terminal::say_json;

pub(super) const AGENT: &str = "claude-code";
const EDITORS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
/// Two texts of this size fit in a call. A larger edit is recorded without them.
const TEXT_BYTES: usize = 512 << 10;
const TRANSCRIPT_TAIL_BYTES: u64 = 256 << 10;

pub(super) fn run(site: &Site, flags: &BoardFlags) -> Result<()> {
    let event: Value = serde_json::from_reader(io::stdin().lock()).context("expected Claude Code's hook input")?;
    let project = variable("CLAUDE_PROJECT_DIR").or_else(|| event["cwd"].as_str().map(str::to_owned));
    let project = PathBuf::from(project.unwrap_or_else(|| ".".into()));
    let open = |folder: &Path| {
        env::set_current_dir(folder).with_context(|| format!("cannot enter {}", folder.display()))?;
        let given = |flag: &Option<String>, name| flag.clone().or_else(|| variable(name));
        let flags = BoardFlags {
            provider: given(&flags.provider, "OCTOBOARD_PROVIDER").or(Some("anthropic".into())),
            model: given(&flags.model, "OCTOBOARD_MODEL").or_else(|| model(event["transcript_path"].as_str()?)),
            cli: Some(AGENT.into()),
            ..flags.clone()
        };
        Board::open(&Site { identity: site.identity.clone().or(Some(AGENT.into())), ..site.clone() }, &flags)
    };
    if event["hook_event_name"] == "SessionEnd" {
        let board = open(&project)?;
        if board.exists()? {
            board.act("ingest.leave", json!({ "conversation": event["session_id"] }))?;
        }
        return Ok(());
    }
    let Some((tree, request)) = edit(&event, &project) else { return Ok(()) };
    if let Some(warning) = open(&tree)?.act("ingest.edit", request)?["warning"].as_str() {
        let output = json!({ "hookEventName": "PostToolUse", "additionalContext": format!("The board: {warning}") });
        say_json(&json!({ "hookSpecificOutput": output }).to_string())?;
    }
    Ok(())
}

/// The work tree of the edited file and the request that records it, if it is in the project's repository.
fn edit(event: &Value, project: &Path) -> Option<(PathBuf, Value)> {
    let (input, response) = (&event["tool_input"], &event["tool_response"]);
    let is_edit = event["hook_event_name"] == "PostToolUse" && EDITORS.contains(&event["tool_name"].as_str()?);
    if !is_edit || response["success"] == false {
        return None;
    }
    let named = input["file_path"].as_str().or(input["notebook_path"].as_str())?;
    let file = event["cwd"].as_str().map_or(project, Path::new).join(named);
    let file = file.canonicalize().unwrap_or(file);
    let folder = file.ancestors().find(|folder| folder.is_dir())?;
    let tree = git::path(folder, &["--show-toplevel"]).ok()?;
    if git::common_dir(&tree).ok()? != git::common_dir(project).ok()? {
        return None;
    }
    let texts = |keys: &[&str]| {
        let steps = input["edits"].as_array().into_iter().flatten().chain([input]);
        steps.flat_map(|step| keys.iter().filter_map(|key| step[key].as_str())).collect::<Vec<_>>().join("\n")
    };
    let before = response["originalFile"].as_str().map_or_else(|| texts(&["old_string"]), str::to_owned);
    let written = texts(&["new_string", "content", "new_source"]);
    let fits = before.len().max(written.len()) <= TEXT_BYTES;
    let request = json!({
        "path": file.strip_prefix(&tree).ok()?.to_str()?,
        "change": if response["type"] == "create" { "added" } else { "modified" },
        "call": event["tool_use_id"],
        "conversation": event["session_id"],
        "before": fits.then_some(before),
        "written": fits.then_some(written),
    });
    Some((tree, request))
}

/// The event does not name the model, but the transcript's latest reply does.
fn model(transcript: &str) -> Option<String> {
    let (mut file, mut tail) = (File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TRANSCRIPT_TAIL_BYTES))).ok()?;
    file.take(TRANSCRIPT_TAIL_BYTES).read_to_end(&mut tail).ok()?;
    tail.rsplit(|byte| *byte == b'\n').find_map(|line| {
        let record: Value = serde_json::from_slice(line).ok()?;
        record["message"]["model"].as_str().filter(|model| *model != "<synthetic>").map(str::to_owned)
    })
}
