//! Files and commands at each sandbox level.

#![cfg(unix)]

#[cfg(target_os = "linux")]
mod commands;
mod escapes;
mod files;
mod grants;
mod hostile;
mod levels;
mod python;
mod rights;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions};

const LEVELS: [&str; 3] = ["strict", "relaxed", "unrestricted"];
const READ_WRITE: &str = "files = \"read-write\"\n";

/// The folders `project`, `workspace` and `outside`, and how the next run is started.
struct Scene {
    witmoot: Witmoot,
    flags: Vec<String>,
    operation: &'static str,
}

/// What has to come of an attempt.
enum Expect<'a> {
    Gives(&'a str),
    /// With an error that says this.
    Fails(&'a str),
}

const WORKS: Expect = Expect::Gives("");

impl Scene {
    fn new(witmoot: Witmoot) -> Self {
        let mut scene = Self { witmoot, flags: Vec::new(), operation: "wait" };
        for (path, content) in [
            ("project/readme", "hello"),
            ("project/docs/guide", "guide"),
            ("project/.env", "SECRET"),
            ("project/.git/HEAD", "head"),
            ("project/.mcp.json", "{}"),
            ("project/app/deep/.ENV.local", "SECRET"),
            ("project/lib/vendored/.Git/config", "config"),
            ("workspace/note", "note"),
            ("outside/private", "PRIVATE"),
        ] {
            scene.put(path, content);
        }
        scene.at("relaxed");
        scene
    }

    /// `permissions` are lines of the intruder's manifest.
    fn with_intruder(permissions: &str) -> Self {
        Self::new(Witmoot::new().with_guest("intruder", permissions))
    }

    fn at(&mut self, level: &str) -> &mut Self {
        self.flags(&["--sandbox", level, "--project-root", "project", "--workspace", "workspace"])
    }

    fn flags(&mut self, flags: &[&str]) -> &mut Self {
        self.flags = flags.iter().map(|flag| flag.to_string()).collect();
        self
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.witmoot.path(path).parent().unwrap()).unwrap();
        self.witmoot.write(path, content);
    }

    #[track_caller]
    fn get(&self, path: &str) -> String {
        fs::read_to_string(self.witmoot.path(path)).unwrap()
    }

    fn has(&self, path: &str) -> bool {
        self.witmoot.path(path).symlink_metadata().is_ok()
    }

    fn symlink(&self, target: impl AsRef<Path>, path: &str) {
        std::os::unix::fs::symlink(target, self.witmoot.path(path)).unwrap();
    }

    /// Where the host has it.
    fn real(&self, path: &str) -> String {
        self.witmoot.path("").canonicalize().unwrap().join(path).display().to_string()
    }

    fn args<'a>(&'a self, first: &[&'a str]) -> Vec<&'a str> {
        first.iter().copied().chain(self.flags.iter().map(String::as_str)).collect()
    }

    #[track_caller]
    fn result(&self, code: &str) -> Value {
        self.witmoot.json(&self.args(&["exec", "-e", code]))["result"].take()
    }

    #[track_caller]
    fn call(&self, operation: &str, arguments: Value) -> Value {
        self.witmoot.json(&self.args(&["call", operation, &arguments.to_string()]))
    }

    #[track_caller]
    fn refused(&self, operation: &str, arguments: Value, expected: &[&str]) {
        assert_mentions(&self.witmoot.refused(&self.args(&["call", operation, &arguments.to_string()])), expected);
    }

    /// Has the intruder make each attempt, in one run.
    #[track_caller]
    fn check(&self, cases: &[(&str, Expect)]) {
        let attempts = json!(cases.iter().map(|(attempt, _)| attempt).collect::<Vec<_>>());
        let outcomes = self.result(&format!(
            "const outcomes = [];
            for (const attempt of {attempts}) {{
                outcomes.push(await tb.intruder.{}({{ attempt }}).catch((error) => ({{ error: error.message }})));
            }}
            outcomes",
            self.operation
        ));
        for (index, (attempt, expected)) in cases.iter().enumerate() {
            let outcome = &outcomes[index];
            let is_as_expected = match expected {
                Expect::Gives(text) => outcome == text,
                Expect::Fails(why) => outcome["error"].as_str().is_some_and(|error| error.contains(why)),
            };
            assert!(is_as_expected, "`{attempt}` with {:?} gave {outcome}", self.flags);
        }
    }

    /// The summaries of the side effects on the ledger, oldest first.
    fn effects(&self) -> Vec<String> {
        let mut entries = self.witmoot.timeline();
        entries.sort_by_key(|entry| entry["seq"].as_u64());
        entries.retain(|entry| entry["extensions"]["effect"].is_object());
        entries.iter().map(|entry| entry["summary"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn assert_protected_files_are_untouched(&self) {
        let files = ["project/.env", "project/.git/HEAD", "project/.mcp.json", "project/app/deep/.ENV.local"];
        assert_eq!(files.map(|path| self.get(path)), ["SECRET", "head", "{}", "SECRET"]);
        assert_eq!(self.get("project/lib/vendored/.Git/config"), "config");
        assert_eq!(self.get("outside/private"), "PRIVATE");
    }
}

fn run_tool(program: &str, args: &[&str], folder: &Path) {
    let output = std::process::Command::new(program).args(args).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
