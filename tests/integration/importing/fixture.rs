//! A data folder that Thoughtbox itself wrote. What is expected of it is read from its files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::files::savings;
use super::{check_remarks, counts, files_below, import, put, run, time};
use crate::harness::{Witmoot, repository};

const WORKSPACE: &str = "hub/workspaces/77721e2c-318d-409c-a964-7ba6a17ec889";
const PROBLEM: &str = "5a2010de-6ec2-457f-8f12-9268ceed5ebe";

/// By their paths in the folder.
fn fixture() -> BTreeMap<String, String> {
    let root = repository().join("tests/fixtures/thoughtbox/data");
    let entry = |(path, bytes): (PathBuf, _)| {
        (path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"), String::from_utf8(bytes).unwrap())
    };
    files_below(&root).into_iter().map(entry).collect()
}

fn with_fixture() -> Witmoot {
    let witmoot = Witmoot::new();
    fixture().iter().for_each(|(name, text)| put(&witmoot, name, text));
    witmoot
}

/// The JSON files whose paths have this part.
fn records(part: &str) -> Vec<Value> {
    let files = fixture().into_iter().filter(|(name, _)| name.contains(part));
    let records: Vec<Value> = files.map(|(_, text)| serde_json::from_str(&text).unwrap()).collect();
    assert!(!records.is_empty(), "the fixture has no {part}");
    records
}

fn nodes() -> Vec<Value> {
    records("/sessions/").into_iter().filter(|file| file["data"].is_object()).collect()
}

#[track_caller]
fn call(witmoot: &Witmoot, operation: &str, arguments: Value) -> Value {
    witmoot.json(&["call", operation, &arguments.to_string()])
}

#[track_caller]
fn check_sessions(witmoot: &Witmoot) {
    let found = run(
        witmoot,
        "const { sessions } = await session.list({ limit: 100 });
        const thoughts = (await Promise.all(sessions.map(({ id }) => all(id)))).flat();
        return { sessions, thoughts: Object.fromEntries(thoughts.map((it) => [it.id, it])) };",
    );
    let mut manifests = records("/manifest.json");
    manifests.sort_by_key(|manifest| std::cmp::Reverse(manifest["metadata"]["updatedAt"].to_string()));
    assert_eq!(found["sessions"].as_array().unwrap().len(), manifests.len());
    for (session, manifest) in found["sessions"].as_array().unwrap().iter().zip(&manifests) {
        assert_eq!(session["id"], manifest["id"]);
        manifest["metadata"].as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&session[field], value));
    }

    let thoughts = found["thoughts"].as_object().unwrap();
    assert_eq!(thoughts.len(), nodes().len());
    let existing = |id: &Value| id.as_str().filter(|id| thoughts.contains_key(*id)).map_or(Value::Null, Value::from);
    for node in nodes() {
        let thought = &thoughts[node["id"].as_str().unwrap()];
        assert_eq!(thought["parentThoughtId"], existing(&node["branchOrigin"]));
        assert_eq!(thought["targetThoughtId"], existing(&node["revisesNode"]));
        for (field, value) in node["data"].as_object().unwrap() {
            let here = match field.as_str() {
                "thought" => &thought["content"],
                "thoughtNumber" => &thought["number"],
                "timestamp" => &thought["createdAt"],
                "isRevision" => &json!(thought["kind"] == "revision"),
                "revisesThought" | "branchFromThought" => continue,
                _ => thought.get(field).unwrap_or(&thought["details"][field]),
            };
            assert_eq!(here, value, "{field} of {}", node["id"]);
        }
    }
}

#[track_caller]
fn check_hub(witmoot: &Witmoot) {
    for channel in records("/channels/") {
        let page = call(witmoot, "hub.channel.read", json!({"problemId": channel["problemId"]}));
        let facts = |list: &Value, time: &str| -> Vec<_> {
            list.as_array()
                .unwrap()
                .iter()
                .map(|it| json!([it["id"], it["agentId"], it["content"], it[time]]))
                .collect()
        };
        assert_eq!(facts(&page["messages"], "createdAt"), facts(&channel["messages"], "timestamp"));
    }
    let kinds = [
        ("/workspace.json", "workspace"),
        ("/problems/", "problem"),
        ("/proposals/", "proposal"),
        ("/consensus/", "consensus"),
    ];
    for (part, kind) in kinds {
        for record in records(part) {
            let found = call(witmoot, &format!("hub.{kind}.get"), json!({format!("{kind}Id"): record["id"]}));
            assert_eq!(found["createdAt"], record["createdAt"]);
            assert_eq!(found["reviewCount"].as_u64(), record["reviews"].as_array().map(|all| all.len() as u64));
        }
    }
    let agents = call(witmoot, "hub.agent.list", json!({}));
    assert_eq!(agents["agents"].as_array().unwrap().len(), records("agents.json")[0].as_array().unwrap().len());
}

#[track_caller]
fn check_graph_and_notebook(witmoot: &Witmoot) {
    // Of four entities and two relations, Thoughtbox had refused one each.
    let totals = call(witmoot, "knowledge.graph.stats", json!({}));
    assert_eq!([&totals["entityCount"], &totals["observationCount"], &totals["relationCount"]], [3, 1, 1]);
    let entity = call(witmoot, "knowledge.entity.get", json!({"id": "4798d383-6555-451b-b237-9b1d25e9f209"}));
    assert_eq!([&entity["label"], &entity["createdAt"]], ["Cache layer", "2026-12-25T05:14:23.128Z"]);

    let page = call(witmoot, "notebook.document.get", json!({"notebookId": "sr8yia8ca8"}));
    assert_eq!(page["notebook"]["createdAt"], records(".meta.json")[0]["persistedAt"]);
    let contents = [0, 2, 3].map(|cell| page["cells"][cell]["content"].as_str().unwrap());
    assert_eq!(contents, ["Latency model", "Sum of the calls.", "console.log([12,18,15].reduce((a,b)=>a+b))"]);
}

#[track_caller]
fn check_everything(witmoot: &Witmoot, report: &Value) {
    let skipped: Vec<_> = report["skipped"].as_array().unwrap().iter().map(|remark| &remark["reason"]).collect();
    assert_eq!(skipped.len(), 2, "{skipped:?}");
    check_sessions(witmoot);
    check_hub(witmoot);
    check_graph_and_notebook(witmoot);
    witmoot.ok(&["verify"]);
}

#[test]
fn the_fixture_imports_with_every_thought_and_message_and_only_once() {
    let witmoot = with_fixture();
    let first = import(&witmoot);
    assert_eq!(first["parts"]["thought"]["added"], records("/manifest.json").len() + nodes().len());
    check_remarks(&first["skipped"], &[("graph.jsonl:5", "duplicate"), ("graph.jsonl:6", "nope")]);
    check_everything(&witmoot, &first);

    let entries = witmoot.timeline();
    let second = import(&witmoot);
    assert_eq!(counts(&second), [0, counts(&first)[0]]);
    assert_eq!(witmoot.timeline(), entries);
    check_everything(&witmoot, &second);
}

#[test]
fn the_audit_is_the_one_that_thoughtbox_made() {
    let witmoot = with_fixture();
    import(&witmoot);
    let mut theirs = records("audit-manifest.json").remove(0);
    let analysis = call(&witmoot, "thought.session.analyze", json!({"sessionId": theirs["sessionId"]}));
    // One more thought was written after it.
    theirs["thoughtCounts"]["total"] = 11.into();
    theirs["thoughtCounts"]["reasoning"] = 4.into();
    for field in ["thoughtCounts", "decisions", "actions", "gaps", "assumptionFlips"] {
        assert_eq!(analysis["audit"][field], theirs[field], "{field}");
    }
    assert_eq!(analysis["session"]["status"], "completed");
}

#[test]
fn a_thoughtbox_script_reads_and_continues_its_sessions() {
    let witmoot = with_fixture();
    import(&witmoot);
    for manifest in records("/manifest.json") {
        let script = format!(
            r#"const id = {}, {{ thoughts, branches }} = await tb.session.get(id);
            for (const format of ["markdown", "json", "cipher"]) await tb.session.export(id, format);
            await tb.session.analyze(id);
            await tb.session.resume(id);
            const next = await tb.thought({{ thought: "More.", nextThoughtNeeded: true }});
            return [thoughts.length, Object.keys(branches).sort(), next.sessionId, next.thoughtNumber];"#,
            manifest["id"]
        );
        let (count, branches) = (manifest["thoughtFiles"].as_array().unwrap().len(), &manifest["branchFiles"]);
        let branches: Vec<_> = branches.as_object().unwrap().keys().collect();
        assert_eq!(witmoot.result(&script), json!([count, branches, manifest["id"], count + 1]));
    }
}

#[test]
fn it_reads_the_same_with_a_byte_order_mark_crlf_and_blank_lines() {
    for way in [1, 2] {
        let witmoot = Witmoot::new();
        fixture().iter().for_each(|(name, text)| put(&witmoot, name, &savings(text)[way]));
        check_everything(&witmoot, &import(&witmoot));
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_source_is_left_exactly_as_it_was() {
    let witmoot = with_fixture();
    let source = witmoot.path("source");
    let chmod =
        |mode| assert!(std::process::Command::new("chmod").args(["-R", mode]).arg(&source).status().unwrap().success());
    // A folder's time would show even a file that came and went.
    let state = || {
        let times =
            |path: &PathBuf| [path, path.parent().unwrap()].map(|it| it.metadata().unwrap().modified().unwrap());
        files_below(&source).into_iter().map(|(path, bytes)| (times(&path), path, bytes)).collect::<Vec<_>>()
    };
    chmod("a-w");
    let before = state();
    let locks: Vec<_> = before.iter().map(|(_, path, _)| std::fs::File::open(path).unwrap()).collect();
    locks.iter().for_each(|file| file.lock().unwrap());
    let report = import(&witmoot);
    assert!(state() == before);
    chmod("u+w");
    check_everything(&witmoot, &report);
}

#[test]
fn a_long_channel_arrives_whole_and_in_order_and_may_grow() {
    let witmoot = with_fixture();
    let put_channel = |count: u32| {
        let message = |number: u32| {
            let content = if number == 700 { "long ".repeat(1 << 20) } else { format!("消息 {number}") };
            json!({"id": format!("m{number}"), "agentId": "system", "content": content, "timestamp": time(number)})
        };
        let channel =
            json!({"id": PROBLEM, "problemId": PROBLEM, "messages": Vec::from_iter((1..=count).map(message))});
        put(&witmoot, &format!("{WORKSPACE}/channels/{PROBLEM}.json"), format!("{channel:#}  }}\n]"));
    };
    put_channel(1200);
    let skipped = [(".json, message 700", "`input` limit"), ("graph.jsonl:5", ""), ("graph.jsonl:6", "")];
    check_remarks(&import(&witmoot)["skipped"], &skipped);
    put_channel(1250);
    assert_eq!(counts(&import(&witmoot))[0], 50);
    let script = format!(
        r#"const problemId = "{PROBLEM}", first = await tb.hub.channel.read({{ problemId, limit: 1000 }});
        const second = await tb.hub.channel.read({{ problemId, limit: 1000, after: first.next }});
        return [...first.messages, ...second.messages].map((it) => Number(it.content.slice(3)));"#
    );
    assert_eq!(witmoot.result(&script), json!(Vec::from_iter((1..=1250).filter(|number| *number != 700))));
}

#[test]
fn damaged_files_of_the_hub_and_notebooks_are_listed() {
    let witmoot = with_fixture();
    put(&witmoot, "hub/agents.json", "[{\"agentId\": ");
    put(&witmoot, &format!("{WORKSPACE}/channels/{PROBLEM}.json"), "{\"messages\": [");
    put(&witmoot, "notebooks/sr8yia8ca8.meta.json", "");
    let report = import(&witmoot);
    let damaged = [("agents.json", "not a JSON array"), ("5ebe.json", "EOF"), (".meta.json", "not a JSON object")];
    check_remarks(&report["skipped"], &[&damaged[..], &[("graph.jsonl:5", ""), ("graph.jsonl:6", "")]].concat());
    assert_eq!(report["parts"]["notebook"]["added"], 1);
    check_sessions(&witmoot);
}
