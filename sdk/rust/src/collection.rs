use crate::host::store;
use crate::{Error, Matching, Query, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::marker::PhantomData;

/// A collection that the manifest declares, holding records of type `T`.
///
/// Redaction turns a string into `"[redacted]"`, empties a list and removes an object. So mark
/// enums and ids as `structural` in the manifest, and make each nested struct an `Option`.
pub struct Collection<T> {
    name: &'static str,
    record: PhantomData<fn() -> T>,
}

/// A stored value, with what the store knows of it.
#[derive(Clone, Debug)]
pub struct Record<T> {
    pub key: String,
    pub value: T,
    /// The ledger entry that wrote this version.
    pub seq: u64,
    /// Whether an operator has erased free text in this version.
    pub redacted: bool,
}

/// A result of [`Collection::search`].
#[derive(Clone, Debug)]
pub struct Hit<T> {
    pub record: Record<T>,
    /// Higher is better.
    pub score: f64,
}

impl<T: Serialize + DeserializeOwned> Collection<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, record: PhantomData }
    }

    pub fn get(&self, key: &str) -> Result<Option<T>> {
        Ok(self.record(key)?.map(|record| record.value))
    }

    /// As [`get`](Self::get), with what the store knows of the value.
    pub fn record(&self, key: &str) -> Result<Option<Record<T>>> {
        store::get(self.name, key)?.map(|row| Record::parse(self.name, row)).transpose()
    }

    pub fn contains(&self, key: &str) -> Result<bool> {
        Ok(store::get(self.name, key)?.is_some())
    }

    /// Writes a new version. Keys stay on the ledger for good, so keep free text out of them.
    pub fn put(&self, key: &str, value: &T) -> Result<()> {
        store::put(self.name, key, &serde_json::to_string(value)?)
    }

    /// Returns whether there was such a record.
    pub fn delete(&self, key: &str) -> Result<bool> {
        store::delete(self.name, key)
    }

    /// Deletes each record that a query of this collection finds.
    pub fn delete_all(&self, query: Query<T>) -> Result<()> {
        query.into_iter().try_for_each(|record| self.delete(&record?.key).map(drop))
    }

    /// Names a record, which may have been deleted, for [`store::erase`].
    pub fn record_id(&self, key: &str) -> store::RecordId {
        store::RecordId { collection: self.name.to_owned(), key: key.to_owned() }
    }

    /// Every record, in the order of the keys.
    pub fn by_key(&self) -> Query<T> {
        Query::new(self.name, None)
    }

    /// The records in one of the manifest's indexes, in its order.
    pub fn by(&self, index: &str) -> Query<T> {
        Query::new(self.name, Some(index))
    }

    /// Ranked search of the manifest's `text` fields. `limit` is at most 1,000.
    pub fn search(&self, words: &str, matching: Matching, offset: u32, limit: u32) -> Result<Vec<Hit<T>>> {
        let hits = store::search(self.name, words, matching, offset, limit)?;
        hits.into_iter().map(|hit| Ok(Hit { record: Record::parse(self.name, hit.row)?, score: hit.score })).collect()
    }
}

impl<T: DeserializeOwned> Record<T> {
    pub(crate) fn parse(collection: &str, row: store::Row) -> Result<Self> {
        match serde_json::from_str(&row.body) {
            Ok(value) => Ok(Self { key: row.key, value, seq: row.seq, redacted: row.redacted }),
            Err(error) => Err(Error::internal(format!(
                "The record {} in {collection} does not have the shape that the plugin expects: {error}.",
                row.key
            ))),
        }
    }
}
