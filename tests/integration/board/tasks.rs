use serde_json::json;

use super::{check, refuses, run};
use crate::harness::Witmoot;

const CLAIM: &str = "const { task: it, conflict, warning } = await task.claim({ key: 'parser' });
    return [it.claimedBy, it.claims.map((it) => it.agent), conflict, warning];";

#[test]
fn a_conflict_is_warned_of_and_stays_when_a_claimant_repeats() {
    let witmoot = Witmoot::new();
    for _ in 0..2 {
        assert_eq!(run(&witmoot, "claude", CLAIM), json!(["claude", ["claude"], null, null]));
    }
    let warning = "CONFLICT: \"parser\" is also held by claude. Both claims recorded.";
    for _ in 0..2 {
        assert_eq!(run(&witmoot, "codex", CLAIM), json!(["codex", ["claude", "codex"], "claude", warning]));
    }
    assert_eq!(run(&witmoot, "claude", CLAIM)[2], "codex");

    let release =
        "const it = await task.release({ ref: 'parser' }); return [it.claimedBy, it.status, !!it.releasedAt];";
    assert_eq!(run(&witmoot, "claude", release), json!(["codex", "claimed", false]));
    assert_eq!(run(&witmoot, "codex", CLAIM), json!(["codex", ["codex"], null, null]));
    assert_eq!(run(&witmoot, "codex", release), json!([null, "open", true]));
}

#[test]
fn a_stranger_cannot_release_a_claim() {
    let witmoot = Witmoot::new();
    run(&witmoot, "claude", CLAIM);
    run(&witmoot, "gemini", "await task.claim({ key: 'parser', agent: 'claude' });");
    let cases = [
        ("task.release({ ref: 'parser' })", "denied", "held by claude"),
        ("task.release({ ref: 'parser', agent: 'claude' })", "denied", "held by claude"),
        ("task.release({ ref: 'parser', force: true })", "denied", "operator"),
    ];
    refuses(&witmoot, "gemini", &json!(null), &cases);
    refuses(&witmoot, "gemini --role operator", &json!(null), &cases[..1]);
    let forced = "return (await task.release({ ref: 'parser', force: true })).claims;";
    assert_eq!(run(&witmoot, "gemini --role operator", forced), json!([]));
}

#[test]
fn progress_moves_a_task_across_the_board() {
    check(
        "await task.claim({ key: 'k' });
        const steps = [];
        for (const percent of [-5, 39.6, 250]) steps.push(await task.progress({ ref: 'k', percent }));
        const { task: reopened, conflict } = await task.claim({ key: 'k', agent: 'codex' });
        await task.progress({ ref: 'k', percent: 10 });
        steps.push(reopened, await task.complete({ ref: 'k' }));
        return [conflict, ...steps.map((it) => [it.progress, it.status, it.claimedBy])];",
        json!([
            "claude",
            [0, "claimed", "claude"],
            [40, "in-progress", "claude"],
            [100, "done", "claude"],
            [100, "claimed", "codex"],
            [10, "done", "codex"],
        ]),
    );
}

#[test]
fn defining_again_changes_only_the_given_fields() {
    check(
        "await task.define({ key: 'k', title: 'Old', description: 'Kept', riskLevel: 'low' });
        const it = await task.define({ key: ' k\\r\\n', title: '新', agent: 'codex' });
        return [it.number, it.title, it.description, it.riskLevel, it.createdBy, it.status];",
        json!([1, "新", "Kept", "low", "claude", "open"]),
    );
}

#[test]
fn a_key_that_is_a_number_releases_what_it_claimed() {
    check(
        "for (const key of ['2', 'second']) await task.claim({ key });
        return [(await task.get({ ref: 2 })).task.key, (await task.release({ ref: '2' })).key,
            (await task.claim({ key: '#2' })).task.key];",
        json!(["second", "2", "second"]),
    );
}

#[test]
fn a_card_gathers_people_files_and_risks() {
    check(
        "await task.define({ key: 'parser', title: 'Split the parser', project: 'api', riskLevel: 'high' });
        await task.define({ key: 'idle' });
        for (const to of ['codex', 'gemini', 'codex']) await task.assign({ ref: 'parser', to });
        for (const agent of ['codex', 'claude', 'grok']) await session.start({ agent });
        await task.claim({ key: 'parser' });
        for (const path of ['b', 'a', './b', 'a b', 'ab']) await file.changed({ path, task: 'parser' });
        await risk.flag({ title: 'Open', task: 'parser' });
        await risk.close({ id: (await risk.flag({ title: 'Closed', task: 'parser' })).id });
        await decision.add({ title: 'Here', relatedTasks: ['parser', '1'] });
        await decision.add({ title: 'Elsewhere' });
        const card = await task.get({ ref: '#1' }), first = await task.list({ limit: 1 });
        const keys = ({ cards }) => cards.map((it) => it.task.key);
        return [card.assignees, card.activeAgents, card.impactFiles, card.risks.map((it) => it.title),
            await bodies({ agent: 'gemini' }), keys(first), keys(await task.list({ after: first.next })),
            keys(await task.list({ status: 'open' })),
            (await decision.list({ task: '1' })).decisions.map((it) => [it.title, it.relatedTasks])];",
        json!([
            ["codex", "gemini"],
            ["codex", "claude"],
            ["a", "a b", "ab", "b"],
            ["Open"],
            ["please look at task #1 \"Split the parser\" · project api · risk high"],
            ["parser"],
            ["idle"],
            ["idle"],
            [["Here", ["parser"]]],
        ]),
    );
}
