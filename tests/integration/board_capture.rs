//! Transcripts and hooks.

mod formats;
mod hooks;
mod installing;
mod streaming;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::harness::{Witmoot, repository};

/// Git's own settings on this machine play no part.
const PLAIN_GIT: [(&str, &str); 6] = [
    ("GIT_CONFIG_GLOBAL", "/dev/null"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_AUTHOR_NAME", "Ada"),
    ("GIT_AUTHOR_EMAIL", "ada@example.com"),
    ("GIT_COMMITTER_NAME", "Ada"),
    ("GIT_COMMITTER_EMAIL", "ada@example.com"),
];

/// The working folder is a repository with one commit.
pub(crate) fn in_repository() -> Witmoot {
    let witmoot = PLAIN_GIT.iter().fold(Witmoot::new(), |witmoot, (name, value)| witmoot.with(name, value));
    witmoot.write("cart.ts", "export const total = 0;\n");
    for args in [&["init", "-b", "main"][..], &["add", "."], &["commit", "-m", "Start"]] {
        git(&witmoot.path(""), args);
    }
    witmoot
}

/// It has none of Witmoot's variables, as in an editor.
#[track_caller]
fn git(folder: &Path, args: &[&str]) -> Output {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).envs(PLAIN_GIT);
    let output = git.args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "git {args:?}: {output:?}");
    output
}

fn sample(name: &str) -> String {
    fs::read_to_string(repository().join("tests/fixtures/transcripts").join(name)).unwrap()
}

fn call(witmoot: &Witmoot, operation: &str, arguments: &Value) -> Value {
    witmoot.json(&["call", &format!("board.{operation}"), &arguments.to_string()])
}

/// What `ingest` prints, on both streams.
#[track_caller]
fn ingest(witmoot: &Witmoot, format: &str, content: impl AsRef<[u8]>) -> String {
    witmoot.write("../transcript", content);
    let ran = witmoot.run(&["board", "--as", "ada", "ingest", "../transcript", "--format", format]);
    assert!(ran.succeeded, "{ran:?}");
    ran.stdout + &ran.stderr
}

/// A line for each event of a dry run, and then what it said on standard error.
#[track_caller]
fn found(witmoot: &Witmoot, format: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let ran = witmoot.run_with_input(&["board", "ingest", "-", "--format", format, "--dry-run"], content.as_ref());
    let events: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let line = |event: &Value| {
        let words = ["change", "path", "title", "rationale", "text"].map(|key| event[key].as_str());
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    events.iter().map(line).chain(ran.stderr.lines().map(str::to_owned)).collect()
}

/// The two lines of Claude Code's transcript for an edit that worked.
fn claude_edit(id: &str, input: &Value, details: &Value) -> String {
    let used = json!({ "type": "tool_use", "id": id, "name": "Edit", "input": input });
    let result = json!({ "type": "tool_result", "tool_use_id": id, "content": "The file has been updated." });
    format!(
        "{}\n{}\n",
        json!({ "type": "assistant", "message": { "model": "claude-sonnet-4-5", "content": [used] } }),
        json!({ "type": "user", "message": { "content": [result] }, "toolUseResult": details })
    )
}
