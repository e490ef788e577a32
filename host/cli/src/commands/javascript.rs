//! `script build`, and building a JavaScript plugin.

use anyhow::Result;
use clap::Subcommand;

use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(_: &Site, command: Command) -> Result<()> {
    match command {}
}

/// Compiles the JavaScript plugin project in a folder to a component, which is yet to be packed.
pub(crate) fn build_plugin(_: &std::path::Path) -> Result<Vec<u8>> {
    anyhow::bail!("JavaScript plugins cannot be built yet")
}
