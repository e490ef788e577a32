//! Transcripts that are large, damaged or oddly saved.

use serde_json::{Value, json};

use super::{call, claude_edit, found, ingest, sample};
use crate::harness::{Witmoot, assert_mentions};

/// Above the limit on a call's arguments.
const HUGE: usize = 5 << 20;

fn note(text: &str) -> String {
    json!({ "type": "note", "text": text }).to_string()
}

#[test]
fn damaged_lines_are_counted_and_their_neighbours_kept() {
    let damaged = [
        r#"{"type":"note","text":"cut in a str"#,
        r#"{"type":"note","text":"#,
        r#"{"type":"note","list":[1,"#,
        "{",
        "[INFO] starting",
        "\0\0\0",
        r#"{"type":"file","path":"a","change":"renamed"}"#,
        r#"{"type":"thought"}"#,
        &"[".repeat(500),
        &note(&"long ".repeat(100_000)),
    ];
    let text: String = damaged.iter().map(|line| format!("{}\n{line}\n", note("kept"))).collect();
    let mut expected = vec!["kept"; damaged.len() + 1];
    expected.push("Skipped 11 lines that could not be read as generic. Each must be strict JSON, with a `type` of file, decision or \
         note; a file's `change` is added, modified or deleted.");
    assert_eq!(found(&Witmoot::new(), "generic", text + &note("kept") + "\n{\"type\":"), expected);
}

#[test]
fn half_a_surrogate_pair_does_not_cost_its_line() {
    let text = r#"{"type":"note","text":"\ud83d\ude00 cut \ud83d"}"#;
    assert_eq!(found(&Witmoot::new(), "generic", text), ["😀 cut \u{FFFD}"]);
}

#[test]
fn other_encodings_read_as_utf8_does_across_pieces() {
    let (witmoot, long) = (Witmoot::new(), "购😀".repeat(15_000));
    let text = format!("\u{FEFF}{}", format!("{}\r\n", note(&long)).repeat(9));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for saved in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        witmoot.write("saved", saved);
        let events = witmoot.json(&["board", "ingest", "saved", "--dry-run"]);
        assert!(events == json!(vec![json!({ "type": "note", "text": long }); 9]));
    }
}

#[test]
fn a_piece_may_end_anywhere() {
    let witmoot = Witmoot::new();
    for (format, name) in [("codex", "codex.jsonl"), ("gemini", "gemini-chat.json")] {
        let script = format!(
            "async () => {{
                const text = {}, format = '{format}';
                let after;
                for (let at = 0; at < text.length; at += 13) {{
                    after = (await tb.board.ingest.scan({{ content: text.slice(at, at + 13), format, after, more: true }})).next;
                }}
                return [await tb.board.ingest.scan({{ content: '', after }}), await tb.board.ingest.scan({{ content: text, format }})];
            }}",
            json!(sample(name))
        );
        let scans = witmoot.result(&script);
        assert_eq!(scans[0], scans[1]);
        assert!(scans[0]["findings"].as_array().unwrap().len() >= 2);
    }
}

#[test]
fn a_huge_line_still_gives_its_edit() {
    let input = json!({ "new_string": "é\"\n".repeat(HUGE / 6), "file_path": "big.ts" });
    let details =
        json!({ "structuredPatch": [{ "lines": vec!["+ a line of the patch"; HUGE / 24] }], "type": "create" });
    assert_eq!(found(&Witmoot::new(), "claude-code", claude_edit("1", &input, &details)), ["added big.ts"]);
}

#[test]
fn a_huge_patch_gives_all_of_its_files() {
    let body = "+a line of the file\n".repeat(HUGE / 40);
    let patch = format!(
        "*** Begin Patch\n*** Add File: a.ts\n{body}*** Add File: 乙.ts\n{body}*** Delete File: c.ts\n*** End Patch"
    );
    let freeform = json!({ "type": "custom_tool_call", "name": "apply_patch", "call_id": "1", "input": patch });
    let arguments = json!({ "command": ["apply_patch", patch] }).to_string();
    let in_shell = json!({ "type": "function_call", "name": "shell", "call_id": "1", "arguments": arguments });
    let output =
        json!({ "type": "function_call_output", "call_id": "1", "output": "Success. Updated the following files:" });
    for called in [freeform, in_shell] {
        let events = found(&Witmoot::new(), "codex", format!("{called}\n{output}\n"));
        assert_eq!(events, ["added a.ts", "added 乙.ts", "deleted c.ts"]);
    }
}

#[test]
fn a_huge_document_is_recorded_in_batches_and_once() {
    let message = |number: usize| {
        let args = json!({ "file_path": format!("src/{number}.ts"), "content": "x".repeat(HUGE / 2_500) });
        json!({ "type": "gemini", "toolCalls": [{ "id": "1", "name": "write_file", "args": args, "status": "success" }] })
    };
    let chat = json!({ "sessionId": "s", "messages": (0..2_500).map(message).collect::<Value>() });
    let witmoot = Witmoot::new();
    assert_eq!(
        ingest(&witmoot, "gemini", chat.to_string()),
        "Ingested 2500 file(s), 0 decision(s), 0 note(s) via gemini.\n"
    );
    assert_mentions(&ingest(&witmoot, "gemini", format!("{chat:#}")), &["Ingested 0 file(s)", "2500 were already"]);
    assert_eq!(call(&witmoot, "file.list", &json!({ "limit": 1 }))["files"][0]["path"], "src/2499.ts");
}
