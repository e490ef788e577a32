//! What a call may bring, and what it may ask for. `docs/thoughts.md` states each of these.

use witmoot_sdk::{Error, Result, input};

/// For a thought's content, and again for its payloads: about a hundred pages.
pub(crate) const TEXT_BYTES: usize = 256 << 10;
/// For a branch id, an agent's id or name, a model's name or a tag.
pub(crate) const NAME_CHARS: usize = 200;
pub(crate) const TITLE_CHARS: usize = 500;
pub(crate) const DESCRIPTION_CHARS: usize = 10_000;
pub(crate) const TAGS: usize = 50;
/// For an explicit number. It leaves a chain room to go on counting.
pub(crate) const NUMBER: u32 = 1_000_000_000;
/// Each cited number is an index row.
pub(crate) const REFERENCES: usize = 200;

pub(crate) const PAGE_ITEMS: u32 = 1000;
pub(crate) const SEARCH_HITS: u32 = 100;
pub(crate) const EXPORT_THOUGHTS: u32 = 10_000;
/// A page ends once it holds this much text, so that it fits in a result even when escaped.
pub(crate) const PAGE_BYTES: usize = 1 << 20;
/// A query returns what it has after reading this many thoughts, or this much text.
pub(crate) const SCANNED_THOUGHTS: usize = 20_000;
pub(crate) const SCANNED_BYTES: usize = 64 << 20;

pub(crate) fn page_size(limit: Option<u32>, default: u32, most: u32) -> Result<usize> {
    Ok(input::within("limit", limit.unwrap_or(default), 1..=most)? as usize)
}

pub(crate) fn check_chars(field: &str, text: &str, most: usize) -> Result<()> {
    match text.chars().count() {
        length if length <= most => Ok(()),
        length => Err(Error::invalid_argument(format!("{field} has {length} characters. Shorten it to {most}."))),
    }
}

pub(crate) fn check_tags(tags: &[String]) -> Result<()> {
    if tags.len() > TAGS {
        return Err(Error::invalid_argument(format!("There are {} tags. Give at most {TAGS}.", tags.len())));
    }
    tags.iter().try_for_each(|tag| check_chars("A tag", tag, NAME_CHARS))
}
