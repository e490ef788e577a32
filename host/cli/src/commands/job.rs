//! `job`.

use anyhow::Result;
use clap::Subcommand;
use witmoot_runtime::{JobListing, JobState, Role};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, count, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the project's jobs: those under way, those that are due, and those that wait
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Delete a job, and stop it if it is under way; its plugin is not told
    Cancel {
        #[arg(value_name = "PLUGIN/KEY")]
        key: String,
    },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, project) = (site.start(&RunArgs::default())?, site.project()?);
    match command {
        Command::List { json: true } => terminal::say_json(&serde_json::to_string(&host.0.list_jobs(&project)?)?),
        Command::List { json: false } => match host.0.list_jobs(&project)?.into_iter().map(row).collect::<Vec<_>>() {
            rows if rows.is_empty() => say(&format!("The project {} has no jobs.", project.name)),
            rows => terminal::say_table(&rows),
        },
        Command::Cancel { key } => {
            host.0.cancel_job(&site.caller(Role::Operator)?, &project, &key)?;
            say(&format!("Cancelled {key}"))
        }
    }?;
    Ok(())
}

fn row(JobListing { key, operation, state, at, signal, attempts, caller }: JobListing) -> Vec<String> {
    let state = match state {
        JobState::Running => "running".into(),
        JobState::Due => format!("due since {}", at.unwrap_or_default()),
        JobState::Waiting => format!("waits for {}", signal.into_iter().chain(at).collect::<Vec<_>>().join(" or ")),
    };
    vec![key, operation, format!("as {caller}"), state, count(attempts.into(), "attempt", "attempts")]
}
