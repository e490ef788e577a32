//! `quickstart` and `mcp-config`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::board_capture::in_repository;
use crate::harness::{Witmoot, assert_mentions};

/// Each client, what gives it away, its file, and the key of its servers.
const CLIENTS: [(&str, &str, &str, &str); 7] = [
    ("json", "src", ".mcp.json", "mcpServers"),
    ("vscode", ".vscode/mcp.json", ".vscode/mcp.json", "servers"),
    ("windsurf", ".windsurf", "../user/.codeium/windsurf/mcp_config.json", "mcpServers"),
    ("gemini", ".gemini", "../user/.gemini/settings.json", "mcpServers"),
    ("codex", ".codex", "../user/.codex/config.toml", "mcp_servers"),
    ("cursor", ".cursor", ".cursor/mcp.json", "mcpServers"),
    ("claude-code", ".claude", ".mcp.json", "mcpServers"),
];
const CODEX: &str = CLIENTS[4].2;

fn project() -> Witmoot {
    let witmoot = in_repository();
    let user = witmoot.path("../user");
    fs::create_dir(&user).unwrap();
    witmoot.with("HOME", user.to_str().unwrap()).with("CODEX_HOME", "")
}

fn put(witmoot: &Witmoot, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(witmoot.path(name).parent().unwrap()).unwrap();
    witmoot.write(name, content);
}

fn read(witmoot: &Witmoot, name: &str) -> String {
    fs::read_to_string(witmoot.path(name)).unwrap()
}

fn parse(client: &str, text: &str) -> Value {
    if client == "codex" { toml::from_str(text).unwrap() } else { serde_json::from_str(text).unwrap() }
}

fn write(client: &str) -> [&str; 6] {
    ["board", "quickstart", "--write", "--no-probe", "--client", client]
}

/// Starts an entry as a client does, in another folder and with none of our variables, and calls a tool.
fn call_tool(entry: &Value, name: &str, arguments: &Value) -> Value {
    let mut command = Command::new(entry["command"].as_str().unwrap());
    command.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap())).current_dir("/");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.envs(entry["env"].as_object().unwrap().iter().map(|(name, value)| (name, value.as_str().unwrap())));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut requests, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    writeln!(requests, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello })).unwrap();
    replies.next().unwrap().unwrap();
    let params = json!({ "name": name, "arguments": arguments });
    writeln!(requests, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
    writeln!(requests, "{}", json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params })).unwrap();
    let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
    drop(requests);
    server.wait().unwrap();
    serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap_or_else(|_| panic!("{reply}"))
}

fn actors(witmoot: &Witmoot, flags: &[&str]) -> Vec<String> {
    let events = witmoot.json(&[&["board", "timeline", "--json"], flags].concat());
    events.as_array().unwrap().iter().map(|event| event["actor"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_clients_configuration_reaches_this_project_from_anywhere() {
    let witmoot = project();
    for (client, _, file, servers) in CLIENTS {
        let ran = witmoot.run(&["board", "mcp-config", client]);
        assert_mentions(&ran.stderr, &["# Add to: ", file.trim_start_matches("..")]);
        let entry = &parse(client, &ran.stdout)[servers]["blackboard"];
        assert!(Path::new(entry["command"].as_str().unwrap()).is_absolute());
        call_tool(entry, "board_note", &json!({ "text": "hello" }));
        assert!(!witmoot.path(file).exists());
    }
    assert_eq!(actors(&witmoot, &[]), ["claude", "vscode", "windsurf", "gemini", "codex", "cursor", "claude-code"]);
    let entry = &witmoot.json(&["board", "mcp-config"])["mcpServers"]["blackboard"];
    assert_eq!(call_tool(entry, "board_explain", &json!({}))["commit"]["subject"], "Start");
    let event = json!({ "type": "file", "path": witmoot.path("cart.ts").canonicalize().unwrap() });
    assert_eq!(call_tool(entry, "board_ingest", &json!({ "content": event.to_string() }))["files"], 1);
    assert_eq!(witmoot.json(&["call", "board.file.list", "{}"])["files"][0]["path"], "cart.ts");
}

#[test]
fn outside_board_the_server_has_the_two_code_tools() {
    let witmoot = project();
    assert_mentions(&witmoot.ok(&["quickstart", "--write", "--agent", "ada"]), &["wrote note #1 and read it back"]);
    let written = parse("json", &read(&witmoot, ".mcp.json"));
    assert_eq!(written, witmoot.json(&["mcp-config", "--agent", "ada"]));
    let code = json!({ "code": "async () => (await tb.board.note({ text: 'hello' })).seq" });
    assert_eq!(call_tool(&written["mcpServers"]["witmoot"], "witmoot_execute", &code)["result"], 2);
    assert_eq!(actors(&witmoot, &[]), ["ada", "ada"]);
}

#[test]
fn a_named_project_or_store_is_the_one_pinned() {
    let witmoot = project();
    for (asked, seen) in [(["--project", "shop"], ["--project", "shop"]), (["--dir", "../b"], ["--board", "../b"])] {
        let config = witmoot.json(&[&["board", "mcp-config"], &asked[..]].concat());
        call_tool(&config["mcpServers"]["blackboard"], "board_note", &json!({ "text": "hello" }));
        assert_eq!(actors(&witmoot, &seen), ["claude"]);
    }
    assert_eq!(actors(&witmoot, &[]), [""; 0]);
}

#[test]
fn quickstart_finds_the_client_and_is_safe_to_repeat() {
    let witmoot = project();
    assert_mentions(&witmoot.ok(&["board", "quickstart"]), &["Client: json", "--surface", "read it back", "--write"]);
    assert!(!witmoot.path(".mcp.json").exists());
    for (client, marker, file, servers) in CLIENTS {
        put(&witmoot, &if marker == file { marker.into() } else { format!("{marker}/x") }, "");
        assert_mentions(&witmoot.ok(&["board", "quickstart", "--write"]), &[&format!("Client: {client}\n")]);
        let written = read(&witmoot, file);
        assert_mentions(&witmoot.ok(&write(client)), &["has it already"]);
        assert_eq!(read(&witmoot, file), written);
        assert_eq!(parse(client, &written)[servers].as_object().unwrap().len(), 1);
    }
    assert_eq!(actors(&witmoot, &[]).len(), 8);
}

#[test]
fn merging_adds_text_and_takes_none_away() {
    let witmoot = project();
    let jsonc = "\u{FEFF}// Mine\r\n{\r\n\t\"servers\": {\r\n\t\t/* \"old\": {}, */\r\n\t\t\"docs\": { \"url\": \"http://x/*y*/\" } // 文档\r\n\t},\r\n\t\"inputs\": [1e3, 12345678901234567890123,],\r\n}\r\n";
    let toml = "# Mine\r\nmodel = 'o3' # fast\r\n\r\n[mcp_servers.docs]\r\ncommand = \"docs\" # 文档\r\n\r\n[tui]\r\nbell = true\r\n";
    let cases = [
        ("vscode", CLIENTS[1].2, jsonc),
        ("vscode", CLIENTS[1].2, "// Only a comment"),
        ("json", ".mcp.json", r#"{"mcpServers":{"docs":{"command":"docs"}},"n":1.50}"#),
        ("codex", CODEX, toml),
        ("codex", CODEX, "mcp_servers = { docs = { command = 'docs' } }\n"),
        ("codex", CODEX, "mcp_servers.docs.command = 'docs'\n"),
    ];
    for (client, file, before) in cases {
        put(&witmoot, file, before);
        witmoot.ok(&write(client));
        let after = read(&witmoot, file);
        let mut kept = after.chars();
        assert!(before.chars().all(|old| kept.any(|new| new == old)), "{before}\nbecame\n{after}");
        assert_eq!(after.replace("\r\n", "").contains('\n'), !before.contains('\r'), "{after:?}");
        assert_mentions(&after, &["blackboard", "--surface"]);
        assert_mentions(&witmoot.ok(&write(client)), &["has it already"]);
    }
}

#[test]
fn blackboards_entry_is_taken_over_with_its_agent_and_settings() {
    let witmoot = project();
    let env = json!({ "OCTOBOARD_DIR": ".octoboard", "OCTOBOARD_AGENT": "ada", "OCTOBOARD_MODEL": "opus" });
    let old = json!({ "command": "npx", "args": ["-y", "octopus-blackboard-mcp"], "env": env, "timeout": 9 });
    put(&witmoot, "../user/dotfile", format!("{:#}", json!({ "mcpServers": { "blackboard": old } })));
    fs::set_permissions(witmoot.path("../user/dotfile"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("../user/dotfile", witmoot.path(".mcp.json")).unwrap();
    assert_mentions(&witmoot.run(&write("json")).stderr, &["Dropping OCTOBOARD_DIR"]);

    let entry = &parse("json", &read(&witmoot, "../user/dotfile"))["mcpServers"]["blackboard"];
    assert_eq!((&entry["timeout"], &entry["env"]["OCTOBOARD_MODEL"]), (&json!(9), &json!("opus")));
    call_tool(entry, "board_note", &json!({ "text": "hello" }));
    assert_eq!(actors(&witmoot, &[]), ["ada"]);
    assert_eq!(fs::metadata(witmoot.path(".mcp.json")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn another_projects_entry_in_the_users_file_stays() {
    let witmoot = project();
    witmoot.ok(&[&write("codex")[..], &["--project", "other"]].concat());
    assert_mentions(&witmoot.refused(&write("codex")), &["\"other\"", "--name"]);
    witmoot.ok(&[&write("codex")[..], &["--name", "shop"]].concat());
    assert_eq!(parse("codex", &read(&witmoot, CODEX))["mcp_servers"].as_object().unwrap().len(), 2);
}

#[test]
fn a_file_that_cannot_be_read_is_left_as_it_is() {
    let witmoot = project();
    let cases: [(&str, &str, &[u8], &str); 10] = [
        ("json", ".mcp.json", b"{\n\"mcpServers\": {", "line 2"),
        ("json", ".mcp.json", b"[]", "JSON object"),
        ("json", ".mcp.json", b"{\"a\": [\n,]}", "line 2"),
        ("json", ".mcp.json", b"\n\x0b", "line 2"),
        ("json", ".mcp.json", b"{} /* ", "never closed"),
        ("json", ".mcp.json", b"{\"mcpServers\": []}", "mcpServers is not an object"),
        ("json", ".mcp.json", b"{\"mcpServers\": {\"blackboard\": {\"url\": \"x\"}}}", "remote"),
        ("json", ".mcp.json", b"\xFF\xFE{\0}\0", "UTF-8"),
        ("codex", CODEX, b"model = ", "line 1"),
        ("codex", CODEX, b"mcp_servers = 1", "not a table"),
    ];
    for (client, file, content, cause) in cases {
        put(&witmoot, file, content);
        let refusal = witmoot.refused(&["board", "quickstart", "--write", "--client", client]);
        assert_mentions(&refusal, &["left as it is", cause]);
        assert_eq!(fs::read(witmoot.path(file)).unwrap(), content);
    }
    assert_mentions(&witmoot.refused(&["mcp-config", "emacs"]), &["emacs", "windsurf"]);
    assert!(!witmoot.home().join("projects").exists());
}

#[test]
fn no_file_is_written_for_a_server_that_does_not_work() {
    let witmoot = project();
    put(&witmoot, "../home/config.toml", "not toml");
    assert_mentions(&witmoot.refused(&["board", "quickstart", "--write"]), &["does not work", "config.toml"]);
    assert!(!witmoot.path(".mcp.json").exists());
}
