//! What a host needs to keep an index of its own: a collection's changes, its words, and values beside the ledger.

use crate::engine::VersionId;
use crate::fields::{Fields, first_step};
use crate::words::{Purpose, push_terms};
use crate::{Collection, Records, Result, Store};

/// Changes whenever history does: at a redaction, an erasure or a restore. What was derived before is then void.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Epoch(pub(crate) i64);

/// A record as it is now.
pub struct Current<'a> {
    /// Its number in postings. It stays the same until the record is deleted.
    pub origin: u64,
    pub body: &'a str,
}

impl Store {
    /// Keeps a value for each of these records, in a named space, with no ledger entry. Such values are derived or
    /// mere hints: `verify` does not cover them, and they go when their record is deleted, redacted or erased.
    ///
    /// Passes over records that are gone. Returns false, and writes nothing, if `epoch` is no longer the store's,
    /// as the values may then be of text that has been erased.
    pub fn put_asides(
        &self,
        collection: &Collection,
        space: &str,
        epoch: Epoch,
        values: &[(&str, &[u8])],
    ) -> Result<bool> {
        self.maintain(|db| {
            let Some(id) = db.id_of(collection)?.filter(|_| db.epoch().is_ok_and(|now| now == epoch)) else {
                return Ok(false);
            };
            values.iter().try_for_each(|(key, value)| db.put_aside(id, space, key, value)).map(|()| true)
        })
    }

    /// Drops the spaces whose names start with `prefix`, apart from `kept`.
    pub fn drop_asides(&self, collection: &Collection, prefix: &str, kept: &str) -> Result<()> {
        self.maintain(|db| db.id_of(collection)?.map_or(Ok(()), |id| db.drop_asides(id, prefix, kept)))
    }
}

impl Records<'_> {
    pub fn epoch(&mut self) -> Result<Epoch> {
        self.db.epoch()
    }

    /// Visits each record that has changed since `cursor`, perhaps more than once, with none if it is deleted. With a
    /// cursor of 0, visits every record. Returns the next cursor.
    pub fn follow(
        &mut self,
        collection: &Collection,
        cursor: u64,
        mut visit: impl FnMut(&str, Option<Current>),
    ) -> Result<u64> {
        let Some(id) = self.db.id_of(collection)? else { return Ok(0) };
        let last = self.db.last_version()?.0 as u64;
        match cursor {
            0 => self.db.each_record(id, &mut |record| {
                visit(record.key, Some(Current { origin: record.origin.0 as u64, body: record.body }));
                Ok(())
            })?,
            _ if cursor == last => {}
            _ => self.db.each_change(id, VersionId(cursor as i64), &mut visit)?,
        }
        Ok(last)
    }

    /// The origin of each record that has a term of [`search_terms`], ascending, and how often it has it. As a search
    /// does, it misses the backlog: see [`Records::has_text_backlog`].
    pub fn postings(&mut self, collection: &Collection, term: &str) -> Result<Vec<(u64, u32)>> {
        let id = self.db.id_of(collection)?.filter(|_| collection.has_text());
        id.map_or(Ok(Vec::new()), |id| self.db.postings(id, term))
    }

    pub fn aside(&mut self, collection: &Collection, space: &str, key: &str) -> Result<Option<Vec<u8>>> {
        self.db.id_of(collection)?.map_or(Ok(None), |id| self.db.aside(id, space, key))
    }

    /// Visits the key and value of each aside that was put since `cursor`, which starts at 0. Returns the next cursor.
    pub fn follow_asides(
        &mut self,
        collection: &Collection,
        space: &str,
        cursor: u64,
        mut visit: impl FnMut(&str, &[u8]),
    ) -> Result<u64> {
        self.db.id_of(collection)?.map_or(Ok(0), |id| self.db.follow_asides(id, space, cursor, &mut visit))
    }
}

/// The terms that a search for this text looks for.
pub fn search_terms(text: &str) -> Vec<String> {
    let mut terms = String::new();
    push_terms(&mut terms, text, Purpose::Query);
    terms.split_terminator(' ').map(str::to_owned).collect()
}

/// For each group of dotted paths, the strings that a record has there.
pub fn texts_at<const N: usize>(body: &str, groups: [&[String]; N]) -> [Vec<String>; N] {
    let is_wanted = |name: &str| groups.iter().copied().flatten().any(|path| first_step(path).0 == name);
    let record = Fields::read(body, is_wanted).ok();
    groups.map(|paths| {
        let mut texts = Vec::new();
        for (record, path) in record.iter().flat_map(|record| paths.iter().map(move |path| (record, path))) {
            record.each_leaf_at(path, &mut |leaf| texts.extend(leaf.as_str().map(str::to_owned)));
        }
        texts
    })
}
