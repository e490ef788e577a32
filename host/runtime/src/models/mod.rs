//! Calls to the operator's model providers: their keys, their budgets and their record on the ledger.

mod call;
mod keys;
mod operator;
mod provider;
mod usage;
mod veil;

use std::num::{NonZeroU16, NonZeroU64};
use std::time::Duration;

use serde::Deserialize;
use witmoot_chat::{Client, Patience};

pub(crate) use self::call::{Asking, complete};
pub use self::operator::{Probe, ProviderListing, Providers};
pub use self::provider::Provider;
pub use self::usage::Tally;
use crate::limits::time_from_text;

/// `[models]` in the configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelSettings {
    /// `PROVIDER:MODEL`, for a plugin's question when the client offers no model of its own.
    pub default: Option<String>,
    pub at_once: NonZeroU16,
    pub retries: u8,
    #[serde(deserialize_with = "time_from_text")]
    pub longest_wait: Duration,
    #[serde(deserialize_with = "time_from_text")]
    pub connect_timeout: Duration,
    #[serde(deserialize_with = "time_from_text")]
    pub idle_timeout: Duration,
    /// These two are for all providers together.
    pub tokens_per_run: Option<NonZeroU64>,
    pub tokens_per_day: Option<NonZeroU64>,
}

pub(crate) struct Models {
    pub(crate) settings: ModelSettings,
    client: Client,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            default: None,
            at_once: const { NonZeroU16::new(3).unwrap() },
            retries: 4,
            longest_wait: Duration::from_secs(120),
            connect_timeout: Duration::from_secs(10),
            // A model on a processor may read a long prompt for minutes before its first token.
            idle_timeout: Duration::from_secs(300),
            tokens_per_run: None,
            tokens_per_day: None,
        }
    }
}

impl Models {
    pub(crate) fn new(settings: ModelSettings) -> Self {
        let patience = Patience {
            connect: settings.connect_timeout,
            idle: settings.idle_timeout,
            retries: settings.retries.into(),
            longest_wait: settings.longest_wait,
        };
        Self { client: Client::new(settings.at_once.get().into(), patience), settings }
    }
}
