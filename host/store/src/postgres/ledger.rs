//! Appending and reading ledger entries.

use super::Postgres;
use super::request::{Cells, params};
use crate::engine::{Entries, StoredEntry};
use crate::entry::damaged;
use crate::{Head, Link, Recorded, Result};

impl Entries for Postgres {
    fn head(&self) -> Result<Head> {
        Ok(self.standing()?.head.clone())
    }

    fn holds(&self, point: &Head) -> Result<bool> {
        if point.seq == 0 || *point == self.head()? {
            return Ok(true);
        }
        let rows =
            self.ask("SELECT hash FROM witmoot.entries WHERE store = $1 AND seq = $2", params![point.seq as i64])?;
        rows.first().map_or(Ok(false), |row| Ok(row.text(0)? == point.hash))
    }

    fn insert_entry(&self, StoredEntry { seq, body, hash, summary, salt }: StoredEntry) -> Result<()> {
        self.standing()?.head = Head { seq, hash: hash.to_owned() };
        let sql = "INSERT INTO witmoot.entries SELECT $1, seq, body, encode(hash, 'escape'), summary, salt
                   FROM unnest($2, $3, $4, $5, $6) new (seq, body, hash, summary, salt)";
        self.defer(|pending| pending.add(sql, params![seq as i64, body, hash, summary, salt]))
    }

    fn entries_after(&self, seq: u64, limit: u32) -> Result<Vec<Recorded>> {
        if seq >= self.standing()?.head.seq {
            return Ok(Vec::new());
        }
        let sql =
            "SELECT seq, body, hash, summary FROM witmoot.entries WHERE store = $1 AND seq > $2 ORDER BY seq LIMIT $3";
        let read = |row: &Cells| {
            let seq = row.int(0)? as u64;
            let entry = serde_json::from_slice(row.bytes(1)?).map_err(|_| damaged(seq))?;
            Ok(Recorded { entry, hash: row.text(2)?.into(), summary: row.text_or_null(3)?.map(Into::into) })
        };
        self.ask(sql, params![seq as i64, limit])?.iter().map(read).collect()
    }

    fn link(&self, seq: u64) -> Result<Option<Link>> {
        let rows =
            self.ask("SELECT body, hash FROM witmoot.entries WHERE store = $1 AND seq = $2", params![seq as i64])?;
        rows.first().map(|row| Link::read(seq, row.text(0)?, row.text(1)?)).transpose()
    }

    fn erase_summary(&self, seq: u64) -> Result<()> {
        let sql = "UPDATE witmoot.entries SET summary = NULL, salt = NULL WHERE ctid = ANY (ARRAY(
                   SELECT (SELECT ctid FROM witmoot.entries WHERE store = $1 AND seq = n) FROM unnest($2) n))";
        self.defer(|pending| pending.add(sql, params![seq as i64]))
    }
}
