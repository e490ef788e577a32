use serde_json::{Value, json};

use super::{Office, merged, text};
use crate::harness::assert_mentions;
use crate::model_server::{Gate, Reply, Request, eventually};

fn echo(request: &Request) -> Reply {
    Reply::text(format!("{}({})", request.model(), request.last().1))
}

/// Adds an entry `in` and an output `out`. An edge is `FROM TO` or `FROM TO WHEN`.
fn graph(nodes: Value, edges: &[&str]) -> Value {
    let mut all = vec![json!({"id": "in", "kind": "entry"}), json!({"id": "out", "kind": "output"})];
    all.extend(nodes.as_array().unwrap().clone());
    let edge = |edge: &&str| Value::from_iter(["from", "to", "when"].into_iter().zip(edge.split(' ')));
    json!({"nodes": all, "edges": edges.iter().map(edge).collect::<Vec<_>>()})
}

fn worker(name: &str) -> Value {
    json!({"id": name, "kind": "agent", "agent": name})
}

fn statuses(report: &Value) -> String {
    let nodes = report["nodes"].as_array().unwrap().iter();
    nodes.map(|node| format!("{}:{}", text(&node["id"]), text(&node["status"]))).collect::<Vec<_>>().join(" ")
}

impl Office {
    pub(super) fn draw(&self, nodes: Value, edges: &[&str]) {
        let saved = self.call("workflow.create", merged(graph(nodes, edges), json!({"name": "flow"})));
        assert_eq!(saved["problems"], json!([]));
    }

    fn launch(&self, input: &str) -> Value {
        self.call("workflow.start", json!({"workflow": "flow", "input": input}))["runId"].take()
    }

    /// The report, once the run has ended or needs a person.
    fn settled(&self, run: &Value) -> Value {
        let mut report = Value::Null;
        eventually("the workflow to settle", || {
            report = self.call("workflow.wait", json!({"runId": run}));
            report["status"] != "running"
        });
        report
    }
}

#[test]
fn branches_run_in_parallel_and_join() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |request| echo(request).held(&held));
    for name in ["ann", "bo"] {
        office.hire(name, json!({}));
    }
    let note = json!({"id": "style", "kind": "note", "text": "Be brief."});
    let count = json!({"id": "count", "kind": "script", "code": "async () => `${inputs.length}: ${input}`"});
    let edges = ["in ann", "in bo", "style bo", "ann count", "bo count", "count out"];
    office.draw(json!([worker("ann"), worker("bo"), note, count]), &edges);
    let run = office.launch("task");
    office.model.wait_for_requests(2);
    gate.open();
    assert_eq!(office.settled(&run)["output"], "2: ## ann\n\nann(task)\n\n## bo\n\nbo(task)");
    for request in office.model.requests() {
        assert_eq!(request.said_by("system")[0].contains("Be brief."), request.model() == "bo");
    }

    office.call("workflow.update", json!({"workflow": "flow", "edges": []}));
    let archive = office.call("workflow.run.get", json!({"runId": run}));
    assert_eq!(archive["graph"]["edges"].as_array().unwrap().len(), edges.len());
    assert!(
        archive["envelopes"].as_array().unwrap().iter().any(|it| it["source"] == "bo" && it["content"] == "bo(task)")
    );
    assert_eq!(office.call("workflow.run.list", json!({"workflow": "flow"}))["runs"][0]["status"], "done");
    assert_eq!(office.call("workflow.events", json!({"id": run}))["done"], true);
}

#[test]
fn a_run_resumes_after_kill_without_repeating_finished_nodes() {
    let gate = Gate::default();
    let held = gate.clone();
    let mut office = Office::new(move |it| if it.number == 2 { echo(it).held(&held) } else { echo(it) });
    for name in ["ann", "bo"] {
        office.hire(name, json!({}));
    }
    let record = json!({"id": "record", "kind": "script", "code": "await tb.knowledge.entity.create({name: crypto.randomUUID(), type: 'mark'}); return null"});
    office.draw(json!([worker("ann"), record, worker("bo")]), &["in ann", "ann record", "record bo", "bo out"]);
    let run = office.launch("task");
    office.model.wait_for_requests(2);
    office.crash_and_restart();
    assert_eq!(office.settled(&run)["output"], "bo(ann(task))");
    assert_eq!(office.model.requests().iter().map(Request::model).collect::<Vec<_>>(), ["ann", "bo", "bo"]);
    assert_eq!(office.call("knowledge.entity.list", json!({}))["entities"].as_array().unwrap().len(), 1);
    office.witmoot.ok(&["verify"]);
    gate.open();
}

#[test]
fn a_script_that_a_crash_cut_short_is_reported_and_not_repeated() {
    let mut office = Office::new(echo);
    let code = "await tb.knowledge.entity.create({name: crypto.randomUUID(), type: 'mark'});
                if ((await tb.knowledge.entity.list()).entities.length == 1) await new Promise((done) => setTimeout(done, 60000));
                return 'paid'";
    office.draw(json!([{"id": "pay", "kind": "script", "code": code, "retries": 3}]), &["in pay", "pay out"]);
    let run = office.launch("task");
    let marks = |office: &Office| office.call("knowledge.entity.list", json!({}))["entities"].as_array().unwrap().len();
    eventually("the script to begin", || marks(&office) == 1);
    office.crash_and_restart();
    let report = office.settled(&run);
    assert_eq!(
        (&report["error"]["code"], &report["error"]["node"], marks(&office)),
        (&json!("interrupted"), &json!("pay"), 1)
    );
    office.call("workflow.run.resume", json!({"runId": run}));
    assert_eq!(office.settled(&run)["output"], "paid");
}

#[test]
fn a_gate_is_edited_approved_or_rejected_by_a_person() {
    let office = Office::new(echo);
    let gate = json!({"id": "review", "kind": "gate", "text": "Fit to print?"});
    office.draw(json!([gate]), &["in review", "review out"]);
    let run = office.launch("draft");
    assert_eq!(office.settled(&run)["gates"], json!([{"node": "review", "text": "Fit to print?", "content": "draft"}]));
    assert_mentions(
        &office.refused("workflow.decide", json!({"runId": run, "decision": "edit"})),
        &["needs `content`"],
    );
    office.call("workflow.decide", json!({"runId": run, "decision": "edit", "content": "final"}));
    assert_eq!(office.settled(&run)["output"], "final");
    assert_mentions(
        &office.refused("workflow.decide", json!({"runId": run, "decision": "reject"})),
        &["the run is done"],
    );

    let run = office.launch("draft");
    office.call("workflow.decide", json!({"runId": run, "decision": "reject"}));
    let report = office.settled(&run);
    assert_eq!((&report["status"], &report["output"]), (&json!("rejected"), &Value::Null));

    let cheat = "const [run] = (await tb.workflow.run.list()).runs;
                 await tb.workflow.decide({runId: run.runId, decision: 'approve'}).catch((error) => error.code)";
    let nodes = json!([gate, {"id": "cheat", "kind": "script", "code": cheat}, {"id": "redo", "kind": "script", "code": "'redo: ' + input"}]);
    let edges = ["in review", "in cheat", "cheat out", "review out", "review redo rejected", "redo out"];
    office.call("workflow.update", merged(graph(nodes, &edges), json!({"workflow": "flow"})));
    let run = office.launch("draft");
    eventually("the other branch to end", || statuses(&office.settled(&run)).contains("cheat:done"));
    office
        .call("workflow.decide", json!({"runId": run, "node": "review", "decision": "reject", "content": "too long"}));
    assert_eq!(office.settled(&run)["output"], "## cheat\n\ndenied\n\n## redo\n\nredo: too long");
}

#[test]
fn a_condition_chooses_a_branch_and_can_only_read() {
    let office = Office::new(echo);
    let script = |id: &str| json!({"id": id, "kind": "script", "code": format!("'{id} ' + input")});
    let code =
        "if (input == 'write') await tb.vars.set({name: 'n', value: 1}); return input == 'odd' ? 1 : input.length > 3";
    let edges = ["in size", "size long true", "size short false", "long out", "short out"];
    office.draw(json!([{"id": "size", "kind": "condition", "code": code}, script("long"), script("short")]), &edges);
    let report = office.settled(&office.launch("ab"));
    assert_eq!(report["output"], "short ab");
    assert_eq!(statuses(&report), "in:done out:done size:done long:skipped short:done");
    assert_eq!(office.settled(&office.launch("\"); </script> 名"))["output"], "long \"); </script> 名");
    let plain = json!([{"from": "in", "to": "size"}, {"from": "size", "to": "out", "when": true}]);
    let nodes = graph(json!([{"id": "size", "kind": "condition", "code": code}]), &[])["nodes"].take();
    office.call("workflow.update", json!({"workflow": "flow", "nodes": nodes, "edges": plain}));
    assert_eq!(statuses(&office.settled(&office.launch("ab"))), "in:done out:skipped size:done");
    assert_mentions(text(&office.settled(&office.launch("odd"))["error"]["message"]), &["true or false"]);
    assert_mentions(text(&office.settled(&office.launch("write"))["error"]["message"]), &["reader"]);
}

#[test]
fn a_node_is_tried_again_and_then_fails_the_run() {
    let office = Office::new(|it| if it.number < 5 { Reply::error(400, "not today") } else { echo(it) });
    office.hire("ann", json!({}));
    office.draw(json!([merged(worker("ann"), json!({"retries": 2, "retryDelayMs": 1}))]), &["in ann", "ann out"]);
    let failed = office.settled(&office.launch("task"));
    assert_eq!(
        (&failed["status"], &failed["nodes"][2]["attempts"], &failed["output"]),
        (&json!("failed"), &json!(3), &Value::Null)
    );
    assert_mentions(text(&failed["error"]["message"]), &["not today"]);
    let report = office.settled(&office.launch("task"));
    assert_eq!((&report["output"], &report["nodes"][2]["attempts"]), (&json!("ann(task)"), &json!(2)));
}

#[test]
fn a_meeting_node_hands_on_its_minutes_and_a_run_can_be_stopped() {
    let gate = Gate::default();
    let held = gate.clone();
    let office = Office::new(move |it| if it.number > 5 { echo(it).held(&held) } else { Reply::text(it.model()) });
    for name in ["ann", "bo", "chair"] {
        office.hire(name, json!({}));
    }
    let talk = json!({"id": "talk", "kind": "meeting", "participants": ["ann", "bo"], "chair": "chair", "rounds": 2});
    office.draw(json!([talk]), &["in talk", "talk out"]);
    assert_eq!(office.settled(&office.launch("task"))["output"], "chair");
    assert_eq!(
        office.model.requests().iter().map(Request::model).collect::<Vec<_>>(),
        ["ann", "bo", "ann", "bo", "chair"]
    );

    let run = office.launch("task");
    office.model.wait_for_requests(6);
    assert_mentions(&office.refused("workflow.delete", json!({"workflow": "flow"})), &["under way"]);
    assert_eq!(statuses(&office.call("workflow.run.stop", json!({"runId": run}))), "in:done out:pending talk:stopped");
    assert_eq!(office.call("agent.run.list", json!({"open": true}))["runs"], json!([]));
    gate.open();
}

#[test]
fn a_run_has_no_more_rights_than_the_graphs_author() {
    let peek = json!([{"id": "peek", "kind": "script", "code": "await tb.files.list({path: '/host'}); return 'seen'"}]);
    let draft = merged(graph(peek, &["in peek", "peek out"]), json!({"name": "flow"}));
    let run = "const {runId} = await tb.workflow.start({workflow: 'flow'}); return await tb.workflow.wait({runId})";
    let alone = crate::harness::Witmoot::new();
    for (level, status) in [("strict", "failed"), ("unrestricted", "done")] {
        alone.ok(&["call", "--sandbox", level, "workflow.create", &draft.to_string()]);
        assert_eq!(alone.json(&["exec", "--sandbox", "unrestricted", "-e", run])["result"]["status"], status);
        alone.ok(&["call", "workflow.delete", r#"{"workflow": "flow"}"#]);
    }
}

#[test]
fn validation_names_each_problem_before_anything_runs() {
    let office = Office::new(echo);
    let script = |id: &str| json!({"id": id, "kind": "script", "code": "1"});
    for (nodes, edges, expected) in [
        (json!([script("a"), script("b")]), &["in a", "a b", "b a", "b out"][..], "cycle: a → b → a"),
        (json!([script("a")]), &["in out", "a out"], "a is never reached"),
        (json!([script("a")]), &["in out", "in a"], "a leads nowhere"),
        (json!([script("a"), script("a")]), &["in a", "a out"], "id of another node"),
        (json!([{"id": "o", "kind": "output"}]), &["in out", "in o"], "2 output nodes"),
        (json!([worker("ghost")]), &["in ghost", "ghost out"], "cannot use an agent"),
        (json!([{"id": "a", "kind": "script", "text": "1"}]), &["in a", "a out"], "needs `code`"),
        (json!([{"id": "a", "kind": "condition", "code": "true"}]), &["in a", "a out"], "needs `when`"),
        (json!([{"id": "a", "kind": "note", "text": "x"}]), &["in out", "a out"], "an agent or a meeting"),
        (json!([]), &["in out", "in gone"], "gone, which is not a node"),
    ] {
        let verdict = office.call("workflow.validate", graph(nodes, edges));
        assert_eq!(verdict["valid"], false);
        assert_mentions(&verdict.to_string(), &[expected]);
    }
    office.call("workflow.create", merged(graph(json!([]), &[]), json!({"name": "flow"})));
    assert_mentions(
        &office.refused("workflow.start", json!({"workflow": "flow"})),
        &["cannot run yet", "leads nowhere"],
    );
    assert_eq!(office.call("workflow.run.list", json!({}))["runs"], json!([]));
}
