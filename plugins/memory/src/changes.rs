//! Changes to one memory, which only its owner may make.

use crate::api::{NewMemory, State, SupersedeRequest, Tier};
use crate::intake::{self, Intake};
use crate::memory::Memory;
use crate::scope::Viewer;
use crate::{limits, moment, working};
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Result, input, time};

pub(crate) fn invalidate(memory: &mut Memory, reason: Option<String>) -> Result<()> {
    memory.reason = input::optional_text("reason", reason, limits::NOTE_BYTES)?.or(memory.reason.take());
    memory.mark(State::Invalidated)
}

pub(crate) fn archive(memory: &mut Memory) -> Result<()> {
    if memory.tier == Tier::Working {
        return Err(Error::conflict("Working memory is not archived. Promote it first, or clear it."));
    }
    if memory.state() != State::Archived {
        require_active(memory)?;
    }
    memory.mark(State::Archived)
}

pub(crate) fn restore(viewer: &Viewer, memory: &mut Memory) -> Result<()> {
    let now = moment::now();
    if memory.expires.is_some_and(|end| end <= now) {
        memory.expires = intake::expiry(memory.tier, None, None)?;
    }
    (memory.used, memory.reason, memory.superseded_by) = (now, None, None);
    memory.mark(State::Active)?;
    if memory.tier == Tier::Working {
        working::bound(viewer, &memory.key)?;
    }
    Ok(())
}

pub(crate) fn share(memory: &mut Memory, shared: Option<bool>, shared_with: Option<Vec<String>>) -> Result<()> {
    (memory.shared, memory.shared_with) = (shared == Some(true), limits::names("sharedWith", Vec::new(), shared_with)?);
    memory.save()
}

pub(crate) fn supersede(viewer: &Viewer, request: SupersedeRequest) -> Result<Memory> {
    let mut old = Memory::owned(viewer, &request.id)?;
    if let Some(successor) = &old.superseded_by {
        return Err(Error::conflict(format!("{} is superseded already. Supersede {successor} instead.", old.id)));
    }
    old.reason = input::optional_text("reason", request.reason, limits::NOTE_BYTES)?;
    // First, so that the new one is not taken for its duplicate.
    old.mark(State::Superseded)?;
    let mut intake = Intake::new(viewer);
    let stored = intake.add(NewMemory {
        value: request.value,
        key: Some(old.key.clone()),
        query: request.query.or(old.query.clone()),
        tags: request.tags.or(Some(old.tags.clone())),
        at: request.at,
        tier: Some(old.tier),
        ttl_seconds: None,
        expires_at: old.expires.filter(|end| *end > moment::now()).map(|end| time::iso(end as u64)),
        links: Some(old.links.clone()),
        shared: Some(old.shared),
        shared_with: Some(old.shared_with.clone()),
    })?;
    intake.finish()?;
    let mut new = Memory::owned(viewer, &stored.id)?;
    new.promoted |= old.promoted;
    new.supersedes.push(old.id.clone());
    old.superseded_by = Some(stored.id);
    old.save()?;
    new.save()?;
    Ok(new)
}

pub(crate) fn require_active(memory: &Memory) -> Result<()> {
    match memory.state() {
        State::Active => Ok(()),
        state => Err(Error::conflict(format!("The memory {} is {}. Restore it first.", memory.id, spelling(state)))),
    }
}
