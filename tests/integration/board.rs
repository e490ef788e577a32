//! The `board` plugin's coordination, through scripts.

mod concurrency;
mod erasure;
mod evidence;
mod files;
mod mail;
mod sessions;
mod tasks;
mod timeline;

use std::process::{Child, Command};

use serde_json::Value;

use crate::harness::Witmoot;

/// `outcome` gives a failed call as "code: message". `all` is the whole timeline.
const PRELUDE: &str = r#"
    const { board } = tb, { session, task, message, handoff, decision, evidence, risk, file } = board;
    const outcome = (call) => call.then(() => "accepted", ({ code, message }) => `${code}: ${message}`);
    const code = (call) => call.then(() => "accepted", (error) => error.code);
    const all = async () => (await board.since({ afterSeq: 0 })).events;
    const summaries = (events) => events.map((it) => it.summary);
    const bodies = async (more) => (await message.inbox(more ?? {})).messages.map((it) => it.body);
"#;

/// Its working folder is a repository with one commit, on the branch `feature`.
fn in_repository() -> Witmoot {
    let witmoot = Witmoot::new();
    git(&witmoot, &["init", "--initial-branch", "feature"]);
    git(&witmoot, &["commit", "--allow-empty", "--message", "First"]);
    let store = witmoot.store();
    witmoot.with("WITMOOT_DIR", store.to_str().unwrap())
}

#[track_caller]
fn git(witmoot: &Witmoot, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Dev", "-c", "user.email=dev@example.invalid"]).args(args).current_dir(witmoot.path(""));
    let output = git.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Starts a script in a process of its own. `caller` is an identity, and then any flags.
fn start(witmoot: &Witmoot, caller: &str, body: &str) -> Child {
    let mut command = witmoot.command(&["exec", "-e", &format!("{PRELUDE}{body}"), "--as"]);
    command.args(caller.split(' ')).spawn().unwrap()
}

#[track_caller]
fn finish(script: Child) -> Value {
    let output = script.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["result"].take()
}

#[track_caller]
fn run(witmoot: &Witmoot, caller: &str, body: &str) -> Value {
    finish(start(witmoot, caller, body))
}

#[track_caller]
fn check(body: &str, expected: Value) {
    assert_eq!(run(&Witmoot::new(), "claude", body), expected);
}

/// Each call must fail with an error that starts with the code and has the words, and none may write.
/// The calls can use `given` as `it`.
#[track_caller]
fn refuses(witmoot: &Witmoot, caller: &str, given: &Value, cases: &[(&str, &str, &str)]) {
    let entries = witmoot.timeline();
    let script: String = cases.iter().map(|(call, ..)| format!("await outcome({call}),\n")).collect();
    let outcomes = run(witmoot, caller, &format!("const it = {given}; return [{script}];"));
    for ((call, code, words), outcome) in cases.iter().zip(outcomes.as_array().unwrap()) {
        let outcome = outcome.as_str().unwrap();
        assert!(outcome.starts_with(code) && outcome.contains(words), "{call}\n=> {outcome}");
    }
    assert_eq!(witmoot.timeline(), entries);
}
