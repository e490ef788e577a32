use serde_json::json;

use super::{check, check_refusals, script};
use crate::harness::{Witmoot, assert_mentions};

#[test]
fn cells_have_thoughtboxs_shapes() {
    check(
        r#"const N = tb.notebook;
        ({ id: notebookId } = await N.create({ title: "T", language: "typescript", unknown: 1 }));
        const code = await N.addCell({ notebookId, cellType: "code", filename: "a.ts", content: "1", position: -1 });
        const text = await N.addCell({ notebookId, cellType: "markdown", content: "m", filename: "ignored", position: 2 });
        const get = async (cellId) => ({ ...(await N.getCell({ notebookId, cellId })).cell, id: undefined });
        const cellId = code.id, seen = [await get(text.id), await get(cellId)];
        const updated = await N.updateCell({ notebookId, cellId, content: "console.log(1); console.warn(2); throw new Error('no')" });
        seen.push(await N.runCell({ notebookId, cellId }), (await get(cellId)).error, updated.id === cellId && updated.type);
        seen.push((await N.listCells({ notebookId })).cells.map(({ id, ...rest }) => rest).slice(2));
        await N.updateCell({ notebookId, cellId, content: "console.log(3)" });
        await N.runCell({ notebookId, cellId });
        return [...seen, await get(cellId)];"#,
        json!([
            { "type": "markdown", "text": "m" },
            { "type": "code", "language": "typescript", "filename": "a.ts", "source": "1", "status": "idle" },
            {
                "success": false,
                "execution": { "stdout": "1\n", "stderr": "2\nError: no (a.ts:1)\n", "exitCode": 1, "success": false },
            },
            "2\nError: no (a.ts:1)\n",
            "code",
            [
                { "type": "markdown", "text": "m" },
                {
                    "type": "code", "filename": "a.ts", "language": "typescript", "status": "failed",
                    "hasOutput": false, "hasError": true,
                },
            ],
            {
                "type": "code", "language": "typescript", "filename": "a.ts", "source": "console.log(3)",
                "status": "completed", "output": "3\n",
            },
        ]),
    );
}

#[test]
fn notebooks_are_listed_persisted_and_loaded() {
    check(
        r#"const N = tb.notebook, first = await N.create({ title: "延迟", language: "javascript" });
        notebookId = first.id;
        const { content } = await N.export({ notebookId });
        const copy = await N.load({ content });
        const learning = await N.create({ title: "L", language: "javascript", template: "sequential-feynman" });
        const { persistedAt, artifact, ...persisted } = await N.persist({ notebookId });
        const { success, notebooks } = await N.list();
        return [
            JSON.stringify(await N.load({ notebookId })) === JSON.stringify(first), Object.keys(copy), learning.cellCount,
            { ...persisted, notebookId: persisted.notebookId === notebookId }, Date.parse(persistedAt) === first.createdAt,
            artifact.sizeBytes - content.length, success, notebooks.map((it) => [it.title, typeof it.updatedAt]),
        ];"#,
        json!([
            true, ["id", "title", "language", "cellCount", "createdAt"], 6,
            { "success": true, "notebookId": true, "persistence": "file_system" }, true,
            4, true, [["延迟", "number"], ["延迟", "number"], ["L", "number"]],
        ]),
    );
}

#[test]
fn installing_succeeds_only_when_there_is_nothing_to_install() {
    let results = Witmoot::new().result(&script(
        r#"await book();
        const results = [await tb.notebook.installDeps({ notebookId })];
        await update("package.json", '{ "dependencies": { "typescript": "5", "lodash": "4" } }');
        return [...results, await tb.notebook.installDeps({ notebookId })];"#,
    ));
    let nothing = json!({ "stdout": "", "stderr": "", "exitCode": 0, "success": true });
    assert_eq!(results[0], json!({ "success": true, "execution": nothing }));
    assert_eq!(results[1]["success"], false);
    assert_mentions(results[1]["execution"]["stderr"].as_str().unwrap(), &["npm packages", "here: lodash."]);
}

#[test]
fn a_cell_that_times_out_has_the_exit_code_minus_one() {
    let body = "await book({ 'a.js': 'for (;;);' }); return (await tb.notebook.runCell({ notebookId, cellId: 'a.js' })).execution;";
    let witmoot = Witmoot::new();
    witmoot.result(&script("await book({ 'a.js': '' }); await run('a.js');"));
    assert_eq!(witmoot.json(&["exec", "--timeout", "4s", "-e", &script(body)])["result"]["exitCode"], -1);
}

#[test]
fn paths_are_those_of_the_callers_sandbox() {
    let witmoot = Witmoot::new();
    witmoot.write("outside.src.md", "<!-- srcbook:{\"language\":\"javascript\"} -->\n\n# Outside\n");
    let body = format!(
        r#"await book({{ "long.js": "1;\n".repeat(30000) }});
        const {{ path, content }} = await tb.notebook.export({{ notebookId, path: "books/a.src.md" }});
        const copy = await tb.notebook.load({{ path }});
        const outside = (path) => tb.notebook.load({{ path }}).then(() => "loaded", () => "refused");
        return [path, (await tb.notebook.export({{ notebookId: copy.id }})).content === content,
            await outside("../outside.src.md"), await outside({})];"#,
        json!(witmoot.path("outside.src.md"))
    );
    let reply = witmoot.json(&["exec", "--sandbox", "strict", "--workspace", "mine", "-e", &script(&body)]);
    assert_eq!(reply["result"], json!(["/workspace/books/a.src.md", true, "refused", "refused"]));
    assert!(witmoot.path("mine/books/a.src.md").is_file());
}

#[test]
fn what_we_lack_says_so_and_what_to_do() {
    let lacks = "unsupported";
    check_refusals(
        "await book({ 'a.js': '' });",
        &[
            ("tb.notebook.validate({ notebookId })", lacks, "write a cell"),
            ("tb.notebook.startRun({ notebookId })", lacks, "document.run"),
            ("tb.notebook.getRun({})", lacks, "last output"),
            ("tb.notebook.listRuns()", lacks, "last output"),
            ("tb.notebook.cancelRun({})", lacks, "timeoutMs"),
            ("tb.notebook.getArtifact({})", lacks, "export"),
            ("tb.notebook.fitness({})", lacks, "fitness"),
            ("tb.notebook.instantiate({})", lacks, "copy"),
            ("tb.notebook.create({ title: 'T', template: 'evidence-runbook' })", lacks, "evidence-runbook"),
            ("tb.notebook.addCell({ notebookId, cellType: 'await' })", lacks, "hub.wait"),
            ("tb.notebook.addCell({ notebookId, cellType: 'code', content: '1', contract: {} })", lacks, "contracts"),
            ("tb.notebook.runCell({ notebookId, cellId: 'a.js', instanceId: 'i' })", lacks, "instanceId"),
            ("tb.notebook.create({ title: 'T', template: 'invented' })", "invalid-argument", "invented"),
            ("tb.notebook.load()", "invalid-argument", "exactly one"),
            ("tb.notebook.load({ notebookId, content: HEADER })", "invalid-argument", "exactly one"),
            ("tb.notebook.persist({ notebookId: 'nope' })", "not-found", "nope"),
        ],
    );
}
