//! Tells what a check of the ledger found, in the timeline's numbers.

use crate::api::types::Chain;
use crate::event;
use witmoot_sdk::{Result, ledger};

/// Without `whole`, it starts from the last verified checkpoint. It needs a `read` or `waits` operation.
pub(crate) fn check(whole: bool) -> Result<Chain> {
    let length = event::last_seq()?;
    let verdict = ledger::verify(whole)?;
    Ok(Chain {
        ok: verdict.ok,
        length,
        // The damage may be to the very events that the search reads.
        broken_at_seq: verdict.broken_at.and_then(|entry| first_event_from(entry, length).ok().flatten()),
        anchored: verdict.ok,
        entries: verdict.entries,
        checked_from: verdict.checked_from,
        broken_at_entry: verdict.broken_at,
        problems: verdict.problems,
    })
}

/// The first of the timeline's `length` events that is in this ledger entry or a later one.
pub(crate) fn first_event_from(entry: u64, length: u64) -> Result<Option<u64>> {
    let (mut low, mut high) = (1, length + 1);
    while low < high {
        let middle = low.midpoint(high);
        if event::get(middle)?.is_some_and(|event| event.entry < entry) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    Ok((low <= length).then_some(low))
}
