use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::providers::{KEY, with_key};
use super::{Served, plan, schedule, serve, talker, watch, worker};
use crate::model_server::{Gate, ModelServer, Reply};

struct Viewer {
    status: u16,
    body: BufReader<TcpStream>,
}

impl Viewer {
    /// In HTTP/1.0, so that the body is not chunked.
    fn of(server: &Served, path: &str, headers: &str) -> Self {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
        write!(stream, "GET /events/{path} HTTP/1.0\r\nhost: {}\r\n{headers}\r\n", server.address).unwrap();
        let (mut body, mut head) = (BufReader::new(stream), String::new());
        while body.read_line(&mut head).unwrap() > "\r\n".len() {}
        Self { status: head.split(' ').nth(1).unwrap().parse().unwrap(), body }
    }
}

/// Each event as `ID NAME` if it is recorded, and as `NAME TEXT` if it is live.
impl Iterator for Viewer {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let (mut id, mut name, mut data) = (None, String::new(), Value::Null);
        for line in (&mut self.body).lines().map(Result::unwrap) {
            match line.split_once(": ") {
                Some(("id", number)) => id = Some(number.to_owned()),
                Some(("event", event)) => event.clone_into(&mut name),
                Some(("data", json)) => data = serde_json::from_str(json).unwrap(),
                _ if name.is_empty() => {}
                _ if name == "retry" || name == "end" => return Some(name),
                _ => {
                    return Some(id.map_or_else(
                        || format!("{name} {}", data["text"].as_str().unwrap()),
                        |id| format!("{id} {name}"),
                    ));
                }
            }
        }
        None
    }
}

#[test]
fn tokens_come_between_the_events_however_fast_the_model_is() {
    let model = ModelServer::start(|request| match request.number {
        1 => Reply::text("lost").cut(),
        number => Reply::text(format!("turn {}", number - 1)).reasoning("hm"),
    });
    let witmoot = talker(&model);
    let server = serve(&witmoot);
    let viewer = Viewer::of(&server, "worker/a", "");
    schedule(&witmoot, &plan("talk", "a", 30, json!({})), &[]);

    let mut expected = Vec::new();
    for turn in 1..=30 {
        expected.push(format!("{} began", 2 * turn - 1));
        expected.extend(["token lost", "retry"].into_iter().filter(|_| turn == 1).map(String::from));
        expected.extend([
            "reasoning hm".into(),
            "token turn ".into(),
            format!("token {turn}"),
            format!("{} reply", 2 * turn),
        ]);
    }
    expected.extend(["61 done".into(), "end".into()]);
    assert_eq!(viewer.collect::<Vec<_>>(), expected);
}

#[test]
fn a_viewer_who_comes_late_or_comes_back_gets_what_they_missed() {
    let gate = Gate::default();
    let model = ModelServer::replying([Reply::text("one two").paused(&gate)]);
    let witmoot = talker(&model);
    let server = serve(&witmoot);
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    assert_eq!(Viewer::of(&server, "worker/a", "").take(2).collect::<Vec<_>>(), ["1 began", "token one "]);
    assert_eq!(Viewer::of(&server, "worker/a", "last-event-id: 1\r\n").next().unwrap(), "token one ");

    gate.open();
    assert_eq!(watch(&witmoot, "a", &[])[1], json!(["reply", "one two"]));
    assert_eq!(Viewer::of(&server, "worker/a?after=1", "").collect::<Vec<_>>(), ["2 reply", "3 done", "end"]);
    assert_eq!(Viewer::of(&server, "worker/a?after=1", "last-event-id: 3\r\n").status, 204);
}

#[test]
fn a_key_that_is_streamed_in_pieces_reaches_no_viewer() {
    let event = |text: &str| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}}]}));
    let pieces = [event("it's "), event(&KEY[..5]), event(&KEY[5..]), event(" yes"), "data: [DONE]\n\n".into()];
    let model = ModelServer::replying([Reply::verbatim(200, "text/event-stream", pieces)]);
    let witmoot = with_key(worker(), &model);
    let server = serve(&witmoot);
    let viewer = Viewer::of(&server, "worker/a", "");
    schedule(&witmoot, &plan("talk", "a", 1, json!({})), &[]);
    let text: String = viewer.filter_map(|event| event.strip_prefix("token ").map(str::to_owned)).collect();
    assert_eq!(text, "it's [secret] yes");
}

#[test]
fn a_feed_is_read_through_the_gate_as_its_viewer() {
    let witmoot = worker();
    let server = serve(&witmoot);
    let bearing = |more: &[&str]| {
        let token = witmoot.ok(&[&["token", "create", "--role", "reader"], more].concat());
        format!("authorization: Bearer {}\r\n", token.trim())
    };
    let (reader, narrow) = (bearing(&["reader"]), bearing(&["narrow", "--allow", "thought.*"]));
    for (path, headers, status) in [
        ("worker/a", "", 401),
        ("worker/a", &*narrow, 403),
        ("worker/a", &reader, 200),
        ("thought/a", &reader, 404),
        ("worker/a", &format!("{reader}last-event-id: soon\r\n"), 400),
    ] {
        assert_eq!(Viewer::of(&server, path, headers).status, status, "{path} {headers}");
    }
}
