//! One serialisable unit of change, which becomes one ledger entry.

use std::sync::Arc;
use std::time::Instant;

use crate::buffer::Buffer;
use crate::engine::Db;
use crate::entry::Head;
use crate::turn::Turn;
use crate::writer::{Outcome, State, Writer};
use crate::{Collection, Draft, Error, Link, Receipt, Records, Result};

const MAX_KEY_BYTES: usize = 512;
const MAX_RECORD_BYTES: usize = 16 << 20;
/// These two bound the memory and disk that one operation can take, undone work included.
const MAX_WRITES: usize = 100_000;
const MAX_WRITTEN_BYTES: usize = 128 << 20;

/// Dropping it undoes it. While it is open, no one else writes.
pub struct Transaction {
    writer: Arc<Writer>,
    outcome: Arc<Outcome>,
    changes: usize,
    writes: usize,
    written_bytes: usize,
    _turn: Turn,
}

/// A point in a transaction that it can go back to. The default is its start.
#[derive(Default)]
pub struct Savepoint(usize);

impl Transaction {
    pub(crate) fn begin(writer: Arc<Writer>, deadline: Instant) -> Result<Self> {
        let turn = writer.turns.take(deadline).ok_or(Error::Busy)?;
        let outcome = writer.open(deadline)?;
        Ok(Self { writer, outcome, changes: 0, writes: 0, written_bytes: 0, _turn: turn })
    }

    /// Whether the transaction was undone to let earlier work commit.
    pub fn is_interrupted(&self) -> bool {
        matches!(self.outcome.result.get(), Some(Ok(())))
    }

    /// Starts again after [`Error::Interrupted`]. It has kept its turn and no finished work is
    /// waiting now, so it will not be interrupted twice.
    pub fn restart(&mut self, deadline: Instant) -> Result<()> {
        self.abandon();
        self.outcome = self.writer.open(deadline)?;
        (self.changes, self.writes, self.written_bytes) = (0, 0, 0);
        Ok(())
    }

    pub fn read<T>(&mut self, read: impl FnOnce(Records) -> Result<T>) -> Result<T> {
        self.within(|db, buffer, _| read(Records { db, buffer: Some(buffer) }))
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
        self.within(|db, buffer, _| buffer.define(db, collection).map(drop))
    }

    pub fn has_changes(&self) -> bool {
        self.changes > 0
    }

    /// The number that this transaction's entry will have.
    pub fn seq(&self) -> Result<u64> {
        self.within(|_, _, head| Ok(head.seq + 1))
    }

    pub fn link(&self, seq: u64) -> Result<Option<Link>> {
        self.within(|db, buffer, _| buffer.link(db, seq))
    }

    pub fn savepoint(&self) -> Savepoint {
        Savepoint(self.changes)
    }

    pub fn undo_to(&mut self, Savepoint(changes): Savepoint) -> Result<()> {
        self.changes = self.changes.min(changes);
        self.within(|db, buffer, _| buffer.undo(db, self.changes))
    }

    /// Appends the ledger entry. Nothing is on disk until the [`Transaction::receipt`] says so.
    pub fn finish(&mut self, mut draft: Draft) -> Result<()> {
        let mut state = self.writer.state.lock();
        let (db, buffer, head) = self.own(&mut state)?;
        let finished = buffer.declarations(db).and_then(|declared| {
            draft
                .extensions
                .extend((!declared.is_empty()).then(|| (crate::redact::STRUCTURAL.into(), declared.into())));
            let entry = draft.seal(head, buffer.changes());
            let head = entry.head.clone();
            buffer.finish(db, entry).map(|()| head)
        });
        let head = state.check(finished)?;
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
            let changed = self.within(|db, buffer, head| buffer.write(db, collection, key, body, head.seq + 1))?;
            self.changes += usize::from(changed);
            self.writes += 1;
            self.written_bytes += size;
            return Ok(changed);
        };
        Err(Error::Invalid(refusal))
    }

    fn within<T>(&self, work: impl FnOnce(&mut Db, &mut Buffer, &Head) -> Result<T>) -> Result<T> {
        let mut state = self.writer.state.lock();
        let (db, buffer, head) = self.own(&mut state)?;
        let result = work(db, buffer, head);
        state.check(result)
    }

    /// The group's state, if this transaction is still open in it.
    fn own<'a>(&self, state: &'a mut State) -> Result<(&'a mut Db, &'a mut Buffer, &'a Head)> {
        match (&state.group, self.outcome.result.get()) {
            (_, Some(result)) => Err(result.clone().err().unwrap_or(Error::Interrupted)),
            (Some(group), None) if group.open_since.is_some() => Ok((&mut *state.db, &mut state.buffer, &group.head)),
            _ => Err(Error::Invalid("the transaction has already finished".into())),
        }
    }

    fn abandon(&mut self) {
        let mut state = self.writer.state.lock();
        if let Ok((db, buffer, _)) = self.own(&mut state) {
            let undone = buffer.undo(db, 0);
            if state.check(undone).is_ok() {
                self.writer.settle(&mut state);
            }
        }
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.abandon();
    }
}
