//! `web.fetch`, and the rules, grants and ceiling that bound any plugin's HTTP. All servers are on loopback.

use serde_json::{Value, json};

use crate::distribution::certificates::Certificates;
use crate::distribution::server::{Server as TlsServer, serving};
use crate::harness::{Witmoot, assert_mentions};
use crate::http_server::Server;
use crate::javascript::Kit;

fn fetch(witmoot: &Witmoot, request: Value) -> Value {
    witmoot.json(&["call", "web.fetch", &request.to_string()])
}

fn refusal(witmoot: &Witmoot, url: &str) -> String {
    witmoot.refused(&["call", "web.fetch", &json!({"url": url}).to_string()])
}

fn granted(servers: &[&Server]) -> Witmoot {
    let witmoot = Witmoot::new();
    servers.iter().for_each(|server| drop(witmoot.ok(&["plugin", "grant", "web", "--network", &server.url])));
    witmoot
}

#[test]
fn nothing_is_reached_until_the_command_in_the_denial_is_run() {
    let (witmoot, server, other) = (Witmoot::new(), Server::answering("200 OK", "hi"), Server::answering("200 OK", ""));
    let denial = refusal(&witmoot, &server.url);
    assert_eq!((server.requests().len(), witmoot.timeline().len()), (0, 0));

    witmoot.follow_advice(&denial);
    assert_eq!(fetch(&witmoot, json!({"url": format!("{}/page?key=private#top", server.url)}))["text"], "hi");
    assert_eq!(server.targets(), ["/page?key=private"]);
    let effects: Vec<_> =
        witmoot.timeline().iter().map(|entry| json!([entry["summary"], entry["extensions"]["effect"]])).collect();
    let intent = json!([format!("GET {}/page", server.url), {"kind": "http", "phase": "intent"}]);
    assert_eq!(effects, [intent, json!(["Answered 200 OK", {"kind": "http", "phase": "outcome", "intent": 1}])]);

    for url in [&other.url, &server.url.replace("http:", "https:"), &server.url.replace("127.0.0.1", "localhost")] {
        assert_mentions(&refusal(&witmoot, url), &["denied", url]);
    }
    witmoot.ok(&["plugin", "deny", "web", "--network", &server.url]);
    assert_mentions(&refusal(&witmoot, &server.url), &["denied"]);
    assert_eq!((server.requests().len(), other.requests().len()), (1, 0));
    assert_eq!(witmoot.json(&["verify", "--system", "--json"])["entries"], 2);
}

#[test]
fn granting_everything_stops_short_of_this_machine() {
    let (witmoot, server) = (Witmoot::new(), Server::answering("200 OK", "hi"));
    witmoot.ok(&["plugin", "grant", "web", "--network", "*"]);
    for host in ["127.0.0.1", "localhost", "app.localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        assert_mentions(&refusal(&witmoot, &server.url.replace("127.0.0.1", host)), &["denied"]);
    }
    assert_eq!(server.requests().len(), 0);

    let port = server.url.rsplit(':').next().unwrap();
    witmoot.ok(&["plugin", "grant", "web", "--network", &format!("http://*.app.localhost:{port}")]);
    assert_eq!(fetch(&witmoot, json!({"url": format!("http://eu.app.localhost:{port}")}))["status"], 200);
    assert_mentions(&refusal(&witmoot, &format!("http://app.localhost:{port}")), &["denied"]);
}

#[test]
fn the_ceiling_holds_over_a_grant() {
    let server = Server::answering("200 OK", "hi");
    let witmoot = granted(&[&server]);
    witmoot.ok(&["plugin", "ceiling", "deny", "--network", "*"]);
    let denial = refusal(&witmoot, &server.url);
    assert_eq!(server.requests().len(), 0);
    witmoot.follow_advice(&denial);
    assert_eq!(fetch(&witmoot, json!({"url": server.url}))["status"], 200);

    witmoot.ok(&["plugin", "ceiling", "clear"]);
    witmoot.ok(&["plugin", "grant", "web", "--reset"]);
    assert_mentions(&refusal(&witmoot, &server.url), &["denied"]);
}

#[test]
fn a_redirect_is_checked_afresh_and_carries_no_credentials_away() {
    let elsewhere = Server::answering("200 OK", "moved here");
    let first = Server::answering(&format!("302 Found\r\nlocation: {}/new", elsewhere.url), "");
    let witmoot = granted(&[&first]);
    let denial = refusal(&witmoot, &first.url);
    assert_eq!(elsewhere.requests().len(), 0);
    assert_eq!(fetch(&witmoot, json!({"url": first.url, "maxRedirects": 0}))["status"], 302);

    witmoot.follow_advice(&denial);
    let response = fetch(&witmoot, json!({"url": first.url, "headers": {"X-Api-Key": "mine"}, "body": {"a": 1}}));
    assert_eq!((&response["text"], &response["url"]), (&json!("moved here"), &json!(format!("{}/new", elsewhere.url))));
    assert_mentions(&first.requests()[2], &["POST / ", "x-api-key: mine", "application/json", "\r\n\r\n{\"a\":1}"]);
    assert!(elsewhere.requests()[0].starts_with("GET /new ") && !elsewhere.requests()[0].contains("mine"));

    let circle = Server::answering("307 Temporary Redirect\r\nlocation: /again", "");
    assert_mentions(&refusal(&granted(&[&circle]), &circle.url), &["more than 10 redirects"]);
}

#[test]
fn a_body_is_decoded_or_given_as_bytes() {
    for (content_type, body, text, base64) in [
        ("application/json", "{\"城\": 1}".as_bytes(), json!("{\"城\": 1}"), json!(null)),
        ("text/plain; charset=GBK", b"\xb3\xc7", json!("城"), json!(null)),
        ("text/html", b"<meta charset=\"latin1\">\xe9", json!("<meta charset=\"latin1\">é"), json!(null)),
        ("image/png", b"\x89PNG\0", json!(null), json!("iVBORwA=")),
    ] {
        let server = Server::answering(&format!("404 Not Found\r\nContent-Type: {content_type}"), body);
        let response = fetch(&granted(&[&server]), json!({"url": server.url}));
        assert_eq!((&response["status"], &response["headers"]["content-type"]), (&json!(404), &json!(content_type)));
        assert_eq!((&response["text"], &response["base64"]), (&text, &base64));
    }
}

#[test]
fn a_response_is_capped_by_the_host() {
    let server = Server::answering("200 OK", vec![b'x'; 100_000]);
    assert_mentions(
        &refusal(&granted(&[&server]).with("WITMOOT_LIMIT_OUTPUT", "10KiB"), &server.url),
        &["the server", "`output` limit"],
    );
}

#[test]
fn a_request_that_is_malformed_is_never_sent() {
    let server = Server::answering("200 OK", "");
    let witmoot = granted(&[&server]);
    for request in [
        json!({"url": "file:///etc/hostname"}),
        json!({"url": server.url.replace("://", "://me:password@")}),
        json!({"url": server.url, "headers": {"a": "b\r\nc: d"}}),
        json!({"url": server.url, "headers": {"Host": "another.test"}}),
        json!({"url": server.url, "headers": ["a"]}),
    ] {
        assert_mentions(&witmoot.refused(&["call", "web.fetch", &request.to_string()]), &["invalid-argument"]);
    }
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn https_needs_a_trusted_certificate_for_that_host() {
    let certificates = Certificates::new();
    let server = TlsServer::secure(&certificates, serving("hi"));
    let (url, misnamed) = (server.url(""), server.url("").replace("127.0.0.1", "localhost"));
    let witmoot = Witmoot::new();
    witmoot.ok(&["plugin", "grant", "web", "--network", &url, "--network", &misnamed]);
    assert_mentions(&refusal(&witmoot, &url), &["(unavailable)", "Tls"]);

    let witmoot = certificates.trusted_by(witmoot);
    assert_mentions(&refusal(&witmoot, &misnamed), &["(unavailable)", "Tls"]);
    assert_eq!(server.requests().len(), 0);
    assert_eq!(fetch(&witmoot, json!({"url": url}))["text"], "hi");
}

#[test]
fn connect_is_refused_even_to_a_granted_origin() {
    let server = Server::answering("200 OK", "");
    let kit = Kit::permitted(&format!("network = [{:?}]", server.url));
    let request = |method| format!("return (await fetch({:?}, {{ method: '{method}' }})).status", server.url);
    assert_mentions(&kit.denial("wait", &request("CONNECT")), &["CONNECT would open a tunnel"]);
    assert_eq!(server.requests().len(), 0);
    assert_eq!(kit.result("wait", &request("OPTIONS")), 200);
}

#[test]
fn a_plugins_requests_pass_by_any_proxy() {
    let (certificates, proxy) = (Certificates::new(), Server::answering("502 Bad Gateway", ""));
    let (plain, secure) = (Server::answering("200 OK", "hi"), TlsServer::secure(&certificates, serving("hi")));
    let mut witmoot = certificates.trusted_by(Witmoot::new());
    for (name, value) in [("http", &*proxy.url), ("https", &proxy.url), ("all", &proxy.url), ("no", "")] {
        let name = format!("{name}_proxy");
        witmoot = witmoot.with(&name, value).with(&name.to_uppercase(), value);
    }
    for url in [plain.url.clone(), plain.url.replace("127.0.0.1", "app.localhost"), secure.url("")] {
        witmoot.ok(&["plugin", "grant", "web", "--network", &url]);
        assert_eq!(fetch(&witmoot, json!({"url": url}))["text"], "hi");
    }
    assert_eq!(proxy.requests().len(), 0);
}
