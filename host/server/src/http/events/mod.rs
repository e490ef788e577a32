//! `GET /events`: a project's ledger as server-sent events. An entry's number is its event's id, so the ledger is the
//! only buffer, and any host can resume a stream that another began.

mod lookout;
mod reader;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Query, State};
use axum::response::sse::{KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::StreamExt;
use http::{HeaderMap, Uri};
use serde::Deserialize;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;
use witmoot_runtime::{Host, Position};
use witmoot_telemetry::metrics;

use self::lookout::Lookouts;
use self::reader::Reader;
pub(super) use self::reader::shown_to;
use super::Visitor;
use super::refusal::Refusal;

const MAX_STREAMS: usize = 256;
/// Well within the minute after which proxies give up on a silent connection.
const HEARTBEAT: Duration = Duration::from_secs(10);
const BUFFERED_EVENTS: usize = 16;

struct Events {
    host: Host,
    lookouts: Arc<Lookouts>,
    room: Arc<Semaphore>,
    draining: CancellationToken,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    after: Option<String>,
    /// The visitor has it already.
    #[serde(rename = "project")]
    _project: Option<String>,
}

/// Streams end when the server begins to drain, so that their clients move to another.
pub(super) fn routes(host: Host, draining: CancellationToken) -> Router {
    let events = Events { host, lookouts: Arc::default(), room: Arc::new(Semaphore::new(MAX_STREAMS)), draining };
    Router::new().route("/events", get(follow)).with_state(Arc::new(events))
}

async fn follow(
    State(events): State<Arc<Events>>,
    visitor: Visitor,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let resumed = resumed_after(&uri, &headers).map_err(Refusal::bad_request)?;
    let ledger = events.host.ledger(visitor.project.as_deref()).map_err(Refusal::bad_request)?;
    let room = events.room.clone().try_acquire_owned().map_err(|_| {
        Refusal::unavailable(format!("{MAX_STREAMS} clients are following /events, which is the most; try again later"))
    })?;
    let end = events.lookouts.read(&ledger, |ledger| ledger.end()).await.map_err(Refusal::unavailable)?;

    let (sender, mut receiver) = mpsc::channel(BUFFERED_EVENTS);
    let reader = Reader {
        news: events.lookouts.subscribe(&ledger, &end),
        lookouts: events.lookouts.clone(),
        position: resumed.filter(|seq| *seq != end.seq).map_or(end, |seq| Position { seq, hash: None }),
        caller: visitor.caller,
        ledger,
        sender,
    };
    let counted = metrics::get().map(|metrics| metrics.event_stream());
    tokio::spawn(events.draining.clone().run_until_cancelled_owned(async move {
        let _held = (room, counted);
        reader.follow(resumed.is_some()).await;
    }));
    let stream = futures::stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok::<_, Infallible>);
    // The header keeps nginx from holding events back.
    Ok(([("x-accel-buffering", "no")], Sse::new(stream).keep_alive(KeepAlive::new().interval(HEARTBEAT)))
        .into_response())
}

/// A browser reconnects to the same URL, so the header is the later word.
fn resumed_after(uri: &Uri, headers: &HeaderMap) -> Result<Option<u64>, String> {
    let Query(Parameters { after, .. }) = Query::try_from_uri(uri)
        .map_err(|error| format!("/events takes only `?project=NAME` and `?after=NUMBER`: {}", error.body_text()))?;
    let header = headers.get("last-event-id").filter(|id| !id.is_empty());
    let (name, text) = match header {
        Some(id) => ("Last-Event-ID", Some(String::from_utf8_lossy(id.as_bytes()).into_owned())),
        None => ("`after`", after),
    };
    let number = text.map(|text| text.trim().parse()).transpose();
    number.map_err(|_| format!("{name} must be the number of a ledger entry, or 0 for all of them"))
}
