use serde_json::{Value, json};

use super::{check, run};
use crate::harness::{Witmoot, assert_mentions};

/// The output of the first of these files.
#[track_caller]
fn output(witmoot: &Witmoot, files: &[(&str, &str)]) -> Value {
    let entries = json!(files);
    run(witmoot, &format!("await book(Object.fromEntries({entries})); return run({});", entries[0][0]))
}

#[test]
fn cells_import_each_other_in_either_language() {
    let main = r#"import { double, Point, type Size } from "./math.js";
        import label, * as all from './文本.js';
        import { even } from "./even";
        const point: Point = { x: double(2) };
        const late = await import("./" + "late.mts");
        export default [point, label, Object.keys(all), even(4), late.Colour.Red];"#;
    let ran = output(
        &Witmoot::new(),
        &[
            ("main.ts", main),
            (
                "math.ts",
                "export interface Point { x: number }\nexport type Size = 1;\n\
                 console.log('once'); export const double = (n: number) => n * 2;",
            ),
            ("文本.js", "import './math.ts'; export default await Promise.resolve('你好');"),
            ("even.js", "import { odd } from './odd.js'; export const even = (n) => n === 0 || odd(n - 1);"),
            ("odd.js", "import { even } from './even.js'; export const odd = (n) => n !== 0 && even(n - 1);"),
            ("late.mts", "export enum Colour { Red = 7 }"),
            ("unused.js", "this does not parse"),
        ],
    );
    assert_eq!(ran["value"], json!([{ "x": 4 }, "你好", ["default"], true, 7]), "{ran}");
    assert_eq!(ran["stdout"], "once\n");
}

#[test]
fn an_import_that_is_used_as_a_value_in_any_way_is_kept() {
    let main = r#"import { A, B, C, D, E, F, Shape } from "./names.ts";
        enum Own { First = A }
        class Child extends B implements Shape { size: Shape = (C as Shape)!; }
        export { D };
        export default [Own.First, new Child().size, { E }, <number>F];"#;
    let names = "export const A = 1, C = 3, D = 4, E = 5, F = 6; export class B {}; export interface Shape {}";
    let ran = output(&Witmoot::new(), &[("main.ts", main), ("names.ts", names)]);
    assert_eq!(ran["value"], json!([1, 3, { "E": 5 }, 6]), "{ran}");
}

#[test]
fn a_cell_has_tb_timers_and_console() {
    let source = r#"#!/usr/bin/env node
        import sdk, { tb as named, thought } from "@witmoot/sdk";
        import other from "@thoughtbox/sdk";
        await new Promise((resolve) => setTimeout(resolve, 1));
        console.log("a", { b: 1 }); console.debug("c"); console.warn("d"); console.error("e");
        const { number } = await thought.forward({ content: "From a cell." });
        export default [number, [sdk, named, other, require("@witmoot/sdk")].every((it) => it === tb)];"#;
    let ran = output(&Witmoot::new(), &[("a.js", source)]);
    assert_eq!(ran["value"], json!([1, true]), "{ran}");
    assert_eq!((&ran["stdout"], &ran["stderr"]), (&json!("a { b: 1 }\nc\n"), &json!("d\ne\n")));
}

#[test]
fn cells_share_no_variables_and_an_exported_function_is_not_called() {
    check(
        r#"await book({
            "a.js": "globalThis.left = 1; export default () => console.log('called');",
            "b.js": "export default typeof left;",
        });
        return (await document.run({ notebookId })).outputs.map((it) => [it.stdout, it.value]);"#,
        json!([["", null], ["", "undefined"]]),
    );
}

#[test]
fn a_failed_import_can_be_caught() {
    let source =
        "export default await Promise.all([import('./bad.js'), import('fs')].map((it) => it.catch(() => 'no')));";
    let ran = output(&Witmoot::new(), &[("a.js", source), ("bad.js", "throw new Error('bad');")]);
    assert_eq!(ran["value"], json!(["no", "no"]), "{ran}");
}

#[test]
fn errors_name_the_cause_the_file_and_the_line() {
    let witmoot = Witmoot::new();
    let library = ("lib.ts", "type T = 1;\n\nexport function boom(): T {\n  throw new RangeError('far');\n}");
    let cases: &[(&str, &[&str])] = &[
        ("import { boom } from './lib.js';\nboom();", &["RangeError: far (lib.ts:4, called from a.js:2)"]),
        ("\nnull.x;", &["TypeError", "(a.js:2)"]),
        ("await 1;\nthrow 'plain';", &["Uncaught 'plain' (a.js:2)"]),
        ("\nconst = 1;", &["SyntaxError", "(a.js:2)"]),
        ("let a;\nlet a;", &["SyntaxError", "(a.js:2)"]),
        ("\nreturn 1;", &["SyntaxError", "(a.js:2)"]),
        ("import './broken.js';", &["SyntaxError", "(broken.js:3)"]),
        ("import './throws.js';", &["Error: early (throws.js:2)"]),
        ("import { absent } from './lib.ts';", &["absent", "lib.ts"]),
        ("\nawait tb.thought.forward({});", &["thought.forward failed [invalid-argument]", "(a.js:2)"]),
        ("\nPromise.reject(new Error('lost'));", &["not handled", "lost (a.js:2)"]),
        ("await new Promise(() => {});", &["can never settle"]),
        ("const f = () => f() + 1;\nf();", &["`stack` limit", "a.js:1"]),
        ("\nimport './absent.js';", &["\"./absent.js\"", "no such module", "(a.js:2)"]),
        ("import '../a.js';", &["no such module"]),
        ("import 'lib.ts';", &["\"./lib.ts\""]),
        ("\nimport _ from 'lodash';", &["\"lodash\"", "npm packages are not here", "(a.js:2)"]),
        ("\nimport fs from 'node:fs';", &["\"node:fs\"", "Node's built-ins are not here", "(a.js:2)"]),
        ("\nawait import('fs/promises');", &["Node's built-ins are not here", "(a.js:2)"]),
        ("\nrequire('fs');", &["\"fs\"", "Node's built-ins are not here", "(a.js:2)"]),
        ("\nrequire('lodash');", &["npm packages are not here", "(a.js:2)"]),
        ("require('./lib.ts');", &["use `import`"]),
        ("\nprocess.env.HOME;", &["process is not defined", "Node's built-ins are not here", "(a.js:2)"]),
    ];
    for (source, expected) in cases {
        let others = [("broken.js", "\n\n}"), ("throws.js", "\nthrow new Error('early');")];
        let ran = output(&witmoot, &[("a.js", source), library, others[0], others[1]]);
        assert_eq!((&ran["status"], &ran["error"]["code"]), (&json!("failed"), &json!("failed")), "{source}: {ran}");
        let message = ran["error"]["message"].as_str().unwrap();
        assert_mentions(message, expected);
        assert!(!message.contains("; also"), "{source}: {message}");
    }
}
