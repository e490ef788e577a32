//! Ranked search. First come entities that have the query as their id or name, then those whose own
//! record matches, then those with a matching observation. Scores are not shown, since the store
//! computes them over hidden records too.

use crate::entity::{ENTITIES, Entity};
use crate::knowledge_api::{Hit, Matches, SearchRequest};
use crate::observation::OBSERVATIONS;
use crate::paging::{self, Room};
use crate::types::Types;
use crate::viewer::Viewer;
use crate::{limits, text};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;
use witmoot_sdk::paging::page_size;
use witmoot_sdk::{Collection, Error, Matching, Result, input};

const DEFAULT_PAGE: u32 = 10;
/// The store ranks every match for each batch, so the first should fill a usual page and the rest be few.
const FIRST_BATCH: u32 = 50;
const LATER_BATCH: u32 = 1000;
const EXCERPTS: usize = 3;
const EXCERPT_CHARS: usize = 300;

/// The page that is being filled.
struct Results<'a> {
    viewer: &'a Viewer,
    types: Types,
    include_superseded: bool,
    words: Words,
    /// The entities that were offered, wanted or not.
    offered: BTreeSet<String>,
    /// How many results earlier pages had, and how many have been met so far.
    skipped: usize,
    met: usize,
    room: Room,
    matches: Matches,
}

pub(crate) fn search(viewer: &Viewer, request: &SearchRequest) -> Result<Matches> {
    let query = request.query.trim();
    if query.is_empty() {
        return Err(Error::invalid_argument("query is empty. Give some words, or list the entities instead."));
    }
    input::at_most_bytes("query", query, limits::LABEL_BYTES)?;
    let mut results = Results {
        viewer,
        types: Types::new("types", request.types.clone())?,
        include_superseded: request.include_superseded == Some(true),
        words: Words::new(query),
        offered: BTreeSet::new(),
        skipped: request.after.as_deref().map_or(Ok(0), str::parse).map_err(|_| paging::bad_cursor())?,
        met: 0,
        room: Room::new(page_size(request.limit.or(Some(DEFAULT_PAGE)))?),
        matches: Matches { hits: Vec::new(), next: None, truncated: false },
    };
    results.fill(query, if request.any_word == Some(true) { Matching::Any } else { Matching::All })?;
    Ok(results.matches)
}

impl Results<'_> {
    fn fill(&mut self, query: &str, matching: Matching) -> Result<()> {
        Entity::called(self.viewer, query, None)?.into_iter().try_for_each(|entity| self.offer(entity, None))?;

        // A type is among an entity's words, so naming it spares the store from ranking the others.
        let narrowed = match self.types.names() {
            [only] if matching == Matching::All && !self.words.0.is_empty() => format!("{query} {only}"),
            _ => query.to_owned(),
        };
        self.each_batch(&ENTITIES, &narrowed, matching, |results, mut entities| {
            // The store favours short records, though a match in the name says more.
            entities.sort_by_cached_key(|entity| !results.words.are_in_heading(entity));
            entities.into_iter().try_for_each(|entity| results.offer(entity, None))
        })?;
        self.each_batch(&OBSERVATIONS, query, matching, |results, observations| {
            for observation in observations {
                if !results.is_full()
                    && !results.offered.contains(&observation.entity_ref)
                    && let Some(entity) = Entity::at(results.viewer, &observation.entity_ref)?
                {
                    results.offer(entity, Some(observation.content))?;
                }
            }
            Ok(())
        })
    }

    fn each_batch<T: Serialize + DeserializeOwned>(
        &mut self,
        collection: &Collection<T>,
        query: &str,
        matching: Matching,
        take: impl Fn(&mut Self, Vec<T>) -> Result<()>,
    ) -> Result<()> {
        let (mut offset, mut later_batch) = (0, LATER_BATCH);
        while !self.is_full() {
            if offset >= limits::RANKED_RECORDS {
                self.matches.truncated = true;
                break;
            }
            let size = if offset == 0 { FIRST_BATCH } else { later_batch.min(limits::RANKED_RECORDS - offset) };
            let hits = match collection.search(query, matching, offset, size) {
                // The store refuses a batch of very large records.
                Err(error) if error.code == "invalid-argument" && size > FIRST_BATCH => {
                    later_batch = FIRST_BATCH;
                    continue;
                }
                hits => hits?,
            };
            let is_last = hits.len() < size as usize;
            take(self, hits.into_iter().map(|hit| hit.record.value).collect())?;
            if is_last {
                break;
            }
            offset += size;
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.matches.next.is_some()
    }

    fn offer(&mut self, entity: Entity, observation: Option<String>) -> Result<()> {
        let is_wanted = self.viewer.sees(&entity.audience)
            && self.types.allow(&entity.r#type)
            && (self.include_superseded || entity.supersession.is_none());
        if self.is_full() || !self.offered.insert(entity.reference()) || !is_wanted {
            return Ok(());
        }
        if self.met >= self.skipped {
            if !self.room.admits(&entity, true) {
                self.matches.next = Some(self.met.to_string());
                return Ok(());
            }
            let best = observation.as_ref().map_or_else(|| self.words.best_of(&entity.notes), |found| vec![found]);
            let excerpts = best.into_iter().map(|note| text::shortened(note, EXCERPT_CHARS)).collect();
            self.matches.hits.push(Hit { entity: entity.entry(self.viewer)?, excerpts });
        }
        self.met += 1;
        Ok(())
    }
}

/// The query's words, roughly. The store decides what matches; these only choose among what it found.
struct Words(Vec<String>);

impl Words {
    fn new(query: &str) -> Self {
        let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem = |word: String| {
            let mut stems = ["ing", "ed", "es", "s", "e"].into_iter().filter_map(|ending| word.strip_suffix(ending));
            stems.find(|stem| stem.len() >= 3).unwrap_or(&word).to_owned()
        };
        Self(words.map(str::to_lowercase).map(stem).collect())
    }

    fn count_in(&self, text: &str) -> usize {
        let text = text.to_lowercase();
        self.0.iter().filter(|word| text.contains(word.as_str())).count()
    }

    fn are_in_heading(&self, entity: &Entity) -> bool {
        let parts = [&entity.chosen_id, &entity.name, &entity.label].map(|part| part.as_deref().unwrap_or_default());
        self.count_in(&parts.join(" ")) == self.0.len()
    }

    fn best_of<'a>(&self, notes: &'a [String]) -> Vec<&'a String> {
        let mut counted: Vec<_> = notes.iter().map(|note| (self.count_in(note), note)).filter(|it| it.0 > 0).collect();
        counted.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        counted.into_iter().take(EXCERPTS).map(|(_, note)| note).collect()
    }
}
