//! Ranked look-up of operations by plain words.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

use crate::{Description, Operation};

/// A word counts for most in an operation's name, and for least in what its neighbours share.
const NAME_WEIGHT: f32 = 4.0;
const TAG_WEIGHT: f32 = 1.5;
const DOCS_WEIGHT: f32 = 1.0;
const BACKGROUND_WEIGHT: f32 = 0.25;
/// The share that a word earns by only starting with, or nearly being, what was typed.
const NEAR_MATCH: f32 = 0.5;
const MAX_NEAR_MATCHES: usize = 8;
const MAX_QUERY_CHARS: usize = 1_000;
const FILLER: [&str; 14] = ["a", "an", "and", "do", "for", "how", "i", "in", "is", "it", "my", "of", "the", "to"];

/// An inverted index, so that a look-up reads only the operations that hold its words.
pub struct Finder {
    /// For each word, the positions of its operations and how much it says about each.
    postings: BTreeMap<String, Vec<(u32, f32)>>,
    size: usize,
}

impl Finder {
    pub fn new<'a>(operations: impl Iterator<Item = (&'a Description, &'a Operation)>) -> Self {
        let mut finder = Self { postings: BTreeMap::new(), size: 0 };
        for (plugin, operation) in operations {
            let mut weights = HashMap::<String, f32>::new();
            let mut add = |text: &str, weight: f32| {
                let words = words(text);
                // In a long text any one word says less.
                let weight = weight / (words.len() as f32).max(1.0).powf(0.25);
                words.into_iter().for_each(|word| *weights.entry(word).or_default() += weight);
            };
            add(&operation.name, NAME_WEIGHT);
            add(&operation.tags.join(" "), TAG_WEIGHT);
            add(&operation.function.docs, DOCS_WEIGHT);
            add(&plugin.manifest.description, BACKGROUND_WEIGHT);
            for field in &operation.function.input {
                add(&format!("{} {}", field.name.wit, field.docs), BACKGROUND_WEIGHT);
            }
            for (word, weight) in weights {
                finder.postings.entry(word).or_default().push((finder.size as u32, weight / (weight + 1.2)));
            }
            finder.size += 1;
        }
        finder
    }

    /// Positions in the order given to [`Finder::new`], with their scores, best first.
    pub fn find(&self, text: &str, limit: usize) -> Vec<(usize, f32)> {
        let text: String = text.chars().take(MAX_QUERY_CHARS).collect();
        let mut scores = vec![0.0f32; self.size];
        for word in words(&text).into_iter().collect::<BTreeSet<_>>() {
            for (postings, share) in self.matches(&word) {
                let rarity = (1.0 + self.size as f32 / postings.len() as f32).ln();
                postings.iter().for_each(|&(position, weight)| scores[position as usize] += share * rarity * weight);
            }
        }
        let mut hits: Vec<_> = scores.into_iter().enumerate().filter(|(_, score)| *score > 0.0).collect();
        let best_first = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if limit < hits.len() {
            hits.select_nth_unstable_by(limit, best_first);
            hits.truncate(limit);
        }
        hits.sort_unstable_by(best_first);
        hits
    }

    /// The word itself; failing that, words that it starts or is one slip away from.
    fn matches(&self, word: &str) -> Vec<(&[(u32, f32)], f32)> {
        if let Some(postings) = self.postings.get(word) {
            return vec![(postings, 1.0)];
        }
        if word.chars().count() < 4 {
            return Vec::new();
        }
        let initial: String = word.chars().take(1).collect();
        let alike = self.postings.range(initial.clone()..).take_while(|(known, _)| known.starts_with(&initial));
        let near = alike.filter(|(known, _)| {
            known.starts_with(word) || known.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(known, word) <= 1
        });
        near.take(MAX_NEAR_MATCHES).map(|(_, postings)| (postings.as_slice(), NEAR_MATCH)).collect()
    }
}

fn words(text: &str) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut words = Vec::new();
    for word in text.to_snake_case().split('_').filter(|word| !word.is_empty() && !FILLER.contains(word)) {
        // East Asian scripts put no spaces between words, so each character stands for one.
        let is_unspaced = |c: char| c >= '\u{2e80}';
        words.extend(word.chars().filter(|&c| is_unspaced(c)).map(String::from));
        words.extend(word.split(is_unspaced).filter(|part| !part.is_empty()).map(|part| stemmer.stem(part).into()));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::description::tests::describe;

    #[test]
    fn ranks_by_name_then_description() {
        let wit = "world w {
            /// Sends an order back, for a refund.
            export cancel-order: func();
            /// Lists the orders that were not cancelled.
            export list-orders: func();
            /// 查询库存。 Counts what is on the shelves.
            export stock: func();
        }";
        let plugin = describe("", wit).unwrap();
        let finder = Finder::new(plugin.operations.iter().map(|operation| (&plugin, operation)));
        let find = |text, limit| -> Vec<&str> {
            finder.find(text, limit).into_iter().map(|(at, _)| &*plugin.operations[at].function.wit_name).collect()
        };
        assert_eq!(find("how do I cancel an order", 10), ["cancel-order", "list-orders"]);
        assert_eq!(find("listOrders", 1), ["list-orders"]);
        assert_eq!(find("refunds", 10), ["cancel-order"]);
        assert_eq!(find("stcok", 10), ["stock"]);
        assert_eq!(find("库存", 10), ["stock"]);
        assert_eq!(find("zebra", 10), [""; 0]);
    }
}
