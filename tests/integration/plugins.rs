//! Packing and installing.

use serde_json::json;

use crate::harness::{Witmoot, assert_mentions, guest, guest_manifest};

#[test]
fn what_cannot_be_installed_gets_one_sentence_and_changes_nothing() {
    let witmoot = Witmoot::new();
    let pack = |manifest: &str| {
        std::fs::read(witmoot.path(&witmoot.pack("probe", manifest, "tests/guests/probe/wit"))).unwrap()
    };
    let (package, built_in_name) =
        (pack(&guest_manifest("probe")), pack("name = \"thought\"\nversion = \"9.0.0\"\ndescription = \"Not ours\""));
    let both = ["--allow-unsigned", "--yes"];
    for (bytes, flags, expected) in [
        (&b"plain text"[..], &both[..], "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0", &both, "core WebAssembly module"),
        (&package[..package.len() - 9], &both, "cut short"),
        (&std::fs::read(guest("probe")).unwrap(), &both, "witmoot plugin pack"),
        (&built_in_name, &both, "built-in plugin"),
        (&package, &["--yes"], "--allow-unsigned"),
        (&package, &["--allow-unsigned"], "--yes"),
    ] {
        witmoot.write("x.wasm", bytes);
        let ran = witmoot.run(&[&["plugin", "install", "x.wasm"], flags].concat());
        assert!(!ran.succeeded && ran.stderr.lines().count() == 1, "{ran:?}");
        assert_mentions(&ran.stderr, &[expected]);
    }
    assert!(!witmoot.home().exists());
}

#[test]
fn a_manifest_saved_on_windows_packs_to_the_same_bytes() {
    let witmoot = Witmoot::new();
    let pack = |manifest: &str| {
        std::fs::read(witmoot.path(&witmoot.pack("probe", manifest, "tests/guests/probe/wit"))).unwrap()
    };
    assert!(
        pack(&guest_manifest("probe")) == pack(&format!("\u{feff}{}", guest_manifest("probe").replace('\n', "\r\n")))
    );
}

#[test]
fn an_altered_plugin_stops_running_and_affects_no_other() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let file = std::fs::read_dir(witmoot.home().join("plugins")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(&file, [std::fs::read(&file).unwrap(), vec![0, 2, 1, b'x']].concat()).unwrap();
    assert_mentions(&witmoot.error("await tb.probe.read({ actions: [] })"), &["altered since it was installed"]);
    assert_mentions(&witmoot.ok(&["plugin", "list"]), &["cannot run"]);
    assert_eq!(witmoot.result("[...new Set(catalog.operations.map((o) => o.plugin))]"), json!(["thought"]));
    witmoot.ok(&["plugin", "remove", "probe"]);
}

#[test]
fn a_new_version_keeps_settings_and_records() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    assert_mentions(&witmoot.refused(&["plugin", "set", "probe", "greting", "x"]), &["its settings: greeting"]);
    witmoot.ok(&["plugin", "set", "probe", "greeting", "ahoy"]);
    witmoot.result("await tb.probe.write({ actions: [{ tag: 'put', val: 'k' }] })");

    for (kind, index) in [("read", "first"), ("write", "second")] {
        let manifest = guest_manifest("probe").replace("text = [\"text\"]", &format!("indexes.{index} = [\"text\"]"));
        witmoot.install("probe", &manifest, "tests/guests/probe/wit");
        let actions = "[{ tag: 'get', val: 'k' }, { tag: 'setting', val: 'greeting' }]";
        assert_eq!(witmoot.result(&format!("await tb.probe.{kind}({{ actions: {actions} }})")), json!([true, "ahoy"]));
        witmoot.ok(&["verify"]);
    }
}
