//! Speaking to an OpenAI-compatible endpoint.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{configure, counting_letters, inputs, ranker, with_endpoint};
use crate::distribution::certificates::Certificates;
use crate::distribution::server::{Request, Server, Stream, hang, reply};
use crate::harness::assert_mentions;

const KEY: &str = "sk-test-0123456789";
const EMBED: &str = "return tb.ranker.embed({ texts: ['a', 'b'] })";

#[test]
fn texts_go_in_batches_over_tls_with_the_key_and_only_once() {
    let certificates = Certificates::new();
    let (witmoot, server) = (certificates.trusted_by(ranker()), Server::secure(&certificates, counting_letters));
    configure(
        &witmoot,
        &server,
        "model = 'letters'\nkey-secret = 'EMBED_KEY'\nbatch = 2\nmax-bytes = 7\ndimensions = 26",
    );
    assert_mentions(&witmoot.error(EMBED), &["model-failed", "witmoot secret set EMBED_KEY"]);
    assert!(witmoot.run_with_input(&["secret", "set", "EMBED_KEY"], KEY.as_bytes()).succeeded);

    let starts = witmoot.result(
        "const vectors = await tb.ranker.embed({ texts: ['aaabbbb', 'b', 'b', 'aaaaaaébbb', 'c', 'c'] });
         return vectors.map((vector) => vector.slice(0, 2).map((value) => Math.round(value * 10)))",
    );
    assert_eq!(starts, json!([[6, 8], [0, 10], [0, 10], [10, 0], [0, 0], [0, 0]]));
    let requests = server.requests();
    assert_eq!(json!(Vec::from_iter(requests.iter().map(inputs))), json!([["aaabbbb", "b"], ["aaaaaa"], ["c"]]));
    let body: Value = serde_json::from_slice(&requests[0].body).unwrap();
    assert_eq!(
        (&*requests[0].path, &body["model"], &body["dimensions"]),
        ("/v1/embeddings", &json!("letters"), &json!(26))
    );
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn a_busy_server_is_asked_again() {
    let has_refused = AtomicBool::new(false);
    let (witmoot, server) =
        with_endpoint(move |request: &Request, stream: &mut dyn Stream| match has_refused.swap(true, SeqCst) {
            true => counting_letters(request, stream),
            false => reply(stream, 429, &[("Retry-After", "0")], b""),
        });
    assert_eq!(witmoot.result(EMBED)[1][1], 1);
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn each_failure_names_its_cause_and_never_the_key() {
    let witmoot = ranker();
    assert!(witmoot.run_with_input(&["secret", "set", "EMBED_KEY"], KEY.as_bytes()).succeeded);
    let vectors = |a: Value, b: Value| json!({"data": [{"embedding": a}, {"embedding": b}]}).to_string();
    for (status, body, expected) in [
        (
            401,
            json!({"error": {"message": format!("{KEY} is wrong")}}).to_string(),
            "[secret] is wrong\"); check the secret EMBED_KEY",
        ),
        (404, json!({"error": "no such model"}).to_string(), "no such model"),
        (307, String::new(), "answered 307"),
        (200, "<html>".into(), "something other than embeddings"),
        (200, json!({"data": [{"embedding": [1]}]}).to_string(), "one vector for each of 2 texts"),
        (200, vectors(json!([1]), json!([1, 2])), "differ in length"),
        (200, vectors(json!([1]), json!([0])), "zero"),
    ] {
        let server = Server::plain(move |_: &Request, stream: &mut dyn Stream| {
            reply(stream, status, &[("Location", "/v2")], body.as_bytes())
        });
        configure(&witmoot, &server, "model = 'letters'\nkey-secret = 'EMBED_KEY'");
        let error = witmoot.error(EMBED);
        assert_mentions(&error, &["model-failed", expected]);
        assert!(!error.contains(KEY), "{error}");
    }
    let silent = Server::plain(|_: &Request, stream: &mut dyn Stream| hang(stream));
    configure(&witmoot, &silent, "model = 'letters'\ntimeout = '200ms'");
    assert_mentions(&witmoot.error(EMBED), &["did not answer within 200ms", "`timeout`"]);
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let witmoot = ranker();
    let url = "url = 'http://127.0.0.1/v1'";
    for (settings, expected) in [
        (url.to_owned(), "needs `model`"),
        ("url = 'localhost:11434'".into(), "not a web address"),
        ("batch = 4".into(), "set `url` too"),
        ("threads = 0".into(), "nonzero"),
        (format!("{url}\nmodel = 'm'\ntimeout = 'soon'"), "like 30s"),
        (format!("{url}\nmodel = 'm'\nkey-secret = '{KEY}'"), "name of a secret"),
    ] {
        std::fs::write(witmoot.home().join("config.toml"), format!("[embed]\n{settings}")).unwrap();
        let error = witmoot.refused(&["model", "list"]);
        assert_mentions(&error, &["[embed]", expected]);
        assert!(!error.contains(KEY), "{error}");
    }
}
