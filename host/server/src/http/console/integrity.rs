//! A ledger's signed checkpoint, and its verification.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use http::Uri;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;
use witmoot_runtime::{Ledger, Witnessed};

use super::extract::{Viewer, parameters};
use super::timeline::Which;
use super::{Console, Problem};
use crate::http::Refusal;

/// After a verification the next waits this many times as long as it took, so viewers get a fifth of the time at most.
const REST_FACTOR: u32 = 4;
const LEAST_REST: Duration = Duration::from_secs(1);
const REMEMBERED_LEDGERS: usize = 64;

/// Every answer comes from a verification that began after it was asked for, and all who are waiting share that one.
#[derive(Default)]
struct Verifier {
    /// Whoever holds it has the turn.
    rests_until: Arc<tokio::sync::Mutex<Option<Instant>>>,
    verdicts: Mutex<VecDeque<Verdict>>,
}

#[derive(Clone)]
struct Verdict {
    ledger: PathBuf,
    began: Instant,
    report: Value,
}

pub(super) fn routes() -> Router<Console> {
    let verifier = Arc::new(Verifier::default());
    let same = verifier.clone();
    Router::new()
        .route("/api/integrity", get(move |console, viewer, uri| describe(console, viewer, uri, verifier)))
        .route("/api/integrity/verify", post(move |console, viewer, uri| verify(console, viewer, uri, same)))
}

/// Hashes and problems tell of every operation's entries.
fn whole_ledger(console: &Console, viewer: &Viewer, uri: &Uri) -> Result<Ledger, Refusal> {
    if !viewer.caller.may_name_all() {
        return Err(Refusal::forbidden("a token that is held to some operations cannot check the whole ledger"));
    }
    parameters::<Which>(uri)?.ledger(&console.host, viewer)
}

async fn describe(
    State(console): State<Console>,
    viewer: Viewer,
    uri: Uri,
    verifier: Arc<Verifier>,
) -> Result<Json<Value>, Problem> {
    let ledger = whole_ledger(&console, &viewer, &uri)?;
    let described = console.blocking(move |_| {
        let (checkpoint, problem) = match ledger.witnessed()? {
            Witnessed::Nothing => (None, None),
            Witnessed::Signed(checkpoint) => (Some(checkpoint), None),
            Witnessed::Refuted(problem) => (None, Some(problem)),
        };
        let verdict = verifier.last(&ledger).map(|verdict| verdict.report);
        Ok(json!({ "entries": ledger.end()?.seq, "checkpoint": checkpoint, "problem": problem, "verdict": verdict }))
    });
    described.await.map(Json)
}

async fn verify(
    State(console): State<Console>,
    viewer: Viewer,
    uri: Uri,
    verifier: Arc<Verifier>,
) -> Result<Json<Value>, Problem> {
    let (asked, ledger) = (Instant::now(), whole_ledger(&console, &viewer, &uri)?);
    let mut turn = verifier.rests_until.clone().lock_owned().await;
    if let Some(verdict) = verifier.last(&ledger).filter(|verdict| verdict.began >= asked) {
        return Ok(Json(verdict.report));
    }
    tokio::time::sleep_until(turn.unwrap_or(asked)).await;
    // The turn goes with the work, which a viewer who hangs up does not stop.
    let verified = console.blocking(move |_| {
        let (began, at) = (Instant::now(), SystemTime::now());
        let outcome = ledger.verify();
        *turn = Some(Instant::now() + LEAST_REST.max(began.elapsed() * REST_FACTOR));
        let mut report = json!(outcome?);
        report["at"] = humantime::format_rfc3339_millis(at).to_string().into();
        verifier.remember(Verdict { ledger: ledger.project().dir.clone(), began, report: report.clone() });
        Ok(report)
    });
    verified.await.map(Json)
}

impl Verifier {
    fn last(&self, ledger: &Ledger) -> Option<Verdict> {
        self.verdicts.lock().iter().find(|verdict| verdict.ledger == ledger.project().dir).cloned()
    }

    fn remember(&self, verdict: Verdict) {
        let mut verdicts = self.verdicts.lock();
        verdicts.retain(|earlier| earlier.ledger != verdict.ledger);
        verdicts.push_front(verdict);
        verdicts.truncate(REMEMBERED_LEDGERS);
    }
}
