//! `tb` and the catalog.

use serde_json::json;

use super::{check_errors, check_results, run};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn operations_are_functions() {
    check_results([
        ("(await tb.thought.forward({ content: 'a' })).content", json!("a")),
        ("const { thought: { forward } } = tb; (await forward({ content: 'b' })).content", json!("b")),
        ("(await tb.call('thought.forward', { content: 'c' })).content", json!("c")),
        ("(await tb.thought.forward.bind(null)({ content: 'd' })).content", json!("d")),
        (
            "(await Promise.all(['e', 'f'].map((content) => tb.thought.forward({ content })))).map((t) => t.content)",
            json!(["e", "f"]),
        ),
        ("(await tb.thought.forward({ content: 10n ** 20n })).content", json!("100000000000000000000")),
        ("(await tb.thought.forward({ content: Uint8Array.of(104, 105) })).content", json!("aGk=")),
        ("typeof await tb.thought.session.list()", json!("object")),
    ]);
}

#[test]
fn tb_can_be_looked_at() {
    check_results([
        ("[await tb === tb, await tb.thought === tb.thought]", json!([true, true])),
        ("['thought' in tb, 'nothing' in tb, 'forward' in tb.thought]", json!([true, false, true])),
        ("[Object.keys(tb).includes('batch'), Object.keys(tb.thought).includes('session')]", json!([true, true])),
        ("`${tb.thought.forward}`", json!("[tb.thought.forward]")),
        ("JSON.stringify(tb).includes('\"thought.session.list\"')", json!(true)),
    ]);
    assert!(run("console.log(tb.thought)")["logs"][0].as_str().is_some_and(|line| line.contains("forward")));
}

#[test]
fn a_failed_call_is_an_error_with_a_code() {
    let caught = "try { await tb.nothing.here() } catch (e) { [e instanceof Error, e.code, e.operation] }";
    check_results([(caught, json!([true, "unknown-operation", "nothing.here"]))]);
    check_errors(&[
        (
            "\nawait tb.thought.foward({})",
            &["thought.foward failed [unknown-operation]", "thought.forward", "(line 2)"],
        ),
        ("const a = 1;\nawait tb.nothing({\n  a,\n  b: String(a),\n})", &["nothing failed", "(line 2)"]),
        ("const call = tb.nothing();\nawait 1;\nawait call", &["nothing failed", "(line 1)"]),
        ("\ntb.nothing();\nreturn 1", &["not awaited", "nothing failed [unknown-operation]", "(line 2)"]),
        ("await tb.thought.forward('a', 'b')", &["thought.forward takes one object", "(line 1)"]),
        ("await tb.thought.forward({ content: Promise.resolve('a') })", &["\"content\"", "await it"]),
        ("const a = {}; a.a = a; await tb.thought.forward(a)", &["contains itself"]),
        ("await tb.call(1)", &["takes a name"]),
        ("tb.thought = 1", &["read-only"]),
    ]);
}

#[test]
fn calls_that_were_started_finish() {
    let reply = run("(async () => {
        await tb.thought.forward({ content: 'a' });
        console.log((await tb.thought.forward({ content: 'b' })).content);
    })();
    return 1");
    assert_eq!((&reply["result"], &reply["logs"]), (&json!(1), &json!(["b"])));
}

#[test]
fn a_batch_is_all_or_nothing() {
    let batch = "const forward = (content) => ({ op: 'thought.forward', args: { content } });
        const [first] = await tb.batch([forward('a'), { op: tb.thought.forward, args: { content: 'b' } }]);
        const failed = await tb.batch([forward('c'), { op: 'thought.forward' }]).catch((error) => error.operation);
        [first.content, failed, (await tb.thought.forward({ content: 'd' })).number - first.number]";
    check_results([(batch, json!(["a", "thought.forward", 2])), ("tb.batch([])", json!([]))]);
    check_errors(&[
        ("tb.batch({})", &["takes one array"]),
        ("tb.batch([{ args: {} }])", &["item 0 has no `op`"]),
        ("tb.batch([{ op: 'thought.forward', arguments: {} }])", &["unknown key `arguments`"]),
        ("tb.batch([tb.thought.session.list()])", &["already started"]),
        ("\nawait tb.batch([{ op: 'nothing' }])", &["[unknown-operation]", "(line 2)"]),
    ]);
}

#[test]
fn the_catalog_can_be_read() {
    check_results([
        (
            "const { operations } = await tb.catalog; operations.some(({ name }) => name == 'thought.forward')",
            json!(true),
        ),
        ("Object.keys(JSON.parse(JSON.stringify(catalog)))", json!(["operations", "prompts", "resources"])),
        ("[catalog.describe('thought.forward').name, catalog.describe('nothing')]", json!(["thought.forward", null])),
        (
            "const [hit] = catalog.find('thought'); [hit.inputSchema.type, Object.keys(hit).includes('inputSchema')]",
            json!(["object", false]),
        ),
        ("[catalog.find('thought', 1).length, catalog.find('thought').length <= 10]", json!([1, true])),
    ]);
    check_errors(&[
        ("catalog.operations[0].tags.push('mine')", &["TypeError"]),
        ("catalog.find()", &["words to look for"]),
    ]);
}

#[test]
fn search_reads_the_catalog_and_changes_nothing() {
    let witmoot = Witmoot::new();
    let found = witmoot.json(&["search", "-e", "catalog.find('revise a thought', 3).map(({ name }) => name)"]);
    assert_mentions(&found["result"].to_string(), &["thought.revision"]);
    for call in
        ["tb.thought.forward({ content: 'a' })", "tb.batch([{ op: 'thought.forward', args: { content: 'a' } }])"]
    {
        assert_mentions(&witmoot.refused(&["search", "-e", call]), &["execute tool"]);
    }
    assert_eq!(witmoot.timeline(), Vec::<serde_json::Value>::new());
}
