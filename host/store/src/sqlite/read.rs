//! Reading current records, by key and by range.

use rusqlite::{OptionalExtension, named_params};

use super::Sqlite;
use crate::engine::{Reads, Scan, VersionId};
use crate::{Collection, Error, Paging, Result, Row};

pub(super) const ROW: &str = "v.key, v.body, v.id, v.redacted";

/// The rows of a range, as SQL: they are called `r`, and sorted by `order`.
struct Source {
    from: &'static str,
    filter: &'static str,
    order: &'static str,
    version: &'static str,
}

const INDEX: Source = Source {
    from: "index_rows r",
    filter: "r.collection = :collection AND r.slot = :slot AND r.position >= :start AND r.position < :end",
    order: "r.position",
    version: "(SELECT version FROM records WHERE collection = :collection AND key = r.key)",
};
const KEYS: Source = Source {
    from: "records r",
    filter: "r.collection = :collection AND :slot IS NULL
             AND r.key >= CAST(:start AS TEXT) AND r.key < CAST(:end AS TEXT)",
    order: "r.key",
    version: "r.version",
};

impl Reads for Sqlite {
    fn id_of(&mut self, collection: &Collection) -> Result<Option<i64>> {
        if let Some((_, id)) = self.collections.iter().find(|(known, _)| known.is(collection)) {
            return Ok(*id);
        }
        let mut select = self.connection.prepare_cached("SELECT id, definition = ? FROM collections WHERE name = ?")?;
        let id = match select.query_row((collection.encoded(), collection.name()), |row| row.try_into()).optional()? {
            None => None,
            Some((_, false)) => return Err(Error::Redefined),
            Some((id, true)) => Some(id),
        };
        self.collections.retain(|(known, _)| known.name() != collection.name());
        self.collections.push((collection.clone(), id));
        Ok(id)
    }

    fn current(&self, collection: i64, key: &str) -> Result<Option<(Row, VersionId)>> {
        let mut select = self.connection.prepare_cached(
            "SELECT v.key, v.body, v.id, v.redacted, r.origin FROM records r CROSS JOIN versions v ON v.id = r.version
             WHERE r.collection = ? AND r.key = ?",
        )?;
        Ok(select.query_row((collection, key), |row| Ok((read_row(row)?, VersionId(row.get(4)?)))).optional()?)
    }

    fn page(&self, scan: &Scan, paging: &Paging, bytes: usize, visit: &mut dyn FnMut(Row, &[u8])) -> Result<bool> {
        let Scan { collection, slot, span } = scan;
        let Source { from, filter, order, version } = if slot.is_some() { INDEX } else { KEYS };
        let direction = if paging.descending { "DESC" } else { "ASC" };
        let mut select = self.connection.prepare_cached(&format!(
            "SELECT {ROW}, {order} FROM {from} CROSS JOIN versions v ON v.id = {version} WHERE {filter}
             ORDER BY {order} {direction} LIMIT -1 OFFSET :offset"
        ))?;
        let mut found = select.query(named_params! {
            ":collection": collection, ":slot": slot, ":start": span.start, ":end": span.end, ":offset": paging.offset,
        })?;
        let (mut rows, mut size) = (0, 0);
        while let Some(found) = found.next()? {
            if rows == paging.limit || size > bytes {
                return Ok(true);
            }
            let row = read_row(found)?;
            (rows, size) = (rows + 1, size + row.body.len());
            visit(row, found.get_ref(4)?.as_bytes().unwrap_or_default());
        }
        Ok(false)
    }

    fn count(&self, Scan { collection, slot, span }: &Scan) -> Result<u64> {
        let Source { from, filter, .. } = if slot.is_some() { INDEX } else { KEYS };
        let mut count = self.connection.prepare_cached(&format!("SELECT count(*) FROM {from} WHERE {filter}"))?;
        let params = named_params! {":collection": collection, ":slot": slot, ":start": span.start, ":end": span.end};
        Ok(count.query_row(params, |row| row.get::<_, i64>(0))? as u64)
    }
}

pub(super) fn read_row(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row { key: row.get(0)?, body: row.get(1)?, seq: VersionId(row.get(2)?).seq(), redacted: row.get(3)? })
}
