//! Registries that answer what a real one would not.

use serde_json::{Value, json};

use super::server::{Server, reply};
use super::{MAX_PACKAGE_BYTES, install, manifest_of, not_installed, package, sha256, user};

/// Serves one manifest under every name, and one blob under every digest.
fn registry(manifest: &Value, claimed_digest: Option<String>, blob: &[u8]) -> Server {
    let (manifest, blob) = (manifest.to_string(), blob.to_vec());
    Server::plain(move |request, stream| {
        let headers: Vec<_> = claimed_digest.iter().map(|digest| ("Docker-Content-Digest", digest.as_str())).collect();
        reply(stream, 200, &headers, if request.path.contains("/blobs/") { &blob } else { manifest.as_bytes() })
    })
}

#[test]
fn a_manifest_must_match_its_pin_and_the_registry_s_word() {
    let witmoot = user();
    let bytes = package(&witmoot, "1.0.0").1;
    let manifest = manifest_of(&bytes);
    let (right, wrong) = (sha256(manifest.to_string().as_bytes()), sha256(b"another"));
    for (claimed, name) in
        [(None, format!("@{wrong}")), (Some(&right), format!("@{wrong}")), (Some(&wrong), ":1.0.0".to_owned())]
    {
        let registry = registry(&manifest, claimed.cloned(), &bytes);
        let expected = format!("the manifest has the digest {right}, not {wrong}");
        not_installed(&witmoot, &format!("oci://{}/probe{name}", registry.host()), &[&expected]);
    }
    let registry = registry(&manifest, None, &bytes);
    assert_eq!(install(&witmoot, &format!("oci://{}/probe@{right}", registry.host())), "1.0.0");
}

#[test]
fn only_one_wasm_layer_within_the_limit_is_downloaded() {
    let (witmoot, good) = (user(), manifest_of(b"bytes"));
    let with = |pointer: &str, value: Value| {
        let mut manifest = good.clone();
        *manifest.pointer_mut(pointer).unwrap() = value;
        manifest
    };
    for (manifest, expected) in [
        (with("/layers", json!([])), "0 layers"),
        (with("/layers", json!([good["layers"][0], good["layers"][0]])), "2 layers"),
        (with("/layers/0/mediaType", json!("tar\nand more")), "its layer is tar and more"),
        (with("/layers/0/digest", json!("sha256:../../other")), "not named by a SHA-256 digest"),
        (with("/layers/0/size", json!(MAX_PACKAGE_BYTES + 1)), "limit of 128 MiB"),
        (with("/layers/0/size", json!(-1)), "not an OCI manifest"),
        (json!("<html>"), "not an OCI manifest"),
        (with("/mediaType", json!("x".repeat(4 << 20))), "limit of 4 MiB"),
    ] {
        let registry = registry(&manifest, None, b"bytes");
        not_installed(&witmoot, &format!("oci://{}/probe:1", registry.host()), &[expected]);
        assert_eq!(registry.requests().len(), 1);
    }
    let registry = registry(&with("/layers/0/size", json!(4)), None, b"bytes");
    not_installed(&witmoot, &format!("oci://{}/probe:1", registry.host()), &["wrong size"]);
}
