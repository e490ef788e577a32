use serde_json::json;

use super::{check, check_refusals, run};
use crate::harness::Witmoot;

#[test]
fn numbers_run_per_chain() {
    check(
        r#"const written = [
            await forward({ content: "one" }),
            await forward({ content: "two" }),
            await branch({ parentThoughtId: 1, branchId: "ann/p:1", content: "a" }),
            await branch({ branchId: "ann/p:1", content: "b" }),
            await forward({ content: "three" }),
            await branch({ parentThoughtId: 1, branchId: "ann/p:1", content: "c" }),
            await branch({ content: "d" }),
        ];
        written.push(await branch({ parentThoughtId: written[3].id, branchId: "deep", content: "e" }));
        return {
            written: written.map((it) => [short(it.id), it.number, short(it.parentThoughtId), it.content]),
            sessions: new Set(written.flatMap((it) => [it.sessionId, it.id.split(":")[0]])).size,
            read: names(await session.get()),
        };"#,
        json!({
            "written": [
                ["1", 1, null, "one"], ["2", 2, null, "two"], ["ann/p:1:3", 3, "1", "a"], ["ann/p:1:4", 4, "1", "b"],
                ["3", 3, null, "three"], ["ann/p:1:5", 5, "1", "c"], ["branch-2:4", 4, "3", "d"],
                ["deep:4", 4, "ann/p:1:4", "e"],
            ],
            "sessions": 1,
            "read": ["1", "2", "3", "ann/p:1:3", "ann/p:1:4", "ann/p:1:5", "branch-2:4", "deep:4"],
        }),
    );
}

#[test]
fn revisions_and_critiques_join_their_targets_chain() {
    check(
        r#"await forward({ content: "one" });
        const side = await branch({ branchId: "b", content: "side" });
        await forward({ content: "two" });
        const written = [
            await revision({ targetThoughtId: 2, content: "a bare number is on the main chain" }),
            await revision({ targetThoughtId: 2, branchId: "b", content: "unless a branch is named" }),
            await critique({ targetThoughtId: side.id, content: "by id" }),
            await critique({ content: "of the latest" }),
            await revision({ content: "not of the critique" }),
        ];
        return [written.map((it) => [it.kind, short(it.id), short(it.targetThoughtId)]), (await session.get()).thoughts[1].content];"#,
        json!([
            [
                ["revision", "3", "2"],
                ["revision", "b:3", "b:2"],
                ["critique", "b:4", "b:2"],
                ["critique", "b:5", "b:3"],
                ["revision", "b:6", "b:3"]
            ],
            "two"
        ]),
    );
}

#[test]
fn backward_steps_lead_to_a_goal() {
    check(
        r#"const chain = async (...steps) => {
            await session.start();
            const written = [];
            for (const step of steps) written.push(await backward({ content: "step", ...step }));
            return written.map((it) => [it.number, short(it.targetThoughtId), it.totalThoughts]);
        };
        return [
            await chain({}, {}, { targetThoughtId: 1 }),
            await chain({ totalThoughts: 3 }, {}, {}, {}),
            await chain({ thoughtNumber: 10, totalThoughts: 10 }, { thoughtNumber: 8 }, { thoughtNumber: 2 }),
            names(await session.get()),
            (await forward({ content: "on" })).number,
        ];"#,
        json!([
            [[1, null, 1], [2, "1", 2], [3, "1", 3]],
            [[3, null, 3], [2, "3", 3], [1, "2", 3], [4, "1", 4]],
            [[10, null, 10], [8, "10", 10], [2, "8", 10]],
            ["2", "8", "10"],
            11
        ]),
    );
}

#[test]
fn a_refused_first_thought_opens_no_session() {
    let witmoot = Witmoot::new();
    let cases = [
        ("branch({ branchId: 'b', content: 'x' })", "not-found", "thought.forward"),
        ("revision({ content: 'x' })", "not-found", "thought.forward"),
        ("revision({ targetThoughtId: 1, content: 'x' })", "not-found", "thought 1"),
        ("critique({ content: 'x' })", "not-found", "thought.forward"),
        ("session.get()", "not-found", "no current session"),
        ("session.resume()", "not-found", "no session"),
    ];
    check_refusals(&witmoot, "", &cases);
    assert_eq!(run(&witmoot, "return session.list()"), json!({ "sessions": [], "hasMore": false }));
}

#[test]
fn bad_thoughts_are_refused_and_change_nothing() {
    let witmoot = Witmoot::new();
    let setup = r#"const other = await forward({ content: "other" });
        const { sessionId } = await forward({ content: "one", sessionTitle: "Mine" });
        await forward({ content: "two" });
        await branch({ parentThoughtId: 1, branchId: "b", content: "side" })"#;
    let cases = [
        ("forward({ content: ' ' })", "invalid-argument", "content is empty"),
        ("forward({ content: 'x'.repeat(262145) })", "invalid-argument", "262144"),
        ("forward({ content: 'x', thoughtNumber: 2 })", "conflict", "already has a thought 2"),
        ("forward({ content: 'x', thoughtNumber: 4294967295 })", "invalid-argument", "thoughtNumber"),
        ("forward({ content: 'x', sessionId: 'nope' })", "not-found", "nope"),
        ("forward({ content: 'x', sessionId, sessionTitle: 'New' })", "invalid-argument", "sessionTitle"),
        ("forward({ content: 'x', sessionTitle: 't'.repeat(501) })", "invalid-argument", "500"),
        ("branch({ content: 'x', branchId: 'b', thoughtNumber: 3 })", "conflict", "already has a thought 3"),
        ("branch({ content: 'x', branchId: 'c', parentThoughtId: 9 })", "not-found", "no thought 9"),
        ("branch({ content: 'x', branchId: 'b', parentThoughtId: 2 })", "conflict", "already forks"),
        ("branch({ content: 'x', branchId: '' })", "invalid-argument", "branchId"),
        ("branch({ content: 'x', branchId: 'a\\nb' })", "invalid-argument", "branchId"),
        ("revision({ content: 'x', targetThoughtId: 3 })", "not-found", "no thought 3"),
        ("revision({ content: 'x', targetThoughtId: 'last' })", "invalid-argument", "does not name a thought"),
        ("revision({ content: 'x', targetThoughtId: sessionId + ':c:3' })", "not-found", "no branch \"c\""),
        ("revision({ content: 'x', targetThoughtId: other.id, sessionId })", "invalid-argument", "within a session"),
        ("critique({ content: 'x', targetThoughtId: 0 })", "not-found", "no thought 0"),
        ("critique({})", "model-unavailable", "pass it as content"),
        ("record({ content: 'x', branchId: 'c' })", "invalid-argument", "parentThoughtId"),
        ("record({ content: 'x', parentThoughtId: 1 })", "invalid-argument", "branchId"),
        ("record({ content: 'x', kind: 'revision' })", "invalid-argument", "targetThoughtId"),
        ("record({ content: 'x', targetThoughtId: 1 })", "invalid-argument", "kind"),
    ];
    check_refusals(&witmoot, setup, &cases);
    let after = run(&witmoot, "return [names(await session.get()), (await session.list()).sessions.length]");
    assert_eq!(after, json!([["1", "2", "b:3"], 2]));
}

#[test]
fn a_batch_records_a_critique_or_nothing() {
    check(
        r#"const step = (args) => ({ op: "thought.record", args });
        const claim = step({ content: "claim" });
        const failed = await refusal(tb.batch([claim, step({ kind: "critique", targetThoughtId: 7, content: "no" })]));
        const written = await tb.batch([claim, step({ kind: "critique", targetThoughtId: 1, content: "doubt" })]);
        return [failed.split(":")[0], written.map((it) => [it.number, it.kind])];"#,
        json!(["not-found", [[1, "forward"], [2, "critique"]]]),
    );
}

#[test]
fn any_text_comes_back_unchanged() {
    check(
        r#"const texts = ["nul \0 \"quote\" \\ \r\n", "批次 🦀", "é".repeat(131072), "\u0001"];
        for (const content of texts) await forward({ content });
        return (await session.get()).thoughts.map((it, index) => it.content === texts[index]);"#,
        json!([true, true, true, true]),
    );
}
