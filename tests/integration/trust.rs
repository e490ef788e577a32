//! Signatures, publishers and upgrades.

mod migrations;
mod publishers;
pub(crate) mod server;
mod signing;
mod upgrades;

use serde_json::{Value, json};

use crate::harness::{Witmoot, guest_manifest};

/// What these tests do with the binary, as a publisher and as an operator.
trait Publishing {
    /// Makes a key, and returns its public key.
    fn key(&self, name: &str) -> String;
    /// Makes a key, and trusts it as a publisher of the same name.
    fn publisher(&self, name: &str) -> String;
    /// Packs the keeper with this manifest, signs it unless `key` is empty, and returns the file's name.
    fn keeper(&self, manifest: &str, key: &str) -> String;
    fn install_keeper(&self, manifest: &str, key: &str);
    /// Why the keeper is refused even with every flag.
    fn refuse_keeper(&self, manifest: &str, key: &str) -> String;
    fn put(&self, key: &str, text: &str);
    fn get(&self, key: &str) -> Value;
    fn keeper_version(&self) -> Value;
    /// The commands on the system ledger.
    fn commands(&self) -> Vec<String>;
    fn plugin_files(&self) -> usize;
}

impl Publishing for Witmoot {
    fn key(&self, name: &str) -> String {
        self.ok(&["key", "new", name]).split_whitespace().last().unwrap().to_owned()
    }

    fn publisher(&self, name: &str) -> String {
        let key = self.key(name);
        self.ok(&["trust", "add", name, &key]);
        key
    }

    fn keeper(&self, manifest: &str, key: &str) -> String {
        let file = self.pack("keeper", manifest, "tests/guests/keeper/wit");
        if !key.is_empty() {
            self.ok(&["plugin", "sign", &file, "--key", key]);
        }
        file
    }

    #[track_caller]
    fn install_keeper(&self, manifest: &str, key: &str) {
        self.ok(&["plugin", "install", &self.keeper(manifest, key), "--allow-unsigned", "--yes"]);
    }

    #[track_caller]
    fn refuse_keeper(&self, manifest: &str, key: &str) -> String {
        let (file, before) = (self.keeper(manifest, key), self.commands());
        let ran = self.run(&["plugin", "install", &file, "--allow-unsigned", "--yes"]);
        assert!(!ran.succeeded && ran.stderr.lines().count() == 1, "{ran:?}");
        assert_eq!(self.commands(), before);
        ran.stderr
    }

    #[track_caller]
    fn put(&self, key: &str, text: &str) {
        self.ok(&["call", "keeper.put", &json!({"key": key, "text": text}).to_string()]);
    }

    #[track_caller]
    fn get(&self, key: &str) -> Value {
        self.json(&["call", "keeper.get", &json!({"key": key}).to_string()])
    }

    fn keeper_version(&self) -> Value {
        self.json(&["plugin", "inspect", "keeper", "--json"])["version"].take()
    }

    fn commands(&self) -> Vec<String> {
        let entries = self.json(&["timeline", "--system", "--json"]);
        let command = |entry: &Value| entry["operations"][0]["name"].as_str().unwrap().replace("witmoot.", "");
        entries.as_array().unwrap().iter().map(command).collect()
    }

    fn plugin_files(&self) -> usize {
        std::fs::read_dir(self.home().join("plugins")).unwrap().count()
    }
}

/// The keeper's manifest at this version, with more lines at its end.
fn manifest(version: &str, more: &str) -> String {
    guest_manifest("keeper").replace("1.0.0", version) + more
}

fn with_data_version(version: &str, data_version: u32) -> String {
    format!("data-version = {data_version}\n{}", manifest(version, ""))
}

const GET: [&str; 3] = ["call", "keeper.get", r#"{"key": "a"}"#];
