//! JavaScript plugins, and scripts that are compiled ahead of time.

mod building;
mod fetch;
mod files;
mod host;
mod scripts;
mod values;

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::harness::{Witmoot, repository};

const KIT: &str = "tests/fixtures/javascript/kit";
const INSTALL: [&str; 5] = ["plugin", "install", "plugin.wasm", "--allow-unsigned", "--yes"];
const BUILD: [&str; 5] = ["plugin", "build", "project", "-o", "plugin.wasm"];

/// A home with the plugin `kit`, whose operations run the code that they are given, and `probe`, which it imports.
struct Kit(Witmoot);

impl Kit {
    fn new() -> Self {
        let witmoot = Witmoot::new().with_guest("probe", "");
        witmoot.write("plugin.wasm", built_kit());
        witmoot.ok(&INSTALL);
        Self(witmoot)
    }

    /// With more lines under `[permissions]`.
    fn permitted(permissions: &str) -> Self {
        let witmoot = Witmoot::new().with_guest("probe", "");
        let manifest = fs::read_to_string(repository().join(KIT).join("plugin.toml")).unwrap();
        witmoot.write("plugin.toml", manifest.replace("catalog = true", permissions));
        witmoot.write("kit.wasm", built_kit());
        witmoot.ok(&["plugin", "pack", "kit.wasm", "-o", "plugin.wasm"]);
        witmoot.ok(&INSTALL);
        Self(witmoot)
    }

    #[track_caller]
    fn result(&self, operation: &str, code: &str) -> Value {
        self.0.json(&["call", &format!("kit.{operation}"), &json!({ "code": code }).to_string()])
    }

    /// The code, message and payload of a call that must fail.
    #[track_caller]
    fn failure(&self, operation: &str, code: &str) -> (String, String, Value) {
        let call = format!("tb.kit.{operation}({})", json!({ "code": code }));
        let failure = self.0.result(&format!("{call}.then(() => null, (e) => [e.code, e.message, e.payload])"));
        serde_json::from_value(failure).unwrap_or_else(|_| panic!("it did not fail: {code}"))
    }
}

/// Built once, so that it is compiled once too.
pub(crate) fn built_kit() -> &'static [u8] {
    static BUILT: OnceLock<Vec<u8>> = OnceLock::new();
    BUILT.get_or_init(|| {
        let witmoot = Witmoot::new();
        copy(&repository().join(KIT), &witmoot.path("project"));
        copy(&repository().join("tests/guests/probe/wit"), &witmoot.path("project/wit/deps/probe"));
        witmoot.ok(&BUILD);
        fs::read(witmoot.path("plugin.wasm")).unwrap()
    })
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}
