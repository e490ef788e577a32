use serde_json::json;

use super::{check, check_refusals};
use crate::harness::Witmoot;

#[test]
fn payloads_imply_their_type_and_come_back_as_given() {
    check(
        r#"const payloads = [
            { confidence: "low", options: [{ label: "a", selected: true, reason: "r" }, { label: "b" }] },
            { actionResult: { success: false, reversible: "partial", tool: "t", target: "x", sideEffects: ["s"] } },
            { beliefs: { entities: [{ name: "n", state: "s" }], risks: ["r"] } },
            { assumptionChange: { text: "t", oldStatus: "believed", newStatus: "uncertain", downstream: [1] } },
            { contextData: { model_id: "m", deep: [{ Key: null }] } },
            { progressData: { task: "t", status: "in_progress" } },
            { receiptData: { toolName: "t", match: true, expected: { a: 1 }, actual: "a", durationMs: 1.5 } },
            { agentId: "a1", agentName: "Ann" },
        ];
        for (const payload of payloads) await forward({ content: "x", ...payload });
        const { thoughts } = await session.get();
        return thoughts.map((it, index) => JSON.stringify(it.details) === JSON.stringify(payloads[index]) ? it.thoughtType : it);"#,
        json!([
            "decision_frame",
            "action_report",
            "belief_snapshot",
            "assumption_update",
            "context_snapshot",
            "progress",
            "action_receipt",
            "reasoning"
        ]),
    );
}

#[test]
fn bad_payloads_are_refused() {
    let setup = "const think = (more) => record({ content: 'x', ...more })";
    let cases = [
        ("think({ thoughtType: 'nope' })", "nope"),
        ("think({ options: [] })", "Exactly one"),
        ("think({ options: [{ selected: true }, { selected: true }] })", "Exactly one"),
        ("think({ confidence: 'total' })", "confidence"),
        ("think({ actionResult: { success: true, reversible: 'yes', tool: 't' } })", "target"),
        ("think({ actionResult: { success: true, reversible: 'yes', tool: '', target: 't' } })", "actionResult.tool"),
        ("think({ beliefs: { entities: [] } })", "beliefs.entities"),
        ("think({ contextData: [1] })", "contextData"),
        ("think({ contextData: { text: 'x'.repeat(262144) } })", "262144"),
        ("think({ thoughtType: 'progress', requirePayload: true })", "progressData"),
        ("think({ options: [{ selected: true }], requirePayload: true })", "confidence"),
    ];
    check_refusals(&Witmoot::new(), setup, &cases.map(|(call, words)| (call, "invalid-argument", words)));
}

#[test]
fn closing_returns_the_audit_of_the_main_chain() {
    check(
        r#"const think = (more) => forward({ content: "x", ...more });
        const pause = async (count) => { while (count--) await think(); };
        const decide = (confidence) => think({ thoughtType: "decision_frame", confidence });
        const act = (success, reversible) => think({ actionResult: { success, reversible, tool: "t", target: "t" } });
        const change = (oldStatus, newStatus) => think({ assumptionChange: { oldStatus, newStatus } });
        await decide("high"); await pause(4); await act(true, "yes");
        await decide("low"); await pause(5); await act(false, "partial");
        await change("believed", "refuted"); await change("refuted", "believed"); await change("believed", "uncertain");
        await branch({ content: "not counted", thoughtType: "decision_frame" });
        const open = await decide();
        const { audit, sessionId } = await think({ thoughtType: "conclusion", nextThoughtNeeded: false });
        const { generatedAt, sessionId: audited, gaps, ...counts } = audit;
        return [open.audit, audited === sessionId, gaps.map((gap) => [gap.type, gap.thoughtNumber]), counts];"#,
        json!([null, true, [["decision_without_action", 7], ["decision_without_action", 17]], {
            "thoughtCounts": {
                "total": 18, "reasoning": 9, "finding": 0, "synthesis": 0, "question": 0, "conclusion": 1,
                "decision_frame": 3, "action_report": 2, "belief_snapshot": 0, "assumption_update": 3,
                "context_snapshot": 0, "progress": 0, "action_receipt": 0,
            },
            "decisions": { "total": 3, "byConfidence": { "high": 1, "medium": 0, "low": 1 } },
            "actions": {
                "total": 2, "successful": 1, "failed": 1, "reversible": 1, "irreversible": 0, "partiallyReversible": 1,
            },
            "gapCount": 2,
            "assumptionFlips": 2,
        }]),
    );
}

#[test]
fn an_audit_lists_some_gaps_and_counts_all() {
    check(
        r#"for (let i = 0; i < 7; i++) await forward({ content: "in another session", thoughtType: "decision_frame" });
        await session.start();
        for (let i = 0; i < 120; i++) await forward({ content: "x", thoughtType: "decision_frame" });
        const { gaps, gapCount } = (await session.analyze()).audit;
        return [gaps.length, gaps.at(-1).thoughtNumber, gapCount];"#,
        json!([100, 100, 120]),
    );
}
