use serde_json::json;

use super::run;
use crate::harness::Witmoot;

const SECRET: &str = "zanzibar";

/// What a redaction must leave as it was.
const STRUCTURE: &str = r#"
    const { thoughts } = await session.get();
    const { generatedAt, ...audit } = (await session.analyze()).audit;
    const queries = [{ revisionsOf: 1 }, { critiquesOf: 1 }, { referencesThought: 1 }, { thoughtType: "action_report" }];
    return {
        thoughts: thoughts.map(({ content, redacted, details, ...rest }) => rest),
        verdicts: thoughts.map(({ details: it }) => [
            it?.confidence, it?.options?.map((option) => option.selected), it?.actionResult?.success,
            it?.actionResult?.reversible, it?.assumptionChange?.newStatus, it?.progressData?.status, it?.receiptData?.match,
        ]),
        audit,
        found: await Promise.all(queries.map((filter) => session.query(filter).then(names))),
        branches: await session.branches(),
    };
"#;

#[test]
fn redaction_erases_the_text_and_keeps_the_structure() {
    let witmoot = Witmoot::new();
    run(
        &witmoot,
        r#"const s = "zanzibar", content = "The word is zanzibar, see S1.";
        await forward({ content, sessionTags: [s], agentName: s, confidence: "high", options: [{ label: s, selected: true }] });
        await forward({ content, actionResult: { success: false, reversible: "no", tool: s, target: s, sideEffects: [s] } });
        await branch({ content, branchId: "b", beliefs: { entities: [{ name: s }] }, contextData: { [s]: s } });
        await revision({ content, targetThoughtId: 1, assumptionChange: { text: s, oldStatus: "believed", newStatus: "refuted" } });
        await critique({ content, targetThoughtId: 1 });
        await forward({ content, progressData: { task: s, status: "done" }, receiptData: { toolName: s, match: false, actual: { s } } });"#,
    );
    let secret_entries = entries(&witmoot);
    run(
        &witmoot,
        "await forward({ content: 'harmless' }); await session.resume({ sessionId: (await session.archive()).id });",
    );
    let before = run(&witmoot, STRUCTURE);
    assert!(!witmoot.files_holding(SECRET).is_empty());

    for seq in secret_entries {
        witmoot.ok(&["redact", &seq.to_string()]);
    }

    assert!(witmoot.files_holding(SECRET).is_empty());
    witmoot.ok(&["verify"]);
    assert_eq!(run(&witmoot, STRUCTURE), before);
    let after = run(
        &witmoot,
        r#"const { session: { title, tags }, thoughts } = await session.get();
        for (const format of ["markdown", "json", "mermaid"]) await session.export({ format });
        const written = [
            await branch({ branchId: "b", content: "on" }), await revision({ targetThoughtId: 3, content: "on" }),
            await critique({ targetThoughtId: 1, content: "on" }), await backward({ content: "on", nextThoughtNeeded: false }),
        ];
        return [title, tags, thoughts.slice(4, 6).map((it) => [it.content, it.redacted]), names({ thoughts: written }),
            names(await session.search({ query: "harmless word", anyWord: true })), (await session.list()).sessions.length];"#,
    );
    let thoughts = json!([["[redacted]", true], ["harmless", false]]);
    assert_eq!(after, json!(["[redacted]", [], thoughts, ["b:4", "7", "8", "9"], ["6"], 1]));
}

#[test]
fn a_title_derived_after_start_goes_with_its_thought() {
    let witmoot = Witmoot::new();
    run(&witmoot, "await session.start({ description: 'kept' }); await forward({ content: 'It is zanzibar.' });");
    let seq = entries(&witmoot).into_iter().max().unwrap();
    run(&witmoot, "await forward({ content: 'later' });");
    witmoot.ok(&["redact", &seq.to_string()]);
    assert!(witmoot.files_holding(SECRET).is_empty());
    assert_eq!(run(&witmoot, "return (await session.get()).session.description"), "kept");
}

fn entries(witmoot: &Witmoot) -> Vec<u64> {
    witmoot.timeline().iter().map(|entry| entry["seq"].as_u64().unwrap()).collect()
}
