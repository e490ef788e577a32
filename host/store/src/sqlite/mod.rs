//! The SQLite back end: all of the SQL is in this folder.

mod aside;
mod audit;
mod file;
mod ledger;
mod read;
mod text;
mod write;

use std::time::{Duration, Instant};

use rusqlite::{Connection, Params};

pub(crate) use audit::{StoredEntry, StoredVersion, Versions};
pub(crate) use file::FILE_NAME;
pub use read::Records;

use crate::private_files::LOCK_POLL;
use crate::{Collection, Error, Result};

/// One connection.
pub(crate) struct Db {
    connection: Connection,
    /// The id of each collection that has been found to be as it was defined.
    collections: Vec<(Collection, i64)>,
    /// SQLite changes this number whenever another connection commits.
    data_version: Option<i64>,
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
    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    pub(crate) fn begin_reading(&mut self) -> Result<()> {
        self.collections.clear();
        self.run("BEGIN", [])
    }

    /// Polls for the write lock, because SQLite's own waiting backs off to a tenth of a second.
    /// Returns whether the database is as this connection's last commit left it.
    pub(crate) fn begin_writing(&mut self, deadline: Instant) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let began = loop {
            match self.run("BEGIN IMMEDIATE", []) {
                Err(Error::Busy) if Instant::now() < deadline => std::thread::sleep(LOCK_POLL),
                other => break other,
            }
        };
        self.connection.busy_timeout(file::BUSY_TIMEOUT)?;
        began?;
        let version = self.read_data_version()?;
        let is_unchanged = self.data_version.replace(version) == Some(version);
        if !is_unchanged {
            self.collections.clear();
        }
        Ok(is_unchanged)
    }

    /// After [`Db::begin_reading`], this also fixes the snapshot.
    pub(crate) fn read_data_version(&self) -> Result<i64> {
        Ok(self.connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
    }

    /// Returns once the transaction is on disk.
    pub(crate) fn commit(&self) -> Result<()> {
        self.run("COMMIT", [])
    }

    /// Ends the transaction, unless an error has made SQLite end it already.
    pub(crate) fn roll_back(&mut self) -> Result<()> {
        self.data_version = None;
        if self.connection.is_autocommit() { Ok(()) } else { self.run("ROLLBACK", []) }
    }

    pub(crate) fn open_savepoint(&self) -> Result<()> {
        self.run("SAVEPOINT step", [])
    }

    pub(crate) fn keep_savepoint(&self) -> Result<()> {
        self.run("RELEASE step", [])
    }

    pub(crate) fn undo_savepoint(&self) -> Result<()> {
        self.run("ROLLBACK TO step", [])?;
        self.keep_savepoint()
    }
}
