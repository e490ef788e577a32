//! `plugin test`.

use std::fs;

use serde_json::json;

use super::{author, edit};
use crate::harness::{Witmoot, assert_mentions, guest_manifest, repository};

#[test]
fn a_project_with_no_test_fails() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["plugin", "new", "untested"]);
    fs::rename(witmoot.path("untested/tests/hello.js"), witmoot.path("untested/tests/witmoot.d.ts")).unwrap();
    assert_mentions(&witmoot.refused(&["plugin", "test", "untested"]), &["no test script"]);
}

#[test]
fn each_script_has_an_empty_store_and_any_failure_fails_the_command() {
    let witmoot = author();
    let elsewhere = witmoot.path("real-store");
    let witmoot = witmoot.with("WITMOOT_DIR", elsewhere.to_str().unwrap());
    witmoot.ok(&["plugin", "new", "tested"]);
    edit(&witmoot.path("tested/plugin.toml"), "# files", "files");
    let writes_first = "const { sessions } = await tb.thought.session.list();
        if (sessions.length > 0) throw new Error('the store was used before');
        await tb.thought.forward({ content: 'A trace.' });";
    witmoot.write("tested/tests/a.js", writes_first);
    witmoot.write("tested/tests/b.ts", writes_first);
    witmoot.write("tested/tests/c.js", "console.log('got this far');\nawait tb.tested.hello({ name: '' });");
    witmoot.write("tested/tests/d.js", "for (;;);");

    let ran = witmoot.command(&["plugin", "test", "tested", "--timeout", "3s"]).output().unwrap();
    let (report, errors) = (String::from_utf8(ran.stdout).unwrap(), String::from_utf8(ran.stderr).unwrap());
    assert_eq!(ran.status.code(), Some(1), "{errors}");
    assert_mentions(&errors, &["2 of 5 tests failed"]);
    assert_mentions(&report, &["ok      tests/a.js", "ok      tests/b.ts", "ok      tests/hello.js"]);
    assert_mentions(&report, &["FAILED  tests/c.js", "got this far", "The name is empty", "line 2"]);
    assert_mentions(&report, &["FAILED  tests/d.js", "timed out"]);
    assert!(!witmoot.home().exists() && !elsewhere.exists());
}

#[test]
fn tests_reach_the_users_files_only_when_told_to() {
    let witmoot = author();
    witmoot.ok(&["plugin", "new", "filer"]);
    witmoot.write("filer/tests/hello.js", "await tb.files.read({ path: '/project/plugin.toml' })");
    let test = ["plugin", "test", "filer", "--project-root", "filer"];
    assert_mentions(&witmoot.refused(&test), &["FAILED  tests/hello.js", "strict"]);
    witmoot.ok(&[&test[..], &["--sandbox", "relaxed"]].concat());
}

#[test]
fn a_test_has_only_the_secrets_that_it_is_given() {
    let witmoot = author().with("GIVEN_KEY", "from-the-variable");
    witmoot.ok(&["plugin", "new", "keyed"]);
    edit(&witmoot.path("keyed/plugin.toml"), "# secrets = [\"EXAMPLE_KEY\"]", "secrets = [\"GIVEN_KEY\"]");
    let is_the_secret = "(witmoot_sdk::secrets::get(\"GIVEN_KEY\")? == name).to_string()";
    edit(&witmoot.path("keyed/src/lib.rs"), "format!(\"Hello, {name}!\")", is_the_secret);
    witmoot
        .write("keyed/tests/hello.js", "if (await tb.keyed.hello({ name: 'from-the-variable' }) !== 'true') throw 1");
    assert!(witmoot.run_with_input(&["secret", "set", "GIVEN_KEY"], b"from-the-variable").succeeded);

    assert_mentions(&witmoot.refused(&["plugin", "test", "keyed"]), &["FAILED", "GIVEN_KEY"]);
    witmoot.ok(&["plugin", "test", "keyed", "--secret", "GIVEN_KEY"]);
    assert_mentions(&witmoot.refused(&["plugin", "test", "keyed", "--secret", "UNSET_KEY"]), &["variable UNSET_KEY"]);
    assert!(!witmoot.refused(&["plugin", "test", "keyed", "--secret", "GIVEN_KEY=hunter2"]).contains("hunter2"));
}

#[test]
fn imports_are_met_by_built_in_given_or_installed_plugins() {
    let witmoot = author();
    witmoot.ok(&["plugin", "new", "relay"]);
    fs::create_dir(witmoot.path("relay/wit/deps")).unwrap();
    let probe_wit = repository().join("tests/guests/probe/wit/probe.wit");
    fs::copy(probe_wit, witmoot.path("relay/wit/deps/probe.wit")).unwrap();
    let imports = "import test:probe/notes@0.2.0; import witmoot:thought/session@0.1.0; export relay;";
    edit(&witmoot.path("relay/wit/plugin.wit"), "export relay;", imports);
    edit(
        &witmoot.path("relay/plugin.toml"),
        "kind = \"read\"",
        "kind = \"write\"\n[settings.mark]\ndescription = \"d\"",
    );
    witmoot.write(
        "relay/src/lib.rs",
        r#"use bindings::{test::probe::notes, witmoot::thought::session};
        use witmoot_sdk::serde_json::from_str;

        witmoot_sdk::plugin!(Plugin, wit = "witmoot/wit/thought", wit = "wit");
        struct Plugin;

        impl bindings::exports::local::relay::relay::Guest for Plugin {
            fn hello(key: String) -> witmoot_sdk::Result<String> {
                let sessions = session::list(&from_str("{}")?)?.sessions.len();
                let saved = notes::save(&notes::Note { colour: None, key, text: "text".into() })?;
                Ok(format!("{} {sessions}{}", saved.key, witmoot_sdk::settings::require("mark")?))
            }
        }"#,
    );
    witmoot
        .write("relay/tests/hello.js", "if (await tb.relay.hello({ name: 'k' }) !== 'k 0=!') throw new Error('no');");

    let test = ["plugin", "test", "relay", "--set", "mark==!"];
    assert_mentions(&witmoot.refused(&test), &["test:probe/notes", "install `probe`", "--with"]);
    let probe = witmoot.pack("probe", &guest_manifest("probe"), "tests/guests/probe/wit");
    witmoot.ok(&[&test[..], &["--with", &probe]].concat());
    witmoot.ok(&["plugin", "install", &probe, "--allow-unsigned", "--yes"]);
    witmoot.ok(&test);
    assert_eq!(witmoot.result("await tb.probe.read({ actions: [{ tag: 'get', val: 'k' }] })"), json!([false]));
    assert!(!witmoot.ok(&["plugin", "list"]).contains("relay"));
}
