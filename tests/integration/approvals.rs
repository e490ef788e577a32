//! Calls that need a person. `tests/mcp/approvals.test.js` has tokens, running servers and races.

mod nesting;
mod privacy;

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions};
use crate::model_server::eventually;

const SET: &str = "tb.vars.set({ name: 'a', value: 1 })";

fn marking(patterns: &str) -> Witmoot {
    let witmoot = Witmoot::new();
    witmoot.ok(&["approvals", "require", patterns]);
    witmoot
}

/// What a call throws, or `{code: "ok", result}`.
#[track_caller]
fn outcome(witmoot: &Witmoot, call: &str) -> Value {
    let thrown = "({ code, id, ids, message }) => ({ code, id, ids, message })";
    witmoot.result(&format!("return {call}.then((result) => ({{ code: 'ok', result }}), {thrown})"))
}

/// The id of the request that a call must make.
#[track_caller]
fn held(witmoot: &Witmoot, call: &str) -> String {
    let outcome = outcome(witmoot, call);
    assert_eq!(outcome["code"], "approval-required", "{outcome}");
    let id = outcome["id"].as_str().unwrap();
    assert_mentions(outcome["message"].as_str().unwrap(), &[id]);
    id.to_owned()
}

#[track_caller]
fn passes(witmoot: &Witmoot, call: &str) -> Value {
    let mut outcome = outcome(witmoot, call);
    assert_eq!(outcome["code"], "ok", "{outcome}");
    outcome["result"].take()
}

#[track_caller]
fn approve(witmoot: &Witmoot, id: &str) {
    witmoot.ok(&["approvals", "approve", id, "--as", "boss"]);
}

/// Returns how many there were.
fn approve_all(witmoot: &Witmoot) -> usize {
    pending(witmoot).iter().map(|request| approve(witmoot, request["id"].as_str().unwrap())).count()
}

fn pending(witmoot: &Witmoot) -> Vec<Value> {
    serde_json::from_value(witmoot.json(&["approvals", "list", "--json"])).unwrap()
}

fn show(witmoot: &Witmoot, id: &str) -> Value {
    witmoot.json(&["approvals", "show", id, "--json"])
}

/// The operations of each entry.
fn steps(witmoot: &Witmoot) -> Vec<String> {
    let names = |entry: &Value| {
        let steps = entry["operations"].as_array().unwrap().iter();
        steps.map(|step| step["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    witmoot.timeline().iter().map(names).collect()
}

#[test]
fn a_marked_call_does_nothing_until_it_is_approved_and_then_passes_once() {
    let witmoot = marking("vars.set");
    let id = held(&witmoot, SET);
    assert_eq!(held(&witmoot, SET), id);
    assert_eq!(outcome(&witmoot, "tb.vars.get({ name: 'a' })")["code"], "not-found");
    assert_mentions(&witmoot.ok(&["approvals", "list"]), &[&id, "vars.set", r#"{"name":"a","value":1}"#, "(claimed)"]);

    approve(&witmoot, &id);
    approve(&witmoot, &id);
    assert!(pending(&witmoot).is_empty());
    passes(&witmoot, SET);
    assert_ne!(held(&witmoot, SET), id);
    assert_mentions(&witmoot.refused(&["approvals", "approve", &id]), &["used already"]);
    let [request, approve, used] = ["request", "approve", "use vars.set"].map(|it| format!("witmoot.approvals.{it}"));
    assert_eq!(steps(&witmoot), [&*request, &approve, &used, &request]);
    assert_eq!(witmoot.timeline()[1]["caller"]["identity"], "boss");
    witmoot.ok(&["verify"]);

    witmoot.ok(&["approvals", "lift", "vars.set"]);
    passes(&witmoot, SET);
    assert_mentions(&witmoot.ok(&["timeline", "--system"]), &["Required approval of vars.set", "Lifted"]);
}

#[test]
fn an_approval_is_for_one_caller_project_and_meaning_however_that_is_spelt() {
    let witmoot = marking("vars.set");
    let ask = |arguments: &str, flags: &[&str]| {
        let refusal = witmoot.refused(&[&["call", "vars.set", arguments], flags].concat());
        refusal[refusal.find("ap_").unwrap_or_else(|| panic!("{refusal}"))..][..15].to_owned()
    };
    let exact = r#"{"name":"a","value":{"x":[1.50,"é"],"y":18446744073709551617}}"#;
    let respelt = r#"{ "VALUE": { "y": 18446744073709551617, "x": [ 1.5, "\u00e9" ] }, "Name": "a" }"#;
    let id = ask(exact, &["--as", "ann"]);
    assert_eq!(ask(respelt, &["--as", "ann"]), id);
    approve(&witmoot, &id);
    for other in [exact.replace("617", "618"), exact.replace("1.50", "15"), exact.replace(r#""y""#, r#""y":0,"y""#)] {
        assert_ne!(ask(&other, &["--as", "ann"]), id);
    }
    assert_ne!(ask(exact, &["--as", "ben"]), id);
    let elsewhere = ask(exact, &["--as", "ann", "--project", "other"]);
    assert_eq!(show(&witmoot, &elsewhere)["project"], "other");
    assert_eq!(witmoot.json(&["approvals", "list", "--json", "--project", "other"]).as_array().unwrap().len(), 1);
    witmoot.ok(&["call", "vars.set", respelt, "--as", "ann"]);
}

#[test]
fn a_denial_tells_the_caller_why_and_can_be_changed() {
    let witmoot = marking("vars.*");
    let id = held(&witmoot, SET);
    approve(&witmoot, &id);
    witmoot.ok(&["approvals", "deny", &id, "--reason", "Not on a Friday", "--as", "boss"]);
    for _ in 0..2 {
        let denial = outcome(&witmoot, SET);
        assert_eq!((&denial["code"], &denial["id"]), (&json!("approval-denied"), &json!(id)));
        assert_mentions(denial["message"].as_str().unwrap(), &["boss", "Not on a Friday"]);
    }
    assert!(pending(&witmoot).is_empty());
    assert_mentions(&witmoot.ok(&["approvals", "list", "--all"]), &["denied", "Not on a Friday"]);
    approve(&witmoot, &id);
    passes(&witmoot, SET);
}

#[test]
fn reads_and_side_effects_are_held_too() {
    let witmoot = marking("files.write,files.read");
    let (write, read) = ("tb.files.write({ path: 'a.txt', content: 'Hi' })", "tb.files.read({ path: 'a.txt' })");
    let id = held(&witmoot, write);
    assert_eq!(passes(&witmoot, "tb.files.list({})")["entries"], json!([]));
    approve(&witmoot, &id);
    let twice = format!("Promise.allSettled([{write}, {write}]).then((all) => all.map((it) => it.status).sort())");
    assert_eq!(passes(&witmoot, &twice), json!(["fulfilled", "rejected"]));

    approve(&witmoot, &held(&witmoot, read));
    assert_mentions(&passes(&witmoot, read).to_string(), &["Hi"]);
    held(&witmoot, read);
}

#[test]
fn requests_expire_and_are_bounded() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["approvals", "require", "vars.set", "--expires", "1s"]);
    let id = held(&witmoot, SET);
    eventually("the request to expire", || show(&witmoot, &id)["state"] == "expired");
    assert_mentions(&witmoot.refused(&["approvals", "approve", &id]), &["has expired"]);
    witmoot.ok(&["approvals", "require", "vars.set", "--expires", "1h"]);
    let renewed = held(&witmoot, SET);
    assert_ne!(renewed, id);

    let many = "tb.batch(Array.from({ length: 150 }, (_, value) => ({ op: 'vars.set', args: { name: 'n', value } })))";
    assert_eq!(outcome(&witmoot, many)["ids"].as_array().unwrap().len(), 99);
    let refusal = outcome(&witmoot, "tb.vars.set({ name: 'b', value: 1 })");
    assert_eq!(refusal["code"], "limit");
    assert_mentions(refusal["message"].as_str().unwrap(), &["this caller has 100 requests"]);
    assert_mentions(&witmoot.refused(&["call", "vars.set", r#"{"name":"b","value":1}"#, "--as", "ben"]), &["ap_"]);
    let large = outcome(&witmoot, "tb.vars.set({ name: 'b', value: 'x'.repeat(1 << 20) })");
    assert_mentions(large["message"].as_str().unwrap(), &["at most 1048576 bytes"]);

    // The rule's lifetime when it was asked for also bounds the approval.
    witmoot.ok(&["approvals", "deny", &renewed]);
    witmoot.ok(&["approvals", "require", "vars.set", "--expires", "4s"]);
    let call = "tb.vars.set({ name: 'c', value: 1 })";
    let mut id = String::new();
    eventually("an approval to be in time", || {
        id = held(&witmoot, call);
        witmoot.run(&["approvals", "approve", &id]).succeeded
    });
    eventually("the approval to expire", || show(&witmoot, &id)["state"] == "expired");
    assert_ne!(held(&witmoot, call), id);
}

#[test]
fn mistakes_are_named_and_change_no_rule() {
    let witmoot = marking("vars.set");
    for (command, expected) in [
        ("require vars.get,a/b", "not a pattern"),
        ("require vars.get --token nobody", "no token has that name"),
        ("require vars.get --expires 31d", "30 days"),
        ("lift vars.set vars.get", "there is no rule 'vars.get' for every caller"),
        ("approve ap_000000000000", "there is no request"),
    ] {
        let words: Vec<_> = ["approvals"].into_iter().chain(command.split(' ')).collect();
        assert_mentions(&witmoot.refused(&words), &[expected]);
    }
    let rules = json!([{"pattern": "vars.set", "token": null, "lifetimeMs": 86_400_000, "exceptImports": false}]);
    assert_eq!(witmoot.json(&["approvals", "rules", "--json"]), rules);
    assert_mentions(&witmoot.run(&["approvals", "require", "file.*"]).stderr, &["matches no operation"]);
    witmoot.ok(&["approvals", "require", "Files.Write"]);
    assert_mentions(&witmoot.run(&["approvals", "rules"]).stderr, &["'file.*' matches no", "mean `files.write`?"]);
}
