//! What each tool's transcript yields, and that it is recorded once.

use serde_json::json;

use super::{call, claude_edit, found, in_repository, ingest, sample};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn claude_code_gives_the_edits_that_worked() {
    let events = found(&in_repository(), "claude-code", sample("claude-code.jsonl"));
    assert_eq!(events, ["modified src/cart.ts", "added docs/购物车.md", "modified sales.ipynb"]);
}

#[test]
fn codex_gives_its_patches_in_every_form() {
    let expected = [
        "added src/new.ts",
        "modified src/cart.ts",
        "deleted src/old.ts",
        "deleted src/from.ts",
        "added src/to.ts",
        "modified function.ts",
        "modified lib/argv.ts",
        "modified web/heredoc.ts",
        "modified local.ts",
        "modified script.ts",
        "modified event.ts",
        "added item.ts",
    ];
    assert_eq!(found(&in_repository(), "codex", sample("codex.jsonl")), expected);
}

#[test]
fn one_piece_of_work_reads_alike_in_each_layout() {
    let witmoot = in_repository();
    let gemini = ["gemini-chat.json", "gemini-chat.jsonl", "gemini-checkpoint.json", "gemini-stream.jsonl"];
    let grok = ["grok-updates.jsonl", "grok-history.jsonl", "grok-messages.jsonl", "grok-events.jsonl"];
    for name in gemini.into_iter().chain(grok).chain(["codex-exec.jsonl"]) {
        let events = found(&witmoot, name.split('-').next().unwrap(), sample(name));
        assert_eq!(events, ["modified src/cart.ts", "added src/new.ts"], "{name}");
    }
    assert!(!witmoot.home().join("projects").exists(), "a dry run made a store");
}

#[test]
fn a_generic_events_type_and_change_take_any_letter_case() {
    let event = r#"{"type": "File ", "path": "a", "change": "ADDED"}"#;
    assert_eq!(found(&Witmoot::new(), "generic", event), ["added a"]);
}

#[test]
fn generic_events_come_in_four_wrappings() {
    let (witmoot, note) = (Witmoot::new(), r#"{"type": "note", "text": "one"}"#);
    for text in [format!(r#"{{"events": [{note}]}}"#), format!("[{note}]"), note.into(), format!("\n{note}\r\n\r\n")] {
        assert_eq!(found(&witmoot, "generic", &text), ["one"], "{text}");
    }
}

#[test]
fn paths_become_relative_to_the_repository() {
    let witmoot = in_repository();
    let root = witmoot.path("").canonicalize().unwrap();
    let edit = |cwd: &str, path: &str| {
        let text =
            format!("{}\n{}", json!({ "cwd": cwd }), claude_edit("1", &json!({ "file_path": path }), &json!({})));
        found(&witmoot, "claude-code", text).join(", ")
    };
    let (src, file) = (root.join("src"), root.join("src/a.ts"));
    assert_eq!(edit(src.to_str().unwrap(), file.to_str().unwrap()), "modified src/a.ts");
    assert_eq!(edit(src.to_str().unwrap(), "../b.ts"), "modified b.ts");
    assert_eq!(edit(r"C:\shop", r"C:\shop\src\a.ts"), "modified src/a.ts");
    assert_eq!(edit("/shop", "/shop/.claude/worktrees/fix/a.ts"), "modified a.ts");
    assert_eq!(edit("/shop", "/shopping/list.md"), "modified /shopping/list.md");
}

#[test]
fn a_second_ingest_adds_only_what_the_transcript_has_gained() {
    let (witmoot, first) = (in_repository(), sample("claude-code.jsonl"));
    let ingested = |text: &str| ingest(&witmoot, "claude-code", text);
    assert_eq!(ingested(&first), "Ingested 3 file(s), 0 decision(s), 0 note(s) via claude-code.\n");
    let entries = witmoot.timeline().len();
    assert_mentions(&ingested(&first), &["Ingested 0 file(s)", "3 were already on the board"]);
    assert_eq!(witmoot.timeline().len(), entries);

    let again = json!({ "file_path": "/home/ada/shop/src/cart.ts" });
    let grown = first.clone() + &claude_edit("toolu_01CartAndCheckout0009", &again, &json!({}));
    assert_mentions(&ingested(&grown), &["Ingested 1 file(s)", "2 were already"]);
    let shorter: Vec<_> = first.lines().take(8).collect();
    assert_mentions(&ingested(&shorter.join("\n")), &["Ingested 0 file(s)"]);
    assert_eq!(call(&witmoot, "file.list", &json!({}))["files"].as_array().unwrap().len(), 4);
}

#[test]
fn ids_that_every_run_uses_do_not_hide_another_run() {
    let (witmoot, run) = (in_repository(), sample("codex-exec.jsonl"));
    assert_mentions(&ingest(&witmoot, "codex", &run), &["Ingested 2 file(s)"]);
    assert_mentions(&ingest(&witmoot, "codex", &run), &["Ingested 0 file(s)"]);
    assert_mentions(&ingest(&witmoot, "codex", run.replace("019a2d7b", "019a2d7c")), &["Ingested 2 file(s)"]);
}

#[test]
fn the_operation_and_the_command_know_each_others_work() {
    let (witmoot, content) = (in_repository(), sample("generic.json"));
    let tally = call(&witmoot, "ingest.content", &json!({ "content": content, "agent": "codex" }));
    assert_eq!(tally, json!({ "files": 1, "decisions": 1, "notes": 1, "present": 0, "skipped": 0 }));
    let events = call(&witmoot, "timeline", &json!({}));
    let summaries: Vec<_> = events["events"].as_array().unwrap().iter().map(|event| &event["summary"]).collect();
    let last = "ingested 1 file(s), 1 decision(s), 1 note(s)";
    assert_eq!(summaries, ["modified: src/cart.ts", "decided: Prices are integers", "购物车 is done", last]);

    witmoot.ok(&["board", "redact", "3"]);
    assert_mentions(&ingest(&witmoot, "generic", &content), &["0 file(s), 0 decision(s), 0 note(s)"]);
    let grown = content.replace("\n  ]", r#",{"type":"note","text":"more"},{"type":"note","text":"more"}]"#);
    assert_mentions(&ingest(&witmoot, "generic", grown), &["0 file(s), 0 decision(s), 2 note(s)"]);
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let witmoot = in_repository();
    witmoot.write("prose", "These are my notes.\nThey are not JSON.\n");
    assert_mentions(&witmoot.refused(&["board", "ingest", "prose"]), &["prose", "No line of it is JSON"]);
    assert_mentions(&witmoot.refused(&["board", "ingest", "missing"]), &["cannot read missing"]);
    assert_mentions(&witmoot.refused(&["board", "ingest", "prose", "--format", "aider"]), &["aider", "claude-code"]);
    let scan = json!({ "content": "{}", "after": "made up" }).to_string();
    assert_mentions(&witmoot.refused(&["call", "board.ingest.scan", &scan]), &["after must be"]);
    assert!(!witmoot.home().join("projects").exists());
    assert_mentions(&ingest(&witmoot, "generic", sample("codex.jsonl")), &["Nothing was found", "--format"]);
}

#[test]
fn a_transcript_that_only_starts_like_another_is_not_taken_for_it() {
    let witmoot = in_repository();
    let day = |notes: &[&str]| {
        let notes = notes.iter().map(|text| json!({ "type": "note", "text": text }));
        let events = serde_json::Value::from_iter([json!({ "type": "file", "path": "a.ts" })].into_iter().chain(notes));
        ingest(&witmoot, "generic", events.to_string())
    };
    assert_mentions(&day(&["Monday"]), &["1 file(s), 0 decision(s), 1 note(s)"]);
    assert_mentions(&day(&["Tuesday"]), &["1 file(s), 0 decision(s), 1 note(s)"]);
    assert_mentions(&day(&["Tuesday"]), &["0 file(s), 0 decision(s), 0 note(s)"]);
    assert_mentions(&day(&["Tuesday", "Later"]), &["0 file(s), 0 decision(s), 1 note(s)"]);
}
