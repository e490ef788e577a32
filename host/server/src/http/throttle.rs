//! Each caller's share of the server: so many requests a minute, and so many at once.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::refusal::Refusal;
use super::settings::ServerSettings;

const MINUTE: Duration = Duration::from_secs(60);
/// A whole team's agents on one token stay far below both.
const DEFAULT_PER_MINUTE: u32 = 120_000;
const DEFAULT_AT_ONCE: u32 = 512;

pub(super) struct Throttle {
    per_minute: Option<u32>,
    at_once: Option<u32>,
    callers: Mutex<Callers>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Who {
    Proved(String),
    /// A claim is changed at will, so only limits that the operator has set apply to it.
    Claimed(Vec<u8>),
}

struct Callers {
    usage: HashMap<Who, Usage>,
    swept_at: Instant,
}

struct Usage {
    /// The requests that count against the rate. They drain at that rate.
    recent: f64,
    as_of: Instant,
    under_way: u32,
}

/// Held for as long as a request is under way.
pub(super) struct Turn(Arc<Throttle>, Who);

impl Throttle {
    pub(super) fn new(settings: &ServerSettings) -> Arc<Self> {
        Arc::new(Self {
            per_minute: settings.requests_per_minute.map(NonZeroU32::get),
            at_once: settings.concurrent_requests.map(NonZeroU32::get),
            callers: Mutex::new(Callers { usage: HashMap::new(), swept_at: Instant::now() }),
        })
    }

    /// Never waits. A refused request does not count.
    pub(super) fn enter(self: &Arc<Self>, who: Who) -> Result<Option<Turn>, Refusal> {
        let (per_minute, at_once) = match (&who, self.per_minute, self.at_once) {
            (Who::Claimed(_), None, None) => return Ok(None),
            (Who::Claimed(_), per_minute, at_once) => (per_minute.unwrap_or(u32::MAX), at_once.unwrap_or(u32::MAX)),
            (Who::Proved(_), per_minute, at_once) => {
                (per_minute.unwrap_or(DEFAULT_PER_MINUTE), at_once.unwrap_or(DEFAULT_AT_ONCE))
            }
        };
        let (mut callers, now) = (self.callers.lock(), Instant::now());
        if now - callers.swept_at > MINUTE {
            callers.usage.retain(|_, usage| usage.under_way > 0 || now - usage.as_of < MINUTE);
            callers.swept_at = now;
        }
        let usage = callers.usage.entry(who.clone()).or_insert(Usage { recent: 0.0, as_of: now, under_way: 0 });
        let per_second = f64::from(per_minute) / MINUTE.as_secs_f64();
        usage.recent = (usage.recent - (now - usage.as_of).as_secs_f64() * per_second).max(0.0);
        usage.as_of = now;

        let excess = usage.recent + 1.0 - f64::from(per_minute);
        if excess > 0.0 {
            let wait = Duration::from_secs_f64((excess / per_second).ceil());
            let reason = format!(
                "you may make {per_minute} requests a minute (the server's `requests-per-minute`); try again in {} s",
                wait.as_secs()
            );
            return Err(Refusal::too_many(reason, wait));
        } else if usage.under_way >= at_once {
            let reason = format!(
                "you may have {at_once} requests under way at once (the server's `concurrent-requests`); \
                 try again when one has ended"
            );
            return Err(Refusal::too_many(reason, Duration::from_secs(1)));
        }
        usage.recent += 1.0;
        usage.under_way += 1;
        Ok(Some(Turn(self.clone(), who)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let Some(usage) = self.0.callers.lock().usage.get_mut(&self.1) {
            usage.under_way -= 1;
        }
    }
}
