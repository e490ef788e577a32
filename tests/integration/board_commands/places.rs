//! Where the commands find the board and its files, and the names that the program answers to.

use std::process::Command;

use serde_json::{Value, json};

use super::{Demo, column, copy_old_board, end, succeed};
use crate::harness::assert_mentions;

#[test]
fn paths_are_taken_from_the_current_folder() {
    let demo = Demo::new();
    demo.ok_in("src", &["link", "HEAD~1"]);
    demo.ok_in("src", &["attribute", "HEAD", "--file", "../test.log"]);
    for typed in ["auth.ts", "./auth.ts", "../src/auth.ts", demo.path("src/auth.ts").to_str().unwrap()] {
        assert_eq!(demo.ok_in("src", &["file", typed]), "Recorded src/auth.ts as modified.\n");
        assert_mentions(&demo.ok_in("src", &["who", typed]), &["Dev", "30fbe70eaa59 src/auth.ts: ai dev"]);
    }
    assert_mentions(&demo.ok_in("src", &["blame", "auth.ts", "2"]), &["30fbe70eaa59 src/auth.ts: ai dev"]);
    let line = demo.json(&["who", "test.log", "--line", "1"]);
    assert_eq!(Vec::from_iter(line.as_object().unwrap().keys().cloned()).len(), 3);
    assert_eq!((&line["gitAuthor"], column(&line["attributions"], "file")), (&json!("Dev"), json!(["test.log"])));

    demo.write("app/[id]/page.ts", "");
    demo.ok_in("app/[id]", &["--as", "al", "claim-files", "*.ts"]);
    demo.ok_in("app/[id]", &["--as", "bo", "claim-files", "../../src/**"]);
    let claimants = |path| column(&demo.json(&["file-claims", path]), "agent");
    assert_eq!(claimants("app/[id]/page.ts"), json!(["al"]));
    assert_eq!(claimants("app/i/page.ts"), json!([]));
    assert_eq!(claimants("src/auth.ts"), json!(["bo"]));
}

#[test]
fn evidence_is_any_file_and_fails_once_it_changes() {
    let demo = Demo::new();
    demo.write("../outside.log", "passed");
    for reference in ["auth.ts", "../../outside.log", "https://ci.example.invalid/1"] {
        demo.ok_in("src", &["evidence", reference]);
    }
    assert_eq!(column(&demo.json(&["evidence-verify"]), "status"), json!(["ok", "ok", "unhashed"]));

    demo.write("src/auth.ts", "other");
    std::fs::remove_file(demo.path("../outside.log")).unwrap();
    assert_mentions(&demo.refused(&["evidence-verify"]), &["changed  src/auth.ts", "missing", "2 evidence files"]);
    let ended = demo.run(&["evidence-verify", "--json"]);
    let findings: Value = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!((ended.code, column(&findings, "status")), (1, json!(["changed", "missing", "unhashed"])));
}

#[test]
fn a_sibling_worktree_shares_the_board() {
    let demo = Demo::new();
    demo.git(&["worktree", "add", "--quiet", "-b", "other", "../sibling", "HEAD~1"]);
    demo.ok(&["--as", "al", "claim", "parser"]);
    let claimed = succeed(demo.command(&["--as", "bo", "claim", "parser"]).current_dir(demo.path("../sibling")));
    assert_mentions(&claimed.stderr, &["warning:", "al"]);
    assert_mentions(&demo.ok_in("../sibling/src", &["--as", "bo", "link"]), &["30fbe70eaa59"]);
    assert_eq!(demo.ok_in("../sibling/src", &["file", "auth.ts"]), "Recorded src/auth.ts as modified.\n");
    assert_eq!(column(&demo.json(&["commits", "bo"]), "actor"), json!(["bo"]));
}

#[test]
fn a_board_in_the_work_tree_is_never_staged() {
    let demo = Demo::new();
    demo.write("mine/.gitignore", "*.tmp");
    demo.write("mine/notes.md", "mine");
    for folder in ["board", "mine"] {
        succeed(demo.command(&["session", "start"]).env("OCTOBOARD_DIR", folder));
        assert_mentions(&demo.ok(&["--board", folder, "evidence", "test.log"]), &["#2", "7b01e2c3e1d3"]);
        assert_mentions(&demo.ok(&["--board", folder, "link"]), &["2 files"]);
    }
    demo.ok(&["--board", "made", "init"]);
    assert_eq!(demo.git(&["add", "--all", "--dry-run"]), "add 'mine/.gitignore'\nadd 'mine/notes.md'\n");
    assert!(std::fs::read_to_string(demo.path("mine/.gitignore")).unwrap().starts_with("*.tmp\n"));
    assert_eq!(demo.json(&["timeline"]), json!([]));
    assert_eq!(
        succeed(demo.command(&["--board", "made", "note", "a"]).env("OCTOBOARD_DIR", "board")).stdout,
        "#1 note by dev\n"
    );
}

#[test]
fn a_repositorys_octoboard_folder_stands_for_its_own_board() {
    let demo = Demo::new();
    demo.ok(&["note", "one"]);
    assert_eq!(demo.ok_in("src", &["--board", "../.octoboard/", "note", "two"]), "#2 note by dev\n");
    assert_eq!(demo.ok_in("..", &["--board", "demo/.octoboard", "note", "three"]), "#3 note by dev\n");
    assert!(!demo.path(".octoboard").exists());
    assert_eq!(demo.ok(&["--board", "../.octoboard", "note", "elsewhere"]), "#1 note by dev\n");
}

#[test]
fn reading_makes_no_board_and_checking_needs_one() {
    let demo = Demo::new();
    let reads = "status,tasks,inbox,handoffs,timeline,watch --once,session list,risks,file-claims,evidence-verify,\
                 who test.log,blame test.log 1,explain,commits al,joint al bo,unreviewed,report";
    for place in [&[][..], &["--board", "mistyped"]] {
        for read in reads.split(',') {
            demo.ok(&[place, &read.split(' ').collect::<Vec<_>>()].concat());
        }
        for check in [&["check"][..], &["check", "--range", "main..HEAD", "--json"], &["verify"], &["anchor"]] {
            assert_mentions(&demo.refused(&[place, check].concat()), &["there is no board"]);
        }
    }
    assert!(!demo.path("mistyped").exists() && !demo.witmoot.home().join("projects").exists());

    demo.ok(&["init"]);
    assert_mentions(&demo.ok(&["check", "--range", "main..HEAD"]), &["2 commits checked"]);
    assert_eq!(demo.ok(&["note", "first"]), "#1 note by dev\n");
}

#[test]
fn blackboards_folder_is_pointed_out_until_it_is_imported() {
    let demo = Demo::new();
    copy_old_board(&demo.path(".octoboard"));
    let advice = "witmoot import blackboard";
    assert_mentions(&succeed(demo.command(&["status"]).current_dir(demo.path("src"))).stderr, &[advice]);
    let server = succeed(demo.witmoot.command(&["mcp", "--surface", "board"]).current_dir(demo.path("")));
    assert_mentions(&server.stderr, &[advice]);
    demo.ok(&["init"]);
    assert_mentions(&demo.refused(&["check", "--range", "main..HEAD"]), &[advice]);

    succeed(demo.witmoot.command(&["import", "blackboard", ".octoboard"]).current_dir(demo.path("")));
    let checked = succeed(&mut demo.command(&["check", "--range", "main..HEAD"]));
    assert_eq!((&*checked.stdout, &*checked.stderr), ("OK: the policy is met, with 2 commits checked.\n", ""));
}

#[test]
fn the_program_answers_to_blackboards_names() {
    let demo = Demo::new();
    let named = |name: &str, args: &[&str]| {
        let (model, link) = (demo.command(&[]), demo.witmoot.path(name));
        if !link.exists() {
            std::os::unix::fs::symlink(model.get_program(), &link).unwrap();
        }
        let mut command = Command::new(link);
        command.envs(model.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.args(args).current_dir(demo.path(""));
        command
    };
    assert_eq!(succeed(&mut named("blackboard", &["--as", "al", "note", "one"])).stdout, "#1 note by al\n");
    assert_eq!(succeed(&mut named("octoboard", &["note", "two"])).stdout, "#2 note by dev\n");
    assert_eq!(succeed(&mut named("octoboard", &["board", "note", "three"])).stdout, "#3 note by dev\n");
    assert_mentions(&succeed(&mut named("blackboard", &["--version"])).stdout, &["witmoot"]);
    assert_eq!(end(&mut named("blackboard", &["exec", "-e", "1"])).code, 1);
}
