//! A server that keeps running while the operator changes its plugins.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use super::{Publishing, manifest, with_data_version};
use crate::harness::{Witmoot, assert_mentions};

const GET: &str = "tb.keeper.get({ key: 'a' }).catch((error) => error.message)";

/// `witmoot mcp`, running one script at a time.
pub(crate) struct Server(Child, BufReader<ChildStdout>);

impl Server {
    pub(crate) fn start(witmoot: &Witmoot) -> Self {
        let mut process = witmoot.command(&["mcp", "--timeout", "5m"]).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self(process, replies);
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        server.send(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}));
        server.receive();
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    pub(crate) fn run(&mut self, code: &str) -> Value {
        self.begin(code);
        self.finish()
    }

    fn begin(&mut self, code: &str) {
        let params = json!({"name": "witmoot_execute", "arguments": {"code": code}});
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
    }

    fn finish(&mut self) -> Value {
        let reply = self.receive()["result"]["content"][0]["text"].take();
        let mut reply: Value = serde_json::from_str(reply.as_str().unwrap()).unwrap();
        assert_eq!(reply.get("error"), None);
        reply["result"].take()
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Returns once a call to the installed keeper is under way in the server.
fn holding(witmoot: &Witmoot) -> Server {
    let mut server = Server::start(witmoot);
    server.begin("tb.keeper.hold().catch((error) => error.message)");
    witmoot
        .result("while (!(await tb.keeper.get({ key: 'held' }))) await new Promise((wake) => setTimeout(wake, 10));");
    server
}

#[test]
fn a_call_under_way_finishes_on_the_old_version() {
    let witmoot = Witmoot::new();
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    let mut server = holding(&witmoot);
    // Two upgrades, so that the file of the version under way is gone.
    witmoot.install_keeper(&manifest("2.0.0", "").replace("first", "second"), "");
    witmoot.install_keeper(&manifest("3.0.0", "").replace("first", "third"), "");
    witmoot.put("go", "");
    assert_eq!(server.finish(), "first");
    assert_eq!(server.run("tb.keeper.hold()"), "third");
    witmoot.ok(&["plugin", "rollback", "keeper"]);
    assert_eq!(server.run("tb.keeper.hold()"), "second");
}

#[test]
fn a_call_under_way_is_kept_from_records_that_were_migrated_meanwhile() {
    let witmoot = Witmoot::new();
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    let mut server = holding(&witmoot);
    witmoot.install_keeper(&with_data_version("2.0.0", 1).replace("first", "second"), "");
    witmoot.put("go", "");
    assert_mentions(server.finish().as_str().unwrap(), &["have been migrated to 1", "call it again"]);
    assert_eq!(server.run("tb.keeper.hold()"), "second");
}

#[test]
fn a_running_server_stops_a_plugin_that_is_revoked_forbidden_disabled_or_altered() {
    let witmoot = Witmoot::new();
    let key = witmoot.publisher("acme");
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    witmoot.put("a", "kept");
    let mut server = Server::start(&witmoot);
    let mut check = |stop: &dyn Fn(), why: &str, start: &[&str]| {
        assert_eq!(server.run(GET), "kept");
        stop();
        assert_mentions(server.run(GET).as_str().unwrap(), &[why]);
        assert_eq!(server.run("typeof (await tb.thought.forward({ content: 'Unharmed' })).number"), "number");
        witmoot.ok(start);
        assert_eq!(server.run(GET), "kept");
    };
    let signed = witmoot.keeper(&manifest("1.0.0", ""), "acme");
    check(
        &|| drop(witmoot.ok(&["trust", "unsigned", "forbid"])),
        "forbidden",
        &["plugin", "install", &signed, "--yes"],
    );
    check(&|| drop(witmoot.ok(&["trust", "revoke", "acme"])), "revoked", &["trust", "add", "acme", &key]);
    check(&|| drop(witmoot.ok(&["plugin", "disable", "keeper"])), "disabled", &["plugin", "enable", "keeper"]);
    let file = std::fs::read_dir(witmoot.home().join("plugins")).unwrap().next().unwrap().unwrap().path();
    check(&|| std::fs::write(&file, "altered").unwrap(), "altered", &["plugin", "install", &signed]);
}

#[test]
fn a_running_server_follows_a_restore_of_the_system_store() {
    let witmoot = Witmoot::new();
    witmoot.install_keeper(&manifest("1.0.0", ""), "");
    witmoot.ok(&["plugin", "disable", "keeper"]);
    witmoot.ok(&["backup", "--system", "disabled.db"]);
    witmoot.ok(&["plugin", "enable", "keeper"]);
    let mut server = Server::start(&witmoot);
    assert_eq!(server.run(GET), json!(null));
    // The ledger is as long afterwards as it was before.
    witmoot.ok(&["restore", "--system", "disabled.db"]);
    assert_mentions(server.run(GET).as_str().unwrap(), &["disabled"]);
}
