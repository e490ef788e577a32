//! Writing record versions, and the indexes that follow from them.

use std::collections::BTreeSet;

use super::{Db, VersionId};
use crate::collection::Derived;
use crate::entry::{Salt, salted_hash};
use crate::{Collection, Result};

/// What a record puts in the indexes, with the version that created it. None if it does not exist.
pub(super) type Indexed<'a> = Option<(VersionId, &'a Derived)>;

impl Db {
    /// With no body, the version is a deletion.
    pub(crate) fn insert_version(
        &self,
        id: VersionId,
        collection: i64,
        key: &str,
        salt: &Salt,
        body: Option<&str>,
    ) -> Result<()> {
        self.run("INSERT INTO versions VALUES (?, ?, ?, 0, ?, ?)", (id.0, collection, key, salt, body))
    }

    /// Sets a record's first and current versions, or removes it.
    pub(crate) fn point(&self, collection: i64, key: &str, versions: Option<[VersionId; 2]>) -> Result<()> {
        match versions {
            Some([origin, current]) => {
                self.run("REPLACE INTO records VALUES (?, ?, ?, ?)", (collection, key, origin.0, current.0))
            }
            None => {
                self.run("DELETE FROM asides WHERE collection = ? AND key = ?", (collection, key))?;
                self.run("DELETE FROM records WHERE collection = ? AND key = ?", (collection, key))
            }
        }
    }

    pub(crate) fn update_indexes(
        &self,
        id: i64,
        key: &str,
        text_mark: VersionId,
        old: Indexed,
        new: Indexed,
    ) -> Result<()> {
        let none = BTreeSet::new();
        let [old_rows, new_rows] = [old, new].map(|indexed| indexed.map_or(&none, |(_, derived)| &derived.rows));
        for (slot, position) in old_rows.difference(new_rows) {
            self.run(
                "DELETE FROM index_rows WHERE collection = ? AND slot = ? AND position = ?",
                (id, slot, position),
            )?;
        }
        for (slot, position) in new_rows.difference(old_rows) {
            self.run("REPLACE INTO index_rows VALUES (?, ?, ?, ?)", (id, slot, position, key))?;
        }
        self.update_text(id, text_mark, old, new)
    }

    /// Puts what redaction left in a version's place, and returns its hash.
    pub(crate) fn overwrite_version(&self, version: VersionId, body: &str) -> Result<String> {
        let salt: Salt = rand::random();
        self.run("UPDATE versions SET redacted = 1, salt = ?, body = ? WHERE id = ?", (salt, body, version.0))?;
        self.forget_derived(version)?;
        Ok(salted_hash(&salt, body))
    }

    /// Creates the collection, or brings its indexes in line with a new definition. If a record does
    /// not fit the new indexes, the old ones stay.
    pub(crate) fn define(&mut self, collection: &Collection) -> Result<i64> {
        self.collections.clear();
        self.open_savepoint()?;
        let sql = "INSERT INTO collections VALUES (NULL, ?, ?, 0)
                   ON CONFLICT DO UPDATE SET definition = excluded.definition, declared = 0 RETURNING id";
        let id = self.connection.query_row(sql, (collection.name(), collection.encoded()), |row| row.get(0))?;
        match self.rebuild_indexes(id, collection) {
            Ok(()) => self.keep_savepoint().map(|()| id),
            Err(error) => self.undo_savepoint().and(Err(error)),
        }
    }

    /// Returns true for the first entry to write to a collection since it was defined.
    pub(crate) fn declare(&self, collection: i64) -> Result<bool> {
        self.run("UPDATE collections SET declared = 1 WHERE id = ? AND NOT declared", [collection])?;
        Ok(self.connection.changes() > 0)
    }

    /// Makes a collection's indexes anew from its records.
    pub(crate) fn rebuild_indexes(&self, id: i64, collection: &Collection) -> Result<()> {
        self.run("DELETE FROM index_rows WHERE collection = ?", [id])?;
        self.empty_text_index(id, collection)?;
        let text_mark = self.text_mark()?;
        self.each_record(id, |record| {
            let derived = collection.derive(record.key, record.body)?;
            self.update_indexes(id, record.key, text_mark, None, Some((record.origin, &derived)))
        })
    }
}
