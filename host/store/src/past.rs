//! A store as it stood at one entry. It is a throwaway copy, into which each collection is brought when first needed.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::engine::{Db, StoredEntry, Transactions, VersionId, Writes};
use crate::entry::damaged;
use crate::store::PATIENCE;
use crate::{Collection, Error, Head, Link, Result, Scratch, Snapshot, Store, Witness};

pub struct Past {
    /// None if there is no store, and so nothing to recall.
    source: Option<Arc<Store>>,
    end: Head,
    copy: Arc<Store>,
    recalled: Mutex<HashSet<String>>,
    scratch: Scratch,
}

impl Past {
    /// Just after the entry `seq`, or with 0, before the first. The copy is made under `folder`.
    pub fn at(source: Option<Arc<Store>>, seq: u64, folder: &Path) -> Result<Self> {
        let mut snapshot = snapshot_of(source.as_deref())?;
        let end = match snapshot.last_seq()? {
            _ if seq == 0 => Head::before_the_first(),
            last if seq <= last => Head { seq, hash: snapshot.link(seq)?.ok_or_else(|| damaged(seq))?.hash },
            last => return Err(Error::Invalid(format!("there is no entry {seq}; the ledger ends at entry {last}"))),
        };
        let scratch = Scratch::under(folder)?;
        let witness = Witness::new(scratch.path().join("key"), scratch.path().join("checkpoints"));
        let copy = Arc::new(Store::open(&scratch.path().join("store"), witness)?);
        if seq > 0 {
            // So that a migration's versions are numbered after those that are recalled.
            let last = StoredEntry { seq, body: "{}", hash: &end.hash, summary: None, salt: None };
            copy.maintain(|db| db.insert_entry(last))?;
        }
        Ok(Self { source, end, copy, recalled: Mutex::default(), scratch })
    }

    /// Just after the last entry that was made by then.
    pub fn at_time(source: Option<Arc<Store>>, time: Timestamp, folder: &Path) -> Result<Self> {
        let mut snapshot = snapshot_of(source.as_deref())?;
        let (mut early, mut late) = (0, snapshot.last_seq()? + 1);
        while late - early > 1 {
            let middle = early.midpoint(late);
            if time_of(middle, snapshot.link(middle)?)? <= time { early = middle } else { late = middle }
        }
        Self::at(source, early, folder)
    }

    pub fn seq(&self) -> u64 {
        self.end.seq
    }

    /// When its last entry was made.
    pub fn time(&self) -> Result<Timestamp> {
        time_of(self.end.seq, self.link(self.end.seq)?)
    }

    pub fn link(&self, seq: u64) -> Result<Option<Link>> {
        if seq > self.end.seq { Ok(None) } else { snapshot_of(self.source.as_deref())?.link(seq) }
    }

    /// It has only the collections that have been recalled, and a stub for a ledger. It may be written to, as by a migration.
    pub fn store(&self) -> &Arc<Store> {
        &self.copy
    }

    /// Brings a collection into the copy, once, indexed as `collection` says and with the asides of the spaces that
    /// start with `spaces`. The calling thread must have no transaction open on the copy.
    pub fn recall(&self, collection: &Collection, spaces: &str) -> Result<()> {
        let mut recalled = self.recalled.lock();
        if recalled.contains(collection.name()) {
            return Ok(());
        }
        let mut snapshot = snapshot_of(self.source.as_deref())?;
        let from = snapshot.db();
        from.expect_long_work();
        if !from.holds(&self.end)? {
            return Err(Error::Fault(format!("the store was restored, and entry {} is another now", self.end.seq)));
        }
        let theirs = from.collection_names()?.into_iter().find(|(_, name)| name == collection.name());
        if let Some((theirs, _)) = theirs {
            self.fill(collection, from, theirs, spaces).map_err(|error| match error {
                Error::Fault(why) => {
                    Error::Fault(format!("{why} (while copying to {})", self.scratch.path().display()))
                }
                other => other,
            })?;
        }
        recalled.insert(collection.name().to_owned());
        Ok(())
    }

    /// Deletes the copy now, although threads that are ending may still hold it.
    pub fn discard(&self) {
        self.copy.flush();
        if let Err(error) = std::fs::remove_dir_all(self.scratch.path()) {
            tracing::warn!("cannot delete {}: {error}", self.scratch.path().display());
        }
    }

    fn fill(&self, collection: &Collection, from: &Db, theirs: i64, spaces: &str) -> Result<()> {
        let mut copy = self.copy.backend.folder().expect("the copy was opened in a folder").connect()?;
        copy.forgo_durability()?;
        copy.begin_writing(std::time::Instant::now() + PATIENCE)?;
        let id = copy.save_definition(collection)?;
        copy.take_records(id, from, theirs, VersionId::new(self.end.seq + 1, 0))?;
        let copy: &Db = &copy;
        copy.rebuild_indexes(id, collection)?;
        from.each_aside(theirs, &mut |space, key, value| match space.starts_with(spaces) {
            true => copy.put_aside(id, space, key, value),
            false => Ok(()),
        })?;
        copy.commit()
    }
}

fn snapshot_of(store: Option<&Store>) -> Result<Snapshot> {
    store.map_or_else(Snapshot::empty, Store::snapshot)
}

fn time_of(seq: u64, link: Option<Link>) -> Result<Timestamp> {
    link.and_then(|link| link.time.parse().ok()).ok_or_else(|| damaged(seq))
}
