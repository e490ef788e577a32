use serde_json::json;

use super::{Custody, READ, WAIT, WRITE};
use crate::harness::assert_mentions;

const NOTE: &str =
    "ledger.summarize('Noted xyzzyplugh'); collection('notes').put('a', { owner: 'ann', text: 'xyzzyplugh' })";
const ERASE: &str = "erase([{ collection: 'notes', key: 'a' }], 'a password')";
const GET: &str = "return collection('notes').record('a')";

#[test]
fn an_operator_erases_a_plugins_own_records_and_no_others() {
    let custody = Custody::new().with_plugin("twin", "");
    custody.via(WRITE).of("twin").run("collection('notes').put('a', { text: 'bystander' })");
    // In one run, so that the write is still on its way to the disk, and the store is open.
    let found = custody.via(WAIT).run(&format!(
        "catalog.call('kit.write', {{ code: {NOTE:?} }}); {ERASE};
         return [collection('notes').record('a'), collection('notes').search('xyzzyplugh'), ledger.verify(false).ok]"
    ));
    let record = json!({"key": "a", "value": {"owner": "ann", "text": "[redacted]"}, "seq": 2, "redacted": true});
    assert_eq!(found, json!([record, [], true]));
    assert!(custody.0.files_holding("xyzzyplugh").is_empty());
    assert_eq!(custody.via(READ).of("twin").run(GET)["value"]["text"], "bystander");

    let timeline = custody.0.timeline();
    assert_eq!(
        json!([timeline[1]["summary"], timeline[2]["summary"], timeline[2]["operations"][0]["name"]]),
        json!([null, "Erased records of kit: a password", "kit.wait"])
    );
    assert_eq!(timeline[2]["extensions"]["erasure"]["summaries"], json!([2]));
    assert_eq!(custody.0.json(&["verify", "--json"])["redactions"], 1);
}

#[test]
fn erasing_needs_the_operator_a_waiting_operation_and_the_plugins_own_collection() {
    let custody = Custody::new();
    custody.via(WRITE).run(NOTE);
    for role in ["reader", "agent", "reviewer"] {
        assert_mentions(&custody.via(WAIT).with(&["--role", role]).refusal(ERASE), &["denied", "--role operator"]);
    }
    for operation in [READ, WRITE] {
        assert_mentions(&custody.via(operation).refusal(ERASE), &["denied", "kind = \"waits\""]);
    }
    let foreign = "erase([{ collection: 'notes', key: 'a' }, { collection: 'thought/thoughts', key: 'a' }])";
    assert_mentions(&custody.via(WAIT).refusal(foreign), &["denied", "thought/thoughts"]);
    assert_eq!(custody.via(READ).run(GET)["value"]["text"], "xyzzyplugh");
    assert_eq!(custody.0.timeline().len(), 1);
}

#[test]
fn a_backup_from_before_an_erasure_is_restored_with_a_warning() {
    let custody = Custody::new();
    custody.via(WRITE).run(NOTE);
    custody.0.ok(&["backup", "before.db"]);
    custody.via(WAIT).run(&format!("{ERASE}; ledger.verify(false)"));
    assert_mentions(&custody.0.run(&["restore", "before.db"]).stderr, &["erased text may be back"]);
    let verdict = custody.via(READ).run("return ledger.verify(false)");
    assert_eq!(json!([verdict["ok"], verdict["checkedFrom"]]), json!([true, 1]));
}
