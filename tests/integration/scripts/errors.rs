//! How a script fails, and the line that it is told.

use serde_json::json;

use super::{check_errors, check_results};

#[test]
fn errors_carry_the_callers_line() {
    check_errors(&[
        ("const a = 1;\nconst b = ;", &["SyntaxError", "(line 2)"]),
        ("async function () {\n  1;\n  let = = 2;\n}", &["SyntaxError", "(line 3)"]),
        ("let a;\nlet a;", &["SyntaxError", "(line 2)"]),
        ("if (true) {\n  1;\n", &["SyntaxError", "(line 2)"]),
        ("1;\n/(/.test('')", &["SyntaxError", "(line 2)"]),
        ("```js\n1;\nnull.x\n```", &["TypeError", "(line 3)"]),
        ("\u{feff}\r\n\r\n```ts\r\n#!/bin/x\r\n'批'\r\nmissing\r\n```", &["missing is not defined", "(line 6)"]),
        ("interface A {\n  a: 1\n}\nenum E {\n  A,\n}\nimport {\n  tb\n} from '@witmoot/sdk'\nnull!.x", &["(line 10)"]),
        ("async () => {\n  await 1;\n  throw new RangeError('far');\n}", &["RangeError: far (line 3)"]),
        ("function f() {\n  throw new Error('deep');\n}\nf();", &["Error: deep (line 2, called from line 4)"]),
        ("class Mine extends Error {}\n\nthrow new Mine('own')", &["Mine: own", "line 3"]),
        ("\nJSON.parse('{')", &["SyntaxError", "(line 2)"]),
        ("const a = {};\nconsole.log(a);\nconst { b } = a.none;", &["TypeError", "(line 3)"]),
        ("const a = [null];\nconsole.log(a);\nfor (const [b] of a) {}", &["TypeError", "(line 3)"]),
        ("console.log(1);\nconst a = null.b;", &["TypeError", "(line 2)"]),
        ("\nthrow 'text'", &["Uncaught 'text' (line 2)"]),
        ("\nthrow { code: 7 }", &["Uncaught { code: 7 } (line 2)"]),
        ("\nthrow undefined", &["Uncaught undefined (line 2)"]),
        ("\nawait Promise.reject('no')", &["Uncaught 'no' (line 2)"]),
        (
            "const cause = new Error('inner');\nthrow new Error('outer', { cause })",
            &["outer (line 2); caused by Error: inner (line 1)"],
        ),
    ]);
}

#[test]
fn what_is_absent_says_what_to_do_instead() {
    check_errors(&[
        ("\nrequire('fs')", &["\"fs\"", "call an operation", "(line 2)"]),
        ("\nimport fs from 'node:fs'", &["\"node:fs\"", "call an operation", "(line 2)"]),
        ("\nawait import('lodash')", &["\"lodash\"", "call an operation", "(line 2)"]),
        ("await fetch('/')", &["fetch is not defined", "call an operation"]),
        ("process.env", &["process is not defined", "call an operation"]),
        ("Buffer.from('a')", &["Uint8Array"]),
    ]);
    check_results([("[typeof fetch, typeof process]", json!(["undefined", "undefined"]))]);
}

#[test]
fn failures_that_nobody_handled_fail_the_run() {
    check_errors(&[
        ("\nPromise.reject(new Error('lost'));\nreturn 1", &["not handled", "lost (line 2)"]),
        ("[1, 2].forEach(async (n) => { throw n });\nreturn 1", &["not handled, and 1 more", "Uncaught 1 (line 1"]),
        (
            "setTimeout(() => {\n  throw new Error('late');\n});\nawait new Promise((r) => setTimeout(r, 5))",
            &["timer", "late (line 2)"],
        ),
        ("queueMicrotask(() => null.x);\nreturn 1", &["microtask", "TypeError"]),
        ("await new Promise(() => {})", &["never settle"]),
        ("await new Promise(async () => { null.x })", &["TypeError", "never settle"]),
        ("({ get a() { throw new Error('getter') } })", &["JSON", "getter (line 1)"]),
    ]);
    let handled_late =
        "const p = Promise.reject(1);\nawait new Promise((r) => setTimeout(r, 1));\nawait p.catch((n) => n)";
    check_results([(handled_late, json!(1))]);
}

#[test]
fn recursion_reaches_depth_5000() {
    let sources = [
        "const f = (n) => n && 1 + f(n - 1); f(5000)",
        "const f = (n) => n && 1 + [n - 1].map(f)[0]; f(5000)",
        "const f = async (n) => n && 1 + await f(n - 1); f(5000)",
        "const f = async (n) => n && 1 + (await Promise.all([n - 1].map(f)))[0]; f(5000)",
        "function* f(n) { if (n) { yield* f(n - 1) } else { yield 5000 } }\nf(5000).next().value",
    ];
    check_results(sources.map(|source| (source, json!(5000))));
}

#[test]
fn endless_recursion_names_the_stack_limit() {
    check_errors(&[
        ("function f() {\n  f();\n}\nf()", &["`stack` limit", "line 2"]),
        ("const f = () => [1].map(f); f()", &["`stack` limit"]),
        ("const f = async () => { await f() }; await f()", &["`stack` limit"]),
        ("const o = { get a() { return this.a } }; o.a", &["`stack` limit"]),
        ("const o = { toString() { return `${o}` } }; `${o}`", &["`stack` limit"]),
        ("JSON.parse('['.repeat(1e6))", &["`stack` limit"]),
    ]);
}

#[test]
fn deeply_nested_source_is_an_error() {
    let sources = ["(", "[", "{a:", "!", "x=>"].map(|open| open.repeat(500_000));
    check_errors(&sources.each_ref().map(|source| (source.as_str(), &["stack"][..])));
}
