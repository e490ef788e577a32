//! Finds the memories that bear on a query.
//!
//! The host ranks by words and by meaning, and gives only ids and scores. `evidence` fuses those, and only
//! the best few records are read.

mod cues;
mod evidence;
mod graph;
mod language;
mod weight;

use crate::api::{Hit, Key, Reasons, RecallRequest, Recalled, ScoreParts, State, Tier};
use crate::memory::{MEMORIES, Memory};
use crate::moment::Moment;
use crate::scope::{Scope, Viewer};
use crate::{filing, limits, words};
use cues::Cues;
use evidence::Evidence;
use weight::Scales;
use witmoot_sdk::{Error, Result, input, rank, time, usage};

const DEFAULT_LIMIT: u32 = 5;
/// A model gives almost every memory some score. Below this it is only noise.
const NOISE: f64 = 0.02;
/// How many hits each ranking gives, at least.
const DEPTH: u32 = 200;
/// How many more records than were asked for are read, since reading one may change its place.
const SPARE: usize = 20;

pub(crate) struct Search<'a> {
    pub scope: &'a Scope<'a>,
    pub query: &'a str,
    pub limit: u32,
    pub min_score: f64,
    pub with_archive: bool,
    pub now: Option<&'a str>,
}

pub(crate) struct Found {
    /// The best first.
    pub matches: Vec<Match>,
    pub model: Option<String>,
    pub notes: Vec<String>,
}

pub(crate) struct Match {
    pub memory: Memory,
    score: f64,
    why: Reasons,
    parts: ScoreParts,
}

pub(crate) fn recall(viewer: &Viewer, request: RecallRequest) -> Result<Recalled> {
    let key = request.key.unwrap_or_else(Key::none);
    let hints = key.hints();
    let Found { mut matches, model, mut notes } = find(&Search {
        scope: &Scope::new(viewer, Some(key), request.tags)?,
        query: &request.query,
        limit: request.limit.unwrap_or(DEFAULT_LIMIT),
        min_score: request.min_score.unwrap_or(0.0),
        with_archive: request.include_archived == Some(true),
        now: request.now.as_deref(),
    })?;
    if model.is_some() && request.min_score.is_none() {
        matches.retain(|found| rounded(found.score) >= NOISE);
    }
    if matches.is_empty() {
        notes.extend(hints);
    }
    let (count, mut tokens, mut bytes) = (matches.len(), request.max_tokens.unwrap_or(u32::MAX), limits::RESULT_BYTES);
    matches.retain(|found| {
        let left = tokens.checked_sub(words::tokens(&found.memory.value)).zip(bytes.checked_sub(found.memory.size()));
        (tokens, bytes) = left.unwrap_or((tokens, bytes));
        left.is_some()
    });
    if matches.len() < count {
        notes.push(format!("{} more matched, but did not fit in maxTokens or in one reply.", count - matches.len()));
    }
    touch(&matches.iter().map(|found| found.memory.id.clone()).collect::<Vec<_>>());
    let hits = matches.into_iter().map(Match::hit);
    let memories = hits.map(|hit| Hit { parts: hit.parts.filter(|_| request.explain == Some(true)), ..hit }).collect();
    Ok(Recalled { memories, model, note: joined(notes) })
}

pub(crate) fn find(search: &Search) -> Result<Found> {
    search.check()?;
    let now = Moment::parse("now", &search.now.map_or_else(time::now, str::to_owned))?;
    let mut notes = Vec::new();
    let cues = Cues::of(search.query, now.date, &mut notes);
    let (filter, depth) = (filing::filter(search.scope, search.with_archive), DEPTH.max(4 * search.limit));
    let by_words = rank::by_words("memories", &cues.words(), &filter, depth)?;
    let by_meaning = match language::obstacle(search.query) {
        Some(note) => Err(note),
        None => rank::by_meaning("memories", search.query, &filter, depth).map_err(|error| text_alone(&error)),
    };
    match &by_meaning {
        Ok(ranking) if ranking.pending > 0 => {
            notes.push(format!("{} memories have no vector yet, and were searched by text alone.", ranking.pending));
        }
        Ok(_) => {}
        Err(note) => notes.push(note.clone()),
    }
    let by_meaning = by_meaning.ok();
    let evidence = Evidence::new(&cues, &by_words, by_meaning.as_ref(), depth)?;
    let scales = Scales::new(&cues, now)?;

    let mut matches = Vec::new();
    for candidate in evidence.candidates() {
        let Some(memory) = MEMORIES.get(&candidate.place.id())?.filter(|memory| search.admits(memory)) else {
            continue;
        };
        let score = scales.score(&candidate, &memory);
        matches.push(Match {
            score,
            why: evidence.reasons(&candidate),
            parts: evidence.parts(&candidate, score),
            memory,
        });
        if matches.len() == search.limit as usize + SPARE {
            break;
        }
    }
    matches
        .sort_by(|one, other| other.score.total_cmp(&one.score).then(other.memory.order.total_cmp(&one.memory.order)));
    matches.truncate(search.limit as usize);
    matches.retain(|found| rounded(found.score) >= search.min_score);
    Ok(Found { matches, model: by_meaning.map(|ranking| ranking.model), notes })
}

/// Keeps these from the archive. It is only a hint, so a recall does not fail with it.
pub(crate) fn touch(ids: &[String]) {
    for some in ids.chunks(1000) {
        let _ = usage::touch("memories", some);
    }
}

pub(crate) fn text_alone(error: &Error) -> String {
    format!("Recall goes by text alone: {}.", error.message.trim_end_matches('.'))
}

pub(crate) fn joined(notes: Vec<String>) -> Option<String> {
    (!notes.is_empty()).then(|| notes.join(" "))
}

fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

impl Search<'_> {
    fn check(&self) -> Result<()> {
        input::within("limit", self.limit, 1..=limits::RECALLED)?;
        let min_score = self.min_score;
        if !(0.0..=1.0).contains(&min_score) {
            return Err(Error::invalid_argument(format!("minScore is {min_score}, but must be from 0 to 1.")));
        }
        input::text("query", self.query, limits::QUERY_BYTES).map(drop)
    }

    /// A neighbour has passed no filter yet, and a hit may have expired.
    fn admits(&self, memory: &Memory) -> bool {
        let names_task = self.scope.key.as_ref().is_some_and(|key| key.task.is_some());
        self.scope.holds(memory)
            && (memory.tier == Tier::LongTerm || names_task)
            && (memory.state() == State::Active || self.with_archive && memory.state() == State::Archived)
    }
}

impl Match {
    fn hit(self) -> Hit {
        let state = self.memory.state();
        let Memory { id, value, key, query, tags, at, tier, links, author, near_duplicate_of, .. } = self.memory;
        let (score, why, parts) = (rounded(self.score), self.why, Some(self.parts));
        Hit { id, value, score, why, parts, key, query, tags, at, tier, state, links, author, near_duplicate_of }
    }
}
