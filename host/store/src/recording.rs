//! Recordings of runs. They lie beside the ledger and not on it, since they expire. What is in one is its writer's business.

mod backlog;
mod reach;

use std::time::Duration;

pub(crate) use self::backlog::Backlog;
pub(crate) use self::reach::Reach;
use crate::{Draft, Epoch, Result, Snapshot, Store};

/// Far more scripts than one run starts.
const MAX_FOUND: u32 = 10_000;

#[derive(Clone, Debug)]
pub struct Recording {
    /// Starts with its run's id.
    pub name: String,
    /// When it ended, in milliseconds since 1970.
    pub time: i64,
    /// The plugins whose records it may hold, with spaces between them.
    pub plugins: String,
    /// What a list shows. It outlasts an erasure, so it must hold nobody's text.
    pub label: String,
    /// None once it has been erased, and in a list.
    pub body: Option<Vec<u8>>,
}

/// A recording as the store has it.
#[derive(Debug)]
pub struct Shelved {
    /// The bytes of all recordings up to the end of this one, so that keeping to a size needs no sum.
    pub position: i64,
    /// The ledger's last entry when it was saved.
    pub(crate) seq: u64,
    pub is_erased: bool,
    pub recording: Recording,
}

#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub age: Duration,
    /// For all of a store's recordings.
    pub bytes: u64,
}

impl Recording {
    pub(crate) fn size(&self) -> usize {
        self.name.len() + self.plugins.len() + self.label.len() + self.body.as_ref().map_or(0, Vec::len)
    }
}

impl Retention {
    /// Recordings from before this time have expired.
    pub fn horizon(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond().saturating_sub(self.age.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl Store {
    /// Returns at once. The recording goes with the next commit, or by itself if none comes soon.
    ///
    /// `epoch` is the one in which its run first used the store. If text has been erased since, only the label is kept.
    pub fn keep_recording(&self, recording: Recording, epoch: Option<Epoch>, retention: Retention) -> Result<()> {
        self.writer().map(|writer| writer.keep(recording, epoch, retention))
    }

    /// Erases the recordings whose names are wanted, and returns how many. `draft` makes the entry that says so.
    pub fn erase_recordings(&self, is_wanted: impl Fn(&str) -> bool, draft: impl Fn(usize) -> Draft) -> Result<usize> {
        let erased = self.maintain(|db| {
            let erased = reach::erase_if(db, |shelved| is_wanted(&shelved.recording.name))?;
            (erased > 0).then(|| db.append(draft(erased))).transpose().map(|_| erased)
        })?;
        self.scrub().map(|()| erased)
    }
}

impl Snapshot {
    /// Newest first, without their bodies.
    pub fn recordings_before(&mut self, position: i64, limit: u32) -> Result<Vec<Shelved>> {
        self.db().recordings_before(position, limit)
    }

    /// Those whose names start with `prefix`, oldest first, without their bodies.
    pub fn recordings_named(&mut self, prefix: &str) -> Result<Vec<Shelved>> {
        let mut found = self.db().recordings_between(prefix, &format!("{prefix}~"), MAX_FOUND)?;
        found.sort_by_key(|shelved| shelved.position);
        Ok(found)
    }

    pub fn recording_body(&mut self, shelved: &Shelved) -> Result<Option<Vec<u8>>> {
        self.db().recording_body(shelved.position)
    }
}
