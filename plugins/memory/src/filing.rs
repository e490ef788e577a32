//! The fields by which the indexes find a memory. All derive from the memory, and erasing it empties each list.

use crate::api::{Key, State, Tier};
use crate::memory::Memory;
use crate::moment::Moment;
use crate::scope::Scope;
use crate::{dates, likeness};
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;
use std::hash::Hasher;
use witmoot_sdk::text::spelling;

/// The standing of active working memory. Any other memory's is its state.
pub(crate) const WORKING: &str = "working";

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Filing {
    /// What a ranking filters by. Empty if it cannot be recalled.
    pub labels: Vec<String>,
    /// Made-up words for its dates and links, so that one search of the text index finds those too.
    pub marks: Vec<String>,
    /// The lists that it is in, under its `standing`.
    pub groups: Vec<String>,
    pub standing: String,
    /// What leads from a new memory to its duplicates and its session.
    pub prints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_since: Option<f64>,
}

impl Filing {
    pub(crate) fn of(memory: &Memory) -> Self {
        let (key, audiences) = (&memory.key, memory.audiences());
        let is_kept = matches!(memory.marked, State::Active | State::Archived);
        let standing = match (memory.marked, memory.tier) {
            (State::Active, Tier::Working) => WORKING.into(),
            (state, _) => spelling(state),
        };
        let mut filing = Self {
            due: memory.expires.filter(|_| is_kept),
            idle_since: (memory.marked == State::Active && memory.tier == Tier::LongTerm).then_some(memory.used),
            prints: [likeness::exact_print(memory)].into_iter().chain(session_print(memory)).collect(),
            ..Self::default()
        };
        filing.marks = Moment::read(&memory.at).map(|at| dates::marks(at.date, &memory.value)).unwrap_or_default();
        filing.marks.extend(memory.links.iter().map(|link| link_mark(link)));
        for audience in &audiences {
            filing.groups.extend([group(audience, None), user_group(audience, key, "user", None)]);
            filing.groups.extend(narrowings(key).map(|(part, name)| user_group(audience, key, part, Some(name))));
        }
        if is_kept {
            filing.labels.extend(audiences.iter().map(|audience| shelf(audience, key, &standing)));
            filing.labels.extend(narrowings(key).map(|(part, name)| label(part, name)));
            filing.labels.extend(memory.tags.iter().map(|tag| label("tag", tag)));
            filing.prints.extend(likeness::near_prints(memory, &likeness::vocabulary(&memory.value)));
        }
        Self { standing, ..filing }
    }
}

/// The filter of a ranking. Audience, user and standing make one label, so a plain recall has one short list.
pub(crate) fn filter(scope: &Scope, with_archive: bool) -> Vec<Vec<String>> {
    let key = scope.key.clone().unwrap_or_else(Key::none);
    let standings = [
        (spelling(State::Active), true),
        (spelling(State::Archived), with_archive),
        (WORKING.into(), key.task.is_some()),
    ];
    let standings = standings.iter().filter(|(_, is_wanted)| *is_wanted);
    let shelves =
        standings.flat_map(|(standing, _)| scope.viewer.audiences().map(|audience| shelf(audience, &key, standing)));
    let mut filter = vec![shelves.collect()];
    let narrowings = narrowings(&key).filter(|(part, _)| !(scope.with_general && matches!(*part, "task" | "agent")));
    filter.extend(narrowings.map(|(part, name)| vec![label(part, name)]));
    filter.extend((!scope.tags.is_empty()).then(|| scope.tags.iter().map(|tag| label("tag", tag)).collect()));
    filter
}

/// The smallest list that has all of an audience's memories under a key.
pub(crate) fn group(audience: &str, key: Option<&Key>) -> String {
    match key.map(|key| (key, narrowings(key).next())) {
        None => digest(&[Some(audience)]),
        Some((key, None)) => user_group(audience, key, "user", None),
        Some((key, Some((part, name)))) => user_group(audience, key, part, Some(name)),
    }
}

/// Whether [`group`] has no other memories.
pub(crate) fn is_whole_group(key: Option<&Key>) -> bool {
    key.is_none_or(|key| narrowings(key).count() <= 1)
}

pub(crate) fn session_print(memory: &Memory) -> Option<String> {
    let Key { user, session, .. } = &memory.key;
    Some(digest(&[Some("session"), Some(&memory.owner), user.as_deref(), Some(session.as_deref()?)]))
}

/// It starts and ends with a digit, so stemming leaves it alone.
pub(crate) fn link_mark(link: &str) -> String {
    format!("0l{}", hash(&[Some(link)]))
}

pub(crate) fn digest(parts: &[Option<&str>]) -> String {
    format!("{:x}", hash(parts))
}

pub(crate) fn hash(parts: &[Option<&str>]) -> u64 {
    let mut hasher = SipHasher13::new();
    for part in parts {
        // Neither byte occurs in UTF-8.
        hasher.write(part.map_or(&[0xfe], str::as_bytes));
        hasher.write(&[0xff]);
    }
    hasher.finish()
}

/// The parts of a key besides its user, the narrowest first.
fn narrowings(key: &Key) -> impl Iterator<Item = (&'static str, &str)> {
    let parts = [("task", &key.task), ("session", &key.session), ("agent", &key.agent)];
    parts.into_iter().filter_map(|(part, name)| Some((part, name.as_deref()?)))
}

fn user_group(audience: &str, key: &Key, part: &str, name: Option<&str>) -> String {
    digest(&[Some(audience), key.user.as_deref(), Some(part), name])
}

fn shelf(audience: &str, key: &Key, standing: &str) -> String {
    let task = key.task.as_deref().filter(|_| standing == WORKING);
    digest(&[Some(audience), key.user.as_deref(), Some(standing), task])
}

fn label(part: &str, name: &str) -> String {
    digest(&[Some(part), Some(name)])
}
