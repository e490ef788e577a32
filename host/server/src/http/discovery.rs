//! How a client without a token finds out where to get one: RFC 9728's metadata, and the challenge that points to it.

use std::sync::Arc;

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use http::header::HOST;
use http::{HeaderMap, StatusCode};

use super::door::Door;
use super::refusal::Refusal;

/// The challenge for a request that was let in, and then stopped.
pub(super) const REVOKED: &str = r#"Bearer realm="witmoot", error="invalid_token""#;

pub(super) fn routes(door: Arc<Door>) -> Router {
    let of = |path: &'static str| {
        get(move |door: State<Arc<Door>>, headers: HeaderMap| async move { metadata(&door, &headers, path) })
    };
    Router::new()
        .route("/.well-known/oauth-protected-resource", of(""))
        .route("/.well-known/oauth-protected-resource/mcp", of("/mcp"))
        .route("/.well-known/{*other}", any(async || not_found()))
        .with_state(door)
}

pub(super) fn challenge(door: &Door, headers: &HeaderMap, refusal: &Refusal) -> String {
    let mut challenge = String::from(r#"Bearer realm="witmoot""#);
    if refusal.code == Refusal::INVALID_TOKEN {
        challenge += &format!(r#", error="{}""#, refusal.code);
    }
    if let Some(provider) = &door.authority.provider {
        let base = base_url(door, headers);
        challenge += &format!(r#", resource_metadata="{base}/.well-known/oauth-protected-resource/mcp""#);
        if !provider.scopes().is_empty() {
            challenge += &format!(r#", scope="{}""#, provider.scopes().join(" "));
        }
    }
    challenge
}

fn metadata(door: &Door, headers: &HeaderMap, path: &str) -> Response {
    let Some(provider) = &door.authority.provider else { return not_found() };
    Json(provider.metadata(&(base_url(door, headers) + path))).into_response()
}

/// Anything else under /.well-known makes some clients start OAuth, though they have a token.
fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "Not found.\n").into_response()
}

/// With no slash at its end. The guard has checked `Host`.
fn base_url(door: &Door, headers: &HeaderMap) -> String {
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let public = door.public_url.as_ref().map(|url| url.as_str().trim_end_matches('/').trim_end_matches("/mcp"));
    public.map_or_else(|| format!("{}://{host}", door.scheme), str::to_owned)
}
