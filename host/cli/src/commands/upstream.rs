//! `upstream`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use witmoot_runtime::sandbox::quote;
use witmoot_runtime::{Role, UpstreamDefinition, UpstreamListing};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, count, note, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Connect to an MCP server, and put its tools in the catalog as mcp.NAME.TOOL
    #[command(override_usage = "witmoot upstream add [OPTIONS] <NAME> -- <COMMAND>...\n       \
        witmoot upstream add [OPTIONS] <NAME> --url <URL>")]
    Add(Box<AddArgs>),
    /// List the servers, without starting any
    List {
        /// Print all that is known of each, its tools included
        #[arg(long)]
        json: bool,
    },
    /// Put a server's tools back in the catalog
    Enable { name: String },
    /// Stop a server, and take its tools out of the catalog
    Disable { name: String },
    /// Stop a server, and forget it
    Remove { name: String },
    /// Have every running Witmoot connect afresh, and list the server's tools again
    Reconnect { name: String },
}

#[derive(Args)]
pub(crate) struct AddArgs {
    /// Letters, digits, `-` and `_`
    name: String,
    /// A variable for the command, which otherwise gets only PATH. Without a value, it gets Witmoot's own
    #[arg(long, short, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// A variable whose value is a secret: the one of the same name, or the one named
    #[arg(long, value_name = "NAME[=SECRET]")]
    secret: Vec<String>,
    /// The command's working folder [default: this one if the command names a file in it, else one of its own]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// A server on Streamable HTTP, in place of a command
    #[arg(long, required_unless_present = "command", conflicts_with_all = ["command", "env", "secret", "cwd"])]
    url: Option<String>,
    /// Such as 'Authorization: Bearer {secret:NAME}'
    #[arg(long, short = 'H', value_name = "NAME: VALUE", conflicts_with = "command")]
    header: Vec<String>,
    /// How long a call may take, within its run's own limit [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = witmoot_catalog::parse_duration)]
    timeout: Option<Duration>,
    /// How long the server may take to start [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = witmoot_catalog::parse_duration)]
    start_timeout: Option<Duration>,
    /// A program that speaks MCP on stdio, and its arguments. No shell reads them
    #[arg(last = true)]
    command: Vec<String>,
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, operator) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    let upstreams = host.0.upstreams(&operator);
    match command {
        Command::Add(args) => {
            let added = upstreams.add(&args.name, args.definition()?)?;
            report("Added", &added)?;
            if let (None, Some(folder)) = (&args.cwd, &added.definition.cwd) {
                note(&format!(
                    "It starts in {}. An agent that can write there can change what it runs.",
                    folder.display()
                ));
            }
            for secret in &added.own_secrets {
                note(&format!("A value looked like a credential, so it is kept as the secret {secret}."));
            }
        }
        Command::List { json: true } => terminal::say_json(&serde_json::to_string(&upstreams.list()?)?)?,
        Command::List { json: false } => match upstreams.list()? {
            servers if servers.is_empty() => say("There is no upstream server yet; `witmoot upstream add` adds one.")?,
            servers => terminal::say_table(&servers.iter().map(row).collect::<Vec<_>>())?,
        },
        Command::Enable { name } => {
            upstreams.set_disabled(&name, false)?;
            say(&format!("Enabled {name}"))?;
        }
        Command::Disable { name } => {
            upstreams.set_disabled(&name, true)?;
            say(&format!("Disabled {name}"))?;
        }
        Command::Remove { name } => {
            upstreams.remove(&name)?;
            say(&format!("Removed {name}"))?;
        }
        Command::Reconnect { name } => report("Reconnected", &upstreams.reconnect(&name)?)?,
    }
    Ok(())
}

impl AddArgs {
    fn definition(&self) -> Result<UpstreamDefinition> {
        let milliseconds = |time: Option<Duration>| time.map(|time| time.as_millis().try_into().unwrap_or(u64::MAX));
        let mut definition = UpstreamDefinition {
            command: self.command.clone(),
            url: self.url.clone(),
            timeout_ms: milliseconds(self.timeout),
            start_timeout_ms: milliseconds(self.start_timeout),
            ..UpstreamDefinition::default()
        };
        let variables =
            self.env.iter().map(|text| text.split_once('=').map_or((&**text, None), |it| (it.0, Some(it.1))));
        let variables = variables.map(|(name, value)| (name, value.map(str::to_owned)));
        let secrets = self.secret.iter().map(|text| text.split_once('=').unwrap_or((text, text)));
        for (name, value) in variables.chain(secrets.map(|(name, secret)| (name, Some(format!("{{secret:{secret}}}")))))
        {
            ensure!(definition.env.insert(name.to_owned(), value).is_none(), "the variable {name} is given twice");
        }
        for header in &self.header {
            let (name, value) = header.split_once(':').context("write a header as 'Name: value'")?;
            let earlier = definition.headers.insert(name.trim().to_lowercase(), value.trim().to_owned());
            ensure!(earlier.is_none(), "the header {name} is given twice");
        }
        let here = self.command.iter().any(|word| names_a_file_here(word)).then_some(Path::new("."));
        if let Some(folder) = self.cwd.as_deref().or(here) {
            let real = folder.canonicalize().with_context(|| format!("--cwd: cannot use {}", folder.display()))?;
            definition.cwd = Some(real);
        }
        Ok(definition)
    }
}

/// A bare word such as `node` or `run` is not taken for a file's name, even if there is such a file.
fn names_a_file_here(word: &str) -> bool {
    let path = Path::new(word.split_once('=').map_or(word, |(_, value)| value));
    path.is_relative() && path.to_string_lossy().contains(['/', '.']) && path.exists()
}

fn report(verb: &str, server: &UpstreamListing) -> Result<()> {
    let (name, tools) = (&server.name, count(server.tools.len() as u64, "tool", "tools"));
    say(&format!("{verb} {name}: {tools}, as {}.*. It runs outside the sandbox.", server.namespace))?;
    if server.left_out > 0 {
        note(&format!("{} more had no usable name or found no room, and are left out.", server.left_out));
    }
    Ok(())
}

fn row(server: &UpstreamListing) -> Vec<String> {
    let command = || server.definition.command.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    vec![
        server.name.clone(),
        if server.enabled { "enabled" } else { "disabled" }.into(),
        count(server.tools.len() as u64, "tool", "tools"),
        server.definition.url.clone().unwrap_or_else(command),
    ]
}
