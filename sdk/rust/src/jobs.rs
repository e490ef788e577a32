//! Work that goes on in the background, and waiting for it.

use serde::Serialize;

use crate::deputy::Bounds;
pub use crate::host::jobs::{Attempt, Job, cancel, current, raise, schedule};
use crate::{Result, ledger, time};

impl Job {
    /// A job that is due now.
    pub fn new(key: impl Into<String>, operation: &str, arguments: &impl Serialize) -> Result<Self> {
        let (key, operation, arguments) = (key.into(), operation.to_owned(), serde_json::to_string(arguments)?);
        Ok(Self { key, operation, arguments, at: None, signal: None, timeout_ms: None, on_failure: None })
    }
}

/// Bounds that take nothing away.
impl Default for Bounds {
    fn default() -> Self {
        let (mandates, allow, sandbox, read_only, workspace, context, persona) = Default::default();
        Self { mandates, allow, sandbox, read_only, workspace, context, persona }
    }
}

/// Reads again after each change to the plugin's records, until the answer is wanted, `timeout_ms` has passed or the
/// run is nearly out of time. Gives the last answer. For an operation of kind `waits`.
pub fn wait_until<T>(
    timeout_ms: Option<u32>,
    read: impl Fn() -> Result<T>,
    is_wanted: impl Fn(&T) -> bool,
) -> Result<T> {
    let end = time::now_micros() / 1000 + u64::from(timeout_ms.unwrap_or(u32::MAX));
    loop {
        let (seen, answer) = (ledger::last_number()?, read()?);
        let left = u32::try_from(end.saturating_sub(time::now_micros() / 1000)).unwrap_or(u32::MAX);
        if is_wanted(&answer) || left == 0 || ledger::wait(seen, left)?.is_none() {
            return Ok(answer);
        }
    }
}
