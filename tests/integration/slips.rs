//! An author's and an operator's slips: nothing is lost, and the advice works as it is typed.

use serde_json::json;

use crate::harness::{Witmoot, assert_mentions, guest, guest_manifest, repository};
use crate::http_server::Server;

#[test]
fn an_output_never_replaces_a_source_file() {
    let witmoot = Witmoot::new();
    witmoot.write("script.js", "return 1");
    let (package, keeper) =
        (witmoot.pack("keeper", &guest_manifest("keeper"), "tests/guests/keeper/wit"), guest("keeper"));
    witmoot.ok(&["key", "new", "mine"]);
    for command in [
        &["script", "build", "script.js"][..],
        &["plugin", "pack", keeper.to_str().unwrap()],
        &["plugin", "sign", &package, "--key", "mine"],
    ] {
        assert_mentions(&witmoot.refused(&[command, &["-o", "script.js"]].concat()), &["script.js", "is not replaced"]);
    }
    assert_eq!(std::fs::read_to_string(witmoot.path("script.js")).unwrap(), "return 1");
}

#[test]
fn wit_that_describes_another_component_is_pointed_out() {
    let (witmoot, probe) = (Witmoot::new(), guest("probe"));
    witmoot.write("plugin.toml", guest_manifest("probe"));
    for (wit, is_warned) in [("tests/guests/probe/wit", false), ("wit/web", true)] {
        let wit = repository().join(wit);
        let ran =
            witmoot.run(&["plugin", "pack", probe.to_str().unwrap(), "--wit", wit.to_str().unwrap(), "-o", "p.wasm"]);
        assert_eq!((ran.succeeded, ran.stderr.contains("is it the right folder?")), (true, is_warned), "{ran:?}");
    }
}

#[test]
fn a_denial_names_only_the_commands_that_are_needed() {
    let (witmoot, server) = (Witmoot::new(), Server::answering("200 OK", "hello"));
    let fetch = ["call", "web.fetch", &json!({ "url": server.url }).to_string()];
    witmoot.ok(&["plugin", "ceiling", "deny", "--network", "*"]);
    assert_mentions(&witmoot.refused(&fetch), &["plugin grant web", "ceiling allow"]);
    witmoot.ok(&["plugin", "grant", "web", "--network", &server.url]);
    let denial = witmoot.refused(&fetch);
    assert!(!denial.contains("plugin grant"), "{denial}");
    witmoot.follow_advice(&denial);
    assert_eq!(witmoot.json(&fetch)["text"], "hello");
}

#[test]
fn a_compressed_answer_keeps_its_bytes() {
    let server = Server::answering("200 OK\r\ncontent-type: text/plain\r\ncontent-encoding: gzip", [0x1f, 0x8b, 8]);
    let witmoot = Witmoot::new();
    witmoot.ok(&["plugin", "grant", "web", "--network", &server.url]);
    let answer = witmoot.json(&["call", "web.fetch", &json!({ "url": server.url }).to_string()]);
    assert_eq!([&answer["text"], &answer["base64"]], [&json!(null), &json!("H4sI")]);
}

#[test]
fn a_javascript_plugin_imports_a_built_in_with_no_copy_of_its_wit() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["plugin", "new", "counter", "--lang", "js"]);
    let world = "package a:counter; world plugin { import witmoot:vars/vars@0.1.0; export count: func() -> u32; }";
    witmoot.write("counter/wit/plugin.wit", world);
    witmoot.write(
        "counter/index.js",
        "import * as vars from 'witmoot:vars/vars'; export const count = () => vars.list().count;",
    );
    witmoot.write("counter/plugin.toml", "name = 'counter'\nversion = '1.0.0'\ndescription = 'Counts'");
    witmoot.ok(&["plugin", "build", "counter"]);
    witmoot.ok(&["plugin", "install", "counter/counter.wasm", "--allow-unsigned", "--yes"]);
    assert_eq!(witmoot.result("await tb.vars.set('a', 1); tb.counter.count()"), 1);
    witmoot.ok(&["plugin", "remove", "counter"]);
    assert_mentions(&witmoot.error("tb.counter.count()"), &["has been removed"]);
}

#[test]
fn text_may_start_with_a_dash_and_a_misspelt_flag_is_still_refused() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["board", "decision", "- one point", "--why", "--force was needed"]);
    let decision = &witmoot.json(&["call", "board.decision.list"])["decisions"][0];
    assert_eq!([&decision["title"], &decision["rationale"]], ["- one point", "--force was needed"]);
    assert_mentions(&witmoot.refused(&["board", "note", "--txet"]), &["unexpected argument"]);
}

#[test]
fn a_repository_that_has_moved_is_told_of_its_old_board() {
    let witmoot = Witmoot::new();
    assert!(
        std::process::Command::new("git")
            .args(["init", "--quiet"])
            .arg(witmoot.path("old"))
            .status()
            .unwrap()
            .success()
    );
    let note_in =
        |folder| witmoot.command(&["board", "note", "hello"]).current_dir(witmoot.path(folder)).output().unwrap();
    assert_eq!(note_in("old").stderr, b"");
    std::fs::rename(witmoot.path("old"), witmoot.path("new")).unwrap();
    assert_mentions(&String::from_utf8_lossy(&note_in("new").stderr), &["no board yet", "`--project old-"]);
}

#[test]
fn a_slip_in_a_path_or_an_entrys_number_is_named() {
    let witmoot = Witmoot::new();
    witmoot.result("await tb.vars.set({ name: 'a', value: 1 })");
    for command in ["export", "backup"] {
        assert_mentions(&witmoot.refused(&[command, "absent/file"]), &["there is no folder", "absent"]);
        assert_mentions(&witmoot.refused(&[command, "."]), &["is a folder"]);
    }
    assert_mentions(&witmoot.run(&["exec", "--at", "HEAD", "-e", "1"]).stderr, &["an entry's number"]);
}
