//! The operator's grants and denials, and secrets.

use std::process::Command;

use serde_json::json;

use crate::harness::{Witmoot, assert_mentions};
use crate::http_server::Server;

const SECRET: &str = "s3cret \"quoted\"\nand-a-second-line";

fn with_secret(value: &str, more_manifest: &str) -> Witmoot {
    let witmoot = Witmoot::new().with_guest("teller", more_manifest);
    let stored = witmoot.run_with_input(&["secret", "set", "TOKEN"], format!("{value}\r\n").as_bytes());
    assert_eq!(stored.stdout, "Stored TOKEN, for teller\n");
    witmoot
}

fn tell(name: &str, way: &str) -> String {
    format!("await tb.teller.tell({{ name: '{name}', way: '{way}' }})")
}

fn assert_stays_in_its_file(witmoot: &Witmoot, text: &str) {
    let found = Command::new("grep").args(["-rl", text, "."]).current_dir(witmoot.home()).output().unwrap();
    assert_eq!(String::from_utf8(found.stdout).unwrap(), "./secrets/TOKEN\n");
}

#[test]
fn only_a_plugin_that_was_granted_a_secret_gets_it() {
    let witmoot = with_secret(SECRET, "");
    assert!(witmoot.run_with_input(&["secret", "set", "OTHER"], b"another value").succeeded);
    assert_eq!(witmoot.result(&tell("TOKEN", "length")), SECRET.len().to_string());
    assert_mentions(&witmoot.error(&tell("OTHER", "length")), &["denied", "secrets = [\"OTHER\"]"]);
    assert_mentions(&witmoot.error(&tell("../keys/host.key", "length")), &["denied"]);

    witmoot.ok(&["plugin", "deny", "teller", "--secret", "TOKEN"]);
    witmoot.ok(&["plugin", "ceiling", "deny", "--secret", "TOKEN"]);
    witmoot.follow_advice(&witmoot.error(&tell("TOKEN", "length")));
    assert_eq!(witmoot.result(&tell("TOKEN", "length")), SECRET.len().to_string());

    assert_eq!(witmoot.ok(&["secret", "list"]), "OTHER  for no plugin at present\nTOKEN  for teller\n");
    witmoot.ok(&["secret", "remove", "TOKEN"]);
    assert_mentions(&witmoot.error(&tell("TOKEN", "length")), &["witmoot secret set TOKEN"]);
}

#[test]
fn a_secret_stays_out_of_replies_logs_and_the_ledger() {
    let witmoot = with_secret(SECRET, "");
    for way in ["answer", "log", "print", "fail", "panic", "summary", "body", "key"] {
        let reply = witmoot
            .reply(&format!("try {{ return {} }} catch (e) {{ return [e.message, e.payload] }}", tell("TOKEN", way)));
        let seen = format!("{reply} {:?}", witmoot.timeline().pop());
        assert!(!seen.contains("s3cret") && !seen.contains("second-line"), "{seen}");
        assert_mentions(&seen, &[if matches!(way, "body" | "key") { "holds a secret" } else { "it is [secret]" }]);
    }
    assert_stays_in_its_file(&witmoot, "s3cret");
}

#[test]
fn a_secret_reaches_its_server_and_not_the_ledger() {
    let server = Server::answering("200 OK", "");
    let witmoot = with_secret("tok-123456", &format!("network = [\"{}\"]", server.url));
    assert_eq!(witmoot.json(&["call", "teller.send", &json!({"url": server.url}).to_string()]), 200);
    assert_mentions(&server.requests()[0], &["GET /tok-123456 ", "authorization: tok-123456"]);
    assert_eq!(witmoot.timeline()[0]["summary"], format!("GET {}/[secret]", server.url));
    assert_stays_in_its_file(&witmoot, "tok-123456");
}

#[cfg(unix)]
#[test]
fn a_secret_is_closed_to_other_users_even_in_a_home_that_is_not() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let witmoot = Witmoot::new();
    let (folder, file) = (witmoot.home().join("secrets"), witmoot.home().join("secrets/TOKEN"));
    fs::create_dir(witmoot.home()).unwrap();
    // The second time, it replaces a file that has been opened up.
    for opened in [&witmoot.home(), &file] {
        fs::set_permissions(opened, Permissions::from_mode(0o755)).unwrap();
        assert!(witmoot.run_with_input(&["secret", "set", "TOKEN"], SECRET.as_bytes()).succeeded);
        assert_eq!([&folder, &file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600]);
    }
}

#[test]
fn a_bad_secret_is_refused() {
    let witmoot = Witmoot::new();
    for (name, value, expected) in
        [("../x", "long enough", "letters"), ("A", "short", "8 characters"), ("A", &"x".repeat(70_000), "64 KiB")]
    {
        assert_mentions(&witmoot.run_with_input(&["secret", "set", name], value.as_bytes()).stderr, &[expected]);
    }
    assert!(!witmoot.home().join("secrets").exists());
}

#[test]
fn a_grant_cannot_go_beyond_the_manifest() {
    let witmoot = Witmoot::new().with_guest("teller", "network = [\"https://*.example.com\"]");
    for (flags, expected) in [
        (&["--files", "read"][..], "files = \"read\""),
        (&["--command"], "command = true"),
        (&["--secret", "OTHER"], "secrets = [\"OTHER\"]"),
        (&["--network", "https://example.org"], "network = [\"https://example.org\"]"),
        (&["--network", "example.com"], "https://"),
        (&["--path", "/etc"], "/workspace, /project or /host"),
    ] {
        assert_mentions(&witmoot.refused(&[&["plugin", "grant", "teller"], flags].concat()), &[expected]);
    }
    assert_mentions(&witmoot.refused(&["plugin", "deny", "teller"]), &["name what to change"]);
    assert_eq!(
        witmoot.ok(&["plugin", "grant", "teller"]),
        "teller may:\n  - use the secret TOKEN\n  - reach https://*.example.com\n"
    );
}

#[test]
fn a_denial_outlasts_an_upgrade_and_a_redaction() {
    let manifest = "[permissions]\ncatalog = true";
    let witmoot = Witmoot::new().with_guest("probe", manifest);
    let call = "await tb.probe.write({ actions: [{ tag: 'call', val: { operation: 'thought.forward', arguments: { content: 'Hi' } } }] })";
    witmoot.result(call);
    witmoot.ok(&["plugin", "deny", "probe", "--catalog"]);
    witmoot.ok(&["redact", "--system", "2"]);
    let witmoot = witmoot.with_guest("probe", &format!("{manifest}\nmodel = true"));
    witmoot.follow_advice(&witmoot.error(call));
    witmoot.result(call);
}

#[test]
fn the_ceiling_bounds_files_levels_and_commands() {
    let witmoot = Witmoot::new();
    let (read, write) = ("await tb.files.list({ path: '/host' })", "await tb.files.write({ path: 'a', content: 'b' })");
    let unrestricted = |script| witmoot.run(&["exec", "--sandbox", "unrestricted", "-e", script]);
    witmoot.ok(&["plugin", "grant", "shell", "--command"]);
    witmoot.ok(&["plugin", "ceiling", "allow", "--sandbox", "strict"]);
    witmoot.ok(&["plugin", "ceiling", "deny", "--files", "read-write", "--command"]);
    for script in [read, write, "await tb.shell.run({ command: 'true' })"] {
        let denied = unrestricted(script);
        assert!(!denied.succeeded, "{denied:?}");
        witmoot.follow_advice(&denied.stdout);
        assert!(unrestricted(script).succeeded, "{script}");
    }
    assert_eq!(witmoot.ok(&["plugin", "ceiling"]), "There is no ceiling.\n");
}
