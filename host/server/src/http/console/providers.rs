//! The operator's model providers. A key goes in, and no route gives it back.

use std::num::NonZeroU64;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use witmoot_runtime::{Probe, Provider, ProviderListing};

use super::extract::{Operator, Sent};
use super::{Console, Problem};
use crate::http::Refusal;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    name: String,
    base_url: String,
    key: Option<String>,
    /// Without a new `key`, leaves it the one that it has.
    #[serde(default)]
    keep_key: bool,
    tokens_per_run: Option<NonZeroU64>,
    tokens_per_day: Option<NonZeroU64>,
    #[serde(default)]
    replace: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    /// To test one of its models, `PROVIDER:MODEL`.
    name: String,
}

pub(super) fn routes() -> Router<Console> {
    Router::new()
        .route("/api/providers", get(list).post(save))
        .route("/api/providers/test", post(test))
        .route("/api/providers/remove", post(remove))
}

async fn list(
    State(console): State<Console>,
    Operator(viewer): Operator,
) -> Result<Json<Vec<ProviderListing>>, Problem> {
    console.blocking(move |host| Ok(Json(host.providers(&viewer.caller).list()?))).await
}

async fn save(
    State(console): State<Console>,
    Operator(viewer): Operator,
    Sent(settings): Sent<Settings>,
) -> Result<Json<Value>, Problem> {
    let Settings { name, base_url, key, keep_key, tokens_per_run, tokens_per_day, replace } = settings;
    let saved = console.blocking(move |host| {
        let providers = host.providers(&viewer.caller);
        let known = providers.list()?.into_iter().map(|listing| listing.provider).find(|known| known.name == name);
        if known.is_some() && !replace {
            let reason = format!("there is a provider {name} already; change that one, or choose another name");
            return Err(Refusal::bad_request(reason).into());
        }
        let kept = known.filter(|known| keep_key && key.is_none() && known.key_secret.is_some());
        // Or a key could be had by sending it to a server of one's own.
        if kept.as_ref().is_some_and(|known| known.base_url != base_url.trim().trim_end_matches('/')) {
            return Err(Refusal::bad_request("a stored key is not sent to a new address; give the key again").into());
        }
        let key_secret = kept.and_then(|known| known.key_secret);
        let provider = Provider { name, base_url, key_secret, tokens_per_run, tokens_per_day };
        let warnings = providers.add_with_key(provider, key.as_deref().map(str::trim), replace)?;
        Ok(json!({ "warnings": warnings }))
    });
    saved.await.map(Json)
}

async fn test(
    State(console): State<Console>,
    Operator(viewer): Operator,
    Sent(Named { name }): Sent<Named>,
) -> Result<Json<Value>, Problem> {
    Ok(Json(match console.blocking(move |host| Ok(host.providers(&viewer.caller).test(&name)?)).await? {
        Probe::Models(models) => json!({ "models": models }),
        Probe::Reply { text, tokens, time } => {
            json!({ "text": text, "tokens": tokens, "durationMs": time.as_millis() })
        }
    }))
}

async fn remove(
    State(console): State<Console>,
    Operator(viewer): Operator,
    Sent(Named { name }): Sent<Named>,
) -> Result<Json<Value>, Problem> {
    console.blocking(move |host| Ok(host.providers(&viewer.caller).remove(&name)?)).await.map(|()| Json(json!({})))
}
