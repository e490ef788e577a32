//! Records all that passes between a script and its host, and plays it back.
//!
//! A script's sandbox has no other way to learn anything, so the same answers make it do the same again.

mod player;
mod recorder;
mod recording;
mod rerun;
mod shelf;
mod tape;
mod trace;
mod world;

use std::time::Duration;

use bytesize::ByteSize;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use witmoot_store::Retention;

pub use self::player::Difference;
pub(crate) use self::recorder::keep;
pub use self::recording::{Clock, Code, Event, Fault, Outcome, Recording, Request, UsedPlugin};
pub use self::rerun::{Replayed, Verdict};
pub use self::shelf::{Label, RunDetail, RunListing, RunPage, RunState, Runs};
pub(crate) use self::tape::Tape;
pub(crate) use self::trace::Trace;
pub(crate) use self::world::furnish;

const MAX_RUN_SIZE: u64 = 64 << 20;

/// `[replay]` in the configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReplaySettings {
    pub record: bool,
    #[serde(deserialize_with = "age")]
    pub keep: Duration,
    /// For all the recordings of a project.
    #[serde(deserialize_with = "size::<{ 1 << 40 }, _>")]
    pub project_size: u64,
    /// For one recording. Every script that runs may hold this much, as nobody knows yet whether it will write.
    #[serde(deserialize_with = "size::<MAX_RUN_SIZE, _>")]
    pub run_size: u64,
}

impl Default for ReplaySettings {
    fn default() -> Self {
        Self { record: true, keep: Duration::from_secs(7 * 24 * 60 * 60), project_size: 256 << 20, run_size: 8 << 20 }
    }
}

impl ReplaySettings {
    fn retention(&self) -> Retention {
        Retention { age: self.keep, bytes: self.project_size }
    }
}

fn age<'de, D: Deserializer<'de>>(text: D) -> Result<Duration, D::Error> {
    // Anything but text gets the same advice as text that is no time.
    let age =
        witmoot_catalog::parse_duration(&String::deserialize(text).unwrap_or_default()).map_err(D::Error::custom)?;
    let advice = "to keep nothing set `record = false`, and give a time above zero";
    if age.is_zero() { Err(D::Error::custom(advice)) } else { Ok(age) }
}

fn size<'de, const MOST: u64, D: Deserializer<'de>>(text: D) -> Result<u64, D::Error> {
    let size = String::deserialize(text)?.trim().parse::<ByteSize>().ok().map(|size| size.0);
    let advice = || format!("give a size from 1 KiB to {}", ByteSize(MOST).display().iec()).replace(".0 ", " ");
    size.filter(|size| (1 << 10..=MOST).contains(size)).ok_or_else(|| D::Error::custom(advice()))
}
