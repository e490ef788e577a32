//! Recordings of runs. Their table is added to a schema that an earlier version made.

use std::sync::atomic::Ordering::Relaxed;

use super::pager::Pager;
use super::request::{Cells, Param, Request, params};
use super::session::{Purpose, Session};
use super::{Database, Postgres};
use crate::engine::Recordings;
use crate::{Epoch, Recording, Result, Shelved};

pub(super) const TABLE: &str = "
    CREATE TABLE witmoot.recordings (
        store bigint, position bigint, name bytea NOT NULL, time bigint NOT NULL, seq bigint NOT NULL,
        plugins bytea NOT NULL, label bytea NOT NULL, body bytea,
        PRIMARY KEY (store, position)
    );
    CREATE INDEX recordings_by_name ON witmoot.recordings (store, name) WHERE time > 0;
    ALTER TABLE witmoot.recordings ALTER body SET STATISTICS 0";
const HAS_TABLE: &str = "SELECT FROM pg_catalog.pg_tables WHERE schemaname = $1 AND tablename = 'recordings'";
const COLUMNS: &str = "position, name, time, seq, plugins, label, body IS NULL AS is_erased";
const INSERT: &str = "
    INSERT INTO witmoot.recordings SELECT $1, sum(size) OVER (ORDER BY n)
        + coalesce((SELECT position FROM witmoot.recordings WHERE store = $1 ORDER BY position DESC LIMIT 1), 0),
        name, time, seq, plugins, label, body
    FROM unnest($2, $3, $4, $5, $6, $7, $8) WITH ORDINALITY new (size, name, time, seq, plugins, label, body, n)";

impl Database {
    /// A user who may not create tables can still do all else.
    pub(super) fn add_recordings(&self) {
        let mut session = self.session(Some(Purpose::Writing));
        self.wait_to_create(&mut session);
        let added = self.has_recordings(&mut session).and_then(|has_table| {
            (!has_table).then(|| session.write(Request::script(TABLE)));
            session.commit()
        });
        match added {
            Ok(()) => self.0.has_recordings.store(true, Relaxed),
            Err(error) => tracing::warn!("runs are not recorded until the schema's owner has run Witmoot: {error}"),
        }
    }

    fn has_recordings(&self, session: &mut Session) -> Result<bool> {
        Ok(!session.ask(self.about_schema(HAS_TABLE))?.is_empty())
    }
}

impl Postgres {
    /// If there was no table at first, another host may have made it since.
    pub(super) fn has_recordings(&self) -> Result<bool> {
        let database = &self.tenant.database;
        Ok(database.0.has_recordings.load(Relaxed) || database.has_recordings(&mut self.session())?)
    }

    fn list_recordings(&self, choice: &str, params: Vec<Param>) -> Result<Vec<Shelved>> {
        let sql = format!("SELECT {COLUMNS}, NULL::bytea FROM witmoot.recordings WHERE store = $1 AND {choice}");
        if self.has_recordings()? { self.ask(sql, params)?.iter().map(read).collect() } else { Ok(Vec::new()) }
    }
}

impl Recordings for Postgres {
    fn insert_recording(&self, recording: &Recording, seq: u64) -> Result<()> {
        let (Recording { name, time, plugins, label, body }, size) = (recording, recording.size() as i64);
        let row = params![size, &**name, *time, seq as i64, &**plugins, &**label, body.as_deref()];
        if self.has_recordings()? { self.defer(|pending| pending.add(INSERT, row)) } else { Ok(()) }
    }

    fn prune_recordings(&self, horizon: i64, bytes: i64) -> Result<()> {
        let sql = "DELETE FROM witmoot.recordings WHERE store = $1 AND position < greatest(
                   coalesce((SELECT position FROM witmoot.recordings WHERE store = $1 AND time >= $2
                   ORDER BY position LIMIT 1), 1::bigint << 62),
                   (SELECT position FROM witmoot.recordings WHERE store = $1 ORDER BY position DESC LIMIT 1) - $3 + 1)";
        self.has_recordings()?.then(|| self.write(sql, params![horizon, bytes]));
        Ok(())
    }

    fn recordings_before(&self, position: i64, limit: u32) -> Result<Vec<Shelved>> {
        self.list_recordings("position < $2 ORDER BY position DESC LIMIT $3", params![position, limit])
    }

    /// `time > 0` always holds. Only this statement says so, which keeps the others from using the index of names.
    fn recordings_between(&self, first: &str, end: &str, limit: u32) -> Result<Vec<Shelved>> {
        self.list_recordings("time > 0 AND name >= $2 AND name < $3 ORDER BY name LIMIT $4", params![first, end, limit])
    }

    fn recording_body(&self, position: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT body FROM witmoot.recordings WHERE store = $1 AND position = $2";
        self.ask(sql, params![position])?.first().map_or(Ok(None), |row| row.get(0))
    }

    fn each_recording(&self, visit: &mut dyn FnMut(Shelved) -> Result<()>) -> Result<()> {
        let sql = format!(
            "SELECT {COLUMNS}, body, coalesce(length(body), 0) AS size FROM witmoot.recordings
             WHERE store = $1 AND position >= $2 ORDER BY position"
        );
        let pager = Pager::new(&sql, Vec::new(), params![0i64]);
        if self.has_recordings()? { pager.each(self, |row| visit(read(row)?)) } else { Ok(()) }
    }

    fn erase_recording(&self, position: i64) -> Result<()> {
        let sql = "UPDATE witmoot.recordings SET body = NULL WHERE ctid = ANY (ARRAY(
                   SELECT (SELECT ctid FROM witmoot.recordings WHERE store = $1 AND position = n) FROM unnest($2) n))";
        self.defer(|pending| pending.add(sql, params![position]))
    }

    fn start_epoch(&self) -> Result<()> {
        let epoch = rand::random::<i64>();
        self.standing()?.epoch = Epoch(epoch);
        self.write("UPDATE witmoot.stores SET epoch = $2 WHERE number = $1", params![epoch]);
        Ok(())
    }
}

fn read(row: &Cells) -> Result<Shelved> {
    let (name, plugins, label) = (row.text(1)?.into(), row.text(4)?.into(), row.text(5)?.into());
    let recording = Recording { name, time: row.int(2)?, plugins, label, body: row.get(7)? };
    Ok(Shelved { position: row.int(0)?, seq: row.int(3)? as u64, is_erased: row.get(6)?, recording })
}
