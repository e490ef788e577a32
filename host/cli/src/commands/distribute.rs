//! `plugin publish` and `plugin search`.

use anyhow::Result;
use clap::Subcommand;

use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(_: &Site, command: Command) -> Result<()> {
    match command {}
}

/// The bytes of a plugin package, unchecked.
pub(crate) fn fetch(source: &str) -> Result<Vec<u8>> {
    crate::input::read(source.as_ref(), witmoot_runtime::Plugins::MAX_PACKAGE_BYTES)
}
