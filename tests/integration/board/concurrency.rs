//! Separate processes on one board.

use serde_json::{Value, json};

use super::{finish, run, start};
use crate::harness::Witmoot;

const WRITERS: [&str; 8] = ["w1", "w2", "w3", "w4", "w5", "w6", "w7", "w8"];

/// The writers first wait for each other, so that they really overlap. That takes one event of each.
fn at_once(witmoot: &Witmoot, body: &str) -> [Value; 8] {
    let meet = "await board.note({ text: 'Here' });
        for (let afterSeq = 0, here = 0; here < 8; ) {
            const { events, cursor } = await board.watch({ afterSeq });
            [afterSeq, here] = [cursor, here + events.filter((it) => it.summary === 'Here').length];
        }";
    WRITERS.map(|writer| start(witmoot, &format!("{writer} --timeout 5m"), &format!("{meet}{body}"))).map(finish)
}

#[test]
fn eight_first_writers_on_a_new_board_lose_nothing() {
    let witmoot = Witmoot::new();
    let write = "const seqs = [];
        for (let i = 0; i < 25; i++) seqs.push((await board.note({ text: `${i}` })).seq);
        return seqs;";
    let acknowledged = at_once(&witmoot, write);
    let stored = run(&witmoot, "ada", "return (await all()).map((it) => `${it.seq} ${it.actor} ${it.summary}`);");
    assert_eq!(stored.as_array().unwrap().len(), 208);
    for (writer, seqs) in WRITERS.iter().zip(acknowledged) {
        for (index, seq) in seqs.as_array().unwrap().iter().enumerate() {
            assert_eq!(stored[seq.as_u64().unwrap() as usize - 1], format!("{seq} {writer} {index}"));
        }
    }
    witmoot.ok(&["verify"]);
}

#[test]
fn of_simultaneous_claims_all_stand_and_all_but_one_are_warned() {
    let witmoot = Witmoot::new();
    let conflicts = at_once(&witmoot, "return (await task.claim({ key: 'k' })).conflict;");
    assert_eq!(conflicts.iter().filter(|conflict| conflict.is_null()).count(), 1);
    let cards = "return (await task.list({})).cards.map((it) => it.task.claims.map((it) => it.agent).sort());";
    assert_eq!(run(&witmoot, "ada", cards), json!([WRITERS]));
}

#[test]
fn checking_while_others_write_finds_no_break() {
    let check = "await session.start({});
        const problems = [];
        for (let i = 0; i < 5; i++) {
            await board.note({ text: 'N' });
            const { headSeq } = await board.sign({}), [status, trust] = [await board.status({}), await board.trust({ limit: 1 })];
            problems.push(...status.chain.problems, ...trust.chain.problems);
            if (trust.signedThrough < headSeq) problems.push(trust);
        }
        return problems;";
    assert_eq!(at_once(&Witmoot::new(), check), WRITERS.map(|_| json!([])));
}

#[test]
fn a_watch_ends_when_another_process_writes_to_its_agent() {
    let witmoot = Witmoot::new();
    let watcher = start(
        &witmoot,
        "codex",
        "const { seq: afterSeq } = await board.note({ text: 'Listening' });
        return summaries((await board.watch({ afterSeq, forAgent: 'codex' })).events);",
    );
    let send = "await board.watch({ afterSeq: 0 });
        for (const to of ['gemini', 'codex']) await message.send({ to, body: 'B' });";
    run(&witmoot, "claude", send);
    assert_eq!(finish(watcher), json!(["message → codex"]));
}

#[test]
fn a_killed_writer_loses_no_note_that_others_have_seen() {
    let witmoot = Witmoot::new();
    for _ in 0..3 {
        let head = run(&witmoot, "ada", "return (await board.since({ afterSeq: 0, limit: 1 })).headSeq + 5;");
        let mut writer = start(&witmoot, "claude", "for (;;) await board.note({ text: 'N' });");
        let seen = run(&witmoot, "ada", &format!("return (await board.watch({{ afterSeq: {head} }})).events.at(-1);"));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let read = format!("return (await board.since({{ afterSeq: {} - 1, limit: 1 }})).events[0];", seen["seq"]);
        assert_eq!(run(&witmoot, "ada", &read), seen);
    }
    witmoot.ok(&["verify"]);
}
