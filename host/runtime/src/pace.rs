//! Keeps a processor free for newcomers. While other runs are arriving, those that have computed for a while take
//! turns, a tick at a time, on all processors but one.
//!
//! A lower thread priority would do less well: without privilege it cannot be raised again, every thread and
//! process that the run starts inherits it, and it gives way to other programs as well as to other callers.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex};

use crate::Failure;

/// A run that has computed through this many ticks is a long one.
const PATIENCE_TICKS: u64 = 5;
/// Long runs have all processors again after this many with no arrival.
const QUIET_TICKS: u64 = 200;

thread_local! {
    /// A script and the plugin that it is calling both notice a tick, and need one turn between them.
    static LAST_TURN: Cell<u64> = const { Cell::new(0) };
}

#[derive(Default)]
pub(crate) struct Pace {
    now: AtomicU64,
    last_arrival: AtomicU64,
    /// Turns are numbered, and each tick has one for each lane.
    next_turn: Mutex<u64>,
    ticked: Condvar,
    /// Found when it is first needed, as that reads files.
    lanes: OnceLock<u64>,
}

/// How long one run has computed.
#[derive(Default)]
pub(crate) struct Effort {
    first_tick: OnceLock<u64>,
    ticks: AtomicU64,
}

impl Pace {
    /// After the engine's epoch has advanced, so that a turn lasts a whole tick.
    pub(crate) fn tick(&self) {
        let _no_waiter_misses_it = self.next_turn.lock();
        self.now.fetch_add(1, Relaxed);
        self.ticked.notify_all();
    }

    pub(crate) fn note_arrival(&self) {
        self.last_arrival.store(self.now.load(Relaxed), Relaxed);
    }

    /// For a guest that a tick found computing. It blocks until the guest's turn, or until `check` fails.
    pub(crate) fn give_way(&self, effort: &Effort, check: impl Fn() -> Result<(), Failure>) -> Result<(), Failure> {
        let (now, arrival) = (self.now.load(Relaxed), self.last_arrival.load(Relaxed));
        let has_company = arrival > *effort.first_tick.get_or_init(|| now) && now < arrival + QUIET_TICKS;
        if LAST_TURN.replace(now) == now || effort.ticks.fetch_add(1, Relaxed) < PATIENCE_TICKS || !has_company {
            return Ok(());
        }
        let lanes = *self.lanes.get_or_init(|| {
            std::thread::available_parallelism().map_or(1, |processors| (processors.get() as u64 - 1).max(1))
        });
        let mut next_turn = self.next_turn.lock();
        let turn = (*next_turn).max(self.now.load(Relaxed) * lanes);
        *next_turn = turn + 1;
        while self.now.load(Relaxed) < turn / lanes {
            self.ticked.wait(&mut next_turn);
            check()?;
        }
        LAST_TURN.set(self.now.load(Relaxed));
        Ok(())
    }
}
