//! What a call may bring, and what it may ask for. `docs/memory.md` states each of these.

use witmoot_sdk::{Error, Result, input};

pub(crate) const VALUE_BYTES: usize = 64 << 10;
/// For what a memory says of when it should come back, and for a reason.
pub(crate) const NOTE_BYTES: usize = 8 << 10;
/// A recall's query may be a whole task.
pub(crate) const QUERY_BYTES: usize = 64 << 10;
/// For a part of a key, a tag, a link or an identity.
pub(crate) const NAME_BYTES: usize = 512;
/// For tags, links, and the identities that a memory is shared with.
pub(crate) const NAMES: usize = 64;
/// They all have to be stored within the time of one write.
pub(crate) const ITEMS_PER_CALL: usize = 10_000;
pub(crate) const RECALLED: u32 = 200;
/// Values that fit in a result even when escaped.
pub(crate) const RESULT_BYTES: usize = 1 << 20;
/// A list returns what it has after passing over this many records.
pub(crate) const SCANNED: usize = 10_000;

/// `known`, and then each of `given` that is new.
pub(crate) fn names(field: &str, mut known: Vec<String>, given: Option<Vec<String>>) -> Result<Vec<String>> {
    for name in given.unwrap_or_default() {
        input::text(&format!("One of {field}"), &name, NAME_BYTES)?;
        if !known.contains(&name) {
            known.push(name);
        }
        if known.len() > NAMES {
            return Err(Error::invalid_argument(format!("That makes more than {NAMES} {field}. Give fewer.")));
        }
    }
    Ok(known)
}
