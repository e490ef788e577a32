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

/// Reads RFC 3339 with any offset, or a bare date as its midnight in UTC, as microseconds since 1970.
pub fn parse(text: &str) -> Option<u64> {
    let text = text.trim();
    let (local, ahead_seconds) = match text.rfind(['+', '-']).map(|sign| text.split_at(sign)) {
        Some((local, offset)) if local.len() > 10 => {
            let (hours, minutes) = offset[1..].split_once(':').or_else(|| offset[1..].split_at_checked(2))?;
            let part = |digits: &str, end| digits.parse::<u8>().ok().filter(|part| digits.len() <= 2 && *part < end);
            let seconds = i64::from(part(hours, 24)?) * 3600 + i64::from(part(minutes, 60)?) * 60;
            (local, if offset.starts_with('-') { -seconds } else { seconds })
        }
        _ => (text, 0),
    };
    let midnight = if local.len() == 10 { "T00:00:00" } else { "" };
    let since = humantime::parse_rfc3339_weak(&format!("{local}{midnight}")).ok()?.duration_since(UNIX_EPOCH).ok()?;
    (since.as_micros() as u64).checked_add_signed(-ahead_seconds * 1_000_000)
}
