//! Times as callers write them.

use jiff::civil::{Date, Time};
use jiff::fmt::temporal::Pieces;
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, time};

pub(crate) const SECOND: f64 = 1e6;
pub(crate) const DAY: f64 = 86_400.0 * SECOND;
const EPOCH: Date = Date::constant(1970, 1, 1);

#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Since 1970, and negative before.
    pub micros: f64,
    /// The day as it was written, which in UTC may be another.
    pub date: Date,
}

impl Moment {
    /// A time with no offset is in UTC, and a bare date is its midnight.
    pub(crate) fn read(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text.trim()).ok()?;
        let (date, offset) = (pieces.date(), pieces.to_numeric_offset().map_or(0, |offset| offset.seconds()));
        let local = date.to_datetime(pieces.time().unwrap_or(Time::midnight()));
        let local = local.duration_since(EPOCH.to_datetime(Time::midnight())).as_micros() as f64;
        (date.year() > 0).then_some(Self { micros: local - f64::from(offset) * SECOND, date })
    }

    pub(crate) fn parse(field: &str, text: &str) -> Result<Self> {
        Self::read(text).ok_or_else(|| {
            Error::invalid_argument(format!(
                "{field} is {:?}, but needs a valid year, month and day. Write it in ISO 8601, as \
                 2030-01-31 or 2030-01-31T09:15:00Z.",
                excerpt(text, 60)
            ))
        })
    }
}

pub(crate) fn now() -> f64 {
    time::now_micros() as f64
}
