//! Requests hold arguments, so secrets and erasure concern them.

use serde_json::{Value, json};

use super::{approve, held, marking, passes, show};
use crate::harness::assert_mentions;

#[test]
fn a_request_holds_no_secret() {
    let witmoot = marking("vars.set");
    assert!(witmoot.run_with_input(&["secret", "set", "KEY"], b"zebra-secret").succeeded);
    let id = held(&witmoot, "tb.vars.set({ name: 'a', value: 'Bearer zebra-secret' })");
    assert_eq!(show(&witmoot, &id)["arguments"], r#"{"name":"a","value":"Bearer [secret]"}"#);
    assert!(witmoot.files_holding("zebra").is_empty());
    assert_ne!(held(&witmoot, "tb.vars.set({ name: 'a', value: 'Bearer [secret]' })"), id);
}

#[test]
fn redacting_a_write_or_a_request_takes_the_arguments_and_lets_nothing_through() {
    let witmoot = marking("thought.forward");
    let think = "tb.thought.forward({ content: 'The pin is zebra' })";
    let used = held(&witmoot, think);
    approve(&witmoot, &used);
    passes(&witmoot, think);
    witmoot.ok(&["redact", "3"]);
    assert!(witmoot.files_holding("zebra").is_empty());
    let request = show(&witmoot, &used);
    assert_eq!((&request["state"], &request["arguments"]), (&json!("used"), &Value::Null));

    let unused = held(&witmoot, think);
    approve(&witmoot, &unused);
    witmoot.ok(&["redact", "5"]);
    assert!(witmoot.files_holding("zebra").is_empty());
    assert_mentions(&witmoot.refused(&["approvals", "approve", &unused]), &["redacted"]);
    assert_ne!(held(&witmoot, think), unused);
    witmoot.ok(&["verify"]);
}

#[test]
fn forgetting_a_memory_reaches_the_approval_that_stored_it() {
    let witmoot = marking("memory.store");
    let [zebra, okapi] = ["zebra", "okapi"].map(|word| {
        let store = format!("tb.memory.store({{ value: 'The pin is {word}' }})");
        let request = held(&witmoot, &store);
        approve(&witmoot, &request);
        (passes(&witmoot, &store)["id"].take(), request)
    });
    passes(&witmoot, &format!("tb.memory.forget({{ id: {} }})", zebra.0));
    assert!(witmoot.files_holding("zebra").is_empty());
    assert_mentions(show(&witmoot, &okapi.1)["arguments"].as_str().unwrap(), &["okapi"]);
    witmoot.ok(&["verify"]);
}
