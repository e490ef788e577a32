//! `key`.

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use crate::site::Site;
use crate::terminal::{self, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a signing key, and print its public key last
    New { name: String },
    /// List your keys, each with its public key
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Print a secret key, for the WITMOOT_SIGNING_KEY variable of a build server
    Export { name: String },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let keyring = site.home.keyring();
    match command {
        Command::New { name } => {
            let key = keyring.create(&name)?;
            // The public key alone is on standard output, for a script to take.
            terminal::note(&format!(
                "The secret key is in {}; back it up.\nOperators trust it with `witmoot trust add PUBLISHER` and this public key:",
                keyring.file(&name)?.display()
            ));
            say(&key.public().to_string())?;
        }
        Command::List { json } => {
            // One damaged file should not hide the others.
            let public =
                |name: &str| keyring.get(name).map(|key| key.public().to_string()).map_err(|e| format!("{e:#}"));
            let keys: Vec<_> = keyring.names()?.into_iter().map(|name| (public(&name), name)).collect();
            if json {
                let describe = |(key, name): &(Result<String, String>, String)| json!({"name": name, "publicKey": key.as_ref().ok(), "error": key.as_ref().err()});
                terminal::say_json(&keys.iter().map(describe).collect::<serde_json::Value>().to_string())?;
            } else if keys.is_empty() {
                say("You have no keys; `witmoot key new NAME` makes one.")?;
            } else {
                let rows = keys.into_iter().map(|(key, name)| vec![name, key.unwrap_or_else(|why| why)]);
                terminal::say_table(&rows.collect::<Vec<_>>())?;
            }
        }
        Command::Export { name } => say(&keyring.get(&name)?.reveal())?,
    }
    Ok(())
}
