//! Writing record versions, and the rows that follow from them.

use super::{Sqlite, text};
use crate::engine::{Pointer, StoredVersion, VersionId, Writes};
use crate::entry::Salt;
use crate::{Collection, Result};

impl Writes for Sqlite {
    fn insert_version(&self, StoredVersion { id, collection, key, redacted, salt, body }: StoredVersion) -> Result<()> {
        self.run("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", (id.0, collection, key, redacted, salt, body))
    }

    fn point(&self, collection: i64, key: &str, versions: Option<Pointer>) -> Result<()> {
        let Some([origin, current]) = versions else {
            self.run("DELETE FROM asides WHERE collection = ? AND key = ?", (collection, key))?;
            return self.run("DELETE FROM records WHERE collection = ? AND key = ?", (collection, key));
        };
        self.run("REPLACE INTO records VALUES (?, ?, ?, ?)", (collection, key, origin.0, current.0))
    }

    fn set_index_row(&self, id: i64, slot: u32, position: &[u8], key: Option<&str>) -> Result<()> {
        match key {
            Some(key) => self.run("REPLACE INTO index_rows VALUES (?, ?, ?, ?)", (id, slot, position, key)),
            None => self
                .run("DELETE FROM index_rows WHERE collection = ? AND slot = ? AND position = ?", (id, slot, position)),
        }
    }

    fn overwrite_version(&self, version: VersionId, salt: &Salt, body: &str) -> Result<()> {
        self.run("UPDATE versions SET redacted = 1, salt = ?, body = ? WHERE id = ?", (salt, body, version.0))?;
        let sql = "DELETE FROM asides WHERE (collection, key) = (SELECT collection, key FROM versions WHERE id = ?)";
        self.run(sql, [version.0])?;
        self.run("UPDATE store SET epoch = random()", [])
    }

    fn save_definition(&mut self, collection: &Collection) -> Result<i64> {
        self.collections.clear();
        let sql = "INSERT INTO collections VALUES (NULL, ?, ?, 0)
                   ON CONFLICT DO UPDATE SET definition = excluded.definition, declared = 0 RETURNING id";
        Ok(self.connection.query_row(sql, (collection.name(), collection.encoded()), |row| row.get(0))?)
    }

    fn declare(&self, collection: i64) -> Result<bool> {
        self.run("UPDATE collections SET declared = 1 WHERE id = ? AND NOT declared", [collection])?;
        Ok(self.connection.changes() > 0)
    }

    fn empty_indexes(&self, id: i64, collection: &Collection) -> Result<()> {
        self.run("DELETE FROM index_rows WHERE collection = ?", [id])?;
        let table = text::table(id);
        self.connection.execute(&format!("DROP TABLE IF EXISTS {table}"), [])?;
        if collection.has_text() {
            let columns = "terms, content = '', contentless_delete = 1, tokenize = 'ascii'";
            self.connection.execute(&format!("CREATE VIRTUAL TABLE {table} USING fts5({columns})"), [])?;
        }
        Ok(())
    }
}
