//! Whose token a request bears, and whether it needs one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use http::HeaderMap;
use http::header::AUTHORIZATION;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use witmoot_runtime::{Credential, Failure, Host, Presented, Standing};

use super::oidc::Provider;
use super::refusal::Refusal;
use super::rights::Rights;
use super::sign_in::SignInKey;

/// Anyone can make us look for a token, so look-ups get only so many threads and connections.
const MAX_LOOK_UPS: usize = 8;
const PATIENCE: Duration = Duration::from_secs(15);
const WARN_EVERY: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(500);

pub(super) struct Authority {
    host: Host,
    pub provider: Option<Provider>,
    sign_in_key: Option<SignInKey>,
    /// It never goes back, whatever becomes of the system store.
    needs_tokens: AtomicBool,
    look_ups: Arc<Semaphore>,
    warned_at: Mutex<Option<Instant>>,
}

impl Authority {
    pub(super) fn new(
        host: Host,
        provider: Option<Provider>,
        sign_in_key: Option<SignInKey>,
        needs_tokens: bool,
    ) -> Self {
        let look_ups = Arc::new(Semaphore::new(MAX_LOOK_UPS));
        Self { host, provider, sign_in_key, needs_tokens: needs_tokens.into(), look_ups, warned_at: Mutex::default() }
    }

    /// `None` while nobody needs a token.
    pub(super) async fn identify(&self, headers: &HeaderMap) -> Result<Option<Rights>, Refusal> {
        let (secret, needs_tokens) = (bearer(headers), self.needs_tokens.load(Ordering::Relaxed));
        if let Some(rights) = self.sign_in_key.as_ref().zip(secret).and_then(|(key, secret)| key.rights_of(secret)) {
            return Ok(Some(rights));
        } else if needs_tokens && secret.is_none() {
            return Err(Refusal::no_token());
        } else if !needs_tokens && self.host.surely_has_no_tokens() {
            return Ok(None);
        }
        let sought = secret.map(str::to_owned);
        let presented = self.ask(move |host| host.look_up_token(sought.as_deref())).await?;
        if !needs_tokens {
            if matches!(presented, Presented::NoTokensExist) {
                return Ok(None);
            }
            self.needs_tokens.store(true, Ordering::Relaxed);
        }
        match (presented, secret, &self.provider) {
            (Presented::Known(token), ..) => match token.standing() {
                Standing::Live => Ok(Some(token.into())),
                Standing::Expired => Err(expired()),
                Standing::Revoked => Err(revoked()),
            },
            (_, None, _) => Err(Refusal::no_token()),
            (_, Some(jwt), Some(provider)) => provider.verify(jwt, self.host.project_name()).await.map(Some),
            (_, Some(_), None) => Err(Refusal::invalid_token("the token is not one of this server's")),
        }
    }

    /// Resolves when a request that is under way must stop. Mere expiry lets it finish, as its client would only
    /// fetch a new token and run it again.
    pub(super) async fn revocation(&self, credential: Option<&Credential>) -> Refusal {
        let Some(credential) = credential else { return std::future::pending().await };
        loop {
            sleep(LOOK_EVERY).await;
            if matches!(self.is_revoked(credential).await, Ok(true)) {
                return revoked();
            }
        }
    }

    /// Resolves when a stream must end.
    pub(super) async fn lapse(&self, credential: Option<&Credential>) {
        loop {
            sleep(LOOK_EVERY).await;
            if !self.holds(credential).await {
                return;
            }
        }
    }

    /// Whether what let a request in would still do so. While the store cannot say, this waits.
    pub(super) async fn holds(&self, credential: Option<&Credential>) -> bool {
        loop {
            let has_lapsed = match credential {
                Some(credential) if credential.has_expired() => Ok(true),
                Some(credential) => self.is_revoked(credential).await,
                None => self.ask(|host| Ok(!matches!(host.look_up_token(None)?, Presented::NoTokensExist))).await,
            };
            match has_lapsed {
                Ok(has_lapsed) => return !has_lapsed,
                Err(_) => sleep(LOOK_EVERY).await,
            }
        }
    }

    async fn is_revoked(&self, credential: &Credential) -> Result<bool, Refusal> {
        let credential = credential.clone();
        self.ask(move |host| host.is_revoked(&credential)).await
    }

    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&Host) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Refusal> {
        let answer = timeout(PATIENCE, async {
            let (host, turn) = (self.host.clone(), self.look_ups.clone().acquire_owned().await);
            let answer = spawn_blocking(move || (question(&host), turn).0).await;
            answer.map_err(|crash| crash.to_string())?.map_err(|failure| failure.message)
        });
        let answer = answer.await.unwrap_or_else(|_| Err("cannot read the tokens: the store does not answer".into()));
        answer.map_err(|why| {
            // It may name files and hosts, which a stranger has no business with.
            let mut warned_at = self.warned_at.lock();
            if warned_at.is_none_or(|time| time.elapsed() > WARN_EVERY) {
                *warned_at = Some(Instant::now());
                tracing::warn!("{why}");
            }
            Refusal::unavailable("the store cannot be reached or read, so no token can be checked; try again shortly")
        })
    }
}

/// `None` for another scheme, and for more than one header, where a proxy might have gone by the other.
fn bearer(headers: &HeaderMap) -> Option<&str> {
    let mut values = headers.get_all(AUTHORIZATION).iter();
    let (Some(value), None) = (values.next(), values.next()) else { return None };
    let (scheme, secret) = value.to_str().ok()?.split_once(' ')?;
    Some(secret.trim()).filter(|secret| scheme.eq_ignore_ascii_case("bearer") && !secret.is_empty())
}

fn expired() -> Refusal {
    Refusal::invalid_token("the token has expired; ask the operator for another")
}

fn revoked() -> Refusal {
    Refusal::invalid_token("the token has been revoked; ask the operator for another")
}
