//! `import blackboard`, from a board that someone has edited.

use serde_json::json;

use super::old_board::{LATER, append, edited, migrate, open, with_old_board};
use super::*;
use crate::harness::assert_mentions;

const APPROVAL_OF_THE_SECOND: &str = "id LIKE '1d8fe0d3%'";
const REQUEST_FOR_CHANGES: &str = "id LIKE '18c0ff3c%'";

/// The board as it was when the reviewer had just asked for changes.
fn before_the_approval(then: &str) -> Witmoot {
    edited(&format!(
        "DELETE FROM timeline WHERE seq > 24; DELETE FROM signatures; DELETE FROM reviews WHERE {APPROVAL_OF_THE_SECOND};
         REPLACE INTO meta VALUES ('head_seq', '24'), ('head_hash', (SELECT hash FROM timeline WHERE seq = 24)); {then}"
    ))
}

fn approval(id: &str) -> String {
    format!(
        "INSERT INTO reviews VALUES ('{id}', '{SECOND}', 'human', 'reviewer', NULL, 'approved', NULL, '2026-12-25T05:50:00.000Z');"
    )
}

#[test]
fn a_broken_chain_imports_nothing() {
    for (edit, fault) in [
        ("UPDATE timeline SET summary = 'x' WHERE seq = 11", "at event 11: it was changed"),
        ("UPDATE timeline SET payload = replace(payload, 'changes-requested', 'approved')", "at event 24"),
        ("UPDATE timeline SET prev_hash = hash WHERE seq = 5", "at event 5: it does not follow"),
        ("DELETE FROM timeline WHERE seq = 20", "at event 20: it is missing"),
        ("DELETE FROM timeline WHERE seq > 33", "ends at 33"),
        ("DELETE FROM timeline", "ends at 0"),
        ("DROP TABLE timeline", "not Blackboard's"),
    ] {
        let witmoot = edited(edit);
        assert_mentions(&witmoot.refused(&["import", "blackboard", ".octoboard"]), &[fault, "othing was imported"]);
        assert_no_board(&witmoot);
    }
}

#[test]
fn what_is_not_a_board_is_refused() {
    let witmoot = with_old_board();
    assert_mentions(&witmoot.refused(&["import", "blackboard", "src"]), &["src has no board.db"]);
    let whole = std::fs::read(witmoot.path(".octoboard/board.db")).unwrap();
    for bytes in [&whole[..whole.len() / 2], b"some text", b""] {
        witmoot.write(".octoboard/board.db", bytes);
        assert_mentions(&witmoot.refused(&["import", "blackboard", "."]), &["damaged or is not Blackboard's"]);
    }
    assert_no_board(&witmoot);
}

#[test]
fn a_cut_that_blackboard_has_written_over_shows_in_the_signatures_and_the_anchor() {
    let witmoot = edited("DELETE FROM timeline WHERE seq > 34");
    append(&open(&witmoot), "note", None, "as if nothing had happened", json!(null));
    assert_eq!(migrate(&witmoot)["skipped"].to_string().matches("history may have been cut").count(), 2);
    witmoot.refused(&["board", "verify", "--against", &fixture("anchor.json")]);
}

#[test]
fn rows_that_disagree_with_the_timeline_do_not_open_the_gate() {
    for (edit, remark) in [
        (
            format!("UPDATE reviews SET outcome = 'approved' WHERE {REQUEST_FOR_CHANGES}"),
            "not what the timeline recorded",
        ),
        (approval("forged"), "does not account for it, so it is not trusted"),
        (format!("UPDATE reviews SET commit_sha = '{SECOND}' WHERE id LIKE 'f2f5ab58%'"), "is not trusted"),
        ("DELETE FROM attributions; DELETE FROM reviews WHERE outcome <> 'approved'".into(), "its row is gone"),
        ("UPDATE attributions SET created_at = 'never'".into(), "taken from the timeline"),
        ("UPDATE attributions SET id = ' ' || id".into(), "taken from the timeline"),
        ("UPDATE attributions SET actor_type = 'human'".into(), "taken from the timeline"),
    ] {
        let witmoot = before_the_approval(&edit);
        assert_mentions(&migrate(&witmoot).to_string(), &[remark]);
        assert!(held(&witmoot).iter().any(|commit| commit == SECOND), "{edit}");
        assert_eq!(migrate(&witmoot)["added"], 0);
    }
}

#[test]
fn a_rejection_cannot_be_moved_before_the_approval_that_it_revoked() {
    let witmoot = with_old_board();
    let database = open(&witmoot);
    let row = format!("'no', '{FIRST}', 'human', 'claude', NULL, 'rejected', NULL, '2026-12-25T05:00:00.000Z'");
    database.execute_batch(&format!("INSERT INTO reviews VALUES ({row})")).unwrap();
    for (id, outcome) in [("gone", "approved"), ("no", "rejected")] {
        let (summary, payload) =
            (format!("human review of 30fbe70e: {outcome}"), json!({ "commit": FIRST, "outcome": outcome }));
        append(&database, "review", Some(("reviews", id)), &summary, payload);
    }
    drop(database);
    let report = migrate(&witmoot);
    assert_mentions(&report["repaired"].to_string(), &["reviews no", "taken from the timeline"]);
    assert_mentions(&report["skipped"].to_string(), &["reviews gone", "not trusted"]);
    assert_eq!(exported(&witmoot)["reviews"][4]["createdAt"], LATER);
}

#[test]
fn an_approval_under_the_authors_own_name_is_pointed_out() {
    let witmoot = with_old_board();
    let database = open(&witmoot);
    let row = format!("'own', '{FIRST}', 'human', 'claude', NULL, 'approved', NULL, '{LATER}'");
    database.execute_batch(&format!("INSERT INTO reviews VALUES ({row})")).unwrap();
    let payload = json!({ "commit": FIRST, "outcome": "approved" });
    append(&database, "review", Some(("reviews", "own")), "human review of 30fbe70e: approved", payload);
    drop(database);
    assert_mentions(&migrate(&witmoot)["repaired"].to_string(), &["reviews own", "claude is also the AI"]);
}

#[test]
fn approvals_from_bundles_count_only_if_the_timeline_accounts_for_them() {
    for (recorded, verified, is_trusted) in [(1, json!(null), true), (2, json!(true), false), (1, json!(false), false)]
    {
        let witmoot = before_the_approval(&approval("pulled"));
        let counts =
            json!({ "attributions": 0, "reviews": recorded, "sessions": 0, "decisions": 0, "verified": verified });
        append(&open(&witmoot), "import", None, "imported bundle", counts);
        let remark = if is_trusted { "only their number could be checked" } else { "import or pull that again" };
        assert_mentions(&migrate(&witmoot).to_string(), &[remark]);
        assert_eq!(held(&witmoot).is_empty(), is_trusted);
    }
}
