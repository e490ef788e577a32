//! Our entries among the hooks in Claude Code's settings.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::git;
use crate::commands::board::setup::{Jsonc, UserFile, replace_file};

/// The one that is not shared with the team, since the command names this machine's folders.
const FILE: &str = ".claude/settings.local.json";
/// Each event, and the tools that it concerns.
const EVENTS: [(&str, Option<&str>); 2] =
    [("PostToolUse", Some("Edit|MultiEdit|Write|NotebookEdit")), ("SessionEnd", None)];

/// A work tree's settings, and their text with `command` as our hook, or with none of ours.
pub(super) fn with(tree: &Path, command: Option<&str>) -> Result<(UserFile, String)> {
    let file = UserFile::read(tree.join(FILE))?;
    let text = edited(&file.text, command).with_context(|| file.left_alone())?;
    Ok((file, text))
}

/// As Claude Code does when it makes the file.
pub(super) fn keep_out_of_git(here: &Path) -> Result<()> {
    let top = git::path(here, &["--show-toplevel"])?;
    if git::ask(&top, &["check-ignore", "--quiet", "--no-index", FILE]).is_ok() {
        return Ok(());
    }
    let exclude = git::common_dir(here)?.join("info/exclude");
    let mut patterns = fs::read(&exclude).unwrap_or_default();
    let pattern = format!("\n/{FILE}\n");
    if !String::from_utf8_lossy(&patterns).contains(&pattern) {
        patterns.extend(pattern.bytes());
        replace_file(&exclude, &patterns, 0o644)?;
    }
    Ok(())
}

fn edited(text: &str, command: Option<&str>) -> Result<String> {
    let mut settings = Jsonc::parse(text)?;
    for (event, matcher) in EVENTS {
        let groups = settings.get(&["hooks", event]).clone();
        ensure!(groups.is_array() || groups.is_null(), "hooks.{event} is not a list");
        match (ours(&groups), command) {
            (Some([group, hook]), Some(command)) => {
                settings.set(&["hooks", event, &group, "hooks", &hook, "command"], &command.into())?;
            }
            (None, Some(command)) => {
                let mut group = matcher.map_or(json!({}), |matcher| json!({ "matcher": matcher }));
                group["hooks"] = json!([{ "type": "command", "command": command }]);
                match groups.as_array() {
                    Some(groups) => settings.set(&["hooks", event, &groups.len().to_string()], &group)?,
                    None => settings.set(&["hooks", event], &json!([group]))?,
                }
            }
            (Some([group, hook]), None) => {
                settings.remove(&["hooks", event, &group, "hooks", &hook])?;
                if settings.get(&["hooks", event, &group, "hooks"]) == &json!([]) {
                    settings.remove(&["hooks", event, &group])?;
                }
                for (path, empty) in [(&["hooks", event][..], json!([])), (&["hooks"], json!({}))] {
                    if *settings.get(path) == empty {
                        settings.remove(path)?;
                    }
                }
            }
            (None, None) => {}
        }
    }
    Ok(settings.into_text())
}

/// The places of our hook's group, and of the hook in it.
fn ours(groups: &Value) -> Option<[String; 2]> {
    let runs_us = |command: &str| command.contains(" board --") && command.ends_with(" hooks claude-code");
    let is_ours = |hook: &Value| hook["command"].as_str().is_some_and(runs_us);
    groups.as_array()?.iter().enumerate().find_map(|(place, group)| {
        Some([place, group["hooks"].as_array()?.iter().position(is_ours)?].map(|place| place.to_string()))
    })
}
