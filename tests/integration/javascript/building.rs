//! What a project may look like, and how a build fails.

use std::fs;

use serde_json::json;

use super::{BUILD, INSTALL};
use crate::harness::{Witmoot, assert_mentions};

const MANIFEST: &str = "name = \"sample\"\nversion = \"0.1.0\"\ndescription = \"A sample\"\nenum-case = \"snake\"\n";
const WIT: &str = "package test:sample; world plugin { export hello: func(name: string) -> string; }";
const HELLO: &str = "export const hello = (name) => name;";

/// The files replace those of a project that builds.
fn project(files: &[(&str, &str)]) -> Witmoot {
    let witmoot = Witmoot::new();
    for (name, content) in [("plugin.toml", MANIFEST), ("wit/plugin.wit", WIT)].iter().chain(files) {
        let path = witmoot.path("project").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    witmoot
}

#[track_caller]
fn check_refused(files: &[(&str, &str)], expected: &[&str]) {
    let witmoot = project(files);
    assert_mentions(&witmoot.refused(&BUILD), expected);
    assert!(!witmoot.path("plugin.wasm").exists());
}

#[test]
fn typescript_in_several_modules_builds_with_no_tool_but_the_binary() {
    let wit = "package test:sample@1.0.0;
        interface day-parts { enum part { early-morning, night } greet: func(part: part) -> tuple<part, string>; }
        world plugin { export day-parts; }";
    let entry = "\u{feff}import type { Part } from './absent';\r
        import { type Words, Volume, words } from './words.js';\r
        export type { Part }; export interface Unused { a: 1 }\r
        export const dayParts = { greet(part: Part): [Part, string] { return [part, words[part] + Volume.Loud]; } };";
    let words = "export type Words = Record<string, string>; export enum Volume { Loud = '!' }
        export const words: Words = { early_morning: 'Up' };";
    let private = ("private.json", "\"not for publishing\"");
    let files = [("wit/plugin.wit", wit), ("src/index.ts", entry), ("src/words.ts", words), private];
    let witmoot = project(&files).with("PATH", "");
    witmoot.ok(&BUILD);
    witmoot.ok(&INSTALL);
    let greeting = witmoot.json(&["call", "sample.dayParts.greet", r#"{"part": "early_morning"}"#]);
    assert_eq!(greeting, json!(["early_morning", "Up!"]));

    let built = fs::read(witmoot.path("plugin.wasm")).unwrap();
    let holds = |text: &str| built.windows(text.len()).any(|bytes| bytes == text.as_bytes());
    assert!(holds("early_morning") && !holds("not for publishing"));
}

#[test]
fn a_migration_is_an_export_like_any_other() {
    let manifest = format!("{MANIFEST}data-version = 1\n[collections.marks]\n");
    let wit = "package test:sample; world plugin { use witmoot:host/types@0.1.0.{error, json};
        export migrate: func(from-version: u32) -> result<_, error>; export mark: func() -> json; }";
    let entry = "import { collection } from '@witmoot/plugin'; const marks = collection('marks');
        export const migrate = (from) => marks.put('k', { from }), mark = () => marks.get('k');";
    let witmoot = project(&[("plugin.toml", &manifest), ("wit/plugin.wit", wit), ("index.js", entry)]);
    witmoot.ok(&BUILD);
    witmoot.ok(&INSTALL);
    assert_eq!(witmoot.json(&["call", "sample.mark"]), json!({"from": 0}));
}

#[test]
fn a_mistake_is_reported_by_the_build() {
    let importing = |specifier: &str| format!("import '{specifier}'; {HELLO}");
    check_refused(&[], &["no entry module", "index.js"]);
    check_refused(&[("index.js", "export const hullo = 1;")], &["index.js lacks", "`export function hello(name)`"]);
    check_refused(&[("index.js", &importing("./a/b")), ("a/b.js", "1;\nconst = 2")], &["SyntaxError", "(a/b.js:2)"]);
    check_refused(&[("index.js", "let a;\nlet a;")], &["SyntaxError", "index.js:2"]);
    check_refused(&[("index.js", "\n\nthrow new RangeError('early')")], &["RangeError: early (index.js:3"]);
    check_refused(&[("index.js", "import { nothing } from '@witmoot/plugin';")], &["nothing"]);
    check_refused(&[("index.js", &importing("./gone.js"))], &["index.js cannot import \"./gone.js\""]);
    check_refused(&[("index.js", &importing("./a.json")), ("a.json", "{")], &["a.json is not JSON"]);
    check_refused(&[("index.js", &importing("lodash"))], &["\"lodash\"", "esbuild"]);
    check_refused(&[("index.js", &importing("node:fs"))], &["does not run on Node"]);
    check_refused(&[("index.js", &importing("acme:notes/tags"))], &["imports no such interface"]);

    for (world, expected) in [
        ("export hello: func(name: text);", "plugin.wit:1"),
        ("", "exports no function"),
        ("export a: interface { resource r; f: func(x: r); }", "passes a resource"),
        ("import b: func(); export hello: func();", "nothing can provide the import `b`"),
        ("import acme:notes/tags; export hello: func();", "acme:notes"),
    ] {
        let wit = format!("package test:sample; world plugin {{ {world} }}");
        check_refused(&[("index.js", HELLO), ("wit/plugin.wit", &wit)], &[expected]);
    }
}

#[test]
fn top_level_code_has_no_host_files_or_network() {
    for (code, what) in [
        ("sdk.settings.get('a')", "`settings.get`"),
        ("sdk.files.readText('index.js')", "`files`"),
        ("await fetch('no-url')", "`fetch`"),
    ] {
        let entry = format!("import * as sdk from '@witmoot/plugin';\n{code};\n{HELLO}");
        check_refused(&[("index.js", &entry)], &[what, "cannot be used by top-level code", "index.js:2"]);
    }
}

#[test]
fn a_build_reads_only_the_projects_modules() {
    let outside = ("../outside.json", "1");
    check_refused(&[("index.js", "import '../outside.json';"), outside], &["outside the project's folder"]);
    check_refused(&[("index.js", "await import('./.env');"), (".env", "A = 1")], &[".env cannot be imported"]);
    #[cfg(unix)]
    {
        let witmoot = project(&[("index.js", "import './link.json';"), outside]);
        std::os::unix::fs::symlink("../outside.json", witmoot.path("project/link.json")).unwrap();
        assert_mentions(&witmoot.refused(&BUILD), &["link.json leads outside the project's folder"]);
    }
    check_refused(&[("index.js", &" ".repeat((16 << 20) + 1))], &["limit of 16 MiB"]);
}

#[test]
fn top_level_code_is_bounded() {
    check_refused(&[("index.js", "new Uint8Array(200 << 20);")], &["limit of 128 MiB of memory"]);
    check_refused(&[("index.js", "const f = () => f() + 1; f();")], &["stack"]);
    std::thread::scope(|scope| {
        for endless in ["for (;;);", "await new Promise((wake) => setTimeout(wake, 1e9));"] {
            scope.spawn(move || check_refused(&[("index.js", endless)], &["limit of 10 s"]));
        }
    });
}
