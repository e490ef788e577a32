//! Shell completions and man pages, made from the definition of the command line.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{CommandFactory, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::Cli;
use crate::terminal::{count, say};

const NAME: &str = "witmoot";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the script that completes Witmoot's commands in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
}

pub(crate) fn run(command: &Command) -> Result<()> {
    match command {
        Command::Completions { shell } => {
            // The generator panics if a write fails, as one to a closed pipe does.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), NAME, &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Man { folder } => {
            let mut root = Cli::command().disable_help_subcommand(true);
            root.build();
            let pages = fs::create_dir_all(folder).and_then(|()| write_pages(&root, folder));
            let pages = pages.with_context(|| format!("cannot write man pages to {}", folder.display()))?;
            Ok(say(&format!("Wrote {} to {}", count(pages, "man page", "man pages"), folder.display()))?)
        }
    }
}

fn write_pages(command: &clap::Command, folder: &Path) -> io::Result<u64> {
    let source = format!("{NAME} {}", env!("CARGO_PKG_VERSION"));
    Man::new(command.clone()).source(source).manual("Witmoot Manual").generate_to(folder)?;
    let mut shown = command.get_subcommands().filter(|command| !command.is_hide_set());
    shown.try_fold(1, |pages, command| Ok(pages + write_pages(command, folder)?))
}
