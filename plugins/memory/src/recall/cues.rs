//! What a query gives to search by: its words, its dates, and what the knowledge graph ties to it.

use super::graph;
use crate::{dates, words};
use jiff::civil::Date;
use std::collections::BTreeSet;
use witmoot_sdk::rank;

/// One ranking takes this many words. Dates and links get a part, and the query's own words the rest.
const MOST: usize = 64;
const MOST_DATES: usize = 24;
const MOST_LINKS: usize = 16;

pub(super) struct Cues {
    pub all: Vec<Cue>,
    /// All of the query's telling words, even those that did not fit.
    pub telling: Vec<String>,
}

pub(super) struct Cue {
    pub kind: Kind,
    /// What the text index is asked for. A memory must have all of its words.
    pub text: String,
    /// From 0 to 1.
    pub strength: f64,
    /// How a hit's reasons name it.
    pub shown: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Word,
    Date,
    Link,
}

impl Cues {
    pub(super) fn of(query: &str, today: Date, notes: &mut Vec<String>) -> Self {
        let (sought, rest) = dates::sought(query, today);
        let date = |sought: dates::Sought| Cue {
            kind: Kind::Date,
            text: sought.mark,
            strength: sought.strength,
            shown: sought.period,
        };
        let mut all: Vec<Cue> = sought.into_iter().take(MOST_DATES).map(date).collect();
        let mut seen = BTreeSet::new();
        let mut telling = words::telling(&rest);
        // With only a date, "what did I do yesterday?" has nothing else to match.
        telling.retain(|word| (all.is_empty() || !words::is_common(word)) && seen.insert(word.clone()));
        let mut best = telling.clone();
        if best.len() > MOST / 2 {
            // Longer words tend to be rarer.
            best.sort_by_key(|word| std::cmp::Reverse(word.len()));
        }
        match graph::cues(&best[..best.len().min(MOST / 2)], &telling) {
            Ok(links) => all.extend(links.into_iter().take(MOST_LINKS)),
            Err(error) => notes.push(format!("The knowledge graph was left out: {}", error.message)),
        }
        best.truncate(MOST - all.len());
        let word =
            |text: String| Cue { kind: Kind::Word, strength: words::substance(&text), shown: text.clone(), text };
        all.extend(best.into_iter().map(word));
        Self { all, telling }
    }

    pub(super) fn words(&self) -> Vec<rank::Word> {
        self.all.iter().map(|cue| rank::Word { text: cue.text.clone(), weight: cue.strength as f32 }).collect()
    }

    pub(super) fn has_date(&self) -> bool {
        self.all.iter().any(|cue| cue.kind == Kind::Date)
    }

    /// Those of a kind whose bits are set.
    pub(super) fn among(&self, bits: u64, kind: Kind) -> impl Iterator<Item = &Cue> {
        let met = self.all.iter().enumerate().filter(move |(bit, cue)| cue.kind == kind && bits >> bit & 1 == 1);
        met.map(|(_, cue)| cue)
    }

    pub(super) fn strongest(&self, bits: u64, kind: Kind) -> Option<&Cue> {
        self.among(bits, kind).max_by(|one, other| one.strength.total_cmp(&other.strength))
    }
}
