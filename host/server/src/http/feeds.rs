//! A plugin's feed as server-sent events.

use std::convert::Infallible;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use witmoot_runtime::{Feed, FeedItem, FeedRequest, Host, Piece};

use super::refusal::Failed;
use super::{Refusal, Visitor};

#[derive(Deserialize)]
struct Window {
    after: Option<u32>,
}

/// Streams end when `closing` is cancelled, and their viewers come back to another server.
pub(super) fn routes(host: Host, closing: CancellationToken) -> Router {
    Router::new().route("/events/{plugin}/{*id}", get(follow)).with_state((host, closing))
}

async fn follow(
    State((host, closing)): State<(Host, CancellationToken)>,
    Visitor { caller, project, .. }: Visitor,
    Path((plugin, id)): Path<(String, String)>,
    Query(window): Query<Window>,
    headers: HeaderMap,
) -> Response {
    let last = headers.get("last-event-id").filter(|last| !last.is_empty());
    let after = match last.map(|last| last.to_str().ok()?.trim().parse().ok()) {
        Some(None) => return Refusal::bad_request("Last-Event-ID must be the number of an event").into_response(),
        last => last.flatten().or(window.after).unwrap_or(0),
    };
    let feed = match host.follow(FeedRequest { project, caller, plugin, id, after }).await {
        // This is how a browser is told not to connect again.
        Ok(feed) if feed.is_spent() => return StatusCode::NO_CONTENT.into_response(),
        Ok(feed) => feed,
        Err(failure) => return Failed(failure).into_response(),
    };
    let events = stream::unfold(Some(feed), async |feed: Option<Feed>| {
        let mut feed = feed?;
        Some(match feed.next().await {
            Some(Ok(item)) => (present(item), Some(feed)),
            Some(Err(failure)) => (event("failure", &Failed(failure).describe()), None),
            None => (event("end", &json!({})), None),
        })
    });
    let events = events.map(Ok::<_, Infallible>).take_until(closing.cancelled_owned());
    // The header keeps nginx from holding tokens back.
    ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
}

fn present(item: FeedItem) -> Event {
    match item {
        FeedItem::Recorded(recorded) => event(&recorded.kind, &json!(recorded)).id(recorded.number.to_string()),
        FeedItem::Live(Piece::Token(text)) => event("token", &json!({ "text": text })),
        FeedItem::Live(Piece::Reasoning(text)) => event("reasoning", &json!({ "text": text })),
        FeedItem::Live(Piece::Retry(cause)) => event("retry", &json!({ "text": cause })),
    }
}

/// A plugin chooses the name, and a line break in it would start another field.
fn event(name: &str, data: &Value) -> Event {
    Event::default().event(name.replace(char::is_control, " ")).data(data.to_string())
}
