//! Every index ends in a record's `order`, so one cursor serves any mix of them: the order of the
//! first record that has not been looked at.

use crate::limits;
use serde::de::DeserializeOwned;
use std::sync::atomic::{AtomicU32, Ordering};
use witmoot_sdk::{Error, Query, Result, ledger, new_id};

const ORDER_CHARS: usize = 32;

pub(crate) trait Listed: DeserializeOwned {
    fn order(&self) -> &str;
    /// The bytes that it adds to a page, leaving out what every record has.
    fn size(&self) -> usize;
}

/// Sorts by time, then by when it was written, since copies and imports bring times that tie. Its
/// random end keeps it unique within a batch.
pub(crate) fn new_order(micros: u64) -> Result<String> {
    static TURN: AtomicU32 = AtomicU32::new(0);
    let (entry, turn) = (ledger::entry_number()? as u32, TURN.fetch_add(1, Ordering::Relaxed) & 0xF_FFFF);
    Ok(format!("{}{entry:08x}{turn:05x}{}", order_before(micros), &new_id()[32..]))
}

/// Less than the order of any record of that time, and greater than that of any earlier one.
pub(crate) fn order_before(micros: u64) -> String {
    format!("{micros:015x}")
}

pub(crate) fn check_cursor(after: Option<&str>) -> Result<Option<&str>> {
    match after {
        Some(order) if order.len() != ORDER_CHARS || !order.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            Err(bad_cursor())
        }
        _ => Ok(after),
    }
}

pub(crate) fn bad_cursor() -> Error {
    Error::invalid_argument("after must be the `next` of the page before. Leave it out to start again.")
}

/// A stretch of orders, with both of its bounds, and the way to read it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span<'a> {
    pub min: Option<&'a str>,
    pub max: Option<&'a str>,
    pub newest_first: bool,
}

impl<'a> Span<'a> {
    pub(crate) fn starting_at(min: Option<&'a str>) -> Self {
        Self { min, ..Self::default() }
    }

    /// The records of all the queries as one sequence, each once. Their next field must be `order`.
    pub(crate) fn read<T: Listed, Queries: IntoIterator<Item = Query<T>>>(self, queries: Queries) -> Merged<T> {
        let bounded = |query: Query<T>| {
            let query = self.min.into_iter().fold(query, Query::min);
            let query = self.max.into_iter().fold(query, Query::max);
            if self.newest_first { query.descending() } else { query }.into_iter().peekable()
        };
        Merged { sources: queries.into_iter().map(bounded).collect(), newest_first: self.newest_first }
    }
}

pub(crate) struct Merged<T: Listed> {
    sources: Vec<std::iter::Peekable<witmoot_sdk::Records<T>>>,
    newest_first: bool,
}

impl<T: Listed> Iterator for Merged<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        if let Some(Err(failure)) = self.sources.iter_mut().find_map(|source| source.next_if(Result::is_err)) {
            return Some(Err(failure));
        }
        let orders = self.sources.iter_mut().filter_map(|source| Some(source.peek()?.as_ref().ok()?.value.order()));
        let first = if self.newest_first { orders.max() } else { orders.min() }?.to_owned();
        let mut found = None;
        for source in &mut self.sources {
            found = source.next_if(|head| head.as_ref().is_ok_and(|head| head.value.order() == first)).or(found);
        }
        found.map(|record| record.map(|record| record.value))
    }
}

/// What is left of a page, and of the reading that may go into it.
pub(crate) struct Room {
    items: usize,
    bytes: usize,
    scans: usize,
    scanned_bytes: usize,
}

impl Room {
    pub(crate) fn new(items: usize) -> Self {
        Self { items, bytes: limits::PAGE_BYTES, scans: limits::SCANNED_RECORDS, scanned_bytes: limits::SCANNED_BYTES }
    }

    /// Accounts for a record that was read. False if it has to wait for the next page.
    pub(crate) fn admits(&mut self, record: &impl Listed, is_wanted: bool) -> bool {
        if self.scans == 0 || self.scanned_bytes == 0 || is_wanted && (self.items == 0 || self.bytes == 0) {
            return false;
        }
        self.scans -= 1;
        self.scanned_bytes = self.scanned_bytes.saturating_sub(record.size());
        if is_wanted {
            self.items -= 1;
            self.bytes = self.bytes.saturating_sub(record.size());
        }
        true
    }

    /// The records that pass and fit, and the cursor for the rest.
    pub(crate) fn fill<T: Listed>(
        &mut self,
        source: impl Iterator<Item = Result<T>>,
        passes: impl Fn(&T) -> bool,
    ) -> Result<(Vec<T>, Option<String>)> {
        let mut kept = Vec::new();
        for record in source {
            let record = record?;
            let is_wanted = passes(&record);
            if !self.admits(&record, is_wanted) {
                return Ok((kept, Some(record.order().to_owned())));
            }
            kept.extend(is_wanted.then_some(record));
        }
        Ok((kept, None))
    }
}
