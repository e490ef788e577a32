//! `board.redact` and `board.prune`.
//!
//! The store erases only outside a transaction, so each destroys the text first and then calls a write to say so. One
//! that is cut short in between has lost no track of anything, and can be run again.

mod prune;
mod redact;

pub(crate) use prune::prune;
pub(crate) use redact::redact;

use crate::Plugin;
use crate::api::board::{PruneRequest, Pruned, RedactRequest};
use crate::api::erasure::{Guest, Swept};
use crate::api::types::Event;
use crate::event::{self, EVENTS};
use witmoot_sdk::Result;
use witmoot_sdk::store::RecordId;

impl Guest for Plugin {
    fn announce(request: RedactRequest) -> Result<Event> {
        redact::announce(request)
    }

    fn sweep(request: PruneRequest, earlier: Pruned) -> Result<Swept> {
        prune::sweep(request, earlier)
    }
}

fn event_id(seq: u64) -> RecordId {
    EVENTS.record_id(&event::key(seq))
}
