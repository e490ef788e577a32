use serde_json::json;

use super::{assert_refused, run};
use crate::harness::Witmoot;

#[test]
fn invalidated_and_archived_memories_are_not_recalled_until_restored() {
    let script = r#"
        const key = { session: "s" }, [wrong, old] = await keepAll(["Port is 80", "Port was 70", "Port is 90"], { key });
        const { state, reason } = await M.invalidate({ id: wrong, reason: "A typo" });
        await M.archive({ id: old });
        const { total, archived, invalidated } = await M.stats({});
        const seen = [await recalled("port"), (await recalled("port", { includeArchived: true })).sort()];
        const listed = values(await M.list({ state: "invalidated" }));
        for (const id of [wrong, old]) await M.restore({ id });
        return [state, reason, [total, archived, invalidated], seen, listed, (await recalled("port")).length];"#;
    let seen = json!([["Port is 90"], ["Port is 90", "Port was 70"]]);
    assert_eq!(run(&Witmoot::new(), script), json!(["invalidated", "A typo", [1, 1, 1], seen, ["Port is 80"], 3]));
}

#[test]
fn a_correction_takes_the_place_of_the_old_memory() {
    let witmoot = Witmoot::new();
    let script = r#"
        const key = { user: "u" }, id = await keep("Lives in Rome", { key, tags: ["home"] });
        await outcome(M.supersede({ id, value: "" }));
        const untouched = (await M.get({ id })).state;
        const next = await M.supersede({ id, value: "Lives in Oslo", reason: "Moved" }), old = await M.get({ id });
        check(next.supersedes === id && old.supersededBy === next.id, next, old);
        return [id, untouched, old.state, next.tags, await recalled("lives", { key })];"#;
    let result = run(&witmoot, script);
    assert_eq!(result, json!([result[0], "active", "superseded", ["home"], ["Lives in Oslo"]]));
    assert_refused(
        &witmoot,
        &[
            (&format!("M.supersede({{ id: {}, value: 'x' }})", result[0]), &["conflict", "superseded already"]),
            (&format!("M.archive({{ id: {} }})", result[0]), &["conflict", "Restore it first"]),
        ],
    );
}

#[test]
fn a_memory_expires_without_any_write() {
    let script = r#"
        await keep("Code is lasting", { ttlSeconds: 3600 });
        await keep("Code is past", { expiresAt: "2001-01-01" });
        const id = await keep("Code is brief", { ttlSeconds: 0.2 });
        await until(async () => (await M.get({ id })).state === "expired");
        const look = async () => {
            const { total, expired } = await M.stats({});
            return [await recalled("code"), values(await M.list({})), values(await M.list({ state: "expired" })), total, expired];
        };
        const before = await look(), { expired } = await M.sweep({});
        check(JSON.stringify(before) === JSON.stringify(await look()), before);
        return [before, expired, (await keep("Code is brief")) === id];"#;
    let before = json!([["Code is lasting"], ["Code is lasting"], ["Code is brief", "Code is past"], 1, 2]);
    assert_eq!(run(&Witmoot::new(), script), json!([before, 1, false]));
}

#[test]
fn stores_archive_what_has_gone_unrecalled_a_few_at_a_time() {
    let witmoot = Witmoot::new();
    run(&witmoot, "await keepAll(Array.from({ length: 20 }, (_, i) => `Idle n${i}`))");
    assert_eq!(run(&witmoot, r#"await keep("One"); return (await M.stats({})).archived"#), 0);
    witmoot.ok(&["plugin", "set", "memory", "archive-after-days", "0.000000001"]);
    let script =
        r#"await keep("Two"); return [(await M.stats({})).archived, await M.sweep({}), await recalled("idle")]"#;
    assert_eq!(run(&witmoot, script), json!([8, { "archived": 14, "expired": 0, "more": false }, []]));
}

#[test]
fn a_recall_keeps_a_memory_from_the_archive() {
    let script = r#"
        await keepAll(["Wanted", "Neglected"]);
        const stored = Date.now();
        await until(() => Date.now() > stored + 50);
        const between = Date.now();
        await until(() => Date.now() > between + 3000);
        await recalled("wanted");
        await M.sweep({ idleDays: (Date.now() - between - 1000) / 86400e3 });
        return values(await M.list({}));"#;
    assert_eq!(run(&Witmoot::new(), script), json!(["Wanted"]));
}
