//! `plugin publish`, `plugin search` and `plugin index`, and the fetching that `plugin install` does.

mod index;
pub(super) mod progress;
mod publish;
mod search;

use anyhow::Result;
use clap::Subcommand;
use witmoot_distribution::{Fetched, OnConflict, Source};
use witmoot_runtime::Plugins;

use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Push a plugin to an OCI registry, and print its reference pinned by digest
    Publish(publish::Args),
    /// Look for plugins in the indexes that teams publish
    Search(search::Args),
    /// Choose the indexes to search, or add a plugin to one of your own
    #[command(subcommand)]
    Index(index::Command),
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    match command {
        Command::Publish(args) => publish::run(args),
        Command::Search(args) => search::run(site, args),
        Command::Index(command) => index::run(site, command),
    }
}

/// The bytes of a plugin package, unchecked.
pub(crate) fn fetch(source: &str) -> Result<Vec<u8>> {
    match source {
        "-" => crate::input::read(source.as_ref(), Plugins::MAX_PACKAGE_BYTES),
        _ => Ok(fetch_from(&Source::parse(source)?)?.bytes),
    }
}

fn fetch_from(source: &Source) -> Result<Fetched> {
    progress::shown("Fetching", |client| client.fetch(source, Plugins::MAX_PACKAGE_BYTES))
}

fn on_conflict(replace: bool) -> OnConflict {
    if replace { OnConflict::Replace } else { OnConflict::Refuse }
}
