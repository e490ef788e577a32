//! Recordings of runs. The first one makes their table, so an older store needs no upgrade.

use rusqlite::{OptionalExtension, Params, Row};

use super::Sqlite;
use crate::engine::Recordings;
use crate::{Recording, Result, Shelved};

/// The body comes last, so that a list reads none of its pages.
const TABLE: &str = "
    CREATE TABLE IF NOT EXISTS recordings (
        position INTEGER PRIMARY KEY, name TEXT NOT NULL, time INTEGER NOT NULL, seq INTEGER NOT NULL,
        plugins TEXT NOT NULL, label TEXT NOT NULL, body BLOB
    ) STRICT;
    CREATE INDEX IF NOT EXISTS recordings_by_name ON recordings (name);
";
const COLUMNS: &str = "position, name, time, seq, plugins, label, typeof(body) = 'null'";

impl Sqlite {
    fn has_recordings(&self) -> Result<bool> {
        Ok(self.number("SELECT count(*) FROM sqlite_schema WHERE name = 'recordings'")? > 0)
    }

    fn list_recordings(&self, choice: &str, params: impl Params) -> Result<Vec<Shelved>> {
        let mut found = Vec::new();
        if self.has_recordings()? {
            let sql = format!("SELECT {COLUMNS}, NULL FROM recordings {choice}");
            self.each(&sql, params, |row| read(row).map(|shelved| found.push(shelved)))?;
        }
        Ok(found)
    }
}

impl Recordings for Sqlite {
    fn insert_recording(&self, recording: &Recording, seq: u64) -> Result<()> {
        if !self.connection.table_exists(None, "recordings")? {
            self.connection.execute_batch(TABLE)?;
        }
        let Recording { name, time, plugins, label, body } = recording;
        let sql =
            "INSERT INTO recordings VALUES ((SELECT coalesce(max(position), 0) FROM recordings) + ?, ?, ?, ?, ?, ?, ?)";
        self.run(sql, (recording.size() as i64, name, time, seq as i64, plugins, label, body))
    }

    fn prune_recordings(&self, horizon: i64, bytes: i64) -> Result<()> {
        let sql = "DELETE FROM recordings WHERE position < max(
                   coalesce((SELECT position FROM recordings WHERE time >= ? ORDER BY position LIMIT 1), 1 << 62),
                   (SELECT max(position) FROM recordings) - ? + 1)";
        self.run(sql, (horizon, bytes))
    }

    fn recordings_before(&self, position: i64, limit: u32) -> Result<Vec<Shelved>> {
        self.list_recordings("WHERE position < ? ORDER BY position DESC LIMIT ?", (position, limit))
    }

    fn recordings_between(&self, first: &str, end: &str, limit: u32) -> Result<Vec<Shelved>> {
        self.list_recordings("WHERE name >= ? AND name < ? ORDER BY name LIMIT ?", (first, end, limit))
    }

    fn recording_body(&self, position: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT body FROM recordings WHERE position = ?";
        Ok(self.connection.query_row(sql, [position], |row| row.get(0)).optional()?.flatten())
    }

    fn each_recording(&self, visit: &mut dyn FnMut(Shelved) -> Result<()>) -> Result<()> {
        let sql = format!("SELECT {COLUMNS}, body FROM recordings ORDER BY position");
        if self.has_recordings()? { self.each(&sql, [], |row| visit(read(row)?)) } else { Ok(()) }
    }

    fn erase_recording(&self, position: i64) -> Result<()> {
        self.run("UPDATE recordings SET body = NULL WHERE position = ?", [position])
    }

    fn start_epoch(&self) -> Result<()> {
        self.run("UPDATE store SET epoch = random()", [])
    }
}

fn read(row: &Row) -> Result<Shelved> {
    let (position, name, time, seq, plugins, label, is_erased, body) = <(_, _, _, i64, _, _, _, _)>::try_from(row)?;
    Ok(Shelved { position, seq: seq as u64, is_erased, recording: Recording { name, time, plugins, label, body } })
}
