//! The SQLite back end: one file for each store.

mod aside;
mod audit;
mod file;
mod folder;
mod history;
mod ledger;
mod read;
mod recording;
mod text;
mod write;

use std::time::{Duration, Instant};

use rusqlite::types::FromSqlResult;
use rusqlite::{Connection, Params, Row};

pub(crate) use self::folder::Folder;
use crate::engine::Transactions;
use crate::private_files::LOCK_POLL;
use crate::{Collection, Error, Result};

/// One connection.
pub(crate) struct Sqlite {
    connection: Connection,
    /// The id of each collection that has been found to be as it was defined, or none if it was found to be absent.
    collections: Vec<(Collection, Option<i64>)>,
    /// SQLite changes this number whenever another connection commits.
    data_version: Option<i64>,
}

impl Sqlite {
    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn each(&self, sql: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut select = self.connection.prepare_cached(sql)?;
        let mut rows = select.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }

    fn number(&self, sql: &str) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
    }
}

impl Transactions for Sqlite {
    fn begin_reading(&mut self) -> Result<()> {
        self.collections.clear();
        self.run("BEGIN", [])
    }

    /// Polls for the write lock, because SQLite's own waiting backs off to a tenth of a second.
    fn begin_writing(&mut self, deadline: Instant) -> Result<bool> {
        self.connection.busy_timeout(Duration::ZERO)?;
        let began = loop {
            match self.run("BEGIN IMMEDIATE", []) {
                Err(Error::Busy) if Instant::now() < deadline => std::thread::sleep(LOCK_POLL),
                other => break other,
            }
        };
        self.connection.busy_timeout(file::BUSY_TIMEOUT)?;
        began?;
        let version = self.data_version()?;
        let is_unchanged = std::mem::replace(&mut self.data_version, version) == version;
        if !is_unchanged {
            self.collections.clear();
        }
        Ok(is_unchanged)
    }

    fn commit(&self) -> Result<()> {
        self.run("COMMIT", [])
    }

    fn roll_back(&mut self) -> Result<()> {
        self.data_version = None;
        if self.connection.is_autocommit() { Ok(()) } else { self.run("ROLLBACK", []) }
    }

    fn open_savepoint(&self) -> Result<()> {
        self.run("SAVEPOINT step", [])
    }

    fn keep_savepoint(&self) -> Result<()> {
        self.run("RELEASE step", [])
    }

    fn undo_savepoint(&self) -> Result<()> {
        self.run("ROLLBACK TO step", [])?;
        self.keep_savepoint()
    }

    fn data_version(&self) -> Result<Option<i64>> {
        self.number("PRAGMA data_version").map(Some)
    }
}

fn typed<T>(value: FromSqlResult<T>) -> Result<T> {
    value.map_err(crate::error::damaged_row)
}
