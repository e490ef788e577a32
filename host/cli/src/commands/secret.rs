//! `secret`.

use anyhow::Result;
use clap::Subcommand;

use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(_: &Site, command: Command) -> Result<()> {
    match command {}
}
