//! Keys, and what a signature covers.

use serde_json::json;

use super::{Publishing, manifest};
use crate::harness::{Witmoot, assert_mentions, guest};

#[test]
fn a_plugin_signed_on_one_home_runs_on_another_that_trusts_the_key() {
    let (author, operator) = (Witmoot::new(), Witmoot::new());
    let key = author.key("release");
    let file = author.path(&author.keeper(&manifest("1.0.0", ""), "release"));
    let install = ["plugin", "install", file.to_str().unwrap(), "--yes"];

    for flags in [&[][..], &["--allow-unsigned"]] {
        let refusal = operator.refused(&[&install, flags].concat());
        assert_mentions(&refusal, &["not trusted", &format!("witmoot trust add PUBLISHER {key}")]);
    }
    assert!(!operator.home().exists());

    operator.ok(&["trust", "add", "acme", &key]);
    assert_mentions(&operator.ok(&install), &["Signed by acme", "Installed keeper 1.0.0"]);
    operator.put("a", "kept");
    assert_eq!(operator.get("a"), "kept");
    let shown = operator.json(&["plugin", "inspect", "keeper", "--json"]);
    assert_eq!((&shown["publisher"], &shown["signer"]), (&json!("acme"), &json!(key)));
    let ledger = operator.json(&["timeline", "--system", "--json"]);
    assert_mentions(ledger[1]["summary"].as_str().unwrap(), &["keeper 1.0.0", shown["digest"].as_str().unwrap(), &key]);
}

#[test]
fn altered_code_manifest_or_wit_is_refused_before_anything_is_parsed_or_compiled() {
    let witmoot = Witmoot::new();
    let cache = witmoot.path("cache");
    let witmoot = witmoot.with("WITMOOT_CACHE_DIR", cache.to_str().unwrap());
    witmoot.publisher("acme");
    let signed = std::fs::read(witmoot.path(&witmoot.keeper(&manifest("1.0.0", ""), "acme"))).unwrap();
    let flip = |text: &str| {
        let mut bytes = signed.clone();
        bytes[signed.windows(text.len()).position(|found| found == text.as_bytes()).unwrap()] ^= 1;
        bytes
    };
    let appended = [&signed[..], b"\x00\x02\x01x"].concat();
    // The second and third would not parse, so their refusal shows which check came first.
    for bytes in [flip("a text is poisoned"), flip("[collections.texts]"), flip("export put:"), appended] {
        witmoot.write("x.wasm", bytes);
        for command in [&["install", "x.wasm", "--allow-unsigned", "--yes"][..], &["inspect", "x.wasm"]] {
            assert_mentions(&witmoot.refused(&[&["plugin"], command].concat()), &["signature does not match"]);
        }
        assert_mentions(&witmoot.refused(&["plugin", "sign", "x.wasm", "--key", "acme"]), &["does not match"]);
    }
    witmoot.write("x.wasm", &signed);
    assert_mentions(&witmoot.refused(&["plugin", "install", "x.wasm"]), &["--yes"]);
    assert_eq!(std::fs::read_dir(&cache).unwrap().count(), 0);
    assert_eq!(witmoot.commands(), ["trust.add"]);

    witmoot.ok(&["plugin", "install", "x.wasm", "--yes"]);
    assert_ne!(std::fs::read_dir(&cache).unwrap().count(), 0);
}

#[test]
fn a_build_server_signs_with_a_key_from_its_environment() {
    let author = Witmoot::new();
    let key = author.key("release");
    let secret = author.ok(&["key", "export", "release"]);
    let sign = |secret: &str| {
        let server = Witmoot::new().with("WITMOOT_SIGNING_KEY", secret);
        let ran = server.run(&["plugin", "sign", &server.keeper(&manifest("1.0.0", ""), ""), "-o", "signed.wasm"]);
        assert!(!server.home().exists());
        (ran, server)
    };
    let (_, server) = sign(&secret);
    assert_eq!(server.json(&["plugin", "inspect", "signed.wasm", "--json"])["signer"], key);
    assert_eq!(server.json(&["plugin", "inspect", "keeper.packed.wasm", "--json"])["signer"], json!(null));

    assert_mentions(&sign("").0.stderr, &["--key", "WITMOOT_SIGNING_KEY"]);
    let cut = &secret[..secret.len() - 4];
    for refusal in [
        sign(cut).0.stderr,
        author.refused(&["trust", "add", "acme", secret.trim()]),
        author.refused(&["plugin", "sign", "any.wasm", "--key", secret.trim()]),
    ] {
        assert!(refusal.contains("key") && !refusal.contains(&cut[cut.len() - 20..]), "{refusal}");
    }
}

#[test]
fn a_key_is_private_and_is_never_replaced() {
    let witmoot = Witmoot::new();
    let key = witmoot.key("host");
    assert_mentions(&witmoot.refused(&["key", "new", "host"]), &["already"]);
    assert_mentions(&witmoot.refused(&["key", "new", "../host"]), &["letters, digits"]);
    assert_mentions(&witmoot.refused(&["key", "export", "other"]), &["witmoot key new other"]);
    assert_eq!(witmoot.json(&["key", "list", "--json"]), json!([{"name": "host", "publicKey": key, "error": null}]));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(witmoot.home().join("keys/signing/host.key").metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_compiled_script_can_be_signed_and_does_not_run_once_altered() {
    let witmoot = Witmoot::new();
    let key = witmoot.key("mine");
    witmoot.ok(&["plugin", "sign", guest("chain").to_str().unwrap(), "--key", "mine", "-o", "script.wasm"]);
    assert_mentions(&witmoot.ok(&["plugin", "inspect", "script.wasm"]), &["no manifest", "not trusted here", &key]);
    witmoot.ok(&["trust", "add", "me", &key]);
    assert_mentions(&witmoot.ok(&["plugin", "inspect", "script.wasm"]), &["Signed by me"]);
    assert_eq!(witmoot.json(&["exec", "script.wasm"])["logs"], json!(["wrote 3 thoughts"]));

    witmoot.write("script.wasm", [std::fs::read(witmoot.path("script.wasm")).unwrap(), vec![0, 2, 1, b'x']].concat());
    assert_mentions(&witmoot.refused(&["exec", "script.wasm"]), &["signature does not match"]);
}
