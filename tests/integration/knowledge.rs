//! The `knowledge` plugin, through scripts.

mod dialect;
mod entities;
mod exports;
mod imports;
mod redaction;
mod relations;
mod search;
mod shared;
mod visibility;
mod walks;

use serde_json::Value;

use crate::harness::Witmoot;

/// `make` creates entities of the type `T`, and `link` relations from text such as "a>b b>c".
const PRELUDE: &str = r#"
    const K = tb.knowledge, { entity, observation, relation, graph, shared } = K;
    const make = async (ids, more) => { for (const id of ids.split(" ")) await entity.create({ type: "T", id, ...more }); };
    const link = async (pairs, type = "R") => {
        for (const [source, target] of pairs.split(" ").map((pair) => pair.split(">"))) await relation.create({ source, target, type });
    };
    const many = (count, op, argsOf) => tb.batch(Array.from({ length: count }, (_, i) => ({ op, args: argsOf(i) })));
    const ids = (items) => items.map((item) => item.id).join(" ");
    const last = (reference) => reference.split(":").at(-1);
    const pairs = ({ relations }) => relations.map((it) => `${last(it.source)}>${last(it.target)}`).join(" ");
    const found = async (query, more) => ids((await K.search({ query, ...more })).hits.map((hit) => hit.entity));
    const outcome = (call) => call.then(() => "accepted", ({ code, message }) => `${code}: ${message}`);
    async function pages(read, request, after) {
        const page = await read({ ...request, after });
        return [page, ...(page.next ? await pages(read, request, page.next) : [])];
    }
"#;

/// A caller in one project of a home.
#[derive(Clone, Copy)]
struct Agent<'a> {
    witmoot: &'a Witmoot,
    name: &'a str,
    project: &'a str,
    role: &'a str,
}

impl<'a> Agent<'a> {
    fn new(witmoot: &'a Witmoot, name: &'a str) -> Self {
        Self { witmoot, name, project: "_default", role: "agent" }
    }

    #[track_caller]
    fn run(self, body: &str) -> Value {
        let args = ["exec", "--as", self.name, "--project", self.project, "--role", self.role, "-"];
        let ran = self.witmoot.run_with_input(&args, format!("{PRELUDE}{body}").as_bytes());
        assert!(ran.succeeded, "{body}\n=> {ran:?}");
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["result"].take()
    }

    /// Each call must fail with an error that starts with its code and has its words, and write nothing.
    #[track_caller]
    fn is_refused(self, cases: &[(&str, &str, &str)]) {
        let head = || self.witmoot.json(&["timeline", "--json", "--project", self.project]);
        let before = head();
        let script: String = cases.iter().map(|case| format!("await outcome({}),", case.0)).collect();
        let outcomes: Vec<String> = serde_json::from_value(self.run(&format!("return [{script}];"))).unwrap();
        for ((call, code, words), outcome) in cases.iter().zip(outcomes) {
            assert!(outcome.starts_with(code) && outcome.contains(words), "{call} gave {outcome}");
        }
        assert_eq!(head(), before);
    }
}

#[track_caller]
fn check(body: &str, expected: Value) {
    assert_eq!(Agent::new(&Witmoot::new(), "ada").run(body), expected);
}
