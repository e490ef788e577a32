//! Work that a guest asks for, and that takes as long as its store is large: verifying and erasing.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::Failure;
use crate::failure::code;
use crate::run::Run;

/// How soon a run that stands in line notices that it has been stopped.
const LOOK_EVERY: Duration = Duration::from_millis(20);

impl Run {
    /// The run's clock stops for it, until such work has had as long as the `time` limit. So one
    /// piece always fits, and a loop of them ends.
    pub(crate) fn upkeep<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        self.count_call()?;
        let (spent, began) = (&self.account.upkeep, Instant::now());
        let is_excused = Duration::from_micros(spent.load(Relaxed)) < self.limits().time;
        let outcome = if is_excused { self.excuse(work) } else { work() };
        spent.fetch_add(began.elapsed().as_micros() as u64, Relaxed);
        outcome
    }

    /// A process goes through one whole store at a time, however many runs ask.
    pub(crate) fn in_turn<T>(&self, work: impl FnOnce() -> witmoot_store::Result<T>) -> Result<T, Failure> {
        let give_up_at = Instant::now() + self.limits().time;
        while Instant::now() < give_up_at {
            if let Some(_turn) = self.host.upkeep.try_lock_for(LOOK_EVERY) {
                return Ok(work()?);
            }
            self.check()?;
        }
        Err(Failure::new(
            code::BUSY,
            "other runs kept the host verifying or erasing for all the time there was; try again",
        ))
    }
}
