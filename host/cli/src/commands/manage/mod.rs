//! The operator's commands for installed plugins.

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use serde_json::json;
use witmoot_catalog::{Description, NetworkRule};
use witmoot_runtime::{Listing, Plugins, Role};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Install a plugin file, or replace the version that is installed
    Install {
        source: String,
        /// Accept a plugin that nobody has signed
        #[arg(long)]
        allow_unsigned: bool,
        /// Approve its permissions without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// List the built-in and installed plugins
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Remove a plugin; its records stay in the projects' stores
    Remove { name: String },
    /// Give one of a plugin's settings a value, or with no value its default
    Set { name: String, setting: String, value: Option<String> },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, operator) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    manage(&host.0.plugins(&operator), command)
}

fn manage(plugins: &Plugins, command: Command) -> Result<()> {
    match command {
        Command::Install { source, allow_unsigned, yes } => {
            let bytes = super::distribute::fetch(&source)?;
            let candidate = plugins.examine(bytes).with_context(|| format!("cannot install {source}"))?;
            let manifest = &candidate.description.manifest;
            ensure!(allow_unsigned, "`{}` is not signed; pass --allow-unsigned if you trust its source", manifest.name);
            say(&format!("{} {}: {}", manifest.name, manifest.version, manifest.description))?;
            say(&format!("It may:\n{}", permissions(&candidate.description).join("\n")))?;
            terminal::confirm(&format!("Install {} with these permissions?", manifest.name), yes)?;
            plugins.install(&candidate)?;
            say(&format!("Installed {} {}", manifest.name, manifest.version))?;
        }
        Command::List { json: true } => {
            terminal::say_json(&plugins.list()?.iter().map(describe).collect::<serde_json::Value>().to_string())?
        }
        Command::List { json: false } => terminal::say_table(&plugins.list()?.iter().map(row).collect::<Vec<_>>())?,
        Command::Remove { name } => {
            plugins.remove(&name)?;
            say(&format!("Removed {name}"))?;
        }
        Command::Set { name, setting, value } => {
            plugins.set(&name, &setting, value.as_deref())?;
            say(&format!("Set {setting} of {name} to {}", value.as_deref().unwrap_or("its default")))?;
        }
    }
    Ok(())
}

fn permissions(plugin: &Description) -> Vec<String> {
    let manifest = &plugin.manifest;
    let network = manifest.permissions.network.iter().map(|rule| match rule {
        NetworkRule::Origin(origin) => format!("reach {origin}"),
        NetworkRule::Setting(name) => {
            let default = manifest.settings[name].default.as_deref().unwrap_or("none");
            format!("reach the address in its setting {name} (by default {default})")
        }
    });
    let mut lines: Vec<String> = network.collect();
    lines.extend(plugin.imports.iter().map(|import| format!("call {}", import.interface)));
    lines.extend(manifest.permissions.catalog.then(|| "call any operation that its caller may".into()));
    lines.extend(manifest.permissions.model.then(|| "ask the caller's language model".into()));
    lines.extend((!manifest.collections.is_empty()).then(|| "keep records of its own".into()));
    lines.extend(lines.is_empty().then(|| "only compute".into()));
    lines.iter().map(|line| format!("  - {line}")).collect()
}

fn row(listing: &Listing) -> Vec<String> {
    let (version, about) = match &listing.description {
        Ok(plugin) => (plugin.manifest.version.to_string(), plugin.manifest.description.clone()),
        Err(why) => (String::new(), format!("cannot run: {why}")),
    };
    vec![listing.name.clone(), version, if listing.built_in { "built in" } else { "unsigned" }.into(), about]
}

fn describe(listing: &Listing) -> serde_json::Value {
    let manifest = listing.description.as_ref().ok().map(|plugin| &plugin.manifest);
    json!({
        "name": listing.name,
        "version": manifest.map(|manifest| &manifest.version),
        "description": manifest.map(|manifest| &manifest.description),
        "builtIn": listing.built_in,
        "digest": listing.digest,
        "permissions": manifest.map(|manifest| &manifest.permissions),
        "settings": listing.settings,
        "error": listing.description.as_ref().err(),
    })
}
