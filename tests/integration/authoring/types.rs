//! `search --types`, judged by the TypeScript compiler.

use std::process::Command;

use crate::harness::{Witmoot, assert_mentions, repository};

const RIGHT: &str = r#"
import sdk from "@witmoot/sdk";

const first = await tb.thought.forward({ content: "One.", confidence: "high" });
const id: string = first.sessionId;
const [second, byName] = await tb.batch([
  { op: sdk.thought.forward, args: { content: "Two.", confidence: null } },
  { op: "thought.forward", args: { content: "Three." } },
]);
await tb.batch(["Four.", "Five."].map((content) => ({ op: tb.thought.forward, args: { content } })));
const { sessions } = await tb.thought.session.list();
const echoed = await tb.probe.values.echo({
  yesNo: true, small: [1, 2, 3, 4, 5, 6], wide: [1, "2", 3n], floats: [1, 2, 3], letter: "a", text: "", itemId: 7,
  bytes: new TextEncoder().encode("hi"), moods: ["very-cross"] as const, marks: { isNew: true },
  figures: ["dot", { tag: "box-of", val: [1, 2] }], twice: [null, { tag: "some", val: null }],
  outcomes: [{ tag: "err", val: "no" }], free: { any: ["thing"] },
});
await tb.probe.values.echo(echoed);
await new Promise<void>((resolve) => setTimeout(resolve, 1));
console.log(id, second.sessionId.length, byName.id, sessions.length, catalog.find("thought")[0].name, atob(echoed.bytes));
console.table([new URL("https://example.com/?a=1").searchParams.get("a"), crypto.randomUUID(), performance.now()]);
"#;

const WRONG: [(&str, &str); 10] = [
    ("tb.thougth.forward({ content: 'a' })", "'thougth' does not exist"),
    ("tb.thought.foward({ content: 'a' })", "'foward' does not exist"),
    ("tb.thought.forward({})", "'content' is missing"),
    ("tb.thought.forward({ content: 1 })", "'number' is not assignable"),
    ("tb.thought.forward({ content: 'a', colour: 'red' })", "'colour' does not exist"),
    ("tb.thought.forward({ content: 'a', confidence: 'total' })", "\"total\""),
    ("(await tb.thought.forward({ content: 'a' })).sesionId", "'sesionId' does not exist"),
    ("tb.batch([{ op: tb.thought.forward, args: { content: 1 } }])", "'number' is not assignable"),
    ("console.shout('a')", "'shout' does not exist"),
    ("fetch('https://example.com')", "Cannot find name 'fetch'"),
];

/// The compiler's complaints, if it has any.
fn tsc(witmoot: &Witmoot, args: &[&str]) -> Option<String> {
    let mut tsc = Command::new(repository().join("node_modules/.bin/tsc"));
    tsc.args(["--noEmit", "--strict", "--module", "preserve", "--moduleDetection", "force", "witmoot.d.ts"]);
    let ran = tsc.args(args).current_dir(witmoot.path("")).output().expect("run `npm ci`");
    (!ran.status.success()).then(|| String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned())
}

#[test]
fn tsc_accepts_a_right_script_and_rejects_wrong_ones() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let declarations = witmoot.ok(&["search", "--types"]);
    assert_mentions(&declarations, &["/** Returns what it was given. */", "/** Either way. */"]);
    witmoot.write("witmoot.d.ts", declarations);

    witmoot.write("right.ts", RIGHT);
    assert_eq!(tsc(&witmoot, &["--lib", "esnext", "right.ts"]), None);
    assert_eq!(tsc(&witmoot, &["right.ts"]), None, "with the DOM's declarations, which are loaded by default");
    witmoot.ok(&["exec", "right.ts"]);

    let names = witmoot.result("catalog.operations.map((operation) => `tb.${operation.name};`).join('')");
    witmoot.write("every.ts", names.as_str().unwrap());
    witmoot.write("wrong.ts", WRONG.map(|(code, _)| code).join(";\n"));
    let complaints = tsc(&witmoot, &["--lib", "esnext", "every.ts", "wrong.ts"]).unwrap();
    assert!(!complaints.contains("every.ts"), "{complaints}");
    for (index, (code, expected)) in WRONG.iter().enumerate() {
        let place = format!("{},", index + 1);
        let mut found = complaints.split("wrong.ts(").filter(|complaint| complaint.starts_with(&place));
        assert!(found.any(|complaint| complaint.contains(expected)), "{code}: {complaints}");
    }
}

#[test]
fn a_plugin_that_cannot_run_is_not_declared() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    witmoot.ok(&["plugin", "disable", "probe"]);
    let ran = witmoot.run(&["search", "--types"]);
    assert!(ran.stdout.contains("readonly thought:") && !ran.stdout.contains("readonly probe:"), "{ran:?}");
    assert_mentions(&ran.stderr, &["`probe` is left out"]);
}

#[test]
fn search_takes_a_script_or_types() {
    let witmoot = Witmoot::new();
    assert_mentions(&witmoot.refused(&["search"]), &["required"]);
    assert_mentions(&witmoot.refused(&["search", "--types", "-e", "1"]), &["cannot be used with"]);
    witmoot.ok(&["search", "-e", "1"]);
}
