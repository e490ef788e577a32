use serde_json::json;

use super::{check, git, in_repository, refuses, run};
use crate::harness::Witmoot;

#[test]
fn events_are_numbered_and_worded_as_blackboards() {
    let witmoot = in_repository();
    witmoot.write("test.log", "ok\n");
    let events = run(
        &witmoot,
        "claude",
        "await session.start({ label: 'token parser', machine: 'example' });
        await task.define({ key: 'parser', title: 'Split the parser', project: 'api', riskLevel: 'high' });
        await task.claim({ key: 'parser' });
        await task.claim({ key: 'parser', agent: 'codex' });
        await task.assign({ ref: 1, to: 'codex' });
        await task.progress({ ref: '#1', percent: 40 });
        await session.heartbeat({});
        await file.changed({ path: 'src/auth.ts', change: 'added', task: 'parser' });
        await decision.add({ title: 'Parse once', rationale: 'fewer copies', relatedCommits: ['HEAD'], relatedTasks: ['1'] });
        await evidence.attach({ ref: 'test.log', target: 'task:parser' });
        await risk.flag({ title: 'Old clients may fail', severity: 'high', task: '1' });
        await message.send({ to: 'all', body: 'Hello' });
        await handoff.send({ to: 'codex', summary: 'Parser is ready', openQuestions: ['Keep v1?'], task: 'parser' });
        await task.release({ ref: 'parser' });
        await task.setStatus({ ref: 'parser', status: 'blocked' });
        await task.complete({ ref: 'parser' });
        await board.sign({});
        await session.stop({});
        return (await all()).map((it) => [it.seq, it.kind, it.refTable, it.summary, it.payload]);",
    );
    let (head, hash) =
        (git(&witmoot, &["rev-parse", "HEAD"]), "dc51b8c96c2d745df3bd5590d990230a482fd247123599548e0632fdbf97fc22");
    let expected = json!([
        [1, "session-start", "sessions", "session started (token parser)", {"machine": "example", "gitBranch": "feature"}],
        [2, "task", "tasks", "defined task #1 \"parser\"", {"key": "parser"}],
        [3, "claim", "tasks", "claimed \"parser\"", {"key": "parser", "conflict": null}],
        [4, "claim", "tasks", "claimed \"parser\" (CONFLICT: also held by claude)", {"key": "parser", "conflict": "claude"}],
        [5, "message", "messages", "message → codex", {"to": "codex"}],
        [6, "assign", "tasks", "assigned task #1 \"Split the parser\" → codex", {"key": "parser", "to": "codex"}],
        [7, "progress", "tasks", "task #1 \"parser\" → 40%", {"key": "parser", "progress": 40}],
        [8, "file", "files_changed", "added: src/auth.ts", {"taskKey": "parser"}],
        [9, "decision", "decisions", "decided: Parse once", {"relatedCommits": [head]}],
        [10, "evidence", "evidence", "evidence: test.log (sha256 dc51b8c96c2d)", {"target": "task:parser", "sha256": hash}],
        [11, "risk", "risks", "risk [high]: Old clients may fail (task parser)", null],
        [12, "message", "messages", "message (broadcast)", {"to": null}],
        [13, "handoff", "handoffs", "handoff → codex: Parser is ready", {"taskKey": "parser", "openQuestions": ["Keep v1?"]}],
        [14, "release", "tasks", "released \"parser\"", {"key": "parser"}],
        [15, "task-status", "tasks", "task #1 \"parser\" → blocked", {"key": "parser", "status": "blocked"}],
        [16, "complete", "tasks", "completed \"parser\"", {"key": "parser"}],
        [17, "session-stop", "sessions", "session stopped", null],
    ]);
    assert_eq!(events, expected);
    let unknown = [
        ("decision.add({ title: 'D', relatedCommits: ['nowhere'] })", "not-found", "nowhere"),
        ("decision.add({ title: 'D', relatedCommits: ['abcdef012345'] })", "not-found", "abcdef012345"),
    ];
    refuses(&witmoot, "claude", &json!(null), &unknown);
}

#[test]
fn a_note_keeps_its_text_and_names_its_ledger_entry() {
    let (witmoot, text) = (Witmoot::new(), json!("escapes: \" \\ / \t\r\n\u{0}\u{7f}\u{2028} 中文 🐙"));
    let event =
        run(&witmoot, "ada", &format!("await board.note({{ text: {text}, agent: '策略' }}); return (await all())[0];"));
    let entry = &witmoot.timeline()[0];
    assert_eq!((&event["summary"], &event["actor"]), (&text, &json!("策略")));
    assert_eq!((&event["entry"], &event["hash"], &event["prevHash"]), (&entry["seq"], &entry["hash"], &entry["prev"]));
    assert_eq!((&entry["caller"]["identity"], &entry["persona"]), (&json!("ada"), &json!("策略")));
}

#[test]
fn the_timeline_pages_back_and_since_pages_forward() {
    check(
        "const seqs = ({ events }) => events.map((it) => it.seq);
        await Promise.all(Array.from({ length: 33 }, (_, i) => board.note({ text: `${i}` })));
        const { id } = await session.start({});
        await board.note({ text: 'Inside' });
        const latest = await board.timeline({}), some = await board.since({ afterSeq: 30, limit: 2 });
        return [seqs(latest).length, seqs(latest).at(-1), seqs(await board.timeline({ after: latest.next })),
            seqs(await board.timeline({ session: id })), [seqs(some), some.cursor, some.headSeq],
            seqs(await board.since({ afterSeq: some.cursor })), seqs(await board.since({ afterSeq: 99 }))];",
        json!([30, 35, [1, 2, 3, 4, 5], [34, 35], [[31, 32], 32, 35], [33, 34, 35], []]),
    );
}

#[test]
fn an_agent_hears_only_what_others_address_to_it() {
    check(
        "const agent = 'codex';
        await task.claim({ key: 'k' });
        await message.send({ to: 'all', body: 'My own' });
        await file.claim({ glob: 'src/**' });
        for (const to of ['claude', 'all', 'gemini']) await message.send({ to, body: 'B', agent });
        for (const to of ['claude', 'gemini']) await handoff.send({ to, summary: 'S', agent });
        for (const key of ['k', 'other']) await task.claim({ key, agent });
        for (const path of ['src/a', 'docs/a']) await file.changed({ path, agent });
        const { events, cursor } = await board.since({ afterSeq: 0, forAgent: 'claude' });
        return [summaries(events), cursor, await board.watch({ afterSeq: 11, forAgent: 'claude', timeoutMs: 20 })];",
        json!([
            ["message → claude", "message (broadcast)", "handoff → claude: S",
                "claimed \"k\" (CONFLICT: also held by claude)", "modified: src/a"],
            12,
            {"headSeq": 12, "events": [], "cursor": 12},
        ]),
    );
}

#[test]
fn status_shows_what_is_open_and_says_what_it_leaves_out() {
    check(
        "await Promise.all(Array.from({ length: 52 }, (_, i) => task.define({ key: `t${i}` })));
        await task.complete({ ref: 't51' });
        const [stays, goes] = [await risk.flag({ title: 'Stays' }), await risk.flag({ title: 'Goes' })];
        const closed = await risk.close({ id: goes.id, mitigated: true });
        await message.send({ to: 'claude', body: 'Hi', agent: 'codex', via: { model: 'gpt-5', cli: 'codex-cli' } });
        await file.claim({ glob: 'src/' });
        const it = await board.status({}), codex = it.agents.find(({ name }) => name === 'codex');
        return [it.openTasks.length, it.openTasks.at(-1).key, it.truncated, it.openRisks.map((it) => [it.title, it.severity]),
            [closed.status, closed.closedBy, (await risk.list({ status: 'mitigated' })).risks.length],
            it.unreadMessages.map((it) => it.body), it.fileClaims[0].glob, [codex.model, codex.kind, it.agents.length],
            it.recentTimeline.map((it) => it.seq), [it.chain.ok, it.chain.length]];",
        json!([
            50, "t50", ["openTasks"], [["Stays", "medium"]], ["mitigated", "claude", 1], ["Hi"], "src/**",
            ["gpt-5", "codex-cli", 2], [49, 50, 51, 52, 53, 54, 55, 56, 57, 58], [true, 58],
        ]),
    );
}

#[test]
fn reading_makes_no_store() {
    let witmoot = Witmoot::new();
    let read = "const { chain } = await board.status({});
        return [chain.length, (await board.trust({})).signedThrough, (await task.list({})).cards, await bodies(),
            (await board.watch({ timeoutMs: 0 })).events, await session.current({})];";
    assert_eq!(run(&witmoot, "claude --role reader", read), json!([0, 0, [], [], [], null]));
    assert!(!witmoot.store().exists());
}

#[test]
fn bad_input_is_refused_and_writes_nothing() {
    let (witmoot, invalid) = (Witmoot::new(), "invalid-argument");
    run(&witmoot, "claude", "await task.define({ key: 'k' });");
    let cases = [
        ("board.note({ text: ' \\n' })", invalid, "text is empty"),
        ("board.note({ text: 'x'.repeat(131073) })", invalid, "Shorten it to 131072"),
        ("board.note({ text: 'x', agent: 'a\\nb' })", invalid, "one line"),
        ("board.note({ text: 'x', via: { model: 'm'.repeat(201) } })", invalid, "via.model"),
        ("board.note({ text: 'x', via: { session: 'nil' } })", "not-found", "session"),
        ("board.timeline({ limit: 0 })", invalid, "from 1 to 1000"),
        ("board.timeline({ session: 'nil' })", "not-found", "session"),
        ("board.sign({})", "not-found", "no active session"),
        ("session.heartbeat({})", "not-found", "no active session"),
        ("task.define({ key: 'k', riskLevel: 'grave' })", invalid, "grave"),
        ("task.define({ key: '#9' })", "not-found", "#9"),
        ("task.setStatus({ ref: 'k', status: 'finished' })", invalid, "finished"),
        ("task.progress({ ref: 'k', percent: 'NaN' })", invalid, "percent"),
        ("task.progress({ ref: 2, percent: 5 })", "not-found", "task \"2\""),
        ("task.assign({ ref: 'nil', to: 'a' })", "not-found", "board.task.list"),
        ("task.assign({ ref: 'k', to: 'all' })", invalid, "one agent"),
        ("task.complete({ ref: 'nil' })", "not-found", "task"),
        ("task.release({ ref: 'k' })", "conflict", "Nobody holds"),
        ("task.get({ ref: 'x'.repeat(5000) })", "not-found", "task"),
        ("file.changed({ path: 'a', change: 'renamed' })", invalid, "renamed"),
        ("file.changed({ path: 'a', task: 'nil' })", "not-found", "task"),
        ("file.changed({ path: 'a'.repeat(1025) })", invalid, "1024"),
        ("file.claim({ glob: 'a', task: 'nil' })", "not-found", "task"),
        ("file.claim({ glob: 'a', ttlSeconds: 0 })", invalid, "from 1 to 604800"),
        ("file.claim({ glob: 'a{b' })", invalid, "Close it"),
        ("file.claim({ glob: '{a,b}'.repeat(40) })", invalid, "limit is 32"),
        ("risk.flag({ title: 'R', severity: 'dire' })", invalid, "dire"),
        ("risk.flag({ title: 'R', task: 'nil' })", "not-found", "task"),
        ("risk.close({ id: 'nil' })", "not-found", "risk"),
        ("handoff.send({ to: 'a', summary: 'S', task: 'nil' })", "not-found", "task"),
        ("handoff.send({ to: 'a', summary: 'S', openQuestions: Array(501).fill('Q') })", invalid, "limit is 500"),
        ("decision.add({ title: 'D', relatedTasks: ['k', 'nil'] })", "not-found", "task"),
        ("evidence.attach({ ref: ' ' })", invalid, "ref is empty"),
        ("evidence.add({ evidence: { ref: 'a' }, sha256: 'abc' })", invalid, "64 hex digits"),
        ("message.inbox({ after: 'soon' })", invalid, "after"),
        ("message.markRead({ ids: ['nil'] })", "not-found", "message"),
    ];
    refuses(&witmoot, "newcomer", &json!(null), &cases);
}
