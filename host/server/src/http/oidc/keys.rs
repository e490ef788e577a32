//! The provider's public keys: found by discovery, kept for a while, and fetched again when it rotates them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;
use witmoot_outbound::is_loopback;

const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;
/// Anyone can send a token that names an unknown key, and must not make us flood the provider.
const PAUSE_AFTER_UNKNOWN_KEY: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// How long old keys outlast a provider that does not answer.
const GRACE: Duration = Duration::from_secs(60 * 60);

pub(super) struct Keys {
    issuer: String,
    lifetime: Duration,
    client: reqwest::Client,
    known: Mutex<Option<Arc<KeySet>>>,
    /// Held during a fetch.
    pauses: tokio::sync::Mutex<Pauses>,
}

#[derive(Default)]
struct Pauses {
    looked_for_unknown_key: Option<Instant>,
    failed: Option<Instant>,
}

struct KeySet {
    keys: Vec<Key>,
    fetched_at: Instant,
}

struct Key {
    id: Option<String>,
    /// The one algorithm that it is for, or null.
    algorithm: Value,
    public: DecodingKey,
}

impl Keys {
    /// Fetches nothing, so that the server starts while the provider is down.
    pub(super) fn new(issuer: &str, lifetime: Duration) -> Result<Self> {
        let is_local = is_loopback(&protected_url(issuer).context("[oidc] issuer")?);
        let client = witmoot_outbound::client(is_local).timeout(FETCH_TIMEOUT).build()?;
        Ok(Self { issuer: issuer.to_owned(), lifetime, client, known: Mutex::default(), pauses: Default::default() })
    }

    /// The keys that may have signed a token with this header. `None` if the provider cannot say.
    pub(super) async fn candidates(&self, header: &Header) -> Option<Vec<DecodingKey>> {
        let before = self.known.lock().clone();
        let is_fresh = before.as_ref().is_some_and(|set| set.fetched_at.elapsed() < self.lifetime);
        let found = self.usable(header).filter(|found| !found.is_empty());
        let mut pauses = match &found {
            Some(_) if is_fresh => return found,
            // Whoever has a key to go on with does not wait for another's fetch.
            Some(_) => match self.pauses.try_lock() {
                Ok(pauses) => pauses,
                Err(_) => return found,
            },
            None => self.pauses.lock().await,
        };
        let is_recent = |time: Option<Instant>, pause| time.is_some_and(|time| time.elapsed() < pause);
        let was_fetched_meanwhile =
            self.known.lock().as_ref().map(|set| set.fetched_at) != before.map(|set| set.fetched_at);
        let must_pause = is_recent(pauses.failed, PAUSE_AFTER_FAILURE)
            || (is_fresh && is_recent(pauses.looked_for_unknown_key, PAUSE_AFTER_UNKNOWN_KEY));
        if !was_fetched_meanwhile && !must_pause {
            if is_fresh {
                pauses.looked_for_unknown_key = Some(Instant::now());
            }
            match self.fetch().await {
                Ok(keys) => {
                    *self.known.lock() = Some(Arc::new(KeySet { keys, fetched_at: Instant::now() }));
                    pauses.failed = None;
                }
                Err(error) => {
                    tracing::warn!("cannot fetch the keys of {}: {error:#}", self.issuer);
                    pauses.failed = Some(Instant::now());
                }
            }
        }
        self.usable(header).filter(|found| !found.is_empty() || pauses.failed.is_none())
    }

    fn usable(&self, header: &Header) -> Option<Vec<DecodingKey>> {
        let set = self.known.lock().clone().filter(|set| set.fetched_at.elapsed() < self.lifetime + GRACE)?;
        let fits = |key: &&Key| {
            (header.kid.is_none() || key.id == header.kid)
                && key.public.family() == header.alg.family()
                && (key.algorithm.is_null() || key.algorithm == json!(header.alg))
        };
        Some(set.keys.iter().filter(fits).map(|key| key.public.clone()).collect())
    }

    async fn fetch(&self) -> Result<Vec<Key>> {
        #[derive(Deserialize)]
        struct Discovery {
            issuer: String,
            jwks_uri: String,
        }
        #[derive(Deserialize)]
        struct Published {
            keys: Vec<Value>,
        }
        let discovery = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
        let Discovery { issuer, jwks_uri } = self.get(&discovery).await.context(discovery)?;
        ensure!(issuer == self.issuer, "it calls itself {issuer:?}; `[oidc] issuer` must be exactly that");
        let Published { keys } = self.get(&jwks_uri).await.context(jwks_uri)?;
        Ok(keys.into_iter().filter_map(Key::read).collect())
    }

    async fn get<T: DeserializeOwned>(&self, url: &str) -> Result<T> {
        let mut response = self.client.get(protected_url(url)?).send().await?;
        ensure!(response.status().is_success(), "the answer is {}", response.status());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= MAX_DOCUMENT_BYTES, "the answer is larger than {MAX_DOCUMENT_BYTES} bytes");
        }
        Ok(serde_json::from_slice(&body)?)
    }
}

impl Key {
    /// `None` for a key of another kind or purpose, which does not spoil the rest.
    fn read(published: Value) -> Option<Self> {
        let is_for_signatures = published["use"].as_str().is_none_or(|purpose| purpose == "sig");
        let algorithm = published["alg"].clone();
        let jwk: Jwk = serde_json::from_value(published).ok().filter(|_| is_for_signatures)?;
        let public = DecodingKey::from_jwk(&jwk).ok()?;
        let is_usable = match public.family() {
            AlgorithmFamily::Hmac => false,
            // The library panics at a shorter one.
            AlgorithmFamily::Ed => public.try_get_as_bytes().is_ok_and(|bytes| bytes.len() == 32),
            _ => true,
        };
        is_usable.then_some(Self { id: jwk.common.key_id, algorithm, public })
    }
}

/// Whoever could change the keys on their way could be anyone.
fn protected_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).with_context(|| format!("{text:?} is not a URL such as https://login.example.com"))?;
    let is_protected = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    ensure!(is_protected, "{text:?} must start with https://, unless it is on loopback");
    Ok(url)
}
