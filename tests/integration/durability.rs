//! Many processes on one store, and processes that die.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions};

/// `witmoot mcp`, with as little of a client as it takes to have writes acknowledged.
struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    fn start(witmoot: &Witmoot) -> Self {
        let mut process = witmoot.command(&["mcp"]).spawn().unwrap();
        let mut server = Self { replies: BufReader::new(process.stdout.take().unwrap()), process };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        server.send(json!({"jsonrpc": "2.0", "id": "hello", "method": "initialize", "params": hello}));
        server.receive().unwrap();
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    fn send(&mut self, message: Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn execute(&mut self, id: u32, code: &str) {
        let params = json!({"name": "witmoot_execute", "arguments": {"code": code}});
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}));
    }

    /// None once the process is gone, also in the middle of a line.
    fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line.ends_with('\n').then(|| serde_json::from_str(&line).unwrap())
    }

    fn result(&mut self) -> Option<Value> {
        let mut reply: Value =
            serde_json::from_str(self.receive()?["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(reply.get("error"), None);
        Some(reply["result"].take())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn contents(witmoot: &Witmoot, session: &Value) -> BTreeSet<String> {
    let (mut contents, mut after) = (BTreeSet::new(), Value::Null);
    loop {
        let request = json!({"sessionId": session, "limit": 1000, "after": after}).to_string();
        let mut page = witmoot.json(&["call", "thought.session.get", &request]);
        contents.extend(
            page["thoughts"].as_array().unwrap().iter().map(|thought| thought["content"].as_str().unwrap().to_owned()),
        );
        after = page["next"].take();
        if after.is_null() {
            return contents;
        }
    }
}

#[test]
fn eight_processes_lose_nothing_and_verification_passes_meanwhile() {
    let witmoot = Witmoot::new();
    let session = witmoot.json(&["call", "thought.session.start"])["id"].take();
    let write = |writer: u32| {
        let thought = format!("{{ sessionId: {session}, content: `{writer}-${{n}}` }}");
        let script = format!("for (let n = 0; n < 250; n++) await tb.thought.forward({thought})");
        witmoot.command(&["exec", "--timeout", "5m", "-e", &script]).spawn().unwrap()
    };
    let mut writers: Vec<Child> = (0..8).map(write).collect();
    while writers.iter_mut().any(|writer| writer.try_wait().unwrap().is_none()) {
        witmoot.ok(&["verify"]);
    }
    for writer in writers {
        let output = writer.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    let expected = (0..8).flat_map(|writer| (0..250).map(move |n| format!("{writer}-{n}"))).collect();
    assert_eq!(contents(&witmoot, &session), expected);
    let report = witmoot.json(&["verify", "--json"]);
    assert_eq!((&report["entries"], &report["checkpoint"]), (&json!(2001), &json!(2001)));
}

#[test]
fn eight_processes_can_create_the_store_together() {
    let witmoot = Witmoot::new();
    let start = |_| witmoot.command(&["call", "thought.forward", r#"{"content": "First!"}"#]).spawn().unwrap();
    for writer in (0..8).map(start).collect::<Vec<_>>() {
        let output = writer.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 8);
}

#[test]
fn no_acknowledged_write_is_lost_when_the_process_is_killed() {
    let witmoot = Witmoot::new();
    let session = witmoot.json(&["call", "thought.session.start"])["id"].take();
    let mut acknowledged = BTreeSet::new();
    for round in 0..12 {
        let mut server = Server::start(&witmoot);
        for id in 0..40 {
            let thought = format!("{{ sessionId: {session}, content: '{round}-{id}-' + n }}");
            server.execute(
                id,
                &format!("Promise.all([1, 2, 3].map(async (n) => (await tb.thought.forward({thought})).content))"),
            );
        }
        let mut results: Vec<Value> = (0..=round * 2).map(|_| server.result().unwrap()).collect();
        server.process.kill().unwrap();
        results.extend(std::iter::from_fn(|| server.result()));
        acknowledged
            .extend(results.into_iter().flat_map(|result| serde_json::from_value::<Vec<String>>(result).unwrap()));
        drop(server);
        assert!(acknowledged.is_subset(&contents(&witmoot, &session)), "round {round}");
        witmoot.ok(&["verify"]);
    }
}

#[test]
fn a_script_that_never_ends_holds_neither_its_writes_nor_the_lock() {
    let witmoot = Witmoot::new().with("WITMOOT_LIMIT_TIME", "10m");
    let mut server = Server::start(&witmoot);
    server.execute(1, "await tb.thought.forward({ content: 'Before the loop' }); for (;;);");
    let seen = "let found; do found = (await tb.thought.session.list()).sessions; while (!found.length && await new Promise((wake) => setTimeout(wake, 10, true)));";
    let script =
        format!("{seen} (await tb.thought.forward({{ sessionId: found[0].id, content: 'Meanwhile' }})).number");
    assert_eq!(witmoot.json(&["exec", "--timeout", "1m", "-e", &script])["result"], 2);
}

#[test]
fn a_running_server_follows_the_operators_commands() {
    let witmoot = Witmoot::new();
    let mut server = Server::start(&witmoot);
    let mut run = |code: &str| {
        server.execute(1, code);
        server.result().unwrap()
    };
    let forward = "(await tb.thought.forward({ content: 'Next' })).number";
    assert_eq!(run(forward), 1);
    witmoot.ok(&["backup", "one.db"]);
    assert_eq!(run(forward), 2);
    witmoot.ok(&["redact", "2"]);
    witmoot.ok(&["restore", "one.db"]);
    assert_eq!(run(forward), 2);
    assert_mentions(&witmoot.refused(&["project", "remove", "_default", "--yes"]), &["has the store open"]);
    witmoot.ok(&["verify"]);

    let greeting = "tb.probe.read({ actions: [{ tag: 'setting', val: 'greeting' }] }).catch((error) => error.code)";
    assert_eq!(run(greeting), "unknown-operation");
    let witmoot = witmoot.with_guest("probe", "");
    assert_eq!(run(greeting), json!(["hello"]));
    witmoot.ok(&["plugin", "set", "probe", "greeting", "ahoy"]);
    assert_eq!(run(greeting), json!(["ahoy"]));
    witmoot.ok(&["plugin", "remove", "probe"]);
    assert_eq!(run(greeting), "unknown-operation");
    assert_eq!(witmoot.json(&["verify", "--system", "--json"])["entries"], 3);
}

#[cfg(unix)]
#[test]
fn nothing_is_saved_after_a_commit_that_failed() {
    let witmoot = Witmoot::new();
    witmoot.result("await tb.thought.forward({ content: 'First' })");
    let script = "await tb.thought.forward({ content: 'z'.repeat(250_000) });
        await new Promise((wake) => setTimeout(wake, 500));
        await tb.thought.forward({ content: 'Follows from the one before' });";
    let binary = witmoot.command(&[]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", r#"trap '' XFSZ; ulimit -f 400; exec "$0" exec -e "$1""#])
        .arg(binary.get_program())
        .arg(script);
    limited.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(witmoot.path(""));
    assert_mentions(&String::from_utf8(limited.output().unwrap().stdout).unwrap(), &["were not saved", "free space"]);
    assert_eq!(witmoot.json(&["verify", "--json"])["entries"], 1);
}
