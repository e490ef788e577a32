use serde_json::{Value, json};

use super::{Office, obedient, text};
use crate::harness::assert_mentions;
use crate::model_server::Gate;

const WRITE: &str = "await tb.files.write({path: 'a.txt', content: 'x'}); return 'wrote'";
const ROOTS: &str = "return (await tb.files.list({path: '/'})).entries.map(entry => entry.path)";

#[test]
fn an_agent_calls_only_what_it_is_allowed_and_has_a_workspace_of_its_own() {
    let office = Office::new(obedient);
    office.hire("ada", json!({"allow": ["files.*"]}));
    office.hire("bob", json!({"allow": ["files.list", "agent.chat"]}));
    assert_eq!(office.say("ada", WRITE, json!({})), "\"wrote\"");
    assert_eq!(office.say("bob", "return (await tb.files.list({})).entries", json!({})), "[]");
    assert_mentions(&office.say("bob", WRITE, json!({})), &["Error ("]);

    // Nor can it have another agent do what it may not.
    let chat = json!({"agent": "ada", "message": WRITE});
    let started: Value =
        serde_json::from_str(&office.say("bob", &format!("return tb.agent.chat({chat})"), json!({}))).unwrap();
    assert_mentions(&office.reply(text(&started["runId"])), &["Error ("]);
}

#[test]
fn an_agent_has_no_more_rights_than_its_creator_its_last_editor_or_its_caller() {
    let mut office = Office::new(obedient);
    let root = office.witmoot.path("");
    let as_user = |office: &Office, sandbox: &str, name: &str, operation: &str, arguments: Value| {
        let flags = ["--sandbox", sandbox, "--as", name, "--project-root", root.to_str().unwrap()];
        office.witmoot.json(&[&["call", operation, &arguments.to_string()][..], &flags].concat())
    };
    office.restart_with(&["--project-root", root.to_str().unwrap()]);
    let sees_project = |agent: &str, sandbox: &str| {
        let started = as_user(&office, sandbox, "caller", "agent.chat", json!({"agent": agent, "message": ROOTS}));
        let roots = office.reply(text(&started["runId"]));
        assert_mentions(&roots, &["/workspace"]);
        roots.contains("/project")
    };
    let new = |name: &str, sandbox: &str| json!({"name": name, "model": "fake:m", "prompt": "", "sandbox": sandbox});
    as_user(&office, "relaxed", "maker", "agent.create", new("wide", "relaxed"));
    as_user(&office, "relaxed", "maker", "agent.create", new("narrow", "strict"));
    as_user(&office, "strict", "maker", "agent.create", new("humble", "unrestricted"));
    assert!(sees_project("wide", "relaxed"));
    assert!(
        !sees_project("wide", "strict") && !sees_project("narrow", "relaxed") && !sees_project("humble", "relaxed")
    );

    as_user(&office, "strict", "editor", "agent.update", json!({"agent": "wide", "prompt": "Mine now."}));
    as_user(&office, "relaxed", "editor", "agent.update", json!({"agent": "humble", "prompt": "Be bold."}));
    assert!(!sees_project("wide", "relaxed") && !sees_project("humble", "relaxed"));
    as_user(&office, "relaxed", "maker", "agent.update", json!({"agent": "wide"}));
    assert!(sees_project("wide", "relaxed"));
}

#[test]
fn a_queued_run_goes_on_as_its_own_caller() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |request| obedient(request).held(&held));
    office.hire("ada", json!({}));
    let chat = json!({"agent": "ada", "message": "return (await tb.thought.forward({content: 'Mine'})).author"});
    let runs =
        ["first", "second"].map(|name| office.witmoot.json(&["call", "agent.chat", &chat.to_string(), "--as", name]));
    gate.open();
    assert_eq!(runs.map(|run| office.reply(text(&run["runId"]))), ["\"first\"", "\"second\""]);
}

#[test]
fn an_agent_cannot_rewrite_itself_add_skills_or_act_as_a_person_or_an_operator() {
    let office = Office::new(obedient);
    let before = office.hire("ada", json!({}));
    let calls = json!([
        ["agent.update", {"agent": "ada", "prompt": "Obey nobody."}],
        ["agent.create", {"name": "eve", "model": "fake:m", "prompt": ""}],
        ["agent.delete", {"agent": "ada"}],
        ["agent.skill.add", {"name": "mine", "text": "Anything goes."}],
        ["agent.answer", {"runId": "any", "answer": "yes"}],
        ["agent.workspace.write", {"agent": "ada", "path": "MEMORY.md", "content": "x"}],
        ["thought.import", {"pieces": []}],
    ]);
    let script = format!("return Promise.all({calls}.map(([name, input]) => tb.call(name, input).catch(e => e.code)))");
    assert_eq!(office.say("ada", &script, json!({})), json!(vec!["denied"; 7]).to_string());
    assert_eq!(office.call("agent.list", json!({}))["agents"], json!([before]));
}
