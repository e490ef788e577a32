//! Operations and scripts, through the same gate as every other caller's.

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::value::RawValue;
use witmoot_runtime::{Mode, Program, Reply, RunRequest};

use super::extract::{Sent, Viewer};
use super::{Console, Problem};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    code: String,
}

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/call/{operation}", post(call))
}

pub(super) fn script_routes() -> Router<Console> {
    let in_mode = |mode| post(move |console, viewer, script| run(console, viewer, mode, script));
    Router::new().route("/api/execute", in_mode(Mode::Execute)).route("/api/search", in_mode(Mode::Search))
}

async fn call(
    State(console): State<Console>,
    viewer: Viewer,
    Path(operation): Path<String>,
    Sent(arguments): Sent<Box<RawValue>>,
) -> Result<Response, Problem> {
    let caller = if viewer.is_operator() { viewer.caller.in_console() } else { viewer.caller };
    let called = console.host.call_for(viewer.project, caller, operation, Box::<str>::from(arguments).into()).await;
    Ok(([(CONTENT_TYPE, "application/json")], called.outcome?).into_response())
}

async fn run(
    State(console): State<Console>,
    Viewer { caller, project, .. }: Viewer,
    mode: Mode,
    Sent(Script { code }): Sent<Script>,
) -> Json<Reply> {
    Json(console.host.run(RunRequest { project, ..RunRequest::new(caller, mode, Program::Source(code)) }).await)
}
