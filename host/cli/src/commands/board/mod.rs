//! `board`: Octopus Blackboard's commands, over the `board` plugin's operations.

mod attribution;
mod audit;
mod capture;
mod client;
mod files;
mod gate;
pub(crate) mod ignore;
mod mail;
mod overview;
mod paths;
mod records;
mod serve;
mod sessions;
pub(crate) mod setup;
mod sharing;
mod shown;
mod tasks;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::{Args, Subcommand};
use witmoot_runtime::Role;
use witmoot_server::BoardOptions;
use witmoot_store::Draft;

pub(crate) use self::client::{Board, BoardFlags};
use crate::commands::projects;
use crate::site::Site;
use crate::terminal;

#[derive(Args)]
pub(crate) struct BoardArgs {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: BoardFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Make this repository's board now, rather than at the first write
    Init,
    #[command(flatten)]
    Overview(overview::Command),
    #[command(flatten)]
    Tasks(tasks::Command),
    #[command(flatten)]
    Files(files::Command),
    #[command(flatten)]
    Mail(mail::Command),
    #[command(flatten)]
    Records(records::Command),
    /// Start, stop and look at agents' work sessions
    #[command(subcommand)]
    Session(sessions::Command),
    #[command(flatten)]
    Attribution(attribution::Command),
    #[command(flatten)]
    Gate(gate::Command),
    #[command(flatten)]
    Audit(audit::Command),
    /// Serve the board as read-only JSON, under /api
    Serve(serve::ApiArgs),
    #[command(flatten)]
    Sharing(sharing::Command),
    #[command(flatten)]
    Capture(capture::Command),
    #[command(flatten)]
    Setup(setup::Command),
}

impl BoardArgs {
    /// The value of `--project`, if the command is `task add`.
    pub(crate) fn project_of_new_task(&mut self) -> Option<&mut Option<String>> {
        match &mut self.command {
            Command::Tasks(tasks::Command::Task(tasks::TaskCommand::Add { project, .. })) => Some(project),
            _ => None,
        }
    }
}

pub(crate) fn run(site: &Site, args: BoardArgs) -> Result<ExitCode> {
    let BoardArgs { command, flags } = args;
    let site = &site.for_board(flags.board.as_deref());
    if let Some(notice) = sharing::unimported(&site.project()?, site.board_dir.as_deref()) {
        terminal::note(&notice);
    }
    let open = || Board::open(site, &flags);
    match command {
        Command::Init => init(site)?,
        Command::Overview(command) => overview::run(&open()?, flags.session.as_deref(), command)?,
        Command::Tasks(command) => tasks::run(&open()?, command)?,
        Command::Files(command) => files::run(&open()?, command)?,
        Command::Mail(command) => mail::run(&open()?, command)?,
        Command::Session(command) => sessions::run(&open()?, command)?,
        Command::Attribution(command) => attribution::run(&open()?, command)?,
        Command::Serve(args) => serve::run(site, args)?,
        Command::Records(command) => return records::run(&open()?, command),
        Command::Gate(command) => return gate::run(site, &open()?, command),
        Command::Audit(command) => return audit::run(&open()?, command),
        Command::Sharing(command) => return sharing::run(site, &flags, command),
        Command::Capture(command) => return capture::run(site, &flags, command),
        Command::Setup(command) => return setup::run(site, Some(&flags), command),
    }
    Ok(ExitCode::SUCCESS)
}

fn init(site: &Site) -> Result<()> {
    site.check_storage()?;
    site.board_store().map(ignore::keep_out_of_git).transpose()?;
    projects::init(site)?;
    // The gate takes an empty ledger for a mistaken place. This entry says that the place is meant.
    let store = site.home.open_store(&site.project()?)?;
    if store.snapshot()?.last_seq()? == 0 {
        let entry = Draft::command(site.caller(Role::Operator)?.stamp(), "board.init", "Made the board".to_owned());
        store.transact(|transaction| transaction.finish(entry.clone()))?;
    }
    Ok(())
}

/// Gets ready to serve the `board` surface. `site` comes from [`Site::for_board`].
pub(crate) fn prepare_surface(site: &Site) -> Result<BoardOptions> {
    let (project, named_dir) = (site.project()?, site.board_dir.clone());
    site.board_store().map(ignore::keep_out_of_git).transpose()?;
    let unimported = move || sharing::unimported(&project, named_dir.as_deref());
    if let Some(notice) = unimported() {
        terminal::note(&notice);
    }
    let (via, place) = (BoardFlags::default().via(), sessions::place());
    Ok(BoardOptions { via, place, unimported: Some(Arc::new(unimported)) })
}
