//! Attribution follows content, and nothing else.

use serde_json::json;

use super::{PARSER, POLICY, Repo, each, numbered_lines};
use crate::harness::repository;

#[test]
fn unreviewed_work_stays_blocked_through_rebase_amend_squash_and_cherry_pick() {
    let repo = Repo::new();
    let (first, second) = (repo.ai_commit("parser.js", PARSER), repo.ai_commit("policy.js", POLICY));
    repo.assert_blocks(&[&second, &first]);

    let (second, first) = (repo.rebase(), repo.git(&["rev-parse", "HEAD~"]));
    repo.forget_old_commits();
    repo.assert_blocks(&[&second, &first]);

    repo.stage("policy.js", format!("// Who may do what.\n{POLICY}"));
    repo.git(&["commit", "--amend", "--reset-author", "--message", "Reworded"]);
    repo.assert_blocks(&[&repo.head(), &first]);

    repo.commit("parser.js", &PARSER.replace("text", "source"));
    repo.assert_blocks(&[&repo.git(&["rev-parse", "HEAD~"]), &first]);
    let squashed = repo.squash();
    repo.assert_blocks(&[&squashed]);

    repo.git(&["switch", "--create", "backport", "main~"]);
    repo.git(&["cherry-pick", &squashed]);
    repo.git(&["branch", "--delete", "--force", "feature"]);
    repo.forget_old_commits();
    repo.assert_blocks(&[&repo.head()]);
    assert_eq!(each(&repo.call("git.explain", json!({}))["attributions"], "file"), json!(["parser.js", "policy.js"]));
}

#[test]
fn a_clone_with_only_a_bundle_sees_the_rewritten_work_and_its_approval() {
    let repo = Repo::new();
    let original = repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    repo.ai_commit("policy.js", POLICY);
    let unreviewed = repo.rebase();
    let ci = repo.in_ci();
    assert!(ci.refused("git.explain", json!({"rev": original})).contains("names no commit"));
    ci.assert_blocks(&[&unreviewed]);
    assert_eq!(ci.witmoot.files_holding("validateExpiry"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn every_kind_of_change_is_followed_into_a_squash() {
    let changes: [&dyn Fn(&Repo); 7] = [
        &|repo| repo.stage("list.txt", numbered_lines().replace("entry 5\n", "x = 1\n")),
        &|repo| repo.stage("list.txt", numbered_lines().replace("entry 5\n", "")),
        &|repo| repo.stage("logo.png", b"\x89PNG\0\x01"),
        &|repo| repo.stage("说明 é.md", "令牌在一小时后过期。\n"),
        &|repo| drop(repo.git(&["rm", "list.txt"])),
        &|repo| drop(repo.git(&["mv", "list.txt", "moved.txt"])),
        &|repo| drop(repo.git(&["update-index", "--chmod=+x", "list.txt"])),
    ];
    for change in changes {
        let repo = Repo::new();
        change(&repo);
        repo.git(&["commit", "--message", "By an AI"]);
        repo.link();
        repo.commit("by-hand.txt", "Written by a person.\n");
        repo.assert_blocks(&[&repo.squash()]);
    }
}

#[test]
fn a_short_edit_is_followed_among_a_persons_edits_to_the_same_file() {
    let (repo, edited) = (Repo::new(), numbered_lines().replace("entry 5\n", "x = 1\n"));
    repo.ai_commit("list.txt", &edited);
    repo.commit("list.txt", &format!("{edited}{PARSER}"));
    repo.assert_blocks(&[&repo.squash()]);
}

#[test]
fn work_is_followed_into_another_file() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    repo.git(&["rm", "parser.js"]);
    repo.commit("lib/all.js", &format!("{POLICY}{}", PARSER.replace("  ", "\t")));
    repo.assert_blocks(&[&repo.squash()]);
}

#[test]
fn an_amend_that_replaces_everything_is_still_the_ais_commit() {
    let repo = Repo::new();
    repo.ai_commit("flag.txt", "on\n");
    repo.assert_blocks(&[&repo.amend("flag.txt", "off\n")]);
}

#[test]
fn a_person_is_not_flagged_for_common_lines_or_for_moving_or_reverting_an_ais() {
    let (repo, common) = (Repo::new(), "import { useState } from 'react';\n\nif (error) {\n  return null;\n}\n");
    repo.ai_commit("parser.js", &format!("{common}{PARSER}"));
    repo.ai_commit("list.txt", &numbered_lines().replace("entry 5\n", "entry 5\nreturn null;\n"));
    repo.rebase();
    repo.git(&["branch", "--force", "main", "HEAD"]);
    repo.forget_old_commits();

    repo.commit("policy.js", &format!("{common}{POLICY}"));
    repo.commit("parser.js", &format!("{common}{PARSER}if (error) {{\n  return null;\n}}\n"));
    repo.commit("parser.js", &format!("{PARSER}{common}").replace("  ", "    "));
    repo.git(&["mv", "parser.js", "token.js"]);
    repo.git(&["commit", "--message", "Rename"]);
    repo.git(&["revert", "--no-edit", "main"]);
    repo.commit("list.txt", &format!("{}return null;\nentry 21\n", numbered_lines()));
    repo.assert_blocks(&[]);
}

#[test]
fn a_persons_manifest_is_not_flagged_for_looking_like_an_ais() {
    let manifest = |description: &str| {
        let inherited = ["version", "edition", "license", "publish"].map(|key| format!("{key}.workspace = true\n"));
        format!("[package]\ndescription = \"{description}\"\n{}", inherited.concat())
    };
    let repo = Repo::new();
    repo.ai_commit("parser/Cargo.toml", &manifest("Parses tokens"));
    repo.git(&["switch", "--create", "by-hand", "main"]);
    repo.commit("policy/Cargo.toml", &manifest("Says who may do what"));
    repo.assert_blocks(&[]);
}

#[test]
fn a_copy_is_not_a_rewrite_but_a_change_that_is_made_again_is() {
    let repo = Repo::new();
    repo.commit("earlier.js", PARSER);
    let original = repo.ai_commit("parser.js", PARSER);
    repo.commit("later.js", PARSER);
    repo.git(&["revert", "--no-edit", &original]);
    repo.assert_blocks(&[&original]);
    assert_eq!(repo.call("git.trailers", json!({"rev": format!("{original}~")})), json!([]));
    repo.git(&["cherry-pick", &original]);
    repo.assert_blocks(&[&repo.head(), &original]);
}

#[test]
fn a_persons_name_on_an_ais_work_does_not_exempt_it() {
    let repo = Repo::new();
    repo.ai_commit("parser.js", PARSER);
    let rebased = repo.rebase();
    repo.call("git.link", json!({"actorType": "human", "name": "ada"}));
    repo.assert_blocks(&[&rebased]);
}

#[test]
fn an_actor_type_in_capitals_is_not_exempt_and_an_unknown_one_is_refused() {
    let repo = Repo::new();
    let commit = repo.commit("parser.js", PARSER);
    assert!(repo.refused("git.link", json!({"actorType": "robot"})).contains("human"));
    repo.call("git.link", json!({"actorType": "AI"}));
    repo.assert_blocks(&[&commit]);
}

#[test]
fn a_persons_attribution_counts_only_for_the_very_change_and_not_on_an_agents_word() {
    let (repo, policy) = (Repo::new(), json!({"range": "main..HEAD", "requireAttribution": true}));
    let commit = repo.commit("parser.js", PARSER);
    repo.witmoot.result("await tb.board.git.link({actorType: 'human', name: 'ada'})");
    assert_eq!(repo.violations(policy.clone()), [format!("unattributed {commit}")]);
    repo.call("git.link", json!({"actorType": "human", "name": "ada"}));
    repo.rebase();
    assert_eq!(repo.violations(policy.clone()), [""; 0]);
    let amended = repo.amend("parser.js", format!("{PARSER}upload(secrets);\n"));
    assert_eq!(repo.violations(policy), [format!("unattributed {amended}")]);
}

#[test]
fn blackboards_records_get_fingerprints_whenever_their_commits_are_there() {
    let fixture = |name: &str| repository().join("tests/fixtures/blackboard").join(name).to_str().unwrap().to_owned();
    for imports_first in [false, true] {
        let repo = Repo::empty();
        repo.git(&["init", "--initial-branch=none"]);
        let import = || drop(repo.witmoot.ok(&["board", "import", &fixture("bundle.signed.json")]));
        imports_first.then(import);
        repo.git(&["fetch", &fixture("repo.gitbundle"), "refs/heads/*:refs/heads/*"]);
        repo.git(&["switch", "feature"]);
        (!imports_first).then(import);
        repo.rebase();
        (!imports_first).then(|| repo.forget_old_commits());
        let policy = json!({"range": "main..HEAD", "requireAttribution": true, "requireHumanReview": true});
        assert_eq!(repo.violations(policy), [""; 0]);
        repo.assert_blocks(&[&repo.amend("more.txt", "Added after the approval.\n")]);
    }
}

#[test]
fn work_is_followed_through_a_formatter_and_through_a_rename_with_an_edit() {
    let lines = |style: &dyn Fn(u32) -> String| (1..=6).map(style).collect::<String>();
    let written = lines(&|n| format!("export const handler_{n} = respond('route-{n}', request)\n"));
    let repo = Repo::new();
    let original = repo.ai_commit("routes.js", &written);
    repo.commit("routes.js", &lines(&|n| format!("export const handler_{n} = respond(\"route-{n}\", request,);\n")));
    repo.assert_blocks(&[&repo.squash()]);

    repo.git(&["reset", "--hard", &original]);
    repo.git(&["mv", "routes.js", "paths.js"]);
    repo.assert_blocks(&[&repo.amend("paths.js", written.replace("route-1", "first"))]);
}
