//! Separate processes on one store. They meet in a channel first, so that they really overlap.

use serde_json::{Value, json};

use super::{finish, run, start};
use crate::harness::Witmoot;

const CLIENTS: [&str; 4] = ["c1", "c2", "c3", "c4"];

/// Returns when all four clients have posted to the problem's channel.
const MEET: &str = "
    const meet = async (problemId) => {
        let { cursor } = await wait({ timeoutMs: 0 });
        await channel.post({ problemId, content: 'Here' });
        while ((await channel.read({ problemId, limit: 1 })).total < 4) {
            ({ cursor } = await wait({ problemId, after: cursor }));
        }
    };
";

fn at_once(witmoot: &Witmoot, identities: [&str; 4], body: &str) -> [Value; 4] {
    identities.map(|identity| start(witmoot, identity, &format!("{MEET}{body}"))).map(finish)
}

#[test]
fn four_clients_posting_at_once_lose_nothing() {
    let witmoot = Witmoot::new();
    let (lobby, busy) = (run(&witmoot, "return raise('lobby')"), run(&witmoot, "return raise('busy')"));
    let post = format!(
        "await meet({lobby});
        const post = (_, i) => channel.post({{ problemId: {busy}, content: `${{i}}` }});
        return (await Promise.all(Array.from({{ length: 100 }}, post))).map((it) => it.number);"
    );
    let acknowledged = at_once(&witmoot, CLIENTS, &post);

    let read = format!(
        "const {{ messages }} = await channel.read({{ problemId: {busy}, limit: 1000 }});
        const {{ events }} = await wait({{ problemId: {busy}, after: 0, types: ['message_posted'], limit: 1000 }});
        return [messages.map((it) => `${{it.agentId}} ${{it.content}}`), events.length];"
    );
    let stored = run(&witmoot, &read);
    assert_eq!((stored[0].as_array().unwrap().len(), &stored[1]), (400, &json!(400)));
    for (client, numbers) in CLIENTS.iter().zip(acknowledged) {
        for (index, number) in numbers.as_array().unwrap().iter().enumerate() {
            assert_eq!(stored[0][number.as_u64().unwrap() as usize - 1], format!("@{client} {index}"));
        }
    }
    witmoot.ok(&["verify"]);
}

#[test]
fn exactly_one_of_simultaneous_claims_wins() {
    // The last two are one identity, as two windows of one client are.
    let (witmoot, identities) = (Witmoot::new(), ["c1", "c2", "twin", "twin"]);
    run(&witmoot, "for (let i = 0; i < 10; i++) await raise('P');");
    let claim = "const codes = [];
        for (const { id: problemId } of (await problem.list()).problems) {
            await meet(problemId);
            codes.push(await code(problem.claim({ problemId })));
        }
        return codes;";
    let codes = at_once(&witmoot, identities, claim);
    let assignees = run(&witmoot, "return (await problem.list()).problems.map((it) => it.assignedTo);");
    for round in 0..10 {
        let winners: Vec<_> = (0..4).filter(|&client| codes[client][round] != "conflict").collect();
        let [winner] = winners[..] else { panic!("round {round}: {codes:?}") };
        assert_eq!(codes[winner][round], "accepted");
        assert_eq!(assignees[round], format!("@{}", identities[winner]));
    }
    assert_eq!(run(&witmoot, "return (await workspace.get()).problems.inProgress"), 10);
}

#[test]
fn two_processes_converse_by_waiting() {
    let witmoot = Witmoot::new();
    run(&witmoot, "await channel.post({ problemId: await raise('P'), content: '0' });");
    let answer = "const problemId = await only(), heard = [];
        for (let after = 0; heard.length < 5; ) {
            const { events, cursor } = await wait({ after, types: ['message_posted'], ignoreOwn: true });
            for (const { text } of events) {
                heard.push(Number(text));
                await channel.post({ problemId, content: `${Number(text) + 1}` });
            }
            after = cursor;
        }
        return heard;";
    let heard = ["ada", "bo"].map(|identity| start(&witmoot, identity, answer)).map(finish);
    assert_eq!(heard, [json!([1, 3, 5, 7, 9]), json!([0, 2, 4, 6, 8])]);
}
