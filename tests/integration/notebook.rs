//! The `notebook` plugin, through scripts.

mod dialect;
mod editing;
mod formats;
mod importing;
mod modules;
mod running;

use serde_json::Value;

use crate::harness::Witmoot;

/// `book` makes a notebook of code cells, by filename, and leaves its id in `notebookId`.
const PRELUDE: &str = r#"
    const { document, cell } = tb.notebook;
    let notebookId;
    const add = (kind, content, more) => cell.add({ notebookId, kind, content, ...more });
    const book = async (files = {}) => {
        notebookId = (await document.create({ title: "Book" })).id;
        for (const [filename, content] of Object.entries(files)) await add("code", content, { filename });
    };
    const reopen = async () => { notebookId = (await document.list()).notebooks[0].id; };
    const run = (cellId, more) => cell.run({ notebookId, cellId, ...more });
    const update = (cellId, content, more) => cell.update({ notebookId, cellId, content, ...more });
    const cells = async (id = notebookId) => (await document.get({ notebookId: id, limit: 1000 })).cells;
    const stale = async () => (await cells()).filter((it) => it.output?.stale).map((it) => it.filename);
    const HEADER = '<!-- srcbook:{"language":"javascript"} -->\n\n';
"#;

fn script(body: &str) -> String {
    format!("{PRELUDE}{body}")
}

#[track_caller]
fn run(witmoot: &Witmoot, body: &str) -> Value {
    witmoot.result(&script(body))
}

#[track_caller]
fn check(body: &str, expected: Value) {
    assert_eq!(run(&Witmoot::new(), body), expected);
}

/// Each call, made in the notebook that `setup` leaves, must fail with the code, mention the words and
/// write nothing.
#[track_caller]
fn check_refusals(setup: &str, cases: &[(&str, &str, &str)]) {
    let witmoot = Witmoot::new();
    run(&witmoot, setup);
    let entries = witmoot.timeline().len();
    let caught =
        |(call, ..): &(&str, _, _)| format!("await {call}.then(() => ['accepted', ''], (e) => [e.code, e.message])");
    let calls: Vec<_> = cases.iter().map(caught).collect();
    let refusals = run(&witmoot, &format!("await reopen(); return [{}];", calls.join(", ")));
    for (index, (call, code, words)) in cases.iter().enumerate() {
        let refusal = &refusals[index];
        assert!(refusal[0] == *code && refusal[1].as_str().unwrap().contains(words), "{call} gave {refusal}");
    }
    assert_eq!(witmoot.timeline().len(), entries);
}
