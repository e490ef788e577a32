//! Pages of results, and records that are numbered under an owner.

use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use witmoot_sdk::paging::{first, page, page_size};
use witmoot_sdk::{Collection, Query};

/// Such keys sort by number, which saves an index.
pub(crate) fn numbered_key(owner: &str, number: u32) -> String {
    format!("{owner}/{number:010}")
}

/// An owner's records, from the number `start` on.
pub(crate) fn numbered<T: Serialize + DeserializeOwned>(records: &Collection<T>, owner: &str, start: u32) -> Query<T> {
    records.by_key().min(numbered_key(owner, start)).max(numbered_key(owner, u32::MAX))
}
