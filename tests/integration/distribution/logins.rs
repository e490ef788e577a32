//! Docker credentials: where they come from, and where they may go.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::certificates::Certificates;
use super::docker_registry::{PASSWORD, Registry, USER};
use super::server::{Request, Server, reply, serving};
use super::{install, last_line, manifest_of, not_installed, one_error, package, user};
use crate::harness::Witmoot;

const REFRESH_TOKEN: &str = "refresh-me";

fn basic(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{USER}:{password}"))
}

fn configured(config: Value) -> Witmoot {
    let witmoot = user();
    witmoot.write("docker/config.json", config.to_string());
    witmoot
}

fn logged_in(host: &str, password: &str) -> Witmoot {
    configured(json!({ "auths": { host: { "auth": basic(password) } } }))
}

fn has_credentials(request: &Request) -> bool {
    request.headers.contains_key("authorization") || String::from_utf8_lossy(&request.body).contains(REFRESH_TOKEN)
}

#[test]
fn a_registry_with_a_password_takes_what_docker_login_saved() {
    let registry = Registry::with_password();
    let (host, reference) = (&registry.host, registry.reference("probe:1.0.0"));
    let (author, login) = (logged_in(host, PASSWORD), format!("docker login {host}"));
    let file = author.path(&package(&author, "1.0.0").0);
    let publish = ["plugin", "publish", file.to_str().unwrap(), &reference];

    one_error(&user(), &publish, &["401", &login]);
    let error = one_error(&logged_in(host, "hunter2"), &publish, &["your saved credentials", &login, "push to probe"]);
    assert!(!error.contains("hunter2") && !error.contains(&basic("hunter2")));
    author.ok(&publish);

    not_installed(&user(), &reference, &["401", &login]);
    not_installed(&logged_in("127.0.0.1", PASSWORD), &reference, &["check the repository's name", &login]);
    // With no DOCKER_CONFIG, it is in the user's home folder. This one was saved on Windows.
    let (reader, config) = (user(), json!({ "auths": { host: { "auth": basic(PASSWORD) } }, "credsStore": "" }));
    std::fs::create_dir(reader.path(".docker")).unwrap();
    reader.write(".docker/config.json", format!("\u{feff}{config:#}").replace('\n', "\r\n"));
    let folder = reader.path("");
    assert_eq!(install(&reader.with("DOCKER_CONFIG", "").with("HOME", folder.to_str().unwrap()), &reference), "1.0.0");

    let damaged = user();
    damaged.write("docker/config.json", "{\n\"auths\": hunter2");
    assert!(!not_installed(&damaged, &reference, &["config.json is not JSON at line 2"]).contains("hunter2"));
}

#[test]
fn a_registry_with_tls_is_used_only_if_its_certificate_is_trusted() {
    let certificates = Certificates::new();
    let registry = Registry::with_password_and_tls(&certificates);
    let member = || logged_in(&registry.host, PASSWORD);
    let author = certificates.trusted_by(member());
    let pin = last_line(&author.ok(&["plugin", "publish", &package(&author, "1.0.0").0, &registry.reference("probe")]));
    not_installed(&member(), &pin, &["no authority that this machine trusts", "SSL_CERT_FILE"]);
    assert_eq!(install(&certificates.trusted_by(member()), &pin), "1.0.0");
}

#[cfg(unix)]
#[test]
fn credential_helpers_are_asked_and_never_quoted() {
    let registry = Registry::with_password();
    let (host, reference) = (&registry.host, registry.reference("probe:1.0.0"));
    let with_helper = |config: Value, script: &str| {
        let witmoot = configured(config);
        // Written by a shell: a file that this process has open cannot be run while another test forks.
        let write = "printf '#!/bin/sh\\nread host\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\"";
        let helper = witmoot.path("docker-credential-vault");
        assert!(
            std::process::Command::new("sh").args(["-c", write]).arg(helper).arg(script).status().unwrap().success()
        );
        let folder = witmoot.path("");
        witmoot.with("PATH", folder.to_str().unwrap())
    };
    let answer = json!({ "Username": USER, "Secret": PASSWORD });
    let working = format!("[ \"$1 $host\" = 'get {host}' ] && echo '{answer}'");
    let store = || json!({ "auths": { host: {} }, "credsStore": "vault" });

    let author = with_helper(json!({ "credsStore": "absent", "credHelpers": { host: "vault" } }), &working);
    author.ok(&["plugin", "publish", &package(&author, "1.0.0").0, &reference]);
    assert_eq!(install(&with_helper(store(), &working), &reference), "1.0.0");

    for (config, script, expected) in [
        (store(), "echo hunter2; echo hunter2 >&2; exit 1", "`docker-credential-vault` failed"),
        (store(), "echo hunter2", "`docker-credential-vault` failed"),
        (store(), "echo credentials not found in native keychain; exit 1", "docker login"),
        (json!({ "credsStore": "absent" }), "", "`docker-credential-absent` cannot be run"),
    ] {
        assert!(!not_installed(&with_helper(config, script), &reference, &[expected]).contains("hunter2"));
    }
}

/// Lets anyone pull `public`, and the user do what the request's scope asks.
fn token_service(certificates: Arc<Certificates>) -> Server {
    Server::plain(move |request, stream| {
        let fields = format!("{}{}", request.path, String::from_utf8_lossy(&request.body));
        let is_user = request.headers.get("authorization") == Some(&format!("Basic {}", basic(PASSWORD)))
            || fields.contains("grant_type=refresh_token")
                && fields.contains(&format!("refresh_token={REFRESH_TOKEN}"));
        if has_credentials(request) && !is_user || !fields.contains("service=registry") {
            return reply(stream, 401, &[], b"");
        }
        let scope = fields.split_once("scope=repository%3A").unwrap().1.split('&').next().unwrap();
        let (name, actions) = scope.split_once("%3A").unwrap();
        let actions: Vec<_> =
            actions.split("%2C").filter(|&act| is_user || (name, act) == ("public", "pull")).collect();
        let now = UNIX_EPOCH.elapsed().unwrap().as_secs();
        let access = json!([{ "type": "repository", "name": name, "actions": actions }]);
        let claims = json!({ "iss": "tests", "aud": "registry", "nbf": now - 60, "exp": now + 600, "access": access });
        let certificate = BASE64_STANDARD.encode(certificates.openssl("x509 -in server.pem -outform DER", b""));
        let header = json!({ "typ": "JWT", "alg": "RS256", "x5c": [certificate] });
        let signed = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let signature = certificates.openssl("dgst -sha256 -sign server.key", signed.as_bytes());
        let field = if request.method == "POST" { "access_token" } else { "token" };
        let token = json!({ field: format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)) });
        reply(stream, 200, &[], token.to_string().as_bytes())
    })
}

#[test]
fn a_token_service_on_another_host_gets_credentials_only_by_the_user_s_word() {
    let certificates = Arc::new(Certificates::new());
    let service = token_service(certificates.clone());
    let registry = Registry::with_tokens_from(&service.url("/token"), &certificates);
    let (host, public, private) = (&registry.host, registry.reference("public:1"), registry.reference("private:1"));
    let with_token = || configured(json!({ "auths": { host: { "auth": basic(""), "identitytoken": REFRESH_TOKEN } } }));
    let author = logged_in(host, PASSWORD);
    let file = package(&author, "1.0.0").0;

    let error = one_error(&author, &["plugin", "publish", &file, &private], &["not given your credentials"]);
    not_installed(&with_token(), &private, &["not given your credentials"]);
    let for_another = format!("127.0.0.1={}", service.host());
    not_installed(&with_token().with("WITMOOT_TOKEN_SERVICES", &for_another), &private, &["not given"]);
    not_installed(&logged_in(&service.host(), PASSWORD), &private, &["docker login"]);
    assert!(!service.requests().is_empty() && !service.requests().iter().any(has_credentials));

    let (variable, pair) = error.trim_end().rsplit_once(' ').unwrap().1.split_once('=').unwrap();
    let author = author.with(variable, pair);
    author.ok(&["plugin", "publish", &file, &private]);
    author.ok(&["plugin", "publish", &file, &public]);
    assert_eq!(install(&with_token().with(variable, pair), &private), "1.0.0");
    not_installed(&logged_in(host, "hunter2").with(variable, pair), &private, &["your saved credentials"]);
    // A broken helper does not stand between a user and a public plugin.
    assert_eq!(install(&configured(json!({ "credsStore": "absent" })), &public), "1.0.0");
}

/// A registry that issues its own tokens, each good for one request, and keeps its blobs at `storage`.
fn registry_with_storage(storage: String, package: &[u8]) -> Server {
    let (manifest, valid) = (manifest_of(package).to_string(), std::sync::Mutex::new(0));
    Server::plain(move |request, stream| {
        let (given, mut valid) = (request.headers.get("authorization"), valid.lock().unwrap());
        if request.path.starts_with("/token") && given == Some(&format!("Basic {}", basic(PASSWORD))) {
            return reply(stream, 200, &[], json!({ "token": format!("t{valid}") }).to_string().as_bytes());
        } else if given != Some(&format!("Bearer t{valid}")) {
            return reply(stream, 401, &[("WWW-Authenticate", "Bearer realm=\"/token\"")], b"");
        }
        *valid += 1;
        match (request.method.as_str(), request.path.rsplit('/').next().unwrap()) {
            ("GET", "old") => reply(stream, 200, &[], manifest.as_bytes()),
            ("GET", "new") | ("HEAD", _) => reply(stream, 404, &[], b""),
            ("GET", _) => reply(stream, 307, &[("Location", &storage)], b""),
            ("POST", _) => reply(stream, 202, &[("Location", &storage)], b""),
            _ => reply(stream, 201, &[], b""),
        }
    })
}

#[test]
fn credentials_do_not_follow_a_redirect_or_an_upload_to_another_host() {
    let bytes = package(&user(), "1.0.0").1;
    let storage = Server::plain(serving(bytes.clone()));
    let registry = registry_with_storage(storage.url("/blob?signature=x"), &bytes);
    let witmoot = logged_in(&registry.host(), PASSWORD);
    assert_eq!(install(&witmoot, &format!("oci://{}/probe:old", registry.host())), "1.0.0");
    witmoot.ok(&["plugin", "publish", &package(&witmoot, "1.0.0").0, &format!("oci://{}/probe:new", registry.host())]);

    let requests = storage.requests();
    assert_eq!(requests.iter().map(|request| &request.method).collect::<Vec<_>>(), ["GET", "PUT", "PUT"]);
    assert!(requests[1].body == bytes && !requests.iter().any(has_credentials));
}

#[test]
fn a_challenge_from_another_host_is_not_answered() {
    let storage = Server::plain(|_, stream| reply(stream, 401, &[("WWW-Authenticate", "Bearer realm=\"/\"")], b""));
    let registry = registry_with_storage(storage.url("/blob?signature=hunter2"), b"bytes");
    let source = format!("oci://{}/probe:old", registry.host());
    let error = not_installed(&logged_in(&registry.host(), PASSWORD), &source, &["sent us on", "401"]);
    assert!(!error.contains("hunter2"));
    assert_eq!(storage.requests().iter().map(has_credentials).collect::<Vec<_>>(), [false]);
}

#[test]
fn a_secret_that_a_registry_repeats_is_not_printed() {
    let registry = Server::plain(|request, stream| match request.headers.get("authorization") {
        None => reply(stream, 401, &[("WWW-Authenticate", "Basic realm=\"tests\"")], b""),
        Some(given) => {
            let errors = json!({ "errors": [{ "message": format!("over quota:\n{given}, {PASSWORD}") }] });
            reply(stream, 403, &[], errors.to_string().as_bytes())
        }
    });
    let source = format!("oci://{}/probe:1", registry.host());
    not_installed(&logged_in(&registry.host(), PASSWORD), &source, &["403 Forbidden (over quota: Basic ***, ***)"]);
}
