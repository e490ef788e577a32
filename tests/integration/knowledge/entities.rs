use serde_json::json;

use super::{Agent, check};
use crate::harness::Witmoot;

#[test]
fn an_entity_is_named_by_reference_id_or_name() {
    check(
        r#"const made = await entity.create({ type: "技术 note", id: "src/a.rs:12", name: "批量读取", content: { z: 1, a: [null] } });
        const names = [{ id: made.ref }, { id: made.id }, { id: "批量读取" }, { id: "entity:技术 note:批量读取" }, { type: made.type, id: made.id }];
        const got = await Promise.all(names.map((name) => entity.get(name)));
        return [[...new Set(got.map((it) => it.ref))], JSON.stringify(got[0].content), made.author, made.visibility,
            (await entity.create({ type: "T" })).id.length];"#,
        json!([["entity:技术 note:src/a.rs:12"], r#"{"z":1,"a":[null]}"#, "ada", "public", 36]),
    );
}

#[test]
fn an_update_changes_only_what_it_names() {
    check(
        r#"await make("a", { name: "Old", label: "Label", content: { kept: false } });
        const show = ({ name, label, content, version }) => [name, label, content, version];
        return [
            show(await entity.update({ id: "a", name: "New", expectedVersion: 1 })),
            show(await entity.update({ id: "New", name: "New" })),
            show(await entity.update({ id: "a", content: "text", clear: ["label"] })),
            show(await entity.create({ type: "T", name: "New", label: "ignored", reuse: true })),
            await found("old"), await found("text"),
        ];"#,
        json!([
            ["New", "Label", {"kept": false}, 2], ["New", "Label", {"kept": false}, 2],
            ["New", null, "text", 3], ["New", null, "text", 3], "", "a",
        ]),
    );
}

#[test]
fn a_superseded_entity_steps_aside_until_the_relation_goes() {
    check(
        r#"await make("old new", { label: "Plan" });
        const listed = async (filter) => ids((await entity.list(filter)).entities);
        const { supersededBy } = await entity.supersede({ id: "old", by: "new", reason: "Cheaper" });
        await entity.supersede({ id: "old", by: "new" });
        const { relations } = await relation.list({ target: "old" });
        const during = [supersededBy, relations.map((it) => [it.type, it.properties]), await listed(), await found("plan"),
            await listed({ includeSuperseded: true }), await found("plan", { includeSuperseded: true })];
        await relation.delete({ id: relations[0].id });
        const undone = await listed();
        await entity.supersede({ id: "old", by: "new" });
        await entity.delete({ id: "new" });
        return [during, undone, (await entity.get({ id: "old" })).supersededAt];"#,
        json!([
            ["entity:T:new", [["SUPERSEDES", {"reason": "Cheaper"}]], "new", "new", "new old", "new old"],
            "new old",
            null,
        ]),
    );
}

#[test]
fn deleting_an_entity_takes_all_that_hangs_on_it() {
    check(
        r#"await make("a b", { observations: ["one", "two"] });
        await link("a>b b>a a>a b>b");
        await many(50, "knowledge.relation.create", (i) => ({ source: "a", target: "a", type: `R${i}` }));
        const deleted = await entity.delete({ id: "a" });
        await make("a");
        const { createdAt, updatedAt, ...totals } = await graph.stats();
        return [deleted, pairs(await relation.list()), (await entity.get({ id: "a" })).observations, await found("one"), totals];"#,
        json!([
            {"ref": "entity:T:a", "observationCount": 2, "relationCount": 53}, "b>b", [], "b",
            {"entityCount": 2, "observationCount": 2, "relationCount": 1,
             "entityTypes": [{"type": "T", "count": 2}], "relationTypes": [{"type": "R", "count": 1}]},
        ]),
    );
}

#[test]
fn observations_are_paged_newest_first_and_can_be_deleted() {
    check(
        r#"await make("a", { observations: ["first", "second"] });
        const third = await observation.add({ entityId: "a", content: "third", sourceSession: "s", createdBy: "me" });
        const contents = (pages) => pages.map((page) => page.observations.map((it) => it.content));
        const before = contents(await pages(entity.get, { id: "a", limit: 2 }));
        const { sourceSession, createdBy, author } = await observation.delete({ id: third.id });
        return [before, [sourceSession, createdBy, author], contents(await pages(observation.list, { entityId: "a", oldestFirst: true, limit: 1 })),
            await found("third")];"#,
        json!([[["third", "second"], ["first"]], ["s", "me", "ada"], [["first"], ["second"]], ""]),
    );
}

#[test]
fn lists_filter_and_page_across_types_and_audiences() {
    check(
        r#"const made = [];
        for (const [type, id, name, visibility] of [["A", "a", "Cache-Layer"], ["B", "b", "cache 缓存", "private"], ["A", "c"], ["C", "d"]]) {
            made.push(await entity.create({ type, id, name, visibility }));
            await new Promise((resume) => setTimeout(resume, 3));
        }
        const filters = [{ limit: 3 }, { types: ["A", "B", "A"], limit: 1 }, { visibilities: ["private"] }, { namePattern: "CACHE" },
            { namePattern: "c_che%layer" }, { namePattern: "缓" }, { namePattern: "d" },
            { createdAfter: made[0].createdAt, createdBefore: made[3].createdAt, limit: 1 }, { createdBefore: "2001-01-01" }];
        return Promise.all(filters.map(async (it) => (await pages(entity.list, it)).map((page) => ids(page.entities)).join("|")));"#,
        json!(["d c b|a", "c|b|a", "b", "b a", "a", "b", "d", "c|b", ""]),
    );
}

#[test]
fn a_page_of_large_entities_ends_early_and_loses_none() {
    check(
        r#"await many(9, "knowledge.entity.create", () => ({ type: "T", content: "word ".repeat(50000) }));
        const sizes = async (read, request, field) => (await pages(read, request)).map((page) => page[field].length);
        return [await sizes(entity.list, {}, "entities"), await sizes(K.search, { query: "word" }, "hits")];"#,
        json!([[5, 4], [5, 4]]),
    );
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    ada.run(
        r#"await make("a old"); await make("b", { name: "Bee" }); await make("mine", { visibility: "private" });
        await entity.create({ type: "U", id: "a" }); await entity.supersede({ id: "old", by: "b" });"#,
    );
    let (invalid, missing) = ("invalid-argument", "not-found");
    ada.is_refused(&[
        ("entity.create({ type: ' ' })", invalid, "type is empty"),
        ("entity.create({ type: 'a:b' })", invalid, "\"a:b\""),
        ("entity.create({ type: 'T'.repeat(201) })", invalid, "Shorten it to 200"),
        ("entity.create({ type: 'T', id: 'x\\ny' })", invalid, "one line"),
        ("entity.create({ type: 'T', id: 'problem:1' })", invalid, "reads as a reference"),
        ("entity.create({ type: 'T', name: '' })", invalid, "name is empty"),
        ("entity.create({ type: 'T', name: 'n'.repeat(801) })", invalid, "Shorten it to 800"),
        ("entity.create({ type: 'T', visibility: 'secret' })", invalid, "secret"),
        ("entity.create({ type: 'T', observations: ['fine', ' '] })", invalid, "content is empty"),
        ("entity.create({ type: 'T', observations: Array(1001).fill('x') })", invalid, "at most 1000"),
        ("entity.create({ type: 'T', content: 'x'.repeat(262144) })", invalid, "Shorten it to 262144"),
        ("entity.create({ type: 'T', content: JSON.parse('['.repeat(70) + ']'.repeat(70)) })", invalid, "64 deep"),
        (
            "entity.create({ type: 'T', content: JSON.parse('{\"a\":'.repeat(300) + 1 + '}'.repeat(300)) })",
            invalid,
            "64 deep",
        ),
        ("entity.create({ type: 'T', id: 'b' })", "conflict", "entity:T:b already exists"),
        ("entity.create({ type: 'T', name: 'Bee' })", "conflict", "entity:T:b already has the name"),
        ("entity.get({ id: 'nope' })", missing, "\"nope\""),
        ("entity.get({ id: 'x'.repeat(100000) })", missing, "xxx…"),
        ("entity.get({ id: 'b', type: 'U' })", missing, "\"b\" of the type \"U\""),
        ("entity.get({ id: 'a' })", invalid, "entity:T:a or entity:U:a"),
        ("entity.get({ id: 'thought:1' })", invalid, "not an entity"),
        ("entity.update({ id: 'b', label: '' })", invalid, "label is empty"),
        ("entity.update({ id: 'old', name: 'Bee' })", "conflict", "already has the name"),
        ("entity.update({ id: 'b', label: 'x', expectedVersion: 7 })", "conflict", "version 1, not 7"),
        ("entity.supersede({ id: 'b', by: 'b' })", invalid, "itself"),
        ("entity.supersede({ id: 'b', by: 'old' })", "conflict", "entity:T:old is itself superseded"),
        ("entity.supersede({ id: 'old', by: 'entity:T:a' })", "conflict", "superseded already"),
        ("entity.supersede({ id: 'b', by: 'mine' })", "conflict", "public first"),
        ("entity.delete({ id: 'nope' })", missing, "\"nope\""),
        ("entity.list({ limit: 1001 })", invalid, "from 1 to 1000"),
        ("entity.list({ after: 'page 2' })", invalid, "`next`"),
        ("entity.list({ createdAfter: 'yesterday' })", invalid, "\"yesterday\""),
        ("entity.list({ createdAfter: '2030-01-31T09:14:00+050101' })", invalid, "+050101"),
        ("entity.list({ createdAfter: '2030-01-31T09:14:00+05:99' })", invalid, "+05:99"),
        ("observation.add({ entityId: 'nope', content: 'x' })", missing, "\"nope\""),
        ("observation.add({ entityId: 'b', content: '' })", invalid, "empty"),
        ("observation.delete({ id: 'nope' })", missing, "\"nope\""),
        ("observation.delete({ id: '' })", missing, "\"\""),
    ]);
    Agent { role: "reader", ..ada }.is_refused(&[("entity.create({ type: 'T' })", "denied", "role")]);
}

#[test]
fn an_entity_with_too_much_on_it_can_be_deleted_once_it_has_less() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    ada.run(
        r#"for (let part = 0; part < 20; part++) {
            const observations = Array.from({ length: 1000 }, (_, i) => ({ id: `${part}-${i}`, content: "x", createdAt: "2030-01-31" }));
            await entity.merge({ type: "T", id: "a", observations });
        }
        await make("b"); await link("a>b");"#,
    );
    ada.is_refused(&[("entity.delete({ id: 'a' })", "conflict", "More than 20000")]);
    assert_eq!(
        ada.run("await entity.delete({ id: 'b' }); return (await entity.delete({ id: 'a' })).observationCount;"),
        20_000
    );
}
