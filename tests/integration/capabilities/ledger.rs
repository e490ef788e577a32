//! What a plugin can ask of the ledger, and put on its entry.

use std::time::Duration;

use serde_json::{Value, json};

use super::WAITS;
use crate::harness::assert_mentions;
use crate::javascript::Kit;

const PUT: &str = "collection('notes').put('k', {});";
const OTHERS_WRITE: &str = "tb.probe.notes.save({ key: 'k', text: 'theirs' })";

#[test]
fn a_wait_ends_at_another_processs_write_to_the_plugins_own_records() {
    let kit = Kit::new();
    let code = json!({ "code": format!("{PUT} return ledger.wait(1, 300_000)") }).to_string();
    let mut waiting = kit.0.command(&["call", "kit.wait", &code, "--timeout", "5m"]).spawn().unwrap();
    while kit.0.timeline().is_empty() {
        assert_eq!(waiting.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    kit.0.result(OTHERS_WRITE);
    assert_eq!(kit.result("wait", "return ledger.wait(1, 100)"), json!(null));
    kit.result("write", PUT);
    assert_eq!(waiting.wait_with_output().unwrap().stdout, b"3\n");
}

#[test]
fn a_wait_sees_only_later_entries_of_its_own_and_ends_before_its_run() {
    let kit = Kit::new();
    // More of another plugin's entries than the host reads at one look.
    kit.0.result(&format!("for (let i = 0; i < 100; i++) await {OTHERS_WRITE}"));
    assert_eq!(kit.result("wait", "return ledger.wait(0, 0)"), json!(null));
    kit.result("write", PUT);
    kit.0.result(OTHERS_WRITE);
    let waits = "return [0, 100, 101, 102, 1000].map((after) => ledger.wait(after, 10))";
    assert_eq!(kit.result("wait", waits), json!([102, 102, null, null, null]));
    assert_eq!(kit.result_with(&["--timeout", "2s"], "wait", "return [ledger.wait(102, 300_000)]"), json!([null]));
    for operation in ["read", "write"] {
        assert_mentions(&kit.denial(operation, "ledger.wait(0, 0)"), &[WAITS]);
    }
}

#[test]
fn a_write_knows_its_entrys_number() {
    let kit = Kit::new();
    assert_eq!(kit.result("read", "return ledger.lastNumber()"), 0);
    let write = json!({ "code": format!("{PUT} return ledger.entryNumber()") });
    let batch = format!("tb.batch([1, 2].map(() => ({{ op: 'kit.write', args: {write} }})))");
    let numbers = kit.0.result(&format!("[await tb.kit.write({write}), await tb.kit.write({write}), await {batch}]"));
    assert_eq!(numbers, json!([1, 2, [3, 3]]));
    for operation in ["read", "write", "wait"] {
        assert_eq!(kit.result(operation, "return ledger.lastNumber()"), 3);
    }
    for operation in ["read", "wait"] {
        assert_mentions(&kit.denial(operation, "ledger.entryNumber()"), &["only a `write` operation"]);
    }
}

#[test]
fn a_persona_and_an_original_time_stand_beside_the_hosts_stamps() {
    let kit = Kit::new();
    let code = "['first', 'second'].forEach((persona) => ledger.setPersona(persona));
        for (const time of ['2003-01-01T00:00:00Z', '2001-02-03T06:05:06.5+02:00', '2002-01-01T00:00:00Z']) {
            ledger.setOriginalTime(time);
        }";
    for code in [&format!("{PUT} {code}"), PUT] {
        kit.result_with(&["--as", "ann"], "write", code);
    }
    let (code, message, _) = kit.failure("write", &format!("{PUT} ledger.setOriginalTime('yesterday')"));
    assert_eq!(code, "invalid-argument");
    assert_mentions(&message, &["\"yesterday\" is not a time"]);

    let entries = kit.0.timeline();
    let stamps = |it: &Value| json!([it["caller"]["identity"], it["persona"], it["extensions"]["originalTime"]]);
    let expected = json!([["ann", "first", "2001-02-03T04:05:06.500Z"], ["ann", null, null]]);
    assert_eq!(Value::from_iter(entries.iter().map(stamps)), expected);
    assert!(entries[0]["time"].as_str().unwrap() > "2020", "{}", entries[0]);
    kit.0.ok(&["verify"]);
}
