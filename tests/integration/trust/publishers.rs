//! Whose plugins run, and whose a name is.

use serde_json::json;

use super::{GET, Publishing, manifest};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn a_name_stays_its_publishers_until_it_is_released() {
    let witmoot = Witmoot::new();
    for name in ["acme", "rival"] {
        witmoot.publisher(name);
    }
    witmoot.install_keeper(&manifest("1.0.0", ""), "acme");
    witmoot.put("a", "kept");
    witmoot.ok(&["plugin", "set", "keeper", "edition", "private"]);
    let refuse_others = || {
        for key in ["rival", ""] {
            let refusal = witmoot.refuse_keeper(&manifest("2.0.0", ""), key);
            assert_mentions(&refusal, &["belongs to the publisher acme", "witmoot plugin release keeper"]);
        }
    };
    refuse_others();
    assert_mentions(&witmoot.refused(&["plugin", "release", "keeper", "--yes"]), &["plugin remove keeper"]);
    witmoot.ok(&["plugin", "remove", "keeper"]);
    refuse_others();
    let hyphenated = manifest("2.0.0", "").replace("\"keeper\"", "\"kee-per\"");
    assert_mentions(&witmoot.refuse_keeper(&hyphenated, "rival"), &["belongs to the publisher acme"]);

    assert_mentions(&witmoot.refused(&["plugin", "release", "keeper"]), &["records", "--yes"]);
    witmoot.ok(&["plugin", "release", "keeper", "--yes"]);
    witmoot.install_keeper(&manifest("2.0.0", ""), "rival");
    assert_eq!(witmoot.get("a"), "kept");
    assert_eq!(witmoot.json(&["plugin", "inspect", "keeper", "--json"])["settings"], json!({"edition": "first"}));
    assert_mentions(&witmoot.refuse_keeper(&manifest("3.0.0", ""), "acme"), &["belongs to the publisher rival"]);
    assert_eq!(
        witmoot.commands()[2..],
        ["plugin.install", "plugin.set", "plugin.remove", "plugin.release", "plugin.install"]
    );
    witmoot.ok(&["verify", "--system"]);
}

#[test]
fn of_publishers_that_race_for_a_name_one_gets_it() {
    let witmoot = Witmoot::new();
    let names = ["a", "b", "c", "d"];
    for name in names {
        witmoot.publisher(name);
        std::fs::rename(witmoot.path(&witmoot.keeper(&manifest("1.0.0", ""), name)), witmoot.path(name)).unwrap();
    }
    let racers = names.map(|name| witmoot.command(&["plugin", "install", name, "--yes"]).spawn().unwrap());
    let won = racers.map(|racer| racer.wait_with_output().unwrap().status.success());
    let winners: Vec<_> = names.into_iter().zip(won).filter(|(_, won)| *won).map(|(name, _)| name).collect();
    assert_eq!(json!(winners), json!([witmoot.json(&["plugin", "inspect", "keeper", "--json"])["publisher"]]));
    assert_eq!((witmoot.get("a"), witmoot.plugin_files()), (json!(null), 1));
}

#[test]
fn built_in_names_are_reserved() {
    let witmoot = Witmoot::new();
    witmoot.publisher("acme");
    for name in ["thought", "hub", "knowledge", "note-book", "board", "memory", "agent", "vars"] {
        let manifest = manifest("1.0.0", "").replace("\"keeper\"", &format!("{name:?}"));
        assert_mentions(&witmoot.refuse_keeper(&manifest, "acme"), &[name, "built-in plugin"]);
    }
}

#[test]
fn a_publisher_rotates_its_key_and_keeps_its_names() {
    let witmoot = Witmoot::new();
    let (old, new) = (witmoot.publisher("acme"), witmoot.key("next"));
    witmoot.install_keeper(&manifest("1.0.0", ""), "acme");
    witmoot.put("a", "kept");
    witmoot.ok(&["trust", "add", "acme", &new]);
    assert_mentions(&witmoot.refused(&["trust", "add", "rival", &new]), &["trusted as acme already"]);
    witmoot.ok(&["plugin", "install", &witmoot.keeper(&manifest("1.1.0", ""), "next")]);

    assert!(!witmoot.ok(&["trust", "revoke", "acme", "--key", &old]).contains("Stopped"));
    assert_eq!(witmoot.get("a"), "kept");
    assert_mentions(&witmoot.refuse_keeper(&manifest("1.2.0", ""), "acme"), &["revoked key of acme"]);
    assert_mentions(&witmoot.refused(&["plugin", "rollback", "keeper", "--yes"]), &["revoked key of acme"]);
    let keys = witmoot.json(&["trust", "list", "--json"])["keys"].take();
    for (key, revoked) in [(old, true), (new, false)] {
        assert!(keys.as_array().unwrap().contains(&json!({"publisher": "acme", "key": key, "revoked": revoked})));
    }
}

#[test]
fn a_release_signed_again_keeps_the_version_to_roll_back_to() {
    let witmoot = Witmoot::new();
    witmoot.publisher("acme");
    witmoot.ok(&["trust", "add", "acme", &witmoot.key("next")]);
    for (version, key) in [("1.0.0", "acme"), ("1.1.0", "acme"), ("1.1.0", "next")] {
        witmoot.install_keeper(&manifest(version, ""), key);
    }
    witmoot.ok(&["plugin", "rollback", "keeper", "--yes"]);
    assert_eq!(witmoot.keeper_version(), "1.0.0");

    witmoot.follow_advice(
        &witmoot.refuse_keeper(&manifest("2.0.0", ""), "").replace("release keeper", "release keeper --yes"),
    );
    witmoot.install_keeper(&manifest("2.0.0", ""), "next");
}

#[test]
fn a_revoked_publishers_plugins_stop_and_others_go_on() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    witmoot.publisher("acme");
    witmoot.install_keeper(&manifest("1.0.0", ""), "acme");
    witmoot.put("a", "kept");
    assert_mentions(&witmoot.refused(&["trust", "revoke", "acne"]), &["no publisher"]);
    assert_mentions(&witmoot.ok(&["trust", "revoke", "acme"]), &["Stopped: keeper"]);

    assert_mentions(&witmoot.refused(&GET), &["denied", "revoked key of acme"]);
    let by_name = "[{ tag: 'attempt', val: { operation: 'keeper.get', arguments: { key: 'a' } } }]";
    let witmoot = witmoot.with_guest("probe", "[permissions]\ncatalog = true");
    assert_eq!(witmoot.result(&format!("tb.probe.read({{ actions: {by_name} }})")), json!(["denied"]));
    assert_eq!(witmoot.result("catalog.operations.some((o) => o.plugin === 'keeper')"), false);
    assert_mentions(&witmoot.ok(&["plugin", "list"]), &["cannot run: it is signed with a revoked key"]);

    // Erasing the free text of the entries must change no decision.
    for seq in ["2", "3", "4"] {
        witmoot.ok(&["redact", seq, "--system"]);
    }
    assert_mentions(&witmoot.refused(&GET), &["revoked key of acme"]);

    witmoot.ok(&["trust", "add", "acme", &witmoot.key("next")]);
    assert_mentions(&witmoot.refused(&GET), &["revoked key of acme"]);
    witmoot.ok(&["plugin", "install", &witmoot.keeper(&manifest("1.0.0", ""), "next")]);
    assert_eq!(witmoot.result(&format!("tb.probe.read({{ actions: {by_name} }})")), json!(["kept"]));
}

#[test]
fn a_deployment_can_forbid_unsigned_plugins() {
    let witmoot = Witmoot::new();
    witmoot.publisher("acme");
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    witmoot.put("a", "kept");
    assert_mentions(&witmoot.ok(&["trust", "unsigned", "forbid"]), &["Stopped: keeper"]);
    assert_mentions(&witmoot.refused(&GET), &["unsigned plugins are forbidden"]);
    assert_mentions(&witmoot.refuse_keeper(&manifest("1.1.0", ""), ""), &["unsigned plugins are forbidden"]);
    assert_eq!(witmoot.result("(await tb.thought.forward({ content: 'Built in' })).number"), 1);

    assert_mentions(&witmoot.ok(&["trust", "unsigned", "allow"]), &["Running again: keeper"]);
    assert_eq!(witmoot.get("a"), "kept");

    witmoot.ok(&["trust", "unsigned", "forbid"]);
    let signed = witmoot.keeper(&manifest("1.1.0", ""), "acme");
    assert_mentions(&witmoot.refused(&["plugin", "install", &signed]), &["pass to acme", "--yes"]);
    witmoot.ok(&["plugin", "install", &signed, "--yes"]);
    assert_eq!(witmoot.get("a"), "kept");
    assert_eq!(witmoot.commands().iter().filter(|command| *command == "trust.unsigned").count(), 3);
}
