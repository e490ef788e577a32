//! Octopus Blackboard's read-only JSON routes.

use axum::extract::{FromRequestParts, Query};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use http::StatusCode;
use http::request::Parts;
use serde::Deserialize;
use serde_json::{Value, json};
use witmoot_runtime::{Failure, Host};

use super::{Listener, Refusal, Visitor, console, events};

const DEFAULT_EVENTS: u32 = 40;
const NOT_FOUND: &str = "Not found. The board is at /api/status, /api/report, /api/tasks, /api/timeline, \
                         /api/sessions and /api/trust.\n";

struct Reader {
    host: Host,
    visitor: Visitor,
}

#[derive(Deserialize)]
struct Window {
    limit: Option<u32>,
}

/// Serves until SIGINT or SIGTERM.
pub async fn serve_board_api(host: Host, listener: Listener) -> anyhow::Result<()> {
    let shutdown = super::Shutdown::new(host.limits().drain)?;
    let whole = |operation: &'static str| {
        get(move |reader: Reader| async move { respond(reader.read(operation, json!({})).await) })
    };
    let routes = Router::new()
        .route("/api/status", whole("status"))
        .route("/api/report", whole("gate.report"))
        .route("/api/trust", whole("trust"))
        .route("/api/tasks", get(async |reader: Reader| respond(reader.cards().await)))
        .route("/api/timeline", get(timeline))
        .route("/api/sessions", get(sessions))
        .fallback(async || (StatusCode::NOT_FOUND, NOT_FOUND))
        .with_state(host.clone())
        .merge(console::routes(&host, &listener))
        .merge(events::routes(host, shutdown.draining()));
    super::serve_until_stopped(routes, listener, shutdown).await
}

async fn timeline(reader: Reader, window: Query<Window>) -> Response {
    let page = reader.read("timeline", json!({ "limit": window.limit.unwrap_or(DEFAULT_EVENTS) })).await;
    respond(page.map(|mut page| page["events"].take()))
}

async fn sessions(reader: Reader) -> Response {
    respond(reader.read("session.list", json!({})).await.map(|mut page| page["sessions"].take()))
}

impl FromRequestParts<Host> for Reader {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, host: &Host) -> Result<Self, Refusal> {
        Ok(Self { host: host.clone(), visitor: Visitor::from_request_parts(head, host).await? })
    }
}

impl Reader {
    async fn read(&self, operation: &str, arguments: Value) -> Result<Value, Failure> {
        let (project, caller) = (self.visitor.project.clone(), self.visitor.caller.clone());
        let called = self.host.call_for(project, caller, format!("board.{operation}"), arguments.to_string()).await;
        Ok(serde_json::from_str(&called.outcome?).unwrap_or_default())
    }

    async fn cards(&self) -> Result<Value, Failure> {
        let (mut cards, mut after) = (Vec::new(), Value::Null);
        loop {
            let mut page = self.read("task.list", json!({ "after": after })).await?;
            cards.extend(page["cards"].as_array_mut().map(std::mem::take).unwrap_or_default());
            after = page["next"].take();
            if after.is_null() {
                return Ok(cards.into());
            }
        }
    }
}

fn respond(outcome: Result<Value, Failure>) -> Response {
    let failure = match outcome {
        Ok(result) => return Json(result).into_response(),
        Err(failure) => failure,
    };
    let status = match &*failure.code {
        "invalid-argument" => StatusCode::BAD_REQUEST,
        "denied" => StatusCode::FORBIDDEN,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, Json(json!({ "error": failure.to_string() }))).into_response()
}
