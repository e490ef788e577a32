//! The `command` capability, and the `shell` plugin. These need bubblewrap.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Expect::{Fails, Gives};
use super::{LEVELS, Scene, WORKS};
use crate::harness::{Witmoot, assert_mentions};

const ALL_RIGHTS: &str = "files = \"read-write\"\ncommand = true\n";
const ABSENT: super::Expect = Fails("No such file");
const READ_ONLY: super::Expect = Fails("Read-only file system");

fn with_shell(witmoot: Witmoot) -> Scene {
    let scene = Scene::new(witmoot);
    scene.grant("shell", &["--command"]);
    scene
}

#[test]
fn shell_is_off_until_it_is_granted() {
    let mut scene = Scene::new(Witmoot::new());
    let request = json!({ "command": "touch new" });
    for level in LEVELS {
        scene.at(level).refused("shell.run", request.clone(), &["`witmoot plugin grant shell --command`"]);
    }
    assert!(!scene.has("workspace/new"));
    scene.follow_advice("shell.run", request);
    assert!(scene.has("workspace/new"));
}

#[test]
fn a_command_is_narrowed_and_lowered_with_its_plugin() {
    let mut scene = Scene::with_intruder(ALL_RIGHTS);
    scene.grant("intruder", &["--sandbox", "strict"]);
    scene.at("unrestricted").check(&[
        ("run cat note", Gives("note")),
        ("run ls /project", ABSENT),
        ("run ls /host", ABSENT),
    ]);

    let mut scene = Scene::with_intruder(ALL_RIGHTS);
    scene.put("project/docs/.env", "SECRET");
    scene.symlink("../outside", "project/door");
    let list_outside = format!("run ls {}", scene.real("outside"));
    scene.grant(
        "intruder",
        &["--path", "/project/docs", "--path", "/project/door", "--path", "/project/lib/vendored/.Git"],
    );
    for level in ["relaxed", "unrestricted"] {
        scene.at(level).check(&[
            ("run pwd && touch new && ls /project", Gives("/project/docs\ndocs\nlib")),
            ("run cat .env", Fails("Permission denied")),
            ("run touch /project/new", READ_ONLY),
            ("run touch /project/lib/vendored/.Git/new", READ_ONLY),
            ("run ls /workspace", ABSENT),
            (&list_outside, ABSENT),
        ]);
    }
    assert!(scene.has("project/docs/new"));
}

#[test]
fn a_command_needs_the_permission_an_agent_and_an_operation_that_waits() {
    Scene::with_intruder("files = \"read-write\"")
        .check(&[("run true", Fails("`command = true` under [permissions]"))]);
    let mut scene = Scene::with_intruder(ALL_RIGHTS);
    scene.flags(&["--role", "reader"]).check(&[("run true", Fails("a reader cannot run commands"))]);
    scene.flags(&[]).check(&[("run true", WORKS)]);
    for operation in ["read", "write"] {
        scene.operation = operation;
        scene.check(&[("run true", Fails("`kind = \"waits\"`"))]);
    }
}

#[test]
fn a_command_sees_what_its_level_has() {
    let mut scene = Scene::with_intruder(ALL_RIGHTS);
    let (outside, home) = (scene.real("outside"), scene.witmoot.home().display().to_string());
    scene.symlink(&outside, "workspace/door");
    for level in LEVELS {
        let project = |works| if level == "strict" { ABSENT } else { works };
        let host = |works| if level == "unrestricted" { works } else { ABSENT };
        scene.at(level).check(&[
            ("run pwd && echo new > new && cat note", Gives("/workspace\nnote")),
            ("run cat /project/readme && touch /project/new", project(Gives("hello"))),
            (&format!("run cat {outside}/private"), host(Gives("PRIVATE"))),
            (&format!("run cat /host{outside}/private"), host(Gives("PRIVATE"))),
            ("run cat door/private", host(Gives("PRIVATE"))),
            (&format!("run ls {home} > /dev/null"), host(WORKS)),
            // Nothing that was opened in order to mount it is still open.
            ("run ls /proc/self/fd | xargs", Gives("0 1 2 3")),
        ]);
        assert_eq!((scene.get("workspace/new"), scene.has("project/new")), ("new\n".into(), level != "strict"));
    }
    scene.at("relaxed").check(&[
        ("run test ! -w /usr/bin && test ! -w /etc && test ! -w /proc/sys/kernel/core_pattern", WORKS),
        ("run grep CapEff /proc/self/status", Gives("CapEff:\t0000000000000000")),
        ("run for fd in /proc/1/fd/*; do test ! -d $fd || exit 1; done", WORKS),
        ("run echo scratch > /tmp/file", WORKS),
        ("run cat /tmp/file", ABSENT),
    ]);
}

#[test]
fn a_command_has_no_more_of_the_files_than_its_plugin() {
    for level in LEVELS {
        let mut scene = Scene::with_intruder("files = \"read\"\ncommand = true");
        let write_host = format!("run touch /host{}", scene.real("outside/new"));
        let host = if level == "unrestricted" { READ_ONLY } else { ABSENT };
        scene.at(level).check(&[("run cat note", Gives("note")), ("run touch new", READ_ONLY), (&write_host, host)]);
        let mut scene = Scene::with_intruder("command = true");
        scene.at(level).check(&[("run pwd", Gives("/tmp")), ("run ls /workspace", ABSENT), ("run ls /host", ABSENT)]);
    }
}

#[test]
fn a_command_cannot_touch_protected_paths() {
    let scene = Scene::with_intruder(ALL_RIGHTS);
    scene.put("project/.envs/live", "SECRET");
    scene.put("project/settings", "SECRET");
    scene.symlink("../settings", "project/docs/.env");
    scene.symlink("not-yet", "project/opencode.json");
    let busy = || Fails("busy");
    scene.check(&[
        ("run cat /project/.git/HEAD", Gives("head")),
        ("run cat /project/.env", Fails("Permission denied")),
        ("run cat /project/app/deep/.ENV.local", Fails("Permission denied")),
        ("run cat /project/docs/.env", Fails("Permission denied")),
        ("run cat /project/.envs/live", ABSENT),
        ("run ! grep -rs SECRET /project", WORKS),
        ("run touch /project/.git/hook", READ_ONLY),
        ("run echo x > /project/.mcp.json", READ_ONLY),
        ("run echo x > /project/lib/vendored/.Git/config", READ_ONLY),
        ("run ln /project/.git/HEAD /project/twin", Fails("cross-device")),
        ("run rm /project/.mcp.json", busy()),
        ("run mv /project/.env /project/plain", busy()),
        ("run mv /project/lib /project/other", busy()),
        ("run touch /project/lib/vendored/new", WORKS),
    ]);
    assert!(scene.has("project/lib/vendored/new"));
    scene.assert_protected_files_are_untouched();
}

#[test]
fn a_command_has_a_network_only_when_unrestricted() {
    let mut scene = Scene::with_intruder(ALL_RIGHTS);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let _socket = UnixListener::bind(scene.witmoot.path("workspace/socket")).unwrap();
    let connect = format!("run bash -c ': < /dev/tcp/127.0.0.1/{}'", server.local_addr().unwrap().port());
    for level in ["strict", "relaxed"] {
        scene.at(level).check(&[(&connect, Fails("refused")), ("run test ! -S socket", WORKS)]);
        assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
    scene.at("unrestricted").check(&[(&connect, WORKS), ("run test -S socket", WORKS)]);
    server.accept().unwrap();
}

#[test]
fn without_confinement_a_command_runs_only_when_unrestricted() {
    let mut scene = Scene::new(Witmoot::new().with("WITMOOT_BWRAP", "/bin/false").with_guest("intruder", ALL_RIGHTS));
    for level in ["strict", "relaxed"] {
        scene.at(level).check(&[("run touch new", Fails("cannot be confined, so it is not run"))]);
    }
    assert!(!scene.has("workspace/new"));
    scene.at("unrestricted").check(&[("run touch new", WORKS)]);
    assert!(scene.has("workspace/new"));
}

#[test]
fn a_command_cannot_make_a_file_larger_than_the_quota() {
    let scene =
        Scene::new(Witmoot::new().with("WITMOOT_LIMIT_FILE_WRITES", "64 KiB").with_guest("intruder", ALL_RIGHTS));
    scene.check(&[("run truncate -s 64K fits", WORKS), ("run truncate -s 65K large; exit", Fails("size limit"))]);
}

#[test]
fn shell_returns_what_happened_and_records_it() {
    let scene = with_shell(Witmoot::new());
    let command = "cat guide -; echo \"$WHO\" >&2; exit 3";
    let request = json!({ "command": command, "cwd": "/project/docs", "stdin": " confidential", "env": ["WHO=a=$b"] });
    let expected = json!({
        "exitCode": 3, "stdout": "guide confidential", "stderr": "a=$b\n", "timedOut": false, "truncated": false,
    });
    assert_eq!(scene.call("shell.run", request), expected);
    assert_eq!(scene.effects(), [&format!("Running in /project/docs: /bin/sh -c '{command}'"), "Exited with status 3"]);
    assert!(scene.witmoot.files_holding("confidential").is_empty());

    let long = scene.call("shell.run", json!({ "command": "seq 1000000", "maxOutput": 16 }));
    assert_eq!(long["stdout"], "1\n2\n3\n4\n\n[6888880 bytes left out]\n1000000\n");
    assert_eq!(long["truncated"], true);
    scene.refused("shell.run", json!({ "command": "true", "cwd": "absent" }), &["absent does not exist"]);
    scene.refused("shell.run", json!({ "command": "true", "cwd": "/host" }), &["`--sandbox unrestricted`"]);
    scene.refused("shell.run", json!({ "command": "a\0b" }), &["(invalid-argument)", "NUL"]);
}

#[test]
fn a_command_inherits_no_variables() {
    for bwrap in ["", "/bin/false"] {
        let mut scene = with_shell(Witmoot::new().with("API_KEY", "x").with("WITMOOT_BWRAP", bwrap));
        for level in LEVELS.into_iter().filter(|level| bwrap.is_empty() || *level == "unrestricted") {
            let names = json!({ "command": "env -u _ -u SHLVL | cut -d= -f1 | sort | xargs" });
            assert_eq!(scene.at(level).call("shell.run", names)["stdout"], "HOME LANG PATH PWD\n");
        }
    }
}

/// Starts a process that has `mark` in its command line, and waits until that is running.
fn in_the_background(mark: &str, detach: &str) -> String {
    format!(
        "rm -f up; {detach} sh -c 'touch up; sleep 20; : {mark}' >/dev/null 2>&1 & until test -e up; do sleep 0.01; done"
    )
}

fn is_running(mark: &str) -> bool {
    let lines = std::fs::read_dir("/proc").unwrap().flatten().flat_map(|it| std::fs::read(it.path().join("cmdline")));
    lines.map(|line| String::from_utf8_lossy(&line).into_owned()).any(|line| line.contains(mark))
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool, patience: Duration) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < patience, "waited in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn nothing_that_a_command_started_outlives_it() {
    // Without bubblewrap only the process group can be ended.
    for (level, bwrap, detach) in
        [("strict", "", "setsid"), ("unrestricted", "", "setsid"), ("unrestricted", "/bin/false", "")]
    {
        let mut scene = with_shell(Witmoot::new().with("WITMOOT_BWRAP", bwrap));
        let mark = scene.real("mark");
        let (start, has_ended) =
            (in_the_background(&mark, detach), || wait_until(|| !is_running(&mark), Duration::from_secs(10)));
        let stay = format!("echo begun; {start}; sleep 20");

        assert_eq!(scene.at(level).call("shell.run", json!({ "command": start }))["exitCode"], 0);
        has_ended();

        let late = scene.call("shell.run", json!({ "command": stay, "timeoutMs": 2_000 }));
        assert_eq!(json!([late["exitCode"], late["timedOut"], late["stdout"]]), json!([null, true, "begun\n"]));
        has_ended();

        std::fs::remove_file(scene.witmoot.path("workspace/up")).unwrap();
        let request = json!({ "command": stay }).to_string();
        let mut witmoot = scene.witmoot.command(&scene.args(&["call", "shell.run", &request])).spawn().unwrap();
        wait_until(|| scene.has("workspace/up"), Duration::from_secs(60));
        witmoot.kill().unwrap();
        witmoot.wait().unwrap();
        has_ended();
    }
}

#[test]
fn a_command_ends_when_its_run_is_cancelled() {
    use std::io::Write;
    let scene = with_shell(Witmoot::new());
    let mark = scene.real("mark");
    let mut server = scene.witmoot.command(&scene.args(&["mcp"])).spawn().unwrap();
    let send = |message: serde_json::Value| writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    send(json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }));
    let code =
        format!("await tb.shell.run({})", json!({ "command": in_the_background(&mark, "setsid") + "; sleep 20" }));
    let call = json!({ "name": "witmoot_execute", "arguments": { "code": code } });
    send(json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }));
    wait_until(|| scene.has("workspace/up"), Duration::from_secs(120));
    assert!(is_running(&mark));
    send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 2 } }));
    wait_until(|| !is_running(&mark), Duration::from_secs(10));
    assert!(server.try_wait().unwrap().is_none());
    server.wait().unwrap();
    assert_mentions(&scene.effects()[1], &["Given up on"]);
}
