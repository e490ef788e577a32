//! The tokens that have been used, and the budgets that they are held to.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use witmoot_chat::Usage;
use witmoot_store::{self as store, Collection, Records, Transaction};

use super::Provider;
use crate::Failure;
use crate::failure::code;
use crate::host::Shared;
use crate::plugin::system;
use crate::run::Run;

/// In the project's store, by `PLUGIN/BUDGET`.
static RUNS: LazyLock<Collection> = LazyLock::new(|| system::collection("tokens-by-run", &["providers"]));
/// In the home's store of usage, by the date in UTC.
static DAYS: LazyLock<Collection> = LazyLock::new(|| system::collection("tokens-by-day", &["providers"]));

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub calls: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

#[derive(Default, Deserialize, Serialize)]
struct Sheet {
    /// A list, so that redaction can keep it whole whatever the names.
    providers: Vec<(String, Tally)>,
}

impl Tally {
    pub fn tokens(self) -> u64 {
        self.prompt_tokens.saturating_add(self.completion_tokens)
    }
}

impl Sheet {
    fn read(mut records: Records, collection: &Collection, key: &str) -> store::Result<BTreeMap<String, Tally>> {
        let sheet: Option<Self> = system::read_one(&mut records, collection, key)?;
        Ok(sheet.unwrap_or_default().providers.into_iter().collect())
    }

    fn add(into: &mut Transaction, collection: &Collection, key: &str, name: &str, usage: Usage) -> store::Result<()> {
        let mut tallies = into.read(|records| Self::read(records, collection, key))?;
        let tally = tallies.entry(name.to_owned()).or_default();
        let usage = usage.plus(Usage { prompt: tally.prompt_tokens, completion: tally.completion_tokens });
        *tally = Tally { calls: tally.calls + 1, prompt_tokens: usage.prompt, completion_tokens: usage.completion };
        into.put(collection, key, &serde_json::json!(Self { providers: tallies.into_iter().collect() }).to_string())
    }
}

/// A call is let through while something is left, so a budget can be overrun by the calls under way.
pub(super) fn check_budgets(run: &Run, provider: &Provider, budget: &str) -> Result<(), Failure> {
    let settings = &run.host.models.settings;
    let for_run = [settings.tokens_per_run, provider.tokens_per_run];
    if for_run.iter().any(Option::is_some) {
        let read = |transaction: &mut Transaction| transaction.read(|records| Sheet::read(records, &RUNS, budget));
        check(&run.store()?.transact(read)?, provider, for_run, "run")?;
    }
    let for_day = [settings.tokens_per_day, provider.tokens_per_day];
    if for_day.iter().any(Option::is_some) {
        // A transaction sees the counts that are still on their way to the disk.
        let read = |transaction: &mut Transaction| transaction.read(|records| Sheet::read(records, &DAYS, &today()));
        check(&run.host.stores.get(&run.host.home.usage())?.transact(read)?, provider, for_day, "day")?;
    }
    Ok(())
}

fn check(
    tallies: &BTreeMap<String, Tally>,
    provider: &Provider,
    [for_all, for_own]: [Option<NonZeroU64>; 2],
    span: &str,
) -> Result<(), Failure> {
    let all = tallies.values().map(|tally| tally.tokens()).fold(0, u64::saturating_add);
    let own = tallies.get(&provider.name).map_or(0, |tally| tally.tokens());
    let (spent, most, setting) = match (for_all, for_own) {
        (Some(most), _) if all >= most.get() => (all, most, format!("`tokens-per-{span}` under [models]")),
        (_, Some(most)) if own >= most.get() => {
            (own, most, format!("--tokens-per-{span} of the provider `{}`", provider.name))
        }
        _ => return Ok(()),
    };
    let otherwise = if span == "day" { "wait for midnight in UTC" } else { "start another run" };
    let message = format!(
        "the {span}'s budget of {most} tokens is spent ({spent} used); {otherwise}, or have the operator raise {setting}"
    );
    Err(Failure::new(code::BUDGET, message))
}

pub(super) fn add_to_run(into: &mut Transaction, budget: &str, provider: &str, usage: Usage) -> store::Result<()> {
    Sheet::add(into, &RUNS, budget, provider, usage)
}

/// It does not wait for the disk, which the count reaches within milliseconds.
pub(super) fn add_to_day(run: &Arc<Run>, provider: &str, usage: Usage) -> store::Result<()> {
    let summary = format!("{provider}: {} tokens in the project {}", usage.total(), run.project.name);
    let draft = store::Draft::command(run.caller.stamp(), "usage", summary);
    let store = run.host.stores.get(&run.host.home.usage())?;
    crate::effect::write_soon(&store, |transaction| {
        Sheet::add(transaction, &DAYS, &today(), provider, usage)?;
        transaction.finish(draft.clone())
    })
    .map(drop)
}

pub(super) fn used_today(host: &Shared) -> store::Result<BTreeMap<String, Tally>> {
    let Some(store) = host.stores.existing(&host.home.usage())? else { return Ok(BTreeMap::new()) };
    Sheet::read(store.snapshot()?.records(), &DAYS, &today())
}

fn today() -> String {
    jiff::Timestamp::now().strftime("%F").to_string()
}
