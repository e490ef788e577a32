//! `hub.import`, given pieces as `witmoot import` cuts them.

use std::fs;

use serde_json::{Value, json};

use super::{refuses, run, run_as};
use crate::harness::{Witmoot, assert_mentions, repository};

const CHECKOUT: &str = "77721e2c-318d-409c-a964-7ba6a17ec889";
const LAX: &str = "88a8dd6d-e7f2-4864-b789-8bbfe7123527";
const LEAD: &str = "e98f9f4d-c8f0-42d7-8f4a-c456103b117b";
const TIME: &str = "2020-01-02T03:04:05.678Z";

fn import(witmoot: &Witmoot, pieces: &[Value]) -> Value {
    witmoot.json(&["call", "--role", "operator", "hub.import", &json!({ "pieces": pieces }).to_string()])
}

fn reasons(remarks: &Value) -> String {
    remarks.as_array().unwrap().iter().map(|it| format!("{}\n", it["reason"].as_str().unwrap())).collect()
}

/// The fixture's hub, with each file's text passed through `save`.
fn fixture(save: impl Fn(String) -> String) -> Vec<Value> {
    let hub = repository().join("tests/fixtures/thoughtbox/data/hub");
    let piece =
        |kind: &str, id: Option<&str>, text| json!({ "origin": kind, "kind": kind, "id": id, "text": save(text) });
    let agents: Vec<Value> = serde_json::from_slice(&fs::read(hub.join("agents.json")).unwrap()).unwrap();
    let mut pieces: Vec<_> = agents.iter().map(|agent| piece("agent", None, agent.to_string())).collect();
    for id in [CHECKOUT, LAX] {
        let folder = hub.join("workspaces").join(id);
        pieces.push(piece("workspace", Some(id), fs::read_to_string(folder.join("workspace.json")).unwrap()));
        for name in ["problems", "proposals", "consensus", "channels"] {
            let kind = if name == "consensus" { name } else { name.trim_end_matches('s') };
            let texts = fs::read_dir(folder.join(name)).unwrap().map(|file| fs::read_to_string(file.unwrap().path()));
            pieces.extend(texts.map(|text| piece(kind, Some(id), text.unwrap())));
        }
    }
    pieces
}

/// A piece of the workspace `w`, by the agent `a`.
fn piece(kind: &str, fields: Value) -> Value {
    let mut object =
        json!({ "name": "N", "title": "T", "status": "open", "createdBy": "a", "createdAt": TIME, "updatedAt": TIME });
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({ "origin": kind, "kind": kind, "id": "w", "text": object.to_string() })
}

fn team() -> Vec<Value> {
    vec![piece("agent", json!({ "agentId": "a", "registeredAt": TIME })), piece("workspace", json!({}))]
}

fn message(id: &str) -> Value {
    json!({ "id": id, "agentId": "a", "content": id, "timestamp": TIME })
}

#[test]
fn the_dialect_reads_back_what_thoughtbox_stored() {
    let (witmoot, pieces) = (Witmoot::new(), fixture(|text| text));
    let tally = import(&witmoot, &pieces);
    assert_eq!((&tally["added"], &tally["present"], &tally["skipped"]), (&json!(17), &json!(0), &json!([])));
    assert_mentions(&reasons(&tally["repaired"]), &["\"banana\" does not exist", "no title", "no thought 999"]);

    let read = run(
        &witmoot,
        &format!(
            "const H = tb.hub, it = {{ workspaceId: '{CHECKOUT}', agentId: '{LEAD}' }};
            const {{ problems }} = await H.listProblems(it), {{ proposals }} = await H.listProposals(it);
            const {{ id }} = problems[0], {{ messages }} = await H.readChannel({{ ...it, problemId: id }});
            return [...problems, ...proposals, ...(await H.listConsensus(it)).markers,
                {{ id, workspaceId: it.workspaceId, problemId: id, messages }}];"
        ),
    );
    let stored: Vec<Value> =
        pieces.iter().map(|it| serde_json::from_str(it["text"].as_str().unwrap()).unwrap()).collect();
    assert_eq!(read.as_array().unwrap().len(), 5);
    for record in read.as_array().unwrap() {
        assert!(stored.contains(record), "{record}");
    }
    let ready = format!("return titles(await problem.ready({{ workspaceId: '{CHECKOUT}' }}));");
    assert_eq!(run(&witmoot, &ready), json!(["Load test"]));
}

#[test]
fn files_saved_on_windows_read_the_same_and_a_repeat_writes_nothing() {
    let witmoot = Witmoot::new();
    let windows = import(&witmoot, &fixture(|text| format!("\u{FEFF}\r\n{}\r\n\r\n", text.replace('\n', "\r\n"))));
    assert_eq!(windows, import(&Witmoot::new(), &fixture(|text| text)));
    let again = import(&witmoot, &fixture(|text| text));
    assert_eq!(again, json!({ "added": 0, "present": 17, "skipped": [], "repaired": [] }));
    assert_eq!(witmoot.timeline().len(), 1);
}

#[test]
fn an_imported_persona_belongs_to_the_first_identity_that_uses_it() {
    let witmoot = Witmoot::new();
    import(&witmoot, &fixture(|text| text));
    let given = json!({ "workspaceId": LAX, "agentId": LEAD });
    // The workspace's session was not imported, so the merge starts one.
    let merged = run_as(
        &witmoot,
        "bo",
        &format!(
            "const it = {given}, {{ id: proposalId }} = await proposal.create({{ ...it, summary: 'S' }});
            await agent.register({{ agentId: 'r', workspaceId: it.workspaceId }});
            await proposal.review({{ proposalId, agentId: 'r', status: 'approved' }});
            return (await proposal.merge({{ ...it, proposalId }})).mergeThoughtNumber;"
        ),
    );
    assert_eq!(merged, 1);
    refuses(
        &witmoot,
        "ada",
        &given,
        &[("raise('P', it)", "denied", "belongs to \"bo\""), ("tb.hub.import({ pieces: [] })", "denied", "operator")],
    );
}

#[test]
fn dependencies_may_come_later_never_or_in_a_cycle() {
    let witmoot = Witmoot::new();
    let problem = |id, needs: &[&str]| piece("problem", json!({ "id": id, "title": id, "dependsOn": needs }));
    import(&witmoot, &[team(), vec![problem("x", &["y", "lost"]), problem("z", &["lost", "z"])]].concat());
    let tally = import(&witmoot, &[problem("y", &["x"])]);
    assert_mentions(&reasons(&tally["repaired"]), &["dependency on x was dropped", "cycle: y → x → y"]);
    let queues = "const w = { workspaceId: 'w' }, { blockers } = await problem.analyze({ problemId: 'x' });
        await decisionRecord({ problemId: 'x' });
        const { dependsOn } = await problem.removeDependency({ problemId: 'x', dependsOnProblemId: 'lost', agentId: 'a' });
        return [titles(await problem.ready(w)), titles(await problem.blocked(w)), blockers.length, dependsOn];";
    assert_eq!(run(&witmoot, queues), json!([["y", "z"], ["x"], 1, ["y"]]));
}

#[test]
fn a_later_import_adds_what_is_new_and_keeps_what_changed_here() {
    let witmoot = Witmoot::new();
    let channel = |ids: &[&str]| {
        piece("channel", json!({ "problemId": "p", "messages": ids.iter().map(|id| message(id)).collect::<Vec<_>>() }))
    };
    let proposal = |reviews| piece("proposal", json!({ "id": "s", "reviews": reviews }));
    let first =
        [team(), vec![piece("problem", json!({ "id": "p" })), proposal(json!([])), channel(&["m1"]), channel(&["m2"])]];
    import(&witmoot, &first.concat());
    run(
        &witmoot,
        "await agent.register({ agentId: 'r', workspaceId: 'w' });
        await problem.update({ problemId: 'p', status: 'closed', agentId: 'a' });
        await proposal.review({ proposalId: 's', status: 'rejected', agentId: 'r' });
        await channel.post({ problemId: 'p', content: 'here', agentId: 'a' });",
    );
    let approval = json!([{ "id": "v", "reviewerId": "r", "verdict": "approve", "createdAt": TIME }]);
    let tally = import(&witmoot, &[first.concat(), vec![proposal(approval), channel(&["m1", "m2", "m3"])]].concat());
    assert_eq!(tally["added"], 2);
    let state =
        "return [(await problem.get({ problemId: 'p' })).status, (await proposal.get({ proposalId: 's' })).mergeable,
        (await channel.read({ problemId: 'p' })).messages.map((it) => it.content)];";
    assert_eq!(run(&witmoot, state), json!(["closed", false, ["m1", "m2", "here", "m3"]]));
}

#[test]
fn damage_is_mended_or_listed_and_the_rest_is_taken() {
    let witmoot = Witmoot::new();
    let raw = |kind, id, text| json!({ "origin": "raw", "kind": kind, "id": id, "text": text });
    let messages =
        json!([7, { "id": "m", "agentId": "lost", "content": { "a": 1 } }, { "id": "n", "agentId": "system" }]);
    let damaged = vec![
        raw("problem", "w", "{\"id\": \"cut"),
        raw("problem", "w", "[]"),
        raw("problem", "gone", "{\"id\": \"q\"}"),
        raw("workspace", "default", "{}"),
        raw("poem", "w", "{}"),
        piece("agent", json!({ "agentId": "@ada" })),
        piece("agent", json!({ "agentId": "b", "profile": "WIZARD", "registeredAt": "noon" })),
        piece("problem", json!({ "id": "a/b" })),
        piece("problem", json!({ "id": "p", "title": 42, "assignedTo": "b" })),
        piece("proposal", json!({ "id": "s", "reviews": [{ "id": "v", "reviewerId": "b", "verdict": "meh" }] })),
        piece("channel", json!({ "problemId": "q", "messages": [message("m")] })),
        piece("channel", json!({ "problemId": "p", "messages": messages })),
    ];
    let tally = import(&witmoot, &[team(), damaged].concat());
    assert_eq!((&tally["added"], tally["skipped"].as_array().unwrap().len()), (&json!(8), 9));
    let skipped = ["not a valid problem", "not a JSON object", "workspace gone", "\"default\" is reserved", "\"poem\""];
    assert_mentions(&reasons(&tally["skipped"]), &skipped);
    assert_mentions(
        &reasons(&tally["skipped"]),
        &["\"@ada\"", "\"a/b\"", "problem q", "message number 1: It has no id"],
    );
    let repaired = ["WIZARD", "registeredAt", "became in_progress", "\"meh\"", "agent lost is not in agents.json"];
    assert_mentions(&reasons(&tally["repaired"]), &repaired);
    let state = "const { title, status } = await problem.get({ problemId: 'p' });
        return [title, status, (await channel.read({ problemId: 'p' })).messages.map((it) => [it.content, it.system])];";
    assert_eq!(run(&witmoot, state), json!(["42", "in_progress", [["{\"a\":1}", false], ["", true]]]));
}
