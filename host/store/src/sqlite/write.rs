//! Writing record versions, and keeping the indexes in step with them.

use super::{Db, TextChange, VersionId, text_table};
use crate::collection::Derived;
use crate::entry::{Salt, salted_hash};
use crate::{Change, Collection, Result};

impl Db {
    /// Writes a version, or with no body a deletion. None if there was nothing to delete.
    /// A body that is refused is refused before anything has changed.
    pub(crate) fn write(
        &mut self,
        collection: &Collection,
        key: &str,
        body: Option<&str>,
        version: VersionId,
    ) -> Result<Option<Change>> {
        let after = body.map(|body| collection.derive(key, body)).transpose()?.unwrap_or_default();
        let id = self.id_of(collection)?.map_or_else(|| self.define(collection), Ok)?;
        let (before, origin) = match self.current(id, key)? {
            Some((row, origin)) => (collection.derive(key, &row.body)?, origin),
            None if body.is_none() => return Ok(None),
            None => (Derived::default(), version),
        };
        let salt: Salt = rand::random();
        self.run("INSERT INTO versions VALUES (?, ?, ?, 0, ?, ?)", (version.0, id, key, salt, body))?;
        match body {
            Some(_) => self.run(
                "INSERT INTO records VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET version = excluded.version",
                (id, key, origin.0, version.0),
            )?,
            None => self.run("DELETE FROM records WHERE collection = ? AND key = ?", (id, key))?,
        };
        self.update_indexes(id, key, origin, &before, &after)?;
        Ok(Some(Change {
            collection: collection.name().to_owned(),
            key: key.to_owned(),
            hash: salted_hash(&salt, body.unwrap_or_default()),
            deleted: body.is_none(),
        }))
    }

    /// Puts what redaction left in a version's place, and returns its hash.
    pub(crate) fn overwrite_version(&self, version: VersionId, body: &str) -> Result<String> {
        let salt: Salt = rand::random();
        self.run("UPDATE versions SET redacted = 1, salt = ?, body = ? WHERE id = ?", (salt, body, version.0))?;
        Ok(salted_hash(&salt, body))
    }

    /// Creates the collection, or brings its indexes in line with a new definition.
    pub(crate) fn define(&mut self, collection: &Collection) -> Result<i64> {
        let sql = "INSERT INTO collections VALUES (NULL, ?, ?)
                   ON CONFLICT DO UPDATE SET definition = excluded.definition RETURNING id";
        let id = self.connection.query_row(sql, (collection.name(), collection.encoded()), |row| row.get(0))?;
        self.collections.clear();
        self.rebuild_indexes(id, collection).map(|()| id)
    }

    /// Makes a collection's indexes anew from its records.
    pub(crate) fn rebuild_indexes(&mut self, id: i64, collection: &Collection) -> Result<()> {
        self.apply_text_changes()?;
        self.run("DELETE FROM index_rows WHERE collection = ?", [id])?;
        let table = text_table(id);
        self.connection.execute(&format!("DROP TABLE IF EXISTS {table}"), [])?;
        if collection.has_text() {
            let columns = "terms, content = '', contentless_delete = 1, tokenize = 'ascii'";
            self.connection.execute(&format!("CREATE VIRTUAL TABLE {table} USING fts5({columns})"), [])?;
        }
        self.each_record(id, |record| {
            let derived = collection.derive(record.key, record.body)?;
            self.update_index_rows(id, record.key, &Derived::default(), &derived)?;
            let terms = derived.terms();
            if !terms.is_empty() {
                self.run(&format!("INSERT INTO {table} (rowid, terms) VALUES (?, ?)"), (record.origin.0, terms))?;
            }
            Ok(())
        })
    }

    fn update_indexes(&mut self, id: i64, key: &str, origin: VersionId, old: &Derived, new: &Derived) -> Result<()> {
        if old.text != new.text {
            let replaces = !old.text.is_empty();
            self.text_changes.push(TextChange { collection: id, record: origin, replaces, terms: new.terms() });
        }
        self.update_index_rows(id, key, old, new)
    }

    fn update_index_rows(&self, id: i64, key: &str, old: &Derived, new: &Derived) -> Result<()> {
        for (slot, position) in old.rows.difference(&new.rows) {
            self.run(
                "DELETE FROM index_rows WHERE collection = ? AND slot = ? AND position = ?",
                (id, slot, position),
            )?;
        }
        for (slot, position) in new.rows.difference(&old.rows) {
            self.run("INSERT OR REPLACE INTO index_rows VALUES (?, ?, ?, ?)", (id, slot, position, key))?;
        }
        Ok(())
    }
}
