//! `replay --code`, and how differences are told.

use serde_json::{Value, json};

use super::{THINK, record, replay};
use crate::harness::{Witmoot, assert_mentions};

const SCRIPT: &str = "
    const pause = (ms) => tb.probe.wait({ actions: [{ tag: 'sleep', val: ms }] });
    await Promise.all([pause(30), pause(1)]);
    await tb.probe.notes.save({ key: 'k', text: `At ${Date.now()}` });
    console.log('saved');
    return { dice: Math.random(), sides: 6 };";

#[test]
fn a_change_passes_only_if_calls_logs_and_result_stay_the_same() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let id = record(&witmoot, SCRIPT);
    assert_eq!(witmoot.ok(&["runs", "show", &id, "--code"]), SCRIPT);
    let attempt = |old: &str, new: &str| {
        assert!(SCRIPT.contains(old));
        witmoot.write("new.js", SCRIPT.replace(old, new));
        replay(&witmoot, &[&id, "--code", "new.js"])
    };
    for (old, new) in [
        ("await Promise.all([pause(30), pause(1)]);", "await pause(30); await pause(1);"),
        ("console.log", "await new Promise((wake) => setTimeout(wake, 3_600_000)); console.log"),
        ("console.log", "for (const end = Date.now() + 100; Date.now() < end; ); console.log"),
        ("dice: Math.random(), sides: 6", "sides: 6, dice: Math.random()"),
    ] {
        assert_eq!(attempt(old, new)["difference"], Value::Null, "{new}");
    }
    for (old, new, kinds) in [
        ("key: 'k'", "key: 'other'", ["call", "call"]),
        ("console.log", "await pause(2); console.log", ["log", "call"]),
        ("await tb.probe.notes", "return 1; await tb.probe.notes", ["call", "result"]),
        ("'saved'", "'kept'", ["log", "log"]),
        ("console.log", "console.warn", ["log", "log"]),
        ("console.log('saved');", "", ["log", "result"]),
        ("sides: 6", "sides: 8", ["result", "result"]),
        ("return", "catalog.find('note'); return", ["result", "catalog"]),
        ("return", "throw", ["result", "error"]),
        ("const pause", "const const", ["call", "error"]),
    ] {
        let difference = &attempt(old, new)["difference"];
        assert_eq!([&difference["recorded"]["type"], &difference["replayed"]["type"]], kinds, "{new}");
    }

    // A line that was added for debugging is a difference, but the replay goes on.
    let report = attempt("await tb.probe.notes", "console.log('here'); await tb.probe.notes");
    assert_eq!((&report["logs"], &report["ending"]["type"]), (&json!(["here", "saved"]), &json!("result")));
    assert_eq!(witmoot.timeline().len(), 1);
}

#[test]
fn the_first_difference_is_shown_however_long_its_line_is() {
    let witmoot = Witmoot::new();
    let script = |end: &str| format!("await tb.thought.forward({{ content: '思'.repeat(5000) + '{end}' }});");
    let id = record(&witmoot, &script("yes"));
    let utf16: Vec<u8> = format!("\u{feff}{}\r\n", script("no")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    witmoot.write("new.js", utf16);
    let said = witmoot.refused(&["replay", &id, "--code", "new.js"]);
    assert_mentions(&said, &["DIFFERENT", "recorded: call thought.forward", "思yes", "replayed: call", "思no"]);
    assert!(said.chars().count() < 1_000, "{said}");
}

#[test]
fn a_mended_script_runs_past_where_the_old_one_was_stopped() {
    let witmoot = Witmoot::new().with("WITMOOT_LIMIT_MEMORY", "32 MiB");
    let id = record(&witmoot, &format!("{THINK} for (const all = []; ; ) all.push(new Array(1e5).fill(1));"));
    witmoot.write("new.js", format!("{THINK} return 'done';"));
    let said = witmoot.refused(&["replay", &id, "--code", "new.js"]);
    assert_mentions(&said, &["recorded: stopped", "memory", "replayed: result \"done\""]);
}

#[test]
fn source_and_its_compiled_form_replay_against_each_other() {
    let witmoot = Witmoot::new();
    witmoot.write("dice.js", "await tb.vars.set({ name: 'a', value: [Math.random(), crypto.randomUUID()] })");
    witmoot.ok(&["script", "build", "dice.js", "-o", "dice.wasm"]);
    for (recorded, replayed) in [("dice.js", "dice.wasm"), ("dice.wasm", "dice.js")] {
        let id = super::id_of(&witmoot.json(&["exec", recorded]));
        assert_eq!(replay(&witmoot, &[&id, "--code", replayed])["difference"], Value::Null, "{recorded}");
    }
}

#[test]
fn an_error_that_has_only_moved_is_the_same() {
    let witmoot = Witmoot::new();
    let id = record(&witmoot, &format!("{THINK} throw new Error('boom')"));
    for (message, verdict) in [("boom", "identical"), ("bang", "different")] {
        witmoot.write("new.js", format!("// A note\n{THINK} throw new Error('{message}')"));
        assert_eq!(replay(&witmoot, &[&id, "--code", "new.js"])["verdict"], verdict);
    }
}
