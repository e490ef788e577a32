//! Records that were tampered with, and anchors.

use std::fs;

use rusqlite::Connection;
use serde_json::json;

use super::{PARSER, Repo};
use crate::harness::{assert_mentions, repository};

impl Repo {
    fn tamper(&self, sql: &str) {
        let database = Connection::open(self.witmoot.store().join("store.db")).unwrap();
        database.execute_batch(sql).unwrap();
        assert_ne!(database.total_changes(), 0, "{sql}");
    }

    fn note(&self, text: &str) {
        self.call("note", json!({"text": text}));
    }

    #[track_caller]
    fn anchor_status(&self, against: &str) -> String {
        let verified = self.call("gate.verify", json!({"against": against}));
        assert_eq!(verified["ok"], verified["anchor"]["status"] == "ok" && verified["chain"]["ok"] == true);
        verified["anchor"]["status"].as_str().unwrap().into()
    }
}

#[test]
fn an_edited_or_deleted_record_fails_every_check_and_the_anchor() {
    let ours = "collection IN (SELECT id FROM collections WHERE name IN ('board/attributions', 'board/reviews'))";
    for sql in [
        "UPDATE versions SET body = replace(body, 'rejected', 'approved')".to_owned(),
        format!("UPDATE versions SET body = 'nonsense' WHERE {ours}"),
        format!("DELETE FROM index_rows WHERE {ours}"),
        ["index_rows", "records", "versions"].map(|table| format!("DELETE FROM {table} WHERE {ours};")).concat(),
    ] {
        let repo = Repo::new();
        repo.ai_commit("parser.js", PARSER);
        repo.review("HEAD", "ada", "rejected");
        let anchor = repo.call("gate.anchor", json!({})).to_string();
        assert_eq!(repo.anchor_status(&anchor), "ok");
        repo.tamper(&sql);
        for policy in [json!({}), json!({"range": "main..HEAD", "requireHumanReview": true})] {
            assert_eq!(repo.violations(policy), ["chain-broken -"], "{sql}");
        }
        assert_eq!(repo.anchor_status(&anchor), "altered", "{sql}");
    }
}

#[test]
fn a_cut_tail_stays_caught_after_the_next_write() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    let (database, earlier) = (repo.witmoot.store().join("store.db"), repo.witmoot.path("../earlier.db"));
    Connection::open(&database).unwrap().execute("VACUUM INTO ?", [earlier.to_str()]).unwrap();
    repo.review("HEAD", "ada", "rejected");
    let anchor = repo.call("gate.anchor", json!({})).to_string();
    for ending in ["db-wal", "db-shm"] {
        fs::remove_file(database.with_extension(ending)).ok();
    }
    fs::copy(earlier, database).unwrap();

    assert_eq!(repo.violations(json!({})), ["chain-broken -"]);
    assert_eq!(repo.anchor_status(&anchor), "truncated");
    repo.witmoot.run(&["call", "board.note", r#"{"text":"Covering up."}"#]);
    assert_eq!(repo.violations(json!({})), ["chain-broken -"]);
    assert_ne!(repo.anchor_status(&anchor), "ok");
}

#[test]
fn an_anchor_exposes_a_board_that_was_replaced_whole() {
    let (repo, other) = (Repo::new(), Repo::new());
    repo.note("The truth.");
    let anchor = repo.call("gate.anchor", json!({}));
    let plain = format!("1:{}", anchor["hash"].as_str().unwrap());
    repo.note("More.");
    other.note("Another story.");
    assert_eq!([repo.anchor_status(&plain), other.anchor_status(&plain)], ["ok", "altered"]);
    assert_eq!(repo.anchor_status(&format!("\u{FEFF}{anchor:#}\r\n")), "ok");
    for unreadable in ["", "1:abc", "{}", "anchor.json", &plain.replacen('1', "0", 1)] {
        assert_mentions(&repo.refused("gate.verify", json!({"against": unreadable})), &["not an anchor"]);
    }
    assert_mentions(&repo.refused("gate.verify", json!({"against": "git-note"})), &["No git note"]);
}

#[test]
fn blackboards_anchor_holds_for_its_imported_board_even_if_that_is_renumbered() {
    let fixture = repository().join("tests/fixtures/blackboard");
    let anchor = fs::read_to_string(fixture.join("anchor.json")).unwrap();
    for has_events in [false, true] {
        let repo = Repo::new();
        has_events.then(|| repo.note("Before the import."));
        fs::create_dir(repo.witmoot.path("../old")).unwrap();
        fs::copy(fixture.join("board/board.db"), repo.witmoot.path("../old/board.db")).unwrap();
        repo.witmoot.ok(&["import", "blackboard", "../old"]);
        assert_eq!(repo.anchor_status(&anchor), "ok");
        assert_eq!(repo.anchor_status(&anchor.replace("36,", "35,")), "altered");
    }
}

#[test]
fn a_link_note_and_anchors_on_one_commit_all_survive() {
    let repo = Repo::new();
    let commit = repo.commit("parser.js", PARSER);
    let link = json!({"agent": "claude", "via": {"cli": "claude-code", "model": "opus"}});
    repo.call("git.linkWithNote", link.clone());
    let anchor = repo.call("gate.anchorInNote", json!({}));
    repo.call("git.linkWithNote", link);
    let note = format!(
        "blackboard: produced by claude-code (opus), session n/a\nblackboard-anchor 1:{}",
        anchor["hash"].as_str().unwrap()
    );
    assert_eq!(repo.git(&["notes", "--ref=blackboard", "show", &commit]), note);
    assert_eq!(repo.call("git.explain", json!({}))["note"], note);
    assert_mentions(&json!(repo.witmoot.timeline()).to_string(), &[&format!("Adding to the git note of {commit}")]);
    repo.commit("later.txt", "Later.\n");
    assert_eq!(repo.anchor_status("git-note"), "ok");

    let replaced = Repo { witmoot: repo.witmoot.with("WITMOOT_PROJECT", "replaced") };
    replaced.git(&["reset", "--hard", &commit]);
    replaced.note("Another story.");
    replaced.call("gate.anchorInNote", json!({}));
    assert_eq!(replaced.anchor_status("git-note"), "altered");
}

#[test]
fn verifying_while_another_agent_writes_finds_nothing_wrong() {
    let repo = Repo::new();
    repo.note("First.");
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (0..40).for_each(|_| repo.note("Busy.")));
        loop {
            assert_eq!(repo.call("gate.verify", json!({}))["ok"], true);
            if writer.is_finished() {
                break;
            }
        }
    });
}
