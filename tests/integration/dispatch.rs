//! The gate: who may call what, and which calls share a transaction.

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions, guest, guest_manifest};

/// Shorthand for the probe's actions.
const ACTIONS: &str = r#"
    const put = (val) => ({ tag: "put", val }), get = (val) => ({ tag: "get", val });
    const nested = (tag) => (operation, ...actions) => ({ tag, val: { operation, arguments: { actions } } });
    const call = nested("call"), attempt = nested("attempt");
    const [read, write, wait] = ["read", "write", "wait"].map((kind) => (...actions) => tb.probe[kind]({ actions }));
    const code = (promise) => promise.then(() => "ok", (error) => error.code);
"#;

fn act(witmoot: &Witmoot, code: &str) -> Value {
    witmoot.result(&format!("{ACTIONS}{code}"))
}

fn operations(entry: &Value) -> Vec<&str> {
    entry["operations"].as_array().unwrap().iter().map(|step| step["name"].as_str().unwrap()).collect()
}

#[test]
fn a_plugin_has_nothing_that_it_was_not_given() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let found = act(&witmoot, "(await wait('explore'))[0]");
    assert_eq!(found, json!({"files": false, "variables": 0, "arguments": 0, "tcp": false, "udp": false}));
    let peeks =
        "Promise.all(['notes', 'thoughts', '../thought/thoughts'].map((val) => code(read({ tag: 'peek', val }))))";
    assert_eq!(act(&witmoot, peeks), json!(["ok", "denied", "denied"]));
}

#[test]
fn calling_other_plugins_by_name_needs_the_permission() {
    let call = "await write({ tag: 'attempt', val: { operation: 'thought.forward', arguments: { content: 'Hi' } } })";
    assert_eq!(act(&Witmoot::new().with_guest("probe", ""), call), json!(["denied"]));
    assert_eq!(act(&Witmoot::new().with_guest("probe", "[permissions]\ncatalog = true"), call)[0]["number"], 1);
}

#[test]
fn a_kind_limits_what_an_operation_does_and_calls() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let codes = act(
        &witmoot,
        r#"Promise.all([
            read(put("a")), read(call("probe.write")), read(call("probe.wait")), write(call("probe.wait")),
            write(call("probe.read", put("a"))), tb.batch([{ op: "probe.wait", args: { actions: [] } }]),
            read(call("probe.read")), write(call("probe.read")), wait(call("probe.wait", call("probe.write"))),
        ].map(code))"#,
    );
    assert_eq!(codes, json!(["denied", "denied", "denied", "denied", "denied", "denied", "ok", "ok", "ok"]));
    assert_eq!(witmoot.timeline().len(), 0);
}

#[test]
fn a_role_holds_all_the_way_down() {
    let manifest = "role = \"reader\"\n[operations.\"notes.save\"]\nrole = \"operator\"";
    let witmoot = Witmoot::new().with_guest("probe", manifest);
    let save = "{ operation: 'probe.notes.save', arguments: { key: 'k', text: 't' } }";
    let script = format!(
        "{ACTIONS} Promise.all([read(), write(), wait(put('a')), wait(call('probe.write')), wait({{ tag: 'call', val: {save} }})].map(code))"
    );
    let codes = |role| witmoot.json(&["exec", "--role", role, "-e", &script])["result"].take();
    assert_eq!(codes("reader"), json!(["ok", "denied", "denied", "denied", "denied"]));
    assert_eq!(codes("agent"), json!(["ok", "ok", "ok", "ok", "denied"]));
    assert_eq!(codes("operator"), json!(["ok", "ok", "ok", "ok", "ok"]));
}

#[test]
fn search_can_change_nothing() {
    let witmoot = Witmoot::new();
    let chain = guest("chain");
    for script in [
        &["-e", "await tb.thought.forward({ content: 'x' })"][..],
        &["-e", "await tb.batch([{ op: 'thought.forward', args: { content: 'x' } }])"],
        &[chain.to_str().unwrap()],
    ] {
        assert_mentions(&witmoot.refused(&[&["search"], script].concat()), &["execute tool"]);
    }
    assert!(!witmoot.store().exists());
}

#[test]
fn a_write_and_all_that_it_calls_are_one_entry() {
    let witmoot = Witmoot::new().with("WITMOOT_AGENT", "ada").with_guest("probe", "");
    let seen = act(
        &witmoot,
        r#"await write(put("a"), attempt("probe.write", put("undone"), "panic"), call("probe.write", put("b")));
        await code(write(put("c"), call("probe.write", put("d")), "fail"));
        read(...["a", "b", "undone", "c", "d"].map(get))"#,
    );
    assert_eq!(seen, json!([true, true, false, false, false]));
    let [entry] = &witmoot.timeline()[..] else { panic!("expected one entry") };
    assert_eq!(entry["caller"], json!({"identity": "ada", "authenticated": false}));
    assert_eq!(entry["changes"].as_array().unwrap().len(), 2);
    let digest = witmoot_catalog::digest(&std::fs::read(witmoot.path("probe.packed.wasm")).unwrap());
    assert_eq!(entry["operations"], json!([{"name": "probe.write", "component": digest}]));
}

#[test]
fn an_operation_that_waits_is_a_series_of_transactions() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let script = r#"[await code(wait(put("a"), call("probe.write", put("b")), "fail")), await wait(put("c"), get("a"), get("b"), get("c"))]"#;
    assert_eq!(act(&witmoot, script), json!(["conflict", [null, true, true, true]]));
    let timeline = witmoot.timeline();
    assert_eq!(
        timeline.iter().map(operations).collect::<Vec<_>>(),
        [&["probe.wait"][..], &["probe.wait", "probe.write"], &["probe.wait"]]
    );
}

#[test]
fn a_batch_is_all_or_nothing() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let first = "{ op: 'thought.forward', args: { content: 'One' } }";
    for last in [
        "{ op: 'probe.write', args: { actions: ['panic'] } }",
        "{ op: 'probe.write', args: {} }",
        "{ op: 'probe.nope' }",
    ] {
        let reply = witmoot.reply(&format!("await tb.batch([{first}, {last}])"));
        assert_mentions(reply["error"].as_str().unwrap(), &["call 2 of the batch; nothing was written"]);
        assert_eq!(reply.get("sessionId"), None);
    }
    assert_eq!(witmoot.timeline().len(), 0);

    let results = witmoot.result(&format!("await tb.batch([{first}, {first}, {{ op: 'thought.session.get' }}])"));
    assert_eq!(results[2]["thoughts"].as_array().unwrap().len(), 2);
    assert_eq!(
        witmoot.timeline().iter().map(operations).collect::<Vec<_>>(),
        [["thought.forward", "thought.session.get"]]
    );
}

#[test]
fn a_slow_write_that_had_to_be_run_again_counts_once() {
    let witmoot = Witmoot::new().with("WITMOOT_LIMIT_CALLS", "20").with_guest("probe", "");
    let slow = "write({ tag: 'log', val: 'slow' }, put('slow' + n), { tag: 'sleep', val: 40 }, get('quick' + n))";
    let reply = witmoot
        .reply(&format!("{ACTIONS} for (let n = 0; n < 10; n++) {{ await write(put('quick' + n)); await {slow} }}"));
    assert_eq!((reply.get("error"), &reply["logs"]), (None, &json!(vec!["[probe] slow"; 10])));
    assert_eq!(witmoot.timeline().len(), 20);
    witmoot.ok(&["verify"]);
}

#[test]
fn an_import_reaches_a_provider_that_has_gained_fields() {
    let witmoot = Witmoot::new().with("WITMOOT_AGENT", "ada").with_guest("probe", "").with_guest("importer", "");
    let outcomes = act(
        &witmoot,
        r#"[
            await tb.importer.relay({ key: "a", text: "t" }),
            await tb.importer.relay({ key: "b", text: "" }),
            await code(tb.importer.relay({ key: "c", text: "t", thenFail: true })),
            await read(get("a"), get("b"), get("c")),
        ]"#,
    );
    assert_eq!(
        outcomes,
        json!(["a saved by ada", "invalid-argument: a note needs text", "failed", [true, false, false]])
    );
    let timeline = witmoot.timeline();
    assert_eq!(
        timeline.iter().map(operations).collect::<Vec<_>>(),
        [&["importer.relay", "probe.notes.save"][..], &["importer.relay"]]
    );
}

#[test]
fn an_import_passes_the_same_gate() {
    let witmoot = Witmoot::new()
        .with_guest("probe", "[operations.\"notes.save\"]\nrole = \"operator\"")
        .with_guest("importer", "");
    let report = witmoot.result("await tb.importer.relay({ key: 'a', text: 't' })");
    assert_mentions(report.as_str().unwrap(), &["denied: it needs the role `operator`"]);
}

#[test]
fn imports_must_be_met_and_must_not_circle() {
    let witmoot = Witmoot::new();
    let install = |manifest: &str| {
        let package = witmoot.pack("importer", manifest, "tests/guests/importer/wit");
        witmoot.refused(&["plugin", "install", &package, "--allow-unsigned", "--yes"])
    };
    assert_mentions(
        &install(&guest_manifest("importer")),
        &["test:probe/notes@0.1.0", "install the plugin `probe` first"],
    );
    assert_mentions(
        &install(&guest_manifest("importer").replace("\"importer\"", "\"probe\"")),
        &["would import itself"],
    );

    let witmoot = witmoot.with_guest("probe", "").with_guest("importer", "");
    assert_mentions(&witmoot.refused(&["plugin", "remove", "probe"]), &["`importer` imports `probe`"]);
}

#[test]
fn a_compiled_script_runs_like_any_other() {
    let witmoot = Witmoot::new();
    let reply = witmoot.json(&["exec", guest("chain").to_str().unwrap()]);
    assert_eq!(reply["result"], json!({"numbers": [1, 2, 2], "failure": "unknown-operation"}));
    assert_eq!(reply["logs"], json!(["wrote 3 thoughts"]));
    assert_eq!(witmoot.json(&["call", "thought.session.get"])["session"]["id"], reply["sessionId"]);

    assert_mentions(
        &witmoot.refused(&["exec", guest("probe").to_str().unwrap()]),
        &["witmoot:script/script", "no function `run`"],
    );
    witmoot.write("cut.wasm", &std::fs::read(guest("chain")).unwrap()[..2000]);
    assert_mentions(&witmoot.refused(&["exec", "cut.wasm"]), &["cut short"]);
}

#[test]
fn a_call_that_may_wait_keeps_its_place_until_it_does() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let rounds = "const seen = []; for (let n = 0; n < 20; n++) seen.push(...(await Promise.all([wait(put('k' + n)), read(get('k' + n))]))[1]); seen";
    assert_eq!(act(&witmoot, rounds), json!(vec![true; 20]));
    let overtaken = "(await Promise.all([wait({ tag: 'sleep', val: 1000 }, get('late')), write(put('late'))]))[0][1]";
    assert_eq!(act(&witmoot, overtaken), true);
}
