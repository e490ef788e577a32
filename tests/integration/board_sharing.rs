//! Bundles, sync, and the import of a board of Blackboard's.

mod bundles;
mod distrust;
mod file_sync;
mod migrating;
mod old_board;
mod postgres;
mod tampered;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Witmoot, repository};

/// The commits of the fixture's branch `feature`.
const FIRST: &str = "30fbe70eaa595086983901ddd39f832dc774582c";
const SECOND: &str = "4d3643f951eefedf3f642f06af6faade5fd72566";
const ALL_OF_THE_FIXTURE: &str = "5 attribution(s), 4 review(s), 2 session(s), 1 decision(s)";
const NOTHING: &str = "0 attribution(s), 0 review(s), 0 session(s), 0 decision(s)";

/// A machine with a clone of the fixture's repository, and no board yet.
fn machine() -> Witmoot {
    let mut witmoot = Witmoot::new().with("USER", "dev");
    // Empty counts as not set.
    for name in ["DIR", "AGENT", "SESSION", "SYNC_TARGET"] {
        witmoot = witmoot.with(&format!("OCTOBOARD_{name}"), "");
    }
    git(&witmoot, &["clone", "--quiet", "--branch", "feature", &fixture("repo.gitbundle"), "."]);
    git(&witmoot, &["branch", "main", "origin/main"]);
    witmoot
}

#[track_caller]
fn git(witmoot: &Witmoot, args: &[&str]) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.invalid"]).args(args);
    succeed(command.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(witmoot.path("")))
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn fixture(name: &str) -> String {
    text(repository().join("tests/fixtures/blackboard").join(name))
}

fn text(path: PathBuf) -> String {
    path.into_os_string().into_string().unwrap()
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The fixture's records, without a signature.
fn unsigned() -> Value {
    read_json(fixture("team-sync.json"))
}

/// The warnings.
#[track_caller]
fn import(witmoot: &Witmoot, bundle: &Value) -> String {
    let ran = witmoot.run_with_input(&["board", "import", "-"], bundle.to_string().as_bytes());
    assert!(ran.succeeded, "{ran:?}");
    ran.stderr
}

#[track_caller]
fn exported(witmoot: &Witmoot) -> Value {
    witmoot.json(&["board", "export"])
}

#[track_caller]
fn call(witmoot: &Witmoot, operation: &str, arguments: Value) -> Value {
    witmoot.json(&["call", &format!("board.{operation}"), &arguments.to_string()])
}

/// The commits of `feature` that the gate holds back.
#[track_caller]
fn held(witmoot: &Witmoot) -> Vec<String> {
    held_by(witmoot, json!({ "range": "main..HEAD" }))
}

#[track_caller]
fn held_by(witmoot: &Witmoot, policy: Value) -> Vec<String> {
    let result = call(witmoot, "gate.check", policy);
    let commit = |violation: &Value| violation["commit"].as_str().unwrap_or_else(|| panic!("{result}")).to_owned();
    let mut commits: Vec<_> = result["violations"].as_array().unwrap().iter().map(commit).collect();
    assert_eq!(result["ok"], commits.is_empty());
    commits.sort();
    commits
}

#[track_caller]
fn assert_no_board(witmoot: &Witmoot) {
    assert!(!witmoot.home().join("projects").exists(), "something was written");
}

/// Takes signed approvals and fingerprints to a machine that sees their commits only after a rebase.
fn assert_the_gate_survives(send: impl Fn(&Witmoot), receive: impl Fn(&Witmoot)) {
    let (author, ci) = (machine(), machine());
    let key = author.ok(&["key", "new", "ada"]).trim().to_owned();
    for name in ["approved", "unreviewed"] {
        author.write(name, format!("fn {name}() {{\n    compute_the_{name}_answer(42);\n}}\n"));
        git(&author, &["add", name]);
        git(&author, &["commit", "--quiet", "--message", name]);
        author.ok(&["board", "link", "--as", "claude"]);
    }
    author.ok(&["board", "review", "HEAD~1", "--by", "human", "--name", "Ada 李", "--key", "ada"]);
    send(&author);

    git(&author, &["rebase", "--quiet", "--onto", "main", SECOND]);
    git(&ci, &["fetch", "--quiet", &text(author.path("")), "feature"]);
    git(&ci, &["checkout", "--quiet", "FETCH_HEAD"]);
    receive(&ci);
    let policy = json!({ "range": "main..HEAD", "reviewers": [key] });
    assert_eq!(held_by(&ci, policy), [git(&ci, &["rev-parse", "HEAD"])]);
}
