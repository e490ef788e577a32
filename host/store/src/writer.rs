//! Group commit. Transactions take turns inside one database transaction, which is committed when
//! someone needs it on disk or after a few milliseconds, whatever the current writer is doing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::Notify;

use crate::buffer::Buffer;
use crate::checkpoint::Nudge;
use crate::engine::Db;
use crate::entry::Head;
use crate::private_files::LockFile;
use crate::recording::Backlog;
use crate::turn::Turns;
use crate::{Epoch, Error, Recording, Result, Retention};

/// How long finished work may wait for company. A commit costs about a tenth of this.
const WINDOW: Duration = Duration::from_millis(8);
/// How long a transaction may keep finished work waiting before it is undone and run again.
const GRACE: Duration = Duration::from_millis(10);
/// The timekeeper keeps looking for this long after a write, which spares each write waking it.
const LINGER: Duration = Duration::from_millis(100);
const TICK: Duration = Duration::from_millis(3);
/// How long recordings alone wait for another process's lock: at a time, and when the store closes.
const RECORDINGS_WAIT: [Duration; 2] = [Duration::from_millis(50), Duration::from_secs(10)];

pub(crate) struct Writer {
    pub(crate) state: Mutex<State>,
    pub(crate) turns: Arc<Turns>,
    timekeeper: Condvar,
    recordings: Arc<Backlog>,
}

pub(crate) struct State {
    pub(crate) db: Box<Db>,
    pub(crate) buffer: Buffer,
    /// Waiters for the database's lock hold this, so a process that commits and comes straight back
    /// has to get in line behind them. A server keeps its own line.
    turnstile: Option<LockFile>,
    pub(crate) group: Option<Group>,
    checkpoint: Arc<Nudge>,
    committed: Arc<Notify>,
    recordings: Arc<Backlog>,
    last_began: Instant,
    timekeeper_asleep: bool,
    closed: bool,
}

/// An open database transaction.
pub(crate) struct Group {
    pub(crate) head: Head,
    began: Instant,
    pub(crate) has_finished_work: bool,
    /// When the transaction that is under way began.
    pub(crate) open_since: Option<Instant>,
    pub(crate) outcome: Arc<Outcome>,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) result: OnceLock<Result<()>>,
    awaited: AtomicBool,
}

/// Stands for a transaction, and all that it saw, until that is on disk.
#[derive(Clone)]
pub struct Receipt {
    pub(crate) writer: Arc<Writer>,
    pub(crate) outcome: Arc<Outcome>,
}

impl Receipt {
    /// Returns once the work is on disk, or known to be lost.
    pub fn wait(&self) -> Result<()> {
        if self.outcome.result.get().is_none() {
            self.outcome.awaited.store(true, Ordering::SeqCst);
            // Otherwise the last writer in line commits for all, or the timekeeper does.
            if let Some(_turn) = self.writer.turns.take(Instant::now()) {
                self.writer.state.lock().commit();
            }
        }
        self.outcome.result.wait().clone()
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.outcome.result.get(), Some(Ok(())))
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.outcome.result.get(), Some(Err(_)))
    }

    /// Whether the two reach the disk together.
    pub fn shares_fate_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outcome, &other.outcome)
    }
}

impl Writer {
    pub(crate) fn new(
        db: Box<Db>,
        turnstile: Option<LockFile>,
        checkpoint: Arc<Nudge>,
        committed: Arc<Notify>,
    ) -> Self {
        let (last_began, recordings) = (Instant::now(), Arc::<Backlog>::default());
        let state = State {
            db,
            buffer: Buffer::default(),
            turnstile,
            group: None,
            checkpoint,
            committed,
            recordings: recordings.clone(),
            last_began,
            timekeeper_asleep: false,
            closed: false,
        };
        Self { state: Mutex::new(state), turns: Arc::default(), timekeeper: Condvar::new(), recordings }
    }

    pub(crate) fn keep(&self, recording: Recording, epoch: Option<Epoch>, retention: Retention) {
        if self.recordings.add(recording, epoch, retention) {
            // Once the lock is free, the timekeeper is waiting and cannot miss this.
            drop(self.state.lock());
            self.timekeeper.notify_one();
        }
    }

    /// Opens a transaction, for the holder of the turn.
    pub(crate) fn open(&self, deadline: Instant) -> Result<Arc<Outcome>> {
        let mut state = self.state.lock();
        if state.closed {
            return Err(Error::Fault("the store has been closed".into()));
        }
        if state.group.as_ref().is_some_and(|group| group.began.elapsed() >= WINDOW) {
            state.commit();
        }
        let mut group = state.group.take().map_or_else(|| state.begin(deadline), Ok)?;
        group.open_since = Some(Instant::now());
        let outcome = state.group.insert(group).outcome.clone();
        if state.timekeeper_asleep {
            self.timekeeper.notify_one();
        }
        Ok(outcome)
    }

    /// After a transaction has ended: commits, unless waiting could still gain something.
    pub(crate) fn settle(&self, state: &mut State) {
        let Some(group) = &mut state.group else { return };
        group.open_since = None;
        let awaited = group.outcome.awaited.load(Ordering::SeqCst) && self.turns.writers() <= 1;
        if awaited || !group.has_finished_work || group.began.elapsed() >= WINDOW {
            state.commit();
        }
    }

    /// The timekeeper's thread: commits when no writer is coming to do it.
    pub(crate) fn keep_time(&self) {
        let mut state = self.state.lock();
        while !state.closed {
            let overdue = |group: &Group| match group.open_since {
                None => group.began.elapsed() >= WINDOW,
                Some(since) => group.has_finished_work && since.elapsed() >= GRACE,
            };
            if state.group.as_ref().is_some_and(overdue) {
                state.commit();
            } else if state.group.is_some()
                && let Err(error) = state.db.keep_alive()
            {
                state.end(Err(error));
            } else if state.group.is_none() && self.recordings.is_overdue() {
                state.commit_recordings(RECORDINGS_WAIT[0]);
            }
            state.timekeeper_asleep =
                state.group.is_none() && state.last_began.elapsed() >= LINGER && self.recordings.allows_sleep();
            if state.timekeeper_asleep {
                self.timekeeper.wait(&mut state);
            } else {
                self.timekeeper.wait_for(&mut state, TICK);
            }
        }
    }

    pub(crate) fn close(&self) {
        let mut state = self.state.lock();
        state.commit();
        if !self.recordings.is_empty() {
            state.commit_recordings(RECORDINGS_WAIT[1]);
        }
        state.closed = true;
        self.timekeeper.notify_one();
    }
}

impl State {
    fn begin(&mut self, deadline: Instant) -> Result<Group> {
        let in_line = self.turnstile.as_ref().map(|turnstile| turnstile.lock(deadline)).transpose()?;
        let begun = self.db.begin_writing(deadline).and_then(|is_unchanged| Ok((is_unchanged, self.db.head()?)));
        drop(in_line);
        let (is_unchanged, head) = begun.or_else(|error| self.db.roll_back().and(Err(error)))?;
        if !is_unchanged {
            self.buffer = Buffer::default();
        }
        self.last_began = Instant::now();
        Ok(Group { head, began: self.last_began, has_finished_work: false, open_since: None, outcome: Arc::default() })
    }

    /// Commits the finished work. A transaction that is under way is undone first.
    fn commit(&mut self) {
        let Some(group) = &self.group else { return };
        // A commit of nothing needs no sync, and recordings are not to give it one before they must.
        let has_room = group.has_finished_work || self.recordings.is_overdue();
        let riders = |db: &Db| if has_room { self.recordings.write(db, group.head.seq) } else { Ok(()) };
        let committed = self.buffer.commit(&*self.db, riders);
        self.end(committed);
    }

    /// For recordings that no commit has come for. No group may be open.
    fn commit_recordings(&mut self, patience: Duration) {
        let committed = self.begin(Instant::now() + patience).and_then(|group| {
            let committed = self.buffer.commit(&*self.db, |db| self.recordings.write(db, group.head.seq));
            committed.or_else(|error| self.db.roll_back().and(Err(error)))
        });
        if let Err(error) = committed
            && !matches!(error, Error::Busy)
        {
            self.recordings.discard();
            tracing::warn!("the recordings of the last runs are lost: {error}");
        }
    }

    /// After a fault nothing is known about the database transaction, so the whole group fails.
    pub(crate) fn check<T>(&mut self, result: Result<T>) -> Result<T> {
        if let Err(error @ (Error::Fault(_) | Error::Busy)) = &result {
            self.end(Err(error.clone()));
        }
        result
    }

    fn end(&mut self, result: Result<()>) {
        let Some(group) = self.group.take() else { return };
        if result.is_err()
            && let Err(error) = self.db.roll_back()
        {
            tracing::error!("cannot roll back: {error}");
        }
        if result.is_ok() && group.has_finished_work {
            self.checkpoint.committed();
            self.committed.notify_waiters();
        }
        group.outcome.result.get_or_init(|| result);
    }
}
