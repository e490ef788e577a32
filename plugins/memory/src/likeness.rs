//! Tells duplicates and near-duplicates, by a few look-ups whatever the size of the store.

use crate::filing::{digest, hash};
use crate::memory::Memory;
use crate::moment::Moment;
use crate::words;

/// The share of their words that near-duplicates have in common: four of six, but not three of five.
const NEAR: f64 = 0.65;
/// Each print leaves out one of this many words, so texts that differ by a word always share a print.
const SAMPLE: usize = 4;

/// The hashes of a text's words, in order and each once.
pub(crate) fn vocabulary(text: &str) -> Vec<u64> {
    let mut hashes: Vec<u64> = words::telling(text).iter().map(|word| hash(&[Some(word)])).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

pub(crate) fn exact_print(memory: &Memory) -> String {
    let [user, agent, session, task] = memory.key.parts();
    digest(&[Some(&memory.owner), user, agent, session, task, Some(memory.value.trim())])
}

pub(crate) fn near_prints(memory: &Memory, vocabulary: &[u64]) -> Vec<String> {
    let whose = hash(&[Some(&memory.owner), memory.key.user.as_deref()]);
    let sample = &vocabulary[..SAMPLE.min(vocabulary.len())];
    let all = sample.iter().fold(whose, |print, word| print ^ word);
    match sample.len() {
        0 => Vec::new(),
        SAMPLE => sample.iter().map(|word| format!("{:x}", all ^ word)).collect(),
        _ => vec![format!("{all:x}")],
    }
}

/// The same words on two stated occasions are two events.
pub(crate) fn is_duplicate(new: &Memory, states_time: bool, old: &Memory) -> bool {
    let time = |memory: &Memory| Moment::read(&memory.at).map(|at| at.micros);
    new.owner == old.owner
        && new.key.parts() == old.key.parts()
        && new.value.trim() == old.value.trim()
        && (!states_time || time(new) == time(old))
}

pub(crate) fn is_near(one: &[u64], other: &[u64]) -> bool {
    let common = one.iter().filter(|word| other.binary_search(word).is_ok()).count();
    common as f64 >= NEAR * (one.len() + other.len() - common) as f64
}
