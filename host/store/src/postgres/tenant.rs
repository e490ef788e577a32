//! One store among those of a database.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::request::{Cells, Param, Request, params};
use super::{Database, Postgres};
use crate::engine::{Transactions, VersionId};
use crate::store::PATIENCE;
use crate::{Epoch, Error, Head, Result};

#[derive(Clone)]
pub(crate) struct Tenant {
    pub(super) database: Database,
    /// What its rows have as `store`.
    pub(super) number: i64,
    id: Arc<str>,
    is_gone: Arc<AtomicBool>,
}

/// All that most transactions need to know, in one row.
#[derive(Clone)]
pub(super) struct Standing {
    pub(super) head: Head,
    pub(super) text_mark: VersionId,
    pub(super) epoch: Epoch,
    /// A random number, new at each change to the collections.
    pub(super) layout: i64,
}

impl Tenant {
    pub(super) fn new(database: Database, number: i64, id: Arc<str>) -> Self {
        Self { database, number, id, is_gone: Arc::default() }
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.is_gone.load(Relaxed) || !self.database.0.is_set_up.load(Relaxed)
    }

    /// It borrows a connection only for as long as a transaction is open.
    pub(crate) fn connect(&self) -> Postgres {
        Postgres::new(self.clone())
    }

    pub(crate) fn head(&self) -> Result<Head> {
        Ok(self.standing(&self.database.session(None).ask(self.ask_standing())?)?.head)
    }

    pub(crate) fn remove(&self) -> Result<()> {
        let mut db = self.connect();
        db.begin_writing(Instant::now() + PATIENCE)?;
        db.empty()?;
        db.write("DELETE FROM witmoot.leases WHERE store = $1", Vec::new());
        db.write("DELETE FROM witmoot.stores WHERE number = $1", Vec::new());
        db.commit()
    }

    pub(super) fn ask_standing(&self) -> Request {
        let sql = "SELECT s.text_mark, s.epoch, s.layout, last.seq, last.hash FROM witmoot.stores s LEFT JOIN
                   (SELECT seq, hash FROM witmoot.entries WHERE store = $1 ORDER BY seq DESC LIMIT 1) last ON true
                   WHERE s.number = $1 AND s.id = $2";
        Request::new(sql, params![self.number, Param::Ascii(self.id.to_string())])
    }

    pub(super) fn standing(&self, rows: &[Cells]) -> Result<Standing> {
        let Some(row) = rows.first() else {
            self.is_gone.store(true, Relaxed);
            return Err(Error::Fault("the project has been removed; the next write starts it anew".into()));
        };
        let head = match row.get::<Option<i64>>(3)? {
            Some(seq) => Head { seq: seq as u64, hash: row.text(4)?.into() },
            None => Head::before_the_first(),
        };
        Ok(Standing { head, text_mark: VersionId(row.int(0)?), epoch: Epoch(row.int(1)?), layout: row.int(2)? })
    }
}
