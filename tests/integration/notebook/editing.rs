use serde_json::json;

use super::{check, check_refusals, run};
use crate::harness::Witmoot;

#[test]
fn cells_are_added_changed_moved_and_deleted() {
    check(
        r#"notebookId = (await document.create({ title: " 延迟\r\nmodel ", language: "typescript" })).id;
        const first = await add("code", "\ufeff1;\r\n2;");
        await add("code", "3");
        await add("code", "4", { filename: "plain.js", position: 99 });
        const note = await add("markdown", "Note", { position: 2 });
        await update("cell-2.ts", undefined, { filename: "two.mjs" });
        await update(note.id, "Later");
        await cell.move({ notebookId, cellId: first.id, position: 99 });
        const gone = await cell.delete({ notebookId, cellId: "package.json" });
        return [gone.kind, (await cells()).map((it) => [it.position, it.kind, it.filename, it.language, it.content])];"#,
        json!([
            "package",
            [
                [0, "title", null, null, "延迟 model"],
                [1, "markdown", null, null, "Later"],
                [2, "code", "two.mjs", "javascript", "3"],
                [3, "code", "plain.js", "javascript", "4"],
                [4, "code", "cell-1.ts", "typescript", "1;\n2;"],
            ]
        ]),
    );
}

#[test]
fn the_first_title_cell_is_the_title() {
    check(
        r#"await book();
        const title = async () => (await document.list()).notebooks[0].title;
        const [first] = await cells(), second = await add("title", "Second"), titles = [await title()];
        for (const step of [
            () => update(first.id, "Renamed"), () => cell.move({ notebookId, cellId: second.id, position: 0 }),
            () => cell.delete({ notebookId, cellId: second.id }), () => cell.delete({ notebookId, cellId: first.id }),
        ]) titles.push(await step().then(title));
        return titles;"#,
        json!(["Book", "Renamed", "Second", "Renamed", "Untitled"]),
    );
}

#[test]
fn notebooks_and_cells_come_in_pages() {
    check(
        r#"const pages = async (read, field, show) => {
            const found = [];
            for (let page; !page || page.next; found.push(page[field].map(show))) page = await read(page?.next);
            return found;
        };
        const ids = [];
        for (const title of ["a", "b", "c", "d"]) ids.push((await document.create({ title })).id);
        await document.delete({ notebookId: ids[1] });
        notebookId = ids[0];
        for (const content of ["x", "y", "z"]) await add("markdown", content);
        return [
            await pages((after) => document.list({ limit: 2, after }), "notebooks", (it) => it.title),
            await pages((after) => document.get({ notebookId, limit: 2, after }), "cells", (it) => it.position),
        ];"#,
        json!([[["a", "d"], ["c"]], [[0, 1], [2, 3], [4]]]),
    );
}

#[test]
fn bad_input_is_named_and_writes_nothing() {
    let invalid = "invalid-argument";
    check_refusals(
        "await book({ 'a.js': '1', 'b.js': '2' }); await add('markdown', 'x'.repeat(2 ** 20));",
        &[
            ("document.create({ title: ' \\n' })", invalid, "title is empty"),
            ("document.create({ title: 'x'.repeat(501) })", invalid, "501 characters"),
            ("document.create({ title: 'x', language: 'python' })", invalid, "python"),
            ("document.get({ notebookId: 'nope' })", "not-found", "\"nope\""),
            ("document.get({ notebookId: '' })", "not-found", "no notebook"),
            ("document.delete({ notebookId: 'x'.repeat(9999) })", "not-found", "no notebook"),
            ("document.get({ notebookId, after: 'gone' })", "not-found", "\"gone\""),
            ("document.list({ limit: 1001 })", invalid, "1001"),
            ("document.list({ after: 'nonsense' })", invalid, "cursor"),
            ("add('poem', 'x')", invalid, "poem"),
            ("add('code', '1', { filename: 'a.js' })", "conflict", "\"a.js\""),
            ("add('package', '{}')", "conflict", "package.json"),
            ("add('code', '1', { filename: '../a.js' })", invalid, "../a.js"),
            ("add('code', '1', { filename: 'a\\nb.js' })", invalid, "control character"),
            ("add('code', '1', { filename: ' ' })", invalid, "names no file"),
            ("add('code', '1', { filename: 'package.json' })", invalid, "kind `package`"),
            ("add('markdown', 'x', { filename: 'a.md' })", invalid, "Only a code cell"),
            ("add('code', 'x'.repeat(2 ** 20 + 1))", invalid, "1048576"),
            ("add('code', 'x'.repeat(2 ** 20))", invalid, "2097152"),
            ("update('a.js', 'x'.repeat(2 ** 20))", invalid, "2097152"),
            ("update('a.js')", invalid, "nothing to change"),
            ("update('a.js', '3', { filename: 'b.js' })", "conflict", "\"b.js\""),
            ("update('c.js', '3')", "not-found", "\"c.js\""),
            ("cells().then(([title]) => update(title.id, ''))", invalid, "title is empty"),
            ("cells().then(([title]) => run(title.id))", invalid, "Only a code cell"),
            ("run('a.js', { timeoutMs: 0 })", invalid, "timeoutMs"),
        ],
    );
}

#[test]
fn a_notebook_holds_a_thousand_cells() {
    check_refusals(
        "await document.load({ content: HEADER + '# t\\n'.repeat(1000) });",
        &[
            ("add('markdown', 'x')", "invalid-argument", "1001 cells"),
            ("document.load({ content: HEADER + '# t\\n'.repeat(1001) })", "invalid-argument", "1001 cells"),
        ],
    );
}

#[test]
fn redaction_erases_the_text_and_leaves_a_working_notebook() {
    let witmoot = Witmoot::new();
    run(
        &witmoot,
        r#"notebookId = (await document.create({ title: "zanzibar" })).id;
        await add("markdown", "zanzibar");
        await add("code", "console.log('zanzibar'); export default { zanzibar: 1 };", { filename: "a.js" });
        await add("code", "throw new Error('zanzibar');", { filename: "b.js" });
        await document.run({ notebookId });"#,
    );
    for entry in witmoot.timeline() {
        witmoot.ok(&["redact", &entry["seq"].to_string()]);
    }
    assert!(witmoot.files_holding("zanzibar").is_empty());
    witmoot.ok(&["verify"]);
    let after = run(
        &witmoot,
        r#"await reopen();
        const left = (await cells()).map((it) => [it.kind, it.filename, it.redacted, it.output?.status, it.output?.value]);
        await document.export({ notebookId, format: "ipynb" });
        const copy = await document.load({ content: (await document.export({ notebookId })).content });
        const refused = (await run("a.js")).error.message;
        await update("a.js", "export default 1");
        return [left, copy.notebook.cellCount, refused, (await run("a.js")).value];"#,
    );
    let left = json!([
        ["title", null, true, null, null],
        ["package", "package.json", true, null, null],
        ["markdown", null, true, null, null],
        ["code", "a.js", true, "completed", null],
        ["code", "b.js", true, "failed", null],
    ]);
    assert_eq!(after, json!([left, 5, "a.js has been redacted. Give it new content, or delete it.", 1]));
}
