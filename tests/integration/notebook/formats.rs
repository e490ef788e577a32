use serde_json::{Value, json};

use super::{check, check_refusals, run};
use crate::harness::{Witmoot, assert_mentions};

const SAMPLE: &str = r#"<!-- srcbook:{"language":"typescript","tsconfig.json":"{ \"note\": \"--\u003e\" }"} -->

# C# and *延迟*

###### package.json

```json
{ "dependencies": { "tsx": "latest", "@types/node": "latest" } }
```

## Notes

```sh
# no title
###### nor.js
```

> # quoted

###### A small heading

```text
not a cell
```

###### __init__.ts

````typescript
const text: string = `
\`\`\`
	tab
```;
````
"#;

const SHAPE: &str = "const shape = async (id) => (await cells(id)).map((it) => [it.kind, it.filename, it.content]);";

#[track_caller]
fn load(witmoot: &Witmoot, content: &str) -> Value {
    let body = format!(
        "{SHAPE} const {{ notebook: {{ id, title }}, warnings }} = await document.load({{ content: {} }});
        return {{ title, warnings, cells: await shape(id), text: (await document.export({{ notebookId: id }})).content }};",
        json!(content)
    );
    run(witmoot, &body)
}

#[test]
fn a_srcbook_file_loads_and_exports_as_it_was() {
    let witmoot = Witmoot::new();
    let clean = load(&witmoot, SAMPLE);
    assert_eq!((&clean["text"], &clean["warnings"]), (&json!(SAMPLE), &json!([])));
    assert_eq!(clean["title"], "C# and *延迟*");
    let kinds: Vec<_> = clean["cells"].as_array().unwrap().iter().map(|cell| json!([cell[0], cell[1]])).collect();
    let expected = json!([["title", null], ["package", "package.json"], ["markdown", null], ["code", "__init__.ts"]]);
    assert_eq!(json!(kinds), expected);

    for variant in [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        SAMPLE.replace('\n', "\r"),
        format!("\n \n{}\n\n", SAMPLE.replace("\n\n###### __", "\n\n \n\n###### __").replace(".json\n", ".json\n\n\n")),
        SAMPLE.replace(".ts\n\n", ".ts  \n").replace("-->\n\n", "-->\n").trim_end().into(),
    ] {
        assert_eq!(load(&witmoot, &variant), clean, "{variant:?}");
    }
}

#[test]
fn any_text_survives_export_and_load() {
    let body = r#######"const lines = [
            "", " ", "text", "# title", "###### a.js", "###### package.json", "```", "```js", "````", "  ```", "~~~", "===",
            "    code", "\ttab", "- item", "> quote", "<!--", "-->", "<pre>", "<div>", "[a]: b", "\0", "\f", "\u00a0", "中文", "\\",
            "<!-- witmoot:markdown -->", "<!-- /witmoot:markdown --> ", "<!--\\ witmoot:markdown -->", HEADER.trim(),
            "<!-- thoughtbox:cell {} -->", "<!-- thoughtbox:await {} -->",
        ];
        let seed = 1;
        const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
        const differing = [];
        for (let round = 0; round < 30; round++) {
            await book();
            for (let count = 0; count < 30; count++) {
                const kind = pick(["markdown", "markdown", "markdown", "code", "code", "title"]);
                const text = Array.from({ length: pick([1, 1, 2, 3, 6]) }, () => pick(lines)).join("\n");
                await add(kind, kind === "title" ? `${text} #` : text);
            }
            const { notebook, warnings } = await document.load({ content: (await document.export({ notebookId })).content });
            const [before, after] = [await shape(notebookId), await shape(notebook.id)];
            const index = [...before, null].findIndex((it, at) => JSON.stringify(it) !== JSON.stringify(after[at] ?? null));
            if (index >= 0 || warnings.length > 0) differing.push([before[index], after[index], warnings]);
        }
        return differing;"#######;
    check(&format!("{SHAPE}{body}"), json!([]));
}

#[test]
fn what_cannot_be_taken_as_it_stands_is_kept_with_a_warning() {
    let file = |name: &str| format!("###### {name}\n\n```js\n1\n```\n\n");
    let content = [
        "<!--srcbook: {\"language\": \"javascript\", \"new\": 1}-->\nUnderlined\n===\n",
        "###### package.json\n~~~json\n{\"dependencies\": {\"zod\": \"3\"}}\n~~~\n",
        &(file("a.js") + &file("a.js") + &file("../src/b.js") + &file("package.json")),
        "###### bound.js\n\n<!-- thoughtbox:cell {\"id\":\"x\"} -->\n\n```javascript\n2\n```\n\n",
        "<!-- thoughtbox:await {\"id\":\"y\"} -->\n\n###### linked.js\n\n[linked.js](./src/linked.js)\n\n```sh\n",
        "# swallowed\n",
    ];
    let loaded = load(&Witmoot::new(), &content.concat());
    let names: Vec<_> = loaded["cells"].as_array().unwrap().iter().map(|cell| &cell[1]).collect();
    assert_eq!(json!(names), json!([null, "package.json", "a.js", "a-2.js", "src-b.js", null, "bound.js", null]));
    assert_eq!((&loaded["title"], &loaded["cells"][6][2]), (&json!("Underlined"), &json!("2")));
    let expected =
        ["zod", "a-2.js", "src-b.js", "second package.json", "bound.js", "await", "linked.js", "never closed"];
    assert_mentions(&loaded["warnings"].to_string(), &expected);
}

#[test]
fn text_that_is_no_srcbook_is_refused() {
    let invalid = "invalid-argument";
    check_refusals(
        "await book();",
        &[
            ("document.load({ content: ' ' })", invalid, "empty"),
            ("document.load({ content: '# Plain' })", invalid, "no srcbook header"),
            ("document.load({ content: 'book.src.md' })", invalid, "file's name"),
            (
                "document.export({ notebookId, format: 'ipynb' }).then(({ content }) => document.load({ content }))",
                invalid,
                "Jupyter",
            ),
            ("document.load({ content: HEADER.replace('javascript', 'python') })", invalid, "python"),
            ("document.load({ content: '<!-- srcbook:{ -->' })", invalid, "header is not valid"),
            ("document.load({ content: HEADER.replace('-->', '') })", invalid, "-->"),
            ("document.load({ content: HEADER + '<!-- witmoot:markdown -->' })", invalid, "never closed"),
            ("document.load({ content: HEADER + 'x'.repeat(2 ** 20 + 1) })", invalid, "1048576"),
            ("document.export({ notebookId, format: 'pdf' })", invalid, "pdf"),
        ],
    );
}

#[test]
fn an_ipynb_has_the_cells_and_their_outputs() {
    let exported = run(
        &Witmoot::new(),
        r#"await book({ "a.js": "console.log(1);\nconsole.error(2); export default [3];", "b.js": "null.x" });
        await document.run({ notebookId });
        await update("b.js", "throw 1");
        await add("code", "");
        await add("markdown", "Some\ntext");
        const ipynb = (outputs) => document.export({ notebookId, format: "ipynb", outputs });
        return [await ipynb(), await ipynb(false), (await cells()).map((it) => it.id)];"#,
    );
    let parse = |index: usize| serde_json::from_str::<Value>(exported[index]["content"].as_str().unwrap()).unwrap();
    let (id, message) = (&exported[2], "cannot read property 'x' of null (b.js:1)");
    let code = |index: usize, metadata, source, count, outputs| json!({ "cell_type": "code", "id": id[index], "metadata": metadata, "source": source, "execution_count": count, "outputs": outputs });
    let printed = json!([
        { "output_type": "stream", "name": "stdout", "text": ["1\n"] },
        { "output_type": "stream", "name": "stderr", "text": ["2\n"] },
        { "output_type": "execute_result", "execution_count": 1, "data": { "text/plain": ["[3]"] }, "metadata": {} },
    ]);
    let threw = json!([
        { "output_type": "error", "ename": "TypeError", "evalue": message, "traceback": [format!("TypeError: {message}")] },
    ]);
    let expected = json!({
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": { "title": "Book", "language_info": { "name": "javascript", "file_extension": ".js" } },
        "cells": [
            { "cell_type": "markdown", "id": id[0], "metadata": {}, "source": ["# Book"] },
            code(2, json!({ "name": "a.js" }), json!(["console.log(1);\n", "console.error(2); export default [3];"]), Some(1), printed),
            code(3, json!({ "name": "b.js", "tags": ["stale"] }), json!(["throw 1"]), Some(2), threw),
            code(4, json!({ "name": "cell-1.js" }), json!([]), None, json!([])),
            { "cell_type": "markdown", "id": id[5], "metadata": {}, "source": ["Some\n", "text"] },
        ],
    });
    assert_eq!(parse(0), expected);
    assert_eq!(exported[0]["filename"], "book.ipynb");
    assert_eq!(parse(1)["cells"][1]["outputs"], json!([]));
}
