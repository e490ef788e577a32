//! The right to write, handed to this process's writers in the order in which they asked.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Turns {
    /// The holder, then those who wait. Each has its own signal, so that a handover wakes one thread.
    line: Mutex<VecDeque<Arc<Condvar>>>,
}

/// Passes to the next in line when it is dropped, on whatever thread.
pub(crate) struct Turn(Arc<Turns>);

impl Turns {
    pub(crate) fn take(self: &Arc<Self>, deadline: Instant) -> Option<Turn> {
        let signal = Arc::new(Condvar::new());
        let mut line = self.line.lock();
        line.push_back(signal.clone());
        while !Arc::ptr_eq(&line[0], &signal) {
            if Instant::now() >= deadline {
                line.retain(|other| !Arc::ptr_eq(other, &signal));
                return None;
            }
            signal.wait_until(&mut line, deadline);
        }
        Some(Turn(self.clone()))
    }

    /// The holder and those who wait.
    pub(crate) fn writers(&self) -> usize {
        self.line.lock().len()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut line = self.0.line.lock();
        line.pop_front();
        line.front().map(|next| next.notify_one());
    }
}
