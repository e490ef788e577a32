//! `provider`.

use std::num::NonZeroU64;

use anyhow::Result;
use clap::Subcommand;
use witmoot_runtime::{Probe, Provider, ProviderListing, Role};

use crate::site::{RunArgs, Site};
use crate::terminal::{self, count, say};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add a server of OpenAI-compatible Chat Completions, whose models are then NAME:MODEL
    Add {
        name: String,
        /// Such as https://api.openai.com/v1 or http://localhost:11434/v1
        #[arg(long, value_name = "URL")]
        base_url: String,
        /// The name of the secret that holds its key; see `witmoot secret set`
        #[arg(long, value_name = "SECRET")]
        key_secret: Option<String>,
        /// The most of its tokens that one run may use [default: no limit]
        #[arg(long, value_name = "COUNT")]
        tokens_per_run: Option<NonZeroU64>,
        /// The most of its tokens that all projects may use in a day (UTC) [default: no limit]
        #[arg(long, value_name = "COUNT")]
        tokens_per_day: Option<NonZeroU64>,
        /// Replace a provider of this name
        #[arg(long)]
        replace: bool,
    },
    /// List the providers, with their budgets and today's use
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Ask a provider for its models, or one of them for a short reply
    Test {
        #[arg(value_name = "NAME[:MODEL]")]
        subject: String,
    },
    /// Remove a provider; its secret stays
    Remove { name: String },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, operator) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    let providers = host.0.providers(&operator);
    match command {
        Command::Add { name, base_url, key_secret, tokens_per_run, tokens_per_day, replace } => {
            let provider = Provider { name: name.clone(), base_url, key_secret, tokens_per_run, tokens_per_day };
            providers.add(provider, replace)?.iter().for_each(|warning| terminal::note(&format!("warning: {warning}")));
            say(&format!("Added {name}; `witmoot provider test {name}` lists its models"))
        }
        Command::List { json: true } => terminal::say_json(&serde_json::to_string(&providers.list()?)?),
        Command::List { json: false } => match providers.list()?.iter().map(row).collect::<Vec<_>>() {
            rows if rows.is_empty() => {
                say("There is no provider yet; `witmoot provider add NAME --base-url URL` adds one.")
            }
            rows => terminal::say_table(&rows),
        },
        Command::Test { subject } => say(&match providers.test(&subject)? {
            Probe::Models(models) => {
                let names: String = models.iter().map(|model| format!("\n{subject}:{model}")).collect();
                format!("{subject} answers, and offers {}{names}", count(models.len() as u64, "model", "models"))
            }
            Probe::Reply { text, tokens, time } => {
                format!("{subject} answered in {} ms, for {tokens} tokens: {}", time.as_millis(), text.trim())
            }
        }),
        Command::Remove { name } => {
            providers.remove(&name)?;
            say(&format!("Removed {name}"))
        }
    }?;
    Ok(())
}

fn row(ProviderListing { provider, today }: &ProviderListing) -> Vec<String> {
    let of_budget = provider.tokens_per_day.map(|most| format!(" of {most}")).unwrap_or_default();
    vec![
        provider.name.clone(),
        provider.base_url.clone(),
        provider.key_secret.as_ref().map_or_else(|| "no key".into(), |secret| format!("key in {secret}")),
        format!("today {}{of_budget} tokens in {}", today.tokens(), count(today.calls, "call", "calls")),
        provider.tokens_per_run.map(|most| format!("at most {most} a run")).unwrap_or_default(),
    ]
}
