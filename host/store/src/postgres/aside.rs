//! Values beside the ledger, and the reads that a host's own index follows.

use super::Postgres;
use super::pager::Pager;
use super::request::params;
use crate::engine::{Asides, VersionId, VisitAside};
use crate::{Current, Epoch, Result};

/// The write lock keeps a store's ids in the order of its commits.
const PUT: &str = "
    INSERT INTO witmoot.asides SELECT DISTINCT ON (c, k, s) $1, c, k, s, v FROM unnest($2, $3, $4, $5) WITH ORDINALITY new (c, k, s, v, n),
    LATERAL (SELECT FROM witmoot.records WHERE store = $1 AND collection = new.c AND key = new.k OFFSET 0) r
    ORDER BY c, k, s, n DESC
    ON CONFLICT (store, collection, key, space) DO UPDATE SET value = excluded.value, id = excluded.id";

impl Asides for Postgres {
    fn epoch(&self) -> Result<Epoch> {
        Ok(self.standing()?.epoch)
    }

    fn each_change(&self, id: i64, after: VersionId, visit: &mut dyn FnMut(&str, Option<Current>)) -> Result<()> {
        let sql = "SELECT changed.id, changed.key, r.origin, changed.body, coalesce(length(changed.body), 0) AS size
                   FROM witmoot.versions changed LEFT JOIN LATERAL (SELECT origin, version FROM witmoot.records
                   WHERE store = $1 AND collection = $2 AND key = changed.key OFFSET 0) r ON true
                   WHERE changed.store = $1 AND changed.collection = $2 AND changed.id >= $3
                   AND coalesce(r.version = changed.id, changed.body IS NULL) ORDER BY changed.id";
        Pager::new(sql, params![id], params![after.0.saturating_add(1)]).each(self, |row| {
            let found = row.get::<Option<i64>>(2)?.zip(row.text_or_null(3)?);
            visit(row.text(1)?, found.map(|(origin, body)| Current { origin: origin as u64, body }));
            Ok(())
        })
    }

    fn last_version(&self) -> Result<VersionId> {
        self.number("SELECT id FROM witmoot.versions WHERE store = $1 ORDER BY id DESC LIMIT 1", Vec::new())
            .map(VersionId)
    }

    fn aside(&self, id: i64, space: &str, key: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT value FROM witmoot.asides WHERE store = $1 AND collection = $2 AND key = $3 AND space = $4";
        self.ask(sql, params![id, key, space])?.first().map(|row| row.get(0)).transpose()
    }

    fn follow_asides(&self, id: i64, space: &str, mut cursor: u64, visit: &mut dyn FnMut(&str, &[u8])) -> Result<u64> {
        let sql = "SELECT id, key, value, length(value) AS size FROM witmoot.asides
                   WHERE store = $1 AND collection = $2 AND space = $3 AND id > 0 AND id >= $4 ORDER BY id";
        Pager::new(sql, params![id, space], params![(cursor as i64).saturating_add(1)]).each(self, |row| {
            cursor = row.int(0)? as u64;
            visit(row.text(1)?, row.bytes(2)?);
            Ok(())
        })?;
        Ok(cursor)
    }

    fn each_aside(&self, id: i64, visit: VisitAside) -> Result<()> {
        let sql = "SELECT key, space, value, length(value) AS size FROM witmoot.asides
                   WHERE store = $1 AND collection = $2 AND (key, space) >= ($3, $4) ORDER BY key, space";
        Pager::new(sql, params![id], params!["", ""]).each(self, |row| visit(row.text(1)?, row.text(0)?, row.bytes(2)?))
    }

    fn put_aside(&self, id: i64, space: &str, key: &str, value: &[u8]) -> Result<()> {
        self.defer(|pending| pending.add(PUT, params![id, key, space, value]))
    }

    fn drop_asides(&self, id: i64, prefix: &str, kept: &str) -> Result<()> {
        let sql = "DELETE FROM witmoot.asides
                   WHERE store = $1 AND collection = $2 AND substr(space, 1, length($3)) = $3 AND space != $4";
        self.write(sql, params![id, prefix, kept]);
        Ok(())
    }
}
