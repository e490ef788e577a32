//! Reading old versions, and making them the current ones of a throwaway store.

use super::audit::{VERSION, read_version};
use super::{Sqlite, typed};
use crate::Result;
use crate::engine::{Db, History, StoredVersion, VersionId, VisitStep, VisitVersion, Writes};

const VERSIONS_AT_ONCE: usize = 1_000;

impl History for Sqlite {
    fn each_step_before(&self, collection: i64, end: VersionId, visit: VisitStep) -> Result<()> {
        // `typeof` does not read a large body.
        let sql = "SELECT id, key, typeof(body) = 'null' FROM versions WHERE id < ? AND collection = ? ORDER BY id";
        self.each(sql, (end.0, collection), |row| {
            visit(VersionId(row.get(0)?), typed(row.get_ref(1)?.as_str())?, row.get(2)?)
        })
    }

    fn each_version_among(&self, ids: &[VersionId], visit: VisitVersion) -> Result<()> {
        let sql = format!("SELECT {VERSION} FROM versions WHERE id = ?");
        ids.iter().try_for_each(|id| self.each(&sql, [id.0], |row| visit(read_version(row)?)))
    }
}

impl Sqlite {
    /// For a store that no one will open again.
    pub(crate) fn forgo_durability(&self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA temp_store = FILE;")?)
    }

    /// Gives the empty collection `id` the records that `theirs` had in `from` before `end`, under the same numbers.
    /// The keys are played through first, so that of a record's many bodies only the last is read.
    pub(crate) fn take_records(&self, id: i64, from: &Db, theirs: i64, end: VersionId) -> Result<()> {
        let point = "INSERT INTO records VALUES (?1, ?2, ?3, ?3) ON CONFLICT DO UPDATE SET version = ?3";
        from.each_step_before(theirs, end, &mut |version, key, is_deletion| match is_deletion {
            true => self.point(id, key, None),
            false => self.run(point, (id, key, version.0)),
        })?;
        let mut wanted = Vec::with_capacity(VERSIONS_AT_ONCE);
        let fetch = |ids: &[VersionId]| {
            from.each_version_among(ids, &mut |version| {
                self.insert_version(StoredVersion { collection: id, ..version })
            })
        };
        self.each("SELECT version FROM records WHERE collection = ? ORDER BY version", [id], |row| {
            wanted.push(VersionId(row.get(0)?));
            if wanted.len() == VERSIONS_AT_ONCE { fetch(&std::mem::take(&mut wanted)) } else { Ok(()) }
        })?;
        fetch(&wanted)?;
        // The text index finds a record by the key of the version that created it.
        let origins = "INSERT INTO versions SELECT origin, collection, key, 0, x'', NULL FROM records
                       WHERE collection = ? AND origin != version";
        self.run(origins, [id])
    }
}
