//! `ingest` and `hooks`: what agents did reaches the board without their telling it.

mod claude_hook;
mod claude_settings;
mod commit_hook;
mod git;
mod git_hook;
mod hooks;
mod ingest;
mod pieces;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::{Board, BoardFlags};
use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Record the edits, decisions and notes in an agent's transcript
    Ingest(ingest::IngestArgs),
    /// Have git and Claude Code attribute commits by themselves
    #[command(subcommand)]
    Hooks(hooks::Command),
}

pub(crate) fn run(site: &Site, flags: &BoardFlags, command: Command) -> Result<ExitCode> {
    match command {
        Command::Ingest(args) => ingest::run(&Board::open(site, flags)?, &args)?,
        Command::Hooks(command) => hooks::run(&site.for_board(flags.board.as_deref()), flags, command)?,
    }
    Ok(ExitCode::SUCCESS)
}
