//! `import mcp-memory`.

use serde_json::{Value, json};

use super::files::savings;
use super::{check_remarks, counts};
use crate::harness::{Witmoot, assert_mentions};

const GRAPH: &str = r#"{"type":"relation","from":"张伟","to":"Acme","relationType":"works_at"}
{"type":"entity","name":"张伟","entityType":"person","observations":["喜欢喝茶","Speaks French"]}
{"type":"entity","name":"Acme","entityType":"company","observations":[]}"#;

#[track_caller]
fn import(witmoot: &Witmoot, content: impl AsRef<[u8]>) -> Value {
    witmoot.write("memory.jsonl", content);
    witmoot.json(&["import", "mcp-memory", "memory.jsonl", "--json"])
}

#[test]
fn a_graph_reads_the_same_however_it_was_saved() {
    for saved in savings(GRAPH) {
        let witmoot = Witmoot::new();
        let report = import(&witmoot, saved);
        assert_eq!((counts(&report), &report["skipped"], &report["repaired"]), ([5, 0], &json!([]), &json!([])));
        let found = witmoot.result(
            r#"const { hits: [{ entity }] } = await tb.knowledge.search({ query: "喝茶" });
            const { nodes, relations } = await tb.knowledge.graph.traverse({ start: entity.ref });
            return [nodes.map((it) => it.name), relations.map((it) => it.type)];"#,
        );
        assert_eq!(found, json!([["张伟", "Acme"], ["works_at"]]));
        assert_eq!(counts(&import(&witmoot, GRAPH)), [0, 5]);
    }
}

#[test]
fn a_file_that_has_grown_adds_only_what_is_new() {
    let witmoot = Witmoot::new();
    import(&witmoot, GRAPH);
    let entities = (0..1200).map(|number| json!({"type": "entity", "name": format!("e{number}"), "entityType": "t"}));
    let relation = json!({"type": "relation", "from": "Acme", "to": "e1199", "relationType": "owns"});
    let lines: String = [relation].into_iter().chain(entities).map(|line| format!("{line}\n")).collect();
    assert_eq!(counts(&import(&witmoot, lines + &GRAPH.replace("[]", r#"["Makes anvils"]"#))), [1202, 5]);
    witmoot.ok(&["verify"]);
}

#[test]
fn a_damaged_line_is_listed_by_its_number() {
    let joined = r#"{"type":"entity","name":"Joined","entityType":"t"}"#;
    let dangling = r#"{"type":"relation","from":"Acme","to":"Nobody","relationType":"knows"}"#;
    let report =
        import(&Witmoot::new(), format!("{GRAPH}\u{feff}{joined}\n\n{dangling}\n12 monkeys\n{{\"type\":\"ent"));
    check_remarks(
        &report["skipped"],
        &[("memory.jsonl:5", "Nobody"), ("memory.jsonl:6", "JSON"), ("memory.jsonl:7", "EOF")],
    );
    assert_eq!(counts(&report), [6, 0]);
}

#[test]
fn another_kind_of_file_is_refused_and_nothing_is_written() {
    let witmoot = Witmoot::new();
    witmoot.write("graph.json", "{\n  \"entities\": [],\n  \"relations\": []\n}\n");
    let refusal = |file| witmoot.refused(&["import", "mcp-memory", file]);
    assert_mentions(&refusal("graph.json"), &["no line of graph.json", "memory.jsonl"]);
    assert_mentions(&refusal("nowhere.jsonl"), &["nowhere.jsonl", "cannot be read"]);
    assert_mentions(&refusal("."), &["not a regular file"]);
    assert_eq!(counts(&import(&witmoot, "\n")), [0, 0]);
    assert!(!witmoot.store().exists());
}
