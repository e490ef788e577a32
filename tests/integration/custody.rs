//! What the host keeps on a plugin's behalf: signing keys, the ledger's integrity, and the erasing of records.

mod erasing;
mod signing;
mod verifying;

use serde_json::{Value, json};

use crate::harness::Witmoot;
use crate::javascript::built_kit;

/// The kit's operations, by the kind that the manifest gives each.
const READ: &str = "infallible";
const WRITE: &str = "write";
const WAIT: &str = "wait";

const MANIFEST: &str = r#"
version = "0.1.0"
description = "Runs whatever JavaScript a test gives it"
collections.notes = { structural = ["owner"], text = ["text"] }
operations = { infallible = { kind = "read" }, wait = { kind = "waits", role = "reader" } }
"#;

/// A home with the kit installed as `kit`, which may sign.
struct Custody(Witmoot);

/// An operation of one of the plugins, and the options of the command that calls it.
#[derive(Clone, Copy)]
struct Via<'a>(&'a Witmoot, &'a str, &'a str, &'a [&'a str]);

impl Custody {
    fn new() -> Self {
        Self(Witmoot::new().with_guest("probe", "")).with_plugin("kit", "signing = true")
    }

    fn with_plugin(self, name: &str, permissions: &str) -> Self {
        self.0.write("plugin.toml", format!("name = {name:?}{MANIFEST}[permissions]\n{permissions}"));
        self.0.write("kit.wasm", built_kit());
        self.0.ok(&["plugin", "pack", "kit.wasm", "-o", "plugin.wasm"]);
        self.0.ok(&["plugin", "install", "plugin.wasm", "--allow-unsigned", "--yes"]);
        self
    }

    /// As an operator.
    fn via<'a>(&'a self, operation: &'a str) -> Via<'a> {
        Via(&self.0, "kit", operation, &[])
    }
}

impl<'a> Via<'a> {
    fn of(self, plugin: &'a str) -> Self {
        Self(self.0, plugin, self.2, self.3)
    }

    fn with(self, options: &'a [&'a str]) -> Self {
        Self(self.0, self.1, self.2, options)
    }

    fn attempt(self, code: &str) -> crate::harness::Ran {
        let Self(witmoot, plugin, operation, options) = self;
        let (name, arguments) = (format!("{plugin}.{operation}"), json!({ "code": code }).to_string());
        witmoot.run(&[&["call", &name, &arguments], options].concat())
    }

    #[track_caller]
    fn run(self, code: &str) -> Value {
        let ran = self.attempt(code);
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{code}\n=> {ran:?}"))
    }

    /// The code and message of the error that the host gives the plugin.
    #[track_caller]
    fn refusal(self, code: &str) -> String {
        let caught =
            self.run(&format!("try {{ {code} }} catch (error) {{ return `${{error.code}}: ${{error.message}}` }}"));
        caught.as_str().unwrap_or_else(|| panic!("it was not refused: {code}")).to_owned()
    }
}
