//! Recordings on their way to the disk. They ride in others' commits, so that no reply waits for one.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Recording, Retention};
use crate::engine::Db;
use crate::{Epoch, Result};

/// How long a recording waits for a commit before it gets one of its own.
const PATIENCE: Duration = Duration::from_millis(25);
/// Bounds memory while the store cannot be written.
const MAX_WAITING_BYTES: usize = 256 << 20;
/// Old recordings are deleted with a process's first, and then after this much or this long.
const PRUNE_AFTER_BYTES: usize = 64 << 10;
const PRUNE_AFTER: Duration = Duration::from_secs(60);

/// It has a lock of its own, since the writer's is held for as long as a commit takes.
#[derive(Default)]
pub(crate) struct Backlog(Mutex<State>);

#[derive(Default)]
struct State {
    waiting: Vec<(Recording, Option<Epoch>, Retention)>,
    waiting_bytes: usize,
    since: Option<Instant>,
    is_unwatched: bool,
    pruned_at: Option<Instant>,
    unpruned_bytes: usize,
}

impl Backlog {
    /// Returns whether the timekeeper has to be woken.
    pub(crate) fn add(&self, recording: Recording, epoch: Option<Epoch>, retention: Retention) -> bool {
        let mut state = self.0.lock();
        if state.waiting_bytes >= MAX_WAITING_BYTES {
            tracing::warn!("the recording of run {} is dropped, as the store is not keeping up", recording.name);
            return false;
        }
        state.waiting_bytes += recording.size();
        state.waiting.push((recording, epoch, retention));
        state.since.get_or_insert_with(Instant::now);
        std::mem::take(&mut state.is_unwatched)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().waiting.is_empty()
    }

    pub(crate) fn is_overdue(&self) -> bool {
        self.0.lock().since.is_some_and(|since| since.elapsed() >= PATIENCE)
    }

    /// Whether the timekeeper may go to sleep. If so, the next recording wakes it.
    pub(crate) fn allows_sleep(&self) -> bool {
        let mut state = self.0.lock();
        state.is_unwatched = state.waiting.is_empty();
        state.is_unwatched
    }

    pub(crate) fn discard(&self) {
        self.0.lock().take();
    }

    /// Puts all that wait into the open transaction, whose last entry is `seq`.
    pub(crate) fn write(&self, db: &Db, seq: u64) -> Result<()> {
        let mut state = self.0.lock();
        let waiting = state.take();
        let Some(&(_, _, retention)) = waiting.last() else { return Ok(()) };
        let should_prune =
            state.unpruned_bytes >= PRUNE_AFTER_BYTES || state.pruned_at.is_none_or(|at| at.elapsed() >= PRUNE_AFTER);
        if should_prune {
            (state.pruned_at, state.unpruned_bytes) = (Some(Instant::now()), 0);
        }
        drop(state);
        let now = db.epoch()?;
        for (mut recording, epoch, _) in waiting {
            recording.body.take_if(|_| epoch.is_some_and(|then| then != now));
            db.insert_recording(&recording, seq)?;
        }
        let bytes = retention.bytes.try_into().unwrap_or(i64::MAX);
        if should_prune { db.prune_recordings(retention.horizon(), bytes) } else { Ok(()) }
    }
}

impl State {
    fn take(&mut self) -> Vec<(Recording, Option<Epoch>, Retention)> {
        self.unpruned_bytes += std::mem::take(&mut self.waiting_bytes);
        self.since = None;
        std::mem::take(&mut self.waiting)
    }
}
