//! What the console asks first: who it speaks for, and where.

use axum::extract::State;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::extract::Viewer;
use super::{Console, Problem};
use crate::http::Refusal;

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/me", get(me))
}

async fn me(State(console): State<Console>, viewer: Viewer) -> Result<Json<Value>, Problem> {
    let is_board_only = console.is_board_only;
    let described = console.blocking(move |host| {
        let ledger = host.ledger(viewer.project.as_deref()).map_err(Refusal::bad_request)?;
        let mut projects = vec![ledger.project().name.clone()];
        if viewer.spans_projects && !is_board_only {
            projects.extend(host.project_names()?);
        }
        projects.sort();
        projects.dedup();
        Ok(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "identity": viewer.caller.identity(),
            "role": viewer.caller.role(),
            "signedIn": viewer.caller.credential().is_some(),
            "isOperator": viewer.is_operator(),
            "boardOnly": is_board_only,
            "project": ledger.project().name,
            "projects": projects,
            // Whatever the page reads is at least this new, so following /events from here leaves no gap.
            "seq": ledger.end()?.seq,
        }))
    });
    described.await.map(Json)
}
