//! Keeps the indexes in line with the records, on any back end.

use std::collections::BTreeSet;

use super::{Document, Engine, VersionId};
use crate::{Collection, Draft, Head, Result};

impl dyn Engine {
    /// Appends an entry that writes no record.
    pub(crate) fn append(&self, draft: Draft) -> Result<Head> {
        let sealed = draft.seal(&self.head()?, Vec::new());
        self.insert_entry(sealed.stored()).map(|()| sealed.head)
    }

    /// Follows a change to a record. Its text is left alone while the record is in the backlog.
    pub(crate) fn update_indexes(
        &self,
        id: i64,
        key: &str,
        text_mark: VersionId,
        old: Option<Document>,
        new: Option<Document>,
    ) -> Result<()> {
        let none = BTreeSet::new();
        let [old_rows, new_rows] = [old, new].map(|indexed| indexed.map_or(&none, |(_, derived)| &derived.rows));
        for (slot, position) in old_rows.difference(new_rows) {
            self.set_index_row(id, *slot, position, None)?;
        }
        for (slot, position) in new_rows.difference(old_rows) {
            self.set_index_row(id, *slot, position, Some(key))?;
        }
        let is_indexed = |(origin, derived): &Document| *origin <= text_mark && !derived.text.is_empty();
        let [old, new] = [old, new].map(|indexed| indexed.filter(is_indexed));
        let [old_text, new_text] = [old, new].map(|indexed| indexed.map(|(origin, derived)| (origin, &derived.text)));
        if old_text == new_text { Ok(()) } else { self.replace_text(id, old, new) }
    }

    /// Creates the collection, or brings its indexes in line with a new definition. If a record does
    /// not fit the new indexes, the old ones stay.
    pub(crate) fn define(&mut self, collection: &Collection) -> Result<i64> {
        self.open_savepoint()?;
        let id = self.save_definition(collection)?;
        match self.rebuild_indexes(id, collection) {
            Ok(()) => self.keep_savepoint().map(|()| id),
            Err(error) => self.undo_savepoint().and(Err(error)),
        }
    }

    /// Makes a collection's indexes anew from its records.
    pub(crate) fn rebuild_indexes(&self, id: i64, collection: &Collection) -> Result<()> {
        self.empty_indexes(id, collection)?;
        let text_mark = self.text_mark()?;
        self.each_record(id, &mut |record| {
            let derived = collection.derive(record.key, record.body)?;
            self.update_indexes(id, record.key, text_mark, None, Some((record.origin, &derived)))
        })
    }

    pub(crate) fn index_text_backlog(&self) -> Result<()> {
        let mark = self.text_mark()?;
        for (id, collection) in self.collections()?.iter().filter(|(_, collection)| collection.has_text()) {
            self.each_record_created_after(*id, mark, &mut |record| {
                let derived = collection.derive_stored(record.key, record.body)?;
                self.replace_text(*id, None, (!derived.text.is_empty()).then_some((record.origin, &derived)))
            })?;
        }
        self.advance_text_mark()
    }
}
