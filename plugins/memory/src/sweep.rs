//! Marks the memories that have expired, and archives those that have long gone unrecalled.

use crate::api::{State, Swept};
use crate::memory::{MEMORIES, Memory};
use crate::moment::{self, DAY};
use crate::scope::Viewer;
use crate::settings;
use witmoot_sdk::{Error, Query, Result, usage};

/// The records of each kind that a sweep rewrites: few when it rides on another write.
const STEP: u32 = 8;
const WHOLE: u32 = 1000;

/// It leaves alone the memories that the write itself is changing.
pub(crate) fn step(viewer: &Viewer, is_changing: impl Fn(&str) -> bool) -> Result<()> {
    run(viewer, settings::archive_after_days()?, STEP, is_changing).map(drop)
}

pub(crate) fn whole(viewer: &Viewer, idle_days: Option<f64>) -> Result<Swept> {
    let idle_days = match idle_days {
        Some(days) if days >= 0.0 && days.is_finite() => Some(days),
        Some(days) => return Err(Error::invalid_argument(format!("idleDays is {days}, but must be 0 or more."))),
        None => settings::archive_after_days()?,
    };
    run(viewer, idle_days, WHOLE, |_| false)
}

/// Those that have expired, and that no sweep has marked yet.
pub(crate) fn overdue() -> Query<Memory> {
    MEMORIES.by("due").max(moment::now())
}

fn run(viewer: &Viewer, idle_days: Option<f64>, most: u32, is_changing: impl Fn(&str) -> bool) -> Result<Swept> {
    let due = overdue().page(most)?;
    let mut swept = Swept { archived: 0, expired: 0, more: due.next.is_some() };
    for mut record in due.records.into_iter().filter(|record| !is_changing(&record.key)) {
        swept.expired += u32::from(viewer.sees(&record.value));
        record.value.mark(State::Expired)?;
    }
    let Some(cutoff) = idle_days.map(|days| (moment::now() - days * DAY).max(0.0)) else { return Ok(swept) };
    let mut idle = MEMORIES.by("idle").equals(&viewer.own).max(cutoff).page(most)?;
    swept.more |= idle.next.is_some();
    idle.records.retain(|record| !is_changing(&record.key));
    if idle.records.is_empty() {
        return Ok(swept);
    }
    let keys: Vec<_> = idle.records.iter().map(|record| record.key.clone()).collect();
    for (record, touched) in idle.records.into_iter().zip(usage::last_touched("memories", &keys)?) {
        let mut memory = record.value;
        match touched.map(|millis| millis as f64 * 1000.0).filter(|touched| *touched > cutoff) {
            Some(touched) => memory.used = touched,
            None => memory.marked = State::Archived,
        }
        swept.archived += u32::from(memory.marked == State::Archived && !memory.is_erased());
        memory.save()?;
    }
    Ok(swept)
}
