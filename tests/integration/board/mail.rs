use serde_json::json;

use super::{check, refuses, run};
use crate::harness::Witmoot;

#[test]
fn a_broadcast_is_read_by_each_agent_for_itself() {
    check(
        "const sent = {}, agent = 'codex', mark = async (more) => (await message.markRead({ agent, ...more })).messages;
        for (const [to, body] of [['all', 'a'], ['codex', 'b'], ['all', 'c'], ['gemini', 'd'], ['all', 'e'], ['codex', 'f']])
            sent[body] = (await message.send({ to, body })).id;
        const steps = [await bodies({ agent })];
        steps.push(await mark({ ids: [sent.c, sent.b, sent.c] }), await bodies({ agent }));
        steps.push(await mark({ ids: [sent.a] }), await bodies({ agent }));
        steps.push(await mark(), await mark(), await bodies({ agent }));
        await message.send({ to: 'all', body: 'g' });
        const { messages } = await message.inbox({ agent, includeRead: true });
        return [...steps, await bodies({ agent: 'gemini' }), messages.map((it) => it.body + (it.readAt ? '' : '!'))]
            .map((it) => it.join?.('') ?? it);",
        json!(["fecba", 2, "fea", 1, "fe", 2, 0, "", "gedca", "g!fecba"]),
    );
}

#[test]
fn an_inbox_pages_through_both_kinds_of_message() {
    check(
        "await Promise.all(Array.from({ length: 50 }, (_, i) => message.send({ to: i % 3 ? 'all' : 'claude', body: `${i}` })));
        const pages = [];
        let after;
        do {
            const page = await message.inbox({ limit: 20, after });
            pages.push(page.messages.map((it) => +it.body));
            after = page.next;
        } while (after);
        return [pages.map((it) => it.length), pages.flat().every((body, i) => body === 49 - i)];",
        json!([[20, 20, 10], true]),
    );
}

#[test]
fn only_its_recipient_accepts_a_handoff_or_marks_a_message() {
    let witmoot = Witmoot::new();
    let given = run(
        &witmoot,
        "claude",
        "const { id } = await handoff.send({ to: 'codex', summary: 'Ready', relatedFiles: ['./a', 'a'], openQuestions: ['Why?'] });
        return { id, message: (await message.send({ to: 'codex', body: 'Hi' })).id };",
    );
    let cases = [
        ("handoff.accept({ id: it.id })", "denied", "for codex"),
        ("message.markRead({ ids: [it.message] })", "denied", "for codex"),
    ];
    refuses(&witmoot, "gemini", &given, &cases);
    let accepted = run(
        &witmoot,
        "codex",
        "const [{ id, relatedFiles, openQuestions }] = (await message.inbox({})).handoffs, own = await session.start({});
        const first = await handoff.accept({ id }), again = await handoff.accept({ id });
        return [relatedFiles, openQuestions, first.toSession === own.id, first.acceptedAt === again.acceptedAt,
            (await message.inbox({})).handoffs, (await handoff.list({})).handoffs.map((it) => it.accepted),
            summaries((await board.since({ afterSeq: 0, forAgent: 'claude' })).events)];",
    );
    assert_eq!(accepted, json!([["a"], ["Why?"], true, true, [], [true], ["accepted the handoff from claude"]]));
}
