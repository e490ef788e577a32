//! Each limit is a setting, is reached, and is named.

use serde_json::json;

use crate::harness::{Witmoot, assert_mentions, guest};

fn limited(name: &str, value: &str) -> Witmoot {
    // Enough memory that no other limit is reached by way of that one.
    let witmoot = Witmoot::new().with_guest("probe", "").with("WITMOOT_LIMIT_MEMORY", "1GiB");
    witmoot.with(&format!("WITMOOT_LIMIT_{name}"), value)
}

#[test]
fn a_script_cannot_catch_a_limit_on_its_run() {
    for (name, value, code, expected) in [
        ("TIME", "200ms", "for (;;);", "timed out after 200ms (the `time` limit)"),
        ("TIME", "200ms", "await tb.probe.read({ actions: [] }); for (;;);", "`time` limit"),
        ("TIME", "200ms", "/^(a+)+$/.test('a'.repeat(80) + 'b')", "`time` limit"),
        ("TIME", "200ms", "await new Promise((wake) => setTimeout(wake, 1e8))", "`time` limit"),
        ("TIME", "200ms", "await tb.probe.wait({ actions: ['spin'] })", "`time` limit"),
        ("TIME", "200ms", "await tb.probe.wait({ actions: [{ tag: 'sleep', val: 1e8 }] })", "`time` limit"),
        ("MEMORY", "32MiB", "const all = []; for (;;) all.push(new Array(1e5).fill(1))", "32 MiB (the `memory` limit)"),
        (
            "MEMORY",
            "32MiB",
            "setTimeout(() => {}, 1e8); for (;;) tb.probe.read({ actions: [{ tag: 'produce', val: 1e6 }] })",
            "`memory` limit",
        ),
        ("CALLS", "5", "for (;;) await tb.probe.read({ actions: [] })", "more than 5 calls (the `calls` limit)"),
        ("LOGS", "10KiB", "for (;;) console.log('')", "10 KiB (the `logs` limit)"),
        ("LOGS", "10KiB", "await tb.probe.read({ actions: ['flood'] })", "`logs` limit"),
        ("OUTPUT", "1KiB", "return 'x'.repeat(2000)", "1 KiB (the `output` limit)"),
        ("INPUT", "1KiB", &format!("'{}'", "x".repeat(2000)), "1 KiB (the `input` limit)"),
    ] {
        assert_mentions(&limited(name, value).error(&format!("try {{ {code} }} catch {{}}")), &[expected]);
    }
}

#[test]
fn a_plugin_that_misbehaves_fails_alone_and_writes_nothing() {
    let deeper = "Array(5).fill().reduce((action) => ({ tag: 'call', val: { operation: 'probe.write', arguments: { actions: [action] } } }), 'whoami')";
    for (name, value, action, code, expected) in [
        ("WRITE_TIME", "200ms", "'spin'", "limit", "200ms, and was undone (the `write-time` limit)"),
        ("WRITE_TIME", "200ms", "{ tag: 'sleep', val: 1e8 }", "limit", "`write-time` limit"),
        ("MEMORY", "32MiB", "'hoard'", "limit", "`memory` limit"),
        ("STACK", "1MiB", "'recurse'", "limit", "1 MiB (the `stack` limit)"),
        ("OUTPUT", "1KiB", "{ tag: 'produce', val: 2000 }", "limit", "`output` limit"),
        ("OUTPUT", "1KiB", "{ tag: 'produce', val: 7e7 }", "limit", "`output` limit"),
        ("INPUT", "1KiB", "{ tag: 'log', val: 'x'.repeat(2000) }", "limit", "`input` limit"),
        ("CALL_DEPTH", "4", deeper, "limit", "`call-depth` limit"),
        ("CALLS", "100", "'panic'", "crashed", "told to panic"),
        ("CALLS", "100", "'exit'", "crashed", "exited with status 1"),
    ] {
        let witmoot = limited(name, value).with("WITMOOT_LIMIT_TIME", "60s");
        let outcome = witmoot.result(&format!(
            "const error = await tb.probe.write({{ actions: [{{ tag: 'put', val: 'k' }}, {action}] }}).catch((error) => error);
             [error.code, error.message, await tb.probe.read({{ actions: [{{ tag: 'get', val: 'k' }}] }})]"
        ));
        assert_mentions(outcome[1].as_str().unwrap(), &[expected]);
        assert_eq!((&outcome[0], &outcome[2]), (&json!(code), &json!([false])), "{action}");
    }
}

#[test]
fn writes_before_a_limit_are_kept() {
    let witmoot = Witmoot::new();
    let script = "await tb.thought.forward({ content: 'Kept' }); for (;;);";
    assert_mentions(&witmoot.refused(&["exec", "--timeout", "1s", "-e", script]), &["after 1s", "sessionId"]);
    assert_eq!(witmoot.timeline().len(), 1);
}

#[test]
fn long_results_and_logs_are_cut_with_their_real_size() {
    let witmoot = Witmoot::new();
    assert_eq!(witmoot.reply("'字'.repeat(23_998)").get("truncated"), None);

    let reply = witmoot.reply("'字'.repeat(100_000)");
    let (shown, note) = reply["result"].as_str().unwrap().split_once('\n').unwrap();
    // The opening quote is the 24,000th character.
    assert_eq!((shown, &reply["truncated"]), (&*"字".repeat(23_999), &json!(true)));
    assert!(witmoot.result("'\\n'.repeat(20_000)").as_str().unwrap().starts_with(&"\n".repeat(12_000)));
    assert!(witmoot.result("Array(20_000).fill(1)").as_str().unwrap().starts_with("[1,1,"));
    assert_mentions(note, &["100002 characters", "`result` limit"]);

    let reply = witmoot.reply("for (let n = 0; n < 100; n++) console.log('x'.repeat(1000)); 1");
    let logs = reply["logs"].as_array().unwrap();
    assert_eq!((logs.len(), &reply["result"], &reply["truncated"]), (25, &json!(1), &json!(true)));
    assert_mentions(logs[24].as_str().unwrap(), &["100000 bytes in 100 lines"]);
}

#[test]
fn compiled_scripts_are_limited_and_can_be_turned_off() {
    let chain = guest("chain");
    for (value, expected) in [("1KiB", "larger than 1 KiB (the `component` limit)"), ("0", "turned off")] {
        let witmoot = Witmoot::new().with("WITMOOT_LIMIT_COMPONENT", value);
        assert_mentions(&witmoot.refused(&["exec", chain.to_str().unwrap()]), &[expected]);
    }
}

#[test]
fn more_calls_than_the_pool_holds_wait_their_turn() {
    let witmoot = limited("RUNS", "1").with("WITMOOT_JOBS_AT_ONCE", "1");
    let nested = "Array(3).fill().reduce((action) => ({ tag: 'call', val: { operation: 'probe.wait', arguments: { actions: [action] } } }), { tag: 'sleep', val: 20 })";
    let script = format!(
        "(await Promise.all(Array.from({{ length: 100 }}, () => tb.probe.wait({{ actions: [{nested}] }})))).length"
    );
    assert_eq!(witmoot.result(&script), 100);
}

#[test]
fn limits_are_read_from_the_configuration_as_windows_saves_it() {
    let witmoot = Witmoot::new();
    let configure = |text: &str| {
        std::fs::create_dir_all(witmoot.home()).unwrap();
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        std::fs::write(witmoot.home().join("config.toml"), bytes).unwrap();
    };
    configure("[limits]\ncalls = 0\ntime = \"5 s\"\n");
    assert_mentions(&witmoot.error("await tb.thought.session.list()"), &["more than 0 calls"]);

    for (text, expected) in [
        ("[limits]\ntimeout = \"5s\"", "there is no limit \"timeout\"; the limits are time,"),
        ("[limits]\ntime = 5", "a time with its unit"),
        ("[limits]\nmemory = \"9 TB\"", "a size from 16 MiB"),
        ("\n[limit]\ntime = \"5s\"", "line 2: unknown field `limit`"),
    ] {
        configure(text);
        assert_mentions(&witmoot.refused(&["exec", "-e", "1"]), &["config.toml", expected]);
    }
}
