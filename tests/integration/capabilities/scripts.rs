//! `scripts.run`.

use serde_json::{Value, json};

use super::WAITS;
use crate::harness::assert_mentions;
use crate::javascript::Kit;

/// An expression for the outcome of a script.
fn run(source: &str) -> String {
    format!("scripts.run({})", json!({"tag": "script", "val": source}))
}

fn outcome(kit: &Kit, flags: &[&str], source: &str) -> Value {
    kit.result_with(flags, "wait", &format!("return {}", run(source)))
}

#[track_caller]
fn assert_failed(outcome: &Value, code: &str, words: &str) {
    assert_eq!((&outcome["value"], &outcome["failure"]["code"]), (&json!(null), &json!(code)), "{outcome}");
    assert_mentions(outcome["failure"]["message"].as_str().unwrap(), &[words]);
}

#[test]
fn running_a_script_needs_the_catalog_and_an_operation_that_waits() {
    let (kit, code) = (Kit::new(), format!("return {}.value", run("6 * 7")));
    assert_mentions(&Kit::permitted("").denial("wait", &code), &["`catalog = true`"]);
    for operation in ["read", "write"] {
        assert_mentions(&kit.denial(operation, &code), &[WAITS]);
    }
    for deny in [["plugin", "deny", "kit", "--catalog"], ["plugin", "ceiling", "deny", "--catalog"]] {
        kit.0.ok(&deny);
        kit.0.follow_advice(&kit.denial("wait", &code));
        assert_eq!(kit.result("wait", &code), 42);
    }
}

#[test]
fn an_inner_script_has_exactly_its_callers_role_and_level() {
    let kit = Kit::new();
    for role in ["reader", "agent", "reviewer", "operator"] {
        let source = "const { identity, role } = await tb.kit.read({ code: 'return caller.current()' });
            [identity, role, await tb.thought.forward({ content: 'Hi' }).then(() => 'wrote', (error) => error.code)]";
        let expected = json!(["ann", role, if role == "reader" { "denied" } else { "wrote" }]);
        assert_eq!(outcome(&kit, &["--as", "ann", "--role", role], source)["value"], expected);
    }

    let source = "Promise.all(['/workspace', '/project', '/host'].map((path) =>
        tb.files.list({ path }).then(() => 'listed', (error) => error.code)))";
    let listed = |level| outcome(&kit, &["--sandbox", level, "--project-root", "."], source)["value"].take();
    assert_eq!(listed("strict"), json!(["listed", "denied", "denied"]));
    assert_eq!(listed("relaxed"), json!(["listed", "listed", "denied"]));
    assert_eq!(listed("unrestricted"), json!(["listed", "listed", "listed"]));
    kit.0.ok(&["plugin", "grant", "kit", "--sandbox", "strict"]);
    assert_eq!(listed("unrestricted"), json!(["listed", "denied", "denied"]));
}

#[test]
fn an_inner_scripts_lines_go_to_the_plugin_with_their_levels() {
    let source = "console.debug('a'); console.log('b', { c: 1 }); console.warn('d'); console.error('e');
        await tb.kit.read({ code: 'log.warn(`f`)' }); ({ sum: 1 as number })";
    let reply = Kit::new().0.reply(&format!("tb.kit.wait({})", json!({ "code": format!("return {}", run(source)) })));
    let lines = [("debug", "a"), ("info", "b { c: 1 }"), ("warn", "d"), ("error", "e"), ("warn", "[kit] f")];
    let lines = lines.map(|(level, text)| json!({"level": level, "text": text}));
    assert_eq!(reply["result"], json!({"lines": lines, "value": {"sum": 1}, "failure": null}));
    assert_eq!(reply["logs"], json!([]));
}

#[test]
fn an_inner_script_fails_alone() {
    let kit = Kit(Kit::new().0.with("WITMOOT_LIMIT_MEMORY", "32MiB"));
    for (source, timeout_ms, flags, code, words) in [
        ("throw new Error('no good')", None, &[][..], "failed", "no good (line 2)"),
        ("new Uint8Array(40 << 20)", None, &[], "limit", "`memory`"),
        ("for (;;) console.log('x'.repeat(1 << 20))", None, &[], "limit", "`logs`"),
        ("for (;;);", Some(500), &[], "limit", "timed out after 500ms"),
        ("await tb.probe.wait({ actions: ['spin'] })", Some(500), &[], "limit", "timed out after 500ms"),
        ("for (;;);", None, &["--timeout", "2s"], "limit", "timed out after 2s (the `time` limit)"),
    ] {
        let program = json!({"tag": "script", "val": format!("console.log('before');\n{source}")});
        let going_on = format!(
            "const outcome = scripts.run({program}, {}); collection('notes').put('k', {{}}); return outcome",
            json!(timeout_ms)
        );
        let outcome = kit.result_with(flags, "wait", &going_on);
        assert_failed(&outcome, code, words);
        assert_eq!(outcome["lines"][0]["text"], "before");
    }
    assert_eq!(kit.0.timeline().len(), 6);
}

#[test]
fn an_inner_scripts_calls_count_against_the_outer_run() {
    let kit = Kit(Kit::new().0.with("WITMOOT_LIMIT_CALLS", "10"));
    let once = run("for (let i = 0; i < 6; i++) await tb.thought.session.list(); 'done'");
    assert_eq!(kit.result("wait", &format!("return {once}.value")), "done");
    for code in [format!("{once}; try {{ {once} }} catch {{}}"), format!("for (;;) try {{ {} }} catch {{}}", run("1"))]
    {
        let call = format!("tb.kit.wait({}).catch(() => 'caught')", json!({ "code": code }));
        assert_mentions(&kit.0.error(&call), &["more than 10 calls (the `calls` limit)"]);
    }
}

/// A plugin's code that runs a script, which calls the plugin with the same code `width` times at once.
fn running_itself(width: usize) -> String {
    format!(
        "(function again() {{
            const call = `tb.kit.wait(${{JSON.stringify({{ code: `(${{again}})()` }})}})`;
            const val = `await Promise.all(Array.from({{ length: {width} }}, () => ${{call}}))`;
            const {{ failure }} = scripts.run({{ tag: 'script', val }});
            throw new PluginError(failure.code, failure.message);
        }})()"
    )
}

#[test]
fn a_script_that_runs_itself_ends_at_a_limit() {
    let kit = Kit::new();
    assert_mentions(&kit.failure("wait", &running_itself(1)).1, &["more than 16 calls deep (the `call-depth` limit)"]);

    // Thirty-two at once is a tree too large to finish. Its threads have to end with the run.
    let witmoot = kit.0.with("WITMOOT_LIMIT_CALLS", "600").with("WITMOOT_LIMIT_QUEUE", "1s");
    let ran = witmoot.run(&["exec", "-e", &format!("tb.kit.wait({})", json!({ "code": running_itself(32) }))]);
    assert_mentions(&ran.stdout, &["more than 600 calls (the `calls` limit)"]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn an_inner_scripts_writes_name_the_outer_operation() {
    let kit = Kit::new();
    let source = "await tb.thought.forward({ content: 'One' });
        await tb.batch([{ op: 'probe.notes.save', args: { key: 'k', text: 'Two' } }])";
    kit.result_with(&["--as", "ann"], "wait", &format!("collection('notes').put('k', {{}}); {}", run(source)));
    let entries = kit.0.timeline();
    let names = |entry: &Value| entry["operations"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    let expected = json!([["kit.wait"], ["kit.wait", "thought.forward"], ["kit.wait", "probe.notes.save"]]);
    assert_eq!(Value::from_iter(entries.iter().map::<Value, _>(names)), expected);
    assert!(entries.iter().all(|entry| entry["caller"]["identity"] == "ann" && entry["run"] == entries[0]["run"]));
    kit.0.ok(&["verify"]);
}

#[test]
fn a_plugin_and_its_inner_script_each_read_what_the_other_has_just_written() {
    let inner = run("const seen = await tb.vars.get({ name: 'a' }); await tb.vars.set({ name: 'b', value: 2 }); seen");
    let code = format!(
        "catalog.call('vars.set', {{ name: 'a', value: 1 }});
        return [{inner}.value, catalog.call('vars.get', {{ name: 'b' }})]"
    );
    assert_eq!(Kit::new().result("wait", &code), json!([1, 2]));
}
