use serde_json::json;

use super::{assert_refused, run};
use crate::harness::Witmoot;

#[test]
fn a_memory_keeps_what_it_was_given() {
    let witmoot = Witmoot::new();
    let store = r#"return keep("Tea,\0 no sugar", { key: { user: "u", session: 7 }, query: "Drinks", tags: ["food"], at: "1969-07-20T20:17+02:00" })"#;
    let id = run(&witmoot, store);
    let got = run(
        &witmoot,
        &format!(
            "const m = await M.get({{ id: {id} }}); return [m.value, m.key.session, m.query, m.tags, m.at, m.state]"
        ),
    );
    assert_eq!(got, json!(["Tea,\0 no sugar", "7", "Drinks", ["food"], "1969-07-20T20:17+02:00", "active"]));
}

#[test]
fn thousands_are_stored_at_once_and_listed_in_order() {
    let script = r#"
        const texts = Array.from({ length: 2000 }, (_, i) => `Parcel ${i} went to depot d${i * 7}`);
        const ids = await keepAll(texts, { key: { user: "u", session: "s" } });
        const listed = [];
        for (let after; after !== null; ) {
            const page = await M.list({ key: { user: "u" }, limit: 700, after });
            listed.unshift(...page.memories.reverse());
            after = page.next;
        }
        check(listed.length === 2000 && listed.every((it, i) => it.id === ids[i] && it.value === texts[i]), listed.length);
        return [(await M.stats({})).total, (await best("parcel 1234", { key: { user: "u" } })).value];"#;
    let witmoot = Witmoot::new().with("WITMOOT_LIMIT_WRITE_TIME", "2m").with("WITMOOT_LIMIT_TIME", "5m");
    assert_eq!(run(&witmoot, script), json!([2000, "Parcel 1234 went to depot d8638"]));
}

#[test]
fn exact_duplicates_merge_under_one_key_only() {
    let script = r#"
        const key = { user: "u" }, id = await keep("Likes tea", { key, tags: ["a"], query: "drinks" });
        const again = await M.store({ key, value: " Likes tea\n", tags: ["b"], query: "breakfast" });
        const many = await M.storeMany({ items: [{ key, value: "Likes tea" }, { key, value: "New" }, { key, value: "New" }] });
        const apart = [{ key: { user: "v" } }, { key: { user: "u", session: "s" } }, { key, at: "2020-01-01" }];
        for (const more of apart) check((await keep("Likes tea", more)) !== id, more);
        const { tags, query } = await M.get({ id });
        return [again.id === id, again.merged, many.ids[0] === id, many.ids[1] === many.ids[2], many.merged, tags, query];"#;
    assert_eq!(run(&Witmoot::new(), script), json!([true, true, true, true, 2, ["a", "b"], "drinks\nbreakfast"]));
}

#[test]
fn near_duplicates_are_kept_and_flagged() {
    let script = r#"
        const key = { user: "u" }, [english, chinese] = await keepAll(["The staging deploy runs every Friday at noon", "用户喜欢在早上喝一杯黑咖啡"], { key });
        const flag = async (value, key) => (await M.store({ value, key })).nearDuplicateOf;
        const many = await M.storeMany({ items: [{ value: "Backups go to the cold bucket" }, { value: "backups go to a cold bucket!" }] });
        return [
            (await flag("The staging deploy runs every Monday at noon", key)) === english,
            (await flag("用户喜欢在早上喝一杯黑咖啡。", key)) === chinese,
            many.nearDuplicates.length === 1 && many.nearDuplicates[0].of === many.ids[0],
            await flag("The staging database is small", key),
            await flag("The staging deploy runs every Friday at noon.", { user: "v" }),
        ];"#;
    assert_eq!(run(&Witmoot::new(), script), json!([true, true, true, null, null]));
}

#[test]
fn bad_input_is_refused_and_stores_nothing() {
    let witmoot = Witmoot::new();
    assert_refused(
        &witmoot,
        &[
            (r#"keep(" \n")"#, &["invalid-argument", "value is empty"]),
            (r#"keep("x".repeat(70000))"#, &["value takes 70000 bytes", "65536"]),
            (r#"keep("x", { at: "last Tuesday" })"#, &["at is \"last Tuesday\"", "ISO 8601"]),
            (r#"keep("x", { at: "2023-02-30" })"#, &["ISO 8601"]),
            (r#"keep("x", { at: "2023-05" })"#, &["year, month and day"]),
            (r#"keep("x", { key: { user: "" } })"#, &["key.user is empty"]),
            (r#"keep("x", { tier: "working" })"#, &["key.task"]),
            (r#"keep("x", { ttlSeconds: -1 })"#, &["ttlSeconds is -1"]),
            (r#"keep("x", { ttlSeconds: 1, expiresAt: "2999-01-01" })"#, &["not both"]),
            (r#"keep("x", { links: ["Acme"] })"#, &["entity:TYPE:ID"]),
            (r#"keep("x", { tags: Array.from({ length: 65 }, (_, i) => `t${i}`) })"#, &["more than 64 tags"]),
            (r#"keepAll(["good", ""])"#, &["items[1]: value is empty", "None of the items"]),
            (r#"keepAll(Array(10001).fill("x"))"#, &["10001", "at most"]),
            (r#"recalled("")"#, &["query is empty"]),
            (r#"recalled("x", { limit: 0 })"#, &["limit is 0"]),
            (r#"recalled("x", { minScore: 2 })"#, &["minScore is 2"]),
            (r#"recalled("x", { now: "soon" })"#, &["now is \"soon\""]),
            (r#"M.get({ id: "x".repeat(9000) })"#, &["not-found", "memory.list"]),
            (r#"M.list({ after: "x" })"#, &["`next`"]),
            ("M.forget({ key: {} })", &["Say what to forget"]),
        ],
    );
    assert_eq!(run(&witmoot, "return values(await M.list({}))"), json!([]));

    witmoot.ok(&["plugin", "set", "memory", "recency-weight", "lots"]);
    assert_refused(&witmoot, &[(r#"recalled("x")"#, &["recency-weight is \"lots\"", "witmoot plugin set memory"])]);
}
