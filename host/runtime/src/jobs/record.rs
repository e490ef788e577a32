//! A job as it is stored.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use witmoot_store::{self as store, Collection, Definition, Paging, Range, Records, Row, Transaction, Value};

use crate::caller::Mandate;

/// How long other processes leave a new job to the one that made it due.
const FIRST_GO_MS: u64 = 500;

/// By `PLUGIN/KEY`. Redaction keeps every field, so that it neither loses a job nor widens one's rights.
pub(crate) static JOBS: LazyLock<Collection> = LazyLock::new(|| {
    let fields = "id line operation arguments at signal timeoutMs onFailure mandate narrowed firstGo attempts stops";
    let indexes = ["at", "signal"].map(|field| (field.to_owned(), vec![field.to_owned()])).into();
    let structural = fields.split(' ').map(str::to_owned).collect();
    Collection::new("witmoot/jobs".into(), Definition { structural, indexes, ..Definition::default() })
});

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    /// New each time that the key is scheduled.
    pub(crate) id: String,
    /// Kept by a job that replaces another. So if it changes, the key was cancelled in between.
    pub(crate) line: String,
    pub(crate) operation: String,
    pub(crate) arguments: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) signal: Option<String>,
    pub(crate) timeout_ms: Option<u32>,
    pub(crate) on_failure: Option<String>,
    pub(crate) mandate: Mandate,
    /// The plugins that led to it and that the operator has held to some paths or a lower level.
    pub(crate) narrowed: Vec<String>,
    pub(crate) first_go: Option<FirstGo>,
    /// How often it has been begun.
    pub(crate) attempts: u32,
    /// How many of those ended in an orderly shutdown.
    pub(crate) stops: u32,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct FirstGo {
    process: u32,
    until: u64,
}

impl FirstGo {
    pub(super) fn to(process: u32) -> Self {
        Self { process, until: now() + FIRST_GO_MS }
    }

    /// Until when a process has to leave the job alone. A clock that is far ahead holds nobody up.
    pub(super) fn bars(self, process: u32, now: u64) -> Option<u64> {
        (self.process != process && (now + 1..now + 4 * FIRST_GO_MS).contains(&self.until)).then_some(self.until)
    }
}

impl Record {
    pub(crate) fn read(records: &mut Records, key: &str) -> store::Result<Option<Self>> {
        Ok(records.get(&JOBS, key)?.as_ref().and_then(Self::decode))
    }

    /// One that cannot be read is passed over, so that it holds up no other.
    pub(super) fn decode(row: &Row) -> Option<Self> {
        serde_json::from_str(&row.body).ok()
    }

    pub(crate) fn write(&self, transaction: &mut Transaction, key: &str) -> store::Result<()> {
        let body = serde_json::to_string(self);
        transaction.put(&JOBS, key, &body.map_err(|why| store::Error::Invalid(format!("cannot keep the job: {why}")))?)
    }

    /// The stored job, unless it has been replaced or cancelled.
    pub(super) fn reread(&self, transaction: &mut Transaction, key: &str) -> store::Result<Option<Self>> {
        Ok(transaction.read(|mut records| Self::read(&mut records, key))?.filter(|stored| stored.id == self.id))
    }
}

/// In milliseconds since 1970.
pub(crate) fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().max(0) as u64
}

/// Visits rows for as long as `visit` returns true.
pub(super) fn each(records: &mut Records, range: &Range, mut visit: impl FnMut(Row) -> bool) -> store::Result<()> {
    let mut paging = Paging { limit: 4, ..Paging::default() };
    loop {
        let page = records.query(&JOBS, range, &paging)?;
        if !page.rows.into_iter().all(&mut visit) || page.next.is_none() {
            return Ok(());
        }
        (paging.after, paging.limit) = (page.next, (paging.limit * 4).min(1_000));
    }
}

/// The jobs that are due by then, earliest first.
pub(super) fn due_by(time: u64) -> Range {
    Range { index: Some("at".into()), max: Some(Value::Number(time as f64)), ..Range::default() }
}

pub(crate) fn waiting_for(records: &mut Records, signal: &str) -> store::Result<Vec<(String, Record)>> {
    let range = Range { index: Some("signal".into()), equals: vec![Value::Text(signal.into())], ..Range::default() };
    let mut found = Vec::new();
    each(records, &range, |row| {
        found.extend(Record::decode(&row).map(|record| (row.key, record)));
        true
    })?;
    Ok(found)
}

pub(super) fn lease_name(key: &str) -> String {
    format!("job {key}")
}
