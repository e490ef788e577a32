//! `secret`.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use witmoot_runtime::{Plugins, Secrets};

use super::manage::with_plugins;
use crate::input;
use crate::site::Site;
use crate::terminal::{self, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Store a secret, which is typed at a prompt or read from standard input
    Set { name: String },
    /// List the secrets' names, and the plugins that may use each
    List,
    /// Delete a secret
    Remove { name: String },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    with_plugins(site, |plugins| match command {
        Command::Set { name } => {
            witmoot_catalog::check_secret_name(&name)?;
            plugins.set_secret(&name, Some(&read_value(&name)?))?;
            Ok(say(&format!("Stored {name}, for {}", users(plugins, &name)?))?)
        }
        Command::Remove { name } => {
            plugins.set_secret(&name, None)?;
            Ok(say(&format!("Removed {name}"))?)
        }
        Command::List => {
            let names = site.home.secrets().names();
            let rows =
                names.into_iter().map(|name| users(plugins, &name).map(|users| vec![name, format!("for {users}")]));
            match rows.collect::<Result<Vec<_>>>()? {
                rows if rows.is_empty() => Ok(say("There is no secret yet; `witmoot secret set NAME` stores one.")?),
                rows => Ok(terminal::say_table(&rows)?),
            }
        }
    })
}

/// Never an argument, which other users and the shell's history would see.
fn read_value(name: &str) -> Result<String> {
    if std::io::stdin().is_terminal() {
        return Ok(rpassword::prompt_password(format!("Value of {name}: "))?);
    }
    // Four times over, for UTF-16 and line ends; the real limit is on the text.
    let text = input::decode(Path::new("-"), &input::read_up_to(Path::new("-"), 4 * Secrets::MAX_BYTES)?)?;
    let value = without_blank_lines_around(&text);
    // A password may have one, but more often it is the space before the `|` of cmd's `echo`.
    if value.trim() != value {
        terminal::note("warning: the value starts or ends with a space, which is kept; set it again if that is a slip");
    }
    Ok(value)
}

fn without_blank_lines_around(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().skip_while(|line| line.trim().is_empty()).collect();
    while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
    lines.join("\n")
}

fn users(plugins: &Plugins, secret: &str) -> Result<String> {
    let may_use =
        |name: &String| plugins.grants(name).is_ok_and(|grants| grants.secrets.iter().any(|own| own == secret));
    let names: Vec<_> = plugins.list()?.into_iter().map(|listing| listing.name).filter(may_use).collect();
    Ok(if names.is_empty() { "no plugin at present".into() } else { names.join(", ") })
}
