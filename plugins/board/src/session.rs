//! Sessions, and which of them are live.

use crate::api::session::Session;
use crate::{input, limits, paging, restoring};
use witmoot_sdk::{Collection, Result, time};

pub(crate) const SESSIONS: Collection<Session> = Collection::new("sessions");

/// How long a heartbeat lasts.
const LIVE_MICROS: u64 = 120_000_000;

pub(crate) fn find(id: &str) -> Result<Session> {
    input::find(&SESSIONS, "session", "session.list", id)
}

pub(crate) fn live() -> Result<Vec<Session>> {
    // An imported heartbeat may be from a clock that is far ahead.
    let now = time::now_micros();
    let (earliest, latest) = (time::iso(now.saturating_sub(LIVE_MICROS)), time::iso(now + LIVE_MICROS));
    paging::first(SESSIONS.by("pulse").equals(true).min(earliest).max(latest).descending(), limits::PAGE_ITEMS as usize)
}

/// All of them, and those that are open.
pub(crate) fn counts() -> Result<(u64, u64)> {
    Ok((SESSIONS.by_key().count()?, SESSIONS.by("open").equals(true).count()?))
}

/// Stores a session of another board. It sets `open`, and drops `identity`. Returns false if one has its id.
pub(crate) fn restore(session: Session) -> Result<bool> {
    let session = Session { identity: None, open: session.finished_at.is_none(), ..session };
    restoring::put_new(&SESSIONS, &session.id, &session)
}
