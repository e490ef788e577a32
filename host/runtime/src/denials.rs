//! What each plugin was lately refused, for the operator to see. It changes no state, so it is not on the ledger; it is
//! in files, so that a console shows what happened in the machine's other Witmoot processes too.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};
use witmoot_catalog::fold;

use crate::failure::{code, excerpt};
use crate::observe::{self, Denier};
use crate::run::Run;
use crate::{Failure, Home, Host, Storage};

/// So that a script which is refused in a loop neither slows down nor pushes the others out.
const MAX_IN_A_RUN: usize = 10;
const MAX_REASON_CHARS: usize = 600;
/// A file this large takes the place of the older of a plugin's two.
const FULL_BYTES: u64 = 64 << 10;

#[derive(Deserialize, Serialize)]
pub struct Denial {
    pub time: String,
    pub project: String,
    pub identity: String,
    pub operation: String,
    pub reason: String,
}

impl Run {
    /// Notes a failure if it is a denial. One that names an operation was noted when that was called.
    pub(crate) fn note_if_denied(&self, by: Denier, operation: &str, failure: &Failure) {
        if failure.code == code::DENIED && failure.operation.is_empty() {
            self.note_denial(by, operation, &failure.message);
        }
    }

    /// `operation` is the catalog's name for it.
    pub(crate) fn note_denial(&self, by: Denier, operation: &str, reason: &str) {
        observe::denied(by);
        let home = &self.host.home;
        if self.account.denials.fetch_add(1, Relaxed) >= MAX_IN_A_RUN || matches!(home.storage(), Storage::Memory(_)) {
            return;
        }
        // Readers see it, and a caller may have a secret that no plugin was given in this run.
        let reason = self.host.known_secrets.now(&home.secrets()).mask(self.disclosed.mask(reason.to_owned()));
        let denial = Denial {
            time: format!("{:.3}", jiff::Timestamp::now()),
            project: self.project.name.clone(),
            identity: self.caller.identity().to_owned(),
            operation: operation.to_owned(),
            reason: excerpt(&reason, MAX_REASON_CHARS),
        };
        if let Err(error) = append(home, &denial) {
            tracing::debug!("cannot note a denial: {error}");
        }
    }
}

impl Host {
    /// Newest first. It reads files.
    pub fn denials(&self, plugin: &str) -> Vec<Denial> {
        let [newer, older] = files(&self.0.home, plugin).map(|file| fs::read(file).unwrap_or_default());
        let lines = older.split(|byte| *byte == b'\n').chain(newer.split(|byte| *byte == b'\n'));
        lines.rev().filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }
}

fn append(home: &Home, denial: &Denial) -> io::Result<()> {
    let [newer, older] = files(home, denial.operation.split('.').next().unwrap_or_default());
    witmoot_store::create_private_dir(&folder(home))?;
    if newer.metadata().is_ok_and(|file| file.len() > FULL_BYTES) {
        fs::rename(&newer, older)?;
    }
    // In one write, so that processes' lines do not mix.
    let line = serde_json::to_string(denial)? + "\n";
    OpenOptions::new().create(true).append(true).open(newer)?.write_all(line.as_bytes())
}

fn folder(home: &Home) -> PathBuf {
    home.path().join("denials")
}

fn files(home: &Home, plugin: &str) -> [PathBuf; 2] {
    let name: String = fold(plugin).chars().filter(char::is_ascii_alphanumeric).collect();
    ["newer", "older"].map(|age| folder(home).join(format!("{name}-{age}.jsonl")))
}
