//! `plugin dev`.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::{author, edit};
use crate::harness::{Witmoot, assert_mentions};

/// Long enough to wait for other tests' builds, and then to build from nothing.
const PATIENCE: Duration = Duration::from_secs(600);

struct Dev {
    child: Child,
    lines: Receiver<String>,
}

impl Dev {
    fn start(witmoot: &Witmoot, args: &[&str]) -> Self {
        let ((output, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let child = witmoot.command(args).stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|l| sender.send(l))
        });
        Self { child, lines }
    }

    /// All that it prints until it is watching again.
    #[track_caller]
    fn round(&self) -> String {
        let mut said = String::new();
        while !said.contains("Watching") {
            said += &self.lines.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{error}: {said}"));
            said.push('\n');
        }
        said
    }
}

impl Drop for Dev {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn listed(witmoot: &Witmoot, name: &str) -> Option<Value> {
    witmoot
        .json(&["plugin", "list", "--json"])
        .as_array()
        .unwrap()
        .iter()
        .find(|plugin| plugin["name"] == name)
        .cloned()
}

#[test]
fn dev_reloads_on_save_and_keeps_the_last_good_build() {
    let witmoot = author();
    witmoot.ok(&["plugin", "new", "live"]);
    let (source, hello) =
        (witmoot.path("live/src/lib.rs"), || witmoot.json(&["call", "live.hello", r#"{"name":"A"}"#]));
    let dev = Dev::start(&witmoot, &["plugin", "dev", "live", "--yes"]);
    dev.round();
    assert_eq!(hello(), json!("Hello, A!"));

    edit(&source, "Hello", "Ahoy");
    dev.round();
    assert_eq!(hello(), json!("Ahoy, A!"));

    edit(&source, "Ahoy", "{missing}");
    assert_mentions(&dev.round(), &["cannot find value `missing`", "last good build"]);
    assert_eq!(hello(), json!("Ahoy, A!"));

    edit(&source, "{missing}", "Salut");
    dev.round();
    assert_eq!(hello(), json!("Salut, A!"));
}

#[test]
fn a_javascript_project_stays_one_while_it_is_watched() {
    // With nothing on PATH, any attempt at a Rust build fails and says so.
    let witmoot = Witmoot::new().with("PATH", "");
    witmoot.ok(&["plugin", "new", "live", "--lang", "js"]);
    let hello = || witmoot.json(&["call", "live.hello", r#"{"name":"A"}"#]);
    let dev = Dev::start(&witmoot, &["plugin", "dev", "live", "--yes"]);
    dev.round();
    assert_eq!(hello(), "Hello, A!");

    witmoot.write("live/Cargo.toml", "[package]\nname = \"live\"\n");
    let said = dev.round();
    assert!(!said.contains("error"), "{said}");
    edit(&witmoot.path("live/index.js"), "${name}!", "${name}?");
    dev.round();
    assert_eq!(hello(), "Hello, A?");
    assert_mentions(&witmoot.refused(&["plugin", "build", "live"]), &["`cargo` is not on PATH"]);
}

#[test]
fn dev_installs_nothing_that_was_not_approved() {
    let witmoot = author();
    witmoot.ok(&["plugin", "new", "greedy"]);
    let manifest = witmoot.path("greedy/plugin.toml");
    edit(&manifest, "# network", "network");
    edit(&manifest, "[operations.hello]\nkind = \"read\"", "");
    assert_mentions(&witmoot.refused(&["plugin", "dev", "greedy"]), &["https://api.example.com", "--yes"]);
    witmoot.ok(&["trust", "unsigned", "forbid"]);
    assert_mentions(&witmoot.refused(&["plugin", "dev", "greedy", "--yes"]), &["forbid"]);
    witmoot.ok(&["trust", "unsigned", "allow"]);
    assert_eq!(listed(&witmoot, "greedy"), None);

    let dev = Dev::start(&witmoot, &["plugin", "dev", "greedy", "--yes"]);
    dev.round();
    let approved = listed(&witmoot, "greedy").unwrap();

    edit(&manifest, "# files", "files");
    assert_mentions(&dev.round(), &["--yes", "last good build"]);
    assert_eq!(listed(&witmoot, "greedy").unwrap(), approved);

    edit(&manifest, "\"greedy\"", "\"other\"");
    assert_mentions(&dev.round(), &["renamed `other`"]);
    assert_eq!((listed(&witmoot, "greedy"), listed(&witmoot, "other")), (Some(approved), None));
}
