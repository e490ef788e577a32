use rusqlite::Connection;
use serde_json::json;

use super::{check, git, in_repository, refuses, run};
use crate::harness::Witmoot;

const TRUST: &str = "const { signedThrough, signatures, chain } = await board.trust({});
    return [signedThrough, chain.brokenAtSeq, ...signatures.map((it) => [it.headSeq, it.agent, it.valid, it.current])];";

#[test]
fn a_session_records_where_it_ran_and_keeps_its_key_out_of_the_repository() {
    let witmoot = in_repository();
    git(&witmoot, &["remote", "add", "origin", "https://dev:hunter2@example.invalid/shop.git"]);
    let via = "{ provider: 'anthropic', model: 'opus', kind: 'claude-code' }";
    let session = run(&witmoot, "claude", &format!("return session.start({{ label: '策略', via: {via} }});"));
    let fields =
        ["agentName", "label", "gitBranch", "repository", "provider", "model", "cli"].map(|name| &session[name]);
    let expected =
        ["claude", "策略", "feature", "https://example.invalid/shop.git", "anthropic", "opus", "claude-code"];
    assert_eq!(fields, expected);
    assert!(session["publicKey"].as_str().unwrap().starts_with("-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA"));
    assert_eq!(git(&witmoot, &["status", "--porcelain", "--ignored"]), "");
    assert!(witmoot.files_holding("hunter2").is_empty());
}

#[test]
fn writes_go_to_the_latest_session_until_it_stops() {
    check(
        "const first = await session.start({ label: 'first' }), second = await session.start({ label: 'second' });
        const labels = { [first.id]: 'first', [second.id]: 'second' };
        const where = async (more) => labels[(await board.note({ text: 'N', ...more })).sessionId] ?? null;
        const steps = [await where(), await where({ via: { session: first.id } }), await where({ agent: 'codex' })];
        while (Date.now() <= Date.parse(second.lastHeartbeat));
        steps.push((await session.heartbeat({})).lastHeartbeat > second.lastHeartbeat);
        const stopped = await session.stop({}), via = { session: second.id };
        steps.push(stopped.label, await where(), await code(where({ via })), await code(session.stop({ id: second.id })));
        const open = (await session.list({ openOnly: true })).sessions.map((it) => it.label);
        return [...steps, open, await code(session.start({ via })), (await session.list({})).sessions.length];",
        json!(["second", "first", null, true, "second", null, "conflict", "conflict", ["first"], "accepted", 3]),
    );
}

#[test]
fn nobody_writes_in_stops_or_signs_with_another_identitys_session() {
    let witmoot = Witmoot::new();
    let id = run(&witmoot, "claude", "return (await session.start({})).id;");
    let cases = [
        ("board.note({ text: 'N', agent: 'claude', via: { session: it } })", "denied", "belongs to claude"),
        ("session.heartbeat({ via: { session: it } })", "denied", "belongs to claude"),
        ("board.sign({ via: { session: it } })", "denied", "belongs to claude"),
        ("board.sign({ agent: 'claude' })", "not-found", "no active session"),
        ("session.stop({ agent: 'claude' })", "not-found", "no active session"),
        ("session.stop({ id: it, agent: 'claude' })", "denied", "belongs to claude"),
    ];
    for caller in ["codex", "codex --role operator"] {
        refuses(&witmoot, caller, &id, &cases);
    }
    refuses(&witmoot, "codex", &id, &[("session.stop({ id: it, force: true })", "denied", "operator")]);
    assert_eq!(
        run(&witmoot, "codex", "return (await board.note({ text: 'N', agent: 'claude' })).sessionId"),
        json!(null)
    );

    let forced = format!("return (await session.stop({{ id: {id}, force: true }})).open;");
    assert_eq!(run(&witmoot, "codex --role operator", &forced), false);
    assert_eq!(run(&witmoot, "codex", TRUST), json!([0, null]));
}

#[test]
fn a_signature_is_trusted_until_the_history_under_it_changes() {
    let witmoot = Witmoot::new();
    let signed =
        run(&witmoot, "claude", "await session.start({}); await board.note({ text: 'One' }); return board.sign({});");
    assert_eq!((&signed["headSeq"], &signed["headHash"]), (&json!(2), &witmoot.timeline()[1]["hash"]));
    run(&witmoot, "codex", "await session.start({}); await board.note({ text: 'Honest' }); await session.stop({});");
    run(&witmoot, "claude", "await board.note({ text: 'Unsigned' });");
    assert_eq!(run(&witmoot, "ada", TRUST), json!([5, null, [2, "claude", true, true], [5, "codex", true, true]]));

    let edit = |from: &str, to: &str| {
        let store = Connection::open(witmoot.store().join("store.db")).unwrap();
        assert_eq!(
            store.execute("UPDATE versions SET body = replace(body, ?1, ?2) WHERE instr(body, ?1)", [from, to]),
            Ok(1)
        );
    };
    edit("Honest", "Forged");
    assert_eq!(run(&witmoot, "ada", TRUST), json!([2, 4, [2, "claude", true, true], [5, "codex", true, false]]));
    edit("\"headSeq\":2", "\"headSeq\":1");
    assert_eq!(run(&witmoot, "ada", TRUST), json!([0, 3, [1, "claude", false, true], [5, "codex", true, false]]));
}

#[test]
fn a_signature_claims_no_event_of_its_own_entry() {
    check(
        "await session.start({});
        const [, signed] = await tb.batch([{ op: 'board.note', args: { text: 'N' } }, { op: 'board.sign', args: {} }]);
        return signed.headSeq;",
        json!(1),
    );
}
