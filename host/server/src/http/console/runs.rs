//! Recordings of runs. One holds all that its caller saw, so they are the operator's alone.

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::Uri;
use serde::Deserialize;
use witmoot_runtime::replay::{Replayed, RunDetail, RunPage};
use witmoot_runtime::{Program, Runs};

use super::extract::{Operator, Sent, parameters};
use super::{Console, Problem};

const PAGE: u32 = 50;

#[derive(Deserialize)]
struct Paging {
    before: Option<i64>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Replay {
    /// In place of the recorded script.
    code: Option<String>,
}

pub(super) fn routes() -> Router<Console> {
    let routes = Router::new().route("/api/runs", get(list));
    routes.route("/api/runs/{id}", get(show)).route("/api/runs/{id}/replay", post(replay))
}

async fn list(State(console): State<Console>, operator: Operator, uri: Uri) -> Result<Json<RunPage>, Problem> {
    let Paging { before, limit } = parameters(&uri)?;
    let runs = runs(&console, operator)?;
    console.blocking(move |_| Ok(Json(runs.list(before, limit.unwrap_or(PAGE))?))).await
}

async fn show(
    State(console): State<Console>,
    operator: Operator,
    Path(id): Path<String>,
) -> Result<Json<RunDetail>, Problem> {
    let runs = runs(&console, operator)?;
    console.blocking(move |_| Ok(Json(runs.read(&id)?))).await
}

async fn replay(
    State(console): State<Console>,
    operator: Operator,
    Path(id): Path<String>,
    Sent(Replay { code }): Sent<Replay>,
) -> Result<Json<Replayed>, Problem> {
    let runs = runs(&console, operator)?;
    let (detail, runs) = console.blocking(move |_| Ok((runs.read(&id)?, runs))).await?;
    Ok(Json(runs.replay(detail, code.map(Program::Source)).await?))
}

fn runs(console: &Console, Operator(viewer): Operator) -> Result<Runs, Problem> {
    Ok(console.host.runs(&viewer.caller, viewer.project.as_deref())?)
}
