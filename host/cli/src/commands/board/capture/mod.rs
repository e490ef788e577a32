use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::BoardFlags;
use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(_: &Site, _: &BoardFlags, command: Command) -> Result<ExitCode> {
    match command {}
}
