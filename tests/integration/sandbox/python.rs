//! A component that knows nothing of Witmoot, with another C library than Rust's. It needs componentize-py.

use serde_json::json;

use super::{Scene, run_tool};
use crate::harness::Witmoot;

const WIT: &str = "package test:copier;
world copier {
    export copy: func(source: string, target: string) -> result<list<string>, string>;
}";
const APP: &str = "import os, shutil
from componentize_py_types import Err

class WitWorld:
    def copy(self, source, target):
        try:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            shutil.copyfile(source, target)
            return sorted(os.listdir('.'))
        except OSError as error:
            raise Err(str(error))
";
const MANIFEST: &str = "name = 'copier'
version = '1.0.0'
description = 'Copies a file'
permissions.files = 'read-write'
";

#[test]
fn a_python_component_has_the_same_sandbox() {
    let scene = Scene::new(Witmoot::new());
    for (path, content) in [("wit/copier.wit", WIT), ("app.py", APP), ("plugin.toml", MANIFEST)] {
        scene.put(path, content);
    }
    let build = ["-d", "wit", "-w", "copier", "componentize", "app", "-o", "app.wasm"];
    run_tool("componentize-py", &build, &scene.witmoot.path(""));
    scene.witmoot.ok(&["plugin", "pack", "app.wasm", "--wit", "wit", "-o", "copier.wasm"]);
    scene.witmoot.ok(&["plugin", "install", "copier.wasm", "--allow-unsigned", "--yes"]);

    let copy = |source, target| json!({ "source": source, "target": target });
    assert_eq!(scene.call("copier.copy", copy("/project/readme", "out/copy")), json!(["note", "out"]));
    assert_eq!(scene.get("workspace/out/copy"), "hello");
    scene.refused("copier.copy", copy("/project/.env", "out/copy"), &["is hidden"]);
    scene.refused("copier.copy", copy("note", "/project/.git/HEAD"), &["is read-only"]);
    scene.refused("copier.copy", copy("../outside/private", "out/copy"), &["cannot lead out"]);
    scene.assert_protected_files_are_untouched();
}
