//! A collection's records as numbered rows, and which of them pass a filter.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

/// A recall asks several things under one filter, and the next recall often has the same.
const KEPT_SELECTIONS: usize = 8;
const TOLERATED_GAPS: usize = 4_096;

/// A record must carry at least one label of each inner list.
pub(crate) type Filter = Vec<Vec<String>>;

/// The start of a text's SHA-256.
pub(super) type Fingerprint = [u8; 12];

/// A number is never used again, so a deleted record's may stay in other lists: no selection has it.
#[derive(Default)]
pub(super) struct Rows {
    rows: Vec<Row>,
    by_key: HashMap<Arc<str>, u32>,
    by_origin: HashMap<u64, u32>,
    /// Each ascending.
    by_label: HashMap<Arc<str>, Vec<u32>>,
    selections: VecDeque<(Filter, Arc<Selection>)>,
}

#[derive(Default)]
pub(super) struct Row {
    pub(super) key: Arc<str>,
    pub(super) origin: u64,
    /// How many terms its `text` fields have.
    pub(super) length: u32,
    /// Of its `text` fields.
    pub(super) words: Fingerprint,
    /// Of its `embed` fields, unless they are empty.
    pub(super) meaning: Option<Fingerprint>,
    pub(super) labels: Box<[Arc<str>]>,
}

pub(super) struct Selection {
    bits: Vec<u64>,
    /// Ascending.
    pub(super) rows: Vec<u32>,
    pub(super) mean_length: f32,
}

impl Rows {
    /// One more than the highest number.
    pub(super) fn end(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn is_mostly_gaps(&self) -> bool {
        self.rows.len() > 2 * self.by_key.len() + TOLERATED_GAPS
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = u32> {
        self.by_origin.values().copied()
    }

    pub(super) fn with_key(&self, key: &str) -> Option<u32> {
        self.by_key.get(key).copied()
    }

    pub(super) fn with_origin(&self, origin: u64) -> Option<u32> {
        self.by_origin.get(&origin).copied()
    }

    /// Puts a row in the place of another, or else after the last. Returns its number.
    pub(super) fn put(&mut self, place: Option<u32>, row: Row, mut labels: Vec<String>) -> u32 {
        let number = place.inspect(|&number| self.remove(number)).unwrap_or(self.rows.len() as u32);
        labels.sort_unstable();
        labels.dedup();
        let labels = labels.into_iter().map(|label| {
            let label = self.by_label.get_key_value(&*label).map_or_else(|| label.into(), |(known, _)| known.clone());
            let carriers = self.by_label.entry(label.clone()).or_default();
            carriers.insert(carriers.partition_point(|other| *other < number), number);
            label
        });
        let row = Row { labels: labels.collect(), ..row };
        self.by_key.insert(row.key.clone(), number);
        self.by_origin.insert(row.origin, number);
        self.selections.clear();
        match self.rows.get_mut(number as usize) {
            Some(old) => *old = row,
            None => self.rows.push(row),
        }
        number
    }

    pub(super) fn remove(&mut self, number: u32) {
        let row = std::mem::take(&mut self.rows[number as usize]);
        self.by_key.remove(&row.key);
        self.by_origin.remove(&row.origin);
        self.selections.clear();
        for label in &row.labels {
            let Some(carriers) = self.by_label.get_mut(label) else { continue };
            if let Ok(at) = carriers.binary_search(&number) {
                carriers.remove(at);
            }
            if carriers.is_empty() {
                self.by_label.remove(label);
            }
        }
    }

    pub(super) fn select(&mut self, filter: &Filter) -> Arc<Selection> {
        if let Some((_, selection)) = self.selections.iter().find(|(known, _)| known == filter) {
            return selection.clone();
        }
        let carrying = |labels: &Vec<String>| {
            self.bits_of(labels.iter().filter_map(|label| self.by_label.get(label.as_str())).flatten().copied())
        };
        let both = |mut bits: Vec<u64>, others: Vec<u64>| {
            bits.iter_mut().zip(others).for_each(|(bits, others)| *bits &= others);
            bits
        };
        let bits = filter.iter().map(carrying).reduce(both).unwrap_or_else(|| self.bits_of(self.numbers()));
        let mut rows = Vec::new();
        for (first, mut rest) in (0..).step_by(64).zip(bits.iter().copied()) {
            while rest != 0 {
                rows.push(first + rest.trailing_zeros());
                rest &= rest - 1;
            }
        }
        let length: u64 = rows.iter().map(|&number| u64::from(self[number].length)).sum();
        let selection =
            Arc::new(Selection { bits, mean_length: length.max(1) as f32 / rows.len().max(1) as f32, rows });
        self.selections.truncate(KEPT_SELECTIONS - 1);
        self.selections.push_front((filter.clone(), selection.clone()));
        selection
    }

    fn bits_of(&self, numbers: impl Iterator<Item = u32>) -> Vec<u64> {
        let mut bits = vec![0; self.rows.len().div_ceil(64)];
        numbers.for_each(|number| bits[number as usize / 64] |= 1 << (number % 64));
        bits
    }
}

impl std::ops::Index<u32> for Rows {
    type Output = Row;

    fn index(&self, number: u32) -> &Row {
        &self.rows[number as usize]
    }
}

impl Selection {
    pub(super) fn has(&self, number: u32) -> bool {
        self.bits[number as usize / 64] & (1 << (number % 64)) != 0
    }
}
