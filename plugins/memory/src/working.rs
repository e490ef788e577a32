//! A task's working memory.

use crate::api::{Key, State, Tier};
use crate::filing::WORKING;
use crate::memory::Memory;
use crate::scope::{Scope, Viewer};
use crate::{listing, moment, settings};
use witmoot_sdk::{Error, Result};

/// The entries in a scope that have not expired, the latest first.
pub(crate) fn entries(scope: &Scope) -> Result<Vec<Memory>> {
    let mut entries = listing::filed(scope, &[WORKING.into()], None).collect::<Result<Vec<_>>>()?;
    entries.retain(|memory| scope.holds(memory) && memory.state() == State::Active);
    Ok(entries)
}

/// Expires the entries of the key's task that were least lately stored, until the rest fit.
pub(crate) fn bound(viewer: &Viewer, key: &Key) -> Result<Vec<String>> {
    let mut entries = own(viewer, Key { agent: None, session: None, ..key.clone() })?;
    entries.sort_by(|one, other| other.used.total_cmp(&one.used));
    entries.into_iter().skip(settings::working_entries()?).map(expire).collect()
}

pub(crate) fn clear(viewer: &Viewer, key: Key) -> Result<Vec<String>> {
    own(viewer, key)?.into_iter().map(expire).collect()
}

pub(crate) fn promote(viewer: &Viewer, id: Option<String>, key: Option<Key>) -> Result<Vec<String>> {
    let entries = match (id, key) {
        (Some(id), None) => vec![Memory::owned(viewer, &id)?],
        (None, Some(key)) => own(viewer, key)?,
        _ => return Err(Error::invalid_argument("Give either one entry's id, or a task's key.")),
    };
    let promote = |mut memory: Memory| {
        crate::changes::require_active(&memory)?;
        if memory.tier == Tier::Working {
            (memory.tier, memory.expires, memory.used) = (Tier::LongTerm, None, moment::now());
            memory.promoted = true;
            memory.save()?;
        }
        Ok(memory.id)
    };
    entries.into_iter().map(promote).collect()
}

fn own(viewer: &Viewer, key: Key) -> Result<Vec<Memory>> {
    if key.task.is_none() {
        return Err(Error::invalid_argument("Working memory belongs to a task. Give key.task."));
    }
    let mut entries = entries(&Scope::new(viewer, Some(key), None)?)?;
    entries.retain(|memory| viewer.owns(memory));
    Ok(entries)
}

fn expire(mut memory: Memory) -> Result<String> {
    memory.expires = Some(moment::now());
    memory.mark(State::Expired)?;
    Ok(memory.id)
}
