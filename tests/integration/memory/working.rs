use serde_json::json;

use super::run;
use crate::harness::Witmoot;

#[test]
fn working_memory_is_recalled_with_its_task_until_it_is_promoted_or_cleared() {
    let script = r#"
        const key = { user: "u", task: "t" }, user = { user: "u" };
        const [id] = await keepAll(["Step keep", "Step drop"], { key, tier: "working" });
        await keep("Step other", { key: { user: "u", task: "other" }, tier: "working" });
        const hours = Math.round((Date.parse((await M.get({ id })).expiresAt) - Date.now()) / 3600e3);
        const before = [hours, (await recalled("step", { key })).sort(), await recalled("step", { key: user })];
        await M.promote({ id });
        const cleared = (await M.clear({ key })).ids.length, { tier, expiresAt } = await M.get({ id });
        const after = [cleared, tier, expiresAt, await recalled("step", { key }), await recalled("step", { key: user })];
        await M.promote({ key: { user: "u", task: "other" } });
        const { longTerm, working } = await M.stats({ key: user });
        return [before, after, longTerm, working];"#;
    let (before, after) =
        (json!([24, ["Step drop", "Step keep"], []]), json!([1, "long-term", null, ["Step keep"], ["Step keep"]]));
    assert_eq!(run(&Witmoot::new(), script), json!([before, after, 2, 0]));
}

#[test]
fn a_full_working_memory_drops_what_was_least_lately_stored() {
    let witmoot = Witmoot::new();
    witmoot.ok(&["plugin", "set", "memory", "working-entries", "3"]);
    let script = r#"
        const more = { key: { task: "t" }, tier: "working" }, ids = await keepAll(["one", "two", "three"], more);
        await keep("one", more);
        const { evicted } = await M.store({ value: "four", ...more });
        return [evicted.map((id) => ids.indexOf(id)), values(await M.list(more))];"#;
    assert_eq!(run(&witmoot, script), json!([[1], ["four", "three", "one"]]));
}

#[test]
fn a_context_has_the_tasks_working_memory_and_then_the_users_own() {
    let script = r#"
        const key = { user: "u", task: "t" };
        const general = await keep("Deploys need a review", { key: { user: "u" } });
        await keep("Deploys of another task", { key: { user: "u", task: "other" } });
        const note = await keep("Halfway through the list", { key, tier: "working" });
        return (await M.context({ query: "deploys", key })).ids.map((id) => [note, general].indexOf(id));"#;
    assert_eq!(run(&Witmoot::new(), script), json!([0, 1]));
}

#[test]
fn a_context_finds_a_promoted_memory_and_its_correction_from_any_task() {
    let script = r#"
        const key = { task: "first" };
        const [id] = await keepAll(["Deploys need a review", "Deploys are halfway"], { key, tier: "working" });
        await M.promote({ id });
        const next = async () => (await M.context({ query: "deploys", key: { task: "next" } })).ids.join();
        const before = [(await next()) === id, (await best("review", { key })).id === id];
        const correction = await M.supersede({ id, value: "Deploys need two reviews" });
        return [before, (await next()) === correction.id];"#;
    assert_eq!(run(&Witmoot::new(), script), json!([[true, true], true]));
}

#[test]
fn a_key_that_matches_nothing_for_want_of_a_user_says_so() {
    let script = r#"
        const key = { task: "t" }, whole = { user: "u", task: "t" };
        await keep("Halfway", { key: whole, tier: "working" });
        for (const operation of ["forget", "clear", "promote"]) {
            const { ids, note } = await M[operation]({ key });
            check(ids.length === 0 && /key.user/.test(note), operation, ids, note);
        }
        const { ids, note } = await M.clear({ key: whole });
        return [ids.length, note];"#;
    assert_eq!(run(&Witmoot::new(), script), json!([1, null]));
}
