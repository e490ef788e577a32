//! When a schedule is next due. Times are milliseconds since 1970.

use std::time::Duration;

use croner::Cron;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, time};

use crate::api::Details;

const INTERVALS: std::ops::RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(10 * 366 * 86_400);

pub(crate) fn now() -> u64 {
    time::now_micros() / 1000
}

pub(crate) fn parse(iso: &str) -> u64 {
    time::parse(iso).unwrap_or_default() / 1000
}

/// The first time after now, if there is one. An interval keeps to the beat of `last`, so that it does not drift.
pub(crate) fn next(schedule: &Details, last: Option<u64>) -> Result<Option<u64>> {
    let (now, zone) = (now(), zone(&schedule.time_zone)?);
    let Some(pattern) = &schedule.cron else {
        let (step, last) =
            (interval("every", schedule.every.as_deref().unwrap_or_default())?, last.unwrap_or(now).min(now));
        return Ok(Some(last + ((now - last) / step + 1) * step));
    };
    let cron: Cron = pattern.parse().map_err(|why| {
        Error::invalid_argument(format!(
            "cron {:?} cannot be read: {why}. Give minute, hour, day, month and weekday, as in \"30 9 * * MON-FRI\".",
            excerpt(pattern, 80)
        ))
    })?;
    let start = Timestamp::from_second((now / 1000) as i64).map_err(|why| Error::internal(why.to_string()))?;
    Ok(cron
        .find_next_occurrence(&start.to_zoned_datetime(zone), false)
        .ok()
        .map(|next| next.timestamp().as_millisecond() as u64))
}

/// Later than this, a time counts as missed.
pub(crate) fn grace() -> Result<u64> {
    interval("The setting grace", &witmoot_sdk::settings::require("grace")?)
}

fn interval(field: &str, text: &str) -> Result<u64> {
    if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
        return Err(Error::invalid_argument(format!("{field} has the unit M. Write \"min\" or \"month\".")));
    }
    let lower = text.trim().to_lowercase();
    let parsed = humantime::parse_duration(lower.strip_prefix("every").unwrap_or(&lower).trim());
    parsed.ok().filter(|step| INTERVALS.contains(step)).map(|step| step.as_millis() as u64).ok_or_else(|| {
        let text = excerpt(text, 80);
        Error::invalid_argument(format!(
            "{field} is {text:?}. Give from a second to ten years, such as \"90m\" or \"1h 30m\"."
        ))
    })
}

fn zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        let name = excerpt(name, 80);
        Error::invalid_argument(format!("There is no time zone {name:?}. Give an IANA name, such as \"Europe/Paris\"."))
    })
}
