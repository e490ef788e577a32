//! What a run shares with the runs that its calls start, so that starting one gains nothing.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::code;
use crate::jobs::Attempt;
use crate::pace::Effort;
use crate::replay::Trace;
use crate::script::Script;
use crate::{Failure, Written};

/// Enough for every overlapping call to be four deep, and well under half of the default pool.
const MAX_INSTANCES: usize = 4 * Script::MAX_OVERLAP;

pub(crate) struct Account {
    pub(crate) id: [u8; 8],
    began: Instant,
    /// Microseconds of the host's own work, such as compiling, which the run is not charged for.
    excused: AtomicU64,
    /// Microseconds spent verifying and erasing.
    pub(crate) upkeep: AtomicU64,
    pub(crate) calls: AtomicUsize,
    /// What plugins have written to files, as the `file-writes` limit counts it.
    pub(crate) file_writes: AtomicU64,
    /// The spans that it has asked for.
    pub(crate) spans: AtomicUsize,
    pub(crate) denials: AtomicUsize,
    pub(crate) effort: Effort,
    pub(crate) trace: Trace,
    pub(crate) approval_rules: crate::approvals::Watch,
    instances: AtomicUsize,
    /// For the overlapping calls of inner scripts.
    inner_threads: OnceLock<Arc<Semaphore>>,
    /// The entries made so far, if the caller asked for them.
    pub(crate) written: Mutex<Option<Vec<Written>>>,
    pub(crate) job: OnceLock<Attempt>,
}

/// Counts as one of a run's instances until it is dropped.
pub(crate) struct Seat(Arc<Account>);

impl Default for Account {
    fn default() -> Self {
        let (excused, upkeep, calls, file_writes, instances, inner_threads, written) = Default::default();
        Self {
            id: rand::random(),
            began: Instant::now(),
            excused,
            upkeep,
            calls,
            file_writes,
            denials: AtomicUsize::new(0),
            spans: AtomicUsize::default(),
            effort: Effort::default(),
            trace: Trace::default(),
            approval_rules: Default::default(),
            instances,
            inner_threads,
            written,
            job: OnceLock::new(),
        }
    }
}

impl Account {
    pub(crate) fn elapsed(&self) -> Duration {
        self.began.elapsed().saturating_sub(Duration::from_micros(self.excused.load(Relaxed)))
    }

    pub(crate) fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        // Set aside first and settled after, so that the run's other threads never see it charged.
        const AMPLE: u64 = 3_600_000_000;
        let began = Instant::now();
        self.excused.fetch_add(AMPLE, Relaxed);
        let result = work();
        self.excused.fetch_sub(AMPLE.saturating_sub(began.elapsed().as_micros() as u64), Relaxed);
        result
    }

    pub(crate) fn seat(self: &Arc<Self>) -> Result<Seat, Failure> {
        let (taken, seat) = (self.instances.fetch_add(1, Relaxed), Seat(self.clone()));
        if taken >= MAX_INSTANCES {
            let message =
                format!("the run already has {MAX_INSTANCES} scripts and calls under way; start fewer at once");
            return Err(Failure::new(code::LIMIT, message));
        }
        Ok(seat)
    }

    pub(crate) fn instances(&self) -> usize {
        self.instances.load(Relaxed)
    }

    pub(crate) fn inner_thread(&self) -> Option<OwnedSemaphorePermit> {
        let threads = self.inner_threads.get_or_init(|| Arc::new(Semaphore::new(Script::MAX_OVERLAP)));
        threads.clone().try_acquire_owned().ok()
    }

    /// An inner script that was stopped from outside could not wait for its own calls to end.
    pub(crate) fn outlast_inner_threads(&self, runtime: &Handle) {
        if let Some(threads) = self.inner_threads.get() {
            drop(runtime.block_on(threads.acquire_many(Script::MAX_OVERLAP as u32)));
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.instances.fetch_sub(1, Relaxed);
    }
}
