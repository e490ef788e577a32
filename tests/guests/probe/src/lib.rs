//! A plugin for tests of the host. It behaves, or misbehaves, as it is told.

use std::hint::black_box;

use bindings::exports::test::probe::notes::{self, Note, Saved};
use bindings::exports::test::probe::probe::{self, Action};
use bindings::exports::test::probe::values::{self, Everything, Figure, Mood};
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::{Collection, Error, Result, caller, host, log};

witmoot_sdk::plugin!(Probe);
struct Probe;

const NOTES: Collection<Value> = Collection::new("notes");

impl probe::Guest for Probe {
    fn read(actions: Vec<Action>) -> Result<Vec<String>> {
        actions.into_iter().map(|action| Ok(act(action)?.to_string())).collect()
    }

    fn write(actions: Vec<Action>) -> Result<Vec<String>> {
        Self::read(actions)
    }

    fn wait(actions: Vec<Action>) -> Result<Vec<String>> {
        Self::read(actions)
    }
}

fn act(action: Action) -> Result<Value> {
    Ok(match action {
        Action::Put(key) => json!(NOTES.put(&key, &json!({ "text": key }))?),
        Action::Get(key) => json!(NOTES.contains(&key)?),
        Action::Peek(collection) => json!(host::store::get(&collection, "any")?.is_some()),
        Action::Call(request) => serde_json::from_str(&host::catalog::call(&request.operation, &request.arguments)?)?,
        Action::Attempt(request) => act(Action::Call(request)).unwrap_or_else(|error| json!(error.code)),
        Action::Log(line) => json!(log::info(line)),
        Action::Setting(name) => json!(host::settings::get(&name)),
        Action::Whoami => {
            let caller = caller::current();
            json!({ "identity": caller.identity, "authenticated": caller.authenticated, "context": caller.context })
        }
        Action::Explore => json!({
            "files": std::fs::read_dir("/").is_ok() || std::fs::read_dir(".").is_ok(),
            "variables": std::env::vars().count(),
            "arguments": std::env::args().count(),
            "tcp": std::net::TcpListener::bind("127.0.0.1:0").is_ok(),
            "udp": std::net::UdpSocket::bind("127.0.0.1:0").is_ok(),
        }),
        Action::Sleep(ms) => json!(std::thread::sleep(std::time::Duration::from_millis(ms.into()))),
        Action::Produce(bytes) => json!("x".repeat(bytes as usize)),
        Action::Fail => return Err(Error::conflict("told to fail")),
        Action::Panic => panic!("told to panic"),
        Action::Exit => std::process::exit(1),
        Action::Spin => loop {
            black_box(());
        },
        Action::Hoard => loop {
            std::mem::forget(black_box(vec![1u8; 1 << 20]));
        },
        Action::Recurse => json!(recurse(0)),
        Action::Flood => loop {
            println!("and again");
        },
    })
}

/// Keeps nothing in linear memory, so it is the native stack that runs out.
fn recurse(depth: u64) -> u64 {
    if depth == u64::MAX { 0 } else { recurse(depth + 1).rotate_left(depth as u32) ^ depth }
}

impl values::Guest for Probe {
    fn echo(value: Everything) -> Everything {
        value
    }

    fn fail_in_words(words: String) -> Result<(), String> {
        Err(words)
    }

    fn fail_in_mood(mood: Mood) -> Result<(), Mood> {
        Err(mood)
    }

    fn fail_in_figure(figure: Figure) -> Result<(), Figure> {
        Err(figure)
    }
}

impl notes::Guest for Probe {
    fn save(note: Note) -> Result<Saved> {
        NOTES.put(&note.key, &json!({ "text": note.text, "colour": note.colour }))?;
        if note.text.is_empty() {
            return Err(Error::invalid_argument("a note needs text"));
        }
        Ok(Saved { key: note.key, length: Some(note.text.len() as u32), by: caller::current().identity })
    }
}
