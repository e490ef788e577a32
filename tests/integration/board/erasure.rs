use serde_json::json;

use super::{in_repository, refuses, run};
use crate::harness::Witmoot;

const OPERATOR: &str = "claude --role operator";

/// The results of all that reads.
const EVERYTHING: &str = "
    const everything = async () => JSON.stringify([await all(), await board.status({ agent: 'codex' }), await board.trust({}),
        await task.list({}), await session.list({}), await message.inbox({ agent: 'codex', includeRead: true }),
        await handoff.list({ agent: 'codex' }), await decision.list({}), await evidence.list({}), await evidence.verify({}),
        await risk.list({}), await risk.list({ status: 'closed' }), await file.list({}), await file.claims({})]);
";

#[track_caller]
fn assert_gone(witmoot: &Witmoot, text: &str) {
    assert_eq!(run(witmoot, "ada", &format!("{EVERYTHING} return (await everything()).includes('{text}');")), false);
    assert_eq!(witmoot.files_holding(text), [] as [std::path::PathBuf; 0]);
    witmoot.ok(&["verify"]);
}

#[test]
fn redacting_an_event_erases_every_copy_of_its_text() {
    let witmoot = in_repository();
    witmoot.write("zanzibar.log", "ok");
    // Each write brings the text. What follows it copies the text, or stores its record again.
    let seqs = run(
        &witmoot,
        "claude",
        "const s = 'zanzibar', agent = 'codex', seqs = [];
        const bring = async (call) => [await call, seqs.push((await board.timeline({ limit: 1 })).events[0].seq)][0];
        await bring(session.start({ label: s, machine: s, workingDirectory: s }));
        await session.heartbeat({});
        await bring(board.note({ text: s }));
        await board.note({ text: 'Innocent' });
        await bring(task.define({ key: 'a', title: s, description: s, project: s, impact: s }));
        await bring(task.claim({ key: 'b', title: s }));
        for (const ref of ['a', 'b']) await task.assign({ ref, to: agent }), await task.progress({ ref, percent: 5 });
        for (const to of [agent, 'all']) await bring(message.send({ to, body: s }));
        await message.markRead({ agent });
        const { id } = await bring(handoff.send({ to: agent, summary: s, context: s, relatedFiles: [s], openQuestions: [s] }));
        await handoff.accept({ id, agent });
        await bring(decision.add({ title: s, rationale: s, evidence: s, relatedCommits: ['HEAD'], relatedTasks: ['a'] }));
        await bring(evidence.attach({ ref: `${s}.log`, note: s, target: s }));
        await risk.close({ id: (await bring(risk.flag({ title: s, task: 'a' }))).id });
        await bring(file.changed({ path: s, task: 'a' }));
        await bring(file.claim({ glob: `${s}/**`, reason: s }));
        await file.claim({ glob: `${s}/**` });
        await file.claim({ glob: '**', agent });
        await file.release({});
        await board.sign({});
        return seqs;",
    );
    assert!(!witmoot.files_holding("zanzibar").is_empty());
    run(&witmoot, OPERATOR, &format!("for (const seq of {seqs}) await board.redact({{ seq, reason: 'PII' }});"));
    assert_gone(&witmoot, "zanzibar");

    let after = run(
        &witmoot,
        "claude",
        "const events = await all(), { task: it, assignees } = await task.get({ ref: 'a' });
        await task.release({ ref: 'b' });
        await session.stop({});
        const { signatures } = await board.trust({});
        return [summaries(events.slice(1, 3)), events[0].payload, events.at(-1).kind, [it.title, it.progress, assignees],
            (await task.define({ key: 'a', title: 'Again' })).title, signatures.map((it) => it.valid && it.current),
            (await decision.list({ task: 'a' })).decisions[0].relatedCommits.length, (await evidence.verify({})).findings[0].status];",
    );
    let task = json!(["[redacted]", 5, ["codex"]]);
    assert_eq!(
        after,
        json!([["[redacted: PII]", "Innocent"], null, "redaction", task, "Again", [true, true], 1, "unhashed"])
    );
}

#[test]
fn a_reason_can_be_redacted_and_a_later_step_takes_no_record_with_it() {
    let witmoot = Witmoot::new();
    let left = run(
        &witmoot,
        OPERATOR,
        "await task.define({ key: 'k', title: 'Kept' });
        await task.progress({ ref: 'k', percent: 5 });
        const { seq, summary } = await board.redact({ seq: 2, reason: 'zanzibar' });
        await board.redact({ seq });
        return [summary, summaries(await all()).slice(1), (await task.get({ ref: 'k' })).task.title];",
    );
    assert_eq!(left, json!(["redacted #2: zanzibar", ["[redacted]", "[redacted]", "redacted #3"], "Kept"]));
    assert_gone(&witmoot, "zanzibar");
}

#[test]
fn pruning_destroys_what_is_older_and_keeps_the_timelines_numbers() {
    let witmoot = Witmoot::new();
    let pruned = run(
        &witmoot,
        OPERATOR,
        "const s = 'zanzibar';
        for (const to of ['codex', 'all']) await message.send({ to, body: s });
        await message.markRead({ agent: 'codex' });
        await evidence.attach({ ref: s, note: s, target: s });
        await file.changed({ path: s });
        const { at } = await board.note({ text: 'Old' });
        while (Date.now() <= Date.parse(at));
        const { createdAt: before } = await message.send({ to: 'codex', body: 'New' });
        const [early, late] = [await board.prune({ before: '1970-01-01' }), await board.prune({ before })];
        return [early, late, await bodies({ agent: 'codex', includeRead: true }), summaries(await all()).slice(0, 7)];",
    );
    let counts =
        |messages, others| json!({"messages": messages, "evidence": others, "filesChanged": others, "more": false});
    let nothing = "pruned rows before 1970-01-01T00:00:00.000Z: 0 message(s), 0 evidence, 0 file-change(s)";
    let timeline =
        ["message → codex", "message (broadcast)", "[redacted]", "[redacted]", "Old", "message → codex", nothing];
    assert_eq!(pruned, json!([counts(0, 0), counts(2, 1), ["New"], timeline]));
    assert_gone(&witmoot, "zanzibar");
}

#[test]
fn a_prune_of_more_than_one_write_holds_is_one_event() {
    let pruned = run(
        &Witmoot::new(),
        "claude --role operator --timeout 5m",
        "const call = { op: 'board.message.send', args: { to: 'all', body: 'B' } };
        for (let i = 0; i < 41; i++) await tb.batch(Array(50).fill(call));
        const { messages, more } = await board.prune({ before: '2999-01-01' });
        return [messages, more, await bodies(), (await board.since({ afterSeq: 2050 })).events.map((it) => it.payload.messages)];",
    );
    assert_eq!(pruned, json!([2050, false, [], [2050]]));
}

#[test]
fn erasing_needs_an_operator_and_a_sound_request() {
    let witmoot = Witmoot::new();
    run(&witmoot, "claude", "await message.send({ to: 'all', body: 'Kept' });");
    let forbidden = [
        "board.redact({ seq: 1 })",
        "board.prune({ before: '2999-01-01' })",
        "board.erasure.announce({ seq: 1 })",
        "board.erasure.sweep({ request: { before: '2999-01-01' }, earlier: { messages: 0, evidence: 0, filesChanged: 0, more: false } })",
    ];
    refuses(&witmoot, "claude --role reviewer", &json!(null), &forbidden.map(|call| (call, "denied", "operator")));
    let cases = [
        ("board.redact({ seq: 0 })", "invalid-argument", "from 1"),
        ("board.redact({ seq: 2 })", "not-found", "event"),
        ("board.redact({ seq: 1, reason: 'x'.repeat(5000) })", "invalid-argument", "reason"),
        ("board.redact({ seq: 1, via: { session: 'nil' } })", "not-found", "session"),
        ("board.erasure.announce({ seq: 1 })", "conflict", "still has its text"),
        ("board.prune({ before: 'last week' })", "invalid-argument", "must be a time"),
    ];
    refuses(&witmoot, OPERATOR, &json!(null), &cases);
    assert_eq!(run(&witmoot, "codex", "return bodies();"), json!(["Kept"]));
}
