//! Full-text indexes.
//!
//! FTS5 writes and merges segments at each commit, which costs more than all the rest of a small
//! one. So new records wait in a backlog, behind a mark, until there are enough or someone searches.

use rusqlite::OptionalExtension;

use super::write::Indexed;
use super::{Db, VersionId};
use crate::{Collection, Result};

/// Each collection has its own, so that its ranking owes nothing to other plugins' text.
pub(super) fn table(collection: i64) -> String {
    format!("text_{collection}")
}

impl Db {
    /// Records created by this version or an earlier one are in the text indexes. No others are.
    pub(crate) fn text_mark(&self) -> Result<VersionId> {
        let mut select = self.connection.prepare_cached("SELECT text_mark FROM store")?;
        Ok(VersionId(select.query_row([], |row| row.get(0))?))
    }

    pub(crate) fn has_text_backlog(&self, collection: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM versions WHERE id > (SELECT text_mark FROM store) AND collection = ? LIMIT 1";
        Ok(self.connection.prepare_cached(sql)?.query_row([collection], |_| Ok(())).optional()?.is_some())
    }

    pub(crate) fn index_text_backlog(&self) -> Result<()> {
        let mark = self.text_mark()?;
        let mut created = self.connection.prepare_cached(
            "SELECT origin.id, origin.key, v.body FROM versions origin
             CROSS JOIN records r ON r.collection = origin.collection AND r.key = origin.key AND r.origin = origin.id
             CROSS JOIN versions v ON v.id = r.version WHERE origin.id > ? AND origin.collection = ? ORDER BY origin.id",
        )?;
        for (id, collection) in self.collections()?.iter().filter(|(_, collection)| collection.has_text()) {
            for record in created.query_map((mark.0, id), |row| row.try_into())? {
                let (origin, key, body): (i64, String, String) = record?;
                let derived = collection.derive_stored(&key, &body)?;
                self.replace_text(*id, None, Some((VersionId(origin), &derived)))?;
            }
        }
        self.run("UPDATE store SET text_mark = max(text_mark, coalesce((SELECT max(id) FROM versions), 0))", [])
    }

    /// Follows a change to a record, unless the record is still in the backlog.
    pub(super) fn update_text(&self, id: i64, mark: VersionId, old: Indexed, new: Indexed) -> Result<()> {
        let [old, new] = [old, new].map(|indexed| indexed.filter(|(origin, _)| *origin <= mark));
        let [old_text, new_text] = [old, new].map(|indexed| indexed.map(|(origin, derived)| (origin, &derived.text)));
        if old_text == new_text { Ok(()) } else { self.replace_text(id, old, new) }
    }

    pub(super) fn empty_text_index(&self, id: i64, collection: &Collection) -> Result<()> {
        let table = table(id);
        self.connection.execute(&format!("DROP TABLE IF EXISTS {table}"), [])?;
        if collection.has_text() {
            let columns = "terms, content = '', contentless_delete = 1, tokenize = 'ascii'";
            self.connection.execute(&format!("CREATE VIRTUAL TABLE {table} USING fts5({columns})"), [])?;
        }
        Ok(())
    }

    fn replace_text(&self, id: i64, old: Indexed, new: Indexed) -> Result<()> {
        let [old, new] = [old, new].map(|indexed| indexed.filter(|(_, derived)| !derived.text.is_empty()));
        if let Some((origin, _)) = old {
            self.run(&format!("DELETE FROM {} WHERE rowid = ?", table(id)), [origin.0])?;
        }
        new.map_or(Ok(()), |(origin, derived)| {
            self.run(&format!("INSERT INTO {} (rowid, terms) VALUES (?, ?)", table(id)), (origin.0, derived.terms()))
        })
    }
}
