use serde_json::json;

use super::{Agent, check};
use crate::harness::Witmoot;

const CREATE: &str = r#"
    const create = async (name, type = "Concept", more) => (await K.createEntity({ name, type, label: name.toUpperCase(), ...more })).id;
    const names = ({ entities }) => entities.map((it) => it.name).join(" ");
"#;

#[test]
fn an_entity_reads_back_in_thoughtboxs_shape() {
    check(
        &format!(
            r#"{CREATE} const id = await create("cache", "Custom", {{ properties: {{ ttl: 300 }}, created_by: "me", visibility: "agent-private", stray: 1 }});
            await K.addObservation({{ entity_id: id, content: "old" }});
            await K.addObservation({{ entity_id: id, content: "new", source_session: "s", added_by: "you" }});
            const forms = [await K.getEntity(id), await K.getEntity({{ entityId: id }}), await K.getEntity({{ entity_id: id }})];
            const plain = JSON.stringify(forms[0]).replaceAll(id, "ID").replace(/[\da-f-]{{36}}/g, "id").replace(/\d{{4}}-[^"]*Z/g, "time");
            return [JSON.parse(plain), new Set(forms.map((it) => JSON.stringify(it))).size, (await create("cache", "Custom")) === id];"#
        ),
        json!([
            {
                "id": "ID", "name": "cache", "type": "Custom", "label": "CACHE", "properties": {"ttl": 300},
                "created_at": "time", "updated_at": "time", "created_by": "me", "visibility": "agent-private",
                "valid_from": "time", "access_count": 0, "last_accessed_at": "time", "importance_score": 0.5,
                "observations": [
                    {"id": "id", "entity_id": "ID", "content": "new", "source_session": "s", "added_by": "you",
                     "added_at": "time", "valid_from": "time"},
                    {"id": "id", "entity_id": "ID", "content": "old", "added_at": "time", "valid_from": "time"},
                ],
            },
            1,
            true,
        ]),
    );
}

#[test]
fn lists_and_observations_have_no_pages() {
    check(
        &format!(
            r#"{CREATE} await many(1001, "knowledge.entity.create", (i) => ({{ type: "Bulk", id: `n${{i}}` }}));
            await many(1001, "knowledge.observation.add", () => ({{ entityId: "n0", content: "x" }}));
            await create("a"); await create("b", "Decision", {{ visibility: "team-private" }}); await create("ab");
            const filters = [{{ limit: 2 }}, {{ limit: 2, offset: 2 }}, {{ offset: 1002 }}, {{ types: ["Concept"] }}, {{ name_pattern: "B" }},
                {{ visibility: ["team-private"] }}, {{ created_after: "2999-01-01T00:00:00Z" }}, {{ created_before: new Date(0) }}];
            return [await Promise.all(filters.map((filter) => K.listEntities(filter).then(names))), (await K.listEntities()).count,
                (await K.getEntity("n0")).observations.length];"#
        ),
        json!([["ab b", "a n1000", "n1 n0", "ab a", "ab b", "b", "", ""], 1004, 1001]),
    );
}

#[test]
fn a_query_reaches_as_deep_as_it_is_asked() {
    check(
        &format!(
            r#"{CREATE} const empty = (await K.stats()).avg_observations_per_entity;
            const [a, b, c, z] = [await create("a"), await create("b"), await create("c"), await create("z", "Agent")];
            for (const [from_id, to_id, relation_type] of [[a, b, "BUILDS_ON"], [b, c, "DEPENDS_ON"], [z, a, "BUILDS_ON"]]) {{
                await K.createRelation({{ from_id, to_id, relation_type }});
            }}
            await K.addObservation({{ entity_id: a, content: "x" }});
            const query = (more) => K.queryGraph({{ start_entity_id: a, ...more }});
            const {{ entities, relations, ...sizes }} = await query({{ max_depth: 1 }}), {{ created_at, updated_at, ...stats }} = await K.stats();
            return [sizes, entities[1].label, relations[0].to_id === b, names(await query()), names(await query({{ max_depth: 999 }})),
                names(await query({{ relation_types: ["BUILDS_ON"] }})), stats, created_at <= updated_at, empty];"#
        ),
        json!([
            {"entity_count": 2, "relation_count": 1, "max_depth": 1}, "B", true, "a b c", "a b c", "a b",
            {"entity_counts": {"Concept": 3, "Agent": 1}, "relation_counts": {"BUILDS_ON": 2, "DEPENDS_ON": 1},
             "total_observations": 1, "avg_observations_per_entity": 0.25},
            true, 0,
        ]),
    );
}

#[test]
fn what_thoughtbox_requires_is_required() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    ada.run("await make('a');");
    ada.is_refused(&[
        ("K.createEntity({ type: 'Concept', label: 'x' })", "invalid-argument", "name"),
        ("K.createEntity({ type: 'Concept', name: 'x' })", "invalid-argument", "label"),
        ("K.createEntity({ name: 'x', label: 'x' })", "invalid-argument", "type"),
        ("K.getEntity('nope')", "not-found", "\"nope\""),
        ("K.getEntity()", "invalid-argument", "id"),
        ("K.addObservation({ entity_id: 'nope', content: 'x' })", "not-found", "\"nope\""),
        ("K.createRelation({ from_id: 'a', to_id: 'nope', relation_type: 'RELATES_TO' })", "not-found", "\"nope\""),
        ("K.queryGraph({ start_entity_id: 'nope' })", "not-found", "\"nope\""),
    ]);
}
