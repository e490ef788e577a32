//! Rules follow a call all the way down.

use serde_json::json;

use super::{SET, approve, approve_all, held, marking, outcome, passes, pending, show, steps};
use crate::harness::assert_mentions;

#[test]
fn a_batch_asks_for_all_at_once_and_uses_all_or_none() {
    let witmoot = marking("thought.forward");
    let think = |content: &str| format!("{{ op: 'thought.forward', args: {{ content: '{content}' }} }}");
    let calls =
        [think("Same"), "{ op: 'vars.set', args: { name: 'a', value: 1 } }".into(), think("Same"), think("Last")];
    let batch = format!("tb.batch([{}])", calls.join(", "));
    let ids: Vec<String> = serde_json::from_value(outcome(&witmoot, &batch)["ids"].take()).unwrap();
    assert_eq!((ids.len(), pending(&witmoot).len()), (3, 3));
    witmoot.ok(&["approvals", "approve", &ids[0], &ids[2]]);
    assert_eq!(outcome(&witmoot, &batch)["ids"], json!([ids[1]]));
    approve(&witmoot, &ids[1]);

    let failing = format!("tb.batch([{}, {{ op: 'vars.get', args: {{ name: 'absent' }} }}])", calls.join(", "));
    assert_eq!(outcome(&witmoot, &failing)["code"], "not-found");
    assert!(steps(&witmoot).iter().all(|names| names.starts_with("witmoot.approvals.") && !names.contains(' ')));
    assert_eq!(passes(&witmoot, &batch)[3]["number"], 3);
    assert!(ids.iter().all(|id| show(&witmoot, id)["state"] == "used"));
}

#[test]
fn an_import_is_held_and_its_request_outlasts_the_failed_write() {
    let witmoot = marking("probe.notes.save").with_guest("probe", "").with_guest("importer", "");
    let relay = |then_fail: bool| format!("tb.importer.relay({{ key: 'k', text: 'Hi', thenFail: {then_fail} }})");
    let failure = outcome(&witmoot, &relay(true));
    let [request] = &pending(&witmoot)[..] else { panic!("{failure}") };
    let id = request["id"].as_str().unwrap();
    assert_mentions(failure["message"].as_str().unwrap(), &["approval-required", "probe.notes.save", id]);
    assert_eq!(request["via"], json!(["importer.relay"]));
    assert_eq!(witmoot.timeline()[0]["changes"].as_array().unwrap().len(), 1);

    approve(&witmoot, id);
    assert_mentions(outcome(&witmoot, &relay(true))["message"].as_str().unwrap(), &["saved by"]);
    assert_eq!(show(&witmoot, id)["state"], "approved");
    assert_mentions(passes(&witmoot, &relay(false)).as_str().unwrap(), &["saved by"]);
    // A plugin that carries on without the call keeps its own writes, and the request is made too.
    assert_mentions(passes(&witmoot, &relay(false)).as_str().unwrap(), &["approval-required"]);
    assert_eq!(steps(&witmoot).last().unwrap(), "importer.relay witmoot.approvals.request");
    witmoot.ok(&["verify"]);
}

#[test]
fn an_approval_covers_its_plugins_own_calls_and_no_others() {
    let witmoot = marking("probe.*,vars.set").with_guest("probe", "[permissions]\ncatalog = true");
    let own = "{ tag: 'call', val: { operation: 'probe.notes.save', arguments: { key: 'k', text: 'Hi' } } }";
    let set = "{ tag: 'call', val: { operation: 'vars.set', arguments: { name: 'a', value: 1 } } }";
    let call = format!("tb.probe.write({{ actions: [{own}, {set}, {set}] }})");
    for operation in ["probe.write", "vars.set", "vars.set"] {
        let id = held(&witmoot, &call);
        assert_eq!(show(&witmoot, &id)["operation"], operation);
        approve(&witmoot, &id);
    }
    passes(&witmoot, &call);
}

#[test]
fn a_read_inside_a_read_is_held() {
    let witmoot = marking("vars.list").with_guest("probe", "[permissions]\ncatalog = true");
    let list = "{ tag: 'call', val: { operation: 'vars.list', arguments: {} } }";
    let call = format!("tb.probe.read({{ actions: [{{ tag: 'get', val: 'k' }}, {list}] }})");
    approve(&witmoot, &held(&witmoot, &call));
    passes(&witmoot, &call);
    held(&witmoot, &call);
}

#[test]
fn a_notebooks_script_is_held_even_when_its_run_was_approved() {
    let witmoot = marking("notebook.cell.run,notebook.document.create");
    let create = "tb.notebook.document.create({ title: 'Outer' })";
    approve(&witmoot, &held(&witmoot, create));
    let id = passes(&witmoot, create)["id"].take();
    let cell = json!({"notebookId": id, "kind": "code", "filename": "a.js", "content": format!("await {create}")});
    passes(&witmoot, &format!("tb.notebook.cell.add({cell})"));

    let run = format!("tb.notebook.cell.run({{ notebookId: {id}, cellId: 'a.js' }})");
    approve(&witmoot, &held(&witmoot, &run));
    assert_mentions(&passes(&witmoot, &run).to_string(), &["failed", "approval-required"]);
    assert_eq!(pending(&witmoot)[0]["via"], json!(["notebook.cell.run"]));
    held(&witmoot, &run);
    assert_eq!(approve_all(&witmoot), 2);
    assert_eq!(passes(&witmoot, &run)["status"], "completed");
}

#[test]
fn a_script_can_ask_for_several_calls_in_one_go() {
    let witmoot = marking("vars.set,files.write");
    let calls =
        format!("[{SET}, tb.files.write({{ path: 'a', content: '' }}), tb.vars.set({{ name: 'b', value: 2 }})]");
    let script = format!("return (await Promise.allSettled({calls})).map((it) => it.reason?.code ?? 'ok')");
    assert_eq!(witmoot.result(&script), json!(vec!["approval-required"; 3]));
    assert_eq!(approve_all(&witmoot), 3);
    assert_eq!(witmoot.result(&script), json!(["ok", "ok", "ok"]));
}

#[test]
fn a_call_in_the_shared_store_is_held_there() {
    let witmoot = marking("knowledge.entity.merge");
    passes(&witmoot, "tb.knowledge.entity.create({ type: 'Concept', id: 'one' })");
    let copy = "tb.knowledge.shared.copy({ type: 'Concept', id: 'one' })";
    let id = held(&witmoot, copy);
    assert_mentions(show(&witmoot, &id)["project"].as_str().unwrap(), &["_shared-"]);
    approve(&witmoot, &id);
    passes(&witmoot, copy);
}

#[test]
fn a_rule_can_leave_imports_to_the_operation_that_makes_them() {
    let witmoot = marking("thought.*");
    let create = "tb.hub.problem.create({ title: 'Slow export' })";
    assert_eq!(show(&witmoot, &held(&witmoot, create))["via"], json!(["hub.problem.create"]));
    witmoot.ok(&["approvals", "require", "thought.*", "hub.*", "--except-imports"]);
    let id = held(&witmoot, create);
    assert_eq!(show(&witmoot, &id)["operation"], "hub.problem.create");
    approve(&witmoot, &id);
    passes(&witmoot, create);
    held(&witmoot, "tb.thought.forward({ content: 'By name' })");
}
