//! `replay` and `runs`.

mod runs;
mod shown;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use witmoot_runtime::Role;
use witmoot_runtime::replay::{Difference, Event, Replayed, RunListing, RunState, Verdict};

pub(crate) use self::runs::{RunsArgs, runs};
use super::run::{block_on, read_program};
use crate::site::{RunArgs, Site};
use crate::terminal::{count, say, say_json};

#[derive(Args)]
pub(crate) struct ReplayArgs {
    /// A reply's runId or an entry's run, or the start of one; RUN.2 is the second script that the run's plugins started
    run: String,
    /// Run this script in place of the recorded one: a file, or - for standard input
    #[arg(long, value_name = "FILE")]
    code: Option<PathBuf>,
    /// Print a JSON array, with a report for each script
    #[arg(long)]
    json: bool,
    /// The time limit of each script, such as 2s; waiting takes no time in a replay [default: 30s]
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
}

pub(crate) fn replay(site: &Site, args: ReplayArgs) -> Result<ExitCode> {
    let host = site.start(&RunArgs::lasting(args.timeout))?;
    let runs = host.0.runs(&site.caller(Role::Operator)?, None)?;
    let mut code = args.code.map(|file| read_program(&file, host.0.limits())).transpose()?;
    let mut scripts = runs.find(&args.run)?;
    if code.is_some() {
        if let [RunListing { id: first, .. }, .., last] = &scripts[..]
            && first.contains('.')
        {
            anyhow::bail!(
                "the run has {} scripts; name the one to replace, from {first} to {}",
                scripts.len(),
                last.id
            );
        }
        scripts.truncate(1);
    }
    let mut reports = Vec::new();
    for script in scripts {
        let is_changed = code.is_some();
        let replayed = block_on(runs.replay(runs.read(&script.id)?, code.take()))??;
        (!args.json).then(|| report(&replayed, is_changed)).transpose()?;
        reports.push(replayed);
    }
    args.json.then(|| say_json(&serde_json::json!(reports).to_string())).transpose()?;
    let is_identical = reports.iter().all(|replayed| replayed.verdict == Verdict::Identical);
    Ok(if is_identical { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(replayed: &Replayed, is_changed: bool) -> Result<()> {
    let Replayed { id, difference, logs, ending, .. } = replayed;
    let (calls, lines) =
        (count(replayed.calls as u64, "call", "calls"), count(replayed.lines as u64, "log line", "log lines"));
    let Some(Difference { step, recorded, replayed: instead }) = difference else {
        return Ok(say(&match ending {
            Event::Cut => format!(
                "INCOMPLETE: run {id} repeats its first {calls} and {lines}, and the rest cannot be checked: {}.",
                RunState::Incomplete.shortfall().unwrap_or_default()
            ),
            Event::Stopped { message } => {
                format!("Identical: run {id} repeats its {calls} and {lines}, up to where it was stopped: {message}")
            }
            Event::Error { .. } => format!("Identical: run {id} repeats its {calls}, {lines} and its error."),
            _ => format!("Identical: run {id} repeats its {calls}, {lines} and its result."),
        })?);
    };
    let is_at_end = instead.is_ending();
    let [recorded, instead] = shown::contrast(recorded, instead);
    say(&format!("DIFFERENT: run {id} departs from its recording at step {step}."))?;
    say(&format!("  recorded: {recorded}\n  replayed: {instead}"))?;
    if !logs.is_empty() {
        say(&format!("The replay logged:\n  {}", logs.join("\n").replace('\n', "\n  ")))?;
    }
    match ending {
        _ if is_at_end => {}
        Event::Stopped { message } => say(&format!("The replay was stopped: {message}"))?,
        _ => say(&format!("The replay ended with: {}", shown::brief(ending)))?,
    }
    if replayed.is_masked {
        say("A secret was taken out of the recording, which may be the cause.")?;
    }
    if replayed.has_other_engine && !is_changed {
        say("The run was recorded with another version of the script engine, which may be the cause.")?;
    }
    Ok(())
}
