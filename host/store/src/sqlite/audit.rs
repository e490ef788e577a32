//! Whole-table scans, for verification and redaction.

use rusqlite::types::FromSqlResult;
use rusqlite::{Params, Row};

use super::{Db, VersionId, text};
use crate::{Collection, Error, Result};

const VERSION: &str = "id, collection, key, redacted, salt, body";

pub(crate) struct StoredEntry<'a> {
    pub(crate) seq: u64,
    pub(crate) body: &'a str,
    pub(crate) hash: &'a str,
    pub(crate) summary: Option<&'a str>,
    pub(crate) salt: Option<&'a [u8]>,
}

pub(crate) struct StoredVersion {
    pub(crate) id: VersionId,
    pub(crate) collection: i64,
    pub(crate) key: String,
    pub(crate) redacted: bool,
    pub(crate) salt: Vec<u8>,
    pub(crate) body: Option<String>,
}

pub(crate) struct StoredRecord<'a> {
    pub(crate) key: &'a str,
    pub(crate) origin: VersionId,
    pub(crate) body: &'a str,
}

impl Db {
    fn each(&self, sql: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut select = self.connection.prepare_cached(sql)?;
        let mut rows = select.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    pub(crate) fn collections(&self) -> Result<Vec<(i64, Collection)>> {
        let mut select = self.connection.prepare("SELECT id, name, definition FROM collections ORDER BY id")?;
        let read = |row: &Row| Ok((row.get(0)?, Collection::decode(row.get(1)?, row.get(2)?)?));
        select.query_and_then([], read)?.collect()
    }

    /// Each entry in order, with the versions that are stored under its number.
    pub(crate) fn each_entry(&self, mut visit: impl FnMut(StoredEntry, Vec<StoredVersion>)) -> Result<()> {
        let mut select = self.connection.prepare(&format!("SELECT {VERSION} FROM versions ORDER BY id"))?;
        let mut versions = select.query_map([], read_version)?.peekable();
        self.each("SELECT seq, body, hash, summary, salt FROM entries ORDER BY seq", [], |row| {
            let entry = StoredEntry {
                seq: row.get::<_, i64>(0)? as u64,
                body: typed(row.get_ref(1)?.as_str())?,
                hash: typed(row.get_ref(2)?.as_str())?,
                summary: typed(row.get_ref(3)?.as_str_or_null())?,
                salt: typed(row.get_ref(4)?.as_blob_or_null())?,
            };
            let mut own = Vec::new();
            while let Some(version) = versions.next_if(|next| !next.as_ref().is_ok_and(|v| v.id.seq() > entry.seq)) {
                own.push(version?);
            }
            own.retain(|version| version.id.seq() == entry.seq);
            visit(entry, own);
            Ok(())
        })
    }

    pub(crate) fn count_versions(&self) -> Result<u64> {
        Ok(self.connection.query_row("SELECT count(*) FROM versions", [], |row| row.get::<_, i64>(0))? as u64)
    }

    /// Every version, oldest first, of each record that an entry wrote.
    pub(crate) fn each_related_version(
        &self,
        seq: u64,
        mut visit: impl FnMut(StoredVersion) -> Result<()>,
    ) -> Result<()> {
        let sql = format!(
            "SELECT {VERSION} FROM versions
             WHERE (collection, key) IN (SELECT collection, key FROM versions WHERE id >= ? AND id < ?) ORDER BY id"
        );
        self.each(&sql, [VersionId::new(seq, 0).0, VersionId::new(seq + 1, 0).0], |row| visit(read_version(row)?))
    }

    /// Each record's collection and key, the version that created it, and its current one.
    pub(crate) fn each_pointer(&self, mut visit: impl FnMut((i64, String), [VersionId; 2])) -> Result<()> {
        self.each("SELECT collection, key, origin, version FROM records", [], |row| {
            visit((row.get(0)?, row.get(1)?), [VersionId(row.get(2)?), VersionId(row.get(3)?)]);
            Ok(())
        })
    }

    pub(crate) fn each_record(&self, collection: i64, mut visit: impl FnMut(StoredRecord) -> Result<()>) -> Result<()> {
        let sql = "SELECT r.key, r.origin, v.body FROM records r CROSS JOIN versions v ON v.id = r.version
                   WHERE r.collection = ?";
        self.each(sql, [collection], |row| {
            let (key, body) = (typed(row.get_ref(0)?.as_str())?, typed(row.get_ref(2)?.as_str())?);
            visit(StoredRecord { key, origin: VersionId(row.get(1)?), body })
        })
    }

    /// Each row's index, position and key.
    pub(crate) fn each_index_row(&self, collection: i64, mut visit: impl FnMut(u32, &[u8], &str)) -> Result<()> {
        self.each("SELECT slot, position, key FROM index_rows WHERE collection = ?", [collection], |row| {
            visit(row.get(0)?, typed(row.get_ref(1)?.as_blob())?, typed(row.get_ref(2)?.as_str())?);
            Ok(())
        })
    }

    /// Each term in a text index, with its record's first version and its place in the text.
    pub(crate) fn each_term(&self, collection: i64, mut visit: impl FnMut(&str, VersionId, u32)) -> Result<()> {
        let table = text::table(collection);
        let terms = format!("temp.terms_{collection}");
        let create = format!("CREATE VIRTUAL TABLE IF NOT EXISTS {terms} USING fts5vocab(main, {table}, instance)");
        self.connection.execute(&create, [])?;
        self.each(&format!("SELECT term, doc, offset FROM {terms}"), [], |row| {
            visit(typed(row.get_ref(0)?.as_str())?, VersionId(row.get(1)?), row.get(2)?);
            Ok(())
        })
    }

    /// What SQLite finds wrong with its own structures, if anything.
    pub(crate) fn structural_damage(&self) -> Result<Option<String>> {
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        Ok((verdict != "ok").then_some(verdict))
    }
}

fn read_version(row: &Row) -> rusqlite::Result<StoredVersion> {
    let (id, collection, key, redacted, salt, body) = row.try_into()?;
    Ok(StoredVersion { id: VersionId(id), collection, key, redacted, salt, body })
}

fn typed<T>(value: FromSqlResult<T>) -> Result<T> {
    value.map_err(|error| Error::Fault(format!("a row of the store is damaged: {error}")))
}
