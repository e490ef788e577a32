use serde_json::json;

use super::{Agent, check};
use crate::harness::Witmoot;

#[test]
fn relations_are_listed_by_either_end_and_by_type() {
    check(
        r#"await make("a b c"); await link("a>b b>c a>a"); await link("c>a a>b", "rdf:type");
        const filters = [{ limit: 3 }, { source: "a" }, { target: "a" }, { node: "a", limit: 2 }, { source: "a", target: "b" },
            { type: "rdf:type" }, { source: "a", type: "R" }, { source: "a", node: "b" }];
        return Promise.all(filters.map(async (filter) => (await pages(relation.list, filter)).map(pairs).join("|")));"#,
        json!([
            "a>b b>c a>a|c>a a>b",
            "a>b a>a a>b",
            "a>a c>a",
            "a>b a>a|c>a a>b",
            "a>b a>b",
            "c>a a>b",
            "a>b a>a",
            "a>b a>b"
        ]),
    );
}

#[test]
fn repeating_a_relation_adds_one_only_if_its_properties_differ() {
    check(
        r#"await make("a b");
        const create = async (properties) => (await relation.create({ source: "a", target: "entity:T:b", type: "R", properties })).id;
        const made = [await create(), await create({}), await create({ x: 1, y: 2 }), await create({ y: 2, x: 1 })];
        return [made.map((id) => made.indexOf(id)), (await relation.get({ id: made[2] })).properties, (await graph.stats()).relationCount];"#,
        json!([[0, 0, 2, 2], {"x": 1, "y": 2}, 2]),
    );
}

#[test]
fn a_thought_is_an_end_by_its_id_or_number() {
    check(
        r#"await make("a");
        const first = await tb.thought.forward({ content: "One." });
        const aside = await tb.thought.branch({ content: "Two.", branchId: "x:y/z" });
        const targets = [];
        for (const name of [1, first.id, aside.id]) {
            targets.push((await relation.create({ source: "a", target: `thought:${name}`, type: "FROM" })).target);
        }
        const { nodes } = await graph.traverse({ start: "thought:1" });
        return [targets.map((it) => it.replace(first.sessionId, "S")), nodes.map((node) => node.kind)];"#,
        json!([["thought:S:1", "thought:S:1", "thought:S:x:y/z:2"], ["thought", "entity", "thought"]]),
    );
}

#[test]
fn the_hubs_problems_and_proposals_are_ends() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    let walked = ada.run(
        r#"await make("a");
        const problem = await tb.hub.problem.create({ title: "Slow export" });
        const proposal = await tb.hub.proposal.create({ problemId: problem.id, summary: "Batch it" });
        const [source, target] = [`problem:${problem.id}`, `proposal:${proposal.id}`];
        await link(`${source}>a a>${target}`);
        const { nodes } = await graph.shortestPath({ source, target, direction: "outgoing" });
        return [nodes.map((node) => node.kind), nodes[0].id === problem.id, (await relation.list({ source })).relations[0].target];"#,
    );
    assert_eq!(walked, json!([["problem", "entity", "proposal"], true, "entity:T:a"]));
    ada.is_refused(&[
        ("link('problem:nope>a')", "not-found", "\"problem:nope\""),
        ("link('a>proposal:nope')", "not-found", "\"proposal:nope\""),
        ("relation.list({ source: 'problem:nope' })", "not-found", "\"problem:nope\""),
    ]);
}

#[test]
fn an_unknown_end_is_named_and_nothing_is_written() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    ada.run("await make('a'); await tb.thought.forward({ content: 'One.' });");
    ada.is_refused(&[
        ("link('a>entity:T:nope')", "not-found", "\"entity:T:nope\""),
        ("link('task:7>a')", "not-found", "\"task:7\""),
        ("link('a>thought:2')", "not-found", "\"thought:2\""),
        ("link('a>thought:nope')", "not-found", "\"thought:nope\""),
        ("link('a>thought:nope:1')", "not-found", "\"thought:nope:1\""),
        ("link('a>a', '')", "invalid-argument", "type is empty"),
        ("relation.list({ target: 'nope' })", "not-found", "\"nope\""),
        ("relation.get({ id: 'nope' })", "not-found", "\"nope\""),
        ("relation.delete({ id: 'nope' })", "not-found", "\"nope\""),
        ("graph.traverse({ start: 'nope' })", "not-found", "\"nope\""),
        ("graph.traverse({ start: 'a', maxNodes: 0 })", "invalid-argument", "maxNodes is 0"),
        ("graph.traverse({ start: 'a', direction: 'up' })", "invalid-argument", "up"),
        ("graph.shortestPath({ source: 'a', target: 'nope' })", "not-found", "\"nope\""),
    ]);
}
