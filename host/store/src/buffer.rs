//! The writes of a group of transactions, held in memory until the commit or a query needs them.
//!
//! Most operations read a few records by key and write a few. Here that costs no SQL, undoing it is
//! free, and a record that is written many times in one group updates its indexes once.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::collection::Derived;
use crate::engine::{Db, Document, StoredVersion, VersionId};
use crate::entry::{Salt, Sealed, salted_hash};
use crate::{Change, Collection, Link, Result, Row};

/// Records stay known from one commit to the next, within these bounds.
const MAX_KNOWN_RECORDS: usize = 256;
const MAX_KNOWN_BODY_BYTES: usize = 4 << 10;
/// New text is indexed after this many entries, or with a commit of this many writes.
const MAX_BACKLOG_ENTRIES: u64 = 64;
const MAX_BACKLOG_WRITES: usize = 256;

#[derive(Default)]
pub(crate) struct Buffer {
    /// Every record that `writes` touches, and some that were read, as they are now.
    known: HashMap<(i64, String), Option<Arc<Current>>>,
    /// Collections whose structural fields are known to be on the ledger.
    declared: Vec<i64>,
    writes: Vec<Write>,
    entries: Vec<Sealed>,
    /// How many of `writes` belong to transactions that have finished.
    finished: usize,
    /// How many the database has. Any beyond `finished` are inside a savepoint there.
    applied: usize,
}

struct Current {
    row: Row,
    /// The version that created the record.
    origin: VersionId,
    derived: OnceLock<Derived>,
}

struct Write {
    collection: Collection,
    record: (i64, String),
    version: VersionId,
    salt: Salt,
    before: Option<Arc<Current>>,
    after: Option<Arc<Current>>,
}

impl Buffer {
    pub(crate) fn get(&mut self, db: &Db, collection: i64, key: &str) -> Result<Option<Row>> {
        Ok(self.current(db, &(collection, key.to_owned()))?.map(|current| current.row.clone()))
    }

    /// Entries that have finished are here until the commit.
    pub(crate) fn link(&self, db: &Db, seq: u64) -> Result<Option<Link>> {
        match self.entries.iter().find(|entry| entry.head.seq == seq) {
            Some(entry) => Link::read(seq, &entry.body, &entry.head.hash).map(Some),
            None => db.link(seq),
        }
    }

    /// Writes a version for the entry `seq`, or with no body a deletion. Returns false if there was
    /// nothing to delete. A body that is refused changes nothing.
    pub(crate) fn write(
        &mut self,
        db: &mut Db,
        collection: &Collection,
        key: &str,
        body: Option<&str>,
        seq: u64,
    ) -> Result<bool> {
        let derived = body.map(|body| collection.derive(key, body)).transpose()?;
        let id = db.id_of(collection)?.map_or_else(|| self.define(db, collection), Ok)?;
        let record = (id, key.to_owned());
        let before = self.current(db, &record)?;
        if body.is_none() && before.is_none() {
            return Ok(false);
        }
        let version = VersionId::new(seq, self.unfinished());
        let after = body.zip(derived).map(|(body, derived)| {
            let row = Row { key: key.to_owned(), body: body.to_owned(), seq, redacted: false };
            let origin = before.as_ref().map_or(version, |before| before.origin);
            Arc::new(Current { row, origin, derived: derived.into() })
        });
        self.known.insert(record.clone(), after.clone());
        self.writes.push(Write {
            collection: collection.clone(),
            record,
            version,
            salt: rand::random(),
            before,
            after,
        });
        Ok(true)
    }

    /// How many writes the open transaction has made.
    pub(crate) fn unfinished(&self) -> usize {
        self.writes.len() - self.finished
    }

    /// Undoes all but the open transaction's first `keep` writes.
    pub(crate) fn undo(&mut self, db: &Db, keep: usize) -> Result<()> {
        if self.applied > self.finished + keep {
            self.withdraw_unfinished(db)?;
        }
        for write in self.writes.drain(self.finished + keep..).rev() {
            self.known.insert(write.record, write.before);
        }
        Ok(())
    }

    /// What the open transaction's entry has to list.
    pub(crate) fn changes(&self) -> Vec<Change> {
        let change = |write: &Write| Change {
            collection: write.collection.name().to_owned(),
            key: write.record.1.clone(),
            hash: salted_hash(&write.salt, write.body().unwrap_or_default()),
            deleted: write.after.is_none(),
        };
        self.writes[self.finished..].iter().map(change).collect()
    }

    /// The structural fields that the open transaction's entry has to declare, by collection.
    pub(crate) fn declarations(&mut self, db: &Db) -> Result<serde_json::Map<String, serde_json::Value>> {
        let mut declarations = serde_json::Map::new();
        for Write { collection, record: (id, _), .. } in &self.writes[self.finished..] {
            if !self.declared.contains(id) {
                self.declared.push(*id);
                declarations
                    .extend(db.declare(*id)?.then(|| (collection.name().into(), collection.structural().into())));
            }
        }
        Ok(declarations)
    }

    pub(crate) fn finish(&mut self, db: &Db, entry: Sealed) -> Result<()> {
        if self.applied > self.finished {
            db.keep_savepoint()?;
        }
        self.finished = self.writes.len();
        self.entries.push(entry);
        Ok(())
    }

    /// Brings the database up to date, so that it can answer a query.
    pub(crate) fn apply(&mut self, db: &Db) -> Result<()> {
        self.apply_up_to(db, self.finished)?;
        if self.applied == self.finished && self.unfinished() > 0 {
            db.open_savepoint()?;
        }
        self.apply_up_to(db, self.writes.len())
    }

    /// Creates a collection, or rebuilds its indexes. That stays even if the open transaction is undone.
    pub(crate) fn define(&mut self, db: &mut Db, collection: &Collection) -> Result<i64> {
        if self.applied > self.finished {
            self.withdraw_unfinished(db)?;
        }
        self.apply_up_to(db, self.finished)?;
        // What is known was derived under the old definition.
        self.known =
            self.writes[self.finished..].iter().map(|write| (write.record.clone(), write.after.clone())).collect();
        self.declared.clear();
        db.define(collection)
    }

    /// Commits the finished transactions, and undoes the open one. What `riders` writes goes with them.
    pub(crate) fn commit(&mut self, db: &Db, riders: impl FnOnce(&Db) -> Result<()>) -> Result<()> {
        self.undo(db, 0)?;
        self.apply_up_to(db, self.finished)?;
        self.entries.iter().try_for_each(|entry| db.insert_entry(entry.stored()))?;
        let (last, mark) = (self.writes.last().map_or(0, |write| write.version.seq()), db.text_mark()?);
        if self.writes.len() >= MAX_BACKLOG_WRITES || last.saturating_sub(mark.seq()) >= MAX_BACKLOG_ENTRIES {
            db.index_text_backlog()?;
        }
        riders(db)?;
        db.commit()?;
        let (known, declared) = (std::mem::take(&mut self.known), std::mem::take(&mut self.declared));
        let worth_keeping = known.len() < MAX_KNOWN_RECORDS
            && self.writes.iter().all(|write| is_small(&write.after) && is_small(&write.before));
        *self = Self { known: if worth_keeping { known } else { HashMap::new() }, declared, ..Self::default() };
        Ok(())
    }

    fn current(&mut self, db: &Db, record: &(i64, String)) -> Result<Option<Arc<Current>>> {
        if let Some(known) = self.known.get(record) {
            return Ok(known.clone());
        }
        let found = db.current(record.0, &record.1)?;
        let found = found.map(|(row, origin)| Arc::new(Current { row, origin, derived: OnceLock::new() }));
        if self.known.len() < MAX_KNOWN_RECORDS && record.1.len() <= MAX_KNOWN_BODY_BYTES && is_small(&found) {
            self.known.insert(record.clone(), found.clone());
        }
        Ok(found)
    }

    fn withdraw_unfinished(&mut self, db: &Db) -> Result<()> {
        self.applied = self.finished;
        db.undo_savepoint()
    }

    fn apply_up_to(&mut self, db: &Db, end: usize) -> Result<()> {
        let Some(writes) = self.writes.get(self.applied..end).filter(|writes| !writes.is_empty()) else {
            return Ok(());
        };
        let text_mark = db.text_mark()?;
        // Each record's first and last write, in the order of the first.
        let (mut spans, mut places) = (Vec::new(), HashMap::new());
        for write in writes {
            let Write { version: id, record: (collection, key), salt, .. } = write;
            db.insert_version(StoredVersion {
                id: *id,
                collection: *collection,
                key,
                redacted: false,
                salt,
                body: write.body(),
            })?;
            let place = *places.entry(&write.record).or_insert_with(|| {
                spans.push((write, write));
                spans.len() - 1
            });
            spans[place].1 = write;
        }
        for (first, last) in spans {
            let (id, key) = (last.record.0, &last.record.1);
            // Deleted and made again, it is another record, and keeps nothing that lay beside the first.
            if first.before.as_ref().zip(last.after.as_ref()).is_some_and(|(old, new)| old.origin != new.origin) {
                db.point(id, key, None)?;
            }
            db.point(id, key, last.after.as_ref().map(|after| [after.origin, last.version]))?;
            db.update_indexes(id, key, text_mark, last.indexed(&first.before)?, last.indexed(&last.after)?)?;
        }
        self.applied = end;
        Ok(())
    }
}

impl Write {
    fn body(&self) -> Option<&str> {
        self.after.as_ref().map(|after| &*after.row.body)
    }

    /// What one state of this write's record puts in the indexes, and under which version.
    fn indexed<'a>(&self, state: &'a Option<Arc<Current>>) -> Result<Option<Document<'a>>> {
        let Some(current) = state else { return Ok(None) };
        if current.derived.get().is_none() {
            let derived = self.collection.derive_stored(&current.row.key, &current.row.body)?;
            current.derived.get_or_init(|| derived);
        }
        Ok(current.derived.get().map(|derived| (current.origin, derived)))
    }
}

fn is_small(state: &Option<Arc<Current>>) -> bool {
    state.as_ref().is_none_or(|current| current.row.body.len() <= MAX_KNOWN_BODY_BYTES)
}
