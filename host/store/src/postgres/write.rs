//! Writing record versions, and the rows that follow from them.
//!
//! A statement that changes listed rows finds each by its key and then names it by `ctid`, so that no plan can make it
//! go through a whole store. The write lock keeps the rows where they are.

use super::Postgres;
use super::pending::Keyed;
use super::request::params;
use crate::engine::{Pointer, StoredVersion, Transactions, VersionId, Writes};
use crate::entry::Salt;
use crate::{Collection, Epoch, Result};

const RECORDS: Keyed = Keyed {
    set: "INSERT INTO witmoot.records SELECT $1, * FROM unnest($2, $3, $4, $5)
          ON CONFLICT (store, collection, key) DO UPDATE SET origin = excluded.origin, version = excluded.version",
    remove: "DELETE FROM witmoot.records WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM witmoot.records
             WHERE store = $1 AND collection = old.c AND key = old.k) FROM unnest($2, $3) old (c, k)))",
};
const INDEX_ROWS: Keyed = Keyed {
    set: "INSERT INTO witmoot.index_rows SELECT $1, * FROM unnest($2, $3, $4, $5)
          ON CONFLICT (store, collection, slot, position) DO UPDATE SET key = excluded.key",
    remove: "DELETE FROM witmoot.index_rows WHERE ctid = ANY (ARRAY(SELECT (SELECT ctid FROM witmoot.index_rows
             WHERE store = $1 AND collection = old.c AND slot = old.s AND position = old.p)
             FROM unnest($2, $3, $4) old (c, s, p)))",
};
const REMOVE_ASIDES: &str =
    "DELETE FROM witmoot.asides WHERE ctid = ANY (ARRAY(SELECT a.ctid FROM unnest($2, $3) old (c, k),
    LATERAL (SELECT ctid FROM witmoot.asides WHERE store = $1 AND collection = old.c AND key = old.k OFFSET 0) a))";
const OVERWRITE: &str = "
    WITH new AS MATERIALIZED (
        SELECT v.*, given.salt, given.body FROM unnest($2, $3, $4) given (id, salt, body),
        LATERAL (SELECT id, collection, key FROM witmoot.versions WHERE store = $1 AND id = given.id OFFSET 0) v
    ), overwritten AS (
        INSERT INTO witmoot.versions SELECT $1, id, collection, key, true, salt, body FROM new
        ON CONFLICT (store, id) DO UPDATE SET redacted = true, salt = excluded.salt, body = excluded.body
    ), renewed AS (
        UPDATE witmoot.stores SET epoch = ($5)[cardinality($5)] WHERE number = $1
    )
    DELETE FROM witmoot.asides WHERE ctid = ANY (ARRAY(SELECT a.ctid FROM new,
    LATERAL (SELECT ctid FROM witmoot.asides WHERE store = $1 AND collection = new.collection AND key = new.key OFFSET 0) a))";

impl Postgres {
    fn note_new_layout(&self) -> Result<()> {
        let stamp = rand::random::<i64>();
        self.standing()?.layout = stamp;
        self.write("UPDATE witmoot.stores SET layout = $2 WHERE number = $1", params![stamp]);
        Ok(())
    }
}

impl Writes for Postgres {
    fn insert_version(&self, StoredVersion { id, collection, key, redacted, salt, body }: StoredVersion) -> Result<()> {
        let sql = "INSERT INTO witmoot.versions SELECT $1, id, collection, key, redacted = 1, salt, body
                   FROM unnest($2, $3, $4, $5, $6, $7) new (id, collection, key, redacted, salt, body)";
        self.defer(|pending| pending.add(sql, params![id.0, collection, key, i64::from(redacted), salt, body]))
    }

    fn point(&self, collection: i64, key: &str, versions: Option<Pointer>) -> Result<()> {
        if let Some(seen) = self.seen.borrow_mut().as_mut() {
            seen.remove(&(collection, key.to_owned()));
        }
        self.defer(|pending| {
            pending.set(
                &RECORDS,
                params![collection, key],
                versions.map(|[origin, current]| params![origin.0, current.0]),
            );
            if versions.is_none() {
                pending.add(REMOVE_ASIDES, params![collection, key]);
            }
        })
    }

    fn set_index_row(&self, collection: i64, slot: u32, position: &[u8], key: Option<&str>) -> Result<()> {
        self.defer(|pending| pending.set(&INDEX_ROWS, params![collection, slot, position], key.map(|key| params![key])))
    }

    fn overwrite_version(&self, version: VersionId, salt: &Salt, body: &str) -> Result<()> {
        self.seen.take();
        let epoch = rand::random::<i64>();
        self.standing()?.epoch = Epoch(epoch);
        self.defer(|pending| pending.add(OVERWRITE, params![version.0, &salt[..], body, epoch]))
    }

    fn save_definition(&mut self, collection: &Collection) -> Result<i64> {
        let id = {
            let stored = self.stored_collections()?;
            let known = stored.iter().find(|stored| stored.name == collection.name());
            known.map_or(stored.last().map_or(1, |last| last.id + 1), |known| known.id)
        };
        let sql = "INSERT INTO witmoot.collections VALUES ($1, $2, $3, $4, false)
                   ON CONFLICT (store, id) DO UPDATE SET definition = excluded.definition, declared = false";
        self.write(sql, params![id, collection.name(), collection.encoded()]);
        self.note_new_layout().map(|()| id)
    }

    fn declare(&self, id: i64) -> Result<bool> {
        if self.stored_collections()?.iter().any(|stored| stored.id == id && stored.is_declared) {
            return Ok(false);
        }
        self.write("UPDATE witmoot.collections SET declared = true WHERE store = $1 AND id = $2", params![id]);
        self.note_new_layout().map(|()| true)
    }

    fn empty_indexes(&self, id: i64, _: &Collection) -> Result<()> {
        let has_records =
            "SELECT count(*) FROM (SELECT FROM witmoot.records WHERE store = $1 AND collection = $2 LIMIT 1) r";
        if self.number(has_records, params![id])? > 0 {
            self.expect_long_work();
        }
        self.write("DELETE FROM witmoot.index_rows WHERE store = $1 AND collection = $2", params![id]);
        self.write("DELETE FROM witmoot.postings WHERE store = $1 AND collection = $2", params![id]);
        self.write("UPDATE witmoot.collections SET documents = 0, terms = 0 WHERE store = $1 AND id = $2", params![id]);
        Ok(())
    }
}
