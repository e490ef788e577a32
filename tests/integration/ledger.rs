//! Verification, redaction and backups, through the commands.

use rusqlite::Connection;
use serde_json::json;
use witmoot_catalog::digest;

use crate::harness::{Witmoot, assert_mentions};

fn with_thoughts(count: u32) -> Witmoot {
    let witmoot = Witmoot::new();
    think(&witmoot, count);
    witmoot
}

fn think(witmoot: &Witmoot, count: u32) {
    let thought = "{ content: `Step ${n} builds on S1`, thoughtType: 'finding' }";
    witmoot.result(&format!("for (let n = 0; n < {count}; n++) await tb.thought.forward({thought})"));
}

fn database(witmoot: &Witmoot) -> Connection {
    Connection::open(witmoot.store().join("store.db")).unwrap()
}

#[test]
fn the_chain_can_be_checked_from_its_documentation_alone() {
    let witmoot = with_thoughts(3);
    let database = database(&witmoot);
    let mut previous = "0".repeat(64);
    for (seq, shown) in (1i64..).zip(witmoot.timeline()) {
        let row =
            database.query_row("SELECT body, salt, summary FROM entries WHERE seq = ?", [seq], |row| row.try_into());
        let (body, salt, summary): (String, Vec<u8>, String) = row.unwrap();
        assert_eq!((&shown["seq"], &shown["prev"]), (&json!(seq), &json!(previous)));
        assert_eq!(shown["summaryHash"], digest(&[salt, summary.into_bytes()].concat()));
        for (position, change) in (0..).zip(shown["changes"].as_array().unwrap()) {
            let row =
                database.query_row("SELECT salt, body FROM versions WHERE id = ?", [seq << 20 | position], |row| {
                    row.try_into()
                });
            let (salt, body): (Vec<u8>, String) = row.unwrap();
            assert_eq!(change["hash"], digest(&[salt, body.into_bytes()].concat()));
        }
        previous = digest(body.as_bytes());
    }
    let report = witmoot.json(&["verify", "--json"]);
    assert_eq!((&report["head"], &report["checkpoint"], &report["ok"]), (&json!(previous), &json!(3), &json!(true)));
}

#[test]
fn tampering_fails_verification_also_after_further_writes() {
    let cut_tail = "DELETE FROM entries WHERE seq = 5; DELETE FROM records WHERE origin >> 20 = 5;
        UPDATE records SET version = version - (1 << 20) WHERE version >> 20 = 5; DELETE FROM versions WHERE id >> 20 = 5";
    let thoughts = "(SELECT id FROM collections WHERE name = 'thought/thoughts')";
    for (edit, expected) in [
        ("UPDATE versions SET body = replace(body, 'Step 2', 'Step 9')", "of entry 3 has been edited"),
        (
            "UPDATE versions SET body = replace(body, 'Step 2', '[redacted]'), redacted = 1 WHERE body LIKE '%Step 2%'",
            "has been edited",
        ),
        ("UPDATE versions SET key = key || 'x' WHERE id = 2 << 20", "added, removed or moved"),
        ("DELETE FROM versions WHERE id = 2 << 20", "added, removed or moved"),
        ("INSERT INTO versions VALUES (99 << 20, 1, 'k', 0, x'00', '{}')", "records that no entry wrote"),
        (
            "UPDATE entries SET body = replace(body, 'thought.forward', 'thought.branch') WHERE seq = 2",
            "entry 2 has been edited",
        ),
        ("UPDATE entries SET summary = 'Nothing to see' WHERE seq = 2", "summary of entry 2"),
        ("UPDATE entries SET summary = NULL, salt = NULL WHERE seq = 2", "summary of entry 2"),
        ("DELETE FROM entries WHERE seq = 2", "entry 2 is missing"),
        ("DELETE FROM records WHERE origin >> 20 = 2", "which entry 2 wrote, is missing"),
        (
            &format!(
                "UPDATE records SET version = version + (1 << 20) WHERE origin >> 20 = 2 AND collection = {thoughts}"
            ),
            "not the version",
        ),
        (
            "DELETE FROM index_rows WHERE key IN (SELECT key FROM records WHERE origin >> 20 = 2)",
            "indexes of `thought/thoughts`",
        ),
        (cut_tail, "cut short or rewritten"),
    ] {
        let witmoot = with_thoughts(5);
        witmoot.ok(&["verify"]);
        database(&witmoot).execute_batch(edit).unwrap();
        assert_mentions(&witmoot.refused(&["verify"]), &[expected]);
        think(&witmoot, 3);
        assert_mentions(&witmoot.refused(&["verify", "--adopt"]), &[expected]);
    }
}

#[test]
fn an_entry_rewritten_with_its_hash_breaks_the_chain() {
    for (seq, expected) in [(2, "not the one that entry 3 followed"), (3, "cut short or rewritten")] {
        let witmoot = with_thoughts(3);
        let database = database(&witmoot);
        let body: String =
            database.query_row("SELECT body FROM entries WHERE seq = ?", [seq], |row| row.get(0)).unwrap();
        let forged = body.replace("\"authenticated\":false", "\"authenticated\":true");
        database
            .execute("UPDATE entries SET body = ?, hash = ? WHERE seq = ?", (&forged, digest(forged.as_bytes()), seq))
            .unwrap();
        assert_mentions(&witmoot.refused(&["verify"]), &[expected]);
    }
}

#[test]
fn a_text_index_that_hides_a_record_is_found_and_can_be_rebuilt() {
    let witmoot = with_thoughts(3);
    assert_eq!(witmoot.result("(await tb.thought.session.search({ query: 'builds' })).thoughts.length"), 3);
    let database = database(&witmoot);
    let id: i64 =
        database.query_row("SELECT id FROM collections WHERE name = 'thought/thoughts'", [], |row| row.get(0)).unwrap();
    database
        .execute(
            &format!("DELETE FROM text_{id} WHERE rowid = (SELECT max(origin) FROM records WHERE collection = {id})"),
            [],
        )
        .unwrap();
    assert_mentions(&witmoot.refused(&["verify"]), &["--reindex"]);
    witmoot.ok(&["verify", "--reindex"]);
}

#[test]
fn a_checkpoint_that_is_missing_or_forged_fails_closed() {
    let witmoot = with_thoughts(2);
    let files = std::fs::read_dir(witmoot.home().join("checkpoints")).unwrap().map(|entry| entry.unwrap().path());
    let checkpoint = files.into_iter().find(|file| file.extension().unwrap() == "json").unwrap();
    std::fs::write(&checkpoint, std::fs::read_to_string(&checkpoint).unwrap().replace("\"seq\":2", "\"seq\":0"))
        .unwrap();
    assert_mentions(&witmoot.refused(&["verify"]), &["not signed by this host's key"]);

    std::fs::remove_file(checkpoint).unwrap();
    think(&witmoot, 1);
    assert_mentions(&witmoot.refused(&["verify"]), &["no checkpoint", "--adopt"]);
    witmoot.ok(&["verify", "--adopt"]);
    assert_eq!(witmoot.timeline()[3]["operations"][0]["name"], "witmoot.adopt");
}

#[test]
fn a_store_that_is_absent_or_newer_is_refused() {
    let witmoot = Witmoot::new();
    assert_mentions(&witmoot.refused(&["verify"]), &["has no store"]);
    think(&witmoot, 1);
    database(&witmoot).pragma_update(None, "user_version", 2).unwrap();
    for command in [&["verify"][..], &["timeline"], &["call", "thought.forward", r#"{"content": "x"}"#]] {
        assert_mentions(&witmoot.refused(command), &["format 2", "upgrade Witmoot"]);
    }
}

#[test]
fn redacted_text_is_in_no_file_while_another_process_has_the_store_open() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["init", "--project", "_default"]);
    // While it is open, the write-ahead log outlives each command.
    let other = database(&witmoot);
    other.query_row("SELECT count(*) FROM entries", [], |_| Ok(())).unwrap();
    witmoot.result(
        "await tb.thought.forward({ content: 'The password is xyzzyplugh. 密码是芝麻开门', sessionTags: ['qwfpgj'] })",
    );
    think(&witmoot, 300);
    let secrets = ["xyzzyplugh", "芝麻", "qwfpgj"];
    let holding = || {
        // Read by another process: closing a database file here would drop this one's locks on it.
        let grep =
            |secret| std::process::Command::new("grep").args(["-rq", secret]).arg(witmoot.home()).status().unwrap();
        secrets.map(|secret| grep(secret).success())
    };
    assert_eq!(holding(), [true; 3]);

    witmoot.ok(&["redact", "1", "--reason", "a password"]);
    assert_eq!(holding(), [false; 3]);
    assert_eq!(witmoot.json(&["verify", "--json"])["redactions"], 1);
    let timeline = witmoot.timeline();
    assert_eq!(
        (&timeline[0]["summary"], &timeline[301]["summary"]),
        (&json!(null), &json!("Redacted entry 1: a password"))
    );
    let thoughts = &witmoot.json(&["call", "thought.session.get", r#"{"limit": 2}"#])["thoughts"];
    assert_eq!(
        (&thoughts[0]["content"], &thoughts[1]["content"]),
        (&json!("[redacted]"), &json!("Step 0 builds on S1"))
    );

    assert_mentions(&witmoot.refused(&["redact", "999"]), &["no entry 999"]);
    other.execute("UPDATE versions SET body = replace(body, '[redacted]', 'Forged') WHERE redacted", []).unwrap();
    assert_mentions(&witmoot.refused(&["verify"]), &["of entry 1 has been edited"]);
}

#[test]
fn redaction_does_not_vouch_for_an_edited_record() {
    let witmoot = with_thoughts(3);
    database(&witmoot)
        .execute("UPDATE versions SET body = replace(body, 'finding', 'question') WHERE body LIKE '%Step 1%'", [])
        .unwrap();
    assert_mentions(&witmoot.refused(&["redact", "2"]), &["tampered"]);
}

#[test]
fn a_backup_restores_here_or_elsewhere_and_loses_nothing() {
    let witmoot = with_thoughts(2);
    witmoot.ok(&["backup", "two.db"]);
    assert_mentions(&witmoot.refused(&["backup", "two.db"]), &["already exists"]);
    think(&witmoot, 3);

    witmoot.ok(&["restore", "two.db", "--project", "copy"]);
    witmoot.ok(&["call", "thought.forward", r#"{"content": "Only in the copy"}"#, "--project", "copy"]);
    assert_eq!(witmoot.json(&["verify", "--json", "--project", "copy"])["entries"], 4);
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 5);

    let restored = witmoot.ok(&["restore", "two.db"]);
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 3);
    assert_eq!(witmoot.json(&["call", "thought.forward", r#"{"content": "Again"}"#])["number"], 3);
    witmoot.ok(&["restore", restored.trim_end().rsplit_once(" is now in ").unwrap().1]);
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 6);
}

#[test]
fn a_bad_backup_changes_nothing_and_a_ruined_store_can_be_restored() {
    let witmoot = with_thoughts(2);
    witmoot.ok(&["backup", "good.db"]);
    let good = std::fs::read(witmoot.path("good.db")).unwrap();
    witmoot.write("edited.db", &good);
    Connection::open(witmoot.path("edited.db")).unwrap().execute("DELETE FROM entries WHERE seq = 1", []).unwrap();
    witmoot.write("cut.db", &good[..good.len() / 2]);
    witmoot.write("empty.db", "");
    witmoot.write("text.db", "not a database");
    for file in ["edited.db", "cut.db", "empty.db", "text.db"] {
        assert_mentions(&witmoot.refused(&["restore", file]), &[file, "nothing changed"]);
    }
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 2);

    std::fs::write(witmoot.store().join("store.db"), vec![7; 9000]).unwrap();
    assert_mentions(&witmoot.refused(&["verify"]), &["witmoot restore"]);
    witmoot.ok(&["restore", "good.db"]);
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 3);
}

#[test]
fn the_timeline_pages_and_keeps_agents_text_off_the_terminal_controls() {
    let witmoot = with_thoughts(60);
    let numbers = |args: &[&str]| {
        let entries = witmoot.json(&[&["timeline", "--json"], args].concat());
        entries.as_array().unwrap().iter().map(|entry| entry["seq"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!((numbers(&["--limit", "2"]), numbers(&["--after", "3", "--limit", "2"])), (vec![59, 60], vec![4, 5]));
    witmoot.result(r"await tb.thought.forward({ content: '\x1b[2Jgone\n62 forged' })");
    let shown = witmoot.ok(&["timeline"]);
    assert_eq!((shown.lines().count(), shown.contains('\x1b')), (50, false));
}

#[test]
fn a_store_that_was_emptied_or_replaced_fails_until_it_is_adopted() {
    for lose in [|file| std::fs::write(file, ""), std::fs::remove_file] {
        let witmoot = with_thoughts(2);
        lose(witmoot.store().join("store.db")).unwrap();
        assert_mentions(&witmoot.refused(&["verify"]), &["has no store"]);
        think(&witmoot, 3);
        assert_mentions(&witmoot.refused(&["verify"]), &["taken the place of one that had 2 entries"]);
        witmoot.ok(&["verify", "--adopt"]);
    }
}

#[test]
fn a_copy_of_a_project_goes_its_own_way() {
    let witmoot = with_thoughts(2);
    let copy = witmoot.home().join("projects/copy");
    std::fs::create_dir(&copy).unwrap();
    std::fs::copy(witmoot.store().join("store.db"), copy.join("store.db")).unwrap();
    witmoot.ok(&["call", "thought.forward", r#"{"content": "Only in the copy"}"#, "--project", "copy"]);
    think(&witmoot, 2);
    assert_eq!(witmoot.json(&["verify", "--json", "--project", "copy"])["checkpoint"], 3);
    witmoot.ok(&["project", "remove", "copy", "--yes"]);
    assert_eq!(witmoot.json(&["verify", "--json"])["checkpoint"], 4);
}

#[test]
fn an_edited_definition_cannot_shield_text_from_redaction() {
    let witmoot = with_thoughts(3);
    witmoot.ok(&["backup", "before.db"]);
    let edit =
        r#"UPDATE collections SET definition = replace(definition, '"structural":["', '"structural":["content","')"#;
    assert!(database(&witmoot).execute(edit, []).unwrap() > 0);
    witmoot.ok(&["redact", "2"]);
    assert_eq!(witmoot.files_holding("Step 1"), [""; 0].map(std::path::PathBuf::from));
    assert_mentions(&witmoot.ok(&["redact", "2"]), &["redacted already"]);
    assert_mentions(&witmoot.run(&["restore", "before.db"]).stderr, &["older than 1 redaction"]);
}
