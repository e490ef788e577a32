use serde_json::json;

use super::{check, refuses, run, run_as};
use crate::harness::Witmoot;

#[test]
fn a_channel_is_read_by_number_by_time_and_backwards() {
    check(
        "const problemId = await raise('P'), other = await raise('Q');
        const posts = await tb.batch([...'abcde'].map((content) => ({ op: 'hub.channel.post', args: { problemId, content } })));
        await channel.post({ problemId: other, content: 'z' });
        const read = async (more) => (await channel.read({ problemId, ...more })).messages.map((it) => it.content).join('');
        const { next, total } = await channel.read({ problemId, limit: 2 });
        return [total, await read({ after: next }), await read({ start: 4 }), await read({ newestFirst: true, limit: 2 }),
            await Promise.all(posts.map((it) => read({ since: it.createdAt }))), await read({ since: '2020-01-01', start: 5 })];",
        json!([5, "cde", "de", "ed", ["bcde", "cde", "de", "e", ""], "e"]),
    );
}

#[test]
fn a_wait_returns_what_happened_since_its_cursor() {
    let witmoot = Witmoot::new();
    let cursor = run(
        &witmoot,
        "await raise('then', { dependsOn: [await raise('first')] }); return (await workspace.digest()).cursor;",
    );
    run_as(
        &witmoot,
        "bo",
        "const problemId = await only();
        await problem.claim({ problemId });
        await channel.post({ problemId, content: '快好了\\nAlmost' });
        await problem.update({ problemId, status: 'resolved', resolution: 'Done' });",
    );
    let heard = run(
        &witmoot,
        &format!(
            "const first = await wait({{ after: {cursor}, limit: 2 }}), rest = await wait({{ after: first.cursor }});
            const quiet = await wait({{ after: rest.cursor, timeoutMs: 20 }});
            return [[first, rest].map(({{ events }}) => events.map((it) => [it.type, it.agentId, it.status, it.text])),
                rest.timedOut, quiet.timedOut, quiet.events, quiet.cursor === rest.cursor];"
        ),
    );
    let first = json!([["agent_joined", "@bo", null, null], ["problem_claimed", "@bo", "in_progress", null]]);
    let rest = json!([
        ["message_posted", "@bo", null, "快好了 Almost"],
        ["problem_status_changed", "@bo", "resolved", "Done"],
        ["problem_ready", "@bo", null, null]
    ]);
    assert_eq!(heard, json!([[first, rest], false, true, [], true]));
}

#[test]
fn a_wait_hears_only_what_is_relevant() {
    let witmoot = Witmoot::new();
    let elsewhere = "const workspaceId = (await workspace.create({ name: 'W' })).id;
        await raise('far', { workspaceId }); await raise('theirs'); return workspaceId;";
    let workspace = run_as(&witmoot, "bo", elsewhere);
    let heard = run(
        &witmoot,
        &format!(
            "const problemId = await raise('mine'), types = ['problem_created'];
            const hear = async (more) => (await wait({{ after: 0, timeoutMs: 0, types, ...more }})).events.map((it) => it.text);
            const heard = [await hear(), await hear({{ ignoreOwn: true }}), await hear({{ problemId }}),
                await hear({{ workspaceId: {workspace} }}), await hear({{ after: undefined }})];
            await workspace.join({{ workspaceId: {workspace} }});
            return [...heard, await hear()];"
        ),
    );
    assert_eq!(heard, json!([["theirs", "mine"], ["theirs"], ["mine"], ["far"], [], ["far", "theirs", "mine"]]));
}

#[test]
fn a_reader_may_wait_and_the_wait_ends_before_the_run_does() {
    let witmoot = Witmoot::new();
    run(&witmoot, "await raise('P');");
    let wait = "return (await tb.hub.wait({ timeoutMs: 600000 })).timedOut";
    assert_eq!(witmoot.json(&["exec", "--role", "reader", "--timeout", "4s", "-e", wait])["result"], true);
    assert_eq!(witmoot.timeline().len(), 1);
}

#[test]
fn bad_messages_and_waits_are_named_and_write_nothing() {
    let witmoot = Witmoot::new();
    let given = run(&witmoot, "return { problemId: await raise('P') };");
    refuses(
        &witmoot,
        "ada",
        &given,
        &[
            ("channel.post({ ...it, content: '' })", "invalid-argument", "content is empty"),
            ("channel.post({ ...it, content: 'x'.repeat(131073) })", "invalid-argument", "the limit is 131072"),
            ("channel.post({ problemId: 'nope', content: 'x' })", "not-found", "\"nope\""),
            (
                "channel.post({ ...it, content: 'x', ref: { sessionId: 's', thoughtNumber: 4 } })",
                "not-found",
                "\"s:4\"",
            ),
            ("channel.read({ ...it, since: 'yesterday' })", "invalid-argument", "\"yesterday\""),
            ("wait({ after: 99 })", "invalid-argument", "after is 99"),
            ("wait({ problemId: 'nope' })", "not-found", "\"nope\""),
            ("wait({ types: ['gossip'] })", "invalid-argument", "gossip"),
        ],
    );
}
