//! One model's vectors of a collection's rows, and the rows that still lack one.
//!
//! The store keeps each vector as an aside, in a space that is named for the model, behind the fingerprint
//! of the text that it was made from. It counts only while the record has that text.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use witmoot_embed::{Model, Quantised, Vectors};
use witmoot_store::{Collection, Records, Result};

use super::rows::{Fingerprint, Rows, Selection};
use crate::capability::wit::rank::{MeaningHit, MeaningRanking};

pub(crate) const SPACES: &str = "vectors/";
/// How long a text that the model refused is left alone.
const REFUSAL_LASTS: Duration = Duration::from_secs(600);

pub(super) struct Meanings {
    pub(super) space: String,
    cursor: u64,
    pub(super) vectors: Vectors,
    missing: BTreeSet<u32>,
    /// Missing too, but not waited for until these times.
    refused: BTreeMap<u32, Instant>,
}

pub(super) fn space_of(model: &Model) -> String {
    format!("{SPACES}{}", model.identity())
}

pub(super) fn encode(fingerprint: Fingerprint, vector: &Quantised) -> Vec<u8> {
    fingerprint.into_iter().chain(vector.bytes()).collect()
}

impl Meanings {
    pub(super) fn new(space: String, rows: &Rows) -> Self {
        let missing = rows.numbers().filter(|&number| rows[number].meaning.is_some()).collect();
        Self { space, cursor: 0, vectors: Vectors::default(), missing, refused: BTreeMap::new() }
    }

    /// For a row that is new, is gone, or has another text.
    pub(super) fn reset(&mut self, number: u32, has_text: bool) {
        self.vectors.remove(number);
        self.refused.remove(&number);
        if has_text {
            self.missing.insert(number)
        } else {
            self.missing.remove(&number)
        };
    }

    pub(super) fn refuse(&mut self, number: u32) {
        if self.missing.remove(&number) {
            self.refused.insert(number, Instant::now() + REFUSAL_LASTS);
        }
    }

    /// `records` must be the snapshot that `rows` has caught up with.
    pub(super) fn follow(&mut self, records: &mut Records, collection: &Collection, rows: &Rows) -> Result<()> {
        let Self { space, cursor, vectors, missing, refused } = self;
        let now = Instant::now();
        missing.extend(refused.extract_if(.., |_, until| *until <= now).map(|(number, _)| number));
        if missing.is_empty() && refused.is_empty() {
            return Ok(());
        }
        *cursor = records.follow_asides(collection, space, *cursor, |key, value| {
            if let Some((number, (fingerprint, vector))) = rows.with_key(key).zip(value.split_first_chunk())
                && rows[number].meaning == Some(*fingerprint)
                && vectors.put(number, &Quantised::from_bytes(vector))
            {
                missing.remove(&number);
                refused.remove(&number);
            }
        })?;
        Ok(())
    }

    /// The rows that are worth embedding now, the latest first.
    pub(super) fn due(&self) -> impl Iterator<Item = u32> {
        self.missing.iter().rev().copied()
    }

    pub(super) fn rank(
        &self,
        model: &Model,
        query: &Quantised,
        rows: &Rows,
        selection: &Selection,
        limit: usize,
    ) -> MeaningRanking {
        let cosines = self.vectors.cosines(query, &selection.rows);
        let add = |(sum, squares): (f64, f64), &(_, cosine): &(u32, f32)| {
            (sum + f64::from(cosine), squares + f64::from(cosine * cosine))
        };
        let ((sum, squares), count) = (cosines.iter().fold((0.0, 0.0), add), cosines.len().max(1) as f64);
        let mean = sum / count;
        let hit = |(number, score)| MeaningHit { key: rows[number].key.to_string(), score };
        MeaningRanking {
            hits: super::best(cosines, rows, limit).into_iter().map(hit).collect(),
            model: model.name().to_owned(),
            mean: mean as f32,
            deviation: (squares / count - mean * mean).max(0.0).sqrt() as f32,
            pending: self.missing.iter().chain(self.refused.keys()).filter(|&&number| selection.has(number)).count()
                as u32,
        }
    }
}
