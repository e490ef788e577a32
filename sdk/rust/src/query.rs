use crate::host::store::{self, Paging, Range, Row, Value};
use crate::{Record, Result};
use serde::de::DeserializeOwned;
use std::marker::PhantomData;

/// An iterator's first page is small, since many readers stop early. Each later one is twice as
/// large, up to the most that the store gives.
const FIRST_PAGE: u32 = 16;
const LARGEST_PAGE: u32 = 1000;

/// A stretch of an index: `TASKS.by("due").equals(owner).max(today).page(20)`.
#[must_use]
pub struct Query<T> {
    range: Range,
    paging: Paging,
    record: PhantomData<fn() -> T>,
}

/// Some of a query's records.
#[derive(Clone, Debug)]
pub struct Page<T> {
    pub records: Vec<Record<T>>,
    /// Present when more follow: pass it to [`Query::after`].
    pub next: Option<String>,
}

/// All of a query's records, fetched a page at a time. It ends after a failed fetch.
pub struct Records<T> {
    query: Query<T>,
    rows: std::vec::IntoIter<Row>,
    finished: bool,
}

impl<T: DeserializeOwned> Query<T> {
    pub(crate) fn new(collection: &str, index: Option<&str>) -> Self {
        let (collection, index) = (collection.to_owned(), index.map(str::to_owned));
        Self {
            range: Range { collection, index, equals: Vec::new(), min: None, max: None, prefix: None },
            paging: Paging { descending: false, after: None, offset: 0, limit: FIRST_PAGE },
            record: PhantomData,
        }
    }

    /// Fixes the index's first field, then, called again, its second, and so on.
    pub fn equals(mut self, value: impl Into<Value>) -> Self {
        self.range.equals.push(value.into());
        self
    }

    /// The least value of the first field that is not fixed, inclusive.
    pub fn min(mut self, value: impl Into<Value>) -> Self {
        self.range.min = Some(value.into());
        self
    }

    /// The greatest value of the first field that is not fixed, inclusive.
    pub fn max(mut self, value: impl Into<Value>) -> Self {
        self.range.max = Some(value.into());
        self
    }

    /// Text that the first field that is not fixed starts with.
    pub fn prefix(mut self, text: impl Into<String>) -> Self {
        self.range.prefix = Some(text.into());
        self
    }

    pub fn descending(mut self) -> Self {
        self.paging.descending = true;
        self
    }

    /// Continues from the `next` of an earlier page.
    pub fn after(mut self, cursor: Option<String>) -> Self {
        self.paging.after = cursor;
        self
    }

    /// Skips records. That costs as much as reading them, so prefer [`after`](Self::after).
    pub fn offset(mut self, count: u32) -> Self {
        self.paging.offset = count;
        self
    }

    /// Up to `limit` records, from 1 to 1,000.
    pub fn page(mut self, limit: u32) -> Result<Page<T>> {
        self.paging.limit = limit;
        let page = store::query(&self.range, &self.paging)?;
        let records = page.rows.into_iter().map(|row| Record::parse(&self.range.collection, row));
        Ok(Page { records: records.collect::<Result<_>>()?, next: page.next })
    }

    pub fn first(self) -> Result<Option<Record<T>>> {
        Ok(self.page(1)?.records.pop())
    }

    /// The size of the whole stretch, whatever `after` and `offset` say.
    pub fn count(self) -> Result<u64> {
        store::count(&self.range)
    }
}

impl<T: DeserializeOwned> IntoIterator for Query<T> {
    type Item = Result<Record<T>>;
    type IntoIter = Records<T>;

    fn into_iter(self) -> Records<T> {
        Records { query: self, rows: Vec::new().into_iter(), finished: false }
    }
}

impl<T: DeserializeOwned> Iterator for Records<T> {
    type Item = Result<Record<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        let Query { range, paging, .. } = &mut self.query;
        while self.rows.len() == 0 && !self.finished {
            self.finished = true;
            let page = match store::query(range, paging) {
                Ok(page) => page,
                Err(error) => return Some(Err(error)),
            };
            self.finished = page.next.is_none();
            self.rows = page.rows.into_iter();
            *paging = Paging { after: page.next, offset: 0, limit: LARGEST_PAGE.min(paging.limit * 2), ..*paging };
        }
        self.rows.next().map(|row| Record::parse(&range.collection, row))
    }
}

macro_rules! index_values {
    ($($case:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$case(value.into())
            }
        }
    )+)+};
}

index_values! {
    Flag: bool;
    Number: f64, i32, u32;
    Text: &str, &String, String;
}
