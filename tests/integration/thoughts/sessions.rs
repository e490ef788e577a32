use serde_json::json;

use super::{check, check_refusals, run};
use crate::harness::Witmoot;

#[test]
fn the_current_session_outlives_a_process_and_is_the_callers_own() {
    let witmoot = Witmoot::new();
    let think = |caller| {
        let code = "tb.thought.forward({ content: 'x' })";
        let reply = witmoot.json(&["exec", "--as", caller, "-e", code]);
        assert_eq!(reply["sessionId"], reply["result"]["sessionId"]);
        (reply["sessionId"].as_str().unwrap().to_owned(), reply["result"]["number"].as_u64().unwrap())
    };
    let (ann, bob, ann_again) = (think("ann"), think("bob"), think("ann"));
    assert_ne!(ann.0, bob.0);
    assert_eq!((bob.1, ann_again), (1, (ann.0, 2)));
}

#[test]
fn closing_archiving_and_resuming() {
    check(
        r#"const titles = async (filter) => (await session.list(filter)).sessions.map((it) => `${it.title} ${it.status}`);
        const { sessionId } = await forward({ content: "A", nextThoughtNeeded: false });
        const closed = [(await session.get()).session.status, (await refusal(forward({ content: "x", sessionId }))).split(":")[0]];
        const next = await forward({ content: "B" });
        const both = await titles();
        await session.archive();
        const archived = [await titles(), await titles({ status: "archived" }), await titles({ status: "active" })];
        const { lastThought } = await session.resume();
        const continued = await forward({ content: "A2" });
        await session.resume({ sessionId: next.sessionId, makeCurrent: false });
        return [closed, next.number, both, archived, lastThought.content, continued.id === sessionId + ":2",
            await titles(), (await session.get()).session.title];"#,
        json!([
            ["completed", "conflict"],
            1,
            ["B active", "A completed"],
            [["A completed"], ["B archived"], []],
            "A",
            true,
            ["B active", "A active"],
            "A"
        ]),
    );
}

#[test]
fn naming_a_session_leaves_the_current_one() {
    check(
        r#"await forward({ content: "mine" });
        const shared = await session.start({ title: "Shared", makeCurrent: false });
        const first = await forward({ content: "theirs", sessionId: shared.id });
        const written = [first, await critique({ targetThoughtId: first.id, content: "by id" }), await forward({ content: "on" })];
        return written.map((it) => [it.sessionTitle, it.number]);"#,
        json!([["Shared", 1], ["Shared", 2], ["mine", 2]]),
    );
}

#[test]
fn a_title_is_given_or_derived() {
    check(
        r###"const derived = [];
        for (const content of ["## **Slow** `v1.2` search. More.", "导出太慢。为什么？", "\n1. First step\nSecond", "x".repeat(99)]) {
            await session.start();
            derived.push((await forward({ content })).sessionTitle);
        }
        const numbers = [];
        for (const sessionTitle of ["One", "One", "Two"]) numbers.push((await forward({ content: "x", sessionTitle })).number);
        return [derived, numbers];"###,
        json!([["Slow v1.2 search.", "导出太慢。", "1. First step", "x".repeat(79) + "…"], [1, 2, 1]]),
    );
}

#[test]
fn lists_page_by_rare_and_common_tags() {
    check(
        r#"const start = (i) => session.start({ title: `${i}`, tags: [i % 500 ? "common" : "rare", `t${i}`] });
        for (let i = 0; i < 1010; i++) await start(i);
        const page = async (filter) => {
            const { sessions, hasMore } = await session.list({ limit: 2, ...filter });
            return [sessions.map((it) => Number(it.title)), hasMore];
        };
        return [
            await page(), await page({ offset: 1008 }), await page({ tags: ["common"], offset: 8 }),
            await page({ tags: ["rare", "t500", "t7"], offset: 1 }), await page({ tags: ["none"] }),
            (await session.resume({ tags: ["rare"] })).session.title,
        ];"#,
        json!([[[1009, 1008], true], [[1, 0], false], [[1001, 999], true], [[500, 7], true], [[], false], "1000"]),
    );
}

#[test]
fn search_finds_thoughts_and_headings() {
    check(
        r#"await forward({ content: "Fetching rows in batches", sessionTitle: "Export", sessionTags: ["q-tag"] });
        await branch({ content: "批次里含有个人数据" });
        await session.start({ title: "Other", description: "About batches" });
        const find = async (query, more) => {
            const { sessions, thoughts, hasMore } = await session.search({ query, ...more });
            return [sessions.map((it) => it.title), names({ thoughts }), hasMore];
        };
        return [
            await find("BATCH"), await find("个人数据"), await find("q-tag"), await find('rows OR "zebra'),
            await find("rows zebra", { anyWord: true }), (await find("rows 个人", { anyWord: true, limit: 1 }))[2],
        ];"#,
        json!([
            [["Other", "Export"], ["1"], false],
            [["Export"], ["branch-1:2"], false],
            [["Export"], [], false],
            [[], [], false],
            [["Export"], ["1"], false],
            true
        ]),
    );
}

#[test]
fn queries_combine_and_page() {
    let queries = [
        ("{}", json!(["1", "2", "3", "4", "5", "b:3", "b:4"])),
        ("{ thoughtType: 'finding' }", json!(["2", "b:3"])),
        ("{ thoughtType: 'finding', branchId: '' }", json!(["2"])),
        ("{ thoughtType: 'reasoning', branchId: 'b' }", json!(["b:4"])),
        ("{ start: 3, end: 4 }", json!(["3", "4", "b:3", "b:4"])),
        ("{ start: 5 }", json!(["5"])),
        ("{ referencesThought: 1 }", json!(["2", "b:3"])),
        ("{ referencesThought: 2 }", json!(["b:3"])),
        ("{ revisionsOf: 2 }", json!(["2", "3", "4"])),
        ("{ revisionsOf: 4, end: 3 }", json!(["2", "3"])),
        ("{ revisionsOf: 3, branchId: 'b' }", json!(["b:3", "b:4"])),
        ("{ critiquesOf: 4 }", json!(["5"])),
        ("{ kind: 'revision', contains: 'AGAIN' }", json!(["4", "b:4"])),
        ("{ mark: 'H' }", json!(["2"])),
    ];
    let witmoot = Witmoot::new();
    run(
        &witmoot,
        r#"await forward({ content: "Not AWS1, S1x or @old:S1-S2" });
        await forward({ content: "S2|H|See S1.", thoughtType: "finding" });
        await branch({ branchId: "b", content: "见S1-S2", thoughtType: "finding" });
        await revision({ content: "side again" });
        await revision({ targetThoughtId: 2, content: "better" });
        await revision({ content: "better again" });
        await critique({ content: "still not again" });"#,
    );
    for (filter, expected) in queries {
        let code = format!(
            "return [names(await session.query({filter})),
                (await drain(session.query, {{ ...{filter}, limit: 1 }})).map((page) => names(page).join())];"
        );
        assert_eq!(run(&witmoot, &code), json!([expected, expected]), "{filter}");
    }
    let cases = [
        ("session.query({ start: 2, end: 1 })", "invalid-argument", "start"),
        ("session.query({ branchId: 'c' })", "not-found", "no branch"),
        ("session.get({ after: 'x' })", "invalid-argument", "after"),
        ("session.get({ limit: 0 })", "invalid-argument", "limit"),
        ("session.list({ limit: 1001 })", "invalid-argument", "1000"),
        ("session.search({ query: ' ' })", "invalid-argument", "query"),
        ("session.analyze({ sessionId: 'nope' })", "not-found", "nope"),
    ];
    check_refusals(&witmoot, "", &cases);
}

#[test]
fn pages_end_at_a_count_or_a_size_and_lose_nothing() {
    check(
        r#"for (let i = 0; i < 1100; i++) await forward({ content: "x" });
        const numbers = (await drain(session.get, {})).flatMap((page) => page.thoughts.map((it) => it.number));
        await session.start();
        for (let i = 0; i < 6; i++) await forward({ content: "x".repeat(262144) });
        for (let i = 0; i < 3; i++) await branch({ content: "x" });
        return [
            numbers.length, numbers.every((number, index) => number === index + 1),
            (await drain(session.get, {})).map((page) => page.thoughts.length),
            (await drain(session.branches, { limit: 2 })).map((page) => page.branches.map((it) => it.branchId)),
        ];"#,
        json!([1100, true, [4, 5], [["branch-1", "branch-2"], ["branch-3"]]]),
    );
}

#[test]
fn analysis_covers_branches() {
    check(
        r#"await session.start();
        const empty = await session.analyze();
        for (const content of ["one", "two", "three"]) await forward({ content });
        await revision({ content: "on the main chain" });
        await branch({ branchId: "a", content: "side" });
        const { id } = await revision({ content: "on a branch" });
        await branch({ branchId: "b", parentThoughtId: id, content: "deeper" });
        const apart = await session.analyze();
        await forward({ content: "back" });
        const { session: it, revisionCount, linearity, revisionRate, maxDepth, converged } = await session.analyze();
        return [empty.linearity, apart.converged, it.thoughtCount, it.mainThoughtCount, it.branchCount,
            { revisionCount, linearity, revisionRate, maxDepth, converged }];"#,
        json!([1, false, 8, 5, 2, {
            "revisionCount": 2, "linearity": 0.5, "revisionRate": 0.25, "maxDepth": 2, "converged": true,
        }]),
    );
}

#[test]
fn a_later_thought_adds_its_tags() {
    let script = "await tb.thought.forward({ content: 'One', sessionTags: ['early'] });
        await tb.thought.forward({ content: 'Two', sessionTags: ['late', 'early'] });
        (await tb.thought.session.list({ tags: ['late'] })).sessions[0].tags";
    assert_eq!(crate::harness::Witmoot::new().result(script), json!(["early", "late"]));
}
