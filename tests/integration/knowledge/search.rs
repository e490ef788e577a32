use serde_json::json;

use super::{Agent, check};
use crate::harness::Witmoot;

#[test]
fn every_part_of_an_entity_is_searched_in_any_language() {
    check(
        r#"await entity.create({ type: "Technique", id: "batched-reads", content: { deep: [{ suits: "Exports" }], rows: 500 } });
        await entity.create({ type: "Person", id: "p", name: "Alice Müller", label: "Reviewer", observations: ["Likes coffee", "不要把个人数据写入日志"] });
        const queries = ["batching", "export", "500", "technique", "muller", "reviewers", "个人数据", "alice coffee", "coffee 日志",
            "coffee exports", 'coffee" OR (NEAR*', "deep", "???"];
        return [await Promise.all(queries.map((query) => found(query))), (await found("coffee exports", { anyWord: true })).split(" ").sort(),
            (await K.search({ query: "alice coffees" })).hits[0].excerpts, await found("???", { types: ["Person"] })];"#,
        json!([
            [
                "batched-reads",
                "batched-reads",
                "batched-reads",
                "batched-reads",
                "p",
                "p",
                "p",
                "p",
                "p",
                "",
                "",
                "",
                ""
            ],
            ["batched-reads", "p"],
            ["Likes coffee"],
            "",
        ]),
    );
}

#[test]
fn a_name_outranks_a_mention() {
    check(
        r#"const chatter = Array.from({ length: 40 }, (_, i) => `An unrelated remark, the ${i}th of a long series`);
        await make("exact", { name: "redis", observations: chatter });
        await make("named", { label: "The Redis cluster", observations: chatter });
        await make("mention", { observations: ["Redis, redis"] });
        await make("late", { observations: [...chatter, "Moved to Redis"] });
        await make("other");
        return (await K.search({ query: "redis" })).hits.map((hit) => [hit.entity.id, hit.excerpts]);"#,
        json!([["exact", []], ["named", []], ["mention", ["Redis, redis"]], ["late", ["Moved to Redis"]]]),
    );
}

#[test]
fn pages_give_each_match_once_however_many_are_filtered_out() {
    let witmoot = Witmoot::new();
    let (ada, bob) = (Agent::new(&witmoot, "ada"), Agent::new(&witmoot, "bob"));
    ada.run("await many(130, 'knowledge.entity.create', (i) => ({ type: i % 10 ? 'A' : 'B', observations: ['a common word', 'common'] }));");
    bob.run(
        "await many(1100, 'knowledge.entity.create', () => ({ type: 'B', label: 'common', visibility: 'private' }));",
    );
    let counted = ada.run(
        r#"const count = async (request) => {
            const hits = (await pages(K.search, { query: "common", ...request })).map((page) => page.hits);
            return [hits.map((page) => page.length), new Set(hits.flat().map((hit) => hit.entity.ref)).size];
        };
        return [await count({ limit: 60 }), await count({ types: ["B"] }), await count({ types: ["B", "C"], anyWord: true, limit: 13 })];"#,
    );
    assert_eq!(counted, json!([[[60, 60, 10], 130], [[10, 3], 13], [[13], 13]]));
    ada.is_refused(&[
        ("K.search({ query: ' ' })", "invalid-argument", "query is empty"),
        ("K.search({ query: 'x', after: 'more' })", "invalid-argument", "`next`"),
    ]);
}

#[test]
fn a_search_says_when_it_gave_up() {
    check(
        r#"for (let i = 0; i < 11; i++) await many(500, "knowledge.entity.create", () => ({ type: "A", label: "common" }));
        const { hits, truncated } = await K.search({ query: "common", types: ["B", "C"] });
        return [hits, truncated, (await K.search({ query: "common" })).truncated];"#,
        json!([[], true, false]),
    );
}
