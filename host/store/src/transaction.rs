//! One serialisable unit of change, which becomes one ledger entry.

use std::sync::Arc;
use std::time::Instant;

use crate::entry::Head;
use crate::sqlite::{Db, VersionId};
use crate::turn::Turn;
use crate::writer::{Outcome, State, Writer};
use crate::{Change, Collection, Draft, Error, Receipt, Records, Result};

const MAX_KEY_BYTES: usize = 512;
const MAX_RECORD_BYTES: usize = 16 << 20;
/// These two bound the disk and memory that one operation can take, undone work included.
const MAX_WRITES: usize = 100_000;
const MAX_WRITTEN_BYTES: usize = 128 << 20;

/// Dropping it undoes it. While it is open, no one else writes.
pub struct Transaction {
    writer: Arc<Writer>,
    outcome: Arc<Outcome>,
    changes: Vec<Change>,
    /// How many changes there were at each open savepoint.
    savepoints: Vec<usize>,
    writes: usize,
    written_bytes: usize,
    _turn: Turn,
}

impl Transaction {
    pub(crate) fn begin(writer: Arc<Writer>, deadline: Instant) -> Result<Self> {
        let turn = writer.turns.take(deadline).ok_or(Error::Busy)?;
        let outcome = writer.open(deadline)?;
        Ok(Self {
            writer,
            outcome,
            changes: Vec::new(),
            savepoints: Vec::new(),
            writes: 0,
            written_bytes: 0,
            _turn: turn,
        })
    }

    /// Whether the transaction was undone to let earlier work commit.
    pub fn is_interrupted(&self) -> bool {
        matches!(self.outcome.result.get(), Some(Ok(())))
    }

    /// Starts again after [`Error::Interrupted`]. It has kept its turn and no finished work is
    /// waiting now, so it will not be interrupted twice.
    pub fn restart(&mut self, deadline: Instant) -> Result<()> {
        self.undo();
        self.outcome = self.writer.open(deadline)?;
        self.changes.clear();
        self.savepoints.clear();
        (self.writes, self.written_bytes) = (0, 0);
        Ok(())
    }

    pub fn read<T>(&mut self, read: impl FnOnce(Records) -> Result<T>) -> Result<T> {
        self.with_db(|db, _| read(Records(db)))
    }

    pub fn put(&mut self, collection: &Collection, key: &str, body: &str) -> Result<()> {
        self.write(collection, key, Some(body)).map(drop)
    }

    /// Returns whether there was such a record.
    pub fn delete(&mut self, collection: &Collection, key: &str) -> Result<bool> {
        self.write(collection, key, None)
    }

    /// Rebuilds a collection's indexes, after [`Error::Redefined`].
    pub fn redefine(&mut self, collection: &Collection) -> Result<()> {
        self.open_savepoint()?;
        match self.with_db(|db, _| db.define(collection)) {
            Ok(_) => self.keep_savepoint(),
            Err(error) => self.undo_savepoint().and(Err(error)),
        }
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.is_empty()
    }

    /// The number that this transaction's entry will have.
    pub fn seq(&self) -> Result<u64> {
        self.with_db(|_, head| Ok(head.seq + 1))
    }

    pub fn open_savepoint(&mut self) -> Result<()> {
        self.with_db(|db, _| db.open_savepoint())?;
        self.savepoints.push(self.changes.len());
        Ok(())
    }

    pub fn keep_savepoint(&mut self) -> Result<()> {
        self.savepoints.pop().map_or(Ok(()), |_| self.with_db(|db, _| db.keep_savepoint()))
    }

    /// Undoes what was done since the innermost savepoint, and ends that savepoint.
    pub fn undo_savepoint(&mut self) -> Result<()> {
        let Some(length) = self.savepoints.pop() else { return Ok(()) };
        self.changes.truncate(length);
        self.with_db(|db, _| db.undo_savepoint())
    }

    /// Appends the ledger entry. Nothing is on disk until the [`Transaction::receipt`] says so.
    pub fn finish(&mut self, draft: Draft) -> Result<()> {
        (0..self.savepoints.len()).try_for_each(|_| self.keep_savepoint())?;
        let mut state = self.writer.state.lock();
        let changes = std::mem::take(&mut self.changes);
        let (db, head) = self.own(&mut state)?;
        let appended = db.append(head, draft, changes).and_then(|head| db.keep_savepoint().map(|()| head));
        let head = state.check(appended)?;
        if let Some(group) = &mut state.group {
            (group.head, group.has_finished_work) = (head, true);
        }
        self.writer.settle(&mut state);
        Ok(())
    }

    /// A transaction that fails has a receipt too: it may have seen work that is not yet on disk.
    pub fn receipt(&self) -> Receipt {
        Receipt { writer: self.writer.clone(), outcome: self.outcome.clone() }
    }

    fn write(&mut self, collection: &Collection, key: &str, body: Option<&str>) -> Result<bool> {
        let size = body.map_or(0, str::len);
        let refusal = if key.is_empty() || key.len() > MAX_KEY_BYTES {
            format!("a record's key takes 1 to {MAX_KEY_BYTES} bytes, not {}", key.len())
        } else if size > MAX_RECORD_BYTES {
            format!("a record takes at most {MAX_RECORD_BYTES} bytes, not {size}; split it")
        } else if self.writes >= MAX_WRITES || self.written_bytes + size > MAX_WRITTEN_BYTES {
            format!("one transaction writes at most {MAX_WRITES} records and {MAX_WRITTEN_BYTES} bytes; split the work")
        } else {
            let position = self.changes.len();
            let change =
                self.with_db(|db, head| db.write(collection, key, body, VersionId::new(head.seq + 1, position)))?;
            self.changes.extend(change);
            self.writes += 1;
            self.written_bytes += size;
            return Ok(self.changes.len() > position);
        };
        Err(Error::Invalid(refusal))
    }

    pub(crate) fn with_db<T>(&self, work: impl FnOnce(&mut Db, &Head) -> Result<T>) -> Result<T> {
        let mut state = self.writer.state.lock();
        let (db, head) = self.own(&mut state)?;
        let result = work(db, head);
        state.check(result)
    }

    /// The database, if this transaction is still open in it.
    fn own<'a>(&self, state: &'a mut State) -> Result<(&'a mut Db, &'a Head)> {
        match (&state.group, self.outcome.result.get()) {
            (_, Some(result)) => Err(result.clone().err().unwrap_or(Error::Interrupted)),
            (Some(group), None) if group.open_since.is_some() => Ok((&mut state.db, &group.head)),
            _ => Err(Error::Invalid("the transaction has already finished".into())),
        }
    }

    fn undo(&mut self) {
        let mut state = self.writer.state.lock();
        if let Ok((db, _)) = self.own(&mut state) {
            let undone = db.undo_all_savepoints();
            if state.check(undone).is_ok() {
                self.writer.settle(&mut state);
            }
        }
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.undo();
    }
}
