//! BM25 over the store's postings, with the statistics of the selected records alone. So one user's
//! scores say nothing of another's records.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use witmoot_store::{Collection, Records, Result, search_terms};

use super::rows::{Rows, Selection};
use crate::capability::wit::rank::{Word, WordHit, WordRanking};

/// The usual values, and those of FTS5.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Far more than any word of Chinese or Thai splits into.
const MAX_TERMS_PER_WORD: usize = 32;
/// 32 MB. A term counts as this many more, for its name and its place in the map.
const MAX_KEPT_POSTINGS: usize = 4 << 20;
const POSTINGS_PER_TERM: usize = 16;

/// Each row that has a term, ascending, and how often it has it.
type List = Arc<Vec<(u32, u32)>>;

/// The lists of terms that were asked for lately. They follow new records without the store's help.
#[derive(Default)]
pub(super) struct Postings {
    lists: HashMap<String, List>,
    size: usize,
}

impl Postings {
    pub(super) fn has(&self, term: &str) -> bool {
        self.lists.contains_key(term)
    }

    pub(super) fn add_row(&mut self, number: u32, text: &str) {
        if self.lists.is_empty() {
            return;
        } else if !text.is_ascii() {
            // In scripts without spaces, the store also indexes single characters, which are not among the search terms.
            self.lists.retain(|term, _| term.is_ascii() || term.chars().nth(1).is_some());
        }
        let mut counts = BTreeMap::new();
        search_terms(text).into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
        for (term, count) in counts {
            if let Some(list) = self.lists.get_mut(&term) {
                Arc::make_mut(list).push((number, count));
                self.size += 1;
            }
        }
    }

    /// `records` must be the snapshot that `rows` has caught up with.
    pub(super) fn get(
        &mut self,
        term: &str,
        records: &mut Records,
        collection: &Collection,
        rows: &Rows,
    ) -> Result<List> {
        if let Some(list) = self.lists.get(term) {
            return Ok(list.clone());
        }
        let found = records.postings(collection, term)?.into_iter();
        let mut list: Vec<_> = found.filter_map(|(origin, count)| Some((rows.with_origin(origin)?, count))).collect();
        list.sort_unstable();
        let list = Arc::new(list);
        if self.size > MAX_KEPT_POSTINGS {
            *self = Self::default();
        }
        self.size += list.len() + POSTINGS_PER_TERM;
        self.lists.insert(term.to_owned(), list.clone());
        Ok(list)
    }

    pub(super) fn forget(&mut self, term: &str) {
        self.lists.remove(term);
    }
}

pub(super) fn terms_of(word: &Word) -> Vec<String> {
    let mut terms = search_terms(&word.text);
    terms.truncate(MAX_TERMS_PER_WORD);
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// How many terms a text has.
pub(super) fn length(text: &str) -> u32 {
    match text.is_ascii() {
        // Stemming them only to count them would be most of the cost of making an index.
        true => {
            text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).count() as u32
        }
        false => search_terms(text).len() as u32,
    }
}

/// `lists` has, for each word, a list for each of its terms.
pub(super) fn rank(
    words: &[Word],
    lists: &[Vec<List>],
    rows: &Rows,
    selection: &Selection,
    limit: usize,
) -> WordRanking {
    let (mut scores, mut had) = (vec![0.0; rows.end()], vec![0_u64; rows.end()]);
    let (records, mut found, mut frequencies) = (selection.rows.len() as f32, Vec::new(), Vec::new());
    for (place, (word, lists)) in words.iter().zip(lists).enumerate() {
        let having = having_all(lists, selection);
        frequencies.push(having.len() as u32);
        let rarity = ((records - having.len() as f32 + 0.5) / (having.len() as f32 + 0.5)).ln_1p();
        for (number, count) in having {
            let (count, had) = (count as f32, &mut had[number as usize]);
            let damping = K1 * (1.0 - B + B * rows[number].length as f32 / selection.mean_length);
            scores[number as usize] += word.weight * rarity * (K1 + 1.0) * count / (count + damping);
            found.extend((*had == 0).then_some(number));
            *had |= 1 << place;
        }
    }
    let best = super::best(found.into_iter().map(|number| (number, scores[number as usize])).collect(), rows, limit);
    let hit =
        |(number, score): (u32, f32)| WordHit { key: rows[number].key.to_string(), score, words: had[number as usize] };
    WordRanking { hits: best.into_iter().map(hit).collect(), records: selection.rows.len() as u32, frequencies }
}

/// A record has a word of several terms if it has all of them, and as often as it has the least.
fn having_all(lists: &[List], selection: &Selection) -> Vec<(u32, u32)> {
    let Some(shortest) = lists.iter().min_by_key(|list| list.len()) else { return Vec::new() };
    let in_all = |&(number, count): &(u32, u32)| {
        let count_in = |list: &List| Some(list[list.binary_search_by_key(&number, |posting| posting.0).ok()?].1);
        let mut others = lists.iter().filter(|list| !Arc::ptr_eq(list, shortest));
        Some((number, others.try_fold(count, |least, list| Some(least.min(count_in(list)?)))?))
    };
    shortest.iter().filter(|(number, _)| selection.has(*number)).filter_map(in_all).collect()
}
