//! `exec --at` and `call --at`.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::harness::{Witmoot, assert_mentions, guest_manifest};
use crate::models::ENGLISH;

/// Gets, indexed queries, counts, text search, ranking and the ledger, in the project and in the shared store.
const SURVEY: &str = r#"
    const K = tb.knowledge, tried = (call) => call.catch((error) => error.code);
    const { memories } = await tb.memory.recall({ query: "otter river" });
    const { chain: { checkedFrom, ...chain } } = await tb.board.status({});
    return {
        vars: await tb.batch([{ op: "vars.list" }, { op: "knowledge.graph.stats" }]),
        one: await tried(K.entity.get({ type: "Concept", id: "one" })),
        listed: await K.entity.list({ types: ["Concept"] }),
        found: await K.search({ query: "otter" }),
        shared: await K.shared.list({}),
        recalled: memories.map((memory) => memory.value),
        notes: await tb.board.timeline({}),
        chain,
    };"#;

const CHANGES: &[&str] = &[
    "await K.entity.create({ type: 'Concept', id: 'one', name: 'An otter' });
     await K.entity.create({ type: 'Concept', id: 'two', name: 'A heron' });
     await tb.memory.store({ value: 'The otter swims' }); await tb.vars.set({ name: 'a', value: 1 })",
    "await K.shared.copy({ type: 'Concept', id: 'one' }); await tb.board.note({ text: 'Seen' });
     await K.entity.update({ type: 'Concept', id: 'two', name: 'Another otter' });
     await tb.memory.store({ value: 'An otter in the river' }); await tb.vars.delete({ name: 'a' })",
    "await K.shared.copy({ type: 'Concept', id: 'two' }); await K.entity.delete({ type: 'Concept', id: 'one' });
     await tb.board.note({ text: 'Gone' }); await tb.vars.set({ name: 'a', value: 2 })",
];

fn last_seq(witmoot: &Witmoot) -> String {
    witmoot.timeline().last().unwrap()["seq"].to_string()
}

#[track_caller]
fn at(witmoot: &Witmoot, seq: &str, code: &str) -> Value {
    witmoot.json(&["exec", "--at", seq, "-e", code])["result"].take()
}

fn assert_each_moment_reads_as_it_did(witmoot: &Witmoot) {
    let moments: Vec<_> = CHANGES
        .iter()
        .map(|change| {
            witmoot.result(&format!("const K = tb.knowledge; {change}"));
            (last_seq(witmoot), witmoot.result(SURVEY))
        })
        .collect();
    for part in ["vars", "listed", "found", "shared", "recalled", "notes", "chain"] {
        assert_ne!(moments[0].1[part], moments[1].1[part], "{part}");
    }
    let before = witmoot.timeline();
    for (seq, seen) in &moments {
        assert_eq!(&at(witmoot, seq, SURVEY), seen, "at {seq}");
    }
    assert_eq!(witmoot.timeline(), before);
    assert_eq!(witmoot.home().join("past").read_dir().unwrap().count(), 0);
}

#[test]
fn every_kind_of_read_sees_what_it_saw_then() {
    assert_each_moment_reads_as_it_did(&Witmoot::new());
}

#[test]
fn every_kind_of_read_sees_what_it_saw_then_on_postgres() {
    assert_each_moment_reads_as_it_did(&Witmoot::new().with("WITMOOT_STORE", &Cluster::shared().store_url("past")));
}

#[test]
fn ranking_by_meaning_goes_by_the_text_of_then() {
    let witmoot = Witmoot::new().with_model(ENGLISH);
    let recall = "return (await tb.memory.recall({ query: 'Which dog was sick?' })).memories[0].value";
    let items = "['My puppy fell ill', 'Invoices go out monthly'].map((value) => ({ value }))";
    let ids = witmoot.result(&format!("return (await tb.memory.storeMany({{ items: {items} }})).ids"));
    witmoot.result(&format!("await tb.memory.supersede({{ id: {}, value: 'My hound is unwell' }})", ids[0]));
    assert_eq!(witmoot.result(recall), "My hound is unwell");
    assert_eq!(at(&witmoot, "1", recall), "My puppy fell ill");
}

#[test]
fn the_past_cannot_be_changed_and_must_have_happened() {
    let witmoot = Witmoot::new();
    assert_mentions(&witmoot.refused(&["exec", "--at", "1", "-e", "1"]), &["has no store"]);
    witmoot.result("await tb.vars.set({ name: 'a', value: 1 }); await tb.vars.set({ name: 'a', value: 2 })");
    let get = |seq| ["call", "vars.get", r#"{"name":"a"}"#, "--at", seq];
    assert_mentions(&witmoot.ok(&get("1")), &["1"]);
    assert_mentions(&witmoot.refused(&get("0")), &["numbered from 1"]);
    assert_mentions(&witmoot.refused(&get("18446744073709551615")), &["the ledger ends at entry 2"]);
    for (code, what) in [
        ("tb.vars.set({ name: 'a', value: 3 })", "it writes"),
        ("tb.batch([{ op: 'vars.delete', args: { name: 'a' } }])", "it writes"),
        ("tb.files.write({ path: 'a', content: '' })", "reach outside"),
    ] {
        assert_mentions(&witmoot.refused(&["exec", "--at", "1", "-e", code]), &["denied", what, "at entry 1"]);
    }
    witmoot.ok(&["approvals", "require", "vars.get"]);
    assert_mentions(&witmoot.refused(&get("1")), &["denied", "approval"]);
    assert_eq!(last_seq(&witmoot), "2");
}

#[test]
fn redacted_text_stays_redacted_in_the_past() {
    let witmoot = Witmoot::new();
    witmoot.result("await tb.knowledge.entity.create({ type: 'Concept', id: 'one', name: 'The zebra pin' })");
    let look = "return [await tb.knowledge.entity.list({}), await tb.knowledge.search({ query: 'zebra' })]";
    assert_mentions(&at(&witmoot, "1", look)[1].to_string(), &["zebra pin"]);
    witmoot.ok(&["redact", "1"]);
    let seen = at(&witmoot, "1", look);
    assert_mentions(&seen[0].to_string(), &["[redacted]"]);
    assert!(!seen.to_string().contains("zebra pin") && !seen[1].to_string().contains("Concept:one"), "{seen}");
}

#[test]
fn old_records_are_migrated_for_the_run_and_not_in_the_store() {
    let witmoot = Witmoot::new().with_guest("keeper", "");
    let put = |text: &str| witmoot.ok(&["call", "keeper.put", &json!({"key": "a", "text": text}).to_string()]);
    put("first");
    put("second");
    let manifest = format!("data-version = 1\n{}", guest_manifest("keeper").replace("1.0.0", "2.0.0"));
    witmoot.install("keeper", &manifest, "tests/guests/keeper/wit");
    let get = "return tb.keeper.get({ key: 'a' })";
    assert_eq!((at(&witmoot, "1", get), last_seq(&witmoot)), (json!("first+0"), "2".into()));
    assert_eq!(witmoot.result(get), "second+0");
    put("third");
    assert_eq!(["1", "3", "4"].map(|seq| at(&witmoot, seq, get)), ["first+0", "second+0", "third"]);
}
