//! Lengths of time, as people write and read them.

use std::time::Duration;

use crate::{Invalid, invalid};

const DAY_SECONDS: u64 = 24 * 60 * 60;

/// Reads units in any letter case, but for `M` alone. The error says what to give instead, and starts with "give".
pub fn parse_duration(text: &str) -> Result<Duration, Invalid> {
    if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
        return Err(invalid!("give `min` or `month`, as `M` could be either"));
    }
    humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| invalid!("give a length of time with its unit, such as 30s, 12h or 7d"))
}

pub fn show_duration(time: Duration) -> String {
    match time.as_secs() / DAY_SECONDS {
        days if days == 0 || time != Duration::from_secs(days * DAY_SECONDS) => {
            humantime::format_duration(time).to_string()
        }
        1 => "1 day".into(),
        days => format!("{days} days"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_any_letter_case_unless_that_is_ambiguous() {
        for (text, shown) in
            [(" 30S ", "30s"), ("5MS", "5ms"), ("1H 30Min", "1h 30m"), ("24h", "1 day"), ("6W", "42 days")]
        {
            assert_eq!(show_duration(parse_duration(text).unwrap()), shown);
        }
        for text in ["1M", "6 M", "1h30M"] {
            assert!(parse_duration(text).unwrap_err().0.contains("`min` or `month`"), "{text}");
        }
    }
}
