use serde_json::{Value, json};

use super::Agent;
use crate::harness::{Witmoot, repository};

const THOUGHTBOX_GRAPH: &str =
    "tests/fixtures/thoughtbox/data/projects/00000000-0000-4000-a000-000000000002/memory/graph.jsonl";

/// As the memory server writes it. It does not check the ends of a relation.
const MEMORY: &str = r#"{"type":"entity","name":"John Smith","entityType":"person","observations":["Speaks Spanish","喜欢喝茶"]}
{"type":"entity","name":"Acme: West","entityType":"organization","observations":[]}
{"type":"relation","from":"John Smith","to":"Acme: West","relationType":"works at"}
{"type":"relation","from":"John Smith","to":"Nobody","relationType":"knows"}"#;

/// Sends the entities first, as the command does. Gives the tally, with each remark as "line: reason".
fn import(agent: Agent, kind: &str, text: &str) -> Value {
    let mut lines: Vec<_> = text.split('\n').zip(1..).collect();
    lines.sort_by_key(|(line, _)| !line.contains(r#""type":"entity""#));
    let piece = |(text, number): (&str, u32)| json!({"origin": number.to_string(), "kind": kind, "text": text});
    let pieces = Value::from_iter(lines.into_iter().map(piece));
    Agent { role: "operator", ..agent }.run(&format!(
        "const {{ added, present, skipped, repaired }} = await K.import({{ pieces: {pieces} }});
        return [added, present, ...[skipped, repaired].map((remarks) => remarks.map((it) => `${{it.origin}}: ${{it.reason}}`))];"
    ))
}

#[test]
fn thoughtboxs_graph_keeps_its_ids_and_times_and_drops_what_it_refused() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    let graph = std::fs::read_to_string(repository().join(THOUGHTBOX_GRAPH)).unwrap();
    let cache = "4798d383-6555-451b-b237-9b1d25e9f209";
    let skipped = json!([
        format!("5: It is a duplicate: \"entity:Concept:{cache}\" has the same type and name."),
        "6: It refers to the entity \"nope\", which is missing.",
    ]);
    assert_eq!(import(ada, "thoughtbox-line", &graph), json!([5, 0, skipped, []]));
    let timeline = witmoot.timeline();
    assert_eq!(import(ada, "thoughtbox-line", &graph), json!([0, 5, skipped, []]));
    assert_eq!(witmoot.timeline(), timeline);
    assert!(timeline[0].to_string().contains("2026-12-25T05:14:23.128"), "{timeline:?}");

    let read = ada.run(&format!(
        r#"const {{ label, properties, created_at, observations: [seen] }} = await K.getEntity("{cache}");
        const [{{ id, type, createdAt }}] = (await relation.list({{ source: "use-redis", target: "cache-layer" }})).relations;
        return [label, properties, created_at, [seen.id, seen.added_at, seen.source_session], [id, type, createdAt], await found("p95")];"#
    ));
    let expected = json!([
        "Cache layer", {"ttl": 300}, "2026-12-25T05:14:23.128Z",
        ["e769e95f-83a3-449c-b098-c1a321bae116", "2026-12-25T05:14:23.148Z", "8e8f2f51-9618-4a24-8463-50c53d0ab60d"],
        ["bf369acb-72aa-4064-8064-ff97d2b5bc6d", "BUILDS_ON", "2026-12-25T05:14:23.160Z"], cache,
    ]);
    assert_eq!(read, expected);
    ada.is_refused(&[("K.import({ pieces: [] })", "denied", "operator")]);
}

#[test]
fn damaged_thoughtbox_lines_are_repaired_or_skipped_with_the_reason() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    let lines = r#"{"type":"entity","id":"a","name":7,"entityType":"ns:T","created_at":"soon"}
{"type":"entity","id":"b","name":"b","entityType":"T","visibility":"hush","created_at":"2026-01-01T00:00:00Z"}
{"type":"entity","id":"c","name":7,"entityType":"ns-T","created_at":"2026-01-01T00:00:00Z"}
{"type":"entity","id":"d","name":7,"entityType":"ns-T","visibility":"user-private","created_at":"2026-01-01T00:00:00Z"}
{"type":"entity","name":"no id"}
{"type":"observation","id":"o1","entity_id":"c","content":"From another project","added_at":"2026-01-01T00:00:00Z"}
{"type":"observation","id":"o2","entity_id":"d","content":"Private","added_at":"2026-01-01T00:00:00Z"}
{"type":"observation","id":"o3","entity_id":"a","content":"\ude00 \ud83d\ude00 \\ud83d \ud83d","added_at":"2026-01-02"}
{"type":"claim"}
{"type":"relation","id":"#;
    let tally = import(ada, "thoughtbox-line", lines);
    let skipped = [
        "3: It is a dup",
        "4: It is a dup",
        "5: It has no id",
        "7: It refers",
        "9: Its type, \"claim\"",
        "10: It is not a JSON",
    ];
    let repaired = [
        "1: Its entityType was \"ns:T\", and is now \"ns-T\"",
        "1: Its created_at",
        "2: Its visibility is \"hush\"",
        "8: Half of a character",
    ];
    for (remarks, starts) in [(&tally[2], &skipped[..]), (&tally[3], &repaired[..])] {
        let remarks = remarks.as_array().unwrap();
        let fits = remarks.iter().zip(starts).all(|(remark, start)| remark.as_str().unwrap().starts_with(start));
        assert!(fits && remarks.len() == starts.len(), "{tally:#}");
    }
    assert_eq!(
        ada.run("return (await entity.get({ id: 'a' })).observations[0].content;"),
        "\u{FFFD} 😀 \\ud83d \u{FFFD}"
    );
    let seen = "return [ids((await entity.list()).entities), await found('another project'), await found('private')];";
    assert_eq!(
        [ada.run(seen), Agent::new(&witmoot, "bob").run(seen)],
        [json!(["a b", "a", ""]), json!(["a", "a", ""])]
    );
}

#[test]
fn a_memory_file_gives_the_same_graph_however_it_was_saved() {
    let saved_on_windows = format!("\u{FEFF}{}\r\n\r\n", MEMORY.replace('\n', "\r\n"));
    for text in [MEMORY, &saved_on_windows] {
        let witmoot = Witmoot::new();
        let ada = Agent::new(&witmoot, "ada");
        let skipped = ["4: It refers to the entity \"Nobody\", which is missing."];
        assert_eq!(import(ada, "memory-line", text), json!([5, 0, skipped, []]));
        let read = ada.run(
            r#"const { id, type, observations } = await entity.get({ id: "John Smith" });
            const { nodes, relations } = await graph.traverse({ start: id, direction: "outgoing" });
            return [id, type, observations.map((it) => it.content), nodes[1].name, relations[0].type];"#,
        );
        // The id is part of the stored format: another would make a later import a duplicate.
        assert_eq!(
            read,
            json!([
                "83ee2d30-0bc7-58b0-a5d9-f2f6aabf59aa",
                "person",
                ["喜欢喝茶", "Speaks Spanish"],
                "Acme: West",
                "works at"
            ])
        );
    }
}

#[test]
fn importing_again_adds_only_what_is_new_and_undoes_nothing() {
    let witmoot = Witmoot::new();
    let ada = Agent::new(&witmoot, "ada");
    let counts = |text: &str| import(ada, "memory-line", text).as_array().unwrap()[..2].to_vec();
    ada.run("await entity.create({ type: 'organization', id: 'acme', name: 'Acme: West' });");
    assert_eq!(counts(MEMORY), [4, 1]);
    ada.run(
        r#"const { observations } = await entity.get({ id: "John Smith" });
        await observation.delete({ id: observations[0].id });
        await entity.update({ id: "John Smith", name: "Jack" });
        await relation.delete({ id: (await relation.list({ target: "acme" })).relations[0].id });"#,
    );
    let grown = MEMORY.replace(r#"["Speaks"#, r#"["Has a dog","Has a dog","","Speaks"#);
    assert_eq!(counts(&grown), [1, 6]);
    let read = "return [(await entity.get({ id: 'Jack' })).observations.map((it) => it.content), pairs(await relation.list())];";
    assert_eq!(ada.run(read), json!([["Has a dog", "Speaks Spanish"], ""]));

    ada.run("await entity.delete({ id: 'Jack' });");
    assert_eq!(counts(MEMORY), [0, 5]);
    assert_eq!(ada.run("return ids((await entity.list()).entities);"), "acme");
}
