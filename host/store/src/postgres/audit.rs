//! Whole-table scans, for verification, redaction and copying.

use std::cmp::Ordering;
use std::collections::VecDeque;

use super::Postgres;
use super::pager::Pager;
use super::read::VERSION_OF_R;
use super::request::{Cells, params};
use crate::engine::{
    Scans, StoredEntry, StoredRecord, StoredVersion, VersionId, Versions, VisitEntry, VisitPointer, VisitRecord,
    VisitVersion,
};
use crate::{Collection, Result};

pub(super) const VERSIONS: &str = "SELECT id, collection, key, redacted, salt, body, coalesce(length(body), 0) AS size
                        FROM witmoot.versions WHERE store = $1";
/// Collections whose totals, or whose records' lengths, are not what their postings imply. Ranking rests on those.
const MISCOUNTED: &str = "
    SELECT name FROM witmoot.collections c, LATERAL (
        SELECT count(*) AS documents, coalesce(sum(terms), 0) AS terms, coalesce(bool_and(agrees), true) AS agrees FROM (
            SELECT sum(length(places) / 4) AS terms,
                   min(length) = max(length) AND min(length) = sum(length(places) / 4) AND bool_or(term = '') AS agrees
            FROM witmoot.postings WHERE store = $1 AND collection = c.id GROUP BY origin
        ) documents
    ) implied
    WHERE c.store = $1 AND NOT (implied.agrees AND implied.documents = c.documents AND implied.terms = c.terms) LIMIT 1";

struct VersionRows<'a> {
    db: &'a Postgres,
    pager: Pager,
    rows: VecDeque<Cells>,
}

impl Scans for Postgres {
    fn collections(&self) -> Result<Vec<(i64, Collection)>> {
        let stored = self.stored_collections()?;
        stored.iter().map(|it| Ok((it.id, Collection::decode(it.name.clone(), it.definition.clone())?))).collect()
    }

    fn collection_names(&self) -> Result<Vec<(i64, String)>> {
        Ok(self.stored_collections()?.iter().map(|stored| (stored.id, stored.name.clone())).collect())
    }

    fn each_entry_after(&self, seq: u64, visit: VisitEntry) -> Result<()> {
        let [first_entry, first_version] = VersionId::first_ids_after(seq);
        let mut versions = VersionRows { db: self, pager: versions_from(first_version), rows: VecDeque::new() };
        let sql = "SELECT seq, body, hash, summary, salt, length(body) + coalesce(length(summary), 0) AS size
                   FROM witmoot.entries WHERE store = $1 AND seq >= $2 ORDER BY seq";
        Pager::new(sql, Vec::new(), params![first_entry]).each(self, |row| {
            let (seq, body, hash) = (row.int(0)? as u64, row.text(1)?, row.text(2)?);
            visit(StoredEntry { seq, body, hash, summary: row.text_or_null(3)?, salt: row.get(4)? }, &mut versions)
        })
    }

    fn count_versions_after(&self, seq: u64) -> Result<u64> {
        let [_, first] = VersionId::first_ids_after(seq);
        Ok(self.number("SELECT count(*) FROM witmoot.versions WHERE store = $1 AND id >= $2", params![first])? as u64)
    }

    fn each_version(&self, visit: VisitVersion) -> Result<()> {
        versions_from(i64::MIN).each(self, |row| visit(read_version(row)?))
    }

    fn each_related_version(&self, seq: u64, visit: VisitVersion) -> Result<()> {
        // `IS TRUE` makes it a look-up in a hash table, and not a join.
        let sql = format!(
            "{VERSIONS} AND ((collection, key) IN (SELECT collection, key FROM witmoot.versions
             WHERE store = $1 AND id >= $2 AND id < $3)) IS TRUE AND id >= $4 ORDER BY id"
        );
        let own = params![VersionId::new(seq, 0).0, VersionId::new(seq + 1, 0).0];
        Pager::new(&sql, own, params![i64::MIN]).each(self, |row| visit(read_version(row)?))
    }

    fn each_pointer(&self, visit: VisitPointer) -> Result<()> {
        let sql = "SELECT collection, key, origin, version, 0 AS size FROM witmoot.records
                   WHERE store = $1 AND (collection, key) >= ($2, $3) ORDER BY collection, key";
        Pager::new(sql, Vec::new(), params![i64::MIN, ""])
            .each(self, |row| visit(row.int(0)?, row.text(1)?, [VersionId(row.int(2)?), VersionId(row.int(3)?)]))
    }

    fn pointer(&self, collection: i64, key: &str) -> Result<Option<VersionId>> {
        let sql = "SELECT version FROM witmoot.records WHERE store = $1 AND collection = $2 AND key = $3";
        self.ask(sql, params![collection, key])?.first().map(|row| row.int(0).map(VersionId)).transpose()
    }

    fn each_record(&self, collection: i64, visit: VisitRecord) -> Result<()> {
        let sql = format!(
            "SELECT r.key, r.origin, v.body, coalesce(length(v.body), 0) AS size FROM witmoot.records r, {VERSION_OF_R}
             WHERE r.store = $1 AND r.collection = $2 AND r.key >= $3 ORDER BY r.key"
        );
        Pager::new(&sql, params![collection], params![""]).each(self, |row| visit(read_record(row, 0, 1)?))
    }

    fn each_index_row(&self, collection: i64, visit: &mut dyn FnMut(u32, &[u8], &str)) -> Result<()> {
        let sql = "SELECT slot, position, key, 0 AS size FROM witmoot.index_rows
                   WHERE store = $1 AND collection = $2 AND (slot, position) >= ($3, $4) ORDER BY slot, position";
        Pager::new(sql, params![collection], params![i64::MIN, ""]).each(self, |row| {
            visit(u32::try_from(row.int(0)?).unwrap_or(u32::MAX), row.bytes(1)?, row.text(2)?);
            Ok(())
        })
    }

    fn each_term(&self, collection: i64, visit: &mut dyn FnMut(&str, VersionId, u32)) -> Result<()> {
        let sql = "SELECT term, origin, places, length(places) AS size FROM witmoot.postings
                   WHERE store = $1 AND collection = $2 AND (term, origin) >= ($3, $4) ORDER BY term, origin";
        Pager::new(sql, params![collection], params!["", i64::MIN]).each(self, |row| {
            let (term, origin) = (row.text(0)?, VersionId(row.int(1)?));
            row.bytes(2)?.as_chunks().0.iter().for_each(|place| visit(term, origin, u32::from_be_bytes(*place)));
            Ok(())
        })
    }

    fn structural_damage(&self) -> Result<Option<String>> {
        let say =
            |name: &str| format!("the text index of `{name}` is miscounted; `witmoot verify --reindex` rebuilds it");
        self.ask(MISCOUNTED, Vec::new())?.first().map(|row| row.text(0).map(say)).transpose()
    }
}

impl Versions for VersionRows<'_> {
    fn each_of(&mut self, seq: u64, visit: &mut dyn FnMut(StoredVersion)) -> Result<()> {
        loop {
            if self.rows.is_empty() {
                self.rows = self.pager.next(self.db)?.into();
            }
            let Some(row) = self.rows.front() else { return Ok(()) };
            match VersionId(row.int(0)?).seq().cmp(&seq) {
                Ordering::Less => {}
                Ordering::Equal => visit(read_version(row)?),
                Ordering::Greater => return Ok(()),
            }
            self.rows.pop_front();
        }
    }
}

fn versions_from(first: i64) -> Pager {
    Pager::new(&format!("{VERSIONS} AND id >= $2 ORDER BY id"), Vec::new(), params![first])
}

pub(super) fn read_version(row: &Cells) -> Result<StoredVersion<'_>> {
    Ok(StoredVersion {
        id: VersionId(row.int(0)?),
        collection: row.int(1)?,
        key: row.text(2)?,
        redacted: row.get(3)?,
        salt: row.bytes(4)?,
        body: row.text_or_null(5)?,
    })
}

/// The key and the origin are the first two columns, in either order.
pub(super) fn read_record(row: &Cells, key: usize, origin: usize) -> Result<StoredRecord<'_>> {
    Ok(StoredRecord { key: row.text(key)?, origin: VersionId(row.int(origin)?), body: row.text(2)? })
}
