//! `plugin index`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;
use witmoot_catalog::Package;
use witmoot_distribution::{Index, IndexFile, Listed, Location, OnConflict, Options, Remembered, Source};

use super::{fetch_from, on_conflict};
use crate::site::Site;
use crate::terminal::{self, count, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Remember an index, for `plugin search` to look in
    Add {
        #[arg(value_name = "FILE|URL")]
        index: String,
    },
    /// List the indexes that are remembered
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Forget an index
    Remove {
        #[arg(value_name = "FILE|URL")]
        index: String,
    },
    /// Add a published plugin to an index file of your own, and print its pinned source
    Append {
        /// The index file, which is made if need be
        file: PathBuf,
        /// Where the plugin is: oci://... or https://...
        source: String,
        /// Replace another entry for the same name and version
        #[arg(long)]
        replace: bool,
    },
}

pub(super) fn run(site: &Site, command: Command) -> Result<()> {
    let (home, remembered) = (site.home.path(), Remembered::in_home(site.home.path()));
    match command {
        Command::Add { index } => {
            let location = Location::parse(&index)?;
            let entries = Index::read(&Options::from_environment()?, &location)?.plugins().len();
            witmoot_store::create_private_dir(home).with_context(|| format!("cannot make {}", home.display()))?;
            let done = if remembered.add(&location)? { "Added" } else { "Already had" };
            say(&format!("{done} {location}, with {}", count(entries as u64, "entry", "entries")))?;
        }
        Command::List { json: true } => terminal::say_json(&serde_json::to_string(&remembered.list()?)?)?,
        Command::List { json: false } => remembered.list()?.iter().try_for_each(|index| say(index))?,
        Command::Remove { index } => {
            remembered.remove(&index)?;
            say("Removed the index")?;
        }
        Command::Append { file, source, replace } => {
            let index = IndexFile::open(&file)?;
            let fetched = fetch_from(&Source::parse(&source)?)?;
            let description = Package::read(&fetched.bytes).and_then(|package| package.describe());
            let description = description.with_context(|| format!("cannot list {}", fetched.source))?;
            let listed = Listed::new(&description.manifest, &fetched.source)?;
            append(&index, &listed, on_conflict(replace))?;
            say(listed.source())?;
        }
    }
    Ok(())
}

pub(super) fn append(index: &IndexFile, plugin: &Listed, on_conflict: OnConflict) -> Result<()> {
    let done = if index.add(plugin, on_conflict)? { "now lists" } else { "already lists" };
    Ok(say(&format!("The index {done} {} {}", plugin.name(), plugin.version()))?)
}
