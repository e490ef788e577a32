//! Reading current records, by key and by range.
//!
//! A subquery that ends in `OFFSET 0` is run once for each row before it, which leaves the planner no other choice.

use std::cell::Ref;
use std::collections::HashMap;

use super::Postgres;
use super::pager::with_total;
use super::request::{Cells, Param, params};
use crate::engine::{Reads, Scan, VersionId};
use crate::{Collection, Error, Paging, Result, Row};

/// The version that the record `r` points to, as `v`.
pub(super) const VERSION_OF_R: &str =
    "LATERAL (SELECT id, redacted, body FROM witmoot.versions WHERE store = $1 AND id = r.version OFFSET 0) v";
const IN_KEYS: &str = "witmoot.records WHERE store = $1 AND collection = $2 AND key >= $3 AND key < $4";
const IN_INDEX: &str =
    "witmoot.index_rows WHERE store = $1 AND collection = $2 AND position >= $3 AND position < $4 AND slot = $5";

const MAX_SEEN_RECORDS: usize = 4_096;
const MAX_SEEN_BODY_BYTES: usize = 4 << 10;

/// What a writer's pages held, by collection and key. It often goes on to change each, which would cost a round trip.
pub(super) type Seen = HashMap<(i64, String), (Row, VersionId)>;

/// The store's collections, which stay known for as long as its `layout` is the same.
pub(super) struct Layout {
    stamp: i64,
    collections: Vec<StoredCollection>,
}

pub(super) struct StoredCollection {
    pub(super) id: i64,
    pub(super) name: String,
    pub(super) definition: String,
    pub(super) is_declared: bool,
}

impl Postgres {
    pub(super) fn stored_collections(&self) -> Result<Ref<'_, [StoredCollection]>> {
        let stamp = self.standing()?.layout;
        if self.layout.borrow().as_ref().is_none_or(|known| known.stamp != stamp) {
            let sql = "SELECT id, name, definition, declared FROM witmoot.collections WHERE store = $1 ORDER BY id";
            let read = |row: &Cells| {
                let (name, definition) = (row.text(1)?.into(), row.text(2)?.into());
                Ok(StoredCollection { id: row.int(0)?, name, definition, is_declared: row.get(3)? })
            };
            let collections = self.ask(sql, Vec::new())?.iter().map(read).collect::<Result<_>>()?;
            self.layout.replace(Some(Layout { stamp, collections }));
        }
        Ok(Ref::map(self.layout.borrow(), |layout| layout.as_ref().map_or(&[][..], |layout| &layout.collections)))
    }
}

impl Reads for Postgres {
    fn id_of(&mut self, collection: &Collection) -> Result<Option<i64>> {
        match self.stored_collections()?.iter().find(|stored| stored.name == collection.name()) {
            Some(stored) if stored.definition != collection.encoded() => Err(Error::Redefined),
            found => Ok(found.map(|stored| stored.id)),
        }
    }

    fn current(&self, collection: i64, key: &str) -> Result<Option<(Row, VersionId)>> {
        if let Some(found) = self.seen.borrow().as_ref().and_then(|seen| seen.get(&(collection, key.to_owned()))) {
            return Ok(Some(found.clone()));
        }
        let sql = format!(
            "SELECT r.key, v.body, v.id, v.redacted, r.origin FROM witmoot.records r, {VERSION_OF_R}
             WHERE r.store = $1 AND r.collection = $2 AND r.key = $3"
        );
        let rows = self.ask(sql, params![collection, key])?;
        rows.first().map(|row| Ok((read_row(row)?, VersionId(row.int(4)?)))).transpose()
    }

    fn page(&self, scan: &Scan, paging: &Paging, bytes: usize, visit: &mut dyn FnMut(Row, &[u8])) -> Result<bool> {
        let (mut params, direction) = (bounds(scan), if paging.descending { "DESC" } else { "ASC" });
        let cut = format!("{direction} LIMIT ${} OFFSET ${}", params.len() + 2, params.len() + 3);
        let records = match scan.slot {
            None => format!("(SELECT key, origin, version, key AS position FROM {IN_KEYS} ORDER BY key {cut}) r"),
            Some(_) => format!(
                "(SELECT key, position FROM {IN_INDEX} ORDER BY position {cut}) i, LATERAL (SELECT key, origin, version, i.position
                 FROM witmoot.records WHERE store = $1 AND collection = $2 AND key = i.key OFFSET 0) r"
            ),
        };
        let rows =
            format!("SELECT r.key, v.*, r.position, r.origin, length(v.body) AS size FROM {records}, {VERSION_OF_R}");
        params.extend(params![paging.limit + 1, paging.offset]);
        let (rows, mut size) = (self.ask(within_bytes(&rows, "position, origin", bytes), params)?, 0);
        for (index, found) in rows.iter().enumerate() {
            if index == paging.limit as usize || size > bytes {
                return Ok(true);
            }
            let row = read_row(found)?;
            size += row.body.len();
            if let Some(seen) = self.seen.borrow_mut().as_mut().filter(|_| row.body.len() <= MAX_SEEN_BODY_BYTES) {
                if seen.len() >= MAX_SEEN_RECORDS {
                    seen.clear();
                }
                seen.insert((scan.collection, row.key.clone()), (row.clone(), VersionId(found.int(5)?)));
            }
            visit(row, found.bytes(4)?);
        }
        Ok(false)
    }

    fn count(&self, scan: &Scan) -> Result<u64> {
        let sql = format!("SELECT count(*) FROM {}", if scan.slot.is_some() { IN_INDEX } else { IN_KEYS });
        self.ask(sql, bounds(scan))?.first().map_or(Ok(0), |row| Ok(row.int(0)? as u64))
    }
}

/// The rows for [`read_row`], with `more` columns. Those that come after `bytes` have been passed have no body.
pub(super) fn within_bytes(rows: &str, more: &str, bytes: usize) -> String {
    format!(
        "SELECT key, CASE WHEN total - size <= {bytes} THEN body END, id, redacted, {more} FROM {}",
        with_total(rows)
    )
}

pub(super) fn read_row(row: &Cells) -> Result<Row> {
    let (key, body) = (row.text(0)?.into(), row.text(1)?.into());
    Ok(Row { key, body, seq: VersionId(row.int(2)?).seq(), redacted: row.get(3)? })
}

fn bounds(Scan { collection, slot, span }: &Scan) -> Vec<Param> {
    let mut params = params![*collection, &span.start[..], &span.end[..]];
    params.extend(slot.map(Param::from));
    params
}
