use serde_json::{Value, json};

use super::{run, script};
use crate::harness::{Witmoot, assert_mentions, repository};

const ID: &str = "sr8yia8ca8";

fn saved(extension: &str) -> String {
    std::fs::read_to_string(repository().join(format!("tests/fixtures/thoughtbox/data/notebooks/{ID}.{extension}")))
        .unwrap()
}

fn piece(id: &str, source: &str, meta: Value) -> Value {
    json!({ "origin": id, "kind": "notebook", "id": id, "text": json!({ "source": source, "meta": meta }).to_string() })
}

fn import(witmoot: &Witmoot, pieces: &[Value]) -> Value {
    witmoot.json(&["call", "--role", "operator", "notebook.import", &json!({ "pieces": pieces }).to_string()])
}

#[test]
fn an_import_keeps_the_id_and_time_and_never_undoes_a_later_change() {
    let witmoot = Witmoot::new();
    let pieces = [piece(ID, &saved("src.md"), serde_json::from_str(&saved("meta.json")).unwrap())];
    let tally = |added: u32| json!({ "added": added, "present": 1 - added, "skipped": [], "repaired": [] });
    assert_eq!(import(&witmoot, &pieces), tally(1));
    let found = run(
        &witmoot,
        "await reopen();
        return [(await document.list()).notebooks, (await document.export({ notebookId })).content, (await run('sum.js')).stdout];",
    );
    let time = "2026-12-25T05:14:23.599Z";
    let summary = json!({ "id": ID, "title": "Latency model", "language": "javascript", "cellCount": 4, "createdAt": time, "updatedAt": time });
    assert_eq!(found, json!([[summary], saved("src.md"), "45\n"]));

    run(&witmoot, "await reopen(); await update('sum.js', 'changed');");
    assert_eq!(import(&witmoot, &pieces), tally(0));
    assert_eq!(run(&witmoot, "await reopen(); return (await cells())[3].content;"), "changed");
    run(&witmoot, "await reopen(); await document.delete({ notebookId });");
    assert_eq!(import(&witmoot, &pieces), tally(0));
    assert_eq!(run(&witmoot, "return (await document.list()).notebooks;"), json!([]));
    assert_mentions(&witmoot.error(&script("await tb.notebook.import({ pieces: [] });")), &["denied", "operator"]);
}

#[test]
fn an_import_repairs_what_it_can_and_says_why_it_skips_the_rest() {
    let witmoot = Witmoot::new();
    let meta = json!({ "title": "From meta", "language": "typescript", "persistedAt": "2026-01-02T03:04:05Z" });
    let tally = import(
        &witmoot,
        &[
            piece("bare", "Only text.", meta.clone()),
            piece("windows", &format!("\u{feff}{}", saved("src.md").replace('\n', "\r\n")), json!(null)),
            piece("empty", "", meta),
            piece("headless", "# Title", json!([1])),
            piece("a/b", &saved("src.md"), json!(null)),
            json!({ "origin": "cut", "kind": "notebook", "id": "cut", "text": "{" }),
            json!({ "origin": "other", "kind": "session", "text": "{}" }),
        ],
    );
    let origins =
        |list: &str| json!(tally[list].as_array().unwrap().iter().map(|it| &it["origin"]).collect::<Vec<_>>());
    assert_eq!(origins("repaired"), json!(["bare", "bare", "windows"]));
    assert_eq!(origins("skipped"), json!(["empty", "headless", "a/b", "cut", "other"]));
    assert_mentions(
        &tally["skipped"].to_string(),
        &["is empty", "no srcbook header", "slash", "not a valid", "session"],
    );
    let found = run(
        &witmoot,
        "return (await document.list()).notebooks.map((it) => [it.id, it.title, it.language, it.cellCount]).sort();",
    );
    assert_eq!(found, json!([["bare", "From meta", "typescript", 2], ["windows", "Latency model", "javascript", 4]]));
}
