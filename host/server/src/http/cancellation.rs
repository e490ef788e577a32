//! Clients older than revision 2026-07-28 cancel a request by sending another, which must find the first.

use std::collections::HashMap;

use parking_lot::Mutex;
use rmcp::model::RequestId;
use tokio_util::sync::CancellationToken;

/// Every client numbers its requests alike, so only a session id tells them apart.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RequestKey {
    pub session: String,
    pub id: RequestId,
}

#[derive(Default)]
pub(super) struct RequestsUnderWay {
    by_key: Mutex<HashMap<RequestKey, Entry>>,
}

#[derive(Default)]
struct Entry {
    cancelled: CancellationToken,
    /// More than one only if a client uses an id twice at once.
    requests: usize,
}

impl RequestsUnderWay {
    /// Runs `work` to its end, or drops it and gives `None` if `key` is cancelled first.
    pub(super) async fn run<T>(&self, key: RequestKey, work: impl Future<Output = T>) -> Option<T> {
        let cancelled = {
            let mut by_key = self.by_key.lock();
            let entry = by_key.entry(key.clone()).or_default();
            entry.requests += 1;
            entry.cancelled.clone()
        };
        let _registration = Registration { under_way: self, key };
        cancelled.run_until_cancelled(work).await
    }

    pub(super) fn cancel(&self, key: &RequestKey) {
        if let Some(entry) = self.by_key.lock().get(key) {
            entry.cancelled.cancel();
        }
    }
}

/// Forgets a request however it ends, a disconnection included.
struct Registration<'a> {
    under_way: &'a RequestsUnderWay,
    key: RequestKey,
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        let mut by_key = self.under_way.by_key.lock();
        let Some(entry) = by_key.get_mut(&self.key) else { return };
        entry.requests -= 1;
        if entry.requests == 0 {
            by_key.remove(&self.key);
        }
    }
}
