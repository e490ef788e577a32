use serde_json::json;

use super::{check, refuses, run, run_as};
use crate::harness::Witmoot;

#[test]
fn a_problem_becomes_the_callers_next_thought_unless_told_not_to() {
    check(
        "const stated = await problem.create({ title: '\\uFEFF导出太慢\\r\\n', description: 'Six hours.' });
        const silent = await problem.create({ title: 'Quiet', recordThought: false });
        const { thoughts } = await tb.thought.session.get();
        return [stated.title, thoughts.map((it) => [it.id === stated.thoughtId, it.content]), silent.thoughtId];",
        json!(["导出太慢", [[true, "导出太慢\n\nSix hours."]], null]),
    );
}

#[test]
fn the_queues_follow_priority_dependencies_and_status() {
    check(
        "const base = await raise('base', { priority: 'low' }), other = await raise('other');
        const top = await raise('top', { priority: 'critical', dependsOn: [base, other] });
        await raise('part', { priority: 'high', parentId: top });
        const seen = [], look = async () => seen.push(`${titles(await problem.ready())} | ${titles(await problem.blocked())}`);
        await look();
        for (const step of [
            () => problem.claim({ problemId: base }),
            () => problem.update({ problemId: base, status: 'resolved' }),
            () => problem.update({ problemId: other, status: 'closed' }),
            () => problem.update({ problemId: base, status: 'open', priority: 'high' }),
            () => problem.claim({ problemId: top }),
            () => problem.removeDependency({ problemId: top, dependsOnProblemId: base }),
            () => problem.release({ problemId: top }),
            () => problem.addDependency({ problemId: base, dependsOnProblemId: top }),
        ]) await step().then(look);
        return [seen, (await workspace.get()).problems];",
        json!([
            [
                "part,other,base | top",
                "part,other | top",
                "part,other | top",
                "top,part | ",
                "base,part | top",
                "base,part | top",
                "base,part | ",
                "top,base,part | ",
                "top,part | base"
            ],
            { "total": 4, "open": 3, "inProgress": 0, "resolved": 0, "closed": 1 }
        ]),
    );
}

#[test]
fn filters_combine_and_pages_miss_nothing() {
    check(
        "await personas('w');
        const parentId = await raise('parent');
        for (let i = 0; i < 60; i++) {
            const problemId = await raise(`${i}`, { priority: i % 2 ? 'high' : 'low', parentId: i < 4 ? parentId : undefined });
            if (i % 3 === 0) await problem.claim({ problemId, agentId: 'w' });
            if (i % 30 === 0) await problem.update({ problemId, status: 'resolved' });
        }
        const all = async (filter) => {
            const found = [];
            for (let page = {}; page.next !== null; found.push(...titles(page))) {
                page = await problem.list({ ...filter, limit: 7, after: page.next });
            }
            return found.join();
        };
        return [
            await all({}) === `parent,${[...Array(60).keys()]}`,
            await all({ assignedTo: 'w', status: 'resolved' }),
            await all({ assignedTo: 'w', priority: 'high' }),
            await all({ parentId, status: 'open' }),
            await all({ status: 'in-progress', priority: 'low' }),
        ];",
        json!([true, "0,30", "3,9,15,21,27,33,39,45,51,57", "1,2", "6,12,18,24,36,42,48,54"]),
    );
}

#[test]
fn a_page_of_long_problems_ends_early() {
    check(
        "for (let i = 0; i < 30; i++) await raise('P', { description: 'x'.repeat(128 << 10), recordThought: false });
        const first = await problem.list(), rest = await problem.list({ after: first.next });
        return [first.problems.length, rest.problems.length, rest.next];",
        json!([25, 5, null]),
    );
}

#[test]
fn only_the_assignee_or_the_coordinator_ends_a_claim() {
    let witmoot = Witmoot::new();
    let given = run(&witmoot, "return { problemId: await raise('P') };");
    let claim = "const it = await problem.claim({ problemId: await only() }); return [it.assignedTo, it.branchId];";
    assert_eq!(
        run_as(&witmoot, "Bo Li", claim),
        json!(["@Bo Li", format!("bo-li/{}", given["problemId"].as_str().unwrap())])
    );
    refuses(
        &witmoot,
        "cy",
        &given,
        &[
            ("problem.claim(it)", "conflict", "already claimed by @Bo Li"),
            ("problem.release(it)", "denied", "its assignee (@Bo Li)"),
            ("problem.update({ ...it, status: 'open' })", "denied", "its assignee (@Bo Li)"),
            ("problem.update({ ...it, title: 'Mine' })", "denied", "its creator (@ada)"),
        ],
    );
    let release = "const it = await problem.release({ problemId: await only(), comment: 'Stuck' });
        return [it.status, it.assignedTo, it.branchId, (await problem.comments({ problemId: it.id })).total];";
    assert_eq!(run_as(&witmoot, "Bo Li", release), json!(["open", null, null, 1]));
    assert_eq!(run_as(&witmoot, "cy", claim)[0], "@cy");
    assert_eq!(run(&witmoot, release), json!(["open", null, null, 2]));
}

#[test]
fn reopening_drops_the_resolution() {
    check(
        "const problemId = await raise('P'), set = async (more) => (await problem.update({ problemId, ...more })).resolution;
        return [await set({ status: 'resolved', resolution: 'Done' }), await set({ status: 'closed' }), await set({ status: 'open' })];",
        json!(["Done", "Done", null]),
    );
}

#[test]
fn bad_input_is_named_and_writes_nothing() {
    let witmoot = Witmoot::new();
    let given = run(
        &witmoot,
        "const a = await raise('a'), b = await raise('b', { dependsOn: [a] }), c = await raise('c', { dependsOn: [b] });
        const done = await raise('done'), workspaceId = (await workspace.create({ name: 'Other' })).id;
        await problem.update({ problemId: done, status: 'resolved' });
        return { a, b, c, done, workspaceId, far: await raise('far', { workspaceId }) };",
    );
    let cycle = ["a", "c", "b", "a"].map(|name| given[name].as_str().unwrap()).join(" → ");
    let depend =
        |problem, on| format!("problem.addDependency({{ problemId: it.{problem}, dependsOnProblemId: {on} }})");
    refuses(
        &witmoot,
        "ada",
        &given,
        &[
            ("raise(' \\n')", "invalid-argument", "title is empty"),
            ("raise('x'.repeat(1001))", "invalid-argument", "1001 characters"),
            ("raise('P', { description: 'x'.repeat(131073) })", "invalid-argument", "the limit is 131072"),
            ("raise('P', { priority: 'asap' })", "invalid-argument", "asap"),
            ("raise('P', { parentId: 'nope' })", "not-found", "\"nope\""),
            ("raise('P', { dependsOn: [it.a, 'nope'] })", "not-found", "\"nope\""),
            ("raise('P', { dependsOn: Array(501).fill(it.a) })", "invalid-argument", "the limit is 500"),
            ("raise('P', { workspaceId: 'nope' })", "not-found", "no workspace \"nope\""),
            ("problem.get({ problemId: '' })", "not-found", "no problem"),
            ("problem.get({ problemId: 'x'.repeat(9999) })", "not-found", "no problem"),
            ("problem.update({ problemId: it.a, status: 'banana' })", "invalid-argument", "banana"),
            ("problem.update({ problemId: it.a, title: '', comment: 'x' })", "invalid-argument", "title is empty"),
            ("problem.claim({ problemId: it.done })", "conflict", "is resolved"),
            ("problem.claim({ problemId: it.a, workspaceId: it.workspaceId })", "not-found", "in workspace default"),
            ("problem.release({ problemId: it.a })", "conflict", "no claim"),
            (&depend("a", "it.c"), "conflict", &format!("cycle: {cycle}.")),
            (&depend("a", "it.a"), "invalid-argument", "itself"),
            (&depend("b", "it.a"), "conflict", "already depends"),
            (&depend("a", "'nope'"), "not-found", "\"nope\""),
            (&depend("a", "it.far"), "not-found", "Workspace default has no problem"),
            ("problem.removeDependency({ problemId: it.a, dependsOnProblemId: it.b })", "not-found", "does not depend"),
            ("problem.list({ limit: 1001 })", "invalid-argument", "from 1 to 1000"),
            ("problem.list({ after: 'junk' })", "invalid-argument", "after"),
            ("problem.list({ assignedTo: 'ghost' })", "not-found", "ghost"),
            ("workspace.create({ name: '' })", "invalid-argument", "name is empty"),
            ("workspace.create({ name: 'W', sessionId: 'nope' })", "not-found", "nope"),
        ],
    );
}

#[test]
fn a_long_cycle_is_found_and_named_briefly() {
    let refusal = run(
        &Witmoot::new(),
        "const ids = [];
        for (let i = 0; i < 300; i++) ids.push(await raise('P', { dependsOn: ids.slice(-2, i < 299 ? undefined : -1), recordThought: false }));
        return outcome(problem.addDependency({ problemId: ids[0], dependsOnProblemId: ids[299] }));",
    );
    let refusal = refusal.as_str().unwrap();
    assert!(refusal.contains("cycle") && refusal.matches('→').count() == 11, "{refusal}");
}
