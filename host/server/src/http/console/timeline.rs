//! A ledger's entries, a page at a time. A viewer sees of each just what `/events` would show.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Path, State};
use axum::routing::get;
use axum::{Json, Router};
use http::Uri;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::Semaphore;
use witmoot_runtime::{Caller, Failure, Host, Ledger, Recorded};

use super::extract::{Viewer, parameters};
use super::{Console, Problem};
use crate::http::Refusal;
use crate::http::events::shown_to;

const DEFAULT_ENTRIES: usize = 50;
const MOST_ENTRIES: usize = 500;
const READ_AT_ONCE: u64 = 64;
/// A search that has found too little by then answers with where to go on.
const SEARCH_TIME: Duration = Duration::from_millis(200);
/// Viewers leave the store's other connections to the runs.
const MAX_READS: usize = 2;
/// A batch can write a million records.
const SHOWN_CHANGES: usize = 1000;
const SUMMARY_CHARS: usize = 300;

#[derive(Deserialize)]
pub(super) struct Which {
    #[serde(default)]
    system: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Filter {
    /// With this, the page is the first entries that pass. Without, it is the last.
    after: Option<u64>,
    before: Option<u64>,
    limit: Option<usize>,
    caller: Option<String>,
    operation: Option<String>,
    run: Option<String>,
    text: Option<String>,
    #[serde(default)]
    system: bool,
    /// The viewer has it already.
    #[serde(rename = "project")]
    _project: Option<String>,
}

#[derive(Serialize)]
struct Page {
    /// Newest first.
    entries: Vec<Value>,
    /// The `before` of the older page, and the `after` of the newer.
    older: Option<u64>,
    newer: Option<u64>,
}

pub(super) fn routes() -> Router<Console> {
    let reads = Arc::new(Semaphore::new(MAX_READS));
    let same = reads.clone();
    Router::new()
        .route("/api/ledger", get(move |console, viewer, uri| list(console, viewer, uri, reads)))
        .route("/api/ledger/{seq}", get(move |console, viewer, seq, uri| one(console, viewer, seq, uri, same)))
}

impl Which {
    pub(super) fn ledger(&self, host: &Host, viewer: &Viewer) -> Result<Ledger, Refusal> {
        match self.system {
            false => host.ledger(viewer.project.as_deref()).map_err(Refusal::bad_request),
            true if viewer.is_operator() => Ok(host.system_ledger()),
            true => Err(Refusal::forbidden("only the operator may read the system's ledger")),
        }
    }
}

async fn list(
    State(console): State<Console>,
    viewer: Viewer,
    uri: Uri,
    reads: Arc<Semaphore>,
) -> Result<Json<Page>, Problem> {
    let filter: Filter = parameters(&uri)?;
    if filter.limit.is_some_and(|limit| !(1..=MOST_ENTRIES).contains(&limit)) {
        return Err(Refusal::bad_request(format!("`limit` must be from 1 to {MOST_ENTRIES}")).into());
    }
    let turn = reads.acquire_owned().await;
    let page = console.blocking(move |host| {
        let (_turn, ledger) = (turn, Which { system: filter.system }.ledger(host, &viewer)?);
        Ok(filter.page(&ledger, &viewer.caller)?)
    });
    page.await.map(Json)
}

async fn one(
    State(console): State<Console>,
    viewer: Viewer,
    Path(seq): Path<String>,
    uri: Uri,
    reads: Arc<Semaphore>,
) -> Result<Json<Value>, Problem> {
    let which: Which = parameters(&uri)?;
    let seq: u64 = seq.parse().map_err(|_| Refusal::bad_request("an entry is named by its number, from 1"))?;
    let turn = reads.acquire_owned().await;
    let entry = console.blocking(move |host| {
        let (_turn, ledger) = (turn, which.ledger(host, &viewer)?);
        let found = ledger.entries_after(seq.min(ledger.end()?.seq).saturating_sub(1), 1)?.pop();
        let shown = found.filter(|it| it.entry.seq == seq).and_then(|it| present(&viewer.caller, it, SHOWN_CHANGES));
        shown.ok_or_else(|| Refusal::not_found(format!("there is no entry {seq} that you may see")).into())
    });
    entry.await.map(Json)
}

fn present(caller: &Caller, mut recorded: Recorded, most_changes: usize) -> Option<Value> {
    let count = recorded.entry.changes.len();
    recorded.entry.changes.truncate(most_changes);
    let mut shown: Value = serde_json::from_str(&shown_to(caller, &recorded)?).ok()?;
    if shown.get("partial").is_none() {
        shown["changeCount"] = count.into();
    }
    Some(shown)
}

impl Filter {
    fn page(&self, ledger: &Ledger, caller: &Caller) -> Result<Page, Failure> {
        let (end, began) = (ledger.end()?.seq, Instant::now());
        let top = self.before.map_or(end, |before| end.min(before.saturating_sub(1)));
        let bottom = self.after.unwrap_or(0).min(top);
        let (is_forward, limit) = (self.after.is_some(), self.limit.unwrap_or(DEFAULT_ENTRIES));
        // What is still to be looked at: the entries after `low`, up to `high`.
        let (mut low, mut high, mut entries) = (bottom, top, Vec::new());
        'search: while low < high {
            let count = READ_AT_ONCE.min(high - low);
            let start = if is_forward { low } else { high - count };
            let mut read = ledger.entries_after(start, count as u32)?;
            // A ledger that was tampered with can have gaps.
            read.retain(|recorded| (start + 1..=start + count).contains(&recorded.entry.seq));
            if !is_forward {
                read.reverse();
            }
            for recorded in read {
                let seq = recorded.entry.seq;
                entries.extend(present(caller, recorded, 0).filter(|shown| self.passes(shown)).map(shorten));
                if entries.len() == limit {
                    (low, high) = if is_forward { (seq, high) } else { (low, seq - 1) };
                    break 'search;
                }
            }
            (low, high) = if is_forward { (start + count, high) } else { (low, start) };
            if began.elapsed() > SEARCH_TIME {
                break;
            }
        }
        let (below, last) = if is_forward { (bottom, low) } else { (high, top) };
        if is_forward {
            entries.reverse();
        }
        Ok(Page { entries, older: (below > 0).then_some(below + 1), newer: (last < end).then_some(last) })
    }

    /// It looks only at what is shown, so that a filter cannot be used to guess the rest.
    fn passes(&self, shown: &Value) -> bool {
        let has = |field: &Value, part: &str| field.as_str().is_some_and(|it| it.to_lowercase().contains(part));
        let wanted = |part: &Option<String>| part.as_deref().map(str::to_lowercase);
        let mut operations = shown["operations"].as_array().into_iter().flatten();
        wanted(&self.caller).is_none_or(|it| has(&shown["caller"]["identity"], &it) || has(&shown["persona"], &it))
            && wanted(&self.operation).is_none_or(|it| operations.any(|step| has(&step["name"], &it)))
            && wanted(&self.text).is_none_or(|it| has(&shown["summary"], &it))
            && self.run.as_deref().is_none_or(|run| shown["run"] == run)
    }
}

fn shorten(mut shown: Value) -> Value {
    if let Some(Value::String(summary)) = shown.get_mut("summary")
        && let Some((end, _)) = summary.char_indices().nth(SUMMARY_CHARS)
    {
        summary.replace_range(end.., "…");
    }
    if let Some(fields) = shown.as_object_mut() {
        fields.remove("extensions");
    }
    shown
}
