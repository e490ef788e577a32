//! The right to write in an open session. No import makes one, so a session from elsewhere is nobody's to use.

use crate::{paging, session};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Result, caller};

/// By the session's id.
pub(crate) const SEATS: Collection<Seat> = Collection::new("seats");

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Seat {
    pub(crate) session_id: String,
    pub(crate) identity: String,
    /// One who merely claims an identity is not the one who proved it.
    pub(crate) authenticated: bool,
    pub(crate) agent: String,
    pub(crate) key_id: String,
    /// Whether writes go here when they name no session.
    pub(crate) current: bool,
}

impl Seat {
    pub(crate) fn current(agent: &str) -> Result<Option<Self>> {
        let caller = caller::current();
        paging::one(SEATS.by("current").equals(true).equals(caller.identity).equals(caller.authenticated).equals(agent))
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

    fn is_callers(&self) -> bool {
        let caller = caller::current();
        self.identity == caller.identity && self.authenticated == caller.authenticated
    }
}
