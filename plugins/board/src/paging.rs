//! Pages of results.

use crate::limits;
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::{Error, Query, Result};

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
        let read = query().after(after).page(STEP.min(limit - items.len()) as u32)?;
        scanned += read.records.len();
        for record in read.records {
            let Some(item) = present(record.value)? else { continue };
            bytes += serde_json::to_vec(&item)?.len();
            items.push(item);
        }
        after = read.next;
        let is_full = items.len() == limit || bytes >= limits::PAGE_BYTES || scanned >= limits::SCANNED_RECORDS;
        if after.is_none() || is_full {
            return Ok((items, after));
        }
    }
}

/// A page of records as they are stored.
pub(crate) fn plain<T: Serialize + DeserializeOwned>(
    query: impl Fn() -> Query<T>,
    limit: Option<u32>,
    after: Option<String>,
) -> Result<(Vec<T>, Option<String>)> {
    page(query, limit, after, |record| Ok(Some(record)))
}

pub(crate) fn first<T: DeserializeOwned>(query: Query<T>, count: usize) -> Result<Vec<T>> {
    query.into_iter().take(count).map(|record| Ok(record?.value)).collect()
}

pub(crate) fn one<T: DeserializeOwned>(query: Query<T>) -> Result<Option<T>> {
    Ok(query.first()?.map(|record| record.value))
}

/// A record for each of the first `count` values of the index's next field. It steps over those that share a value.
pub(crate) fn distinct<T: DeserializeOwned>(
    query: impl Fn() -> Query<T>,
    field: impl Fn(&T) -> &String,
    count: usize,
) -> Result<Vec<T>> {
    let (mut found, mut least) = (Vec::new(), String::new());
    while found.len() < count
        && let Some(record) = one(query().min(&least))?
    {
        least = format!("{}\0", field(&record));
        found.push(record);
    }
    Ok(found)
}
