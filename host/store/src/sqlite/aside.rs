//! Values beside the ledger, and the reads that a host's own index follows.

use rusqlite::OptionalExtension;

use super::audit::typed;
use super::{Db, VersionId};
use crate::{Current, Epoch, Result};

impl Db {
    pub(crate) fn epoch(&self) -> Result<Epoch> {
        Ok(Epoch(self.connection.prepare_cached("SELECT epoch FROM store")?.query_row([], |row| row.get(0))?))
    }

    pub(crate) fn follow(&self, id: i64, cursor: u64, mut visit: impl FnMut(&str, Option<Current>)) -> Result<u64> {
        if cursor == 0 {
            self.each_record(id, |record| {
                visit(record.key, Some(Current { origin: record.origin.0 as u64, body: record.body }));
                Ok(())
            })?;
        } else {
            let sql = "SELECT changed.key, r.origin, v.body FROM versions changed
                       LEFT JOIN records r USING (collection, key) LEFT JOIN versions v ON v.id = r.version
                       WHERE changed.id > ? AND changed.collection = ? AND coalesce(r.version = changed.id, 1)";
            self.each(sql, (cursor as i64, id), |row| {
                let found = row.get::<_, Option<i64>>(1)?.zip(typed(row.get_ref(2)?.as_str_or_null())?);
                visit(
                    typed(row.get_ref(0)?.as_str())?,
                    found.map(|(origin, body)| Current { origin: origin as u64, body }),
                );
                Ok(())
            })?;
        }
        let mut last = self.connection.prepare_cached("SELECT coalesce(max(id), 0) FROM versions")?;
        Ok(last.query_row([], |row| row.get::<_, i64>(0))? as u64)
    }

    pub(crate) fn postings(&self, id: i64, term: &str) -> Result<Vec<(u64, u32)>> {
        let mut postings: Vec<(u64, u32)> = Vec::new();
        self.each(&format!("SELECT doc FROM {} WHERE term = ?", self.terms_table(id)?), [term], |row| {
            let origin = row.get::<_, i64>(0)? as u64;
            match postings.last_mut() {
                Some((last, count)) if *last == origin => *count += 1,
                _ => postings.push((origin, 1)),
            }
            Ok(())
        })?;
        Ok(postings)
    }

    pub(crate) fn aside(&self, id: i64, space: &str, key: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT value FROM asides WHERE collection = ? AND key = ? AND space = ?";
        Ok(self.connection.prepare_cached(sql)?.query_row((id, key, space), |row| row.get(0)).optional()?)
    }

    pub(crate) fn follow_asides(
        &self,
        id: i64,
        space: &str,
        mut cursor: u64,
        mut visit: impl FnMut(&str, &[u8]),
    ) -> Result<u64> {
        let sql = "SELECT id, collection = ? AND space = ?, key, value FROM asides WHERE id > ? ORDER BY id";
        self.each(sql, (id, space, cursor as i64), |row| {
            cursor = row.get::<_, i64>(0)? as u64;
            if row.get(1)? {
                visit(typed(row.get_ref(2)?.as_str())?, typed(row.get_ref(3)?.as_blob())?);
            }
            Ok(())
        })?;
        Ok(cursor)
    }

    pub(crate) fn put_aside(&self, id: i64, space: &str, key: &str, value: &[u8]) -> Result<()> {
        let sql =
            "REPLACE INTO asides SELECT NULL, collection, key, ?, ? FROM records WHERE collection = ? AND key = ?";
        self.run(sql, (space, value, id, key))
    }

    pub(crate) fn drop_asides(&self, id: i64, prefix: &str, kept: &str) -> Result<()> {
        let sql = "DELETE FROM asides WHERE collection = ?1 AND substr(space, 1, length(?2)) = ?2 AND space != ?3";
        self.run(sql, (id, prefix, kept))
    }

    /// For a version whose text has been destroyed.
    pub(super) fn forget_derived(&self, version: VersionId) -> Result<()> {
        let sql = "DELETE FROM asides WHERE (collection, key) = (SELECT collection, key FROM versions WHERE id = ?)";
        self.run(sql, [version.0])?;
        self.run("UPDATE store SET epoch = random()", [])
    }
}
