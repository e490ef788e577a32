//! The ways in which models write a script.

use serde_json::json;

use super::{check_errors, check_results};

const FORMS: &[&str] = &[
    "async () => 42",
    "async () => { return 42; };",
    "async () => {\n  return 42;\n} // done",
    "// Answer.\n() => 42; /* done */",
    "async (api) => api === tb && 42",
    "function () { return 42 }",
    "/* Answer. */ async function () {\n  return 42;\n};",
    "const n = 42;\nasync function () { return n }",
    "async function answer() { return 42 }",
    "function half() { return 21 }\nasync function main() { return twice(half()) }\nfunction twice(n) { return n * 2 }",
    "const main = async () => 42;",
    "function down(n = 3) { return n ? down(n - 1) : 42 }",
    "(async () => 42)()",
    "(async function () { return 42 })();",
    "async function () { return 42 }()",
    "async function main() { return 42 }\nmain();",
    "answer()\nfunction answer() { return 42 }",
    "return 42",
    "const n = await Promise.resolve(42);\nreturn n;",
    "for await (const n of [42]) return n",
    "const n = 21\nn * 2 // done",
    "if (false) return 0;\n42;;",
    "if (true) return 42;\n0",
    "if (false) { 0 } else 42",
    "try { null.x } catch { 42 } finally { 0 }",
    "{ const n = 42; n }",
    "'use strict';\n42",
    "n = 42; n",
    "export default async () => 42",
    "export default async function () { return n }\nconst n = 42;",
    "export default function main() { return 42 }",
    "export default 42;",
    "export const n = 42;\nexport async function main() { return n }",
    "const n = 42, other = 0;\nexport { n as default, other };",
    "import sdk from '@witmoot/sdk';\nsdk === globalThis.tb && 42",
    "import tb from '@witmoot/sdk'\nexport default () => tb === globalThis.tb && 42",
    "import * as sdk from '@thoughtbox/sdk';\nsdk === tb && 42",
    "import {\n  tb,\n  thought as t,\n  catalog,\n} from '@witmoot/sdk';\nt === tb.thought && catalog === tb.catalog && 42",
    "(await import('@witmoot/sdk')).default === tb && 42",
    "const tb = require('@thoughtbox/sdk');\nreturn tb === globalThis.tb && 42",
    "const { tb } = require('@witmoot/sdk');\nconst catalog = await tb.catalog;\ncatalog === globalThis.catalog && 42",
    "#!/usr/bin/env node\nreturn 42",
    "const fence = `\n\\`\\`\\`\n`;\nfence.length + 37",
];

#[test]
fn every_form_gives_its_value() {
    check_results(FORMS.iter().map(|form| (form, json!(42))));
}

#[test]
fn every_form_may_be_fenced_and_saved_on_windows() {
    let wrap = |form| format!("\u{feff}\n```javascript\n{form}\n```\n").replace('\n', "\r\n");
    check_results(FORMS.iter().map(|form| (wrap(form), json!(42))));
}

#[test]
fn fences_vary() {
    let fenced =
        ["```\n42\n```", "~~~ts\n42\n~~~", "```js 42```", "```42```", "```js\n42", "````\n42\n````\nThat is all."];
    check_results(fenced.map(|source| (source, json!(42))));
}

#[test]
fn a_last_expression_may_look_like_a_statement() {
    check_results([
        ("{a: 1}", json!({"a": 1})),
        ("{}", json!({})),
        ("{ \"a\": 1, b: [2] };", json!({"a": 1, "b": [2]})),
        ("const a = 1;\n{ a }", json!({"a": 1})),
        ("const a = 1; { a, b: 2 }", json!({"a": 1, "b": 2})),
        ("const a = 1\n{\n  list: [\n    { a },\n  ],\n  b: await 2,\n}", json!({"list": [{"a": 1}], "b": 2})),
        ("'text'", json!("text")),
    ]);
}

#[test]
fn a_script_may_have_no_value() {
    let sources = ["", "// nothing", "const n = 1;", "const n = helper();\nfunction helper() { return 1 }", "return"];
    check_results(sources.map(|source| (source, json!(null))));
}

#[test]
fn typescript_runs() {
    let sources = [
        "async (): Promise<number> => 42",
        "interface A { n: number }\ntype B = A & {};\nconst a: B = { n: 42 };\na.n",
        "const same = <T,>(x: T): T => x;\nsame<number>(42)",
        "function f(x) { return x }\nf<string>(42)",
        "const m = new Map<string, number>([['a', 42]]);\nm.get('a')!",
        "const n = (42 as unknown as number) satisfies number\nn",
        "const n = 42 as number\n;[n][0]",
        "let n = 41 as number\n(n++)\nn",
        "(() => <{ n: number }>{ n: 42 })().n",
        "const f = async <\n  T,\n>(\n  x: T,\n): Promise<\n  T\n> => x;\nf(42)",
        "function f(this: void, a?: number, b?, ...rest: number[]): number { return a! + rest[0] }\nf(40, 0, 2)",
        "function f(a: string): string;\nfunction f(a: any) { return a }\nf(42)",
        "let n!: number;\ntry { throw 42 as any } catch (e: unknown) { n = e as number }\nn",
        "declare const x: number;\ndeclare function g(): void;\ndeclare global { var y: 1 }\nnamespace N { export type T = 1 }\n42",
        "import type { A } from 'types';\nimport { type B, tb as sdk } from '@witmoot/sdk';\nexport type { A };\nsdk && 42",
        "import sdk = require('@witmoot/sdk');\nsdk === tb && 42",
        "export interface A {}\nexport enum E { A = 42 }\nexport default (): number => E.A",
        "const is = (x: unknown): x is number => true;\nis(1) && 42",
        "class P { constructor(private readonly a: number, public b = 2) {} sum() { return this.a + this.b } }\nnew P(40).sum()",
        "abstract class A<T> { protected n?: number = 40; abstract m(): T; abstract k: 1; [key: string]: any }\n\
         class B extends A<number> implements I, J<1> {\n  declare n: number\n  private static readonly one: number = 1\n\
         \x20 constructor(readonly extra: number) { super() }\n  public get ['o'](): number { return B.one }\n\
         \x20 public override async m<U>() { return this.n + this.extra + this.o }\n}\nnew B(1).m()",
        "const [a, b, c] = [1, 2, 3];\n(a < b) && (c > b) ? (42) : 0",
    ];
    check_results(sources.map(|source| (source, json!(42))));
}

#[test]
fn enums_become_objects() {
    check_results([
        ("enum E { A, B = 5, C }\nE", json!({"0": "A", "5": "B", "6": "C", "A": 0, "B": 5, "C": 6})),
        (
            "const enum E {\n  A = 'a', // first\n  'b-c' = 'b',\n  default = 'd',\n}\nE",
            json!({"A": "a", "b-c": "b", "default": "d"}),
        ),
        ("enum E { R = 1, W = R << 1, Both = R | E.W }\nenum E { X = 9 }\n[E.Both, E.X]", json!([3, 9])),
    ]);
}

#[test]
fn typescript_that_cannot_run_is_refused() {
    check_errors(&[
        ("\nnamespace N { export const n = 1 }", &["namespace", "(line 2)"]),
        ("class A {\n  @logged private m() {}\n}", &["decorators", "(line 2)"]),
    ]);
}

#[test]
fn near_misses_work_or_say_what_was_meant() {
    super::check_results([
        ("Here is the code:\n\n```js\nreturn 1\n```\nThat is all.", json!(1)),
        ("const text = `\n\\`\\`\\`js\n`; text.length", json!(7)),
        ("async function run() { return helper() }\nfunction helper() { return 2 }", json!(2)),
        ("async (catalog) => catalog.operations.length > 0", json!(true)),
        ("catalog.search('revise a thought')[0].name", json!("thought.revision")),
        ("new Map([[1, 2]]).keys()", json!([1])),
    ]);
    super::check_errors(&[
        ("Here:\n```js\nnull.x\n```", &["line 3"]),
        ("```js\n1\n```\nor\n```js\n2\n```", &["more than one fenced block"]),
        ("revise a thought", &["catalog.find("]),
        ("const a = 1;\\nreturn a", &["line breaks"]),
        ("catalog.operations.sort((a, b) => a.name < b.name ? 1 : -1)", &["toSorted"]),
        ("let s = 'a'; for (;;) s += s", &["`memory` limit", "line 1"]),
        ("Promise.any([Promise.reject(new Error('inner'))])", &["AggregateError", "inner"]),
    ]);
}
