//! Publishing to a real registry, and installing from it.

use serde_json::{Value, json};

use super::docker_registry::Registry;
use super::server::{Server, reply};
use super::{MAX_PACKAGE_BYTES, install, last_line, not_installed, one_error, package, sha256, user};
use crate::harness::{assert_mentions, guest};
use crate::trust::server::Server as McpServer;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

#[test]
fn a_published_plugin_installs_in_another_home_by_tag_and_by_digest() {
    let (registry, author) = (Registry::anonymous(), user());
    let repository = registry.reference("team/probe");
    let pin = last_line(&author.ok(&["plugin", "publish", &package(&author, "1.0.0").0, &repository]));
    author.ok(&["plugin", "publish", &package(&author, "2.0.0").0, &repository]);
    assert!(!author.home().exists());

    let digest = pin.strip_prefix(&format!("{repository}@")).unwrap();
    assert_eq!(install(&user(), &pin), "1.0.0");
    assert_eq!(install(&user(), &format!("{repository}:2.0.0").replace("127.0.0.1", "localhost")), "2.0.0");
    assert_eq!(install(&user(), &format!("{repository}:2.0.0@{digest}")), "1.0.0");

    not_installed(&user(), &repository, &["no tag `latest`", ":2.0.0, :1.0.0"]);
    not_installed(&user(), &format!("{repository}@{}", sha256(b"")), &["nothing with that digest"]);
    not_installed(&user(), &registry.reference("team/other:1.0.0"), &["no such repository"]);
}

#[test]
fn a_signature_travels_with_the_plugin() {
    let (registry, author, reader) = (Registry::anonymous(), user(), user());
    let (file, signed) = (package(&author, "1.0.0").0, registry.reference("probe:1.0.0"));
    let unsigned = author.run(&["plugin", "publish", &file, &registry.reference("probe:unsigned")]);
    assert_mentions(&unsigned.stderr, &["probe 1.0.0 is not signed"]);
    let key = last_line(&author.ok(&["key", "new", "ours"]));
    author.ok(&["plugin", "sign", &file, "--key", "ours"]);
    author.ok(&["plugin", "publish", &file, &signed]);

    reader.refused(&["plugin", "install", &signed, "--yes"]);
    reader.ok(&["trust", "add", "acme", &key]);
    assert_mentions(&reader.ok(&["plugin", "install", &signed, "--yes"]), &["Signed by acme"]);

    let mut altered = std::fs::read(author.path(&file)).unwrap();
    let at = altered.windows(13).position(|bytes| bytes == b"Does whatever").unwrap();
    altered[at] = b'G';
    author.write(&file, altered);
    one_error(&author, &["plugin", "publish", &file, &registry.reference("probe:altered")], &["sign"]);
}

#[test]
fn a_new_javascript_plugin_is_signed_published_installed_elsewhere_and_called_through_mcp() {
    let (registry, author, operator) = (Registry::anonymous(), user(), user());
    author.ok(&["plugin", "new", "greeter", "--lang", "js"]);
    author.ok(&["plugin", "build", "greeter", "-o", "greeter.wasm"]);
    let key = last_line(&author.ok(&["key", "new", "ours"]));
    author.ok(&["plugin", "sign", "greeter.wasm", "--key", "ours"]);
    let pin = last_line(&author.ok(&["plugin", "publish", "greeter.wasm", &registry.reference("team/greeter")]));

    operator.ok(&["trust", "unsigned", "forbid"]);
    operator.refused(&["plugin", "install", &pin, "--yes"]);
    operator.ok(&["trust", "add", "acme", &key]);
    assert_mentions(&operator.ok(&["plugin", "install", &pin, "--yes"]), &["Signed by acme"]);
    assert_eq!(McpServer::start(&operator).run("tb.greeter.hello({ name: 'Ada' })"), "Hello, Ada!");
}

#[test]
fn the_registry_holds_the_cncf_wasm_layout() {
    let (registry, author) = (Registry::anonymous(), user());
    let (file, bytes) = package(&author, "1.0.0+build.5");
    let pin = last_line(&author.ok(&["plugin", "publish", &file, &registry.reference("probe")]));

    let (head, manifest) = registry.api("GET", "probe/manifests/1.0.0_build.5", MANIFEST, b"");
    assert_eq!(pin, registry.reference(&format!("probe@{}", sha256(&manifest))));
    assert_mentions(&head, &[&format!("Content-Type: {MANIFEST}"), &sha256(&manifest)]);
    let manifest: Value = serde_json::from_slice(&manifest).unwrap();
    let blob = |descriptor: &Value| {
        let (_, blob) =
            registry.api("GET", &format!("probe/blobs/{}", descriptor["digest"].as_str().unwrap()), "*/*", b"");
        assert_eq!(descriptor["size"], blob.len());
        blob
    };
    let [layer] = manifest["layers"].as_array().unwrap().as_slice() else { panic!("{manifest}") };
    assert_eq!(layer["mediaType"], "application/wasm");
    assert!(blob(layer) == bytes);
    assert_eq!(manifest["annotations"]["org.opencontainers.image.version"], "1.0.0+build.5");

    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    let config: Value = serde_json::from_slice(&blob(&manifest["config"])).unwrap();
    assert_eq!((&config["architecture"], &config["os"]), (&json!("wasm"), &json!("wasip2")));
    assert_eq!(config["layerDigests"], json!([sha256(&bytes)]));
    assert_eq!(config["created"].as_str().unwrap().replace(char::is_numeric, "0"), "0000-00-00T00:00:00Z");
    let names = |kind| serde_json::from_value::<Vec<String>>(config["component"][kind].clone()).unwrap();
    let interface = |name: &String| name.split(['/', '@']).nth(1).unwrap().to_owned();
    assert_eq!(names("exports").iter().map(interface).collect::<Vec<_>>(), ["probe", "values", "notes"]);
    assert!(names("imports").iter().any(|name| name.starts_with("witmoot:host/store@")), "{config}");
    assert!(names("imports").iter().all(|name| name.contains(':')), "{config}");
}

#[test]
fn a_tag_is_replaced_only_when_asked() {
    let (registry, author) = (Registry::anonymous(), user());
    let (stable, one, two) =
        (registry.reference("probe:stable"), package(&author, "1.0.0").0, package(&author, "2.0.0").0);
    let first = last_line(&author.ok(&["plugin", "publish", &one, &stable]));
    let again = author.ok(&["plugin", "publish", &one, &stable]);
    assert_mentions(&again, &["already published"]);
    assert_eq!(last_line(&again), first);

    one_error(&author, &["plugin", "publish", &two, &stable], &["`stable` already holds other content", "--replace"]);
    assert_eq!(install(&user(), &stable), "1.0.0");
    assert_mentions(&author.ok(&["plugin", "publish", &two, &stable, "--replace"]), &[&format!("in place of {first}")]);
    assert_eq!(install(&user(), &stable), "2.0.0");
    assert_eq!(install(&user(), &first), "1.0.0");
}

#[test]
fn a_tag_that_holds_an_image_index_is_not_taken_for_free() {
    let (registry, author) = (Registry::anonymous(), user());
    let file = package(&author, "1.0.0").0;
    author.ok(&["plugin", "publish", &file, &registry.reference("probe")]);
    let (_, manifest) = registry.api("GET", "probe/manifests/1.0.0", MANIFEST, b"");
    let kind = "application/vnd.oci.image.index.v1+json";
    let entry = json!({ "mediaType": MANIFEST, "digest": sha256(&manifest), "size": manifest.len() });
    let index = json!({ "schemaVersion": 2, "mediaType": kind, "manifests": [entry] });
    registry.api("PUT", "probe/manifests/image", kind, index.to_string().as_bytes());

    one_error(&author, &["plugin", "publish", &file, &registry.reference("probe:image")], &["other content"]);
    not_installed(&user(), &registry.reference("probe:image"), &["0 layers"]);
}

#[test]
fn a_tag_is_not_set_if_it_cannot_be_checked_or_is_taken_during_the_upload() {
    let author = user();
    let file = package(&author, "1.0.0").0;
    for (answers, expected) in [([500, 404], "try again later"), ([404, 200], "other content")] {
        let answers = std::sync::Mutex::new(answers.into_iter());
        let registry = Server::plain(move |request, stream| match request.path.contains("/manifests/") {
            true => reply(stream, answers.lock().unwrap().next().unwrap_or(201), &[], b"{}"),
            false => reply(stream, 200, &[], b""),
        });
        one_error(&author, &["plugin", "publish", &file, &format!("oci://{}/probe", registry.host())], &[expected]);
        assert!(registry.requests().iter().all(|request| request.method != "PUT"));
    }
}

#[test]
fn a_package_changed_in_the_registry_is_refused() {
    let (registry, author) = (Registry::anonymous(), user());
    let (file, bytes) = package(&author, "1.0.0");
    let pin = last_line(&author.ok(&["plugin", "publish", &file, &registry.reference("probe")]));
    registry.overwrite_blob(&sha256(&bytes), &package(&author, "2.0.0").1);
    not_installed(&user(), &pin, &["the package has the digest", &format!("not {}", sha256(&bytes))]);
}

#[test]
fn the_largest_package_goes_there_and_back() {
    let (registry, author) = (Registry::anonymous(), user());
    let (file, mut bytes) = package(&author, "1.0.0");
    // A custom section with no name, whose size takes four bytes to write.
    let size = MAX_PACKAGE_BYTES - bytes.len() - 5;
    bytes.extend([0, size as u8 | 0x80, (size >> 7) as u8 | 0x80, (size >> 14) as u8 | 0x80, (size >> 21) as u8]);
    bytes.extend_from_slice(&vec![0; size]);
    author.write(&file, &bytes);
    let pin = last_line(&author.ok(&["plugin", "publish", &file, &registry.reference("probe")]));
    let listed = author.ok(&["plugin", "index", "append", "index.toml", &registry.reference("probe:1.0.0")]);
    assert_eq!(last_line(&listed), pin);
}

#[test]
fn what_cannot_be_published_sends_nothing() {
    let (registry, author) = (Server::plain(|_, stream| reply(stream, 500, &[], b"")), user());
    let ((file, bytes), host) = (package(&author, "1.0.0"), registry.host());
    author.write("short.wasm", &bytes[..bytes.len() - 9]);
    let (bare, good) = (guest("probe"), format!("oci://{host}/probe"));
    for (file, reference, expected) in [
        ("missing.wasm", good.clone(), "cannot read missing.wasm"),
        ("short.wasm", good.clone(), "cut short"),
        (bare.to_str().unwrap(), good.clone(), "witmoot plugin pack"),
        (&file, format!("{host}/probe"), "oci://HOST/REPOSITORY"),
        (&file, format!("oci://{host}"), "no repository"),
        (&file, format!("oci://{host}/Probe"), "lower-case"),
        (&file, format!("oci://{host}/a/../probe"), "lower-case"),
        (&file, format!("oci://{host}?/probe"), "host's name"),
        (&file, format!("{good}:"), "a tag is"),
        (&file, format!("{good}:1/../2"), "a tag is"),
        (&file, format!("{good}@sha256:abc"), "64 hexadecimal digits"),
        (&file, format!("{good}@{}", sha256(b"")), "cannot be chosen"),
        (&file, format!("oci://ada:hunter2@{host}/probe"), "docker login"),
    ] {
        assert!(!one_error(&author, &["plugin", "publish", file, &reference], &[expected]).contains("hunter2"));
    }
    author.write("broken.toml", "format = ");
    for (index, expected) in [("broken.toml", "line 1"), ("missing/index.toml", "no folder")] {
        one_error(&author, &["plugin", "publish", &file, &good, "--index", index], &[index, expected]);
    }
    assert!(registry.requests().is_empty());
}
