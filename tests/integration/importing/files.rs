//! Files as they are found in the wild: saved oddly, too large, or not files at all.

use std::fs::File;

use serde_json::json;

use super::{SESSIONS, check_remarks, counts, import, manifest, node, put, put_session, put_thought, run};
use crate::harness::Witmoot;

/// The ways in which an editor may save a text.
pub(super) fn savings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}\r\n{}\r\n\r\n", text.replace("}\n", "}\n\n").replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
    [text.into(), windows.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

#[test]
fn a_session_reads_the_same_however_it_was_saved() {
    let witmoot = Witmoot::new();
    let saved = savings(&manifest("缓存")).into_iter().zip(savings(&node(1, json!({"thought": "第一行\r\n😀"}))));
    for (id, (manifest, node)) in saved.enumerate() {
        put(&witmoot, &format!("{SESSIONS}/{id}/manifest.json"), manifest);
        put(&witmoot, &format!("{SESSIONS}/{id}/001.json"), node);
    }
    let report = import(&witmoot);
    assert_eq!((&report["skipped"], &report["repaired"]), (&json!([]), &json!([])));
    let found = run(
        &witmoot,
        r#"const { thoughts, sessions } = await session.search({ query: "一行" });
        return thoughts.map((it, at) => [sessions[at].title, it.content]);"#,
    );
    assert_eq!(found, json!(vec![["缓存", "第一行\r\n😀"]; 4]));
}

#[test]
fn damaged_characters_are_replaced_with_a_remark() {
    let witmoot = Witmoot::new();
    put(&witmoot, &format!("{SESSIONS}/s/manifest.json"), manifest("Cut HALF").replace("HALF", r"\ud83d"));
    let escapes = node(1, json!({"thought": "TEXT"})).replace("TEXT", r"\ud83d\ude00 \\ud83d \ude00");
    put(&witmoot, &format!("{SESSIONS}/s/001.json"), escapes);
    let latin: Vec<u8> = node(2, json!({"thought": "café"})).chars().map(|c| c as u8).collect();
    put(&witmoot, &format!("{SESSIONS}/s/002.json"), latin);
    put(&witmoot, &format!("{SESSIONS}/s/003.json"), b"\xFF\xFE{\0\"");
    let report = import(&witmoot);
    check_remarks(
        &report["repaired"],
        &[("manifest.json", "half"), ("001.json", "half"), ("002.json", "first on line 3")],
    );
    check_remarks(&report["skipped"], &[("003.json", "UTF-16")]);
    let found = run(&witmoot, r#"return [(await summary("s")).title, ...(await all("s")).map((it) => it.content)]"#);
    assert_eq!(found, json!(["Cut \u{fffd}", "😀 \\ud83d \u{fffd}", "caf\u{fffd}"]));
}

#[test]
fn a_file_over_the_input_limit_is_skipped_until_that_is_raised() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 1);
    put_thought(&witmoot, "s", 2, json!({"thought": "long ".repeat(1 << 20)}));
    put_thought(&witmoot, "s", 3, json!({"thought": "long ".repeat(1 << 18)}));
    for name in [format!("{SESSIONS}/s/004.json"), "memory/graph.jsonl".into()] {
        put(&witmoot, &name, "");
        File::options().write(true).open(witmoot.path("source").join(name)).unwrap().set_len(8 << 30).unwrap();
    }
    let report = import(&witmoot);
    let huge = [("004.json", "8589934592 bytes"), ("graph.jsonl", "8589934592 bytes")];
    check_remarks(&report["skipped"], &[huge[0], huge[1], ("002.json", "`input` limit")]);
    assert_eq!(counts(&report), [3, 0]);

    let witmoot = witmoot.with("WITMOOT_LIMIT_INPUT", "8 MiB");
    check_remarks(&import(&witmoot)["skipped"], &huge);
    assert_eq!(
        run(&witmoot, r#"return (await all("s")).map((it) => it.content.length)"#),
        json!([9, 5 << 20, 5 << 18])
    );
}

#[cfg(unix)]
#[test]
fn pipes_and_loops_are_listed_and_other_links_are_followed() {
    use std::os::unix::fs::symlink;

    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 1);
    put(&witmoot, "../elsewhere/sessions/linked/001.json", node(1, json!({})));
    put(&witmoot, "../elsewhere/sessions/linked/manifest.json", manifest("Linked"));
    let (source, session) = (witmoot.path("source"), witmoot.path("source").join(SESSIONS).join("s"));
    std::fs::create_dir_all(session.join("branches/b")).unwrap();
    symlink("../../elsewhere", source.join("projects/far")).unwrap();
    symlink(".", witmoot.path("elsewhere/sessions/again")).unwrap();
    symlink("..", session.join("branches/b/up")).unwrap();
    symlink("../..", source.join("projects/above")).unwrap();
    symlink("003.json", session.join("003.json")).unwrap();
    for pipe in [session.join("002.json"), source.join("config.json")] {
        assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    }
    let report = import(&witmoot);
    let loops = [("b/up", "link back"), ("projects/above", "link back"), ("far/sessions/again", "link back")];
    let others =
        [("002.json", "not a regular file"), ("config.json", "not a regular file"), ("003.json", "cannot be read")];
    check_remarks(&report["skipped"], &[loops, others].concat());
    assert_eq!(counts(&report), [4, 0]);
    assert!(witmoot.refused(&["import", "mcp-memory", "source/config.json"]).contains("not a regular file"));
}
