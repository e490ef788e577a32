//! A JavaScript plugin's files.

use std::fs;

use serde_json::{Value, json};

use super::Kit;

/// Runs code with `space` as the workspace, and gives its result or its error's code.
fn outcome(kit: &Kit, code: &str) -> Value {
    fs::create_dir_all(kit.0.path("space")).unwrap();
    let code = json!({ "code": format!("try {{ {code} }} catch (error) {{ return error.code ?? error }}") });
    kit.0.json(&["call", "kit.wait", &code.to_string(), "--sandbox", "strict", "--workspace", "space"])
}

#[test]
fn reads_and_writes_in_its_workspace() {
    let kit = Kit::permitted("files = \"read-write\"");
    let found = outcome(
        &kit,
        "files.makeFolder('project/deep'); files.write('project/a.txt', '天'); files.append('project/a.txt', '气');
        files.write('b', Uint8Array.of(255)); files.rename('b', '/workspace/project/deep/c');
        const seen = [files.readText('project/a.txt'), files.stat('project/a.txt').size, files.list('project'),
            [...files.readBytes('project/deep/c')]];
        files.remove('project/deep', { recursive: true });
        return seen",
    );
    let listed = json!([{"name": "a.txt", "kind": "file"}, {"name": "deep", "kind": "folder"}]);
    assert_eq!(found, json!(["天气", 6, listed, [255]]));
    assert_eq!(fs::read_to_string(kit.0.path("space/project/a.txt")).unwrap(), "天气");
    assert!(!kit.0.path("space/project/deep").exists());
    assert_eq!(outcome(&kit, "files.readText('absent')"), "not-found");
    assert_eq!(outcome(&kit, "files.remove('project')"), "conflict");
    for code in ["files.readText('project')", "files.list('project/a.txt')", "files.stat('a\\0b')"] {
        assert_eq!(outcome(&kit, code), "invalid-argument", "{code}");
    }
    assert_eq!(outcome(&kit, "files.remove('', { recursive: true })"), "invalid-argument");

    kit.0.write("outside.txt", "private");
    assert_eq!(outcome(&kit, "return files.readText('../outside.txt')"), "denied");
}

#[test]
fn has_no_more_of_files_than_its_permission() {
    let (reader, other) = (Kit::permitted("files = \"read\""), Kit::new());
    for kit in [&reader, &other] {
        fs::create_dir(kit.0.path("space")).unwrap();
        kit.0.write("space/a.txt", "text");
        assert_eq!(outcome(kit, "files.write('a.txt', 'changed')"), "denied");
        assert_eq!(fs::read_to_string(kit.0.path("space/a.txt")).unwrap(), "text");
    }
    assert_eq!(outcome(&reader, "return files.readText('a.txt')"), "text");
    assert_eq!(outcome(&other, "return files.readText('a.txt')"), "denied");
}
