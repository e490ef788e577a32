//! The commands that prove the board's history, and those that erase from it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Subcommand, value_parser};
use serde_json::{Value, json};

use super::Board;
use super::shown::{self, Format, counted, items, say, section, text, with};
use crate::input;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Sign the timeline as it stands with your session's key
    Sign,
    /// Print the last event's number and hash, to keep somewhere else
    Anchor {
        /// Write it to this file
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Write it to the git note of HEAD, unless --out is given
        #[arg(long)]
        git_note: bool,
    },
    /// Verify the whole ledger, every record and the sessions' signatures
    Verify {
        /// Also check an anchor: SEQ:HASH, a file, or git-note
        #[arg(long, value_name = "ANCHOR")]
        against: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Erase old messages, evidence and file changes, for good
    Prune {
        /// A date, or a time such as 2026-01-31T12:00:00Z
        #[arg(long, value_name = "TIME")]
        before: String,
    },
    /// Erase the text of an event and of its record, for good
    Redact {
        /// The event's number, as `witmoot board timeline` shows it
        #[arg(value_parser = value_parser!(u64).range(1..))]
        seq: u64,
        /// Shown in place of the text
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
}

pub(super) fn run(board: &Board, command: Command) -> Result<ExitCode> {
    board.ensure_exists()?;
    match command {
        Command::Sign => say(format!("Signed the timeline through #{}.", board.act("sign", json!({}))?["headSeq"]))?,
        Command::Anchor { out, git_note } => anchor(board, out, git_note)?,
        Command::Verify { against, format } => {
            let verified = board.call("gate.verify", json!({ "against": against.map(anchor_text).transpose()? }))?;
            format.print(&verified, describe_verification)?;
            return Ok(shown::status(verified["ok"] == true));
        }
        Command::Prune { before } => prune(board, &before)?,
        Command::Redact { seq, reason } => {
            board.act("redact", json!({ "seq": seq, "reason": reason }))?;
            say(format!("Erased the text of #{seq}. Earlier backups and exports still hold it."))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn anchor(board: &Board, out: Option<PathBuf>, git_note: bool) -> Result<()> {
    let in_note = git_note && out.is_none();
    let anchor = board.call(if in_note { "gate.anchorInNote" } else { "gate.anchor" }, json!({}))?;
    let spelt = format!("{}:{}", anchor["seq"], text(&anchor["hash"]));
    match out {
        Some(file) => {
            std::fs::write(&file, format!("{anchor:#}\n"))
                .with_context(|| format!("cannot write {}", file.display()))?;
            say(format!("Wrote the anchor {spelt} to {}", file.display()))
        }
        None if in_note => say(format!("Wrote the anchor {spelt} to the git note of HEAD")),
        None => say(spelt),
    }
}

fn anchor_text(against: String) -> Result<String> {
    let is_spelt_out = against.split_once(':').is_some_and(|(seq, _)| seq.trim().parse::<u64>().is_ok());
    if against == "git-note" || is_spelt_out {
        return Ok(against);
    }
    input::read_text(Path::new(&against)).context("--against takes SEQ:HASH, a file, or git-note")
}

fn prune(board: &Board, before: &str) -> Result<()> {
    let mut totals = [("messages", 0), ("evidence", 0), ("filesChanged", 0)];
    loop {
        let pruned = board.act("prune", json!({ "before": before }))?;
        for (field, total) in &mut totals {
            *total += pruned[*field].as_u64().unwrap_or_default();
        }
        if pruned["more"] != true {
            break;
        }
    }
    let [messages, evidence, changes] = totals.map(|(_, total)| Value::from(total));
    say(format!(
        "Erased {}, {} and {}.",
        counted(&messages, "message"),
        counted(&evidence, "evidence record"),
        counted(&changes, "file change")
    ))
}

pub(super) fn describe_chain(chain: &Value) -> Vec<String> {
    if chain["ok"] == true {
        return vec![format!("OK: the ledger is intact, with {}.", counted(&chain["length"], "event"))];
    }
    let mut lines = vec![format!("FAILED: the ledger is damaged{}.", with(" from event #", &chain["brokenAtSeq"]))];
    lines.extend(items(&chain["problems"]).iter().map(|problem| with("  ", problem)));
    lines
}

fn describe_verification(verified: &Value) -> Vec<String> {
    let signature = |it: &Value| {
        let verdict = match (it["valid"] == true, it["current"] == true) {
            (true, true) => "trusted",
            (true, false) => "stale",
            (false, _) => "invalid",
        };
        format!("#{} {verdict}{}, session {}", it["headSeq"], with(", by ", &it["agent"]), text(&it["sessionId"]))
    };
    let (trust, anchor) = (&verified["trust"], &verified["anchor"]);
    let mut lines = describe_chain(&verified["chain"]);
    let heading = match trust["signedThrough"].as_u64() {
        Some(seq @ 1..) => format!("Signed through #{seq}"),
        _ => "No signature is trusted".to_owned(),
    };
    lines.extend(section(&heading, &trust["signatures"], signature));
    lines.extend(anchor["status"].as_str().map(|status| match status {
        "ok" => format!("OK: the anchor holds, through #{}.", anchor["seq"]),
        "truncated" => format!("FAILED: the timeline was truncated, and ends before the anchor at #{}.", anchor["seq"]),
        _ => format!("FAILED: the timeline was altered at or before the anchor at #{}.", anchor["seq"]),
    }));
    lines
}
