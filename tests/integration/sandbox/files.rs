//! The `files` plugin.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::Scene;
use crate::harness::Witmoot;

fn scene() -> Scene {
    Scene::new(Witmoot::new())
}

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "path": path, "oldText": old, "newText": new })
}

#[test]
fn pages_join_up_to_the_whole_file() {
    let scene = scene();
    let text: String = (1..=5_000).map(|number| format!("línea {number}\r\n")).collect::<String>() + "end";
    scene.put("workspace/long", format!("\u{feff}{text}"));
    let page = scene.call("files.read", json!({ "path": "long", "offset": 2, "limit": 2 }));
    let expected = json!({
        "path": "/workspace/long", "content": "línea 2\r\nlínea 3\r\n", "nextOffset": 4, "truncated": false,
        "totalLines": 5_001, "size": text.len() + 3,
    });
    assert_eq!(page, expected);
    let (mut joined, mut offset) = (String::new(), json!(1));
    while !offset.is_null() {
        let mut page = scene.call("files.read", json!({ "path": "long", "offset": offset }));
        assert_eq!(page["totalLines"], 5_001);
        joined += page["content"].as_str().filter(|content| content.len() <= 20_000).unwrap();
        offset = page["nextOffset"].take();
    }
    assert_eq!(joined, text);
    scene.refused("files.read", json!({ "path": "long", "offset": 5_002 }), &["has 5001 lines"]);
}

#[test]
fn odd_files_are_read_or_explained() {
    let scene = scene();
    scene.put("workspace/empty", "");
    assert_eq!(scene.call("files.read", json!({ "path": "empty" }))["totalLines"], 0);
    scene.put("workspace/wide", "ééé\nnext\n");
    let page = scene.call("files.read", json!({ "path": "wide", "maxBytes": 5 }));
    assert_eq!(json!([page["content"], page["truncated"], page["nextOffset"]]), json!(["éé", true, 2]));

    scene.put("workspace/huge", "0123456789\n".repeat(900_000));
    let page = scene.call("files.read", json!({ "path": "huge", "offset": 900_000 }));
    assert_eq!(json!([page["content"], page["totalLines"], page["nextOffset"]]), json!(["0123456789\n", null, null]));
    scene.refused("files.edit", edit("huge", "0", "1"), &["(limit)", "larger than 8 MiB"]);

    scene.call("files.write", json!({ "path": "image", "content": "AAH/Cg==", "encoding": "base64" }));
    assert_eq!(fs::read(scene.witmoot.path("workspace/image")).unwrap(), b"\0\x01\xff\n");
    let page = scene.call("files.read", json!({ "path": "image", "encoding": "base64", "offset": 1, "limit": 2 }));
    assert_eq!(json!([page["content"], page["nextOffset"]]), json!(["Af8=", 3]));
    scene.put("workspace/latin", b"caf\xe9");
    for path in ["image", "latin"] {
        scene.refused("files.read", json!({ "path": path }), &["binary", "base64"]);
        scene.refused("files.edit", edit(path, "c", "d"), &["binary"]);
    }
    scene.refused("files.read", json!({ "path": "absent" }), &["(not-found)", "/workspace/absent"]);
    scene.refused("files.read", json!({ "path": "/project/docs" }), &["is a folder"]);
    scene.refused("files.read", json!({ "path": scene.real("outside/private") }), &["(denied)", "outside the sandbox"]);
}

#[test]
fn an_edit_changes_only_what_it_matches() {
    let scene = scene();
    scene.put("project/run.sh", "\u{feff}one\r\ntwo\r\nthree\nfour\r\n");
    let script = scene.witmoot.path("project/run.sh");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
    scene.symlink("run.sh", "project/alias");
    let edited = scene.call("files.edit", edit("/project/alias", "one\ntwo", "one\n2\n2½"));
    let diff = "--- /project/alias\n+++ /project/alias\n@@ -1,4 +1,5 @@\n one\n-two\n+2\n+2½\n three\n four\n";
    assert_eq!(edited, json!({ "path": "/project/alias", "replacements": 1, "diff": diff }));
    assert_eq!(scene.get("project/run.sh"), "\u{feff}one\r\n2\r\n2½\r\nthree\nfour\r\n");
    assert_eq!(fs::metadata(&script).unwrap().permissions().mode() & 0o777, 0o750);
    assert!(scene.witmoot.path("project/alias").is_symlink());

    scene.call("files.write", json!({ "path": "/project/run.sh", "content": "a\nb\n" }));
    scene.call("files.write", json!({ "path": "/project/run.sh", "content": "c\n", "append": true }));
    assert_eq!(scene.get("project/run.sh"), "\u{feff}a\r\nb\r\nc\r\n");
}

#[test]
fn an_edit_that_is_not_certain_changes_nothing() {
    let scene = scene();
    let text = "let a = 1;\n  let b = 1;\nzzz\n";
    scene.put("workspace/code", text);
    scene.refused("files.edit", edit("code", "= 1", "= 2"), &["(conflict)", "2 times (lines 1, 2)", "replaceAll"]);
    scene.refused("files.edit", edit("code", "zz", "y"), &["(conflict)"]);
    scene.refused("files.edit", edit("code", "\tlet b = 1;", ""), &["(not-found)", "at line 2"]);
    scene.refused("files.edit", edit("code", "", "x"), &["is empty"]);
    scene.refused("files.edit", edit("/project/.mcp.json", "{}", "[]"), &["(denied)", "read-only"]);
    assert_eq!((scene.get("workspace/code"), scene.effects()), (text.to_owned(), vec![]));
    let all = json!({ "path": "code", "oldText": "= 1", "newText": "= 2", "replaceAll": true });
    assert_eq!(scene.call("files.edit", all)["replacements"], 2);
    assert_eq!(scene.get("workspace/code"), text.replace('1', "2"));
}

#[test]
fn edits_made_at_once_are_all_kept() {
    let scene = scene();
    scene.put("workspace/list", "a b c d e f");
    scene.result(
        "await Promise.all([...'abcdef'].map((oldText) =>
            tb.files.edit({ path: 'list', oldText, newText: oldText.toUpperCase() })))",
    );
    assert_eq!(scene.get("workspace/list"), "A B C D E F");
    assert_eq!(scene.witmoot.path("workspace").read_dir().unwrap().count(), 2);
}

#[test]
fn a_write_over_the_quota_loses_nothing() {
    let scene = Scene::new(Witmoot::new().with("WITMOOT_LIMIT_FILE_WRITES", "10 KiB"));
    for path in ["note", "new"] {
        let write = json!({ "path": path, "content": "x".repeat(20_000) });
        scene.refused("files.write", write, &["(limit)", "the `file-writes` limit"]);
    }
    assert_eq!(scene.get("workspace/note"), "note");
    assert_eq!(scene.witmoot.path("workspace").read_dir().unwrap().count(), 1);
}

#[test]
fn a_folder_is_deleted_only_on_request_and_only_whole() {
    let scene = scene();
    let written = scene.call("files.write", json!({ "path": "a/b/笔记.md", "content": "é" }));
    assert_eq!(written, json!({ "path": "/workspace/a/b/笔记.md", "bytes": 2, "created": true }));
    scene.symlink("../../project/docs", "workspace/a/link");
    scene.refused("files.delete", json!({ "path": "a" }), &["(conflict)", "`recursive`"]);
    assert_eq!(scene.call("files.delete", json!({ "path": "a", "recursive": true }))["count"], 4);
    assert_eq!([scene.has("workspace/a"), scene.has("project/docs/guide")], [false, true]);

    scene.put("project/app/main", "");
    for path in ["/project/app", "/project", "/project/docs/..", "."] {
        scene.refused("files.delete", json!({ "path": path, "recursive": true }), &["(denied)", "has to stay"]);
    }
    assert!(scene.has("project/app/main") && scene.has("project/readme") && scene.has("workspace/note"));
}

/// Follows `nextCursor` to the end.
fn all_pages(scene: &Scene, operation: &str, request: Value, describe: &str) -> Value {
    scene.result(&format!(
        "const all = [];
        for (let cursor; cursor !== null; ) {{
            const page = await tb.files.{operation}({{ ...{request}, cursor }});
            all.push(...(page.entries ?? page.matches).map((it) => {describe}));
            cursor = page.nextCursor;
        }}
        all"
    ))
}

#[test]
fn a_listing_is_ordered_paged_and_filtered() {
    let mut scene = scene();
    for path in ["a/x.rs", "a/y.log", "a/keep.log", "a.rs", "b/c/z.rs", "target/out.rs"] {
        scene.put(&format!("project/src/{path}"), "12");
    }
    scene.put("project/.gitignore", "*.log\r\ntarget/\r\n");
    scene.put("project/src/a/.gitignore", "!keep.log");
    let list = |request| all_pages(&scene, "list", request, "it.path.slice('/project/src/'.length)");
    assert_eq!(list(json!({ "path": "/project/src" })), json!(["a", "a.rs", "b", "target"]));
    let everything = json!(["a", "a/.gitignore", "a/keep.log", "a/x.rs", "a.rs", "b", "b/c", "b/c/z.rs"]);
    assert_eq!(list(json!({ "path": "/project/src", "recursive": true, "limit": 1 })), everything);
    assert_eq!(list(json!({ "path": "/project", "glob": "*.rs" })), json!(["a/x.rs", "a.rs", "b/c/z.rs"]));
    let with_ignored = json!({ "path": "/project", "glob": "src/*/*.rs", "includeIgnored": true });
    assert_eq!(list(with_ignored), json!(["a/x.rs", "target/out.rs"]));

    let note = json!([{ "path": "/workspace/note", "kind": "file", "size": 4 }]);
    assert_eq!(scene.call("files.list", json!({}))["entries"], note);
    scene.refused("files.list", json!({ "cursor": "nonsense" }), &["`cursor`"]);
    scene.refused("files.list", json!({ "glob": "[" }), &["`glob`"]);
    assert_eq!(all_pages(scene.at("strict"), "list", json!({ "path": "/" }), "it.path"), json!(["/workspace"]));
}

#[test]
fn a_search_finds_lines_and_no_secrets() {
    let scene = scene();
    scene.put("project/a.txt", "\u{feff}f(x)\r\nnone\r\nF(X) Écrit\r\n");
    scene.put("project/docs/b.md", format!("{}f(x){}", "é".repeat(500), "y".repeat(500)));
    scene.put("project/binary", "f(x)\0");
    let search = |request| all_pages(&scene, "search", request, "`${it.path}:${it.line}`");
    let paged = json!({ "path": "/project", "pattern": "f(x)", "ignoreCase": true, "limit": 1 });
    assert_eq!(search(paged), json!(["/project/a.txt:1", "/project/a.txt:3", "/project/docs/b.md:1"]));
    let anchored = json!({ "path": "/project/a.txt", "pattern": r"^f\(.\)$|éCRIT", "regex": true, "ignoreCase": true });
    assert_eq!(search(anchored), json!(["/project/a.txt:1", "/project/a.txt:3"]));
    assert_eq!(search(json!({ "path": "/project", "pattern": "SECRET", "includeIgnored": true })), json!([]));

    let found = scene.call("files.search", json!({ "path": "/project", "pattern": "f(x)" }));
    assert_eq!(found["skipped"], 1);
    assert_eq!(found["matches"][1]["text"], format!("…{}f(x){}…", "é".repeat(50), "y".repeat(196)));
    scene.refused("files.search", json!({ "pattern": "f(", "regex": true }), &["(invalid-argument)", "unclosed group"]);
}
