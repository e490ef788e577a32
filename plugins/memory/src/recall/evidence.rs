//! Fuses the rankings. Each kind of evidence is a share of what a perfect match would have, never a
//! rank or a share of the best hit's, so it means the same for every query.

use super::cues::{Cues, Kind};
use crate::api::{Reasons, ScoreParts};
use crate::memory::Place;
use crate::{settings, words};
use std::collections::{BTreeMap, BTreeSet};
use witmoot_sdk::Result;
use witmoot_sdk::rank::{MeaningRanking, WordRanking};

/// What a perfect match of each kind adds.
const WORDS: f64 = 1.6;
const MEANING: f64 = 1.9;
const LINK: f64 = 0.7;
const DATE: f64 = 0.3;
/// What is left of the other evidence when the query names a date, and the memory is not of it.
const OFF_DATE: f64 = 0.5;
/// How much of a neighbour's evidence a memory takes, by steps along the session. An answer follows its question.
const NEARBY: [(i32, f64); 4] = [(-1, 0.7), (-2, 0.5), (1, 0.4), (2, 0.3)];
/// The shares that come from the memory with its neighbours, and from anywhere in its session.
const WORDS_OF_SESSION: f64 = 0.25;
const MEANING_OF_NEARBY: f64 = 0.3;
const MEANING_OF_SESSION: f64 = 0.4;
/// Rarity is reckoned as if the store had this many more memories, so a store of three scores like a large one.
const UNSEEN_RECORDS: f64 = 50.0;
/// The weight left to a word, or a pair of characters, that no memory has.
const UNKNOWN_WORD: f64 = 0.75;
const UNKNOWN_PAIR: f64 = 0.25;
/// BM25, and a cosine as low as unrelated texts have, only break ties.
const TIE_BREAK: f64 = 0.02;

pub(super) struct Evidence<'a> {
    cues: &'a Cues,
    /// Each cue's share of the query's words, by its rarity. 0 for a date or a link.
    shares: Vec<f64>,
    hits: BTreeMap<Place, Signs>,
    /// The most that any memory of each thread has.
    threads: BTreeMap<u128, Signs>,
    /// For a memory that neither ranking reached.
    unranked: Signs,
}

#[derive(Clone, Copy, Default)]
struct Signs {
    /// A bit for each cue that it has.
    cues: u64,
    bm25: f64,
    cosine: Option<f64>,
    /// The cosine, from 0 for unrelated texts to 1.
    meaning: f64,
}

pub(super) struct Candidate {
    pub place: Place,
    /// The part of `total` that is from words.
    pub words: f64,
    pub total: f64,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        cues: &'a Cues,
        by_words: &WordRanking,
        by_meaning: Option<&MeaningRanking>,
        depth: u32,
    ) -> Result<Self> {
        let records = f64::from(by_words.records) + UNSEEN_RECORDS;
        let weights = cues.all.iter().zip(&by_words.frequencies).map(|(cue, frequency)| {
            let rarity = ((records + 1.0) / (f64::from(*frequency) + 0.5)).ln();
            match (cue.kind, frequency) {
                (Kind::Word, 0) if words::is_pair(&cue.text) => cue.strength * rarity * UNKNOWN_PAIR,
                (Kind::Word, 0) => cue.strength * rarity * UNKNOWN_WORD,
                (Kind::Word, _) => cue.strength * rarity,
                _ => 0.0,
            }
        });
        let whole = weights.clone().sum::<f64>().max(f64::MIN_POSITIVE);
        let shares = weights.map(|weight| weight / whole).collect();

        let (mut hits, mut unranked) = (BTreeMap::<Place, Signs>::new(), Signs::default());
        if let Some(ranking) = by_meaning {
            let unrelated = settings::unrelated_cosine()?;
            let meaning =
                |cosine: f64| ((cosine - unrelated) / (1.0 - unrelated)).max(0.0) + TIE_BREAK * cosine.max(0.0);
            if let Some(last) = ranking.hits.get(depth as usize - 1) {
                unranked.meaning = meaning(f64::from(last.score.min(last.score.midpoint(ranking.mean))));
            }
            hits.extend(ranking.hits.iter().filter_map(|hit| {
                let cosine = f64::from(hit.score);
                Some((Place::of(&hit.key)?, Signs { cosine: Some(cosine), meaning: meaning(cosine), ..unranked }))
            }));
        }
        for (place, hit) in by_words.hits.iter().filter_map(|hit| Some((Place::of(&hit.key)?, hit))) {
            let signs = hits.entry(place).or_insert(unranked);
            (signs.cues, signs.bm25) = (hit.words, (f64::from(hit.score) / whole).clamp(0.0, 2.0));
        }
        let mut threads = BTreeMap::<u128, Signs>::new();
        for (place, signs) in &hits {
            let best = threads.entry(place.thread).or_default();
            (best.cues, best.meaning) = (best.cues | signs.cues, best.meaning.max(signs.meaning));
        }
        Ok(Self { cues, shares, hits, threads, unranked })
    }

    /// The hits and their neighbours, the best first. A neighbour may not exist.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let around = |hit: &Place| [0, 1, 2, -1, -2].map(|steps| hit.moved(steps));
        let places: BTreeSet<Place> = self.hits.keys().flat_map(around).flatten().collect();
        let mut candidates: Vec<_> = places.into_iter().rev().map(|place| self.weigh(place)).collect();
        candidates.retain(|candidate| candidate.total > 0.0);
        candidates.sort_by(|one, other| other.total.total_cmp(&one.total));
        candidates
    }

    pub(super) fn reasons(&self, candidate: &Candidate) -> Reasons {
        let own = self.signs(candidate.place);
        let lent = self.nearby(candidate.place).map(|(place, share, signs)| {
            let words = WORDS * share * self.covered(signs.cues & !own.cues);
            (place, words + MEANING * MEANING_OF_NEARBY * (share * signs.meaning - own.meaning).max(0.0))
        });
        let neighbour = lent.filter(|(_, lent)| *lent > 0.0).max_by(|one, other| one.1.total_cmp(&other.1));
        let shown = |kind| self.cues.among(own.cues, kind).map(|cue| cue.shown.clone());
        Reasons {
            words: shown(Kind::Word).collect(),
            meaning: own.cosine.map(super::rounded),
            neighbour: neighbour.map(|(place, _)| place.id()),
            date: self.cues.strongest(own.cues, Kind::Date).map(|cue| cue.shown.clone()),
            links: shown(Kind::Link).collect::<BTreeSet<_>>().into_iter().collect(),
        }
    }

    /// What it would have with no other memory in its session is its own, and the rest is lent.
    pub(super) fn parts(&self, candidate: &Candidate, score: f64) -> ScoreParts {
        let own = self.signs(candidate.place);
        let (date, timely) = (DATE * self.strength(own, Kind::Date), self.timeliness(own));
        let words = timely * WORDS * (self.covered(own.cues) + TIE_BREAK * own.bm25);
        let (meaning, links) = (timely * MEANING * own.meaning, timely * LINK * self.strength(own, Kind::Link));
        let alone = words + meaning + date + links;
        let part = |evidence: f64| super::rounded(score * evidence / candidate.total.max(alone));
        let neighbours = part((candidate.total - alone).max(0.0));
        ScoreParts { words: part(words), meaning: part(meaning), neighbours, date: part(date), links: part(links) }
    }

    fn weigh(&self, place: Place) -> Candidate {
        let (own, session) = (self.signs(place), self.threads.get(&place.thread).copied().unwrap_or_default());
        // Each word counts once, where it is nearest.
        let (mut seen, mut near_words, mut near_meaning) = (own.cues, self.covered(own.cues), own.meaning);
        for (_, share, signs) in self.nearby(place) {
            near_words += share * self.covered(signs.cues & !seen);
            near_meaning = near_meaning.max(share * signs.meaning);
            seen |= signs.cues;
        }
        let words = (1.0 - WORDS_OF_SESSION) * near_words + WORDS_OF_SESSION * self.covered(session.cues);
        let meaning = (1.0 - MEANING_OF_NEARBY - MEANING_OF_SESSION) * own.meaning
            + MEANING_OF_NEARBY * near_meaning
            + MEANING_OF_SESSION * session.meaning;
        let (date, timely) = (self.strength(own, Kind::Date), self.timeliness(own));
        let words = timely * WORDS * (words + TIE_BREAK * own.bm25);
        Candidate {
            place,
            words,
            total: words + timely * (MEANING * meaning + LINK * self.strength(own, Kind::Link)) + DATE * date,
        }
    }

    fn strength(&self, signs: Signs, kind: Kind) -> f64 {
        self.cues.strongest(signs.cues, kind).map_or(0.0, |cue| cue.strength)
    }

    fn timeliness(&self, signs: Signs) -> f64 {
        if self.cues.has_date() { OFF_DATE + (1.0 - OFF_DATE) * self.strength(signs, Kind::Date) } else { 1.0 }
    }

    fn signs(&self, place: Place) -> Signs {
        self.hits.get(&place).copied().unwrap_or(self.unranked)
    }

    /// The neighbours that are hits, the one that lends most first.
    fn nearby(&self, place: Place) -> impl Iterator<Item = (Place, f64, &Signs)> {
        NEARBY.into_iter().filter_map(move |(steps, share)| {
            let neighbour = place.moved(steps)?;
            Some((neighbour, share, self.hits.get(&neighbour)?))
        })
    }

    /// The share of the query's words that these cues are.
    fn covered(&self, cues: u64) -> f64 {
        self.shares.iter().enumerate().filter(|(bit, _)| cues >> bit & 1 == 1).map(|(_, share)| share).sum()
    }
}
