//! The `memory` plugin, through scripts. `tests/mcp/memory.test.js` has the authenticated callers.

mod dates;
mod forgetting;
mod lifecycle;
mod meaning;
mod recalling;
mod reflecting;
mod storing;
mod working;

use serde_json::Value;

use crate::harness::Witmoot;

const PRELUDE: &str = r#"
    const M = tb.memory;
    const keep = async (value, more) => (await M.store({ value, ...more })).id;
    const keepAll = async (values, more) => (await M.storeMany({ items: values.map((value) => ({ value, ...more })) })).ids;
    const values = ({ memories }) => memories.map((memory) => memory.value);
    const recalled = async (query, more) => values(await M.recall({ query, ...more }));
    const best = async (query, more) => (await M.recall({ query, ...more })).memories[0];
    const outcome = (call) => call.then(() => "accepted", ({ code, message }) => `${code}: ${message}`);
    const until = async (holds) => { while (!(await holds())) await new Promise((done) => setTimeout(done, 10)); };
    const check = (holds, ...about) => { if (!holds) throw new Error(JSON.stringify(about)); };
"#;

/// The result of a script that an agent runs, in a process of its own.
#[track_caller]
fn run(witmoot: &Witmoot, code: &str) -> Value {
    witmoot.result(&format!("{PRELUDE}{code}"))
}

/// Each case is a call, and what its error must mention.
#[track_caller]
fn assert_refused(witmoot: &Witmoot, cases: &[(&str, &[&str])]) {
    let calls: Vec<_> = cases.iter().map(|(call, _)| format!("await outcome({call})")).collect();
    let outcomes = run(witmoot, &format!("return [{}]", calls.join(", ")));
    for (index, (_, expected)) in cases.iter().enumerate() {
        crate::harness::assert_mentions(outcomes[index].as_str().unwrap(), expected);
    }
}
