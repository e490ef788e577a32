//! The database file: its format, and opening, copying and scrubbing it.

use std::path::Path;
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::Sqlite;
use crate::{Error, Result};

pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const FORMAT: i64 = 1;
/// "WITM".
const APPLICATION_ID: i64 = 0x5749_544D;

const TABLES: &str = "
    CREATE TABLE store (id TEXT NOT NULL, text_mark INTEGER NOT NULL, epoch INTEGER NOT NULL) STRICT;
    CREATE TABLE entries (seq INTEGER PRIMARY KEY, body TEXT NOT NULL, hash TEXT NOT NULL, summary TEXT, salt BLOB) STRICT;
    CREATE TABLE collections (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, definition TEXT NOT NULL, declared INTEGER NOT NULL) STRICT;
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, collection INTEGER NOT NULL, key TEXT NOT NULL,
        redacted INTEGER NOT NULL, salt BLOB NOT NULL, body TEXT
    ) STRICT;
    CREATE TABLE records (
        collection INTEGER, key TEXT, origin INTEGER NOT NULL, version INTEGER NOT NULL,
        PRIMARY KEY (collection, key)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE index_rows (
        collection INTEGER, slot INTEGER, position BLOB, key TEXT NOT NULL,
        PRIMARY KEY (collection, slot, position)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE asides (
        id INTEGER PRIMARY KEY AUTOINCREMENT, collection INTEGER NOT NULL, key TEXT NOT NULL, space TEXT NOT NULL,
        value BLOB NOT NULL, UNIQUE (collection, key, space)
    ) STRICT;
";

impl Sqlite {
    /// Opens a file that exists. An empty one is a store that has yet to be set up.
    pub(crate) fn connect(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        // The file may be a stranger's backup, and ours has no triggers or views.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        // Otherwise SQLite plans a query anew for each value that is bound to it.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
             PRAGMA journal_size_limit = 16777216;",
        )?;
        Ok(Self { connection, collections: Vec::new(), data_version: None })
    }

    /// A store with nothing in it, in memory.
    pub(crate) fn empty() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(TABLES)?;
        connection.execute("INSERT INTO store VALUES ('', 0, 0)", [])?;
        Ok(Self { connection, collections: Vec::new(), data_version: None })
    }

    /// The store's id, or none if the file is still empty. Refuses any format but this one.
    pub(crate) fn identify(&self) -> Result<Option<String>> {
        let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        match self.connection.query_row(marks, [], |row| <(i64, i64, i64)>::try_from(row))? {
            (0, 0, 0) => Ok(None),
            (_, format, _) if format > FORMAT => Err(Error::NewerFormat(format)),
            (APPLICATION_ID, FORMAT, _) => {
                let id: String = self.connection.query_row("SELECT id FROM store", [], |row| row.get(0))?;
                // It names the checkpoint's file.
                match id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                    true => Ok(Some(id)),
                    false => Err(Error::Fault("the store's id has been altered".into())),
                }
            }
            _ => Err(Error::Fault("the database is not a Witmoot store".into())),
        }
    }

    pub(crate) fn set_up(&mut self, id: &str) -> Result<()> {
        self.connection.pragma_update(None, "journal_mode", "WAL")?;
        let transaction = self.connection.transaction()?;
        transaction.execute_batch(TABLES)?;
        transaction.execute("INSERT INTO store VALUES (?, 0, random())", [id])?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
        Ok(transaction.commit()?)
    }

    pub(crate) fn set_id(&self, id: &str) -> Result<()> {
        self.run("UPDATE store SET id = ?, epoch = random()", [id])
    }

    /// Writes one snapshot to an empty file, leaving behind all that was deleted.
    pub(crate) fn copy_to(&self, path: &Path) -> Result<()> {
        let path = path.to_str().ok_or_else(|| Error::Invalid(format!("{} is not a UTF-8 path", path.display())))?;
        self.run("VACUUM INTO ?", [path])
    }

    /// Takes the write-ahead log into the file, so that the file is whole by itself.
    pub(crate) fn close_log(self) -> Result<()> {
        Ok(self.connection.pragma_update(None, "journal_mode", "DELETE")?)
    }

    /// Replaces the whole database in one transaction, which other processes may be waiting on.
    pub(crate) fn overwrite_with(&mut self, source: &Self) -> Result<()> {
        match Backup::new(&source.connection, &mut self.connection)?.step(-1)? {
            StepResult::Done => Ok(()),
            _ => Err(Error::Busy),
        }
    }

    /// Leaves no trace of deleted text. `secure_delete` is not enough: rebalancing a tree leaves
    /// stale copies of rows in the unused middle of its pages.
    pub(crate) fn scrub(&self) -> Result<()> {
        self.connection.execute_batch("PRAGMA temp_store = FILE; VACUUM;")?;
        // Another process's checkpoint makes this one give up at once, so it is tried again.
        let deadline = std::time::Instant::now() + BUSY_TIMEOUT;
        while self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))? {
            if std::time::Instant::now() >= deadline {
                return Err(Error::Busy);
            }
            std::thread::sleep(crate::private_files::LOCK_POLL);
        }
        Ok(())
    }
}
