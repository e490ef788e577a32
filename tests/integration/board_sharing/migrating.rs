//! `import blackboard`, from a board that is sound.

use serde_json::{Value, json};

use super::old_board::{LATER, append, edited, files, migrate, open, with_old_board};
use super::*;
use crate::harness::assert_mentions;

/// The rows of the fixture's tables, but for those that are part of another record.
const ROWS: u64 = 65;

fn events(witmoot: &Witmoot) -> Vec<Value> {
    serde_json::from_value(call(witmoot, "since", json!({ "afterSeq": 0, "limit": 1000 }))["events"].take()).unwrap()
}

#[track_caller]
fn assert_the_old_anchor_holds(witmoot: &Witmoot, signed_through: u64) {
    let verified = witmoot.json(&["board", "verify", "--against", &fixture("anchor.json"), "--json"]);
    assert_eq!(verified["anchor"]["status"], "ok");
    assert_eq!(verified["trust"]["signedThrough"], signed_through);
    assert_eq!(verified["trust"]["signatures"].as_array().unwrap().len(), 3);
}

/// Each column of each row has the value that `operation` lists.
#[track_caller]
fn assert_table(witmoot: &Witmoot, table: &str, listed: &[Value]) {
    let database = open(witmoot);
    let mut statement = database.prepare(&format!("SELECT * FROM {table}")).unwrap();
    let columns: Vec<_> = statement.column_names().map(|name| name.replace('_', "")).collect();
    let (mut rows, mut count) = (statement.query([]).unwrap(), 0);
    while let Some(row) = rows.next().unwrap() {
        let id: String = row.get("id").unwrap();
        let record = listed.iter().find(|record| record["id"] == id).unwrap().as_object().unwrap();
        for (index, column) in columns.iter().enumerate() {
            let theirs = row
                .get::<_, Option<String>>(index)
                .unwrap_or_else(|_| Some(row.get_unwrap::<_, i64>(index).to_string()));
            let ours = record.iter().find(|(field, _)| field.eq_ignore_ascii_case(column)).unwrap().1;
            let ours = (!ours.is_null()).then(|| ours.as_str().map_or_else(|| ours.to_string(), str::to_owned));
            assert_eq!(ours, theirs, "{table}.{column}");
        }
        count += 1;
    }
    assert_eq!(listed.len(), count, "{table}");
}

#[test]
fn every_table_arrives_with_its_ids_and_times() {
    let witmoot = with_old_board();
    let report = migrate(&witmoot);
    assert_eq!([&report["added"], &report["repaired"], &report["skipped"]], [&json!(ROWS), &json!([]), &json!([])]);

    let listed = |operation: &str, field: &str, arguments: Value| -> Vec<Value> {
        serde_json::from_value(call(&witmoot, operation, arguments)[field].take()).unwrap()
    };
    for (table, operation, field) in [
        ("agents", "agents", "agents"),
        ("sessions", "session.list", "sessions"),
        ("decisions", "decision.list", "decisions"),
        ("evidence", "evidence.list", "evidence"),
        ("files_changed", "file.list", "files"),
        ("risks", "risk.list", "risks"),
    ] {
        assert_table(&witmoot, table, &listed(operation, field, json!({})));
    }
    for table in ["messages", "handoffs"] {
        assert_table(&witmoot, table, &listed("message.inbox", table, json!({ "agent": "codex" })));
    }
    let cards = listed("task.list", "cards", json!({}));
    assert_table(&witmoot, "tasks", &cards.iter().map(|card| card["task"].clone()).collect::<Vec<_>>());
    assert_eq!(call(&witmoot, "task.get", json!({ "ref": "1" }))["assignees"], json!(["codex"]));
    assert_mentions(&witmoot.ok(&["board", "import", &fixture("bundle.signed.json")]), &[NOTHING]);

    let events = events(&witmoot);
    assert_eq!(events.len(), 36);
    assert_eq!(events[10]["summary"], "escapes: \" \\ / tab\t nl\n ctl\u{1} del\u{7f} ls\u{2028} 中文 🐙");
    assert_eq!(events[10]["at"], "2026-12-25T05:48:52.445Z");
    assert_eq!([&events[16]["summary"], &events[16]["payload"]], [&json!("[redacted: PII]"), &Value::Null]);
    assert_the_old_anchor_holds(&witmoot, 36);
    witmoot.ok(&["board", "verify", "--against", &format!("36:{}", events[35]["importedHash"].as_str().unwrap())]);
    witmoot.refused(&["board", "verify", "--against", &format!("36:{}", "0".repeat(64))]);

    git(&witmoot, &["commit", "--quiet", "--amend", "--message", "reworded"]);
    assert_eq!(held_by(&witmoot, json!({ "range": "main..HEAD", "requireAttribution": true })), [""; 0]);
    assert_eq!(held(&witmoot), [""; 0]);
}

#[test]
fn the_source_is_read_with_its_log_and_never_touched() {
    let witmoot = with_old_board();
    std::fs::create_dir(witmoot.path(".octoboard/keys")).unwrap();
    witmoot.write(".octoboard/keys/session.key", "a private key");
    let running = open(&witmoot);
    append(&running, "note", None, "only in the log", Value::Null);
    running.execute_batch("INSERT INTO current_sessions VALUES ('claude', 'x'); CREATE TABLE extra (x)").unwrap();
    let before = files(&witmoot);
    assert!(before.contains_key("board.db-wal"));

    let report = witmoot.ok(&["import", "blackboard"]);
    assert_mentions(&report, &["keys/: Private keys are never copied", "current_sessions: ", "extra: "]);
    assert!(files(&witmoot) == before);
    assert_eq!(events(&witmoot)[36]["summary"], "only in the log");
}

#[test]
fn a_second_import_adds_only_what_is_new_and_undoes_nothing() {
    let witmoot = with_old_board();
    let notice = || witmoot.run(&["board", "tasks"]).stderr;
    assert_mentions(&notice(), &["has not been imported", "witmoot import blackboard "]);
    migrate(&witmoot);
    assert_eq!(notice(), "");
    witmoot.ok(&["board", "redact", "11"]);
    witmoot.ok(&["board", "prune", "--before", LATER]);
    let report = migrate(&witmoot);
    assert_eq!([&report["added"], &report["present"]], [0, ROWS]);
    assert_eq!(call(&witmoot, "message.inbox", json!({ "agent": "codex" }))["messages"], json!([]));

    let database = open(&witmoot);
    append(&database, "redaction", Some(("timeline", "28")), "redacted #28", json!({ "seq": 28 }));
    drop(database);
    assert_mentions(&notice(), &["has changed since it was imported"]);
    let report = migrate(&witmoot);
    assert_eq!(report["added"], 1);
    assert_mentions(&report["skipped"].to_string(), &["witmoot board redact 28"]);
    assert_eq!(notice(), "");
    assert_eq!(events(&witmoot)[10]["summary"], "[redacted]");
}

#[test]
fn on_a_board_with_events_the_old_ones_follow() {
    let witmoot = with_old_board();
    witmoot.ok(&["board", "note", "here first"]);
    witmoot.ok(&["board", "task", "add", "mine"]);
    assert_mentions(&migrate(&witmoot)["repaired"].to_string(), &["timeline #1", "now #3"]);

    let events = events(&witmoot);
    assert_eq!(events[18]["summary"], "[redacted: PII]");
    assert_eq!([&events[19]["summary"], &events[19]["refId"]], ["redacted #19: PII", "19"]);
    assert_eq!(call(&witmoot, "task.list", json!({}))["cards"].as_array().unwrap().len(), 3);
    assert_the_old_anchor_holds(&witmoot, 38);
    assert_eq!(held(&witmoot), [""; 0]);
}

#[test]
fn redacted_text_stays_behind() {
    let witmoot = with_old_board().with("WITMOOT_PROJECT", "_default");
    let database = open(&witmoot);
    append(&database, "redaction", Some(("timeline", "28")), "redacted #28: a hidden reason", json!({ "seq": 28 }));
    let rows =
        "(1, NULL), (11, NULL), (13, NULL), (15, NULL), (19, NULL), (22, NULL), (28, 'a hidden reason'), (37, NULL)";
    database
        .execute_batch(&format!("INSERT INTO redactions SELECT *, 'claude', '{LATER}' FROM (VALUES {rows})"))
        .unwrap();
    // Its event still says that it was redacted.
    database.execute_batch("DELETE FROM redactions WHERE seq = 17").unwrap();
    database.execute_batch("UPDATE messages SET body = 'FAKE-SECRET' WHERE to_agent IS NULL").unwrap();
    database.execute_batch("UPDATE sessions SET repository = 'https://a:FAKE-TOKEN@example.invalid/x'").unwrap();
    drop(database);
    migrate(&witmoot);

    assert!(!witmoot.files_holding("Deny by default").is_empty());
    for hidden in [
        "token parser",
        "escapes",
        "Parse once",
        "fewer copies",
        "Old clients",
        "Keep v1 tokens",
        "Parser is ready",
        "tests pass",
        "a hidden reason",
        "FAKE-",
    ] {
        assert!(witmoot.files_holding(hidden).is_empty(), "{hidden}");
    }
    assert_eq!(held(&witmoot), [""; 0]);
}

#[test]
fn an_older_schema_and_odd_values_are_taken() {
    let witmoot = edited(
        "CREATE TABLE old AS SELECT id, key, title, 'WIP' AS status, created_at, updated_at FROM tasks;
         DROP TABLE tasks; ALTER TABLE old RENAME TO tasks;
         DROP TABLE task_assignees; DROP TABLE signatures; DROP TABLE redactions; DROP TABLE meta;
         DROP TABLE current_sessions; ALTER TABLE sessions DROP COLUMN public_key; ALTER TABLE evidence DROP COLUMN sha256;
         UPDATE risks SET severity = 'critical'; UPDATE handoffs SET open_questions = 'not JSON';
         UPDATE messages SET created_at = 'noon' WHERE body LIKE 'Try%'",
    );
    let report = migrate(&witmoot);
    assert_mentions(&report["repaired"].to_string(), &["no head", r#"\"WIP\" was taken as open"#, "taken as high"]);
    assert_eq!(report["skipped"][0]["reason"], "Its createdAt is not a time.");
    assert_eq!(report["added"], ROWS - 4);
    assert_eq!(call(&witmoot, "task.get", json!({ "ref": "2" }))["task"]["key"], "docs");
}

#[test]
fn a_board_that_a_variable_names_is_found_again_after_the_import() {
    for (dir, holds_the_store) in [(".octoboard", false), ("../elsewhere", true)] {
        let witmoot = with_old_board().with("OCTOBOARD_DIR", dir);
        std::fs::rename(witmoot.path(".octoboard"), witmoot.path(dir)).unwrap();
        let old = || std::fs::read(witmoot.path(dir).join("board.db")).unwrap();
        let before = old();
        assert_mentions(&witmoot.run(&["board", "tasks"]).stderr, &["has not been imported", " --board "]);
        witmoot.ok(&["import", "blackboard"]);

        let checked = witmoot.run(&["board", "check", "--range", "main..HEAD", "--require-attribution"]);
        assert!(checked.succeeded && !checked.stderr.contains("imported"), "{checked:?}");
        assert!(old() == before);
        assert_eq!(std::fs::read_dir(witmoot.path(dir)).unwrap().count() > 1, holds_the_store);
    }
}
