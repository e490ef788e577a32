//! The operator's changes to the providers. Each method blocks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, anyhow, ensure};
use serde::Serialize;
use witmoot_chat::{BaseUrl, Listener, Message, Piece, Request, Speaker, Usage};
use witmoot_store::Draft;

use super::provider::PROVIDERS;
use super::{Provider, Tally, usage};
use crate::host::Shared;
use crate::plugin::system;
use crate::{Caller, Host};

const MAX_NAME_BYTES: usize = 64;
const PROBE_TOKENS: u32 = 16;

pub struct Providers<'a> {
    pub(super) host: &'a Arc<Shared>,
    pub(super) operator: &'a Caller,
}

#[derive(Serialize)]
pub struct ProviderListing {
    #[serde(flatten)]
    pub provider: Provider,
    /// In every project, since midnight in UTC.
    pub today: Tally,
}

/// What came of trying a provider.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Probe {
    Models(Vec<String>),
    Reply { text: String, tokens: u64, time: Duration },
}

struct Nobody;

impl Host {
    pub fn providers<'a>(&'a self, operator: &'a Caller) -> Providers<'a> {
        Providers { host: &self.0, operator }
    }
}

impl Providers<'_> {
    /// Returns what the operator should be warned of.
    pub fn add(&self, mut provider: Provider, may_replace: bool) -> Result<Vec<String>> {
        let (name, fits) = (provider.name.clone(), |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
        ensure!(
            (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(fits),
            "a provider's name takes 1 to {MAX_NAME_BYTES} letters, digits, `-`, `_` and `.`"
        );
        let (url, mut warnings) = (BaseUrl::parse(&provider.base_url).map_err(Error::msg)?, Vec::new());
        url.as_str().clone_into(&mut provider.base_url);
        if let Some(secret) = &provider.key_secret {
            // It is not quoted, as it may be the key itself.
            ensure!(
                self.host.home.secrets().names().contains(secret),
                "--key-secret takes the name of a secret that is set, and never the key itself; \
                 store the key with `witmoot secret set NAME` first"
            );
            warnings.extend(url.is_exposed().then(|| format!("the key of {name} will cross the network unencrypted")));
        }
        let summary = format!("Added the provider {name}, at {}", provider.base_url);
        let was_refused = self.host.stores.get(&self.host.home.system())?.transact(|transaction| {
            match transaction.read(|mut records| system::read_one::<Provider>(&mut records, &PROVIDERS, &name))? {
                Some(known) if known == provider => return Ok(false),
                Some(_) if !may_replace => return Ok(true),
                _ => transaction.put(&PROVIDERS, &name, &serde_json::json!(provider).to_string())?,
            }
            transaction.finish(Draft::command(self.operator.stamp(), "provider.add", summary.clone())).map(|()| false)
        })?;
        ensure!(!was_refused, "there is a provider {name} already, with other settings; pass --replace to change it");
        Ok(warnings)
    }

    pub fn list(&self) -> Result<Vec<ProviderListing>> {
        let used = usage::used_today(self.host)?;
        let listing = |provider: Provider| ProviderListing {
            today: used.get(&provider.name).copied().unwrap_or_default(),
            provider,
        };
        Ok(self.host.providers()?.into_iter().map(listing).collect())
    }

    /// Its secret stays.
    pub fn remove(&self, name: &str) -> Result<()> {
        let removed = self.host.provider(name)?;
        self.host.stores.get(&self.host.home.system())?.transact(|transaction| {
            let draft =
                Draft::command(self.operator.stamp(), "provider.remove", format!("Removed the provider {name}"));
            if transaction.delete(&PROVIDERS, name)? { transaction.finish(draft) } else { Ok(()) }
        })?;
        self.drop_spare_key(name, removed.key_secret)
    }

    /// Asks `PROVIDER` for its models, or `PROVIDER:MODEL` for a few tokens, which no budget counts. It tries once.
    pub fn test(&self, subject: &str) -> Result<Probe> {
        let (name, model) = subject.split_once(':').map_or((subject, None), |(name, model)| (name, Some(model)));
        let (provider, client, began) = (self.host.provider(name)?, &self.host.models.client, Instant::now());
        let (endpoint, veil) = provider.endpoint(self.host)?;
        let probe = self.host.threads.block_on(async {
            let Some(model) = model.map(str::to_owned) else {
                let models = client.models(&endpoint).await?;
                return Ok(Probe::Models(models.into_iter().map(|model| veil.mask(model)).collect()));
            };
            let messages = vec![Message::new(Speaker::User, "Say hello.".into())];
            let request = Request { model, messages, max_tokens: Some(PROBE_TOKENS), ..Request::default() };
            let reply = client.complete(client.turn().await, &endpoint, &request, began, &mut Nobody).await?;
            Ok(Probe::Reply { text: veil.mask(reply.content), tokens: reply.usage.total(), time: began.elapsed() })
        });
        probe.map_err(|error| anyhow!(provider.failure(error, &veil)))
    }
}

impl Listener for Nobody {
    fn hear(&mut self, _: Piece) {}

    fn count(&mut self, _: Usage) {}
}
