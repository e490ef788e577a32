//! On stdio each request is answered once, whatever lies between requests and wherever the writes are cut.

use std::io::{BufRead, BufReader, Write};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::for_any;
use crate::harness::Witmoot;

/// With the limits below, a message may take a little over 256 KiB.
const TOO_LONG: usize = 300_000;

#[test]
fn any_request_is_answered_once_among_any_noise() {
    let witmoot = Witmoot::new().with("WITMOOT_LIMIT_INPUT", "1KiB").with("WITMOOT_LIMIT_COMPONENT", "0");
    let noise = vec(prop_oneof![any::<u8>(), select(&b"{}[]\"\\\r\n"[..])], 0..20);
    let padding = (select(vec!["x", "}", "\"", "\\", "天"]), select(vec![0, 1, 9, 9_000, TOO_LONG]));
    let line = (noise, select(vec!["", " ", "\u{feff}"]), padding, select(vec!["\n", "\r\n"]));
    for_any(10, (vec(line, 1..12), 1..5_000usize), |(lines, cut)| {
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
        let mut input = format!("{}\n", json!({"jsonrpc": "2.0", "id": "hi", "method": "initialize", "params": hello}))
            .into_bytes();
        for (id, (noise, start, (text, times), end)) in lines.iter().enumerate() {
            let ping =
                json!({"jsonrpc": "2.0", "method": "ping", "params": {"_meta": {"a": text.repeat(*times)}}, "id": id});
            input.extend([&noise[..], format!("\n{start}{ping}{end}").as_bytes()].concat());
        }

        let mut server = witmoot.command(&["mcp"]).spawn().unwrap();
        let mut stdin = server.stdin.take().unwrap();
        input.chunks(cut).for_each(|piece| stdin.write_all(piece).unwrap());
        // Closing stdin ends the server: once all is answered, or when an answer is clearly not coming.
        let (waiting, done) = std::sync::mpsc::channel::<()>();
        std::thread::spawn(move || {
            done.recv_timeout(std::time::Duration::from_secs(30)).ok();
            drop(stdin);
        });
        let (mut waiting, mut answers) = (Some(waiting), Vec::new());
        for line in BufReader::new(server.stdout.take().unwrap()).lines() {
            let answer: Value = serde_json::from_str(&line.unwrap()).unwrap();
            answers.extend(answer["id"].as_u64().map(|id| (id as usize, answer.get("error").is_some())));
            waiting.take_if(|_| answers.len() >= lines.len());
        }
        assert!(server.wait().unwrap().success());
        answers.sort();
        let is_refused = lines.iter().map(|(_, _, (_, times), _)| *times == TOO_LONG);
        assert_eq!(answers, is_refused.enumerate().collect::<Vec<_>>());
    });
}
