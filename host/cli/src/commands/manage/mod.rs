//! The commands that sign, install and look after plugins.

mod approve;
mod show;
mod sign;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Subcommand;
use witmoot_runtime::{Plugins, Role};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Sign a plugin file or a compiled script
    Sign {
        file: PathBuf,
        /// One of your keys [default: the secret key in WITMOOT_SIGNING_KEY]
        #[arg(long, value_name = "NAME")]
        key: Option<String>,
        /// [default: the file itself]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Install a plugin, or replace the version that is installed
    Install {
        /// A file, https://HOST/PATH[#sha256=DIGEST] or oci://HOST/REPOSITORY[:TAG|@sha256:DIGEST]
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
    /// Show who signed a plugin or a file, what it asks for and what it offers
    Inspect {
        /// An installed plugin's name, or any source that `install` takes
        #[arg(value_name = "NAME|SOURCE")]
        subject: String,
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Return to the version that the installed one replaced
    Rollback {
        name: String,
        /// Approve what it asks for beyond the installed one, without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// Remove a plugin; its records stay in the projects' stores, and its name stays its publisher's
    Remove { name: String },
    /// Let another publisher have a removed plugin's name, and with it the records
    Release {
        name: String,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Turn a plugin off, a built-in one too
    Disable { name: String },
    /// Turn a disabled plugin on again
    Enable { name: String },
    /// Give one of a plugin's settings a value, or with no value its default
    Set { name: String, setting: String, value: Option<String> },
}

/// What the operator has agreed to beforehand.
#[derive(Clone, Copy)]
pub(super) struct Consent {
    pub(super) allow_unsigned: bool,
    pub(super) yes: bool,
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let done = match command {
        Command::Sign { file, key, output } => return sign::sign(site, &file, key.as_deref(), output.as_deref()),
        Command::Install { source, allow_unsigned, yes } => {
            return install(site, super::distribute::fetch(&source)?, Consent { allow_unsigned, yes });
        }
        Command::List { json } => return with_plugins(site, |plugins| show::list(plugins, json)),
        Command::Inspect { subject, json } if subject.contains(['.', '/', '\\', ':']) || subject == "-" => {
            let bytes = super::distribute::fetch(&subject)?;
            return with_plugins(site, |plugins| show::file(plugins, &bytes, json));
        }
        Command::Inspect { subject, json } => return with_plugins(site, |p| show::installed(p, &subject, json)),
        Command::Rollback { name, yes } => {
            return with_plugins(site, |plugins| {
                let previous = plugins.examine_previous(&name).with_context(|| format!("cannot roll back {name}"))?;
                approve::install(plugins, &previous, yes, "Rolled back to")
            });
        }
        Command::Remove { name } => with_plugins(site, |p| p.remove(&name)).map(|()| format!("Removed {name}")),
        Command::Release { name, yes } => {
            let confirm = |publisher: &str| {
                terminal::confirm(
                    &format!("Let any publisher have the name {name}, and the records that {publisher}'s plugin kept?"),
                    yes,
                )
            };
            with_plugins(site, |p| p.release(&name, confirm)).map(|()| format!("Released the name {name}"))
        }
        Command::Disable { name } => {
            with_plugins(site, |p| p.set_disabled(&name, true)).map(|()| format!("Disabled {name}"))
        }
        Command::Enable { name } => with_plugins(site, |plugins| {
            plugins.set_disabled(&name, false)?;
            let still = plugins.get(&name)?.halt.map(|halt| format!(", but it still cannot run: {halt}"));
            Ok(format!("Enabled {name}{}", still.unwrap_or_default()))
        }),
        Command::Set { name, setting, value } => with_plugins(site, |p| p.set(&name, &setting, value.as_deref()))
            .map(|()| format!("Set {setting} of {name} to {}", value.as_deref().unwrap_or("its default"))),
    };
    Ok(say(&done?)?)
}

/// Checks a package, asks for approval if it needs any, and installs it.
pub(super) fn install(site: &Site, bytes: Vec<u8>, consent: Consent) -> Result<()> {
    with_plugins(site, |plugins| {
        let candidate = plugins.examine(bytes, consent.allow_unsigned).context("cannot install the plugin")?;
        approve::install(plugins, &candidate, consent.yes, "Installed")
    })
}

pub(super) fn with_plugins<T>(site: &Site, work: impl FnOnce(&Plugins) -> Result<T>) -> Result<T> {
    let (host, operator) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    work(&host.0.plugins(&operator))
}
