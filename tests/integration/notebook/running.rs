use serde_json::json;

use super::{check, run, script};
use crate::harness::{Witmoot, assert_mentions};

const CHAIN: &str = r#"await book({
        "top.js": "import './middle.js';", "middle.js": "export * from './base.js';", "base.ts": "export const n = 1;",
        "apart.js": "// 'base.ts' is not imported",
    });
    await document.run({ notebookId });"#;

#[test]
fn an_output_outlasts_the_process() {
    let witmoot = Witmoot::new();
    let ran = run(&witmoot, "await book({ 'a.js': 'console.log(1); export default { b: [2] }' }); return run('a.js');");
    assert_eq!(
        (&ran["status"], &ran["stale"], &ran["value"]),
        (&json!("completed"), &json!(false), &json!({"b": [2]}))
    );
    assert_eq!(run(&witmoot, "await reopen(); return (await cell.get({ notebookId, cellId: 'a.js' })).output;"), ran);
}

#[test]
fn an_output_is_stale_once_anything_that_it_imports_changes() {
    let all = json!(["top.js", "middle.js", "base.ts"]);
    let importers = json!(["top.js", "middle.js"]);
    let witmoot = Witmoot::new();
    for (change, expected) in [
        ("update('base.ts', 'export const n = 2;')", &all),
        ("update('top.js', '')", &json!(["top.js"])),
        ("update('base.ts', 'export const n = 1;')", &json!([])),
        ("cell.move({ notebookId, cellId: 'base.ts', position: 0 })", &json!([])),
        ("add('code', '1')", &json!([])),
        ("add('code', 'export const n = 3;', { filename: 'base.js' })", &importers),
        ("cell.delete({ notebookId, cellId: 'base.ts' })", &importers),
        ("update('base.ts', undefined, { filename: 'b.ts' })", &json!(["top.js", "middle.js", "b.ts"])),
    ] {
        assert_eq!(&run(&witmoot, &format!("{CHAIN} await {change}; return stale();")), expected, "{change}");
    }
}

#[test]
fn a_computed_import_watches_every_cell_and_a_missing_one_is_watched_for() {
    check(
        r#"await book({ "any.js": "await import(`./${'b'}.js`);", "b.js": "", "one.js": "await import('./c.js');" });
        await document.run({ notebookId });
        await update("b.js", "1");
        const first = await stale();
        await document.run({ notebookId });
        await add("code", "", { filename: "c.js" });
        return [first, await stale()];"#,
        json!([["any.js", "b.js"], ["any.js", "one.js"]]),
    );
}

#[test]
fn a_change_during_the_run_makes_the_output_stale() {
    check(
        r#"await book({ "lib.js": "" });
        const call = (name, args) => `await tb.notebook.${name}(${JSON.stringify({ notebookId, ...args })});`;
        await add("code", `import "./lib.js"; ${call("cell.update", { cellId: "lib.js", content: "1" })}`, { filename: "a.js" });
        await add("code", call("cell.delete", { cellId: "b.js" }), { filename: "b.js" });
        await add("code", call("document.delete"), { filename: "c.js" });
        const outputs = [await run("a.js"), (await cell.get({ notebookId, cellId: "a.js" })).output, await run("b.js"), await run("c.js")];
        return [outputs.map((it) => [it.status, it.stale]), (await document.list()).notebooks];"#,
        json!([[["completed", true], ["completed", true], ["completed", true], ["completed", true]], []]),
    );
}

#[test]
fn running_all_stops_at_a_failure_unless_told_to_go_on() {
    check(
        r#"await book({ "a.js": "", "b.js": "console.log('before'); throw new Error('no');", "c.js": "", "d.js": "" });
        const names = new Map((await cells()).map((it) => [it.id, it.filename?.[0]]));
        const all = async (more) => {
            const { completed, outputs, notReached } = await document.run({ notebookId, ...more });
            return [completed, outputs.map((it) => names.get(it.cellId) + it.stdout).join(""), notReached.map((id) => names.get(id)).join("")];
        };
        const reports = [await all(), await all({ keepGoing: true })];
        await update("b.js", "");
        await update("d.js", "1");
        return [...reports, await all({ onlyStale: true }), await all({ onlyStale: true })];"#,
        json!([[false, "abbefore\n", "cd"], [false, "abbefore\ncd", ""], [true, "bd", ""], [true, "", ""]]),
    );
}

#[test]
fn a_cell_that_never_ends_is_stopped_and_its_output_kept() {
    let witmoot = Witmoot::new();
    let report = run(
        &witmoot,
        r#"await book({ "loop.js": "console.log('in'); for (;;);", "sleep.js": "await new Promise((r) => setTimeout(r, 1e9));", "z.js": "" });
        await run("z.js");
        const { outputs } = await document.run({ notebookId, timeoutMs: 1000, keepGoing: true });
        return outputs.map((it) => [it.error?.code, it.stdout]);"#,
    );
    assert_eq!(report, json!([["limit", "in\n"], ["limit", ""], [null, ""]]));

    // With no timeout of its own, it gets the rest of the run's, and the later cells keep their outputs.
    let body = "await reopen(); await update('loop.js', 'for (;;);'); \
        return (await document.run({ notebookId, keepGoing: true })).notReached.length;";
    assert_eq!(witmoot.json(&["exec", "--timeout", "4s", "-e", &script(body)])["result"], 2);
    let stored = run(
        &witmoot,
        "await reopen(); return (await cells()).slice(2).map((it) => [it.output.status, it.output.stale]);",
    );
    assert_eq!(stored, json!([["failed", false], ["failed", false], ["completed", false]]));
}

#[test]
fn a_cell_may_run_another_but_a_cycle_is_an_error() {
    let witmoot = Witmoot::new();
    let ran = run(
        &witmoot,
        r#"await book({ "inner.js": "console.log('inner'); export default 5;" });
        await add("code", `export default (await tb.notebook.cell.run({ notebookId: "${notebookId}", cellId: "inner.js" })).value;`);
        const { value, stdout } = await run("cell-1.js");
        for (const filename of ["x.js", "y.js"]) {
            await add("code", `await tb.notebook.document.run({ notebookId: "${notebookId}", keepGoing: true });`, { filename });
        }
        return [value, stdout];"#,
    );
    assert_eq!(ran, json!([5, ""]));
    assert_mentions(&witmoot.error(&script("await reopen(); await run('x.js');")), &["[limit]", "x.js", "run itself"]);
    assert_eq!(run(&witmoot, "await reopen(); return (await cells())[4].output.status;"), "failed");
}

#[test]
fn a_cell_has_the_rights_of_whoever_runs_it() {
    let witmoot = Witmoot::new();
    run(
        &witmoot,
        r#"await book({
            "read.js": "export default (await tb.notebook.document.list()).notebooks.length;",
            "write.js": "await tb.thought.forward({ content: 'x' });",
            "import.js": "await tb.notebook.import({ pieces: [] });",
        });"#,
    );
    let body = script(
        "await reopen(); const { outputs } = await document.run({ notebookId, keepGoing: true });
        return [outputs.map((it) => it.error?.message.match(/denied/)[0] ?? it.value), (await cells())[2].output?.ranBy];",
    );
    let as_role = |role| witmoot.json(&["exec", "--as", "ada", "--role", role, "-e", &body])["result"].take();
    let entries = witmoot.timeline().len();
    assert_eq!(as_role("reader"), json!([[1, "denied", "denied"], null]));
    assert_eq!(witmoot.timeline().len(), entries);
    assert_eq!(as_role("agent"), json!([[1, null, "denied"], "ada"]));
    let edit = script("await reopen(); await add('markdown', 'x');");
    assert_mentions(&witmoot.refused(&["exec", "--role", "reader", "-e", &edit]), &["denied"]);
}

#[test]
fn a_large_output_is_cut_and_a_deep_one_is_kept() {
    check(
        r#"await book({
            "wide.js": "console.log('字'.repeat(100000)); export default 'x'.repeat(300000);",
            "deep.js": "let v = []; for (let i = 0; i < 300; i++) v = [v]; export default v;",
        });
        await document.run({ notebookId });
        await document.export({ notebookId, format: "ipynb" });
        const [wide, deep] = (await cells()).slice(2).map((it) => it.output);
        return [wide.truncated, wide.stdout.length, wide.value, deep.truncated, JSON.stringify(deep.value).length];"#,
        json!([true, 87381, null, false, 602]),
    );
}
