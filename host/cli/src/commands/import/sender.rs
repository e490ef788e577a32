//! Gathers pieces into chunks, and sends each through the gate as one write.

use std::fmt;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tokio::runtime::{Builder, Runtime};
use witmoot_runtime::{Caller, Failure, Host};

use super::report::{Part, Remark, Report, Tally};
use super::text::{self, Text};
use crate::terminal;

/// A chunk of this size takes a small part of the default `write-time`, so other writers hardly wait.
const CHUNK_RECORDS: usize = 500;
const CHUNK_BYTES: usize = 1 << 20;
/// What `{"pieces":[]}` takes, with a comma.
const WRAPPING_BYTES: usize = 14;
/// When this many pieces in a row fail even alone, the fault is not theirs.
const MOST_REFUSALS_IN_A_ROW: u32 = 10;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Serialize)]
pub(super) struct Piece<'a> {
    pub(super) origin: &'a str,
    pub(super) kind: &'a str,
    pub(super) id: Option<&'a str>,
    pub(super) text: &'a str,
}

pub(super) struct Sender<'a> {
    host: &'a Host,
    caller: Caller,
    runtime: Runtime,
    report: Report,
    part: Part,
    bar: ProgressBar,
    waiting: Vec<Waiting>,
    /// It shrinks when a chunk reaches a limit.
    most_records: usize,
    refusals: u64,
    refusals_in_a_row: u32,
}

struct Waiting {
    origin: String,
    json: String,
    records: usize,
}

#[derive(Debug)]
pub(super) struct Interrupted;

impl<'a> Sender<'a> {
    pub(super) fn new(host: &'a Host, caller: Caller, report: Report) -> Result<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        // Each chunk is all or nothing, so even the second Ctrl-C, which does not wait, leaves the store whole.
        runtime.spawn(async {
            while tokio::signal::ctrl_c().await.is_ok() {
                if INTERRUPTED.swap(true, Ordering::Relaxed) {
                    std::process::exit(Interrupted::EXIT_CODE.into());
                }
            }
        });
        Ok(Self {
            host,
            caller,
            runtime,
            report,
            part: Part::Thought,
            bar: ProgressBar::hidden(),
            waiting: Vec::new(),
            most_records: CHUNK_RECORDS,
            refusals: 0,
            refusals_in_a_row: 0,
        })
    }

    /// What `send` pushes goes to this part's plugin.
    pub(super) fn part(&mut self, part: Part, send: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        (self.part, self.most_records) = (part, CHUNK_RECORDS);
        self.report.tally(part);
        if io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}")?;
            self.bar = ProgressBar::new(0).with_style(style).with_message(part.label());
        }
        let sent = send(self).and_then(|()| self.flush());
        self.bar.finish_and_clear();
        sent
    }

    /// Lengthens the progress bar by pieces that are to come.
    pub(super) fn expect(&self, pieces: usize) {
        self.bar.inc_length(pieces as u64);
    }

    /// For a file that is to be one piece. It may shrink to half as it is decoded.
    pub(super) fn most_file_bytes(&self) -> usize {
        2 * self.host.limits().input
    }

    pub(super) fn read_json(&mut self, path: &Path, origin: &str) -> Option<String> {
        self.take_text(text::read_json(path, self.most_file_bytes()), origin)
    }

    /// Reports what was wrong with a file, and gives its text if there is any.
    pub(super) fn take_text(&mut self, read: Result<Text, String>, origin: &str) -> Option<String> {
        let Text { text, repairs } = read.map_err(|reason| self.skip(origin, reason)).ok()?;
        repairs.into_iter().for_each(|reason| self.repair(origin, reason));
        Some(text)
    }

    pub(super) fn skip(&mut self, origin: &str, reason: impl Into<String>) {
        self.report.tally(self.part).skipped.push(Remark { origin: origin.into(), reason: reason.into() });
    }

    pub(super) fn repair(&mut self, origin: &str, reason: impl Into<String>) {
        self.report.tally(self.part).repaired.push(Remark { origin: origin.into(), reason: reason.into() });
    }

    /// Returns whether it was small enough to send.
    pub(super) fn push(&mut self, piece: &Piece) -> Result<bool> {
        self.push_records(piece, 1)
    }

    /// For a piece that holds several records.
    pub(super) fn push_records(&mut self, piece: &Piece, records: usize) -> Result<bool> {
        let input = self.host.limits().input;
        let json = (piece.text.len() < input).then(|| serde_json::to_string(piece)).transpose()?;
        let bytes = json.as_ref().map_or(piece.text.len(), String::len) + WRAPPING_BYTES;
        let Some(json) = json.filter(|_| bytes <= input) else {
            let size = text::too_large(bytes as u64, input);
            self.skip(piece.origin, format!("{size} Raise the `input` limit, and import again."));
            self.bar.inc(1);
            return Ok(false);
        };
        let bytes = bytes + self.waiting.iter().map(|piece| piece.json.len() + 1).sum::<usize>();
        if bytes > CHUNK_BYTES.min(input) || records + count_records(&self.waiting) > self.most_records {
            self.flush()?;
        }
        self.waiting.push(Waiting { origin: piece.origin.into(), json, records });
        Ok(true)
    }

    /// Ends the chunk, and with it the ledger entry.
    pub(super) fn flush(&mut self) -> Result<()> {
        let chunk = std::mem::take(&mut self.waiting);
        self.send(&chunk)
    }

    /// Fails if a plugin broke down on any piece, since nobody then knows whether it could be taken.
    pub(super) fn check_refusals(&self) -> Result<()> {
        let pieces = terminal::count(self.refusals, "piece", "pieces");
        ensure!(self.refusals == 0, "a plugin could not finish {pieces}; the list of what was skipped says why");
        Ok(())
    }

    pub(super) fn into_report(self) -> Report {
        self.report
    }

    fn send(&mut self, chunk: &[Waiting]) -> Result<()> {
        ensure!(!INTERRUPTED.load(Ordering::Relaxed), Interrupted);
        if chunk.is_empty() {
            return Ok(());
        }
        match (self.call(chunk), chunk) {
            (Ok(json), _) => {
                let tally: Tally = serde_json::from_str(&json).context("the plugin's answer is not a tally")?;
                self.report.tally(self.part).add(tally);
                self.refusals_in_a_row = 0;
            }
            (Err(failure), _) if !matches!(&*failure.code, "limit" | "crashed") => return Err(failure.into()),
            (Err(failure), [alone]) => {
                self.skip(&alone.origin, failure.to_string());
                self.refusals += 1;
                self.refusals_in_a_row += 1;
                ensure!(self.refusals_in_a_row < MOST_REFUSALS_IN_A_ROW, failure);
            }
            (Err(_), _) => {
                let (first, second) = chunk.split_at(chunk.len() / 2);
                self.most_records = self.most_records.min(count_records(chunk) / 2);
                return self.send(first).and_then(|()| self.send(second));
            }
        }
        // One piece that is too much for a plugin should not slow all the rest.
        if count_records(chunk) >= self.most_records {
            self.most_records = CHUNK_RECORDS.min(self.most_records + self.most_records.div_ceil(8));
        }
        self.bar.inc(chunk.len() as u64);
        Ok(())
    }

    fn call(&self, chunk: &[Waiting]) -> Result<String, Failure> {
        let pieces: Vec<_> = chunk.iter().map(|piece| piece.json.as_str()).collect();
        let arguments = format!("{{\"pieces\":[{}]}}", pieces.join(","));
        let called = self.runtime.block_on(self.host.call(self.caller.clone(), self.part.operation(), arguments));
        called.logs.iter().for_each(|line| self.bar.suspend(|| terminal::note(line)));
        called.outcome
    }
}

fn count_records(chunk: &[Waiting]) -> usize {
    chunk.iter().map(|piece| piece.records).sum()
}

impl Interrupted {
    /// What a shell reports for a command that Ctrl-C ended.
    pub(super) const EXIT_CODE: u8 = 130;
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the import was interrupted")
    }
}
