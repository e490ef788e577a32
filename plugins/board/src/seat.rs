//! The right to write in an open session. No import makes one, so a session from elsewhere is nobody's to use.

use crate::session;
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Result, caller};

/// By the session's id.
pub(crate) const SEATS: Collection<Seat> = Collection::new("seats");

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Seat {
    pub(crate) session_id: String,
    pub(crate) identity: String,
    /// If so, merely claiming the same identity is not enough.
    pub(crate) authenticated: bool,
    pub(crate) agent: String,
    pub(crate) key_id: String,
    /// Whether writes go here when they name no session.
    pub(crate) current: bool,
}

impl Seat {
    pub(crate) fn current(agent: &str) -> Result<Option<Self>> {
        let seats = SEATS.by("current").equals(caller::current().identity).equals(agent).equals(true);
        // There are at most two: one for the authenticated identity, and one for those who claim it.
        let mut usable: Vec<Self> = seats.page(2)?.records.into_iter().map(|it| it.value).filter(Self::is_callers).collect();
        let proven = usable.iter().position(|seat| seat.authenticated);
        Ok(proven.map(|place| usable.swap_remove(place)).or_else(|| usable.pop()))
    }

    pub(crate) fn own(session_id: &str) -> Result<Self> {
        let session = session::find(session_id)?;
        let id = &session.id;
        match SEATS.get(id)? {
            Some(seat) if seat.is_callers() => Ok(seat),
            _ if !session.open => Err(Error::conflict(format!("The session {id} has stopped. Start a new one."))),
            Some(seat) => {
                Err(Error::denied(format!("The session {id} belongs to {}. Start one of your own.", seat.identity)))
            }
            None => Err(Error::denied(format!("The session {id} came from another board. Start one of your own."))),
        }
    }

    pub(crate) fn is_callers(&self) -> bool {
        let caller = caller::current();
        self.identity == caller.identity && (caller.authenticated || !self.authenticated)
    }
}
