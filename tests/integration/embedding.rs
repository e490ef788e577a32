//! Embedding models, and the `embed`, `rank` and `usage` capabilities.

mod endpoint;
mod following;
mod local;
mod pulling;
mod words;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::distribution::server::{Handler, Request, Server, Stream, reply};
use crate::harness::Witmoot;

/// Short names for the test plugin's operations.
const PRELUDE: &str = "
    const put = (notes) => tb.ranker.put({ notes: notes.map(([key, text, ...labels]) => ({ key, text, labels })) });
    const words = (words, filter = []) =>
        tb.ranker.byWords({ words: words.map((word) => typeof word === 'string' ? [word, 1] : word), filter, limit: 10 });
    const meaning = (text, filter = []) => tb.ranker.byMeaning({ text, filter, limit: 10 });
    const keys = async (ranking) => (await ranking).hits.map((hit) => hit.key);
";

fn ranker() -> Witmoot {
    Witmoot::new().with("WITMOOT_LIMIT_TIME", "5m").with_guest("ranker", "")
}

fn script(code: &str) -> String {
    format!("{PRELUDE}{code}")
}

fn configure(witmoot: &Witmoot, server: &Server, settings: &str) {
    std::fs::write(witmoot.home().join("config.toml"), format!("[embed]\nurl = {:?}\n{settings}", server.url("/v1")))
        .unwrap();
}

/// Stands in for an embeddings service. A text's vector counts its letters, and the answer is in reverse
/// order, as it may be. It refuses any batch that has the word `poison` in it.
fn counting_letters(request: &Request, stream: &mut dyn Stream) -> std::io::Result<()> {
    let texts = inputs(request);
    if texts.iter().any(|text| text.contains("poison")) {
        return reply(stream, 500, &[], br#"{"error": {"message": "input is unfit"}}"#);
    }
    let vector = |text: &str| Vec::from_iter(('a'..='z').map(|letter| text.matches(letter).count()));
    let data = texts.iter().enumerate().rev().map(|(index, text)| json!({"index": index, "embedding": vector(text)}));
    reply(stream, 200, &[], json!({"data": Vec::from_iter(data)}).to_string().as_bytes())
}

fn with_endpoint(handler: impl Handler) -> (Witmoot, Server) {
    let (witmoot, server) = (ranker(), Server::plain(handler));
    configure(&witmoot, &server, "model = 'letters'");
    (witmoot, server)
}

fn inputs(request: &Request) -> Vec<String> {
    serde_json::from_value(serde_json::from_slice::<Value>(&request.body).unwrap()["input"].take()).unwrap()
}

/// How many times the server has been sent a text.
fn times_sent(server: &Server, text: &str) -> usize {
    server.requests().iter().flat_map(inputs).filter(|sent| sent == text).count()
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(20));
    }
}
