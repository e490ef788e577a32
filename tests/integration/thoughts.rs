//! The `thought` plugin, through scripts.

mod exports;
mod redaction;
mod sessions;
mod typed;
mod writing;

use serde_json::Value;

use crate::harness::Witmoot;

/// `refusal` gives a failed call as "code: message", and `drain` follows `next` to the last page.
const PRELUDE: &str = r#"
    const { forward, backward, branch, revision, critique, record, session } = tb.thought;
    const short = (id) => id && id.slice(id.indexOf(":") + 1);
    const names = ({ thoughts }) => thoughts.map((thought) => short(thought.id));
    const refusal = (call) => call.then(() => "accepted", (error) => `${error.code}: ${error.message}`);
    const drain = async (read, request) => {
        const pages = [await read(request)];
        while (pages.at(-1).next) pages.push(await read({ ...request, after: pages.at(-1).next }));
        return pages;
    };
"#;

#[track_caller]
fn run(witmoot: &Witmoot, body: &str) -> Value {
    witmoot.result(&format!("{PRELUDE}{body}"))
}

#[track_caller]
fn check(body: &str, expected: Value) {
    assert_eq!(run(&Witmoot::new(), body), expected);
}

/// Each call, made after `setup`, must fail with the code and mention the words.
#[track_caller]
fn check_refusals(witmoot: &Witmoot, setup: &str, cases: &[(&str, &str, &str)]) {
    let calls: Vec<_> = cases.iter().map(|(call, ..)| format!("await refusal({call})")).collect();
    let refusals = run(witmoot, &format!("{setup}; return [{}];", calls.join(", ")));
    for (index, (call, code, words)) in cases.iter().enumerate() {
        let refusal = refusals[index].as_str().unwrap();
        assert!(refusal.starts_with(&format!("{code}: ")) && refusal.contains(words), "{call} gave {refusal}");
    }
}
