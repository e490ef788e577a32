//! Stores new memories: checks them, merges duplicates, flags near ones, and gives each its place.

use crate::api::{Key, NewMemory, State, Stored, Tier};
use crate::filing::{self, Filing};
use crate::memory::{MEMORIES, Memory, Place};
use crate::moment::{self, Moment, SECOND};
use crate::scope::Viewer;
use crate::{likeness, limits, settings, sweep, working};
use std::collections::{BTreeMap, HashMap};
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, input, time};

/// How many of the latest memories with a print are compared with a new one.
const EXACT_CANDIDATES: usize = 1000;
const NEAR_CANDIDATES: u32 = 2;
const LINK_KINDS: [&str; 4] = ["entity:", "thought:", "problem:", "proposal:"];

/// Memories on their way in. Nothing is written before [`Intake::finish`], since a look-up that follows a
/// write makes the store flush it.
pub(crate) struct Intake<'a> {
    viewer: &'a Viewer,
    /// Whether a duplicate counts even if it has been invalidated, superseded or has expired.
    pub heeds_retired: bool,
    changed: BTreeMap<String, Memory>,
    /// The ids of this call's memories by their prints, the latest last.
    printed: HashMap<String, Vec<String>>,
    /// The last place taken in each session, by its print.
    ends: HashMap<String, Place>,
    last_order: f64,
}

impl<'a> Intake<'a> {
    pub(crate) fn new(viewer: &'a Viewer) -> Self {
        let (changed, printed, ends) = Default::default();
        Self { viewer, heeds_retired: false, changed, printed, ends, last_order: 0.0 }
    }

    pub(crate) fn add(&mut self, item: NewMemory) -> Result<Stored> {
        let states_time = item.at.is_some();
        let mut memory = self.check(item)?;
        let exact = likeness::exact_print(&memory);
        if let Some(mut old) = self.duplicate(&memory, states_time, &exact)? {
            let id = old.id.clone();
            if is_kept(&old) {
                merge(&mut old, memory)?;
            }
            self.changed.insert(id.clone(), old);
            return Ok(Stored { id, merged: true, near_duplicate_of: None, evicted: Vec::new() });
        }
        let vocabulary = likeness::vocabulary(&memory.value);
        let near = likeness::near_prints(&memory, &vocabulary);
        memory.near_duplicate_of = self.near_duplicate(&memory, &vocabulary, &near)?;
        memory.id = self.place(&memory)?.id();
        for print in near.into_iter().chain([exact]) {
            self.printed.entry(print).or_default().push(memory.id.clone());
        }
        let (id, near_duplicate_of) = (memory.id.clone(), memory.near_duplicate_of.clone());
        self.changed.insert(id.clone(), memory);
        Ok(Stored { id, merged: false, near_duplicate_of, evicted: Vec::new() })
    }

    /// Returns the working memories that expired to make room.
    pub(crate) fn finish(mut self) -> Result<Vec<String>> {
        sweep::step(self.viewer, |id| self.changed.contains_key(id))?;
        self.changed.values_mut().try_for_each(Memory::save)?;
        let working = self.changed.values().filter(|memory| memory.tier == Tier::Working);
        let tasks: BTreeMap<_, _> = working.map(|memory| ((&memory.key.user, &memory.key.task), &memory.key)).collect();
        let mut evicted = Vec::new();
        for key in tasks.into_values() {
            evicted.extend(working::bound(self.viewer, key)?);
        }
        Ok(evicted)
    }

    fn check(&mut self, item: NewMemory) -> Result<Memory> {
        let value = input::text("value", &item.value, limits::VALUE_BYTES)?;
        let (key, tier) = (item.key.unwrap_or_else(Key::none), item.tier.unwrap_or(Tier::LongTerm));
        key.check()?;
        if tier == Tier::Working && key.task.is_none() {
            return Err(Error::invalid_argument("Working memory belongs to a task. Give key.task."));
        }
        item.at.iter().try_for_each(|at| Moment::parse("at", at).map(drop))?;
        let links = limits::names("links", Vec::new(), item.links)?;
        if let Some(link) = links.iter().find(|link| !LINK_KINDS.iter().any(|kind| link.starts_with(kind))) {
            return Err(Error::invalid_argument(format!(
                "The link {:?} is no reference. Write entity:TYPE:ID, thought:ID, problem:ID or proposal:ID.",
                excerpt(link, 60)
            )));
        }
        // Lists are paged by it, so no two may be the same.
        self.last_order = moment::now().max(self.last_order + 1.0);
        let mut memory = Memory {
            id: String::new(),
            owner: self.viewer.own.clone(),
            author: self.viewer.identity.clone(),
            promoted: false,
            marked: State::Active,
            value,
            query: input::optional_text("query", item.query, limits::NOTE_BYTES)?,
            tags: limits::names("tags", Vec::new(), item.tags)?,
            at: item.at.map_or_else(time::now, |at| at.trim().to_owned()),
            shared: item.shared == Some(true),
            shared_with: limits::names("sharedWith", Vec::new(), item.shared_with)?,
            order: self.last_order,
            used: self.last_order,
            expires: expiry(tier, item.ttl_seconds, item.expires_at.as_deref())?,
            near_duplicate_of: None,
            supersedes: Vec::new(),
            superseded_by: None,
            reason: None,
            filing: Filing::default(),
            key,
            tier,
            links,
        };
        if memory.is_erased() {
            return Err(Error::invalid_argument("value is only the sign of erased text. Give what to remember."));
        }
        memory.marked = memory.state();
        Ok(memory)
    }

    fn duplicate(&mut self, new: &Memory, states_time: bool, print: &str) -> Result<Option<Memory>> {
        let heeds_retired = self.heeds_retired;
        let is_match = |old: &Memory| (heeds_retired || is_kept(old)) && likeness::is_duplicate(new, states_time, old);
        let mut ours = self.printed.get(print).into_iter().flatten().rev().take(EXACT_CANDIDATES);
        if let Some(id) = ours.find(|id| self.changed.get(*id).is_some_and(is_match)) {
            return Ok(self.changed.remove(id));
        }
        for record in MEMORIES.by("print").equals(print).descending().into_iter().take(EXACT_CANDIDATES) {
            let old = record?.value;
            if is_match(&old) {
                return Ok(Some(self.changed.remove(&old.id).unwrap_or(old)));
            }
        }
        Ok(None)
    }

    fn near_duplicate(&self, new: &Memory, vocabulary: &[u64], prints: &[String]) -> Result<Option<String>> {
        let is_near = |old: &Memory| {
            (&old.owner, &old.key.user) == (&new.owner, &new.key.user)
                && is_kept(old)
                && (old.tier == Tier::LongTerm || old.key.task == new.key.task)
                && likeness::is_near(vocabulary, &likeness::vocabulary(&old.value))
        };
        let ours = prints.iter().filter_map(|print| self.printed.get(print));
        let mut ours = ours.flat_map(|ids| ids.iter().rev().take(NEAR_CANDIDATES as usize));
        if let Some(id) = ours.find(|id| self.changed.get(*id).is_some_and(is_near)) {
            return Ok(Some(id.clone()));
        }
        for print in prints {
            let stored = MEMORIES.by("print").equals(print).descending().page(NEAR_CANDIDATES)?.records;
            if let Some(old) = stored.into_iter().find(|old| is_near(&old.value)) {
                return Ok(Some(old.key));
            }
        }
        Ok(None)
    }

    fn place(&mut self, memory: &Memory) -> Result<Place> {
        let Some(print) = filing::session_print(memory) else { return Ok(Place::in_new_thread()) };
        let end = match self.ends.get(&print) {
            Some(end) => Some(*end),
            None => stored_end(memory, &print)?,
        };
        let place = end.and_then(|end| end.moved(1)).unwrap_or_else(Place::in_new_thread);
        self.ends.insert(print, place);
        Ok(place)
    }
}

fn stored_end(memory: &Memory, print: &str) -> Result<Option<Place>> {
    let latest = MEMORIES.by("print").equals(print).descending().first()?;
    let Some(place) = latest.filter(|it| it.value.owner == memory.owner).and_then(|it| Place::of(&it.key)) else {
        return Ok(None);
    };
    // Forgotten memories have no prints, but keep their places.
    Ok(MEMORIES.by_key().prefix(place.prefix()).descending().first()?.and_then(|last| Place::of(&last.key)))
}

fn is_kept(memory: &Memory) -> bool {
    matches!(memory.state(), State::Active | State::Archived)
}

/// Keeps all that either says, for as long as either would last.
fn merge(old: &mut Memory, new: Memory) -> Result<()> {
    old.tags = limits::names("tags", std::mem::take(&mut old.tags), Some(new.tags))?;
    old.links = limits::names("links", std::mem::take(&mut old.links), Some(new.links))?;
    old.shared_with = limits::names("sharedWith", std::mem::take(&mut old.shared_with), Some(new.shared_with))?;
    old.shared |= new.shared;
    old.query = match (old.query.take(), new.query) {
        (Some(known), Some(query)) if !known.contains(&query) => {
            Some(input::text("query, with that of its duplicate,", &format!("{known}\n{query}"), limits::NOTE_BYTES)?)
        }
        (known, query) => known.or(query),
    };
    old.expires = old.expires.zip(new.expires).map(|(one, other)| one.max(other));
    if new.tier == Tier::LongTerm {
        old.tier = Tier::LongTerm;
    }
    (old.marked, old.used) = (State::Active, new.used);
    Ok(())
}

pub(crate) fn expiry(tier: Tier, ttl_seconds: Option<f64>, expires_at: Option<&str>) -> Result<Option<f64>> {
    let seconds = match (ttl_seconds, expires_at) {
        (Some(_), Some(_)) => return Err(Error::invalid_argument("Give ttlSeconds or expiresAt, not both.")),
        (None, Some(end)) => return Ok(Some(Moment::parse("expiresAt", end)?.micros)),
        (None, None) if tier == Tier::LongTerm => return Ok(None),
        (None, None) => settings::working_ttl_seconds()?,
        (Some(seconds), None) if seconds > 0.0 && seconds.is_finite() => seconds,
        (Some(seconds), None) => {
            return Err(Error::invalid_argument(format!("ttlSeconds is {seconds}, but must be a number above 0.")));
        }
    };
    Ok(Some((moment::now() + seconds * SECOND).min(u64::MAX as f64).round()))
}
