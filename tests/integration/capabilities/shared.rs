//! `shared.call`.

use serde_json::json;

use super::WAITS;
use crate::harness::assert_mentions;
use crate::javascript::Kit;

const PUT: &str = "collection('notes').put('k', { text: 'kept' })";
const GET: &str = "return collection('notes').get('k')?.text ?? null";

fn in_shared(operation: &str, code: &str) -> String {
    format!("return shared.call('kit.{operation}', {})", json!({ "code": code }))
}

#[test]
fn the_shared_store_follows_an_identity_across_projects() {
    let kit = Kit::permitted("shared = true");
    kit.result_with(&["--as", "ann", "--project", "one"], "wait", &in_shared("write", PUT));
    for (identity, project, expected) in
        [("ann", "one", json!("kept")), ("ann", "two", json!("kept")), ("bob", "one", json!(null))]
    {
        let flags = ["--as", identity, "--project", project];
        for operation in ["read", "write", "wait"] {
            assert_eq!(kit.result_with(&flags, operation, &in_shared("read", GET)), expected, "{flags:?}");
        }
        assert_eq!(kit.result_with(&flags, "read", GET), json!(null));
    }
}

#[test]
fn the_shared_store_needs_its_permission_and_only_an_agents_operation_that_waits_changes_it() {
    assert_mentions(&Kit::new().denial("wait", &in_shared("read", GET)), &["`shared = true`"]);

    let kit = Kit::permitted("shared = true");
    for (outer, inner) in [("read", "write"), ("read", "wait"), ("write", "write"), ("write", "wait")] {
        assert_mentions(&kit.denial(outer, &in_shared(inner, PUT)), &[WAITS]);
    }
    assert_mentions(&kit.denial("wait", &in_shared("read", PUT)), &["cannot write"]);
    for inner in ["write", "wait"] {
        let code = format!("try {{ {} }} catch (error) {{ return error.code }}", in_shared(inner, PUT));
        assert_eq!(kit.result_with(&["--role", "reader"], "wait", &code), "denied");
    }
    assert_eq!(kit.result("read", &in_shared("read", GET)), json!(null));
    kit.result("wait", &in_shared("write", PUT));
    assert_eq!(kit.result("read", &in_shared("read", GET)), "kept");
}

#[test]
fn only_a_plugins_own_operations_run_in_the_shared_store() {
    let kit = Kit::permitted("shared = true\ncatalog = true");
    let denial = kit.denial("wait", "shared.call('probe.notes.save', { key: 'k', text: 'theirs' })");
    assert_mentions(&denial, &["only its own operations"]);
}

#[test]
fn a_plugin_cannot_take_another_into_the_shared_store() {
    let kit = Kit::permitted("shared = true\ncatalog = true");
    let save = |key| format!("{{ key: '{key}', text: 'theirs' }}");
    for (operation, code) in [
        ("write", format!("catalog.call('probe.notes.save', {})", save("by-name"))),
        ("write", format!("notes.save({})", save("by-import"))),
        ("wait", format!("scripts.run({{ tag: 'script', val: `tb.probe.notes.save({})` }})", save("by-script"))),
    ] {
        kit.result("wait", &in_shared(operation, &format!("{PUT}; try {{ {code} }} catch {{}}")));
    }
    let projects = std::fs::read_dir(kit.0.home().join("projects")).unwrap();
    let mut names = projects.map(|project| project.unwrap().file_name().into_string().unwrap());
    let shared = names.find(|name| name.starts_with("_shared-")).unwrap();
    let entries = kit.0.json(&["timeline", "--json", "--project", &shared]);
    let changes = entries.as_array().unwrap().iter().flat_map(|entry| entry["changes"].as_array().unwrap());
    let written: Vec<_> = changes.map(|change| json!([change["collection"], change["key"]])).collect();
    assert_eq!(written, vec![json!(["kit/notes", "k"]); 3]);
}
