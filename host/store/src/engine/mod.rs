//! What a back end has to do. It keeps rows; what they mean, and what follows from them, is decided outside it.

mod history;
mod indexing;
mod rows;

use std::collections::BTreeSet;
use std::time::Instant;

pub(crate) use self::history::{History, VisitStep};
pub(crate) use self::rows::{Document, Scan, StoredEntry, StoredRecord, StoredVersion, VersionId};
use crate::entry::Salt;
use crate::{
    Collection, Current, Epoch, Error, Head, Hit, Link, Paging, Recorded, Recording, Result, Row, Search, Shelved,
};

/// One store, as one transaction at a time sees it.
pub(crate) type Db = dyn Engine;
pub(crate) type VisitEntry<'a> = &'a mut dyn FnMut(StoredEntry, &mut dyn Versions) -> Result<()>;
pub(crate) type VisitVersion<'a> = &'a mut dyn FnMut(StoredVersion) -> Result<()>;
pub(crate) type VisitRecord<'a> = &'a mut dyn FnMut(StoredRecord) -> Result<()>;
pub(crate) type VisitPointer<'a> = &'a mut dyn FnMut(i64, &str, Pointer) -> Result<()>;
pub(crate) type VisitAside<'a> = &'a mut dyn FnMut(&str, &str, &[u8]) -> Result<()>;
pub(crate) type VisitHit<'a> = &'a mut dyn FnMut(Hit) -> Result<()>;
/// The version that created a record, and its current one.
pub(crate) type Pointer = [VersionId; 2];
pub(crate) type Terms<'a> = BTreeSet<&'a str>;

pub(crate) trait Engine:
    Transactions + Entries + Reads + Writes + Text + Scans + Asides + Recordings + Send
{
}

impl<T: Transactions + Entries + Reads + Writes + Text + Scans + Asides + Recordings + Send> Engine for T {}

pub(crate) trait Transactions {
    fn begin_reading(&mut self) -> Result<()>;
    /// Waits for the write lock. Returns whether the store is as this one's last commit left it.
    fn begin_writing(&mut self, deadline: Instant) -> Result<bool>;
    /// Returns once the transaction is on disk.
    fn commit(&self) -> Result<()>;
    /// Ends the transaction, unless an error has ended it already.
    fn roll_back(&mut self) -> Result<()>;
    fn open_savepoint(&self) -> Result<()>;
    fn keep_savepoint(&self) -> Result<()>;
    fn undo_savepoint(&self) -> Result<()>;

    /// A number that changes whenever another connection commits, if the back end has one. Asking fixes a snapshot.
    fn data_version(&self) -> Result<Option<i64>> {
        Ok(None)
    }

    /// Lifts the time limits of ordinary calls from the rest of this transaction.
    fn expect_long_work(&self) {}

    /// Called often while the write lock is held, for a back end that takes the lock from a host that falls silent.
    fn keep_alive(&self) -> Result<()> {
        Ok(())
    }

    /// Why the transaction broke off, if that says nothing about the store's content.
    fn outage(&self) -> Option<Error> {
        None
    }
}

pub(crate) trait Entries {
    fn head(&self) -> Result<Head>;
    /// Whether the chain passes through this point.
    fn holds(&self, point: &Head) -> Result<bool>;
    fn insert_entry(&self, entry: StoredEntry) -> Result<()>;
    fn entries_after(&self, seq: u64, limit: u32) -> Result<Vec<Recorded>>;
    fn link(&self, seq: u64) -> Result<Option<Link>>;
    fn erase_summary(&self, seq: u64) -> Result<()>;
}

pub(crate) trait Reads {
    /// None if nothing has been written to the collection yet.
    fn id_of(&mut self, collection: &Collection) -> Result<Option<i64>>;
    /// A record, and the version that created it.
    fn current(&self, collection: i64, key: &str) -> Result<Option<(Row, VersionId)>>;
    /// The rows of a page with their positions, and whether more follow. It ends once it has passed `bytes`.
    fn page(&self, scan: &Scan, paging: &Paging, bytes: usize, visit: &mut dyn FnMut(Row, &[u8])) -> Result<bool>;
    fn count(&self, scan: &Scan) -> Result<u64>;
}

pub(crate) trait Writes {
    fn insert_version(&self, version: StoredVersion) -> Result<()>;
    /// Sets a record's pointer, or removes the record with its asides.
    fn point(&self, collection: i64, key: &str, versions: Option<Pointer>) -> Result<()>;
    /// With no key, it removes the row.
    fn set_index_row(&self, collection: i64, slot: u32, position: &[u8], key: Option<&str>) -> Result<()>;
    /// Puts what redaction left in a version's place, drops its record's asides, and starts a new epoch.
    fn overwrite_version(&self, version: VersionId, salt: &Salt, body: &str) -> Result<()>;
    /// Creates the collection or replaces its definition, and returns its id. Its indexes are left as they were.
    fn save_definition(&mut self, collection: &Collection) -> Result<i64>;
    /// Returns true for the first entry to write to a collection since it was defined.
    fn declare(&self, collection: i64) -> Result<bool>;
    fn empty_indexes(&self, id: i64, collection: &Collection) -> Result<()>;
}

/// Indexing text costs more than all the rest of a small commit. So new records wait in a backlog, behind a mark,
/// until there are enough or someone searches.
pub(crate) trait Text {
    /// Records created by this version or an earlier one are in the text indexes. No others are.
    fn text_mark(&self) -> Result<VersionId>;
    /// Moves the mark to the last version.
    fn advance_text_mark(&self) -> Result<()>;
    fn has_text_backlog(&self, collection: i64) -> Result<bool>;
    fn each_record_created_after(&self, collection: i64, mark: VersionId, visit: VisitRecord) -> Result<()>;
    fn replace_text(&self, collection: i64, old: Option<Document>, new: Option<Document>) -> Result<()>;
    /// Ranks by BM25: best first, and newest first among equals. `visit` must fail once it has passed `bytes`.
    fn each_hit(&self, id: i64, terms: &Terms, search: &Search, bytes: usize, visit: VisitHit) -> Result<()>;
    /// The origin of each record that has a term, ascending, and how often it has it.
    fn postings(&self, collection: i64, term: &str) -> Result<Vec<(u64, u32)>>;
}

/// Reading whole tables, for verification, redaction and copying.
pub(crate) trait Scans: History {
    fn collections(&self) -> Result<Vec<(i64, Collection)>>;
    fn collection_names(&self) -> Result<Vec<(i64, String)>>;
    /// Each entry later than `seq`, in order.
    fn each_entry_after(&self, seq: u64, visit: VisitEntry) -> Result<()>;
    /// How many versions are stored under numbers later than `seq`.
    fn count_versions_after(&self, seq: u64) -> Result<u64>;
    fn each_version(&self, visit: VisitVersion) -> Result<()>;
    /// Every version, oldest first, of each record that an entry wrote.
    fn each_related_version(&self, seq: u64, visit: VisitVersion) -> Result<()>;
    /// Each record's collection, key and pointer, in the order of the first two.
    fn each_pointer(&self, visit: VisitPointer) -> Result<()>;
    /// A record's current version.
    fn pointer(&self, collection: i64, key: &str) -> Result<Option<VersionId>>;
    fn each_record(&self, collection: i64, visit: VisitRecord) -> Result<()>;
    /// Each row's index, position and key.
    fn each_index_row(&self, collection: i64, visit: &mut dyn FnMut(u32, &[u8], &str)) -> Result<()>;
    /// Each term in a text index, with its record's first version and its place in the text.
    fn each_term(&self, collection: i64, visit: &mut dyn FnMut(&str, VersionId, u32)) -> Result<()>;
    /// What is wrong with the back end's own structures, if anything.
    fn structural_damage(&self) -> Result<Option<String>>;
}

/// The versions in order, read in step with their entries.
pub(crate) trait Versions {
    /// Visits those that are stored under an entry's number, and passes over any before them.
    fn each_of(&mut self, seq: u64, visit: &mut dyn FnMut(StoredVersion)) -> Result<()>;
}

/// `crate::aside` says what these mean.
pub(crate) trait Asides {
    fn epoch(&self) -> Result<Epoch>;
    /// Visits the records that versions later than `after` changed.
    fn each_change(&self, id: i64, after: VersionId, visit: &mut dyn FnMut(&str, Option<Current>)) -> Result<()>;
    fn last_version(&self) -> Result<VersionId>;
    fn aside(&self, id: i64, space: &str, key: &str) -> Result<Option<Vec<u8>>>;
    fn follow_asides(&self, id: i64, space: &str, cursor: u64, visit: &mut dyn FnMut(&str, &[u8])) -> Result<u64>;
    /// Each one's space, key and value.
    fn each_aside(&self, id: i64, visit: VisitAside) -> Result<()>;
    fn put_aside(&self, id: i64, space: &str, key: &str, value: &[u8]) -> Result<()>;
    fn drop_asides(&self, id: i64, prefix: &str, kept: &str) -> Result<()>;
}

/// `crate::recording` says what these mean.
pub(crate) trait Recordings {
    fn insert_recording(&self, recording: &Recording, seq: u64) -> Result<()>;
    /// Deletes the oldest, up to the first that is neither from before `horizon` nor beyond the last `bytes`.
    fn prune_recordings(&self, horizon: i64, bytes: i64) -> Result<()>;
    fn recordings_before(&self, position: i64, limit: u32) -> Result<Vec<Shelved>>;
    /// By name, from `first` up to but not including `end`.
    fn recordings_between(&self, first: &str, end: &str, limit: u32) -> Result<Vec<Shelved>>;
    fn recording_body(&self, position: i64) -> Result<Option<Vec<u8>>>;
    /// Oldest first, with their bodies.
    fn each_recording(&self, visit: &mut dyn FnMut(Shelved) -> Result<()>) -> Result<()>;
    fn erase_recording(&self, position: i64) -> Result<()>;
    fn start_epoch(&self) -> Result<()>;
}
