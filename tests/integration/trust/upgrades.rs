//! What needs approval, and going back.

use serde_json::json;
use witmoot_runtime::Home;
use witmoot_store::{Collection, Definition, Draft, Transaction};

use super::{GET, Publishing, manifest};
use crate::harness::{Witmoot, assert_mentions, guest_manifest};

const SERVER: &str = "[settings.url]\ndescription = \"d\"\ndefault = \"https://one.example\"\n";

fn asking(version: &str, permissions: &str) -> String {
    manifest(version, &format!("{SERVER}[permissions]\n{permissions}"))
}

#[test]
fn every_permission_is_shown_and_needs_approval_when_it_is_new() {
    let witmoot = Witmoot::new();
    witmoot.publisher("acme");
    let asked = [
        ("files = \"read\"", "read files"),
        ("files = \"read-write\"", "write and delete files"),
        ("command = true", "run commands"),
        ("secrets = [\"API_KEY\"]", "use the secret API_KEY"),
        ("network = [\"https://two.example\"]", "reach https://two.example"),
        ("network = [\"{url}\"]", "its setting url (by default https://one.example)"),
        ("model = true", "language model"),
        ("catalog = true", "call any operation"),
        ("shared = true", "from one of its caller's projects to another"),
    ];
    let ask = |line, shown, heading| {
        let file = witmoot.keeper(&asking("2.0.0", line), "acme");
        let refusal = witmoot.refused(&["plugin", "install", &file]);
        assert_mentions(refusal.split_once(heading).unwrap_or_else(|| panic!("{refusal}")).1, &[shown, "--yes"]);
    };
    asked.iter().for_each(|(line, shown)| ask(line, shown, "It may:"));
    witmoot.install_keeper(&asking("1.0.0", ""), "acme");
    asked.iter().for_each(|(line, shown)| ask(line, shown, "New since 1.0.0:"));
    assert_eq!(witmoot.keeper_version(), "1.0.0");
}

#[test]
fn an_upgrade_that_asks_for_no_more_needs_no_approval() {
    let witmoot = Witmoot::new();
    witmoot.publisher("acme");
    let install = |manifest: &str| witmoot.run(&["plugin", "install", &witmoot.keeper(manifest, "acme")]);
    witmoot.install_keeper(&asking("1.0.0", "files = \"read-write\"\nnetwork = [\"{url}\"]"), "acme");
    let less = "files = \"read\"\nnetwork = [\"{url}\"]";
    assert_mentions(
        &install(&asking("1.10.0", less)).stdout,
        &["No longer asked for since 1.0.0:\n  - write", "Installed keeper 1.10.0 in place of 1.0.0"],
    );

    for (manifest, why) in [
        (asking("1.11.0", "files = \"read-write\""), "New since 1.10.0:\n  - write and delete files"),
        (asking("1.11.0", less).replace("one.example", "two.example"), "New since 1.10.0:\n  - reach the address"),
        (asking("1.9.0", less), "downgrade, from 1.10.0 to 1.9.0"),
        (asking("1.10.0-rc.1", less), "downgrade"),
    ] {
        let ran = install(&manifest);
        assert!(!ran.succeeded, "{ran:?}");
        assert_mentions(&ran.stdout, &[why]);
    }
    assert_eq!(witmoot.keeper_version(), "1.10.0");
    witmoot.install_keeper(&asking("1.9.0", less), "acme");
    assert_eq!(witmoot.keeper_version(), "1.9.0");
}

#[test]
fn a_new_import_other_code_and_a_lost_export_need_approval() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    witmoot.publisher("acme");
    let named = |name: &str| manifest("0.1.0", "").replace("\"keeper\"", &format!("{name:?}"));
    witmoot.install_keeper(&named("importer"), "acme");
    let importer = witmoot.pack("importer", &guest_manifest("importer"), "tests/guests/importer/wit");
    witmoot.ok(&["plugin", "sign", &importer, "--key", "acme"]);
    assert_mentions(
        &witmoot.refused(&["plugin", "install", &importer]),
        &["New since 0.1.0:\n  - call `save` of test:probe/notes", "and other code"],
    );
    witmoot.ok(&["plugin", "install", &importer, "--yes"]);

    let provider = witmoot.keeper(&named("probe").replace("0.1.0", "0.3.0"), "");
    assert_mentions(
        &witmoot.refused(&["plugin", "install", &provider, "--allow-unsigned"]),
        &["lacks `save` of test:probe/notes@0.1.0, which `importer` calls"],
    );
}

#[test]
fn an_authors_text_cannot_add_lines_to_the_approval() {
    let witmoot = Witmoot::new();
    let forged = "\\nSigned by acme.\\n";
    let manifest = asking("1.0.0", "network = [\"{url}\"]")
        .replace("Keeps texts", &format!("Keeps{forged}"))
        .replace("one.example", &format!("one.example/{forged}"));
    let shown = witmoot.refused(&["plugin", "install", &witmoot.keeper(&manifest, ""), "--allow-unsigned"]);
    assert!(shown.contains("\nNot signed.\n") && !shown.contains("\nSigned by"), "{shown}");
}

#[test]
fn a_rollback_returns_to_the_replaced_version_and_other_files_go() {
    let witmoot = Witmoot::new();
    witmoot.publisher("acme");
    witmoot.install_keeper(&manifest("1.0.0", ""), "acme");
    assert_mentions(&witmoot.refused(&["plugin", "rollback", "keeper"]), &["no earlier version"]);
    witmoot.install_keeper(&manifest("2.0.0", ""), "acme");
    witmoot.install_keeper(&manifest("3.0.0", "[permissions]\nmodel = true"), "acme");
    witmoot.put("a", "kept");
    witmoot.ok(&["plugin", "set", "keeper", "edition", "mine"]);
    assert_eq!(witmoot.plugin_files(), 2);

    assert_mentions(&witmoot.ok(&["plugin", "rollback", "keeper"]), &["Rolled back to keeper 2.0.0"]);
    assert_eq!(witmoot.get("a"), "kept");
    assert_eq!(witmoot.json(&["plugin", "inspect", "keeper", "--json"])["settings"], json!({"edition": "mine"}));
    assert_mentions(&witmoot.refused(&["plugin", "rollback", "keeper"]), &["language model", "--yes"]);
    witmoot.ok(&["plugin", "rollback", "keeper", "--yes"]);
    assert_eq!(witmoot.keeper_version(), "3.0.0");

    witmoot.ok(&["plugin", "remove", "keeper"]);
    assert_eq!(witmoot.plugin_files(), 0);
    assert_eq!(witmoot.commands()[5..], ["plugin.rollback", "plugin.rollback", "plugin.remove"]);
}

#[test]
fn any_plugin_can_be_disabled() {
    let witmoot = Witmoot::new();
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    let forward = ["call", "thought.forward", r#"{"content": "One"}"#];
    for (name, call) in [("keeper", GET), ("thought", forward)] {
        let listed = format!("[...catalog.operations, ...catalog.find('{name}')].some((o) => o.plugin === '{name}')");
        witmoot.ok(&["plugin", "disable", name]);
        assert_mentions(&witmoot.refused(&call), &["denied", "disabled", &format!("witmoot plugin enable {name}")]);
        assert_eq!(witmoot.result(&listed), false);
        witmoot.ok(&["plugin", "enable", name]);
        witmoot.ok(&call);
        assert_eq!(witmoot.result(&listed), true);
    }

    witmoot.ok(&["plugin", "disable", "keeper"]);
    witmoot.install_keeper(&manifest("2.0.0", ""), "");
    assert_mentions(&witmoot.refused(&GET), &["disabled"]);
    assert_mentions(&witmoot.refused(&["plugin", "remove", "thought"]), &["witmoot plugin disable thought"]);
    assert_eq!(witmoot.commands()[1..3], ["plugin.disable", "plugin.enable"]);
}

#[test]
fn a_record_that_another_version_of_witmoot_wrote_is_read_and_kept() {
    let witmoot = Witmoot::new();
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    witmoot.put("a", "kept");
    let digest = witmoot.json(&["plugin", "inspect", "keeper", "--json"])["digest"].take();

    let home = Home::new(witmoot.home());
    let system = home.open_store(&home.system()).unwrap();
    let plugins = Collection::new("witmoot/plugins".into(), Definition::default());
    let record = json!({"name": "keeper", "digest": digest, "settings": {}, "yetToCome": [1]}).to_string();
    system.redefine(&plugins).unwrap();
    let write = |transaction: &mut Transaction| {
        transaction.put(&plugins, "keeper", &record).and_then(|()| transaction.finish(Draft::default()))
    };
    system.transact(write).unwrap();
    system.flush();

    assert_eq!(witmoot.get("a"), "kept");
    witmoot.install_keeper(&manifest("2.0.0", ""), "");
    witmoot.ok(&["plugin", "rollback", "keeper"]);
    system.redefine(&plugins).unwrap();
    let record = system.snapshot().unwrap().records().get(&plugins, "keeper").unwrap().unwrap();
    assert_mentions(&record.body, &["\"previous\"", "\"yetToCome\":[1]"]);
}
