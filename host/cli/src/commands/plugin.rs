//! `plugin`.

use anyhow::Result;
use clap::Subcommand;

use super::{author, distribute, grant, manage};
use crate::site::Site;

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Distribute(distribute::Command),
    #[command(flatten)]
    Manage(manage::Command),
    #[command(flatten)]
    Grant(grant::Command),
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    match command {
        Command::Author(command) => author::run(site, command),
        Command::Distribute(command) => distribute::run(site, command),
        Command::Manage(command) => manage::run(site, command),
        Command::Grant(command) => grant::run(site, command),
    }
}
