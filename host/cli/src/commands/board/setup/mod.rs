//! `quickstart` and `mcp-config`: connect an MCP client to this project.

mod clients;
mod entry;
mod jsonc;
mod launch;
mod probe;
mod user_file;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use self::clients::Client;
use self::entry::Entry;
pub(super) use self::jsonc::Jsonc;
pub(super) use self::launch::Launch;
pub(super) use self::user_file::{UserFile, replace_file};
use super::BoardFlags;
use crate::project::current_work_tree;
use crate::site::Site;
use crate::terminal::{note, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find your MCP client, show or write its configuration, and prove that it works
    Quickstart {
        /// The client [default: the first whose folder this project has, else json]
        #[arg(long)]
        client: Option<Client>,
        /// Merge the configuration into the client's file
        #[arg(long)]
        write: bool,
        /// Do not start the server to write a note and read it back
        #[arg(long)]
        no_probe: bool,
        #[command(flatten)]
        entry: EntryArgs,
    },
    /// Print an MCP client's configuration for this project
    McpConfig {
        #[arg(default_value = "json")]
        client: Client,
        /// The folder of the store [default: this project's]
        #[arg(long)]
        dir: Option<PathBuf>,
        #[command(flatten)]
        entry: EntryArgs,
    },
}

#[derive(Args)]
pub(crate) struct EntryArgs {
    /// The agent's name [default: the client's]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// The server's name in the configuration [default: witmoot, or blackboard under `witmoot board`]
    #[arg(long)]
    name: Option<String>,
    /// Blackboard's way to name its own program
    #[arg(long, hide = true)]
    local: Option<String>,
}

/// `flags` is given under `witmoot board`, which chooses the board's tools.
pub(crate) fn run(site: &Site, flags: Option<&BoardFlags>, command: Command) -> Result<ExitCode> {
    let site = flags.map_or_else(|| site.clone(), |flags| site.for_board(flags.board.as_deref()));
    let root = current_work_tree().or(site.project()?.root);
    let folder = root.clone().map_or_else(std::env::current_dir, Ok).context("cannot read the current folder")?;
    let (Command::Quickstart { entry: args, .. } | Command::McpConfig { entry: args, .. }) = &command;
    if args.local.is_some() {
        note("--local has no effect: the configuration always starts this program.");
    }
    match &command {
        Command::McpConfig { client, dir, .. } => {
            let site = Site { board_dir: dir.clone().or(site.board_dir.clone()), ..site };
            let entry = Entry::new(&site, flags, *client, root.as_deref(), args)?;
            note(&format!("# Add to: {}", client.file(&folder)?.display()));
            say(entry.merged_into("")?.trim_end())?;
        }
        Command::Quickstart { client, write, no_probe, .. } => {
            let client = client.unwrap_or_else(|| Client::detect(&folder));
            let mut entry = Entry::new(&site, flags, client, root.as_deref(), args)?;
            let path = client.file(&folder)?;
            let is_shared = path.ancestors().take(3).all(|above| above != folder);
            let merged = write.then(|| entry.plan(path.clone(), is_shared)).transpose()?;
            if !write {
                entry.keep_agent_of(path.clone());
            }
            say(&format!("Client: {}\nProject: {}", client.id(), site.project()?.name))?;
            say(&format!("\n# Add to: {}\n{}", path.display(), entry.merged_into("")?))?;
            if !no_probe {
                let seq = probe::write_and_read(&entry).context("the server does not work, so no file was changed")?;
                say(&format!("Started the server, wrote note #{seq} and read it back. The ledger is intact."))?;
            }
            finish(merged)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn finish(merged: Option<(UserFile, String)>) -> Result<()> {
    Ok(say(&match merged {
        None => "Add that to the file, or run this again with --write. Then restart the client.".to_owned(),
        Some((file, text)) if file.text == text => format!("{} has it already.", file.path.display()),
        Some((file, text)) => {
            file.save(&text)?;
            format!("Wrote {}. Restart the client.", file.path.display())
        }
    })?)
}
