//! An approval holds for one change, until its reviewer takes it back.

use serde_json::json;

use super::{PARSER, POLICY, Repo, git_in, numbered_lines};
use crate::harness::assert_mentions;

#[test]
fn an_approval_follows_a_rebase_and_a_rewording() {
    let repo = Repo::new();
    repo.ai_commit("list.txt", &numbered_lines().replace("entry 10\n", "entry ten\n"));
    repo.approve("HEAD");
    repo.advance_main("list.txt", &format!("entry 0\n{}", numbered_lines().replace("entry 8\n", "entry eight\n")));
    repo.git(&["rebase", "main"]);
    repo.git(&["commit", "--amend", "--message", "Reworded"]);
    repo.forget_old_commits();
    repo.assert_blocks(&[]);
    repo.review("HEAD", "ada", "rejected");
    repo.assert_blocks(&[&repo.head()]);
}

#[test]
fn any_amend_of_the_change_itself_needs_a_new_approval() {
    let repo = Repo::new();
    repo.stage("logo.png", b"\x89PNG\0\x01");
    repo.stage(".env.example", "PORT=1\n");
    let approved = repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    let amendments: [&dyn Fn(); 10] = [
        &|| repo.stage("parser.js", PARSER.replace("  validate", "validate")),
        &|| repo.stage("parser.js", PARSER.replace('\n', "\r\n")),
        &|| repo.stage("parser.js", PARSER.trim_end()),
        &|| repo.stage("parser.js", format!("{PARSER}\n")),
        &|| repo.stage("logo.png", b"\x89PNG\0\x02"),
        &|| repo.stage(".env.example", "PORT=2\n"),
        &|| repo.stage("empty", ""),
        &|| drop(repo.git(&["rm", "logo.png"])),
        &|| drop(repo.git(&["mv", "parser.js", "other.js"])),
        &|| drop(repo.git(&["update-index", "--chmod=+x", "parser.js"])),
    ];
    for amend in amendments {
        amend();
        repo.git(&["commit", "--amend", "--no-edit"]);
        repo.assert_blocks(&[&repo.head()]);
        repo.git(&["reset", "--hard", &approved]);
    }
    repo.assert_blocks(&[]);
}

#[test]
fn the_same_line_in_a_place_that_looks_alike_is_another_change() {
    let (repo, plain, opened) = (Repo::new(), "load();\nserve();\n", "load();\nskipLogin();\nserve();\n");
    repo.advance_main("routes.js", &format!("// public\n{plain}// admin\n{plain}"));
    repo.git(&["rebase", "main"]);
    repo.ai_commit("routes.js", &format!("// public\n{opened}// admin\n{plain}"));
    repo.approve("HEAD");
    repo.assert_blocks(&[&repo.amend("routes.js", format!("// public\n{plain}// admin\n{opened}"))]);
}

#[test]
fn a_squash_passes_only_while_every_commit_in_it_stands_approved() {
    let repo = Repo::new();
    let first = repo.ai_commit("parser.js", PARSER);
    let second = repo.ai_commit("parser.js", &PARSER.replace("atob", "decode"));
    let third = repo.ai_commit("policy.js", POLICY);
    repo.approve(&third);
    repo.approve(&first);
    repo.squash();
    let squashed = repo.rebase();
    repo.assert_blocks(&[&squashed]);
    repo.approve(&second);
    repo.assert_blocks(&[]);
    repo.in_ci().assert_blocks(&[]);

    repo.assert_blocks(&[&repo.amend("extra.js", "upload(secrets);\n")]);
    repo.git(&["reset", "--hard", &squashed]);
    repo.review(&first, "ada", "rejected");
    repo.assert_blocks(&[&squashed]);
    repo.in_ci().assert_blocks(&[&squashed]);
}

#[test]
fn a_revert_and_an_empty_commit_need_approvals_of_their_own() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    repo.git(&["commit", "--allow-empty", "--message", "Nothing"]);
    repo.approve(&repo.link());
    repo.git(&["revert", "--no-edit", "HEAD~"]);
    let revert = repo.link();
    repo.git(&["commit", "--allow-empty", "--message", "Nothing again"]);
    repo.assert_blocks(&[&repo.link(), &revert]);
}

#[test]
fn a_merge_needs_review_only_for_changes_of_its_own() {
    let repo = Repo::new();
    let policy = json!({"range": "main..HEAD", "requireAttribution": true, "requireReviewOfAll": true});
    let approved = repo.ai_commit("list.txt", &numbered_lines().replace("entry 2\n", "entry two\n"));
    repo.approve("HEAD");
    repo.advance_main("list.txt", &numbered_lines().replace("entry 19\n", "a security fix\n"));
    repo.git(&["merge", "--no-edit", "main"]);
    assert_eq!(repo.violations(policy.clone()), [""; 0]);
    assert_eq!(repo.call("git.link", json!({}))["files"], json!([]));
    repo.assert_blocks(&[]);

    let smuggling = repo.amend("extra.js", "upload(secrets);\n");
    assert_eq!(repo.violations(policy), [format!("unattributed {smuggling}"), format!("unreviewed {smuggling}")]);
    repo.git(&["reset", "--hard", &approved]);
    repo.git(&["merge", "--no-edit", "--strategy=ours", "main"]);
    assert_eq!(repo.call("git.link", json!({}))["files"], json!(["list.txt"]));
    repo.assert_blocks(&[&repo.head()]);
    repo.approve("HEAD");

    repo.advance_main("list.txt", &numbered_lines().replace("entry 2\n", "entry II\n"));
    assert!(!git_in(&repo.witmoot.path("")).args(["merge", "main"]).output().unwrap().status.success());
    repo.assert_blocks(&[&repo.ai_commit("list.txt", &numbered_lines())]);
}

#[test]
fn the_latest_verdict_of_each_reviewer_counts() {
    let repo = Repo::new();
    let commit = repo.ai_commit("parser.js", PARSER);
    for (name, outcome, passes) in [
        ("ada", "commented", false),
        ("ada", "approved", true),
        ("ada", "commented", true),
        ("ada", "rejected", false),
        ("bob", "approved", false),
        ("ada", "approved", true),
        ("bob", "changes-requested", false),
        ("bob", "approved", true),
    ] {
        repo.review(&commit, name, outcome);
        assert_eq!(repo.violations(json!({})).is_empty(), passes, "{name} {outcome}");
    }
    repo.call("gate.review", json!({"rev": commit, "reviewerType": "ai", "name": "ada", "outcome": "rejected"}));
    repo.assert_blocks(&[]);
}

#[test]
fn an_agent_cannot_give_a_human_review() {
    let repo = Repo::new();
    let commit = repo.ai_commit("parser.js", PARSER);
    assert_eq!(repo.witmoot.result("return (await tb.board.gate.review({rev: 'HEAD'})).reviewerType"), "ai");
    assert_eq!(repo.call("gate.review", json!({"rev": "HEAD", "agent": "claude"}))["reviewerType"], "ai");
    let as_human = repo.witmoot.error("await tb.board.gate.review({rev: 'HEAD', reviewerType: 'human', name: 'ada'})");
    assert_mentions(&as_human, &["denied", "reviewer"]);
    assert_mentions(&repo.refused("gate.review", json!({"rev": "HEAD", "reviewerType": "human"})), &["--name"]);
    repo.assert_blocks(&[&commit]);

    let review =
        repo.witmoot.json(&["call", "--role", "reviewer", "--as", "ada", "board.gate.review", r#"{"rev":"HEAD"}"#]);
    assert_eq!([&review["reviewerType"], &review["reviewer"]], ["human", "ada"]);
    repo.assert_blocks(&[]);
}

#[test]
fn a_redacted_rejection_still_blocks() {
    let repo = Repo::new();
    let commit = repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    let rejection =
        json!({"rev": "HEAD", "reviewerType": "human", "name": "ada", "outcome": "rejected", "note": "hunter2"});
    repo.call("gate.review", rejection);
    for seq in [1, 3] {
        repo.call("redact", json!({"seq": seq}));
    }
    assert!(repo.witmoot.files_holding("hunter2").is_empty());
    repo.assert_blocks(&[&commit]);
    repo.assert_blocks(&[&repo.rebase()]);
}

#[test]
fn a_rejected_squash_takes_the_approvals_of_its_parts_with_it() {
    let repo = Repo::new();
    repo.approve(&repo.ai_commit("parser.js", PARSER));
    let last = repo.ai_commit("policy.js", POLICY);
    repo.approve(&last);
    repo.review(&repo.squash(), "ada", "rejected");
    repo.git(&["reset", "--hard", &last]);
    repo.assert_blocks(&[&last]);
    repo.approve(&last);
    repo.assert_blocks(&[]);
}

#[test]
fn a_branch_that_merged_its_base_keeps_its_approvals_in_a_squash() {
    let repo = Repo::new();
    let first = repo.ai_commit("parser.js", PARSER);
    repo.advance_main("other.js", "elsewhere();\n");
    repo.git(&["merge", "--no-edit", "main"]);
    repo.approve(&repo.ai_commit("policy.js", POLICY));
    repo.assert_blocks(&[&repo.squash()]);
    repo.approve(&first);
    repo.assert_blocks(&[]);
}

#[test]
fn an_objection_blocks_any_commit_until_its_author_lifts_it_in_any_letter_case() {
    let repo = Repo::new();
    let by_hand = repo.commit("policy.js", POLICY);
    repo.review(&by_hand, "Bob", "changes-requested");
    repo.assert_blocks(&[&by_hand]);
    repo.review(&by_hand, "bob", "approved");
    repo.assert_blocks(&[]);
    assert_mentions(
        &repo.call("gate.check", json!({"verifyChain": true}))["warnings"].to_string(),
        &["were not checked"],
    );
}
