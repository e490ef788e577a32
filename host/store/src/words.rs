//! Splits text into the terms that are indexed and searched for. This is part of the store format.

use std::cell::RefCell;
use std::collections::HashMap;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A longer run of letters is a hash or an encoding, and its start identifies it.
const MAX_TERM_CHARS: usize = 64;
/// Stemming is most of the cost of indexing, and most words are common ones.
const MAX_KNOWN_STEMS: usize = 2_000;

thread_local! {
    static STEMS: RefCell<HashMap<String, String>> = RefCell::default();
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Index,
    Query,
}

/// Appends each term, followed by a space. Terms hold no ASCII but lower-case letters and digits.
pub(crate) fn push_terms(terms: &mut String, text: &str, purpose: Purpose) {
    let text = normalize(text);
    let mut push = |term: &str| terms.extend([term, " "]);
    for word in text.split(|c: char| !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c))) {
        let mut rest = word;
        while let Some(first) = rest.chars().next() {
            let (run, after) = rest.split_at(rest.find(|c| is_unspaced(c) != is_unspaced(first)).unwrap_or(rest.len()));
            rest = after;
            if is_unspaced(first) {
                push_pairs(run, purpose, &mut push);
            } else {
                let run = run.char_indices().nth(MAX_TERM_CHARS).map_or(run, |(end, _)| &run[..end]);
                if run.is_ascii() { push_stem(run, &mut push) } else { push(run) }
            }
        }
    }
}

fn push_stem(word: &str, push: &mut impl FnMut(&str)) {
    STEMS.with_borrow_mut(|stems| {
        if let Some(stem) = stems.get(word) {
            return push(stem);
        } else if stems.len() >= MAX_KNOWN_STEMS {
            stems.clear();
        }
        push(stems.entry(word.to_owned()).or_insert_with(|| Stemmer::create(Algorithm::English).stem(word).into()));
    });
}

/// Without a dictionary, overlapping pairs find any word. Single characters are indexed too, for
/// the query that has only one.
fn push_pairs(run: &str, purpose: Purpose, push: &mut impl FnMut(&str)) {
    let edges: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    if purpose == Purpose::Index || edges.len() == 2 {
        edges.windows(2).for_each(|edge| push(&run[edge[0]..edge[1]]));
    }
    edges.windows(3).for_each(|edge| push(&run[edge[0]..edge[2]]));
}

fn normalize(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Only the marks of Latin, Greek and Cyrillic are accents. Elsewhere a mark is a vowel.
    let unaccented = text.nfkd().filter(|c| !('\u{300}'..='\u{36F}').contains(c));
    unaccented.nfc().flat_map(char::to_lowercase).collect()
}

/// Scripts that put no spaces between words, or, as Korean, join endings to them.
fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{E00}'..='\u{EFF}' // Thai, Lao
        | '\u{1000}'..='\u{109F}' // Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3005}'..='\u{30FF}' // kana
        | '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' // Han
        | '\u{AC00}'..='\u{D7AF}' // Hangul
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_ignore_case_accents_endings_and_syntax() {
        for (text, purpose, expected) in [
            ("Caching \"CAFÉS\" OR x*", Purpose::Index, "cach cafe or x "),
            ("用Redis缓存。", Purpose::Index, "用 redi 缓 存 缓存 "),
            ("个人数据", Purpose::Query, "个人 人数 数据 "),
            ("ｶﾞｽ １２", Purpose::Query, "ガス 12 "),
            ("हिन्दी", Purpose::Query, "हिन्दी "),
        ] {
            let mut terms = String::new();
            push_terms(&mut terms, text, purpose);
            assert_eq!(terms, expected);
        }
    }
}
