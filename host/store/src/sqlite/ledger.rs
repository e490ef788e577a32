//! Appending and reading ledger entries.

use rusqlite::OptionalExtension;

use super::Sqlite;
use crate::engine::{Entries, StoredEntry};
use crate::entry::damaged;
use crate::{Head, Link, Recorded, Result};

impl Entries for Sqlite {
    fn head(&self) -> Result<Head> {
        let mut last = self.connection.prepare_cached("SELECT seq, hash FROM entries ORDER BY seq DESC LIMIT 1")?;
        let head = last.query_row([], |row| Ok(Head { seq: row.get::<_, i64>(0)? as u64, hash: row.get(1)? }));
        Ok(head.optional()?.unwrap_or_else(Head::before_the_first))
    }

    fn holds(&self, point: &Head) -> Result<bool> {
        let mut find = self.connection.prepare_cached("SELECT 1 FROM entries WHERE seq = ? AND hash = ?")?;
        Ok(point.seq == 0 || find.exists((point.seq as i64, &point.hash))?)
    }

    fn insert_entry(&self, StoredEntry { seq, body, hash, summary, salt }: StoredEntry) -> Result<()> {
        self.run("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", (seq as i64, body, hash, summary, salt))
    }

    fn entries_after(&self, seq: u64, limit: u32) -> Result<Vec<Recorded>> {
        let sql = "SELECT seq, body, hash, summary FROM entries WHERE seq > ? ORDER BY seq LIMIT ?";
        let read = |row: &rusqlite::Row| {
            let (seq, body, hash, summary): (i64, String, _, _) = row.try_into()?;
            Ok(Recorded { entry: serde_json::from_str(&body).map_err(|_| damaged(seq as u64))?, hash, summary })
        };
        let seq = i64::try_from(seq).unwrap_or(i64::MAX);
        self.connection.prepare_cached(sql)?.query_and_then((seq, limit), read)?.collect()
    }

    fn link(&self, seq: u64) -> Result<Option<Link>> {
        let mut find = self.connection.prepare_cached("SELECT body, hash FROM entries WHERE seq = ?")?;
        let found: Option<(String, String)> = find.query_row([seq as i64], |row| row.try_into()).optional()?;
        found.map(|(body, hash)| Link::read(seq, &body, &hash)).transpose()
    }

    fn erase_summary(&self, seq: u64) -> Result<()> {
        self.run("UPDATE entries SET summary = NULL, salt = NULL WHERE seq = ?", [seq as i64])
    }
}
