use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::Board;

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(_: &Board, command: Command) -> Result<ExitCode> {
    match command {}
}
