use serde_json::json;

use super::Agent;
use crate::harness::Witmoot;

#[test]
fn an_entity_travels_between_one_identitys_projects() {
    let witmoot = Witmoot::new();
    let here = Agent::new(&witmoot, "ada");
    let there = Agent { project: "other", ..here };
    let show = "const show = ({ created, observationsAdded }) => [created, observationsAdded];";
    let original = here.run(
        r#"await make("a", { name: "Batching", content: { rows: 500 }, observations: ["Halved the time", "Needs an index"] });
        await shared.copy({ id: "Batching" });
        return entity.get({ id: "a" });"#,
    );
    let visited = there.run(&format!(
        r#"{show} const before = [await found("halved"), (await shared.search({{ query: "halved" }})).hits[0].entity.ref,
            ids((await shared.list()).entities)];
        const copied = show(await shared.copyBack({{ id: "a" }})), copy = await entity.get({{ id: "a" }});
        await observation.add({{ entityId: "a", content: "Works here too" }});
        return [before, copied, copy.content, copy.observations, show(await shared.copy({{ id: "a" }}))];"#
    ));
    assert_eq!(
        visited,
        json!([["", "entity:T:a", "a"], [true, 2], {"rows": 500}, original["observations"], [false, 1]])
    );
    let returned = here.run(&format!(
        r#"{show} return [show(await shared.copyBack({{ id: "a" }})), show(await shared.copyBack({{ id: "a" }})),
            (await shared.delete({{ id: "a" }})).observationCount, await found("works"), (await graph.stats()).observationCount];"#
    ));
    assert_eq!(returned, json!([[false, 1], [false, 0], 3, "a", 3]));
    there.is_refused(&[("shared.get({ id: 'a' })", "not-found", "shared graph")]);
}

#[test]
fn another_identity_has_another_shared_graph() {
    let witmoot = Witmoot::new();
    let (ada, bob) = (Agent::new(&witmoot, "ada"), Agent::new(&witmoot, "bob"));
    ada.run("await make('a', { visibility: 'team-private' }); await shared.copy({ id: 'a' });");
    let listed = "return ids((await shared.list()).entities);";
    assert_eq!([Agent { role: "reader", ..ada }.run(listed), bob.run(listed)], ["a", ""]);
    bob.is_refused(&[
        ("shared.copyBack({ id: 'a' })", "not-found", "\"a\""),
        ("shared.copy({ id: 'a' })", "denied", "team-private"),
    ]);
}

#[test]
fn a_copy_overwrites_or_exposes_nothing_unasked() {
    let witmoot = Witmoot::new();
    let here = Agent::new(&witmoot, "ada");
    let there = Agent { project: "other", ..here };
    here.run(
        r#"await make("a", { name: "A", label: "Ours", observations: ["x"] }); await make("b", { visibility: "private" });
        await make("c", { visibility: "private" });
        for (const id of "abc") await shared.copy({ id });"#,
    );
    there.run("await make('namesake', { name: 'A', label: 'Theirs' }); await make('b');");
    there.is_refused(&[
        ("shared.copyBack({ id: 'a' })", "conflict", "replace: true"),
        ("shared.copyBack({ id: 'b', replace: false })", "conflict", "is public"),
    ]);
    let copied = there.run(
        r#"const back = async (request) => {
            const { entity: { id, label, visibility }, observationsAdded } = await shared.copyBack(request);
            return [id, label, visibility, observationsAdded];
        };
        return [await back({ id: "a", replace: false }), await back({ id: "a", replace: true }),
            await back({ id: "b", replace: true }), await back({ id: "c", visibility: "public" })];"#,
    );
    let expected = json!([
        ["namesake", "Theirs", "public", 1],
        ["namesake", "Ours", "public", 0],
        ["b", null, "private", 0],
        ["c", null, "public", 0],
    ]);
    assert_eq!(copied, expected);
}

#[test]
fn every_page_of_observations_is_copied() {
    let copied = Agent::new(&Witmoot::new(), "ada").run(
        r#"await make("a", { observations: Array.from({ length: 1000 }, (_, i) => `Fact ${i}`) });
        await many(200, "knowledge.observation.add", (i) => ({ entityId: "a", content: `${i} ${"long ".repeat(2000)}` }));
        const { observationsAdded } = await shared.copy({ id: "a" });
        const all = async (read) => (await pages(read, { id: "a", limit: 1000 })).flatMap((page) => ids(page.observations).split(" "));
        return [observationsAdded, (await all(shared.get)).join() === (await all(entity.get)).join()];"#,
    );
    assert_eq!(copied, json!([1200, true]));
}
