//! What a call may bring, and what it may ask for. `docs/knowledge.md` states each of these.

use crate::text::quoted;
use std::ops::RangeInclusive;
use witmoot_sdk::{Error, Result, input};

/// A type and an id together make a key, which the store limits to 512 bytes.
pub(crate) const TYPE_BYTES: usize = 200;
pub(crate) const ID_BYTES: usize = 256;
/// For a name, which has to fit in an index row, and for the labels that say who and where.
pub(crate) const NAME_BYTES: usize = 800;
pub(crate) const LABEL_BYTES: usize = 10_000;
/// For an entity's content, an observation, and a relation's properties.
pub(crate) const TEXT_BYTES: usize = 256 << 10;
pub(crate) const JSON_DEPTH: usize = 64;
pub(crate) const OBSERVATIONS_PER_CALL: usize = 1000;
pub(crate) const FILTER_TYPES: usize = 100;
/// The records that deleting an entity, or changing who sees it, rewrites well within a write's time.
pub(crate) const ATTACHED_RECORDS: u64 = 20_000;

pub(crate) const PAGE_ITEMS: u32 = 1000;
/// A page ends once it holds this much text, so that it fits in a result even when escaped.
pub(crate) const PAGE_BYTES: usize = 1 << 20;
/// A list returns what it has after reading this many records, or this much text.
pub(crate) const SCANNED_RECORDS: usize = 20_000;
pub(crate) const SCANNED_BYTES: usize = 64 << 20;
/// How far down its ranking a search looks, among entities and again among observations.
pub(crate) const RANKED_RECORDS: u32 = 5000;
pub(crate) const EXPORT_RECORDS: u32 = 10_000;

pub(crate) const WALK_DEPTH: u32 = 100;
pub(crate) const WALK_NODES: u32 = 10_000;
pub(crate) const WALK_RELATIONS: u32 = 20_000;
/// The text that a walk keeps.
pub(crate) const WALK_BYTES: usize = 16 << 20;
/// The relations that a walk looks at, whether or not it follows them.
pub(crate) const WALK_STEPS: usize = 100_000;

pub(crate) fn within(field: &str, given: Option<u32>, default: u32, range: RangeInclusive<u32>) -> Result<u32> {
    input::within(field, given.unwrap_or(default), range)
}

pub(crate) fn check_text(field: &str, text: &str, most: usize) -> Result<()> {
    input::text(field, text, most).map(drop)
}

/// For a label that says who or where, which may be absent or empty.
pub(crate) fn check_source(field: &str, text: Option<&str>) -> Result<()> {
    input::at_most_bytes(field, text.unwrap_or_default(), NAME_BYTES)
}

/// For a type or an id, which callers have to be able to type again.
pub(crate) fn check_word(field: &str, text: &str, most: usize) -> Result<()> {
    check_text(field, text, most)?;
    if text.trim() != text || text.contains(char::is_control) {
        return Err(Error::invalid_argument(format!(
            "{field} is {}. Write it on one line, with no space at either end.",
            quoted(text)
        )));
    }
    Ok(())
}
