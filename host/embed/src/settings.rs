//! `[embed]` in `config.toml`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use url::Url;

/// Batches of short texts gain little from more, and the machine has other work.
const MAX_DEFAULT_THREADS: usize = 8;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The endpoint's model. With no endpoint, a pulled one, whatever `model use` says.
    pub model: Option<String>,
    /// Where pulled models are kept. A relative path starts at the home.
    pub(crate) dir: Option<PathBuf>,
    threads: Option<NonZeroUsize>,
    pub(crate) query_prefix: String,
    pub(crate) document_prefix: String,
    pub url: Option<String>,
    key_secret: Option<String>,
    dimensions: Option<NonZeroUsize>,
    batch: Option<NonZeroUsize>,
    max_bytes: Option<NonZeroUsize>,
    timeout: Option<String>,
}

/// The settings of an endpoint, checked.
#[derive(Clone)]
pub(crate) struct Remote {
    pub(crate) url: Url,
    pub(crate) model: String,
    pub(crate) key_secret: Option<String>,
    pub(crate) dimensions: Option<usize>,
    pub(crate) batch: usize,
    pub(crate) max_bytes: usize,
    pub(crate) timeout: Duration,
}

impl Settings {
    pub(crate) fn threads(&self) -> usize {
        let by_default =
            || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_DEFAULT_THREADS));
        self.threads.map_or_else(by_default, |threads| threads.get().min(256))
    }

    pub(crate) fn remote(&self) -> Result<Option<Remote>, String> {
        let Some(url) = &self.url else {
            let is_idle = self.key_secret.is_some()
                || self.timeout.is_some()
                || self.dimensions.or(self.batch).or(self.max_bytes).is_some();
            return match is_idle {
                true => Err(
                    "`key-secret`, `dimensions`, `batch`, `max-bytes` and `timeout` are for an endpoint; set `url` too"
                        .into(),
                ),
                false => Ok(None),
            };
        };
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("`url` is not a web address; write it like https://api.openai.com/v1")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("`url` has a user name or password in it; name a secret in `key-secret` instead".into());
        }
        url.set_path(&format!("{}/embeddings", url.path().trim_end_matches('/').trim_end_matches("/embeddings")));
        if let Some(name) = &self.key_secret {
            // The message leaves the value out, since the likely slip is to put the key itself here.
            witmoot_catalog::check_secret_name(name).map_err(
                |_| "`key-secret` takes the name of a secret, such as OPENAI_API_KEY; see `witmoot secret set`",
            )?;
        }
        let timeout = witmoot_catalog::parse_duration(self.timeout.as_deref().unwrap_or("60s")).ok();
        let timeout = timeout.filter(|timeout| !timeout.is_zero() && timeout.as_secs() <= 3_600);
        Ok(Some(Remote {
            url,
            model: self.model.clone().ok_or("`url` needs `model` too, such as text-embedding-3-small")?,
            key_secret: self.key_secret.clone(),
            dimensions: self.dimensions.map(NonZeroUsize::get),
            batch: self.batch.map_or(32, NonZeroUsize::get),
            // A token is at least a byte, and OpenAI's models take 8,192.
            max_bytes: self.max_bytes.map_or(8_000, NonZeroUsize::get),
            timeout: timeout.ok_or("`timeout` is not a length of time up to an hour; write it like 30s")?,
        }))
    }
}
