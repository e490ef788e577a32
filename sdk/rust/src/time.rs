//! The wall clock, as ISO 8601 text that sorts in time order.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The last moment of the year 9999, beyond which the format has no spelling.
const LATEST_MICROS: u64 = 253_402_300_799_999_999;

/// The time now, such as `2030-01-31T09:15:00.250Z`.
pub fn now() -> String {
    iso(now_micros())
}

/// Microseconds since 1970. JSON and indexes hold such a number exactly.
pub fn now_micros() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_micros() as u64)
}

/// Microseconds since 1970 as UTC text, to the millisecond.
pub fn iso(micros: u64) -> String {
    humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_micros(micros.min(LATEST_MICROS))).to_string()
}
