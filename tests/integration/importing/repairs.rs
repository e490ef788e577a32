//! A thought with something wrong is kept, and can be worked with like any other.

use serde_json::{Value, json};

use super::{SESSIONS, check_remarks, counts, import, manifest, node, put, put_session, put_thought, run, time};
use crate::harness::{Witmoot, assert_mentions};

/// Reads the session `s` in every way, then resumes it and writes every kind of thought on each of its chains.
const EVERY_OPERATION: &str = r#"
    const sessionId = "s", before = await all(sessionId);
    for (const format of ["markdown", "json", "mermaid"]) await session.export({ sessionId, format });
    await session.analyze({ sessionId });
    await session.search({ query: "thought" });
    await session.resume({ sessionId });
    for (const { id } of before) {
        await session.query({ revisionsOf: id });
        await tb.thought.critique({ targetThoughtId: id, content: "Doubtful." });
        await tb.thought.revision({ targetThoughtId: id, content: "Better." });
        await tb.thought.backward({ targetThoughtId: id, content: "Before." });
        await tb.thought.branch({ parentThoughtId: id, content: "Otherwise." });
        const unaided = await tb.thought.critique({ targetThoughtId: id }).catch((error) => error.code);
        if (unaided !== "model-unavailable") throw new Error(unaided);
    }
    for (const branchId of new Set(before.flatMap((it) => it.branchId ?? []))) await tb.thought.branch({ branchId, content: "On." });
    const { audit, sessionId: last } = await tb.thought.forward({ content: "Done.", nextThoughtNeeded: false });
    const { thoughtCount, mainThoughtCount } = await summary(sessionId);
    return [last, (await all(sessionId)).length === thoughtCount, audit.thoughtCounts.total === mainThoughtCount];
"#;

#[track_caller]
fn check_every_operation(witmoot: &Witmoot) {
    assert_eq!(run(witmoot, EVERY_OPERATION), json!(["s", true, true]));
    witmoot.ok(&["verify"]);
}

fn links(witmoot: &Witmoot) -> Value {
    run(
        witmoot,
        r#"return (await inOrder("s")).map((it) => [short(it.id), it.kind, short(it.parentThoughtId), short(it.targetThoughtId), it.details])"#,
    )
}

#[test]
fn a_link_that_leads_nowhere_is_set_aside() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 1);
    put_thought(&witmoot, "s", 2, json!({"isRevision": true, "revisesThought": 77}));
    put_thought(&witmoot, "s", 3, json!({"isRevision": true}));
    put_thought(&witmoot, "s", 4, json!({"isRevision": true, "revisesThought": 4}));
    put_thought(&witmoot, "s", 5, json!({"branchId": "ghost", "branchFromThought": 99}));
    put_thought(
        &witmoot,
        "s",
        6,
        json!({"branchId": "b", "branchFromThought": "1", "isRevision": true, "revisesThought": 1}),
    );
    put_thought(
        &witmoot,
        "s",
        7,
        json!({"branchId": "b", "branchFromThought": 1, "isRevision": true, "revisesThought": 6}),
    );
    let remarks = [
        ("002.json", "thought 77"),
        ("003.json", "does not say"),
        ("004.json", "thought 4"),
        ("005.json", "thought 99"),
    ];
    check_remarks(&import(&witmoot)["repaired"], &remarks);
    assert_eq!(
        links(&witmoot),
        json!([
            ["1", "forward", null, null, null],
            ["2", "revision", null, null, {"imported": {"revisesThought": 77}}],
            ["3", "revision", null, null, null],
            ["4", "revision", null, null, {"imported": {"revisesThought": 4}}],
            ["ghost:5", "branch", null, null, {"imported": {"branchFromThought": 99}}],
            ["b:6", "revision", "1", "1", null],
            ["b:7", "revision", "1", "b:6", null],
        ])
    );
    let versions =
        run(&witmoot, r#"return (await session.query({ revisionsOf: "s:b:7" })).thoughts.map((it) => it.id)"#);
    assert_eq!(versions, json!(["s:1", "s:b:6", "s:b:7"]));
    let markdown = run(&witmoot, r#"return (await session.export({ sessionId: "s" })).content"#);
    assert_mentions(markdown.as_str().unwrap(), &["## Branch ghost\n", "## Branch b, from thought 1\n"]);
    check_every_operation(&witmoot);
}

#[test]
fn a_session_may_have_nothing_but_a_branch() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 0);
    put_thought(&witmoot, "s", 1, json!({"branchId": "lead/p1", "branchFromThought": 1}));
    assert_eq!(counts(&import(&witmoot)), [2, 0]);
    check_every_operation(&witmoot);
}

#[test]
fn an_overwritten_thought_still_comes_before_what_links_to_it() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 0);
    put_thought(&witmoot, "s", 1, json!({"timestamp": time(50)}));
    put_thought(&witmoot, "s", 2, json!({"timestamp": time(40)}));
    put_thought(&witmoot, "s", 3, json!({"branchId": "b", "branchFromThought": 1}));
    put_thought(&witmoot, "s", 4, json!({"isRevision": true, "revisesThought": 2}));
    check_remarks(&import(&witmoot)["repaired"], &[]);
    assert_eq!(
        links(&witmoot),
        json!([
            ["1", "forward", null, null, null],
            ["b:3", "branch", "1", null, null],
            ["2", "forward", null, null, null],
            ["4", "revision", null, "2", null],
        ])
    );
    assert_eq!(run(&witmoot, r#"return (await session.analyze({ sessionId: "s" })).durationMs"#), 50_000);
}

#[test]
fn payloads_are_kept_whether_or_not_they_are_valid() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 0);
    let critique = json!({"text": "Unproven.", "model": "m", "timestamp": time(1)});
    let action = json!({"success": false, "reversible": "no", "tool": "helm", "target": "prod", "ticket": 7});
    let options = json!([{"label": "a", "selected": true}, {"label": "b", "selected": true}]);
    let nested = |depth| (0..depth).fold(json!(1), |inner, _| json!({"a": inner}));
    let given = [
        json!({"thoughtType": null, "critique": critique, "includeGuide": true}),
        json!({"thoughtType": "action_report", "agentId": "a1", "agentName": "Lead"}),
        json!({"thoughtType": null, "actionResult": action}),
        json!({"thoughtType": "decision_frame", "confidence": "high", "options": options}),
        json!({"thoughtType": "hunch", "confidence": "total", "contentHash": "ab12"}),
        json!({"thoughtType": "context_snapshot", "contextData": nested(64)}),
        json!({"thoughtType": "context_snapshot", "contextData": nested(100)}),
    ];
    (1..).zip(given).for_each(|(number, more)| put_thought(&witmoot, "s", number, more));
    check_remarks(
        &import(&witmoot)["repaired"],
        &[
            ("004.json", "Exactly one"),
            ("005.json", "thoughtType"),
            ("005.json", "confidence"),
            ("007.json", "too deeply"),
        ],
    );
    let found = run(
        &witmoot,
        r#"const thoughts = await all("s"), { actions, decisions } = (await session.analyze({ sessionId: "s" })).audit;
        const deep = JSON.parse(thoughts.pop().details.imported.contextData);
        return [thoughts.map((it) => [it.thoughtType, it.details]), deep, actions.total, actions.failed, decisions.byConfidence.high];"#,
    );
    let kept = json!([
        ["reasoning", {"critique": critique}],
        ["action_report", {"agentId": "a1", "agentName": "Lead"}],
        ["action_report", {"actionResult": action}],
        ["decision_frame", {"confidence": "high", "imported": {"options": options}}],
        ["reasoning", {"imported": {"thoughtType": "hunch", "confidence": "total", "contentHash": "ab12"}}],
        ["context_snapshot", {"contextData": nested(64)}],
    ]);
    assert_eq!(found, json!([kept, nested(100), 2, 1, 1]));
    check_every_operation(&witmoot);
}

#[test]
fn odd_numbers_times_and_names_are_mended() {
    let witmoot = Witmoot::new();
    put(&witmoot, &format!("{SESSIONS}/s/manifest.json"), manifest(&"长".repeat(600)));
    put_thought(&witmoot, "s", 1, json!({"thoughtNumber": null, "totalThoughts": "9"}));
    put_thought(&witmoot, "s", 2, json!({"timestamp": "yesterday"}));
    put(&witmoot, &format!("{SESSIONS}/s/2.5.json"), node(3, json!({"thoughtNumber": 2.5})));
    put(&witmoot, &format!("{SESSIONS}/s/1e+300.json"), node(4, json!({"thoughtNumber": 1e300})));
    put(&witmoot, &format!("{SESSIONS}/s/005.json"), json!({"thought": ["flat"], "timestamp": time(5)}).to_string());
    let long_branch = json!({"branchId": "枝".repeat(200), "branchFromThought": 2.5});
    put(&witmoot, &format!("{SESSIONS}/s/branches/long/006.json"), node(6, long_branch));
    for (name, text) in [("007", ""), ("008", "{\"data\": {\"thou"), ("009", "[]"), ("010", "{}")] {
        put(&witmoot, &format!("{SESSIONS}/s/{name}.json"), text);
    }

    let report = import(&witmoot);
    let repaired = [
        ("manifest.json", "cut to 500"),
        ("002.json", "no valid timestamp"),
        ("2.5.json", "It is now 3"),
        ("1e+300.json", "It is now 4"),
        ("005.json", "not a string"),
        ("006.json", "renamed"),
    ];
    check_remarks(&report["repaired"], &repaired);
    let skipped =
        [("007.json", "EOF"), ("008.json", "EOF"), ("009.json", "not a JSON object"), ("010.json", "no thought")];
    check_remarks(&report["skipped"], &skipped);
    assert_eq!(
        run(
            &witmoot,
            r#"return (await inOrder("s")).map((it) => [it.number, it.content, it.createdAt, it.parentThoughtId])"#
        ),
        json!([
            [1, "Thought 1", time(1), null],
            [2, "Thought 2", time(1), null],
            [3, "Thought 3", time(3), null],
            [4, "Thought 4", time(4), null],
            [5, "[\"flat\"]", time(5), null],
            [6, "Thought 6", time(6), "s:3"],
        ])
    );
    assert_eq!(run(&witmoot, r#"return (await all("s"))[0].totalThoughts"#), 9);
    let again = import(&witmoot);
    assert_eq!((counts(&again), &again["repaired"]), ([0, 7], &json!([])));
    check_every_operation(&witmoot);
}

#[test]
fn redacted_text_does_not_come_back() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "other", 1);
    put(&witmoot, &format!("{SESSIONS}/s/manifest.json"), manifest("Zanzibar"));
    let secrets = json!({"thought": "zanzibar", "critique": {"text": "zanzibar"}, "confidence": "zanzibar"});
    put_thought(&witmoot, "s", 1, secrets);
    put_thought(&witmoot, "s", 2, json!({"branchId": "b", "branchFromThought": 1}));
    import(&witmoot);
    let entry = witmoot.timeline().pop().unwrap();
    witmoot.ok(&["redact", &entry["seq"].to_string()]);
    assert_eq!(counts(&import(&witmoot)), [0, 5]);
    assert_eq!(witmoot.files_holding("zanzibar"), [] as [std::path::PathBuf; 0]);
    let left = run(
        &witmoot,
        r#"return [...await all("other"), ...await all("s")].map((it) => [it.content, it.parentThoughtId])"#,
    );
    assert_eq!(left, json!([["Thought 1", null], ["[redacted]", null], ["[redacted]", "s:1"]]));
    check_every_operation(&witmoot);
}
