//! Turns a memory's evidence into its score, by what only its record shows.

use super::cues::Cues;
use super::evidence::Candidate;
use crate::memory::Memory;
use crate::moment::{DAY, Moment};
use crate::{settings, words};
use witmoot_sdk::Result;

/// For a value such as "Ana: I moved", when the query names Ana. What she says of herself has no other sign of her.
const NAMED_SPEAKER: f64 = 1.4;
const SPEAKER_BYTES: usize = 40;
/// A value that ends by asking is less often the answer.
const QUESTION: f64 = 0.9;
/// A text longer than this has many words by chance.
const LONG_BYTES: f64 = 2000.0;

pub(super) struct Scales<'a> {
    cues: &'a Cues,
    now: Moment,
    recency_weight: f64,
    half_life: f64,
}

impl<'a> Scales<'a> {
    pub(super) fn new(cues: &'a Cues, now: Moment) -> Result<Self> {
        // A query that names a date has said how old the answer is.
        let recency_weight = if cues.has_date() { 0.0 } else { settings::recency_weight()? };
        Ok(Self { cues, now, recency_weight, half_life: settings::half_life_days()? * DAY })
    }

    /// From 0 to 1. Each further piece of evidence closes the same share of the gap that is left.
    pub(super) fn score(&self, candidate: &Candidate, memory: &Memory) -> f64 {
        let value = memory.value.trim();
        let by_chance = 1.0 - (LONG_BYTES / value.len() as f64).min(1.0).powf(0.25);
        let mut evidence = candidate.total - by_chance * candidate.words;
        let speaker = value.split_once([':', '：']).map(|(name, _)| name).filter(|name| name.len() <= SPEAKER_BYTES);
        if speaker.is_some_and(|name| words::names(&self.cues.telling, name)) {
            evidence *= NAMED_SPEAKER;
        }
        if value.ends_with(['?', '？']) {
            evidence *= QUESTION;
        }
        let age = Moment::read(&memory.at).map_or(0.0, |at| (self.now.micros - at.micros).max(0.0));
        evidence *= 1.0 - self.recency_weight * age / (age + self.half_life);
        1.0 - (-evidence).exp()
    }
}
