//! Erases memories. What stays of each is its id, author, state and the times of its changes.

use crate::api::ForgetRequest;
use crate::listing;
use crate::memory::{self, MEMORIES, Memory, Place};
use crate::scope::{Scope, Viewer};
use std::collections::BTreeSet;
use witmoot_sdk::{Error, Result, store};

pub(crate) fn forget(viewer: &Viewer, request: ForgetRequest) -> Result<Vec<String>> {
    let mut ids = BTreeSet::new();
    match request {
        ForgetRequest { id: Some(id), ids: None, key: None } => add(&mut ids, named(viewer, &id)?)?,
        ForgetRequest { id: None, ids: Some(given), key: None } => {
            given.iter().try_for_each(|id| add(&mut ids, named(viewer, id)?))?;
        }
        ForgetRequest { id: None, ids: None, key: Some(key) } if !key.is_empty() => {
            let scope = Scope::new(viewer, Some(key), None)?;
            for memory in listing::filed(&scope, &listing::all_standings(), None) {
                let memory = memory?;
                if scope.holds(&memory) && viewer.owns(&memory) {
                    add(&mut ids, memory)?;
                }
            }
        }
        _ => {
            return Err(Error::invalid_argument(
                "Say what to forget: give one of id, ids, or a key that is not empty.",
            ));
        }
    }
    let records: Vec<_> = ids.iter().map(|id| MEMORIES.record_id(id)).collect();
    store::erase(&records, &format!("{} forgotten", crate::operations::counted(ids.len())))?;
    Ok(ids.into_iter().collect())
}

/// One that is erased already may be named again, which finishes an erasure that was cut short.
fn named(viewer: &Viewer, id: &str) -> Result<Memory> {
    Place::of(id).ok_or_else(|| memory::missing(id))?;
    MEMORIES.get(id)?.filter(|memory| viewer.owns(memory)).map_or_else(|| Memory::owned(viewer, id), Ok)
}

/// Adds a memory, and the earlier wordings that it superseded.
fn add(ids: &mut BTreeSet<String>, memory: Memory) -> Result<()> {
    let mut waiting = vec![memory];
    while let Some(memory) = waiting.pop() {
        if ids.insert(memory.id.clone()) {
            for id in &memory.supersedes {
                waiting.extend(MEMORIES.get(id)?.filter(|old| old.superseded_by.as_ref() == Some(&memory.id)));
            }
        }
    }
    Ok(())
}
