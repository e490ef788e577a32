//! `script build`.

use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions};

const BUILD: [&str; 5] = ["script", "build", "script.ts", "-o", "script.wasm"];

/// It fails on its second run, when it finds the thought of its first.
const SCRIPT: &str = r#"```ts
import { tb } from "@witmoot/sdk";
const total: number = (await tb.thought.session.list()).sessions.length;
console.log("sessions", total, new URL("/a", "http://b").href);
if (total > 0) await tb.thought.nothing();
await tb.thought.forward({ content: "one" });
({ found: catalog.describe("thought.forward").name, random: Math.random() })
```"#;

fn built() -> &'static [u8] {
    static BUILT: OnceLock<Vec<u8>> = OnceLock::new();
    BUILT.get_or_init(|| {
        let witmoot = Witmoot::new();
        witmoot.write("script.ts", SCRIPT);
        witmoot.ok(&BUILD);
        std::fs::read(witmoot.path("script.wasm")).unwrap()
    })
}

fn two_replies(witmoot: &Witmoot, file: &str) -> [Value; 2] {
    [(); 2].map(|()| serde_json::from_str(&witmoot.run(&["exec", file]).stdout).unwrap())
}

#[test]
fn a_compiled_script_runs_as_its_source_does() {
    let [source, compiled, again] = [(); 3].map(|()| Witmoot::new());
    source.write("script.ts", SCRIPT);
    source.write("script.wasm", built());
    let component = source.path("script.wasm");
    let expected = two_replies(&source, "script.ts");
    let found = two_replies(&compiled, component.to_str().unwrap());

    assert_eq!(found[0]["result"]["found"], "thought.forward", "{}", found[0]);
    assert_eq!(found[0]["logs"], json!(["sessions 0 http://b/a"]));
    assert_mentions(found[1]["error"].as_str().unwrap(), &["thought.nothing", "(line 5)"]);
    assert_eq!((&found[1]["error"], &found[1]["logs"]), (&expected[1]["error"], &expected[1]["logs"]));
    let other = again.json(&["exec", component.to_str().unwrap()]);
    assert_ne!(other["result"]["random"], found[0]["result"]["random"]);
}

#[test]
fn a_compiled_script_can_be_signed_and_still_runs() {
    let witmoot = Witmoot::new();
    witmoot.write("script.wasm", built());
    witmoot.ok(&["key", "new", "author"]);
    witmoot.ok(&["plugin", "sign", "script.wasm", "--key", "author"]);
    assert_eq!(witmoot.json(&["exec", "script.wasm"])["result"]["found"], "thought.forward");
}

#[test]
fn a_syntax_error_stops_the_build() {
    let witmoot = Witmoot::new();
    // The parser finds the first, and only QuickJS the second.
    for source in ["1;\nconst = 2", "let a;\nlet a;"] {
        witmoot.write("script.ts", source);
        assert_mentions(&witmoot.refused(&BUILD), &[&witmoot.error(source), "SyntaxError", "(line 2)"]);
        assert!(!witmoot.path("script.wasm").exists());
    }
}
