//! `board`: Octopus Blackboard's commands, over the `board` plugin's operations.

mod capture;
mod client;
pub(crate) mod setup;
mod sharing;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};

pub(crate) use self::client::{Board, BoardFlags};
use crate::site::Site;

#[derive(Args)]
pub(crate) struct BoardArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: BoardFlags,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Sharing(sharing::Command),
    #[command(flatten)]
    Capture(capture::Command),
    #[command(flatten)]
    Setup(setup::Command),
}

pub(crate) fn run(site: &Site, args: BoardArgs) -> Result<ExitCode> {
    let open = || Board::open(site, &args.flags);
    match args.command {
        Command::Sharing(command) => sharing::run(&open()?, command),
        Command::Capture(command) => capture::run(site, &args.flags, command),
        Command::Setup(command) => setup::run(site, Some(&args.flags), command),
    }
}
