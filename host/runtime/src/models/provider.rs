//! A provider as the system store has it.

use std::num::NonZeroU64;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use witmoot_chat::{BaseUrl, Endpoint, Error};
use witmoot_store::Collection;

use super::veil::Veil;
use crate::Failure;
use crate::failure::{code, excerpt};
use crate::host::Shared;
use crate::plugin::system;

const MAX_CAUSE_CHARS: usize = 600;

pub(super) static PROVIDERS: LazyLock<Collection> = LazyLock::new(|| {
    system::collection("providers", &["name", "baseUrl", "keySecret", "tokensPerRun", "tokensPerDay"])
});

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Provider {
    pub name: String,
    pub base_url: String,
    /// The name of a secret, never the key itself.
    pub key_secret: Option<String>,
    pub tokens_per_run: Option<NonZeroU64>,
    pub tokens_per_day: Option<NonZeroU64>,
}

impl Shared {
    /// By name.
    pub(crate) fn providers(&self) -> Result<Vec<Provider>, Failure> {
        let Some(system) = self.stores.existing(&self.home.system())? else { return Ok(Vec::new()) };
        Ok(system::read_all(&mut system.snapshot()?.records(), &PROVIDERS)?)
    }

    pub(super) fn provider(&self, name: &str) -> Result<Provider, Failure> {
        let mut providers = self.providers()?;
        if let Some(position) = providers.iter().position(|provider| provider.name == name) {
            return Ok(providers.swap_remove(position));
        }
        let advice = match providers.iter().map(|provider| &*provider.name).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => "the operator adds one with `witmoot provider add NAME --base-url URL`".into(),
            names => format!("the providers are {names}"),
        };
        Err(Failure::new(code::MODEL_UNAVAILABLE, format!("there is no provider {:?}; {advice}", excerpt(name, 64))))
    }
}

impl Provider {
    /// The key is read for each call, so that a new one takes effect at once.
    pub(super) fn endpoint(&self, host: &Shared) -> Result<(Endpoint, Veil), Failure> {
        let open = || {
            let key = self.key_secret.as_ref().map(|name| host.home.secrets().get(name)).transpose()?;
            let key = key.as_deref().map(str::trim);
            Ok((Endpoint::new(BaseUrl::parse(&self.base_url)?, key)?, Veil::over(key)))
        };
        open().map_err(|why: String| {
            Failure::new(code::MODEL_UNAVAILABLE, format!("the provider `{}` cannot be used: {why}", self.name))
        })
    }

    pub(super) fn failure(&self, error: Error, veil: &Veil) -> Failure {
        let code = if matches!(error, Error::TooLong(_)) { code::CONTEXT_LENGTH } else { code::MODEL_FAILED };
        Failure::new(code, self.blame(error.to_string(), veil))
    }

    /// Masked before it is cut, or half of a key could stay.
    pub(super) fn blame(&self, cause: String, veil: &Veil) -> String {
        format!("the provider `{}` {}", self.name, excerpt(&veil.mask(cause), MAX_CAUSE_CHARS))
    }
}
