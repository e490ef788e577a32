//! Thoughtbox's `tb.thought`, `tb.session` and `tb.vars`, beyond the scripts that it recorded.

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions, repository};

const PRELUDE: &str = "const T = (thought, more) => tb.thought({ thought, nextThoughtNeeded: true, ...more });";

/// A session of five thoughts: two on a branch, and a revision.
const BRANCHED: &str = "const { sessionId } = await T('S1|H| The cache is cold', { sessionTitle: 'Slow deploys' });
    await T('See @slow:S1-S2 and @nowhere:S4', { thoughtType: 'finding' });
    await T('Warm it', { branchId: 'a/b', branchFromThought: 2 });
    await T('At start-up', { branchId: 'a/b', branchFromThought: 2 });
    await T('x'.repeat(200), { isRevision: true, revisesThought: 1 });";

#[track_caller]
fn result(code: &str) -> Value {
    Witmoot::new().result(&format!("{PRELUDE} {code}"))
}

#[test]
fn no_branch_thought_is_lost_or_left_out() {
    let got = result(&format!(
        "{BRANCHED} const {{ thoughts, branches }} = await tb.session.get({{ sessionId }});
        const {{ structure, quality }} = await tb.session.analyze(sessionId);
        return [thoughts.length, branches['a/b'].map((it) => it.thoughtNumber), structure.maxDepth, quality,
            (await tb.session.resume(sessionId)).restoration]"
    ));
    let restoration = json!({ "thoughtCount": 3, "currentThoughtNumber": 3, "branchCount": 1, "nextThoughtNumber": 4 });
    assert_eq!(got, json!([3, [3, 4], 1, { "hasConvergence": true, "isComplete": false }, restoration]));
}

#[test]
fn payloads_are_kept_as_given_and_only_the_types_own_is_checked() {
    let given = json!({
        "thoughtType": "action_report",
        "actionResult": { "success": true, "reversible": "yes", "tool": "t", "target": "x", "exitCode": 0 },
        "options": [{ "label": "a", "selected": false, "cost": null }],
        "beliefs": { "entities": [] },
    });
    let got = result(&format!(
        "const {{ sessionId }} = await T('x', {{ critique: true, includeGuide: true, thoughtNumber: 0, ...{given} }});
        const [{{ thoughtType, actionResult, options, beliefs, critique }}] = (await tb.session.get(sessionId)).thoughts;
        const {{ audit }} = await tb.thought.session.analyze();
        return [{{ thoughtType, actionResult, options, beliefs, critique }}, audit.actions.successful]"
    ));
    assert_eq!(got, json!([given, 1]));
}

#[test]
fn an_imported_thought_keeps_its_dangling_links() {
    let (witmoot, data) = (Witmoot::new(), repository().join("tests/fixtures/thoughtbox/data"));
    witmoot.ok(&["import", "thoughtbox", data.to_str().unwrap()]);
    let got = witmoot.result("tb.session.get('2b219f69-cd47-4494-a752-f6228a8ce1cd')");
    assert_eq!(got["thoughts"][1]["revisesThought"], 77);
    assert!(got["branches"]["ghost"][0]["branchFromThought"].is_number(), "{got}");

    let graph = data.join("projects/00000000-0000-4000-a000-000000000002/memory/graph.jsonl");
    assert_mentions(&witmoot.refused(&["import", "mcp-memory", graph.to_str().unwrap()]), &["import thoughtbox"]);
}

#[test]
fn a_cells_old_output_is_marked() {
    let got = result(
        "const notebookId = (await tb.notebook.create({ title: 'N', language: 'javascript' })).id;
        const cellId = (await tb.notebook.addCell({ notebookId, cellType: 'code', content: 'console.log(1)' })).id;
        const isStale = async () => (await tb.notebook.getCell({ notebookId, cellId })).cell.stale;
        await tb.notebook.runCell({ notebookId, cellId });
        const before = await isStale();
        await tb.notebook.updateCell({ notebookId, cellId, content: 'console.log(2)' });
        return [before, await isStale(), JSON.parse((await tb.notebook.export({ notebookId, format: 'ipynb' })).content).nbformat]",
    );
    assert_eq!(got, json!([null, true, 4]));
}

#[test]
fn a_merge_leaves_a_closed_problem_alone() {
    let got = result(
        "const { workspaceId } = await tb.hub.createWorkspace({ name: 'W', description: 'd' });
        const { problemId } = await tb.hub.createProblem({ workspaceId, title: 'P', description: 'd' });
        const { proposalId } = await tb.hub.createProposal({ workspaceId, problemId, title: 'A', description: 'd', sourceBranch: 'b' });
        const { id: agentId } = await tb.hub.agent.register({ name: 'Other', workspaceId });
        await tb.hub.reviewProposal({ workspaceId, proposalId, agentId, verdict: 'approve', reasoning: 'Good' });
        await tb.hub.updateProblem({ workspaceId, problemId, status: 'closed', resolution: 'Not needed' });
        const code = await tb.hub.mergeProposal({ workspaceId, proposalId, mergeMessage: 'm' }).catch((error) => error.code);
        return [code, (await tb.hub.listProblems({ workspaceId })).problems[0].resolution]",
    );
    assert_eq!(got, json!(["conflict", "Not needed"]));
}

#[test]
fn numbers_may_count_down_and_a_new_title_opens_a_new_session() {
    let got = result(
        "const { sessionId } = await T('Goal', { thoughtNumber: 3, totalThoughts: 3 });
        await T('Before', { thoughtNumber: 2, totalThoughts: 3 });
        const next = await T('Other', { sessionTitle: 'Another' });
        return [(await tb.session.get(sessionId)).thoughts.map((it) => it.thought), next.goal, next.sessionId === sessionId]",
    );
    assert_eq!(got, json!([["Before", "Goal"], "Another", false]));
}

#[test]
fn a_refusal_names_the_cause_and_the_scripts_line() {
    let witmoot = Witmoot::new();
    witmoot.result(&format!("{PRELUDE} await T('One')"));
    for (call, expected) in [
        ("tb.thought({ thought: 'x' })", "nextThoughtNeeded"),
        ("tb.thought({ thought: 'x', nextThoughtNeeded: true, thoughtNumber: 1 })", "already has a thought 1"),
        ("tb.thought({ thought: 'x', nextThoughtNeeded: true, thoughtType: 'progress' })", "needs progressData"),
        ("tb.thought({ thought: 'x', nextThoughtNeeded: true, isRevision: true, revisesThought: 9 })", "thought 9"),
        ("tb.thought({ thought: 'x', nextThoughtNeeded: true, branchId: 'new' })", "needs a branchFromThought"),
        ("tb.thought({ thought: '\\u200b', nextThoughtNeeded: true })", "thought is empty"),
        ("tb.hub.problem.create({ title: '\\u200b' })", "title is empty"),
        ("tb.knowledge.entity.create({ type: 'T', name: '\\u200b' })", "name is empty"),
        ("tb.session.get('nowhere')", "nowhere"),
        ("tb.session.export({ sessionId: 'a' }, 'json')", "not a mix"),
        ("tb.session.export('a', 'pdf')", "markdown, cipher or json"),
        ("tb.session.queryThoughts({ start: 1 })", "`start` with `end`"),
        ("tb.session.extractLearnings('a')", "does not have Thoughtbox's tb.session.extractLearnings"),
        ("tb.claims.assert({})", "does not have Thoughtbox's tb.claims.assert"),
        ("tb.ulysses({ operation: 'init' })", "does not have Thoughtbox's tb.ulysses"),
        ("tb.hub.nothing.here()", "no operation `hub.nothing.here`"),
        ("tb.vars.get('unset')", "\"unset\""),
        ("tb.vars.set('', 1)", "name must be"),
        ("tb.vars.set('k')", "value"),
        ("tb.vars.set('k', 'x'.repeat(2 ** 20))", "the limit is 1048576"),
    ] {
        assert_mentions(&witmoot.error(&format!("await 1;\nawait {call}")), &[expected, "(line 2)"]);
    }
    assert_eq!(witmoot.timeline().len(), 1);
}

#[test]
fn search_takes_any_part_of_a_heading_and_no_thought() {
    let got = result(
        "await T('needle', { sessionTitle: 'Nightly EXPORTS', sessionTags: ['perf-db'] });
        await T('Two', { sessionTitle: '导出太慢' });
        const counts = [];
        for (const query of ['ly expo', 'F-D', '太', 'needle']) counts.push((await tb.session.search(query)).count);
        const latest = [await tb.session.resumeLatest({ tags: ['perf-db'] }), await tb.session.resumeLatest({ tags: ['none'] })];
        return [counts, latest.map((it) => it.success), latest[0].lastThought.thought, (await tb.session.list({ limit: 1 })).hasMore]",
    );
    assert_eq!(got, json!([[1, 1, 1, 0], [true, false], "needle", true]));
}

#[test]
fn thoughts_are_found_by_letter_type_and_range() {
    let got = result(&format!(
        "{BRANCHED} const found = [];
        for (const filter of [{{ type: 'H' }}, {{ type: 'finding' }}, {{ start: 4, end: 9 }}]) {{
            const {{ query, thoughts }} = await tb.session.queryThoughts({{ sessionId, ...filter }});
            found.push([query, thoughts.map((it) => [it.thoughtNumber, it.type, it.branchId])]);
        }}
        return found"
    ));
    let expected =
        json!([["type:H", [[1, "H", null]]], ["type:finding", [[2, null, null]]], ["range:4-9", [[4, null, "a/b"]]]]);
    assert_eq!(got, expected);
}

#[test]
fn each_export_has_the_branches() {
    let got = result(&format!(
        "{BRANCHED} const text = async (format, more) => (await tb.session.export({{ sessionId, format, ...more }})).content;
        return [await text('cipher'), await text('markdown', {{ includeMetadata: false }}), (await text('json')).replaceAll(sessionId, 'S')]"
    ));
    let [cipher, markdown, whole] = [0, 1, 2].map(|index| got[index].as_str().unwrap());
    assert_mentions(
        cipher,
        &["# Slow deploys\n", &format!("[3/3] R1 {}...\n", "x".repeat(150)), "[4/4] B:a/b At start-up"],
    );
    assert!(markdown.starts_with("## Main chain") && markdown.contains("At start-up"), "{markdown}");

    let whole: Value = serde_json::from_str(whole).unwrap();
    let nodes = whole["nodes"].as_array().unwrap();
    let links: Vec<_> =
        nodes.iter().map(|node| json!([node["id"], node["prev"], node["next"], node["revisesNode"]])).collect();
    let expected = json!([
        ["S:1", null, ["S:2"], null],
        ["S:2", "S:1", ["S:a/b:3", "S:3"], null],
        ["S:3", "S:2", [], "S:1"],
        ["S:a/b:3", "S:2", ["S:a/b:4"], null],
        ["S:a/b:4", "S:a/b:3", [], null],
    ]);
    assert_eq!(json!(links), expected);
    assert_eq!(nodes[0]["revisionMetadata"]["revisedBy"], json!([3]));
    assert_eq!(whole["revisionAnalysis"]["mostRevisedThought"], json!({ "thoughtNumber": 1, "revisionCount": 1 }));
    let anchors = &whole["crossReferences"]["2"];
    assert_eq!(json!([anchors[0]["sessionId"], anchors[0]["end"], anchors[1]["sessionId"]]), json!(["S", 2, null]));
}

#[test]
fn a_session_longer_than_a_page_is_read_whole() {
    let code =
        "await tb.batch(Array.from({ length: 1_001 }, () => ({ op: 'thought.forward', args: { content: 'x' } })));
        return (await tb.session.get((await T('Last')).sessionId)).thoughts.length";
    assert_eq!(result(code), 1_002);
}

#[test]
fn vars_outlast_a_run_and_are_their_callers_own() {
    let witmoot = Witmoot::new();
    witmoot.result("await tb.vars.set('a/b', { 键: ['\\0'] }); await tb.vars.set({ name: 'nothing', value: null })");
    let read = "[await tb.vars.get('a/b'), await tb.vars.get({ name: 'nothing' }), await tb.vars.delete('other')]";
    assert_eq!(witmoot.result(read), json!([{ "键": ["\0"] }, null, { "deleted": false }]));
    assert_eq!(witmoot.json(&["call", "vars.list", "--as", "another"]), json!({ "vars": [], "count": 0 }));

    witmoot.ok(&["redact", "1"]);
    assert_mentions(&witmoot.error("tb.vars.get('a/b')"), &["erased"]);
    let filled = "for (let n = 2; n < 1_000; n++) await tb.vars.set(`v${n}`, n); await tb.vars.set('v2', 0); await tb.vars.set('more', 1)";
    assert_mentions(&witmoot.error(filled), &["already keep 1000 values"]);
    assert_eq!(
        witmoot.result("const { count } = await tb.vars.list(); [count, await tb.vars.get('v2')]"),
        json!([1_000, 0])
    );
}
