//! Data versions. The keeper's migration adds `+VERSION` to each text, which shows how often it ran, and from where.

use serde_json::{Value, json};

use super::{GET, Publishing, manifest, with_data_version};
use crate::harness::{Witmoot, assert_mentions};

fn with_a_record() -> Witmoot {
    let witmoot = Witmoot::new();
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    witmoot.put("a", "old");
    witmoot
}

fn migrations(witmoot: &Witmoot) -> Vec<Value> {
    witmoot.timeline().into_iter().filter(|entry| entry["operations"][0]["name"] == "keeper.migrate").collect()
}

#[test]
fn no_kind_of_call_sees_unmigrated_records_in_any_project() {
    let witmoot = Witmoot::new().with_guest("probe", "[permissions]\ncatalog = true");
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    let get = "{ tag: 'call', val: { operation: 'keeper.get', arguments: { key: 'a' } } }";
    let firsts = [
        ("read", "await tb.keeper.get({ key: 'a' })".to_owned()),
        ("write", "await tb.keeper.put({ key: 'b', text: 'new' }); await tb.keeper.get({ key: 'a' })".into()),
        ("waits", "await tb.keeper.hold(); await tb.keeper.get({ key: 'a' })".into()),
        ("in-a-read", format!("(await tb.probe.read({{ actions: [{{ tag: 'get', val: 'k' }}, {get}] }}))[1]")),
        ("in-a-write", format!("(await tb.probe.write({{ actions: [{{ tag: 'put', val: 'k' }}, {get}] }}))[1]")),
        ("together", "[...new Set(await Promise.all([1, 2, 3].map(() => tb.keeper.get({ key: 'a' }))))].join()".into()),
    ];
    let run = |project: &str, code: &str| witmoot.json(&["exec", "--project", project, "-e", code])["result"].take();
    for (project, _) in &firsts {
        run(project, "await tb.keeper.put({ key: 'a', text: 'old' }); await tb.keeper.put({ key: 'go', text: '' })");
    }
    witmoot.install_keeper(&with_data_version("2.0.0", 1), "");
    for (project, code) in &firsts {
        assert_eq!(run(project, code), "old+0", "{project}");
        witmoot.ok(&["verify", "--project", project]);
    }
    assert_eq!(run("write", "tb.keeper.get({ key: 'b' })"), "new");
    assert_eq!(run("in-a-write", "tb.probe.read({ actions: [{ tag: 'get', val: 'k' }] })"), json!([true]));
}

#[test]
fn a_migration_runs_once_as_one_entry_and_is_no_operation() {
    let witmoot = with_a_record();
    witmoot.put("b", "old");
    witmoot.install_keeper(&with_data_version("2.0.0", 1), "");
    assert_eq!(witmoot.timeline().len(), 2);

    let readers = [(); 4].map(|()| witmoot.command(&[&GET[..], &["--role", "reader"]].concat()).spawn().unwrap());
    for reader in readers {
        assert_eq!(reader.wait_with_output().unwrap().stdout, b"\"old+0\"\n");
    }
    let [entry] = &migrations(&witmoot)[..] else { panic!("{:?}", witmoot.timeline()) };
    assert_eq!(entry["changes"].as_array().unwrap().len(), 3);
    assert_mentions(&witmoot.refused(&["call", "keeper.migrate", r#"{"fromVersion": 0}"#]), &["no operation"]);

    witmoot.install_keeper(&with_data_version("2.1.0", 1), "");
    assert_eq!(witmoot.get("a"), "old+0");
    witmoot.install_keeper(&with_data_version("3.0.0", 2), "");
    witmoot.install_keeper(&with_data_version("4.0.0", 3), "");
    assert_eq!(witmoot.get("a"), "old+0+1");
}

#[test]
fn a_version_whose_migration_fails_is_not_installed() {
    let witmoot = with_a_record();
    let upgrade = with_data_version("2.0.0", 1) + "[permissions]\nfiles = \"read\"";
    for (text, why) in [("poison", "is poisoned"), ("call", "cannot call operations"), ("files", "sees no files")] {
        witmoot.put("z", text);
        let refusal = witmoot.refuse_keeper(&upgrade, "");
        assert_mentions(
            &refusal,
            &["migration of `keeper` 2.0.0 failed in the project _default", "changed nothing", why],
        );
        assert_eq!((witmoot.keeper_version(), witmoot.get("a")), (json!("1.0.0"), json!("old")));
    }
    assert_eq!((migrations(&witmoot).len(), witmoot.plugin_files()), (0, 1));
}

/// The twin of the refusals above: with no `data-version`, the same export is an operation like any other.
#[test]
fn an_operation_has_the_files_and_calls_that_a_migration_lacks() {
    let witmoot = with_a_record();
    witmoot.install_keeper(&manifest("2.0.0", "[permissions]\nfiles = \"read\""), "");
    witmoot.put("y", "call");
    witmoot.put("z", "files");
    witmoot.ok(&["call", "keeper.migrate", r#"{"fromVersion": 7}"#]);
    assert_eq!(witmoot.get("a"), "old+7");
}

#[test]
fn a_migration_cannot_read_a_secret_that_an_operation_can() {
    let (witmoot, permission) = (with_a_record(), "[permissions]\nsecrets = [\"TOKEN\"]");
    assert!(witmoot.run_with_input(&["secret", "set", "TOKEN"], b"long enough").succeeded);
    witmoot.install_keeper(&manifest("1.1.0", permission), "");
    witmoot.put("z", "secret");
    witmoot.ok(&["call", "keeper.migrate", r#"{"fromVersion": 7}"#]);
    let refusal = witmoot.refuse_keeper(&(with_data_version("2.0.0", 1) + permission), "");
    assert_mentions(&refusal, &["a migration has only its own records and settings"]);
    assert_eq!(witmoot.get("a"), "old+7");
}

#[test]
fn a_version_that_was_refused_has_no_say_in_what_a_redaction_keeps() {
    let witmoot = with_a_record();
    witmoot.put("z", "poison");
    let upgrade = with_data_version("2.0.0", 1).replace("texts]", "texts]\nstructural = [\"text\"]");
    assert_mentions(&witmoot.refuse_keeper(&upgrade, ""), &["is poisoned"]);
    witmoot.ok(&["redact", "1"]);
    assert_eq!(witmoot.get("a"), "[redacted]");
    witmoot.ok(&["verify"]);
}

#[test]
fn a_migration_that_fails_in_an_unknown_project_changes_nothing_there() {
    let witmoot = with_a_record();
    let elsewhere = |args: &[&str]| {
        let output = witmoot.command(args).env("WITMOOT_DIR", witmoot.path("store")).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    elsewhere(&[
        "exec",
        "-e",
        "await tb.keeper.put({ key: 'a', text: 'old' }); await tb.keeper.put({ key: 'z', text: 'poison' })",
    ]);
    witmoot.install_keeper(&with_data_version("2.0.0", 1), "");
    for call in [GET, ["call", "keeper.put", r#"{"key": "b", "text": "new"}"#]] {
        assert_mentions(&elsewhere(&call), &["migration of `keeper` 2.0.0 failed", "changed nothing", "is poisoned"]);
    }
    witmoot.ok(&["plugin", "rollback", "keeper"]);
    assert_eq!(elsewhere(&GET), "\"old\"\n");

    // Once it has been migrated there, the older version is kept away from it.
    elsewhere(&["call", "keeper.put", r#"{"key": "z", "text": "cured"}"#]);
    witmoot.ok(&["plugin", "rollback", "keeper"]);
    assert_eq!(elsewhere(&GET), "\"old+0\"\n");
    witmoot.ok(&["plugin", "rollback", "keeper"]);
    assert_mentions(&elsewhere(&GET), &["have been migrated to 1", "install its later version"]);
}

#[test]
fn a_version_older_than_the_records_is_refused() {
    let witmoot = with_a_record();
    witmoot.ok(&["backup", "before.db"]);
    witmoot.install_keeper(&with_data_version("2.0.0", 1), "");
    assert_eq!(witmoot.get("a"), "old+0");
    let why = ["`keeper` 1.0.0 has data version 0", "project _default have been migrated to 1"];
    assert_mentions(&witmoot.refused(&["plugin", "rollback", "keeper", "--yes"]), &why);
    witmoot.ok(&["plugin", "remove", "keeper"]);
    assert_mentions(&witmoot.refuse_keeper(&manifest("1.0.0", ""), ""), &why);

    witmoot.ok(&["restore", "before.db"]);
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    assert_eq!(witmoot.get("a"), "old");
}
