//! `trust`.

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use serde_json::json;
use witmoot_runtime::{Plugins, Trust, TrustedKey};

use super::manage::with_plugins;
use crate::site::Site;
use crate::terminal::{self, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Trust a key as a publisher's, beside any keys that the publisher has
    Add {
        /// Your own name for the publisher
        publisher: String,
        public_key: String,
    },
    /// Stop trusting a publisher; the plugins that it signed stop running
    Revoke {
        publisher: String,
        /// Revoke only this key
        #[arg(long, value_name = "PUBLIC_KEY")]
        key: Option<String>,
    },
    /// List the publishers and their keys
    List {
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Choose whether plugins that nobody has signed may be installed and run
    Unsigned { rule: Rule },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Rule {
    /// With `plugin install --allow-unsigned`
    Allow,
    /// Those that are installed stop running
    Forbid,
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    // Keys are parsed here, since clap's errors would repeat a secret that was given by mistake.
    with_plugins(site, |plugins| match command {
        Command::Add { publisher, public_key } => {
            let key = public_key.parse()?;
            report(plugins, &format!("Trusted {key} as {publisher}"), || plugins.trust_key(&publisher, &key))
        }
        Command::Revoke { publisher, key } => {
            let key = key.map(|key| key.parse()).transpose()?;
            let which = key.as_ref().map_or("every key".into(), ToString::to_string);
            report(plugins, &format!("Revoked {which} of {publisher}"), || plugins.revoke(&publisher, key.as_ref()))
        }
        Command::Unsigned { rule } => {
            let forbidden = rule == Rule::Forbid;
            report(plugins, unsigned_rule(forbidden), || plugins.forbid_unsigned(forbidden))
        }
        Command::List { json } => list(&plugins.trust()?, json),
    })
}

/// Makes a change, and says which plugins it stopped or started.
fn report(plugins: &Plugins, done: &str, change: impl FnOnce() -> Result<()>) -> Result<()> {
    let before = plugins.halted()?;
    change()?;
    let after = plugins.halted()?;
    say(done)?;
    for (heading, these, not_these) in [("Stopped", &after, &before), ("Running again", &before, &after)] {
        let names: Vec<&str> = these.iter().filter(|name| !not_these.contains(name)).map(String::as_str).collect();
        if !names.is_empty() {
            say(&format!("{heading}: {}", names.join(", ")))?;
        }
    }
    Ok(())
}

fn list(trust: &Trust, as_json: bool) -> Result<()> {
    let mut keys: Vec<&TrustedKey> = trust.keys().collect();
    keys.sort_by_key(|key| &key.publisher);
    if as_json {
        let unsigned = if trust.forbids_unsigned { "forbid" } else { "allow" };
        return Ok(terminal::say_json(&json!({"keys": keys, "unsigned": unsigned}).to_string())?);
    } else if keys.is_empty() {
        say("No publisher is trusted; `witmoot trust add PUBLISHER PUBLIC_KEY` adds one.")?;
    }
    let row = |key: &&TrustedKey| {
        vec![key.publisher.clone(), key.key.clone(), if key.revoked { "revoked" } else { "trusted" }.into()]
    };
    terminal::say_table(&keys.iter().map(row).collect::<Vec<_>>())?;
    Ok(say(unsigned_rule(trust.forbids_unsigned))?)
}

fn unsigned_rule(forbidden: bool) -> &'static str {
    if forbidden { "Unsigned plugins are forbidden." } else { "Unsigned plugins need --allow-unsigned." }
}
