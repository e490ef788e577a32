//! The server keeps no sessions, so an active one is a caller's context that has been seen lately.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const WINDOW: Duration = Duration::from_secs(5 * 60);
/// Callers choose their labels, so the count stops here.
const MAX_COUNTED: usize = 50_000;

#[derive(Default)]
pub(super) struct Sessions {
    hasher: RandomState,
    last_seen: Mutex<HashMap<u64, Instant>>,
}

impl Sessions {
    pub(super) fn note(&self, session: impl Hash) {
        let session = self.hasher.hash_one(session);
        let mut last_seen = self.last_seen.lock();
        if last_seen.len() < MAX_COUNTED || last_seen.contains_key(&session) {
            last_seen.insert(session, Instant::now());
        }
    }

    pub(super) fn count(&self) -> usize {
        let mut last_seen = self.last_seen.lock();
        last_seen.retain(|_, seen| seen.elapsed() < WINDOW);
        last_seen.len()
    }
}
