//! A copy of the fixture's board in `.octoboard`, and the changes that Blackboard or a forger would make to it.

use std::collections::BTreeMap;
use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{fixture, machine};
use crate::harness::Witmoot;

pub(super) const LATER: &str = "2026-12-25T06:00:00.000Z";

pub(super) fn with_old_board() -> Witmoot {
    let witmoot = machine();
    fs::create_dir(witmoot.path(".octoboard")).unwrap();
    witmoot.write(".octoboard/board.db", fs::read(fixture("board/board.db")).unwrap());
    witmoot
}

pub(super) fn open(witmoot: &Witmoot) -> Connection {
    let database = Connection::open(witmoot.path(".octoboard/board.db")).unwrap();
    database
        .execute_batch("DROP TRIGGER IF EXISTS timeline_no_update; DROP TRIGGER IF EXISTS timeline_no_delete")
        .unwrap();
    database
}

pub(super) fn edited(statements: &str) -> Witmoot {
    let witmoot = with_old_board();
    open(&witmoot).execute_batch(statements).unwrap();
    witmoot
}

/// Adds an event as Blackboard does.
pub(super) fn append(database: &Connection, kind: &str, about: Option<(&str, &str)>, summary: &str, payload: Value) {
    let last = "SELECT seq + 1, hash FROM timeline ORDER BY seq DESC LIMIT 1";
    let (seq, prev): (i64, String) = database.query_row(last, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let (table, id) = about.unzip();
    let hashed = json!([seq, LATER, "claude", null, kind, table, id, summary, payload, prev]);
    let (hash, payload) =
        (hex::encode(Sha256::digest(hashed.to_string())), payload.as_object().map(|_| payload.to_string()));
    let insert = "INSERT INTO timeline (id, seq, at, actor, kind, ref_table, ref_id, summary, payload, prev_hash, hash) \
                  VALUES ('event ' || ?1, ?1, ?2, 'claude', ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
    database.execute(insert, (seq, LATER, kind, table, id, summary, payload, prev, &hash)).unwrap();
    database.execute("REPLACE INTO meta VALUES ('head_seq', ?1), ('head_hash', ?2)", (seq.to_string(), hash)).unwrap();
}

/// The report.
#[track_caller]
pub(super) fn migrate(witmoot: &Witmoot) -> Value {
    witmoot.json(&["import", "blackboard", ".octoboard", "--json"])
}

pub(super) fn files(witmoot: &Witmoot) -> BTreeMap<String, Option<Vec<u8>>> {
    let entries = fs::read_dir(witmoot.path(".octoboard")).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).ok())).collect()
}
