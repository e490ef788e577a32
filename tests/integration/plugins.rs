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
    let mut unknown_key = package.clone();
    unknown_key[package.windows(9).position(|found| found == b"text = [\"").unwrap()] = b'n';
    let read = |file: String| std::fs::read(witmoot.path(&file)).unwrap();
    let needs_a_provider = read(witmoot.pack("importer", &guest_manifest("importer"), "tests/guests/importer/wit"));
    let script = "name = \"script\"\nversion = \"1.0.0\"\ndescription = \"Imports what only scripts have\"";
    let needs_another_host = read(witmoot.pack("chain", script, "wit/script"));
    let both = ["--allow-unsigned", "--yes"];
    for (bytes, flags, expected) in [
        (&b"plain text"[..], &both[..], "not a WebAssembly component"),
        (b"", &both, "not a WebAssembly component"),
        (b"\0asm\x01\0\0\0", &both, "core WebAssembly module"),
        (&package[..package.len() - 9], &both, "cut short"),
        (&std::fs::read(guest("probe")).unwrap(), &both, "witmoot plugin pack"),
        (&built_in_name, &both, "built-in plugin"),
        (&unknown_key, &both, "line 6: unknown field `next`"),
        (&needs_a_provider, &both, "install the plugin `probe` first"),
        (&needs_another_host, &both, "witmoot:script/"),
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
fn a_package_of_128_mib_installs_and_a_larger_one_does_not() {
    const LIMIT: usize = 128 << 20;
    let witmoot = Witmoot::new();
    let file = witmoot.pack("probe", &guest_manifest("probe"), "tests/guests/probe/wit");
    let package = std::fs::read(witmoot.path(&file)).unwrap();
    let install_padded_to = |size: usize| {
        // A custom section with no name, whose length takes four bytes.
        let length = size - package.len() - 5;
        let header =
            [0, length as u8 | 0x80, (length >> 7) as u8 | 0x80, (length >> 14) as u8 | 0x80, (length >> 21) as u8];
        witmoot.write("large.wasm", [&package[..], &header, &vec![0; length]].concat());
        witmoot.run(&["plugin", "install", "large.wasm", "--allow-unsigned", "--yes"])
    };
    assert_mentions(&install_padded_to(LIMIT + 1).stderr, &["128 MiB"]);
    assert_mentions(&install_padded_to(LIMIT).stdout, &["Installed probe"]);
    assert_eq!(witmoot.json(&["call", "probe.read", r#"{"actions": []}"#]), json!([]));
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
    let listed = "['probe', 'thought'].map((name) => catalog.operations.some((o) => o.plugin === name))";
    assert_eq!(witmoot.result(listed), json!([false, true]));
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
