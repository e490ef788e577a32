//! Reading old versions.

use super::Postgres;
use super::audit::{VERSIONS, read_version};
use super::pager::Pager;
use super::request::{Param, params};
use crate::Result;
use crate::engine::{History, VersionId, VisitStep, VisitVersion};

impl History for Postgres {
    fn each_step_before(&self, collection: i64, end: VersionId, visit: VisitStep) -> Result<()> {
        let sql = "SELECT id, key, body IS NULL, 0 AS size FROM witmoot.versions
                   WHERE store = $1 AND collection = $2 AND id < $3 AND id >= $4 ORDER BY id";
        Pager::new(sql, params![collection, end.0], params![0i64])
            .each(self, |row| visit(VersionId(row.int(0)?), row.text(1)?, row.get(2)?))
    }

    fn each_version_among(&self, ids: &[VersionId], visit: VisitVersion) -> Result<()> {
        let sql = format!("{VERSIONS} AND id = ANY($2) AND id >= $3 ORDER BY id");
        let ids = Param::Ints(ids.iter().map(|id| id.0).collect());
        Pager::new(&sql, vec![ids], params![0i64]).each(self, |row| visit(read_version(row)?))
    }
}
