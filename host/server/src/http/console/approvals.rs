//! Requests for approval and their rules, in every project.

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::Uri;
use serde::Deserialize;
use witmoot_runtime::{Approval, Approvals, ListedRule, Marking, Verdict};

use super::extract::{Operator, Sent, parameters};
use super::{Console, Problem};
use crate::http::Refusal;

const MAX_HISTORY: usize = 1_000;

type Answer<T> = Result<Json<T>, Problem>;

#[derive(Deserialize)]
struct Extent {
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Decision {
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct NewRules {
    patterns: Vec<String>,
    token: Option<String>,
    /// Such as `24h`.
    expires: String,
    #[serde(default)]
    except_imports: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OldRules {
    patterns: Vec<String>,
    token: Option<String>,
}

pub(super) fn routes() -> Router<Console> {
    let deciding = |verdict| post(move |console, operator, id, sent| decide(console, operator, id, verdict, sent));
    Router::new()
        .route("/api/approvals", get(pending))
        .route("/api/approvals/count", get(count))
        .route("/api/approvals/history", get(history))
        .route("/api/approvals/rules", get(rules).post(require))
        .route("/api/approvals/rules/lift", post(lift))
        .route("/api/approvals/{id}", get(one))
        .route("/api/approvals/{id}/approve", deciding(Verdict::Approve))
        .route("/api/approvals/{id}/deny", deciding(Verdict::Deny))
}

async fn pending(State(console): State<Console>, operator: Operator) -> Answer<Vec<Approval>> {
    answer(console, operator, |approvals| Ok(approvals.pending()?)).await
}

/// Every open console asks for this. With no rule, no call is held up, and no project's store is opened.
async fn count(State(console): State<Console>, operator: Operator) -> Answer<usize> {
    answer(console, operator, |approvals| Ok(if approvals.has_rules()? { approvals.pending()?.len() } else { 0 })).await
}

async fn history(State(console): State<Console>, operator: Operator, uri: Uri) -> Answer<Vec<Approval>> {
    let limit = parameters::<Extent>(&uri)?.limit.unwrap_or(50).min(MAX_HISTORY);
    answer(console, operator, move |approvals| Ok(approvals.history(limit)?)).await
}

async fn one(State(console): State<Console>, operator: Operator, Path(id): Path<String>) -> Answer<Approval> {
    answer(console, operator, move |approvals| Ok(approvals.get(&id)?)).await
}

async fn decide(
    State(console): State<Console>,
    operator: Operator,
    Path(id): Path<String>,
    verdict: Verdict,
    Sent(Decision { reason }): Sent<Decision>,
) -> Answer<Approval> {
    answer(console, operator, move |approvals| Ok(approvals.decide(&id, verdict, reason.as_deref())?)).await
}

async fn rules(State(console): State<Console>, operator: Operator) -> Answer<Vec<ListedRule>> {
    answer(console, operator, |approvals| Ok(approvals.rules()?)).await
}

async fn require(
    State(console): State<Console>,
    operator: Operator,
    Sent(new): Sent<NewRules>,
) -> Answer<Vec<ListedRule>> {
    let lifetime = witmoot_catalog::parse_duration(&new.expires)
        .map_err(|advice| Refusal::bad_request(format!("`expires`: {advice}")))?;
    answer(console, operator, move |approvals| {
        let marking = Marking { token: new.token.as_deref(), lifetime, except_imports: new.except_imports };
        Ok(approvals.require(&new.patterns, marking)?)
    })
    .await
}

async fn lift(State(console): State<Console>, operator: Operator, Sent(old): Sent<OldRules>) -> Answer<()> {
    answer(console, operator, move |approvals| Ok(approvals.lift(&old.patterns, old.token.as_deref())?)).await
}

async fn answer<T: Send + 'static>(
    console: Console,
    Operator(viewer): Operator,
    work: impl FnOnce(&Approvals) -> Result<T, Problem> + Send + 'static,
) -> Answer<T> {
    console.blocking(move |host| work(&host.approvals(&viewer.caller, None)?)).await.map(Json)
}
