//! Values beside the ledger, and the reads that a host's own index follows.

use rusqlite::OptionalExtension;

use super::{Sqlite, typed};
use crate::engine::{Asides, VersionId, VisitAside};
use crate::{Current, Epoch, Result};

impl Asides for Sqlite {
    fn epoch(&self) -> Result<Epoch> {
        self.number("SELECT epoch FROM store").map(Epoch)
    }

    fn each_change(&self, id: i64, after: VersionId, visit: &mut dyn FnMut(&str, Option<Current>)) -> Result<()> {
        let sql = "SELECT changed.key, r.origin, v.body FROM versions changed
                   LEFT JOIN records r USING (collection, key) LEFT JOIN versions v ON v.id = r.version
                   WHERE changed.id > ? AND changed.collection = ? AND coalesce(r.version = changed.id, 1)";
        self.each(sql, (after.0, id), |row| {
            let found = row.get::<_, Option<i64>>(1)?.zip(typed(row.get_ref(2)?.as_str_or_null())?);
            let current = found.map(|(origin, body)| Current { origin: origin as u64, body });
            visit(typed(row.get_ref(0)?.as_str())?, current);
            Ok(())
        })
    }

    fn last_version(&self) -> Result<VersionId> {
        self.number("SELECT coalesce(max(id), 0) FROM versions").map(VersionId)
    }

    fn aside(&self, id: i64, space: &str, key: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT value FROM asides WHERE collection = ? AND key = ? AND space = ?";
        Ok(self.connection.prepare_cached(sql)?.query_row((id, key, space), |row| row.get(0)).optional()?)
    }

    fn follow_asides(&self, id: i64, space: &str, mut cursor: u64, visit: &mut dyn FnMut(&str, &[u8])) -> Result<u64> {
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

    fn each_aside(&self, id: i64, visit: VisitAside) -> Result<()> {
        self.each("SELECT space, key, value FROM asides WHERE collection = ?", [id], |row| {
            let (space, key) = (typed(row.get_ref(0)?.as_str())?, typed(row.get_ref(1)?.as_str())?);
            visit(space, key, typed(row.get_ref(2)?.as_blob())?)
        })
    }

    fn put_aside(&self, id: i64, space: &str, key: &str, value: &[u8]) -> Result<()> {
        let sql =
            "REPLACE INTO asides SELECT NULL, collection, key, ?, ? FROM records WHERE collection = ? AND key = ?";
        self.run(sql, (space, value, id, key))
    }

    fn drop_asides(&self, id: i64, prefix: &str, kept: &str) -> Result<()> {
        let sql = "DELETE FROM asides WHERE collection = ?1 AND substr(space, 1, length(?2)) = ?2 AND space != ?3";
        self.run(sql, (id, prefix, kept))
    }
}
