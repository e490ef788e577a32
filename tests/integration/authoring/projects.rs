//! `plugin new` and `plugin build`.

use std::fs;

use serde_json::json;

use super::{author, copy_from_manual, edit};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn a_new_rust_project_works_at_once_inside_another_workspace() {
    let witmoot = author();
    witmoot.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = []\n");
    let steps = witmoot.ok(&["plugin", "new", "say-hi-2u", "--lang", "rust"]);
    assert_mentions(&steps, &["plugin install say-hi-2u.wasm", "witmoot call sayHi2u.hello"]);
    assert_mentions(&witmoot.ok(&["plugin", "test", "say-hi-2u"]), &["ok      tests/hello.js", "1 test passed"]);

    witmoot.ok(&["plugin", "build", "say-hi-2u"]);
    assert!(!witmoot.path("say-hi-2u/target").exists() && !witmoot.path("target").exists());
    witmoot.ok(&["plugin", "install", "say-hi-2u/say-hi-2u.wasm", "--allow-unsigned", "--yes"]);
    assert_eq!(witmoot.json(&["call", "sayHi2u.hello", r#"{"name": "Ada"}"#]), json!("Hello, Ada!"));
    assert_eq!(witmoot.result("catalog.describe('sayHi2u.hello').description"), json!("Greets someone by name."));

    // Moved since its macros were compiled, and built from inside.
    fs::rename(witmoot.path("say-hi-2u"), witmoot.path("moved")).unwrap();
    edit(&witmoot.path("moved/src/lib.rs"), "Hello", "Ahoy");
    let mut build = witmoot.command(&["plugin", "build", "-o", "../dist/x.wasm"]);
    let built = build.current_dir(witmoot.path("moved")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    witmoot.ok(&["plugin", "install", "dist/x.wasm", "--allow-unsigned", "--yes"]);
    assert_eq!(witmoot.result("await tb.sayHi2u.hello({ name: 'Ada' })"), json!("Ahoy, Ada!"));

    // Cargo can only get as far as this complaint if the SDK has been put back.
    fs::remove_dir_all(witmoot.path("moved/witmoot")).unwrap();
    edit(&witmoot.path("moved/Cargo.toml"), "cdylib", "rlib");
    assert_mentions(&witmoot.refused(&["plugin", "build", "moved"]), &["crate-type = [\"cdylib\"]"]);
}

#[test]
fn a_new_javascript_project_works_at_once() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["plugin", "new", "say-hi", "--lang", "js"]);
    assert_mentions(&witmoot.ok(&["plugin", "test", "say-hi"]), &["1 test passed"]);
    witmoot.ok(&["plugin", "build", "say-hi", "-o", "x.wasm"]);
    witmoot.ok(&["plugin", "install", "x.wasm", "--allow-unsigned", "--yes"]);
    assert_eq!(witmoot.json(&["call", "sayHi.hello", r#"{"name": "Ada"}"#]), json!("Hello, Ada!"));
}

#[test]
fn a_name_may_be_a_word_of_wit() {
    let witmoot = author();
    witmoot.ok(&["plugin", "new", "stream"]);
    witmoot.ok(&["plugin", "test", "stream"]);
}

#[test]
fn the_manuals_example_passes_its_test() {
    let witmoot = author();
    witmoot.ok(&["plugin", "new", "notes"]);
    fs::remove_file(witmoot.path("notes/tests/hello.js")).unwrap();
    copy_from_manual("An example", &witmoot.path("notes"), 4);
    assert_mentions(&witmoot.ok(&["plugin", "test", "notes"]), &["ok      tests/notes.js"]);
}

#[test]
fn new_overwrites_nothing_and_refuses_names_that_would_not_work() {
    let witmoot = Witmoot::new();
    fs::create_dir(witmoot.path("taken")).unwrap();
    witmoot.write("taken/plugin.toml", "mine");
    witmoot.write("file", "mine");
    for (name, expected) in [
        ("taken", "already exists"),
        ("file", "already exists"),
        ("My_Plugin", "lower-case"),
        ("../up", "lower-case"),
        ("a\"\nb", "lower-case"),
        ("", "lower-case"),
        ("batch", "reserved"),
        ("thought", "built-in"),
        ("memory", "built-in"),
        ("match", "`my-match`"),
    ] {
        let refusal = witmoot.refused(&["plugin", "new", name]);
        assert!(refusal.contains(expected) && refusal.lines().count() == 1, "{name}: {refusal}");
    }
    assert_eq!(fs::read_dir(witmoot.path("")).unwrap().count(), 2);
    assert_eq!(fs::read_dir(witmoot.path("taken")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(witmoot.path("taken/plugin.toml")).unwrap(), "mine");

    fs::create_dir(witmoot.path("empty")).unwrap();
    witmoot.ok(&["plugin", "new", "taken", "--dir", "empty"]);
    assert!(witmoot.path("empty/.gitignore").is_file());
}

#[test]
fn build_names_what_is_missing() {
    let witmoot = author();
    assert_mentions(&witmoot.refused(&["plugin", "build", "nowhere"]), &["no folder nowhere"]);
    assert_mentions(&witmoot.refused(&["plugin", "build"]), &["plugin.toml", "witmoot plugin new"]);
    witmoot.ok(&["plugin", "new", "unbuilt"]);
    let witmoot = witmoot.with("PATH", "");
    assert_mentions(&witmoot.refused(&["plugin", "build", "unbuilt"]), &["`cargo` is not on PATH"]);
    edit(&witmoot.path("unbuilt/plugin.toml"), "# network", "netwrok");
    assert_mentions(&witmoot.refused(&["plugin", "build", "unbuilt"]), &["plugin.toml", "line 8", "netwrok"]);
}

#[cfg(unix)]
#[test]
fn build_says_how_to_get_the_wasm_target() {
    use std::os::unix::fs::PermissionsExt;

    // The real compiler, with a sysroot that holds no target.
    let witmoot = author();
    witmoot.write("bare-rustc", "#!/bin/sh\nexec rustc --sysroot \"$(dirname \"$0\")\" \"$@\"\n");
    let rustc = witmoot.path("bare-rustc");
    fs::set_permissions(&rustc, fs::Permissions::from_mode(0o755)).unwrap();
    let witmoot = witmoot.with("RUSTC", rustc.to_str().unwrap());
    witmoot.ok(&["plugin", "new", "targetless"]);
    assert_mentions(&witmoot.refused(&["plugin", "build", "targetless"]), &["rustup target add wasm32-wasip2"]);
}
