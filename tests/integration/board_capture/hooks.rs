//! Who a commit is attributed to, with real git and the input that Claude Code gives its hooks.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{PLAIN_GIT, call, claude_edit, git, in_repository, ingest};
use crate::harness::{Witmoot, assert_mentions};

const START: &str = "export const total = 0;\n";
const BY_CLAUDE: &str = "export const total = sum('prices');\n";

pub(super) fn hooked() -> (Witmoot, PathBuf) {
    let witmoot = in_repository();
    witmoot.ok(&["board", "hooks", "install"]);
    let root = witmoot.path("");
    (witmoot, root)
}

/// Runs our command in the settings as Claude Code does, and returns what it printed.
fn fire(project: &Path, name: &str, mut event: Value) -> String {
    let settings = fs::read(project.join(".claude/settings.local.json")).unwrap();
    let settings: Value = serde_json::from_slice(&settings).unwrap();
    let command = settings["hooks"][name].as_array().unwrap().last().unwrap()["hooks"][0]["command"].as_str().unwrap();
    let common = json!({
        "session_id": "5f0c1c1e-8f0a-4a57-9d0e-2f4c6b1a7e33",
        "transcript_path": project.join("../transcript"),
        "cwd": project,
        "permission_mode": "acceptEdits",
        "hook_event_name": name,
    });
    event.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).envs(PLAIN_GIT).env("CLAUDE_PROJECT_DIR", project);
    shell.args(["-c", command]).current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut hook = shell.spawn().unwrap();
    hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Claude Code writes a file. Returns the call's id, and what the hook printed.
pub(super) fn claude_writes(project: &Path, name: &str, content: &str) -> (String, String) {
    let file = project.join(name);
    let before = fs::read_to_string(&file).ok();
    fs::write(&file, content).unwrap();
    let id = format!("toolu_01{}", hex::encode(format!("{name}{content}")));
    let kind = if before.is_some() { "update" } else { "create" };
    let event = json!({
        "tool_name": "Write",
        "tool_input": { "file_path": file, "content": content },
        "tool_response": { "type": kind, "filePath": file, "content": content, "structuredPatch": [], "originalFile": before },
        "tool_use_id": id,
    });
    (id, fire(project, "PostToolUse", event))
}

/// On a busy machine the hook's work may outlast the commit. The worker holds a lock on its log until it ends.
fn await_hook(tree: &Path) {
    let folder = String::from_utf8(git(tree, &["rev-parse", "--absolute-git-dir"]).stdout).unwrap();
    let Ok(log) = fs::File::open(Path::new(folder.trim()).join("witmoot-post-commit.log")) else { return };
    log.lock().unwrap();
}

/// Commits what is staged, and returns its attributions as `AGENT FILE`.
fn commit_staged(witmoot: &Witmoot, tree: &Path) -> Vec<String> {
    let said = git(tree, &["commit", "--quiet", "-m", "Work"]);
    assert_eq!(String::from_utf8_lossy(&said.stderr), "");
    await_hook(tree);
    let rev = String::from_utf8(git(tree, &["rev-parse", "HEAD"]).stdout).unwrap();
    let explained = call(witmoot, "git.explain", &json!({ "rev": rev.trim() }));
    let line = |it: &Value| format!("{} {}", it["actor"].as_str().unwrap(), it["file"].as_str().unwrap());
    let mut lines: Vec<_> = explained["attributions"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

pub(super) fn commit(witmoot: &Witmoot, tree: &Path) -> Vec<String> {
    git(tree, &["add", "--all"]);
    commit_staged(witmoot, tree)
}

#[test]
fn an_agents_files_are_attributed_and_a_persons_are_not() {
    let (witmoot, root) = hooked();
    witmoot.write("../transcript", claude_edit("1", &json!({}), &json!({})));
    claude_writes(&root, "cart.ts", BY_CLAUDE);
    claude_writes(&root, "说明 one.md", "The cart adds prices.\n");
    fire(&root, "SessionEnd", json!({ "reason": "prompt_input_exit" }));
    witmoot.write("by-hand.ts", "export const tax = 1;\n");
    assert_eq!(commit(&witmoot, &root), ["claude-code cart.ts", "claude-code 说明 one.md"]);

    let (attribution, sessions) =
        (&call(&witmoot, "git.explain", &json!({}))["attributions"][0], call(&witmoot, "session.list", &json!({})));
    assert_eq!(["actorType", "model", "cli"].map(|key| &attribution[key]), ["ai", "claude-sonnet-4-5", "claude-code"]);
    assert_eq!(sessions["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(sessions["sessions"][0]["open"], false);
    assert_eq!(attribution["sessionId"], sessions["sessions"][0]["id"]);
    assert_mentions(&witmoot.refused(&["board", "check", "--range", "HEAD~1..HEAD"]), &["unreviewed"]);

    witmoot.write("cart.ts", format!("{BY_CLAUDE}export const currency = 'EUR';\n"));
    assert_eq!(commit(&witmoot, &root), [""; 0]);
    witmoot.ok(&["board", "check", "--range", "HEAD~1..HEAD"]);
}

#[test]
fn an_edit_counts_after_a_formatter_or_a_stash_but_not_once_thrown_away() {
    let (witmoot, root) = hooked();
    claude_writes(&root, "cart.ts", BY_CLAUDE);
    git(&root, &["stash"]);
    witmoot.write("cart.ts", format!("{START}// checked by hand\n"));
    assert_eq!(commit(&witmoot, &root), [""; 0]);
    git(&root, &["checkout", "stash", "--", "cart.ts"]);
    witmoot.write("cart.ts", BY_CLAUDE.replace("('prices')", "(\n  \"prices\",\n)"));
    assert_eq!(commit(&witmoot, &root), ["claude-code cart.ts"]);
}

#[test]
fn edits_that_are_committed_in_parts_count_for_each() {
    let (witmoot, root) = hooked();
    claude_writes(&root, "cart.ts", BY_CLAUDE);
    git(&root, &["add", "cart.ts"]);
    claude_writes(&root, "cart.ts", &format!("{BY_CLAUDE}export const shipping = weigh(parcel);\n"));
    assert_eq!(commit_staged(&witmoot, &root), ["claude-code cart.ts"]);
    assert_eq!(commit(&witmoot, &root), ["claude-code cart.ts"]);
}

#[test]
fn an_amend_takes_an_edit_and_a_rebase_does_not() {
    let (witmoot, root) = hooked();
    witmoot.write("cart.ts", "export const total = 12;\n");
    assert_eq!(commit(&witmoot, &root), [""; 0]);
    claude_writes(&root, "cart.ts", "export\n");
    let attributions = |args: &[&str]| {
        git(&root, args);
        await_hook(&root);
        call(&witmoot, "git.explain", &json!({}))["attributions"].as_array().unwrap().len()
    };
    assert_eq!(attributions(&["rebase", "--autostash", "--force-rebase", "HEAD~1"]), 0);
    assert_eq!(attributions(&["commit", "--all", "--amend", "--no-edit"]), 1);
}

#[test]
fn an_edit_belongs_to_its_work_tree() {
    let (witmoot, root) = hooked();
    git(&root, &["worktree", "add", "../other"]);
    let other = witmoot.path("../other");
    // This edit only removes text, so nothing but the work tree tells the two apart.
    claude_writes(&root, "../other/cart.ts", "export\n");
    witmoot.write("cart.ts", "export const total = 12;\n");
    assert_eq!(commit(&witmoot, &root), [""; 0]);
    assert_eq!(commit(&witmoot, &other), ["claude-code cart.ts"]);
    claude_writes(&root, "../outside.md", "A plan of my own.\n");
    assert_eq!(call(&witmoot, "file.list", &json!({}))["files"].as_array().unwrap().len(), 1);
}

#[test]
fn other_agents_count_by_what_they_reported() {
    let (witmoot, root) = hooked();
    let edit = |path: &str, at: &str| json!({ "type": "file", "path": path, "timestamp": at }).to_string();
    witmoot.ok(&["board", "--as", "cursor", "file", "new.ts"]);
    ingest(&witmoot, "generic", edit("ingested.ts", "2020-01-01T00:00:00Z"));
    ingest(&witmoot, "generic", edit("cart.ts", "2020-01-01T00:00:00Z"));
    for name in ["new.ts", "ingested.ts", "cart.ts"] {
        witmoot.write(name, format!("the text of {name}\n"));
    }
    assert_eq!(commit(&witmoot, &root), ["ada ingested.ts", "cursor new.ts"]);
    witmoot.write("new.ts", "rewritten by hand\n");
    assert_eq!(commit(&witmoot, &root), [""; 0]);
}

#[test]
fn the_transcript_does_not_repeat_what_the_hook_recorded() {
    let witmoot = in_repository().with("WITMOOT_PROJECT", "_default");
    witmoot.ok(&["board", "hooks", "install"]);
    let root = witmoot.path("");
    let (id, _) = claude_writes(&root, "cart.ts", BY_CLAUDE);
    let transcript = claude_edit(&id, &json!({ "file_path": root.join("cart.ts") }), &json!({}));
    assert_mentions(&ingest(&witmoot, "claude-code", transcript), &["Ingested 0 file(s)"]);
    assert_eq!(witmoot.files_holding("prices"), Vec::<PathBuf>::new());
}

#[test]
fn claude_code_is_told_of_a_claim_on_the_file() {
    let (witmoot, root) = hooked();
    assert_eq!(claude_writes(&root, "free.md", "Nobody has claimed this.\n").1, "");
    call(&witmoot, "file.claim", &json!({ "glob": "*.ts", "agent": "codex" }));
    let output: Value = serde_json::from_str(&claude_writes(&root, "cart.ts", BY_CLAUDE).1).unwrap();
    assert_mentions(output["hookSpecificOutput"]["additionalContext"].as_str().unwrap(), &["cart.ts", "codex"]);
}

#[test]
fn a_commit_does_not_wait_for_a_busy_store() {
    let (witmoot, root) = hooked();
    claude_writes(&root, "cart.ts", BY_CLAUDE);
    let project = fs::read_dir(witmoot.home().join("projects")).unwrap().next().unwrap().unwrap().path();
    let store = rusqlite::Connection::open(project.join("store.db")).unwrap();
    store.execute_batch("BEGIN IMMEDIATE").unwrap();
    git(&root, &["commit", "--all", "-m", "Work"]);
    store.execute_batch("ROLLBACK").unwrap();
    await_hook(&root);
    assert_eq!(call(&witmoot, "git.explain", &json!({}))["attributions"][0]["actor"], "claude-code");
}

#[test]
fn a_commit_succeeds_when_the_hook_cannot_work() {
    let (witmoot, root) = hooked();
    claude_writes(&root, "cart.ts", BY_CLAUDE);
    fs::write(witmoot.home().join("config.toml"), "not toml").unwrap();
    let said = git(&root, &["commit", "--all", "-m", "Work"]);
    await_hook(&root);
    let log = fs::read_to_string(root.join(".git/witmoot-post-commit.log")).unwrap();
    assert_mentions(&log, &["config.toml"]);
    assert_mentions(&String::from_utf8_lossy(&said.stdout), &["1 file changed"]);
}

#[test]
fn an_agent_cannot_mark_its_edits_as_committed() {
    let (witmoot, _) = hooked();
    let error = witmoot.error("async () => tb.board.ingest.settle({ commit: 'HEAD', changes: [], unfinished: [] })");
    assert_mentions(&error, &["operator"]);
}

#[test]
fn an_edit_follows_its_file_to_a_new_name() {
    let (witmoot, root) = hooked();
    claude_writes(&root, "new.ts", BY_CLAUDE);
    fs::rename(root.join("new.ts"), root.join("renamed.ts")).unwrap();
    witmoot.write("by-hand.ts", "export const tax = 1;\n");
    assert_eq!(commit(&witmoot, &root), ["claude-code renamed.ts"]);

    claude_writes(&root, "by-hand.ts", "export const tax = 1;\nlet rate;\n");
    git(&root, &["mv", "by-hand.ts", "tax.ts"]);
    assert_eq!(commit(&witmoot, &root), ["claude-code tax.ts"]);
}

#[test]
fn the_hooks_take_the_name_that_the_mcp_server_has() {
    let witmoot = in_repository();
    witmoot.write(
        ".mcp.json",
        r#"{"mcpServers": {"blackboard": {"command": "npx", "env": {"OCTOBOARD_AGENT": "claude"}}}}"#,
    );
    assert_mentions(&witmoot.ok(&["board", "quickstart", "--no-probe", "--client", "claude-code"]), &[r#": "claude""#]);
    witmoot.ok(&["board", "hooks", "install"]);
    claude_writes(&witmoot.path(""), "cart.ts", BY_CLAUDE);
    assert_eq!(commit(&witmoot, &witmoot.path("")), ["claude cart.ts"]);
}
