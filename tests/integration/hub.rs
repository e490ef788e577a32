//! The `hub` plugin, through scripts.

mod concurrency;
mod decisions;
mod dialect;
mod importing;
mod personas;
mod problems;
mod redaction;
mod reports;
mod talking;

use std::process::Child;

use serde_json::Value;

use crate::harness::Witmoot;

/// `outcome` gives a failed call as "code: message". `only` is the default workspace's first problem.
const PRELUDE: &str = r#"
    const { agent, workspace, problem, proposal, consensus, channel, wait, decisionRecord } = tb.hub;
    const outcome = (call) => call.then(() => "accepted", ({ code, message }) => `${code}: ${message}`);
    const code = (call) => call.then(() => "accepted", (error) => error.code);
    const titles = ({ problems }) => problems.map((it) => it.title);
    const raise = async (title, more) => (await problem.create({ title, ...more })).id;
    const personas = (...ids) => Promise.all(ids.map((agentId) => agent.register({ agentId })));
    const only = async () => (await problem.list()).problems[0].id;
"#;

/// Starts a script as an identity, in a process of its own.
fn start(witmoot: &Witmoot, identity: &str, body: &str) -> Child {
    witmoot.command(&["exec", "--as", identity, "-e", &format!("{PRELUDE}{body}")]).spawn().unwrap()
}

#[track_caller]
fn finish(script: Child) -> Value {
    let output = script.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["result"].take()
}

#[track_caller]
fn run_as(witmoot: &Witmoot, identity: &str, body: &str) -> Value {
    finish(start(witmoot, identity, body))
}

#[track_caller]
fn run(witmoot: &Witmoot, body: &str) -> Value {
    run_as(witmoot, "ada", body)
}

#[track_caller]
fn check(body: &str, expected: Value) {
    assert_eq!(run(&Witmoot::new(), body), expected);
}

/// Each call must fail with an error that starts with the code and has the words, and none may write.
/// `given` is an object, whose fields the calls can use as `it.name`.
#[track_caller]
fn refuses(witmoot: &Witmoot, identity: &str, given: &Value, cases: &[(&str, &str, &str)]) {
    let entries = witmoot.timeline().len();
    let script: String = cases.iter().map(|(call, ..)| format!("await outcome({call}),\n")).collect();
    let outcomes = run_as(witmoot, identity, &format!("const it = {given}; return [{script}];"));
    for ((call, code, words), outcome) in cases.iter().zip(outcomes.as_array().unwrap()) {
        let outcome = outcome.as_str().unwrap();
        assert!(outcome.starts_with(code) && outcome.contains(words), "{call}\n=> {outcome}");
    }
    assert_eq!(witmoot.timeline().len(), entries);
}
