//! `witmoot import`.

mod files;
mod fixture;
mod layouts;
mod memory;
mod offering;
mod repairs;
mod repeating;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions};

/// `all` reads every page of a session's thoughts, and `short` takes the session off a thought's id.
const PRELUDE: &str = r#"
    const { session } = tb.thought;
    const short = (id) => id && id.slice(id.indexOf(":") + 1);
    const all = async (sessionId) => {
        const pages = [await session.get({ sessionId, limit: 1000 })];
        while (pages.at(-1).next) pages.push(await session.get({ sessionId, limit: 1000, after: pages.at(-1).next }));
        return pages.flatMap((page) => page.thoughts);
    };
    const inOrder = async (sessionId) => (await all(sessionId)).sort((a, b) => a.position - b.position);
    const summary = async (sessionId) => (await session.get({ sessionId, limit: 1 })).session;
"#;

/// Where the tests' own sessions are, below the source.
const SESSIONS: &str = "projects/_default/sessions/2025-03";

#[track_caller]
fn run(witmoot: &Witmoot, body: &str) -> Value {
    witmoot.result(&format!("{PRELUDE}{body}"))
}

/// Imports the folder `source`, and gives the report.
#[track_caller]
fn import(witmoot: &Witmoot) -> Value {
    witmoot.json(&["import", "thoughtbox", "source", "--json"])
}

/// Writes a file of the source.
fn put(witmoot: &Witmoot, name: &str, content: impl AsRef<[u8]>) {
    let path = witmoot.path("source").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// So many seconds into a day in the past.
fn time(second: u32) -> String {
    format!("2025-03-01T{:02}:{:02}:{:02}.000Z", second / 3600, second / 60 % 60, second % 60)
}

fn manifest(title: &str) -> String {
    let metadata = json!({"title": title, "tags": [], "createdAt": time(0), "updatedAt": time(0)});
    format!("{:#}", json!({"version": "1.0.0", "thoughtFiles": [], "branchFiles": {}, "metadata": metadata}))
}

/// A node file, written `number` seconds into the day. `more` adds to its data, or replaces some.
fn node(number: u32, more: Value) -> String {
    let mut data = json!({
        "thought": format!("Thought {number}"), "thoughtNumber": number, "totalThoughts": number,
        "nextThoughtNeeded": true, "timestamp": time(number), "thoughtType": "reasoning",
    });
    data.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    format!("{:#}", json!({"data": data, "prev": null, "next": [], "branchId": data["branchId"]}))
}

fn put_thought(witmoot: &Witmoot, session: &str, number: u32, more: Value) {
    let folder = more["branchId"].as_str().map_or(String::new(), |id| format!("branches/{id}/"));
    put(witmoot, &format!("{SESSIONS}/{session}/{folder}{number:03}.json"), node(number, more));
}

/// A session with a manifest and plain thoughts.
fn put_session(witmoot: &Witmoot, session: &str, thoughts: u32) {
    put(witmoot, &format!("{SESSIONS}/{session}/manifest.json"), manifest(session));
    (1..=thoughts).for_each(|number| put_thought(witmoot, session, number, json!({})));
}

/// The list must have exactly these remarks: each is the end of its origin, and some words of its reason.
#[track_caller]
fn check_remarks(list: &Value, expected: &[(&str, &str)]) {
    let remarks = list.as_array().unwrap();
    for (origin, words) in expected {
        let fits = |remark: &Value| {
            remark["origin"].as_str().unwrap().ends_with(origin) && remark["reason"].as_str().unwrap().contains(words)
        };
        assert!(remarks.iter().any(fits), "no remark on {origin} with {words:?} in {list:#}");
    }
    assert_eq!(remarks.len(), expected.len(), "{list:#}");
}

fn counts(report: &Value) -> [u64; 2] {
    ["added", "present"].map(|count| report[count].as_u64().unwrap())
}

/// Every file below a folder, with its bytes.
fn files_below(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        match path.is_dir() {
            true => files.extend(files_below(&path)),
            false => files.extend([(path.clone(), fs::read(&path).unwrap())]),
        }
    }
    files
}

#[test]
fn only_an_operator_may_import() {
    let refusal = Witmoot::new().error("tb.thought.import({ pieces: [] })");
    assert_mentions(&refusal, &["needs the role `operator`"]);
}

#[test]
fn the_report_names_the_project_and_lists_each_remark() {
    let witmoot = Witmoot::new();
    put_session(&witmoot, "s", 2);
    put_thought(&witmoot, "s", 3, json!({"isRevision": true, "revisesThought": 9}));
    put(&witmoot, "claims.db", "SQLite format 3\0");
    let ran = witmoot.run(&["import", "thoughtbox", "source", "--project", "shop"]);
    let source = witmoot.path("source").canonicalize().unwrap();
    let expected = format!(
        "Repaired:\n  {SESSIONS}/s/003.json: It revises thought 9, which does not exist. It is kept with no target.\n\n\
         Skipped:\n  claims.db: It holds the data of tb.claims, which Witmoot does not have.\n\n\
         \x20                      ADDED  PRESENT  REPAIRED  SKIPPED\n\
         Sessions and thoughts  4      0        1         0\n\
         Hub                    0      0        0         0\n\
         Knowledge graph        0      0        0         0\n\
         Notebooks              0      0        0         0\n\
         Other files            0      0        0         1\n\n\
         Imported {} into the project shop.\n",
        source.display()
    );
    assert_eq!((ran.succeeded, ran.stdout, ran.stderr), (true, expected, String::new()));
    assert_eq!(witmoot.json(&["call", "thought.session.list", "--project", "shop"])["sessions"][0]["id"], "s");
    assert!(!witmoot.store().exists());
}
