//! Publishing, fetching and finding packages. Every server here is one that the test starts on loopback.

pub(crate) mod certificates;
mod docker_registry;
mod downloads;
mod indexes;
mod logins;
mod publishing;
mod pulls;
pub(crate) mod server;

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions, guest_manifest};

const MAX_PACKAGE_BYTES: usize = 128 << 20;

/// A home that has nothing of the developer's Docker credentials or proxy.
fn user() -> Witmoot {
    let witmoot = Witmoot::new();
    let docker = witmoot.path("docker");
    std::fs::create_dir(&docker).unwrap();
    let witmoot = witmoot.with("DOCKER_CONFIG", docker.to_str().unwrap());
    ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].into_iter().fold(witmoot, |user, name| user.with(name, ""))
}

/// Packs the probe plugin, and returns the file's name and content. Its greeting is its version.
fn package(witmoot: &Witmoot, version: &str) -> (String, Vec<u8>) {
    let manifest = guest_manifest("probe").replace("0.2.0", version).replace("\"hello\"", &format!("{version:?}"));
    let bytes = std::fs::read(witmoot.path(&witmoot.pack("probe", &manifest, "tests/guests/probe/wit"))).unwrap();
    let file = format!("probe-{version}.wasm");
    witmoot.write(&file, &bytes);
    (file, bytes)
}

/// Installs the probe plugin, and asks it for its version.
#[track_caller]
fn install(witmoot: &Witmoot, source: &str) -> String {
    witmoot.ok(&["plugin", "install", source, "--allow-unsigned", "--yes"]);
    let arguments = json!({ "actions": [{ "tag": "setting", "val": "greeting" }] }).to_string();
    witmoot.json(&["call", "probe.read", &arguments])[0].as_str().unwrap().to_owned()
}

/// The error of a command that must fail with one line that has all these parts.
#[track_caller]
fn one_error(witmoot: &Witmoot, args: &[&str], expected: &[&str]) -> String {
    let ran = witmoot.run(args);
    assert!(!ran.succeeded && ran.stderr.lines().count() == 1, "{args:?}: {ran:?}");
    assert_mentions(&ran.stderr, expected);
    ran.stderr
}

#[track_caller]
fn not_installed(witmoot: &Witmoot, source: &str, expected: &[&str]) -> String {
    let error = one_error(witmoot, &["plugin", "install", source, "--allow-unsigned", "--yes"], expected);
    assert!(!witmoot.home().join("plugins").exists());
    error
}

fn last_line(text: &str) -> String {
    text.lines().last().unwrap().to_owned()
}

fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{}", witmoot_catalog::digest(bytes))
}

/// A manifest as another tool would write it.
fn manifest_of(package: &[u8]) -> Value {
    json!({
        "schemaVersion": 2,
        "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": { "mediaType": "application/vnd.oci.empty.v1+json", "digest": sha256(b"{}"), "size": 2 },
        "layers": [{ "mediaType": "application/wasm", "digest": sha256(package), "size": package.len() }],
    })
}
