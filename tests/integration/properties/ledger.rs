//! Any history is kept as it happened and verifies, and any edit to it is found.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use rusqlite::Connection;
use serde_json::json;

use super::for_any;
use crate::harness::Witmoot;

/// Each column that the chain covers, by table.
const COVERED: [(&str, &str); 7] = [
    ("entries", "body"),
    ("entries", "hash"),
    ("entries", "summary"),
    ("entries", "salt"),
    ("versions", "body"),
    ("versions", "key"),
    ("versions", "salt"),
];

/// Sets or deletes some variables, and then perhaps fails.
#[derive(Debug)]
struct Batch {
    changes: Vec<(u8, bool)>,
    fails: bool,
}

fn history() -> impl Strategy<Value = Vec<Batch>> {
    let batch = (vec((0..5u8, prop::bool::weighted(0.7)), 1..4), prop::bool::weighted(0.2));
    vec(batch.prop_map(|(changes, fails)| Batch { changes, fails }), 0..30)
}

/// Plays it against a model, and gives the number of entries.
fn play(witmoot: &Witmoot, history: &[Batch]) -> usize {
    let (mut model, mut entries, mut batches) = (BTreeMap::from([("first".to_owned(), json!(0))]), 1, Vec::new());
    for (number, Batch { changes, fails }) in history.iter().enumerate() {
        let (mut after, mut has_changed, mut calls) = (model.clone(), false, Vec::new());
        for (place, (name, is_set)) in changes.iter().enumerate() {
            let (name, value) = (format!("v{name}"), json!(format!("value {number}.{place} é")));
            calls.push(match is_set {
                true => json!({"op": "vars.set", "args": {"name": name, "value": value}}),
                false => json!({"op": "vars.delete", "args": {"name": name}}),
            });
            has_changed |= if *is_set { after.insert(name, value) } else { after.remove(&name) }.is_some() || *is_set;
        }
        if *fails {
            calls.push(json!({"op": "thought.forward", "args": {"content": ""}}));
        } else {
            (model, entries) = (after, entries + usize::from(has_changed));
        }
        batches.push(calls);
    }
    let outcome = witmoot.result(&format!(
        "const [failed, kept] = [[], {{}}];
        await tb.vars.set('first', 0);
        for (const calls of {}) failed.push(await tb.batch(calls).then(() => false, () => true));
        for (const {{ name }} of (await tb.vars.list()).vars) kept[name] = await tb.vars.get(name);
        [failed, kept]",
        json!(batches)
    ));
    assert_eq!(outcome, json!([history.iter().map(|batch| batch.fails).collect::<Vec<_>>(), model]));
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], entries);
    entries
}

#[test]
fn any_history_verifies_after_any_redactions_and_a_restore() {
    for_any(8, (history(), vec(any::<Index>(), 0..3)), |(history, redactions)| {
        let witmoot = Witmoot::new();
        let entries = play(&witmoot, &history);
        let redacted: std::collections::BTreeSet<_> = redactions.iter().map(|it| 1 + it.index(entries)).collect();
        for seq in &redacted {
            witmoot.ok(&["redact", &seq.to_string()]);
        }
        witmoot.ok(&["backup", "copy.db"]);
        witmoot.ok(&["restore", "copy.db"]);
        assert_eq!(witmoot.json(&["verify", "--json"])["entries"], entries + redacted.len() + 1);
    });
}

#[test]
fn any_changed_bit_is_found() {
    for_any(6, (history(), vec(any::<(Index, Index)>(), COVERED.len())), |(history, edits)| {
        let witmoot = Witmoot::new();
        play(&witmoot, &history);
        let database = Connection::open(witmoot.store().join("store.db")).unwrap();
        for ((table, column), (row, place)) in COVERED.into_iter().zip(edits) {
            let query = format!("SELECT rowid, CAST({column} AS BLOB) FROM {table} WHERE length({column}) > 0");
            let mut query = database.prepare(&query).unwrap();
            let rows: Vec<(i64, Vec<u8>)> =
                query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
            let (id, original) = row.get(&rows);
            let kind = if column == "salt" { "BLOB" } else { "TEXT" };
            let update = format!("UPDATE {table} SET {column} = CAST(? AS {kind}) WHERE rowid = {id}");
            let mut edited = original.clone();
            *place.get_mut(&mut edited) ^= 1;
            database.execute(&update, [edited]).unwrap();
            assert!(!witmoot.run(&["verify"]).succeeded, "{table}.{column} of {id}");
            database.execute(&update, [original]).unwrap();
            witmoot.ok(&["verify"]);
        }
    });
}
