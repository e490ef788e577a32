//! `plugin grant`, `deny` and `ceiling`.

use anyhow::{Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use witmoot_catalog::{Access, Origins};
use witmoot_runtime::sandbox::Level;
use witmoot_runtime::{Choices, Grants, Plugins};

use super::manage::with_plugins;
use crate::site::Site;
use crate::terminal::say;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Let a plugin do something that its manifest asks for, or narrow it; with no option, show what it may do
    Grant {
        name: String,
        #[command(flatten)]
        rights: Rights,
        /// Narrow its files to these paths, such as /project/docs; may be repeated
        #[arg(long = "path", value_name = "PATH")]
        paths: Vec<String>,
        /// The highest level that it runs at: strict, relaxed or unrestricted
        #[arg(long, value_name = "LEVEL")]
        sandbox: Option<Level>,
        /// Forget every grant and denial of this plugin
        #[arg(long, conflicts_with_all = ["Rights", "paths", "sandbox"])]
        reset: bool,
    },
    /// Take something away from a plugin
    Deny {
        name: String,
        #[command(flatten)]
        rights: Rights,
    },
    /// Bound what any plugin may do, whatever it was granted; with no command, show the bounds
    Ceiling {
        #[command(subcommand)]
        change: Option<CeilingChange>,
    },
}

#[derive(Subcommand)]
pub(crate) enum CeilingChange {
    /// Forbid something to every plugin
    Deny(Rights),
    /// Let plugins be granted something again, or set the highest level
    Allow {
        #[command(flatten)]
        rights: Rights,
        /// The highest level that any plugin runs at
        #[arg(long, value_name = "LEVEL")]
        sandbox: Option<Level>,
    },
    /// Lift the ceiling
    Clear,
}

#[derive(Args)]
pub(crate) struct Rights {
    /// Reading files, or changing them too. Denying read-write leaves reading.
    #[arg(long, value_name = "ACCESS", num_args = 0..=1, default_missing_value = "read", ignore_case = true)]
    files: Option<FileAccess>,
    /// An origin, such as https://api.example.com, https://*.example.com or *; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    network: Vec<Origins>,
    /// Names that lead to private addresses, such as a company's own
    #[arg(long)]
    private_network: bool,
    /// A secret; may be repeated
    #[arg(long = "secret", value_name = "NAME")]
    secrets: Vec<String>,
    /// Running commands
    #[arg(long)]
    command: bool,
    /// Asking the caller's language model
    #[arg(long)]
    model: bool,
    /// Calling other plugins by name
    #[arg(long)]
    catalog: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FileAccess {
    Read,
    ReadWrite,
}

impl Rights {
    fn choices(self, allowed: bool) -> Choices {
        let if_named = |named: bool| named.then_some(allowed);
        let (read_files, write_files) = match (self.files, allowed) {
            (None, _) => (None, None),
            (Some(access), true) => (Some(true), Some(access == FileAccess::ReadWrite)),
            (Some(access), false) => (if_named(access == FileAccess::Read), Some(false)),
        };
        Choices {
            read_files,
            write_files,
            command: if_named(self.command),
            model: if_named(self.model),
            catalog: if_named(self.catalog),
            private_network: if_named(self.private_network),
            network: self.network.into_iter().map(|origins| (origins, allowed)).collect(),
            secrets: self.secrets.into_iter().map(|name| (name, allowed)).collect(),
            ..Choices::default()
        }
    }
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let something = |choices: Choices| {
        ensure!(!choices.is_empty(), "name what to change, such as --files or --network ORIGIN; --help lists all");
        Ok(choices)
    };
    with_plugins(site, |plugins| match command {
        Command::Grant { name, rights, paths, sandbox, reset } => {
            let choices = Choices { paths: (!paths.is_empty()).then_some(paths), sandbox, ..rights.choices(true) };
            if reset || !choices.is_empty() {
                plugins.choose(&name, (!reset).then_some(&choices))?;
            }
            show_grants(plugins, &name)
        }
        Command::Deny { name, rights } => {
            plugins.choose(&name, Some(&something(rights.choices(false))?))?;
            show_grants(plugins, &name)
        }
        Command::Ceiling { change } => {
            match change {
                Some(CeilingChange::Deny(rights)) => plugins.set_ceiling(Some(&something(rights.choices(false))?))?,
                Some(CeilingChange::Allow { rights, sandbox }) => {
                    plugins.set_ceiling(Some(&something(Choices { sandbox, ..rights.choices(true) })?))?;
                }
                Some(CeilingChange::Clear) => plugins.set_ceiling(None)?,
                None => {}
            }
            show_list("No plugin may:", "There is no ceiling.", forbidden(&plugins.ceiling()?))
        }
    })
}

fn show_grants(plugins: &Plugins, name: &str) -> Result<()> {
    let grants = plugins.grants(name)?;
    show_list(&format!("{name} may:"), &format!("{name} may reach nothing outside."), allowed(&grants))?;
    let ceiling = forbidden(&grants.ceiling);
    if ceiling.is_empty() { Ok(()) } else { show_list("The ceiling holds too. No plugin may:", "", ceiling) }
}

fn show_list(heading: &str, if_empty: &str, lines: Vec<String>) -> Result<()> {
    say(if lines.is_empty() { if_empty } else { heading })?;
    Ok(lines.iter().try_for_each(|line| say(&format!("  - {line}")))?)
}

fn allowed(grants: &Grants) -> Vec<String> {
    let paths = grants.paths.as_ref().map(|paths| format!(" in {}", paths.join(", "))).unwrap_or_default();
    let verb = |access| if access == Access::Read { "read" } else { "read and change" };
    let mut lines = Vec::new();
    lines.extend(
        grants.files.map(|access| format!("{} files{paths}, up to the level {}", verb(access), grants.sandbox)),
    );
    lines.extend(grants.command.then(|| "run commands".into()));
    lines.extend(grants.secrets.iter().map(|name| format!("use the secret {name}")));
    // Denials matter only after something that they take from.
    let rules = grants.network_rules().into_iter().skip_while(|(_, allowed)| !allowed);
    lines.extend(rules.map(|(origins, allowed)| match (&origins, allowed) {
        (Origins::Any, true) => {
            "reach the origins that its manifest names, and any public one if it asks for `*`".into()
        }
        (_, true) => format!("reach {origins}"),
        (_, false) => format!("but not reach {origins}"),
    }));
    lines.extend(grants.private_network.then(|| "follow names to private addresses".into()));
    lines.extend(grants.catalog.then(|| "call any operation that its caller may".into()));
    lines.extend(grants.model.then(|| "ask the caller's language model".into()));
    lines
}

fn forbidden(ceiling: &Choices) -> Vec<String> {
    let switches = [
        (ceiling.read_files, "read files"),
        (ceiling.write_files, "change files"),
        (ceiling.command, "run commands"),
        (ceiling.private_network, "follow names to private addresses"),
        (ceiling.catalog, "call other plugins by name"),
        (ceiling.model, "ask a language model"),
    ];
    let mut lines: Vec<String> =
        switches.iter().filter(|(on, _)| *on == Some(false)).map(|(_, what)| (*what).into()).collect();
    lines.extend(
        ceiling
            .sandbox
            .filter(|level| *level < Level::Unrestricted)
            .map(|level| format!("run above the level {level}")),
    );
    lines.extend(
        ceiling.secrets.iter().filter(|(_, allowed)| !**allowed).map(|(name, _)| format!("use the secret {name}")),
    );
    let rules = ceiling.network.iter().skip_while(|(_, allowed)| *allowed);
    lines.extend(rules.map(|(origins, allowed)| format!("{} {origins}", if *allowed { "except" } else { "reach" })));
    lines
}
