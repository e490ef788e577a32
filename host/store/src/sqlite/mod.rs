//! The SQLite back end: all of the SQL is in this folder.

mod audit;
mod file;
mod ledger;
mod read;
mod write;

use std::time::Instant;

use rusqlite::{Connection, Params};

pub(crate) use audit::{StoredEntry, StoredVersion};
pub(crate) use file::FILE_NAME;
pub use read::Records;

use crate::private_files::LOCK_POLL;
use crate::{Collection, Error, Result};

/// One connection.
pub(crate) struct Db {
    connection: Connection,
    /// The id of each collection that this transaction has found to be as it was defined.
    collections: Vec<(Collection, i64)>,
    /// Changes to text indexes wait here until the commit, or a search. FTS5 writes a segment at
    /// every savepoint, which would cost more than all the rest of an operation.
    text_changes: Vec<TextChange>,
    text_changes_applied: usize,
    /// The two figures above as they were at each open savepoint.
    savepoints: Vec<(usize, usize)>,
}

struct TextChange {
    collection: i64,
    record: VersionId,
    replaces: bool,
    terms: String,
}

/// An entry's number and a change's place in it, in one integer that sorts as they do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VersionId(i64);

impl VersionId {
    const POSITION_BITS: u32 = 20;

    pub(crate) fn new(seq: u64, position: usize) -> Self {
        Self((seq as i64) << Self::POSITION_BITS | position as i64)
    }

    pub(crate) fn seq(self) -> u64 {
        (self.0 >> Self::POSITION_BITS) as u64
    }

    pub(crate) fn position(self) -> usize {
        (self.0 & ((1 << Self::POSITION_BITS) - 1)) as usize
    }
}

impl Db {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    pub(crate) fn begin_reading(&mut self) -> Result<()> {
        self.forget_transaction();
        self.run("BEGIN", []).map(drop)
    }

    /// Polls for the write lock, because SQLite's own waiting backs off to a tenth of a second.
    pub(crate) fn begin_writing(&mut self, deadline: Instant) -> Result<()> {
        self.forget_transaction();
        self.connection.busy_timeout(std::time::Duration::ZERO)?;
        let began = loop {
            match self.run("BEGIN IMMEDIATE", []) {
                Err(Error::Busy) if Instant::now() < deadline => std::thread::sleep(LOCK_POLL),
                other => break other,
            }
        };
        self.connection.busy_timeout(file::BUSY_TIMEOUT)?;
        began.map(drop)
    }

    /// Returns once the transaction is on disk.
    pub(crate) fn commit(&mut self) -> Result<()> {
        self.apply_text_changes()?;
        self.run("COMMIT", []).map(drop)
    }

    /// Ends the transaction, unless an error has made SQLite end it already.
    pub(crate) fn roll_back(&mut self) -> Result<()> {
        self.forget_transaction();
        if self.connection.is_autocommit() { Ok(()) } else { self.run("ROLLBACK", []).map(drop) }
    }

    pub(crate) fn open_savepoint(&mut self) -> Result<()> {
        self.run("SAVEPOINT step", [])?;
        self.savepoints.push((self.text_changes.len(), self.text_changes_applied));
        Ok(())
    }

    pub(crate) fn keep_savepoint(&mut self) -> Result<()> {
        self.savepoints.pop();
        self.run("RELEASE step", []).map(drop)
    }

    pub(crate) fn undo_savepoint(&mut self) -> Result<()> {
        if let Some(&(length, applied)) = self.savepoints.last() {
            self.text_changes.truncate(length);
            self.text_changes_applied = applied;
        }
        self.collections.clear();
        self.run("ROLLBACK TO step", [])?;
        self.keep_savepoint()
    }

    pub(crate) fn undo_all_savepoints(&mut self) -> Result<()> {
        (0..self.savepoints.len()).try_for_each(|_| self.undo_savepoint())
    }

    fn forget_transaction(&mut self) {
        self.collections.clear();
        self.text_changes.clear();
        self.text_changes_applied = 0;
        self.savepoints.clear();
    }

    fn apply_text_changes(&mut self) -> Result<()> {
        while let Some(change) = self.text_changes.get(self.text_changes_applied) {
            let table = text_table(change.collection);
            if change.replaces {
                self.run(&format!("DELETE FROM {table} WHERE rowid = ?"), [change.record.0])?;
            }
            if !change.terms.is_empty() {
                self.run(
                    &format!("INSERT INTO {table} (rowid, terms) VALUES (?, ?)"),
                    (change.record.0, &change.terms),
                )?;
            }
            self.text_changes_applied += 1;
        }
        Ok(())
    }
}

/// Each collection has its own, so that its ranking owes nothing to other plugins' text.
fn text_table(collection: i64) -> String {
    format!("text_{collection}")
}
