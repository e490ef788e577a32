//! Pages of results, and records that are numbered under an owner.

use crate::limits;
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::{Collection, Error, Query, Result, serde_json};

/// The store gives a cursor only where a read ends, so small reads let a page of long texts end early.
const STEP: usize = 25;

pub(crate) fn page_size(limit: Option<u32>) -> Result<usize> {
    match limit.unwrap_or(limits::DEFAULT_PAGE) {
        limit @ 1..=limits::PAGE_ITEMS => Ok(limit as usize),
        limit => {
            Err(Error::invalid_argument(format!("limit is {limit}, but must be from 1 to {}.", limits::PAGE_ITEMS)))
        }
    }
}

/// What `present` makes of each record that it wants, and the `next` of the page.
pub(crate) fn page<Stored: DeserializeOwned, Item: Serialize>(
    query: impl Fn() -> Query<Stored>,
    limit: Option<u32>,
    mut after: Option<String>,
    mut present: impl FnMut(Stored) -> Result<Option<Item>>,
) -> Result<(Vec<Item>, Option<String>)> {
    let limit = page_size(limit)?;
    let (mut items, mut bytes, mut scanned) = (Vec::new(), 0, 0);
    loop {
        let read = query().after(after).page(STEP.min(limit - items.len()) as u32).map_err(blame_cursor)?;
        scanned += read.records.len();
        for record in read.records {
            let Some(item) = present(record.value)? else { continue };
            bytes += serde_json::to_vec(&item)?.len();
            items.push(item);
        }
        after = read.next;
        if after.is_none() || items.len() == limit || bytes >= limits::PAGE_BYTES || scanned >= limits::SCANNED_RECORDS
        {
            return Ok((items, after));
        }
    }
}

/// Nothing else of a caller's reaches the store unchecked.
fn blame_cursor(error: Error) -> Error {
    if error.code != "invalid-argument" {
        return error;
    }
    Error::invalid_argument(
        "after must be the `next` of the page before, with the same filter. Leave it out to start again.",
    )
}

pub(crate) fn first<T: DeserializeOwned>(query: Query<T>, count: usize) -> Result<Vec<T>> {
    query.into_iter().take(count).map(|record| Ok(record?.value)).collect()
}

/// Such keys sort by number, which saves an index.
pub(crate) fn numbered_key(owner: &str, number: u32) -> String {
    format!("{owner}/{number:010}")
}

/// An owner's records, from the number `start` on.
pub(crate) fn numbered<T: Serialize + DeserializeOwned>(records: &Collection<T>, owner: &str, start: u32) -> Query<T> {
    records.by_key().min(numbered_key(owner, start)).max(numbered_key(owner, u32::MAX))
}
