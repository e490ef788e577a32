//! Starts the server as a client would, and has it write a note and read it back.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::entry::Entry;

const NOTE: &str = "quickstart: this client can write to the board";
const PROTOCOL: &str = "2025-06-18";
/// A client would not pass these on.
const OUR_PREFIXES: [&str; 3] = ["WITMOOT_", "OCTOBOARD_", "THOUGHTBOX_"];

struct Connection {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    last_id: u64,
}

/// Returns the note's number.
pub(super) fn write_and_read(entry: &Entry) -> Result<u64> {
    let mut command = Command::new(&entry.launch.program);
    for (name, _) in std::env::vars_os() {
        if OUR_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.args(&entry.launch.args).envs(entry.launch.env.clone()).current_dir("/");
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start it")?;
    let (requests, replies) = server.stdin.take().zip(server.stdout.take()).context("cannot talk to it")?;
    let proved = Connection { requests, replies: BufReader::new(replies), last_id: 0 }.prove(entry.is_board);
    server.wait()?;
    proved
}

impl Connection {
    /// The server ends when the connection is dropped.
    fn prove(mut self, is_board: bool) -> Result<u64> {
        let client = json!({ "name": "quickstart", "version": env!("CARGO_PKG_VERSION") });
        self.ask("initialize", &json!({ "protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": client }))?;
        self.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        let mut call = |operation: &str, arguments: Value, part: &str| match is_board {
            true => Ok(self.tool(&format!("board_{operation}"), &arguments)?[part].clone()),
            false => {
                let code = format!("async () => (await tb.board.{operation}({arguments})).{part}");
                self.tool("witmoot_execute", &json!({ "code": code })).map(|reply| reply["result"].clone())
            }
        };
        let seq = call("note", json!({ "text": NOTE }), "seq")?.as_u64().context("the note has no number")?;
        let events = call("since", json!({ "afterSeq": seq.saturating_sub(1) }), "events")?;
        ensure!(events[0]["summary"] == NOTE, "note #{seq} was written, but could not be read back");
        ensure!(call("status", json!({}), "chain")?["ok"] == true, "the ledger is damaged; run `witmoot verify`");
        Ok(seq)
    }

    fn tool(&mut self, name: &str, arguments: &Value) -> Result<Value> {
        let result = self.ask("tools/call", &json!({ "name": name, "arguments": arguments }))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        ensure!(result["isError"] != true, "{name} failed: {text}");
        serde_json::from_str(text).with_context(|| format!("{name} said: {text}"))
    }

    fn ask(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }))?;
        for line in (&mut self.replies).lines() {
            let reply: Value = serde_json::from_str(&line?)?;
            if reply["id"] == self.last_id {
                ensure!(reply["error"].is_null(), "{method} failed: {}", reply["error"]["message"]);
                return Ok(reply["result"].clone());
            }
        }
        bail!("it stopped before it had answered")
    }

    /// Not an `io::Error`, which `main` would take for a closed standard output and keep quiet about.
    fn send(&mut self, message: &Value) -> Result<()> {
        self.requests.write_all(format!("{message}\n").as_bytes()).ok().context("it stopped before it was asked")
    }
}
