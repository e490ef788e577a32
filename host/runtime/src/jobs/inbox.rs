//! What other threads tell a project's dispatcher.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::OwnedSemaphorePermit;

use super::execute::Ending;

#[derive(Default)]
pub(super) struct Inbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    starts_at: Option<Instant>,
    is_closing: bool,
    news: News,
}

#[derive(Default)]
pub(super) struct News {
    /// A job has changed in this process, and that may not be on disk yet.
    pub(super) is_nudged: bool,
    pub(super) ended: Vec<(String, Ending)>,
    /// The one that the dispatcher stood in line for.
    pub(super) slot: Option<OwnedSemaphorePermit>,
    /// The process is ending, and jobs have until then.
    pub(super) stop_at: Option<Instant>,
}

impl Inbox {
    pub(super) fn start_within(&self, delay: Duration) -> &Self {
        let (mut state, at) = (self.state.lock(), Instant::now() + delay);
        if state.starts_at.is_none_or(|planned| at < planned) {
            state.starts_at = Some(at);
            self.changed.notify_one();
        }
        self
    }

    pub(super) fn nudge(&self) {
        self.tell(|state| state.news.is_nudged = true);
    }

    pub(super) fn is_nudged(&self) -> bool {
        self.state.lock().news.is_nudged
    }

    pub(super) fn end(&self, key: String, ending: Ending) {
        self.tell(|state| state.news.ended.push((key, ending)));
    }

    pub(super) fn give(&self, slot: OwnedSemaphorePermit) {
        self.tell(|state| state.news.slot = Some(slot));
    }

    pub(super) fn close(&self, stop_at: Instant) {
        self.tell(|state| (state.is_closing, state.news.stop_at) = (true, Some(stop_at)));
    }

    pub(super) fn wait_to_start(&self) {
        let mut state = self.state.lock();
        while !state.is_closing {
            match state.starts_at {
                Some(at) if at <= Instant::now() => return,
                Some(at) => drop(self.changed.wait_until(&mut state, at)),
                None => self.changed.wait(&mut state),
            }
        }
    }

    pub(super) fn wait(&self, patience: Duration) -> News {
        let mut state = self.state.lock();
        let is_quiet = |State { news, .. }: &mut State| {
            !news.is_nudged && news.ended.is_empty() && news.slot.is_none() && news.stop_at.is_none()
        };
        self.changed.wait_while_for(&mut state, is_quiet, patience);
        std::mem::take(&mut state.news)
    }

    fn tell(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock());
        self.changed.notify_one();
    }
}
