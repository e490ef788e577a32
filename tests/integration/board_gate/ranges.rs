//! What the gate looks at, and that it fails when it cannot see.

use serde_json::json;

use super::{PARSER, POLICY, Repo, each};
use crate::harness::assert_mentions;

#[test]
fn a_range_that_does_not_resolve_is_an_error() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    let absent = format!("{}..HEAD", "0".repeat(40));
    for range in ["mian..HEAD", "main..HAED", &absent, "HEAD^{tree}", "HEAD^{tree}..HEAD", "^main", "parser.js"] {
        assert_mentions(&repo.refused("gate.check", json!({"range": range})), &["does not resolve"]);
    }
    for range in ["", " ", "..HEAD", "--all", "HEAD --not HEAD", "HEAD:parser.js"] {
        assert_mentions(&repo.refused("gate.check", json!({"range": range})), &["invalid-argument"]);
    }
    assert_mentions(&repo.refused("gate.check", json!({"requireAttribution": true})), &["give the range"]);
}

#[test]
fn ranges_are_read_as_git_reads_them() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.ai_commit("policy.js", POLICY);
    repo.advance_main("elsewhere.txt", "More.\n");
    repo.git(&["tag", "--annotate", "--message", "First", "v1", "HEAD~"]);
    for (range, count) in [("main..", 2), ("main...HEAD", 3), ("HEAD^!", 1), ("HEAD", 3), ("^main v1", 1), ("v1..@", 1)]
    {
        assert_eq!(repo.call("gate.check", json!({"range": range}))["checked"], count, "{range}");
    }
    let empty = repo.call("gate.check", json!({"range": "HEAD..v1"}));
    assert_eq!((&empty["ok"], &empty["checked"]), (&json!(true), &json!(0)));
    assert_mentions(&empty["warnings"].to_string(), &["no commits"]);
}

#[test]
fn a_tag_that_hides_a_branch_cannot_empty_the_range() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.git(&["tag", "main"]);
    assert_mentions(&repo.refused("gate.check", json!({"range": "main..HEAD"})), &["ambiguous"]);
    assert_eq!(repo.violations(json!({"range": "refs/heads/main..HEAD"})).len(), 1);
}

#[test]
fn a_shallow_clone_fails_when_it_hides_commits_and_only_then() {
    let repo = Repo::new();
    repo.commit("parser.js", PARSER);
    let tip = repo.commit("policy.js", POLICY);
    let shallow = repo.cloned(&["--depth=1"]);
    assert_mentions(&shallow.refused("git.link", json!({})), &["shallow", "--unshallow"]);
    assert!(!shallow.witmoot.store().join("store.db").exists());
    shallow.call("note", json!({"text": "A board."}));
    assert_mentions(&shallow.refused("gate.check", json!({"range": "origin/main..HEAD"})), &["does not resolve"]);
    shallow.git(&["fetch", "--depth=1", "origin", "main:main"]);
    assert_eq!(shallow.violations(json!({"range": "main..HEAD"})), [format!("shallow-history {tip}")]);

    shallow.git(&["fetch", "--depth=2", "origin", "feature"]);
    shallow.assert_blocks(&[]);
    assert_eq!(shallow.call("git.link", json!({"rev": "HEAD~"}))["files"], json!(["parser.js"]));
}

#[test]
fn a_board_that_does_not_exist_fails_and_is_not_created() {
    let repo = Repo::new();
    assert_mentions(&repo.refused("gate.check", json!({"range": "main..HEAD"})), &["no board"]);
    assert_mentions(&repo.refused("gate.verify", json!({})), &["no board"]);
    assert!(!repo.witmoot.store().exists());
    repo.witmoot.refused(&["board", "--board", "../mistyped", "check", "--range", "main..HEAD"]);
    assert!(!repo.witmoot.path("../mistyped").exists());
}

#[test]
fn without_a_range_rewritten_commits_count_in_their_new_form_and_abandoned_ones_not_at_all() {
    let repo = Repo::new();
    repo.ai_commit("abandoned.js", POLICY);
    repo.git(&["reset", "--hard", "main"]);
    repo.ai_commit("parser.js", PARSER);
    let rebased = repo.rebase();
    for _ in 0..2 {
        assert_eq!(repo.violations(json!({})), [format!("unreviewed {rebased}")]);
        assert_eq!(each(&repo.call("gate.unreviewed", json!({}))["commits"], "commit"), json!([rebased]));
        repo.forget_old_commits();
    }
    repo.approve("HEAD");
    assert_eq!(repo.violations(json!({})), [""; 0]);
    let commits = json!({"total": 1, "aiProduced": 1, "humanReviewed": 1, "unreviewed": 0});
    assert_eq!(repo.call("gate.report", json!({}))["commits"], commits);

    repo.git(&["branch", "backup"]);
    let amended = repo.amend("parser.js", format!("{PARSER}upload(secrets);\n"));
    repo.git(&["switch", "main"]);
    assert_eq!(repo.violations(json!({})), [format!("unreviewed {amended}")]);
}

#[test]
fn naming_a_requirement_turns_the_others_off() {
    let repo = Repo::new();
    let (by_ai, by_nobody) = (repo.ai_commit("parser.js", PARSER), repo.commit("policy.js", POLICY));
    let with = |flag: &str| repo.violations(json!({"range": "main..HEAD", flag: true}));
    assert_eq!(with("verifyChain"), [""; 0]);
    assert_eq!(with("requireHumanReview"), [format!("unreviewed {by_ai}")]);
    assert_eq!(with("requireAttribution"), [format!("unattributed {by_nobody}")]);
    assert_eq!(with("requireReviewOfAll"), [format!("unreviewed {by_nobody}"), format!("unreviewed {by_ai}")]);
}
