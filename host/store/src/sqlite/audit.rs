//! Whole-table scans, for verification and redaction.

use std::cmp::Ordering;

use rusqlite::fallible_streaming_iterator::FallibleStreamingIterator;
use rusqlite::{OptionalExtension, Row, Rows};

use super::{Sqlite, text, typed};
use crate::engine::{
    Scans, StoredEntry, StoredRecord, StoredVersion, VersionId, Versions, VisitEntry, VisitPointer, VisitRecord,
    VisitVersion,
};
use crate::{Collection, Result};

pub(super) const VERSION: &str = "id, collection, key, redacted, salt, body";

struct VersionRows<'a>(Rows<'a>);

impl Scans for Sqlite {
    fn collections(&self) -> Result<Vec<(i64, Collection)>> {
        let mut select = self.connection.prepare("SELECT id, name, definition FROM collections ORDER BY id")?;
        let read = |row: &Row| Ok((row.get(0)?, Collection::decode(row.get(1)?, row.get(2)?)?));
        select.query_and_then([], read)?.collect()
    }

    fn collection_names(&self) -> Result<Vec<(i64, String)>> {
        let mut select = self.connection.prepare_cached("SELECT id, name FROM collections")?;
        Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    fn each_entry_after(&self, seq: u64, visit: VisitEntry) -> Result<()> {
        let [first_entry, first_version] = VersionId::first_ids_after(seq);
        let sql = format!("SELECT {VERSION} FROM versions WHERE id >= ? ORDER BY id");
        let mut select = self.connection.prepare_cached(&sql)?;
        let mut versions = VersionRows(select.query([first_version])?);
        versions.0.advance()?;
        self.each(
            "SELECT seq, body, hash, summary, salt FROM entries WHERE seq >= ? ORDER BY seq",
            [first_entry],
            |row| {
                let entry = StoredEntry {
                    seq: row.get::<_, i64>(0)? as u64,
                    body: typed(row.get_ref(1)?.as_str())?,
                    hash: typed(row.get_ref(2)?.as_str())?,
                    summary: typed(row.get_ref(3)?.as_str_or_null())?,
                    salt: typed(row.get_ref(4)?.as_blob_or_null())?,
                };
                visit(entry, &mut versions)
            },
        )
    }

    fn count_versions_after(&self, seq: u64) -> Result<u64> {
        let count = |row: &Row| row.get::<_, i64>(0);
        let [_, first] = VersionId::first_ids_after(seq);
        Ok(match seq {
            // With no condition, SQLite counts without visiting each row.
            0 => self.connection.query_row("SELECT count(*) FROM versions", [], count)?,
            _ => self.connection.query_row("SELECT count(*) FROM versions WHERE id >= ?", [first], count)?,
        } as u64)
    }

    fn each_version(&self, visit: VisitVersion) -> Result<()> {
        self.each(&format!("SELECT {VERSION} FROM versions ORDER BY id"), [], |row| visit(read_version(row)?))
    }

    fn each_related_version(&self, seq: u64, visit: VisitVersion) -> Result<()> {
        let sql = format!(
            "SELECT {VERSION} FROM versions
             WHERE (collection, key) IN (SELECT collection, key FROM versions WHERE id >= ? AND id < ?) ORDER BY id"
        );
        self.each(&sql, [VersionId::new(seq, 0).0, VersionId::new(seq + 1, 0).0], |row| visit(read_version(row)?))
    }

    fn each_pointer(&self, visit: VisitPointer) -> Result<()> {
        self.each("SELECT collection, key, origin, version FROM records ORDER BY collection, key", [], |row| {
            visit(row.get(0)?, typed(row.get_ref(1)?.as_str())?, [VersionId(row.get(2)?), VersionId(row.get(3)?)])
        })
    }

    fn pointer(&self, collection: i64, key: &str) -> Result<Option<VersionId>> {
        let mut find =
            self.connection.prepare_cached("SELECT version FROM records WHERE collection = ? AND key = ?")?;
        Ok(find.query_row((collection, key), |row| row.get(0)).optional()?.map(VersionId))
    }

    fn each_record(&self, collection: i64, visit: VisitRecord) -> Result<()> {
        let sql = "SELECT r.key, r.origin, v.body FROM records r CROSS JOIN versions v ON v.id = r.version
                   WHERE r.collection = ?";
        self.each(sql, [collection], |row| visit(read_record(row)?))
    }

    fn each_index_row(&self, collection: i64, visit: &mut dyn FnMut(u32, &[u8], &str)) -> Result<()> {
        self.each("SELECT slot, position, key FROM index_rows WHERE collection = ?", [collection], |row| {
            visit(row.get(0)?, typed(row.get_ref(1)?.as_blob())?, typed(row.get_ref(2)?.as_str())?);
            Ok(())
        })
    }

    fn each_term(&self, collection: i64, visit: &mut dyn FnMut(&str, VersionId, u32)) -> Result<()> {
        let terms = self.terms_table(collection)?;
        self.each(&format!("SELECT term, doc, offset FROM {terms}"), [], |row| {
            visit(typed(row.get_ref(0)?.as_str())?, VersionId(row.get(1)?), row.get(2)?);
            Ok(())
        })
    }

    fn structural_damage(&self) -> Result<Option<String>> {
        // FTS5 checks against the layout that this connection last read, and only a query makes it read that again.
        // If one fails, the check itself says why.
        for (id, _) in self.collections().unwrap_or_default().iter().filter(|(_, collection)| collection.has_text()) {
            self.each(&format!("SELECT rowid FROM {} WHERE rowid = 0", text::table(*id)), [], |_| Ok(())).ok();
        }
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        Ok((verdict != "ok").then_some(verdict))
    }
}

impl Versions for VersionRows<'_> {
    fn each_of(&mut self, seq: u64, visit: &mut dyn FnMut(StoredVersion)) -> Result<()> {
        while let Some(row) = self.0.get() {
            match VersionId(row.get(0)?).seq().cmp(&seq) {
                Ordering::Less => {}
                Ordering::Equal => visit(read_version(row)?),
                Ordering::Greater => break,
            }
            self.0.advance()?;
        }
        Ok(())
    }
}

pub(super) fn read_version<'a>(row: &'a Row) -> Result<StoredVersion<'a>> {
    Ok(StoredVersion {
        id: VersionId(row.get(0)?),
        collection: row.get(1)?,
        key: typed(row.get_ref(2)?.as_str())?,
        redacted: row.get(3)?,
        salt: typed(row.get_ref(4)?.as_blob())?,
        body: typed(row.get_ref(5)?.as_str_or_null())?,
    })
}

pub(super) fn read_record<'a>(row: &'a Row) -> Result<StoredRecord<'a>> {
    let (key, body) = (typed(row.get_ref(0)?.as_str())?, typed(row.get_ref(2)?.as_str())?);
    Ok(StoredRecord { key, origin: VersionId(row.get(1)?), body })
}
