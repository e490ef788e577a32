//! A request as it is stored.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use witmoot_store::{self as store, Collection, Definition, Paging, Range, Records, Step, Transaction, Value};

/// By id. Redaction takes `call`, `ran` and `reason`, and a request without its `call` lets nothing through.
pub(crate) static REQUESTS: LazyLock<Collection> = LazyLock::new(|| {
    let words = |text: &str| text.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let indexes = [
        ("asked", "askedAt"),
        ("asker", "state asker expiresAt"),
        ("call", "call.digest expiresAt"),
        ("state", "state expiresAt"),
    ];
    let indexes = indexes.map(|(name, fields)| (name.to_owned(), words(fields))).into();
    let structural = words("id state operation caller asker persona via run decidedBy");
    Collection::new("witmoot/approvals".into(), Definition { structural, indexes, ..Definition::default() })
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ApprovalState {
    Pending,
    Approved,
    Denied,
    Used,
    /// Never stored: it was pending or approved until its time was up, or its arguments were redacted.
    Expired,
}

/// Times are in milliseconds since 1970.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Request {
    pub(super) id: String,
    pub(super) state: ApprovalState,
    pub(super) operation: String,
    pub(super) caller: String,
    pub(super) authenticated: bool,
    /// The key of the caller's identity.
    pub(super) asker: String,
    pub(super) persona: Option<String>,
    /// The operations that led to the call, outermost first.
    pub(super) via: Vec<String>,
    pub(super) run: String,
    pub(super) asked_at: u64,
    pub(super) expires_at: u64,
    pub(super) lifetime_ms: u64,
    pub(super) call: Option<Call>,
    /// `call`, once it has passed. The entry that moves it here counts as having brought its text, so redacting that
    /// entry takes the arguments from every version.
    pub(super) ran: Option<Call>,
    pub(super) used_at: Option<u64>,
    pub(super) decided_by: Option<String>,
    pub(super) decided_at: Option<u64>,
    pub(super) reason: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Call {
    /// Of who calls what with which arguments, secrets included.
    pub(super) digest: String,
    /// As JSON, with secrets masked.
    pub(super) arguments: String,
}

impl std::fmt::Display for ApprovalState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Request {
    pub(super) fn state_at(&self, now: u64) -> ApprovalState {
        match self.state {
            ApprovalState::Pending | ApprovalState::Approved if self.expires_at <= now || self.call.is_none() => {
                ApprovalState::Expired
            }
            state => state,
        }
    }

    pub(super) fn write(&self, transaction: &mut Transaction) -> store::Result<()> {
        transaction.put(&REQUESTS, &self.id, &serde_json::json!(self).to_string())
    }
}

/// Writes new requests, and gives what their entry should say.
pub(crate) fn file(transaction: &mut Transaction, requests: &[Request]) -> store::Result<(Step, String)> {
    requests.iter().try_for_each(|request| request.write(transaction))?;
    let lines = requests.iter().map(|request| format!("Asked for approval of {} ({})", request.operation, request.id));
    Ok((step("request"), lines.collect::<Vec<_>>().join("\n")))
}

pub(super) fn step(name: &str) -> Step {
    Step { name: format!("witmoot.approvals.{name}"), component: None }
}

/// The requests that have these values first in an index, and whose time is not up.
pub(super) fn unexpired(index: &str, equals: &[&str], now: u64) -> Range {
    let equals = equals.iter().map(|value| Value::Text((*value).to_owned())).collect();
    Range { index: Some(index.into()), equals, min: Some(Value::Number((now + 1) as f64)), ..Range::default() }
}

/// Visits requests for as long as `visit` returns true.
pub(super) fn each(
    records: &mut Records,
    range: &Range,
    descending: bool,
    mut visit: impl FnMut(Request) -> bool,
) -> store::Result<()> {
    let mut paging = Paging { descending, limit: 100, ..Paging::default() };
    loop {
        let page = records.query(&REQUESTS, range, &paging)?;
        for row in &page.rows {
            if !visit(crate::plugin::system::decode(&REQUESTS, row)?) {
                return Ok(());
            }
        }
        let Some(next) = page.next else { return Ok(()) };
        paging.after = Some(next);
    }
}
