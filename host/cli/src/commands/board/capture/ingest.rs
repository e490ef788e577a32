//! `ingest`: streams a transcript through the plugin, which knows the formats.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};

use super::pieces::Pieces;
use crate::commands::board::Board;
use crate::terminal::{count, note, say};

/// Well within the time of one write.
const FINDINGS_AT_ONCE: usize = 1_000;
const GENERIC_RULE: &str = " Each must be strict JSON, with a `type` of file, decision or note; a file's `change` is added, modified or deleted.";
const COUNTS: [&str; 4] = ["files", "decisions", "notes", "present"];

#[derive(Args)]
pub(crate) struct IngestArgs {
    /// The transcript, or - for standard input
    file: PathBuf,
    /// The tool that wrote it
    #[arg(long, default_value = "generic", value_parser = ["generic", "claude-code", "codex", "gemini", "grok"])]
    format: String,
    /// Print what it holds as JSON, and record nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(board: &Board, args: &IngestArgs) -> Result<()> {
    let (mut totals, mut shown) = ([0; COUNTS.len()], None);
    let skipped = scan(board, args, |findings| {
        if args.dry_run {
            // Each is printed one late, when it is known to need a comma.
            return findings.iter().try_for_each(|finding| match shown.replace(as_event(finding)) {
                Some(event) => Ok(say(&format!("  {event},"))?),
                None => Ok(say("[")?),
            });
        }
        let tally = board.act("ingest.keep", json!({ "findings": findings }))?;
        for (total, name) in totals.iter_mut().zip(COUNTS) {
            *total += tally[name].as_u64().unwrap_or_default();
        }
        Ok(())
    })?;
    let ([files, decisions, notes, present], format) = (totals, &args.format);
    match &shown {
        Some(event) => say(&format!("  {event}\n]"))?,
        None if args.dry_run => say("[]")?,
        None => say(&format!("Ingested {files} file(s), {decisions} decision(s), {notes} note(s) via {format}."))?,
    }
    if present > 0 {
        say(&format!("{} already on the board.", count(present, "was", "were")))?;
    }
    if skipped > 0 {
        let rule = if format == "generic" { GENERIC_RULE } else { "" };
        note(&format!("Skipped {} that could not be read as {format}.{rule}", count(skipped, "line", "lines")));
    }
    if shown.is_none() && totals.iter().all(|total| *total == 0) {
        note(&format!("Nothing was found. If it is not a {format} transcript, name its tool with --format."));
    }
    Ok(())
}

/// Returns how many lines were skipped.
fn scan(board: &Board, args: &IngestArgs, mut found: impl FnMut(&[Value]) -> Result<()>) -> Result<u64> {
    let unreadable = || format!("cannot read {}", args.file.display());
    let source: Box<dyn Read> = match args.file.as_os_str() == "-" {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(&args.file).with_context(unreadable)?),
    };
    let (mut pieces, mut after) = (Pieces::new(source), Value::Null);
    loop {
        let (content, more) = pieces.read().with_context(unreadable)?;
        let request = json!({ "content": content, "format": args.format, "after": after, "more": more });
        let mut scanned = board.call("ingest.scan", request).with_context(unreadable)?;
        for findings in scanned["findings"].as_array().into_iter().flat_map(|all| all.chunks(FINDINGS_AT_ONCE)) {
            found(findings)?;
        }
        if !more {
            return Ok(scanned["skipped"].as_u64().unwrap_or_default());
        }
        after = scanned["next"].take();
    }
}

/// In the generic format, so that the output can be edited and ingested.
fn as_event(finding: &Value) -> Value {
    let (text, rationale) = (&finding["text"], &finding["rationale"]);
    match finding["kind"].as_str() {
        Some("file") => json!({ "type": "file", "path": text, "change": finding["change"] }),
        Some("decision") if rationale.is_null() => json!({ "type": "decision", "title": text }),
        Some("decision") => json!({ "type": "decision", "title": text, "rationale": rationale }),
        _ => json!({ "type": "note", "text": text }),
    }
}
