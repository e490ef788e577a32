//! `witmoot model`.

use std::fs;

use serde_json::json;

use super::{ranker, script};
use crate::distribution::server::{Request, Server, Stream, reply};
use crate::harness::{Witmoot, assert_mentions};
use crate::models::{ENGLISH, folder_of};
use crate::trust;

/// A hub that has the English model under any name. The name says what is wrong with it.
fn hub() -> Server {
    let folder = folder_of(ENGLISH);
    Server::plain(move |request: &Request, stream: &mut dyn Stream| {
        let (model, file) = request.path.split_once("/resolve/main/").unwrap();
        let Ok(content) = fs::read(folder.join(file)) else { return reply(stream, 404, &[], b"") };
        let changed = |old, new| String::from_utf8_lossy(&content).replace(old, new).into_bytes();
        match (model.rsplit('/').next().unwrap(), file) {
            ("absent", _) | ("pickled", "model.safetensors") => reply(stream, 404, &[], b""),
            ("private", _) => reply(stream, 401, &[], b""),
            ("mpnet", "config.json") => reply(stream, 200, &[], &changed("\"bert\"", "\"mpnet\"")),
            ("dense", "modules.json") => reply(stream, 200, &[], &changed("models.Normalize", "models.Dense")),
            ("wider", "config.json") => reply(stream, 200, &[], &changed("1536", "2048")),
            ("garbled", "model.safetensors") => reply(stream, 200, &[], &content[..1_000]),
            (_, "model.safetensors")
                if request.headers.get("authorization").is_some_and(|token| token.ends_with("cut")) =>
            {
                write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\nonly this", content.len())
            }
            _ => reply(stream, 200, &[], &content),
        }
    })
}

#[test]
fn a_pulled_model_is_in_use_at_once_in_a_running_server() {
    let hub = hub();
    let witmoot = ranker().with("HF_ENDPOINT", &hub.url("/mirror/")).with("HF_TOKEN", "hf_token");
    let mut server = trust::server::Server::start(&witmoot);
    server.run(&script("await put([['car', 'My automobile will not start'], ['tea', 'She prefers green tea']])"));
    let ask = script("return meaning('The car is broken').then((r) => [r.model, r.hits[0]], (error) => error.code)");
    assert_eq!(server.run(&ask), "model-unavailable");
    assert_mentions(&witmoot.ok(&["model", "list"]), &["witmoot model pull"]);

    assert_mentions(&witmoot.ok(&["model", "pull", "mini"]), &["Pulled sentence-transformers/mini", "is in use"]);
    let (first, request) = (server.run(&ask), &hub.requests()[0]);
    assert_eq!((&first[0], &first[1]["key"]), (&json!("sentence-transformers/mini"), &json!("car")));
    assert_eq!(request.path, "/mirror/sentence-transformers/mini/resolve/main/config.json");
    assert_eq!(request.headers["authorization"], "Bearer hf_token");

    // The same weights, pooled otherwise, in a file as Windows saves it.
    fs::create_dir_all(witmoot.path("own/1_Pooling")).unwrap();
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        fs::copy(folder_of(ENGLISH).join(file), witmoot.path("own").join(file)).unwrap();
    }
    witmoot.write("own/1_Pooling/config.json", "\u{FEFF}{\"pooling_mode\": \"cls\"}\r\n");
    witmoot.ok(&["model", "pull", "own"]);
    let second = server.run(&ask);
    assert_eq!(second[0], "own");
    assert!(second[1]["score"].as_f64().unwrap() > first[1]["score"].as_f64().unwrap() + 0.05, "{first} {second}");

    witmoot.ok(&["model", "use", "mini"]);
    assert_eq!(server.run(&ask), first);
    assert_mentions(&witmoot.ok(&["model", "list"]), &["own", "384 dimensions  256 tokens  in use"]);
    assert_mentions(&witmoot.ok(&["model", "remove", "mini"]), &["No model is in use"]);
    assert_eq!(server.run(&ask), "model-unavailable");
    assert_mentions(&witmoot.refused(&["model", "use", "mini"]), &["witmoot model pull mini"]);
}

#[test]
fn a_pull_that_fails_says_why_and_changes_nothing() {
    let hub = hub();
    let witmoot = Witmoot::new().with("HF_ENDPOINT", &hub.url("")).with("HF_TOKEN", "");
    witmoot.ok(&["model", "pull", "good"]);
    let before = witmoot.json(&["model", "list", "--json"]);
    for (source, expected) in [
        ("absent", &["check the name"][..]),
        ("private", &["401", "HF_TOKEN"]),
        ("mpnet", &["\"mpnet\"", "only \"bert\"", "endpoint"]),
        ("dense", &["\"Dense\" module"]),
        ("wider", &["model.safetensors", "shape"]),
        ("pickled", &["no model.safetensors"]),
        ("garbled", &["cannot load its model.safetensors"]),
        ("a/../b", &["cannot name a model"]),
        ("./nowhere", &["no such folder"]),
        (".", &["no config.json"]),
    ] {
        assert_mentions(&witmoot.refused(&["model", "pull", source]), expected);
    }
    assert!(
        !hub.requests().iter().any(|request| request.path.contains("mpnet") && request.path.ends_with("safetensors"))
    );
    let witmoot = witmoot.with("HF_TOKEN", "cut");
    assert_mentions(&witmoot.refused(&["model", "pull", "good"]), &["cut short"]);
    assert_eq!(witmoot.json(&["model", "list", "--json"]), before);
    assert_eq!(
        fs::read_dir(witmoot.home().join("models")).unwrap().flatten().filter(|entry| entry.path().is_dir()).count(),
        1
    );
}
