//! Tells whether anything of an edit is left in a file. A trace is the hash of two neighbouring words that the edit
//! brought together, so it outlasts a formatter, and most of what a person touches up.

use crate::path::PROJECT;
use std::collections::{BTreeSet, HashSet};

/// A sample is enough, since one survivor settles it.
const TRACES: usize = 128;
const FILE_BYTES: u64 = 4 << 20;

/// Those in the work tree's file. There are none to go by if it cannot be read.
pub(super) fn in_file(path: &str) -> Option<HashSet<u32>> {
    let path = format!("{PROJECT}/{path}");
    std::fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= FILE_BYTES)?;
    Some(pairs(&String::from_utf8_lossy(&std::fs::read(&path).ok()?)).collect())
}

pub(super) fn is_gone(path: &str) -> bool {
    !std::path::Path::new(&format!("{PROJECT}/{path}")).exists()
}

/// Empty for an edit that only removed text or changed punctuation.
pub(super) fn of_edit(path: &str, before: &str, written: &str) -> Vec<u32> {
    let (old, now) = (pairs(before).collect::<HashSet<_>>(), in_file(path).unwrap_or_default());
    let new: BTreeSet<u32> = pairs(written).filter(|pair| now.contains(pair) && !old.contains(pair)).collect();
    new.into_iter().take(TRACES).collect()
}

fn pairs(text: &str) -> impl Iterator<Item = u32> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.clone().zip(words.skip(1)).map(|(first, second)| fnv(first.bytes().chain([b' ']).chain(second.bytes())))
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn fnv(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
