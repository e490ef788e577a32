//! Pages of results, for an operation that takes `limit` and `after`, and returns `next`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Query, Result, input};

const DEFAULT_ITEMS: u32 = 100;
const MAX_ITEMS: u32 = 1_000;
/// A page ends early once it holds this much, or has passed over this many records.
const MAX_BYTES: usize = 1 << 20;
const MAX_SCANNED: usize = 10_000;
/// The store gives a cursor only where a read ends, so small reads let a page of long texts end early.
const STEP: usize = 25;

/// A caller's `limit`: from 1 to 1,000, and 100 if there is none.
pub fn page_size(limit: Option<u32>) -> Result<usize> {
    Ok(input::within("limit", limit.unwrap_or(DEFAULT_ITEMS), 1..=MAX_ITEMS)? as usize)
}

/// What `present` makes of each record that it wants, and the `next` of the page.
pub fn page<Stored: DeserializeOwned, Item: Serialize>(
    query: impl Fn() -> Query<Stored>,
    limit: Option<u32>,
    mut after: Option<String>,
    mut present: impl FnMut(Stored) -> Result<Option<Item>>,
) -> Result<(Vec<Item>, Option<String>)> {
    let limit = page_size(limit)?;
    let (mut items, mut bytes, mut scanned) = (Vec::new(), 0, 0);
    loop {
        let has_cursor = after.is_some();
        let read =
            query().after(after).page(STEP.min(limit - items.len()) as u32).map_err(|error| match &*error.code {
                "invalid-argument" if has_cursor => Error::invalid_argument(
                    "after must be the `next` of the page before, with the same filter. Leave it out to start again.",
                ),
                _ => error,
            })?;
        scanned += read.records.len();
        for record in read.records {
            let Some(item) = present(record.value)? else { continue };
            bytes += serde_json::to_vec(&item)?.len();
            items.push(item);
        }
        after = read.next;
        if after.is_none() || items.len() == limit || bytes >= MAX_BYTES || scanned >= MAX_SCANNED {
            return Ok((items, after));
        }
    }
}

/// A page of records as they are stored.
pub fn plain<T: Serialize + DeserializeOwned>(
    query: impl Fn() -> Query<T>,
    limit: Option<u32>,
    after: Option<String>,
) -> Result<(Vec<T>, Option<String>)> {
    page(query, limit, after, |record| Ok(Some(record)))
}

pub fn first<T: DeserializeOwned>(query: Query<T>, count: usize) -> Result<Vec<T>> {
    query.into_iter().take(count).map(|record| Ok(record?.value)).collect()
}

/// The value of a query's first record.
pub fn one<T: DeserializeOwned>(query: Query<T>) -> Result<Option<T>> {
    Ok(query.first()?.map(|record| record.value))
}
