//! `runs`: listing, showing and erasing recordings.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use witmoot_runtime::replay::{Code, Event, RunDetail, RunListing, RunState};
use witmoot_runtime::{Role, Runs};

use super::shown;
use crate::site::{RunArgs, Site};
use crate::terminal::{self, count, say, say_json};

#[derive(Args)]
pub(crate) struct RunsArgs {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON, with nothing cut short
    #[arg(long, global = true)]
    json: bool,
    /// How many to list
    #[arg(long, short = 'n', global = true, default_value_t = 20)]
    limit: u32,
}

#[derive(Subcommand)]
enum Command {
    /// List the latest recordings, oldest first; this is the default
    List,
    /// Show a recording step by step
    Show {
        /// A run's id, or the start of one
        run: String,
        /// Print only its source code, to edit for `witmoot replay --code`
        #[arg(long)]
        code: bool,
    },
    /// Destroy a run's recordings; its ledger entries stay
    Erase {
        /// A run's id, or the start of one
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        run: Option<String>,
        /// Destroy all of the project's recordings
        #[arg(long)]
        all: bool,
        /// Do not ask before destroying all
        #[arg(long, short)]
        yes: bool,
    },
}

pub(crate) fn runs(site: &Site, args: RunsArgs) -> Result<()> {
    let host = site.start(&RunArgs::default())?;
    let runs = host.0.runs(&site.caller(Role::Operator)?, None)?;
    match args.command.unwrap_or(Command::List) {
        Command::List => list(&runs, args.limit, args.json),
        Command::Show { run, .. } if args.json => Ok(say_json(&serde_json::to_string(&runs.read(&run)?)?)?),
        Command::Show { run, code: true } => show_code(runs.read(&run)?),
        Command::Show { run, .. } => show(runs.read(&run)?),
        Command::Erase { run, all, yes } => {
            terminal::confirm(&format!("Erase all recordings of {}?", host.0.project_name()), yes || !all)?;
            Ok(say(&format!("Erased {}.", count(runs.erase(run.as_deref())? as u64, "recording", "recordings")))?)
        }
    }
}

fn list(runs: &Runs, limit: u32, as_json: bool) -> Result<()> {
    let (mut found, mut before) = (Vec::new(), Some(i64::MAX));
    while before.is_some() && found.len() < limit as usize {
        let page = runs.list(before, limit - found.len() as u32)?;
        found.extend(page.runs);
        before = page.next;
    }
    found.reverse();
    match &found[..] {
        _ if as_json => Ok(say_json(&serde_json::to_string(&found)?)?),
        [] => Ok(say("There are no recordings. Each script that writes or reaches outside leaves one.")?),
        found => Ok(terminal::say_table(&found.iter().map(row).collect::<Vec<_>>())?),
    }
}

fn row(RunListing { id, time, label }: &RunListing) -> Vec<String> {
    let ending = if label.has_failed { "failed" } else { "ok" };
    let state = match label.state {
        RunState::Complete => "",
        RunState::Incomplete => ", incomplete",
        RunState::Erased => ", erased",
        RunState::Private => ", not kept",
    };
    let (time, calls) = (time.split('.').next().unwrap_or_default(), count(label.calls as u64, "call", "calls"));
    let caller = label.caller.identity.clone();
    vec![id.clone(), format!("{time}Z"), caller, format!("{ending}{state}"), calls, label.operations.join(", ")]
}

fn show(RunDetail { listing: RunListing { id, time, label }, scripts, recording }: RunDetail) -> Result<()> {
    say(&format!("Run {id}, by {}, ended {time} after {:.1} ms", label.caller.identity, label.duration_ms))?;
    if scripts.len() > 1 {
        say(&format!("Its scripts: {}", scripts.join(", ")))?;
    }
    label.state.shortfall().map(|why| say(&format!("Of its recording: {why}."))).transpose()?;
    let Some(recording) = recording else { return Ok(()) };
    for plugin in &recording.plugins {
        say(&format!("Plugin {} {} {}", plugin.name, plugin.version, plugin.digest))?;
    }
    match recording.code {
        Some(Code::Source(source)) => say(&format!("\n{}", plain(&source).trim_end()))?,
        Some(Code::Modules(modules)) => {
            modules.iter().try_for_each(|(path, source)| say(&format!("\n// {path}\n{}", plain(source).trim_end())))?;
        }
        Some(Code::Component(digest)) => say(&format!("Compiled script {digest}"))?,
        None => {}
    }
    say("")?;
    for (step, event) in (1..).zip(&recording.events) {
        // A call that finished at once needs no second line.
        if !matches!(event, Event::Finished { step: started } if started + 1 == step) {
            say(&format!("{step:>4}  {}", shown::brief(event)))?;
            shown::answer(event).map(|answer| say(&format!("      → {answer}"))).transpose()?;
        }
    }
    Ok(())
}

fn show_code(RunDetail { listing, recording, .. }: RunDetail) -> Result<()> {
    let (id, why) = (listing.id, listing.label.state.shortfall().unwrap_or("it is gone"));
    let code = recording.and_then(|recording| recording.code);
    let source = match code.with_context(|| format!("the recording {id} has no code: {why}"))? {
        Code::Source(source) => source,
        Code::Modules(modules) => modules.into_iter().next().unwrap_or_default().1,
        Code::Component(digest) => bail!("run {id} was of a compiled script, whose digest is {digest}"),
    };
    let mut out = std::io::stdout();
    Ok(if out.is_terminal() {
        say(&plain(&source))
    } else {
        out.write_all(source.as_bytes()).and_then(|()| out.flush())
    }?)
}

/// A terminal would be shown these as escapes.
fn plain(source: &str) -> String {
    source.replace("\r\n", "\n").replace('\t', "    ")
}
