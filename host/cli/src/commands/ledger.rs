//! The commands that check and look after a ledger.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use witmoot_runtime::{Project, Role};
use witmoot_store::{Location, Report, Store};

use super::{export, timeline};
use crate::site::Site;
use crate::terminal::{self, count, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show the ledger's entries, oldest first
    Timeline {
        #[command(flatten)]
        view: timeline::View,
        #[command(flatten)]
        which: Which,
    },
    /// Check the chain, every record and index, and this host's checkpoint
    Verify {
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
        /// First give a store that you brought from elsewhere its checkpoint here
        #[arg(long)]
        adopt: bool,
        /// First make the indexes anew from the records
        #[arg(long)]
        reindex: bool,
        #[command(flatten)]
        which: Which,
    },
    /// Destroy the free text that an entry brought; the chain still verifies
    Redact {
        /// The entry's number, as `witmoot timeline` shows it
        seq: u64,
        /// Why, for the ledger
        #[arg(long)]
        reason: Option<String>,
        #[command(flatten)]
        which: Which,
    },
    /// Copy the store to a new file; it is safe while others write
    Backup {
        file: PathBuf,
        #[command(flatten)]
        which: Which,
    },
    /// Write the ledger, its records and signatures to a file that anyone can check without Witmoot
    Export {
        /// A new file, or - for standard output
        file: PathBuf,
        #[command(flatten)]
        which: Which,
    },
    /// Replace the store with a backup that verifies; what was there is kept aside
    Restore {
        file: PathBuf,
        #[command(flatten)]
        which: Which,
    },
}

#[derive(Args)]
pub(crate) struct Which {
    /// Use the store of what spans projects, such as the installed plugins
    #[arg(long)]
    system: bool,
}

impl Which {
    fn project(&self, site: &Site) -> Result<Project> {
        if self.system { Ok(site.home.system()) } else { site.project() }
    }

    /// Checking or copying a store must not make an empty one, and then report success.
    fn open(&self, site: &Site) -> Result<(Project, Store)> {
        let project = self.project(site)?;
        let store = site.home.existing_store(&project)?.with_context(|| {
            let (name, place) = (&project.name, site.home.store_address(&project));
            format!("the project {name} has no store in {place}; the first write, or `witmoot init`, makes one")
        })?;
        Ok((project, store))
    }
}

pub(crate) fn run(site: &Site, command: Command) -> Result<ExitCode> {
    let operator = site.caller(Role::Operator)?.stamp();
    match command {
        Command::Timeline { view, which } => timeline::show(&which.project(site)?, site, &view)?,
        Command::Verify { json, adopt, reindex, which } => {
            let (project, store) = which.open(site)?;
            reindex.then(|| store.reindex()).transpose()?;
            adopt.then(|| store.adopt(&operator)).transpose()?;
            let report = store.verify()?;
            print_report(&project, &report, json)?;
            return Ok(if report.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        Command::Redact { seq, reason, which } => {
            let (project, store) = which.open(site)?;
            say(&match store.redact(seq, &operator, reason.as_deref())? {
                Some(redacted) => {
                    let versions = count(redacted.versions as u64, "record version", "record versions");
                    format!(
                        "Erased the summary of entry {seq} and its text in {versions}; entry {} says so.",
                        redacted.seq
                    )
                }
                None => format!("Entry {seq} was redacted already."),
            })?;
            let attic = site.home.attic(&project);
            let kept = attic.is_dir().then(|| format!(", and the stores that `restore` kept in {},", attic.display()));
            say(&format!("Earlier backups{} still hold the text.", kept.unwrap_or_default()))?;
            if store.is_shared() {
                say(
                    "So may PostgreSQL's own files, until VACUUM FULL has run and its write-ahead log has been reused.",
                )?;
            }
        }
        Command::Backup { file, which } => {
            let (project, store) = which.open(site)?;
            let entries = count(store.back_up(&file)?, "entry", "entries");
            say(&format!("Backed up {entries} of {} to {}", project.name, file.display()))?;
        }
        Command::Export { file, which } => {
            let (project, store) = which.open(site)?;
            export::write(&project, &store, &file)?;
        }
        Command::Restore { file, which } => {
            let project = which.project(site)?;
            let (location, witness) = (site.home.location(&project), site.home.witness_of(&project));
            let restored = Store::restore(&location, &witness, &file, &site.home.attic(&project), &operator)?;
            say(&format!("Restored {} to {}", count(restored.entries, "entry", "entries"), project.name))?;
            if restored.undone_redactions > 0 {
                let redactions = count(restored.undone_redactions, "redaction", "redactions");
                terminal::note(&format!("warning: the backup is older than {redactions}, so erased text may be back"));
            }
            if let Location::Postgres(..) = location {
                terminal::note("Other hosts saw the chain that was there; run `witmoot verify --adopt` on each.");
            }
            restored.replaced.map(|kept| say(&format!("What was there is now in {}", kept.display()))).transpose()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print_report(project: &Project, report: &Report, as_json: bool) -> Result<()> {
    if as_json {
        let mut json = serde_json::json!(report);
        json["ok"] = report.problems.is_empty().into();
        return Ok(terminal::say_json(&json.to_string())?);
    } else if !report.problems.is_empty() {
        say(&format!("FAILED: the store of {} does not verify.", project.name))?;
        return Ok(report.problems.iter().try_for_each(|problem| say(&format!("- {problem}")))?);
    }
    let (entries, records) = (count(report.entries, "entry", "entries"), count(report.records, "record", "records"));
    let redactions = count(report.redactions, "redaction", "redactions");
    say(&format!("OK: the store of {} verifies, with {entries}, {records} and {redactions}.", project.name))?;
    let signed = report.checkpoint.unwrap_or_default();
    Ok(say(&format!("The checkpoint is at entry {signed}, and the chain ends in {}.", report.head))?)
}
