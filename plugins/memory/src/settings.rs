//! The operator's settings, as numbers. `plugin.toml` describes them.

use std::ops::RangeInclusive;
use witmoot_sdk::text::excerpt;
use witmoot_sdk::{Error, Result, settings};

pub(crate) fn recency_weight() -> Result<f64> {
    number("recency-weight", 0.0..=1.0)
}

pub(crate) fn half_life_days() -> Result<f64> {
    number("half-life-days", 0.001..=1e6)
}

/// None if memories are never archived.
pub(crate) fn archive_after_days() -> Result<Option<f64>> {
    Ok(Some(number("archive-after-days", 0.0..=1e6)?).filter(|days| *days > 0.0))
}

pub(crate) fn working_ttl_seconds() -> Result<f64> {
    number("working-ttl-seconds", 0.001..=1e9)
}

pub(crate) fn working_entries() -> Result<usize> {
    Ok(number("working-entries", 1.0..=1000.0)? as usize)
}

pub(crate) fn unrelated_cosine() -> Result<f64> {
    number("unrelated-cosine", 0.0..=0.99)
}

fn number(name: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let text = settings::require(name)?;
    text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        Error::unavailable(format!(
            "The setting {name} is {:?}, but must be a number from {} to {}. An operator changes it with `witmoot plugin set memory {name} VALUE`.",
            excerpt(&text, 40),
            range.start(),
            range.end()
        ))
    })
}
