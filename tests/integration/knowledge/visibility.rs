use serde_json::json;

use super::Agent;
use crate::harness::Witmoot;

/// All that a caller can learn from the graph.
const VIEW: &str = r#"
    const { updatedAt, ...totals } = await graph.stats();
    return [
        totals, await pages(entity.list, { limit: 1, includeSuperseded: true }), await entity.list({ types: ["T"], namePattern: "zanzibar" }),
        await pages(K.search, { query: "zanzibar", limit: 1 }), await K.search({ query: "overflow zanzibar", anyWord: true }),
        await pages(relation.list, { limit: 1 }), await relation.list({ node: "a" }), await relation.list({ type: "R" }),
        await graph.traverse({ start: "a", maxNodes: 1 }), await graph.shortestPath({ source: "a", target: "b" }),
        await pages(K.export, { limit: 1 }), await K.export({ format: "mermaid" }), await K.export({ start: "a" }),
        await K.listEntities(), await K.queryGraph({ start_entity_id: "a" }),
        await outcome(entity.get({ id: "hidden" })), await outcome(entity.get({ id: "entity:T:Zanzibar" })),
        await outcome(observation.list({ entityId: "hidden" })), await outcome(relation.list({ source: "hidden" })),
        await outcome(graph.traverse({ start: "hidden" })),
    ];
"#;

const HIDE: &str = r#"
    await make("hidden", { name: "Zanzibar", visibility, observations: [...Array(32).fill("zanzibar"), "overflow"] });
    await link("a>hidden hidden>b hidden>hidden");
"#;

#[test]
fn a_private_entity_changes_nothing_that_another_identity_can_read() {
    for visibility in ["private", "agent-private", "user-private"] {
        let witmoot = Witmoot::new();
        let (ada, bob) = (Agent::new(&witmoot, "ada"), Agent::new(&witmoot, "bob"));
        ada.run("await make('a b');");
        let before = bob.run(VIEW);
        ada.run(&format!("const visibility = '{visibility}'; {HIDE}"));
        assert_eq!(bob.run(VIEW), before);
        assert_eq!(Agent { role: "operator", ..bob }.run(VIEW), before);
        let own = ada.run(
            "return [await found('overflow'), ids((await graph.shortestPath({ source: 'a', target: 'b' })).nodes)];",
        );
        assert_eq!(own, json!(["hidden", "a hidden b"]));
        let timeline = witmoot.ok(&["timeline"]).to_lowercase();
        assert!(timeline.contains("a private entity") && !timeline.contains("zanzibar"), "{timeline}");
    }
}

#[test]
fn changing_visibility_takes_observations_and_relations_along() {
    let witmoot = Witmoot::new();
    let (ada, bob) = (Agent::new(&witmoot, "ada"), Agent::new(&witmoot, "bob"));
    let counts = "const it = await graph.stats(); return [it.entityCount, it.observationCount, it.relationCount];";
    let set = |visibility| ada.run(&format!("await entity.update({{ id: 'hidden', visibility: '{visibility}' }});"));
    ada.run("await make('a b');");
    let before = bob.run(VIEW);
    ada.run(&format!("const visibility = 'team-private'; {HIDE}"));
    ada.run(
        "await many(60, 'knowledge.relation.create', (i) => ({ source: 'hidden', target: 'hidden', type: `R${i}` }));",
    );
    assert_eq!(bob.run(counts), json!([3, 33, 63]));
    bob.is_refused(&[("entity.update({ id: 'hidden', visibility: 'private' })", "denied", "\"ada\"")]);

    set("private");
    assert_eq!(bob.run(VIEW), before);
    assert_eq!(ada.run(counts), json!([3, 33, 63]));

    set("public");
    bob.run("await make('own', { visibility: 'private' }); await link('own>hidden');");
    set("private");
    assert_eq!([ada.run(counts), bob.run(counts)], [json!([3, 33, 63]), json!([3, 0, 0])]);
    set("public");
    assert_eq!(bob.run("return pairs(await relation.list({ source: 'own' }));"), "own>hidden");
    assert_eq!(ada.run("return (await entity.delete({ id: 'hidden' })).relationCount;"), 63);
    assert_eq!(bob.run(counts), json!([3, 0, 0]));
}

#[test]
fn nobody_else_can_write_to_a_private_entity_or_probe_its_name() {
    let witmoot = Witmoot::new();
    let (ada, bob) = (Agent::new(&witmoot, "ada"), Agent::new(&witmoot, "bob"));
    let inner = ada.run(&format!(
        r#"await make("a b"); await make("open", {{ name: "Open" }}); const visibility = "private"; {HIDE}
        return [(await entity.get({{ id: "hidden" }})).observations[0].id, (await relation.list()).relations[0].id];"#
    ));
    let id_is_taken = "conflict: The id \"hidden\" is not free in the type \"T\". Choose another, or leave it out.";
    bob.is_refused(&[
        ("entity.update({ id: 'hidden', label: 'x' })", "not-found", "hidden"),
        ("entity.delete({ id: 'hidden' })", "not-found", "hidden"),
        ("entity.supersede({ id: 'hidden', by: 'a' })", "not-found", "hidden"),
        ("observation.add({ entityId: 'hidden', content: 'x' })", "not-found", "hidden"),
        (&format!("observation.delete({{ id: {} }})", inner[0]), "not-found", "no observation"),
        (&format!("relation.get({{ id: {} }})", inner[1]), "not-found", "no relation"),
        (&format!("relation.delete({{ id: {} }})", inner[1]), "not-found", "no relation"),
        ("link('a>hidden')", "not-found", "hidden"),
        ("shared.copy({ id: 'hidden' })", "not-found", "hidden"),
        ("entity.create({ type: 'T', id: 'hidden', reuse: true })", id_is_taken, ""),
        ("entity.merge({ type: 'T', id: 'hidden', replace: true })", id_is_taken, ""),
        ("entity.create({ type: 'T', name: 'Open', visibility: 'private', reuse: true })", "conflict", "is public"),
    ]);
    assert_eq!(
        bob.run("return (await entity.create({ type: 'T', id: 'his', name: 'Zanzibar', reuse: true })).id;"),
        "his"
    );
    assert_eq!(ada.run("return (await entity.create({ type: 'T', name: 'Zanzibar', reuse: true })).id;"), "hidden");
    ada.is_refused(&[("entity.update({ id: 'hidden', visibility: 'public' })", "conflict", "entity:T:his")]);
}

#[test]
fn a_successor_that_turns_private_is_not_named() {
    let witmoot = Witmoot::new();
    let successor = "return (await entity.get({ id: 'old' })).supersededBy;";
    let seen = Agent::new(&witmoot, "ada").run(&format!(
        "await make('old new'); await entity.supersede({{ id: 'old', by: 'new' }});
        await entity.update({{ id: 'new', visibility: 'private' }}); {successor}"
    ));
    assert_eq!([seen, Agent::new(&witmoot, "bob").run(successor)], [json!("entity:T:new"), json!(null)]);
}
