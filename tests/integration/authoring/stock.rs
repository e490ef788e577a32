//! `plugin pack`, on a component that was built with nothing of ours.

use std::process::Command;

use serde_json::json;

use super::copy_from_manual;
use crate::harness::{Witmoot, assert_mentions};

/// One test, since compiling CPython takes long.
#[test]
fn a_component_from_componentize_py_packs_installs_and_runs() {
    let witmoot = Witmoot::new();
    copy_from_manual("Other languages", &witmoot.path(""), 3);
    let mut componentize = Command::new("componentize-py");
    componentize.args(["-d", "wit", "-w", "words", "componentize", "app", "-o", "app.wasm"]);
    let built = componentize.current_dir(witmoot.path("")).output().expect("run `pip install componentize-py`");
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    assert_mentions(&witmoot.ok(&["plugin", "pack", "app.wasm", "-o", "bare.wasm"]), &["with 1 operation,"]);
    witmoot.ok(&["plugin", "pack", "app.wasm", "--manifest", "plugin.toml", "--wit", "wit", "-o", "words.wasm"]);
    witmoot.ok(&["plugin", "install", "words.wasm", "--allow-unsigned", "--yes"]);

    let own = "catalog.operations.filter((o) => o.plugin === 'words').map((o) => [o.name, o.description])";
    assert_eq!(
        witmoot.result(own),
        json!([["words.mostCommon", "The most frequent words of a text, with their counts."]])
    );
    let together = "const calls = Array.from({ length: 20 }, () => tb.words.mostCommon({ text: 'é b É a', limit: 1 }));
        return Promise.all(calls)";
    assert_eq!(witmoot.result(together), json!(vec![json!([{"word": "é", "count": 2}]); 20]));
    assert_mentions(&witmoot.error("await tb.words.mostCommon({ text: ' ' })"), &["The text has no words."]);
}
