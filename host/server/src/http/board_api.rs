//! Octopus Blackboard's read-only JSON routes.

use axum::extract::Query;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use witmoot_runtime::{Caller, Failure, Host};

const DEFAULT_EVENTS: u32 = 40;
const NOT_FOUND: &str = "Not found. The board is at /api/status, /api/report, /api/tasks, /api/timeline, \
                         /api/sessions and /api/trust.\n";

#[derive(Clone)]
struct Reader {
    host: Host,
    caller: Caller,
}

#[derive(Deserialize)]
struct Window {
    limit: Option<u32>,
}

type State = axum::extract::State<Reader>;

/// Serves until SIGINT or SIGTERM.
pub async fn serve_board_api(host: Host, caller: Caller, listener: TcpListener) -> anyhow::Result<()> {
    let whole = |operation: &'static str| {
        get(move |reader: State| async move { respond(reader.read(operation, json!({})).await) })
    };
    let routes = Router::new()
        .route("/api/status", whole("status"))
        .route("/api/report", whole("gate.report"))
        .route("/api/trust", whole("trust"))
        .route("/api/tasks", get(async |reader: State| respond(reader.cards().await)))
        .route("/api/timeline", get(timeline))
        .route("/api/sessions", get(sessions))
        .fallback(async || (StatusCode::NOT_FOUND, NOT_FOUND))
        .with_state(Reader { host, caller });
    super::serve_until_stopped(routes, listener, CancellationToken::new()).await
}

async fn timeline(reader: State, window: Query<Window>) -> Response {
    let page = reader.read("timeline", json!({ "limit": window.limit.unwrap_or(DEFAULT_EVENTS) })).await;
    respond(page.map(|mut page| page["events"].take()))
}

async fn sessions(reader: State) -> Response {
    respond(reader.read("session.list", json!({})).await.map(|mut page| page["sessions"].take()))
}

impl Reader {
    async fn read(&self, operation: &str, arguments: Value) -> Result<Value, Failure> {
        let called = self.host.call(self.caller.clone(), format!("board.{operation}"), arguments.to_string()).await;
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
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, Json(json!({ "error": failure.to_string() }))).into_response()
}
