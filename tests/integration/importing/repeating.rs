//! A second run: after the source has grown, after work here, and after the first was cut short.

use serde_json::{Value, json};

use super::{SESSIONS, check_remarks, counts, import, put, put_session, put_thought, run, time};
use crate::harness::{Witmoot, assert_mentions};

fn contents(witmoot: &Witmoot) -> Value {
    run(witmoot, r#"return (await all("s")).map((it) => [it.number, it.content, short(it.targetThoughtId)])"#)
}

/// The session `s` must have the thoughts 1 to `count`, each once and in order.
#[track_caller]
fn check_whole(witmoot: &Witmoot, count: u32) {
    let whole = r#"const thoughts = await all("s");
        return [thoughts.length, thoughts.every((it, at) => it.position === at + 1 && it.content === `Thought ${at + 1}`)];"#;
    assert_eq!(run(witmoot, whole), json!([count, true]));
    witmoot.ok(&["verify"]);
}

#[test]
fn a_second_run_adds_only_what_is_new() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 2);
    put_thought(&witmoot, "s", 3, json!({"nextThoughtNeeded": false}));
    assert_eq!(counts(&import(&witmoot)), [4, 0]);
    let entries = witmoot.timeline();
    assert_eq!(counts(&import(&witmoot)), [0, 4]);
    assert_eq!(witmoot.timeline(), entries);

    put_thought(&witmoot, "s", 4, json!({}));
    put_session(&witmoot, "new", 1);
    assert_eq!(counts(&import(&witmoot)), [3, 4]);
    check_whole(&witmoot, 4);
    let listed = run(&witmoot, "return (await session.list()).sessions.map((it) => [it.id, it.status, it.updatedAt])");
    assert_eq!(listed, json!([["s", "active", time(4)], ["new", "active", time(1)]]));
}

#[test]
fn work_on_both_sides_is_all_kept() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 2);
    put(&witmoot, &format!("{SESSIONS}/s/audit-manifest.json"), "{}");
    import(&witmoot);
    run(
        &witmoot,
        r#"await session.resume({ sessionId: "s" }); await tb.thought.forward({ content: "Written here" });"#,
    );

    put_thought(&witmoot, "s", 3, json!({}));
    put_thought(&witmoot, "s", 4, json!({"isRevision": true, "revisesThought": 3, "nextThoughtNeeded": false}));
    put_thought(&witmoot, "s", 1, json!({"thought": "Overwritten", "timestamp": time(9)}));
    let remarks = [("003.json", "is taken"), ("004.json", "It is now 5"), ("001.json", "replaced the thought 1")];
    check_remarks(&import(&witmoot)["repaired"], &remarks);
    let expected = json!([
        [1, "Thought 1", null],
        [2, "Thought 2", null],
        [3, "Written here", null],
        [4, "Thought 3", null],
        [5, "Thought 4", "4"],
        [6, "Overwritten", "1"],
    ]);
    assert_eq!(contents(&witmoot), expected);
    assert_eq!(counts(&import(&witmoot)), [0, 5]);
    assert_eq!(contents(&witmoot), expected);
    assert_eq!(run(&witmoot, r#"return (await summary("s")).status"#), "active");
}

#[test]
fn a_chunk_that_reaches_a_limit_is_halved() {
    // Each of these thoughts gets a remark, and the answer to more than a few is too long.
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 0);
    (1..=60).for_each(|number| put_thought(&witmoot, "s", number, json!({"confidence": "total"})));
    let output =
        witmoot.command(&["import", "thoughtbox", "source", "--json"]).env("WITMOOT_LIMIT_OUTPUT", "2000").output();
    let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!((counts(&report), &report["error"]), ([61, 0], &Value::Null));
    assert_eq!(report["repaired"].as_array().unwrap().len(), 60);
    assert!(witmoot.timeline().len() > 4);
    check_whole(&witmoot, 60);
}

#[test]
fn a_limit_that_nothing_fits_stops_the_import() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 30);
    let output =
        witmoot.command(&["import", "thoughtbox", "source"]).env("WITMOOT_LIMIT_OUTPUT", "10").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["Imported part of"]);
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["the `output` limit", "Run the same command again"]);
    assert_eq!(counts(&import(&witmoot)), [31, 0]);
}

#[cfg(unix)]
#[test]
fn an_import_that_was_cut_short_is_finished_by_the_next() {
    const THOUGHTS: u32 = 3000;
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", THOUGHTS);
    // With small chunks, most of the work is still to do when the signal comes.
    let cut_short = |signal: &str| {
        let last_entry = || witmoot.ok(&["timeline", "--json", "--limit", "1"]);
        let before = last_entry();
        let mut command = witmoot.command(&["import", "thoughtbox", "source", "--json"]);
        let mut child = command.env("WITMOOT_LIMIT_INPUT", "700").spawn().unwrap();
        while last_entry() == before {
            assert!(child.try_wait().unwrap().is_none(), "{:?}", child.wait_with_output());
        }
        assert!(std::process::Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        child.wait_with_output().unwrap()
    };
    witmoot.ok(&["init", "--project", "_default"]);
    assert_eq!(cut_short("-KILL").status.code(), None);
    let interrupted = cut_short("-INT");
    let first: Value = serde_json::from_slice(&interrupted.stdout).unwrap();
    assert_eq!((interrupted.status.code(), &first["error"]), (Some(130), &json!("the import was interrupted")));

    let done: u64 = counts(&first).iter().sum();
    assert_eq!(counts(&import(&witmoot)), [u64::from(THOUGHTS) + 1 - done, done]);
    check_whole(&witmoot, THOUGHTS);
}
