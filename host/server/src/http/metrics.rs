//! `GET /metrics`.

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use http::header::CONTENT_TYPE;
use witmoot_runtime::Host;

use super::Visitor;
use super::refusal::Refusal;

/// It is no operation, so a token that is allowed only this can scrape and do nothing else.
const ALLOW_LIST_NAME: &str = "witmoot.metrics";

pub(super) fn routes(host: Host) -> Router {
    host.keep_metrics();
    Router::new().route("/metrics", get(scrape)).with_state(host)
}

/// The figures are of every project and name every operation, so a token that is held to some may not have them.
async fn scrape(State(host): State<Host>, visitor: Visitor) -> Response {
    if !visitor.spans_projects || !visitor.caller.may_name(ALLOW_LIST_NAME) {
        let reason = format!(
            "the metrics cover every project and operation, and this token does not; make one for them with \
             `witmoot token create prometheus --role reader --allow {ALLOW_LIST_NAME}`"
        );
        return Refusal::forbidden(reason).into_response();
    }
    ([(CONTENT_TYPE, witmoot_telemetry::metrics::CONTENT_TYPE)], host.metrics()).into_response()
}
