//! Reading a project's ledger as it grows. Only what is on disk is seen, whichever process wrote it.

mod inspect;

use std::sync::Arc;

use witmoot_store::{Recorded, Snapshot};

pub use self::inspect::Witnessed;
use crate::host::Shared;
use crate::{Failure, Host, Project};

const PAGE_ENTRIES: u32 = 64;

/// One project's ledger, which need not exist yet. Its methods block.
#[derive(Clone)]
pub struct Ledger {
    host: Arc<Shared>,
    project: Project,
}

/// The last entry that a reader has seen.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub seq: u64,
    /// None before the first entry, and for a reader that knows only the number.
    pub hash: Option<String>,
}

/// What comes after a position.
pub enum Sequel {
    /// The next few. None means that the reader is up to date.
    Entries(Vec<Recorded>),
    /// The ledger does not pass through that position, as after a restore. It now ends here.
    Diverged(Position),
}

impl Host {
    /// The ledger of the project that a client names, or of the host's own.
    pub fn ledger(&self, project: Option<&str>) -> Result<Ledger, String> {
        let project = project.map(|name| self.0.home.project_for_client(name)).transpose()?;
        Ok(Ledger { host: self.0.clone(), project: project.unwrap_or_else(|| self.0.project.clone()) })
    }
}

impl Ledger {
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn end(&self) -> Result<Position, Failure> {
        let head = self.host.stores.existing(&self.project)?.map(|store| store.head()).transpose()?;
        let head = head.filter(|head| head.seq > 0);
        Ok(head.map(|head| Position { seq: head.seq, hash: Some(head.hash) }).unwrap_or_default())
    }

    pub fn after(&self, position: &Position) -> Result<Sequel, Failure> {
        let end = self.end()?;
        if position.is(&end) {
            return Ok(Sequel::Entries(Vec::new()));
        } else if end.seq <= position.seq {
            return Ok(Sequel::Diverged(end));
        }
        let store = self.host.stores.existing(&self.project)?;
        let mut snapshot = store.as_ref().map_or_else(Snapshot::empty, |store| store.snapshot())?;
        let entries = snapshot.entries_after(position.seq, PAGE_ENTRIES)?;
        let follows = entries.first().is_some_and(|first| position.precedes(first));
        Ok(if follows { Sequel::Entries(entries) } else { Sequel::Diverged(end) })
    }
}

impl Position {
    pub fn at(entry: &Recorded) -> Self {
        Self { seq: entry.entry.seq, hash: Some(entry.hash.clone()) }
    }

    /// Whether `next` is the very next entry.
    pub fn precedes(&self, next: &Recorded) -> bool {
        self.seq.checked_add(1) == Some(next.entry.seq) && self.hash.as_ref().is_none_or(|own| *own == next.entry.prev)
    }

    fn is(&self, other: &Self) -> bool {
        self.seq == other.seq && (self.hash.is_none() || self.hash == other.hash)
    }
}
