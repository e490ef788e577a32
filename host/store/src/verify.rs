//! Checks the chain, every record and index against it, and the checkpoint.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, Hash, RandomState};

use serde::{Deserialize, Serialize};

use crate::checkpoint::Seen;
use crate::entry::{Head, hash, salted_hash};
use crate::redact::{self, Redaction};
use crate::sqlite::{Db, StoredEntry, StoredVersion, VersionId};
use crate::{Collection, Entry, Error, Result, Store};

/// The first few tell what happened; one edit can cause thousands.
const MAX_PROBLEMS: usize = 20;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub entries: u64,
    pub records: u64,
    pub redactions: u64,
    /// The hash of the last entry.
    pub head: String,
    /// The entry up to which the checkpoint vouches for the chain.
    pub checkpoint: Option<u64>,
    /// Empty if the store is intact.
    pub problems: Vec<String>,
}

impl Store {
    /// Reads one snapshot, so it is safe while others write.
    pub fn verify(&self) -> Result<Report> {
        // Read first: a checkpoint is never ahead of what was committed when it was written.
        let checkpoint = self.witness.seen(&self.id, &self.connection()?);
        let mut snapshot = self.snapshot()?;
        let mut report = audit(snapshot.db());
        match checkpoint {
            Ok(Seen::This(point)) if snapshot.db().holds(&point)? => report.checkpoint = Some(point.seq),
            Ok(Seen::This(point)) => report.problems.push(format!(
                "the ledger was cut short or rewritten: this host's checkpoint saw an entry {} with the hash {}",
                point.seq, point.hash
            )),
            Ok(Seen::Another(point)) => report.problems.push(format!(
                "this store has taken the place of one that had {} entries; restore a backup of that one, or if you \
                 replaced it yourself, run `witmoot verify --adopt`",
                point.seq
            )),
            Ok(Seen::Nothing) => report.problems.push(
                "this host has no checkpoint for the store, so a cut tail would not show; if you brought the \
                 store here yourself, run `witmoot verify --adopt`"
                    .into(),
            ),
            Err(error) => report.problems.push(format!("the checkpoint cannot be trusted: {error}")),
        }
        Ok(report)
    }

    /// Gives a store that came from elsewhere its first checkpoint here, if it is otherwise intact.
    pub fn adopt(&self, caller: &crate::Author) -> Result<()> {
        let adopted = self.witness.exclusively(|| {
            let mut snapshot = self.snapshot()?;
            let is_new_here = !matches!(self.witness.seen(&self.id, snapshot.db())?, Seen::This(_));
            let adoptable = is_new_here && audit(snapshot.db()).problems.is_empty();
            adoptable.then(|| self.witness.write(&self.id, &snapshot.db().head()?)).transpose()
        })?;
        let draft = || crate::Draft::command(caller.clone(), "adopt", "Took the store on trust, as it stood".into());
        adopted.map_or(Ok(()), |()| self.transact(|transaction| transaction.finish(draft())))
    }
}

/// All that can be checked without a checkpoint. A store that cannot be read through fails.
pub(crate) fn audit(db: &Db) -> Report {
    let mut report = Report::default();
    let checks = |report: &mut Report| {
        let collections = db.collections()?;
        let current = Chain::walk(db, &collections, report)?.conclude(db, report)?;
        check_pointers(db, current, report)?;
        collections.iter().try_for_each(|(id, collection)| check_indexes(db, *id, collection, report))?;
        report.problems.extend(db.structural_damage()?.map(|damage| format!("the database is damaged: {damage}")));
        Ok::<_, Error>(())
    };
    if let Err(error) = checks(&mut report) {
        report.problems.push(error.to_string());
    }
    report
}

/// What a redaction has to know of the chain.
pub(crate) struct Attested(Chain);

impl Attested {
    pub(crate) fn read(db: &Db) -> Result<Self> {
        Chain::walk(db, &db.collections()?, &mut Report::default()).map(Self)
    }

    /// As the ledger last declared them. The stored definition is not on the chain, so it could have been edited.
    pub(crate) fn structural(&self, collection: &Collection) -> &[String] {
        self.0.structural.get(collection.name()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn is_redacted(&self, seq: u64) -> bool {
        self.0.redacted_entries.contains(&seq) && self.0.erased_summaries.contains(&seq)
    }

    /// Whether these versions, and that entry's summary, are as the ledger says.
    pub(crate) fn holds(&self, seq: u64, mut versions: impl Iterator<Item = VersionId>) -> bool {
        versions.all(|id| self.0.altered.get(&id) == self.0.vouched.get(&id)) && !self.0.edited_summaries.contains(&seq)
    }
}

/// For each record: the version that created it, and its current one.
type Pointers = HashMap<(i64, String), [VersionId; 2]>;

/// What is learnt by reading the ledger from its start.
#[derive(Default)]
struct Chain {
    current: Pointers,
    versions: u64,
    /// Versions that are not as they were written, with their hashes if they are marked as redacted.
    altered: BTreeMap<VersionId, Option<String>>,
    /// The hash that the latest redaction of each version left.
    vouched: BTreeMap<VersionId, Option<String>>,
    edited_summaries: BTreeSet<u64>,
    erased_summaries: BTreeSet<u64>,
    redacted_entries: BTreeSet<u64>,
    structural: HashMap<String, Vec<String>>,
}

impl Report {
    fn fail(&mut self, problem: String) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        }
    }
}

impl Chain {
    fn walk(db: &Db, collections: &[(i64, Collection)], report: &mut Report) -> Result<Self> {
        let names: HashMap<i64, &str> = collections.iter().map(|(id, collection)| (*id, collection.name())).collect();
        let (mut chain, mut head) = (Self::default(), Head::before_the_first());
        db.each_entry(|stored, versions| {
            let seq = stored.seq;
            let entry = serde_json::from_str::<Entry>(stored.body).ok();
            match entry.filter(|entry| entry.seq == seq && hash(stored.body) == stored.hash) {
                None => report.fail(format!("entry {seq} has been edited")),
                Some(entry) => {
                    if seq != head.seq.wrapping_add(1) {
                        report.fail(format!("entry {} is missing", head.seq.wrapping_add(1)));
                    } else if entry.prev != head.hash {
                        report.fail(format!("entry {} is not the one that entry {seq} followed", head.seq));
                    }
                    chain.check_summary(&entry, &stored);
                    chain.check_versions(&entry, &versions, &names, report);
                    chain.note_redaction(&entry, report);
                    let declared = entry.extensions.get(redact::STRUCTURAL).map(HashMap::<_, _>::deserialize);
                    chain.structural.extend(declared.into_iter().flatten().flatten());
                }
            }
            versions.into_iter().for_each(|version| chain.apply(version));
            head = Head { seq, hash: stored.hash.to_owned() };
            report.entries += 1;
        })?;
        report.head = head.hash;
        Ok(chain)
    }

    fn check_summary(&mut self, entry: &Entry, stored: &StoredEntry) {
        match (stored.salt, stored.summary) {
            (Some(salt), Some(summary)) if is_salt(salt) && salted_hash(salt, summary) == entry.summary_hash => false,
            (None, None) => self.erased_summaries.insert(entry.seq),
            _ => self.edited_summaries.insert(entry.seq),
        };
    }

    fn check_versions(
        &mut self,
        entry: &Entry,
        versions: &[StoredVersion],
        names: &HashMap<i64, &str>,
        report: &mut Report,
    ) {
        let agrees = |(position, (change, version)): (usize, (&crate::Change, &StoredVersion))| {
            version.id.position() == position
                && names.get(&version.collection) == Some(&&*change.collection)
                && version.key == change.key
                && version.body.is_none() == change.deleted
                && is_salt(&version.salt)
        };
        if versions.len() != entry.changes.len() || !entry.changes.iter().zip(versions).enumerate().all(agrees) {
            return report.fail(format!("a record of entry {} has been added, removed or moved", entry.seq));
        }
        for (change, version) in entry.changes.iter().zip(versions) {
            let actual = salted_hash(&version.salt, version.body.as_deref().unwrap_or_default());
            if version.redacted || actual != change.hash {
                self.altered.insert(version.id, version.redacted.then_some(actual));
            }
        }
    }

    fn note_redaction(&mut self, entry: &Entry, report: &mut Report) {
        let Some(extension) = entry.extensions.get(redact::EXTENSION) else { return };
        let Ok(Redaction { entry: redacted, versions }) = Redaction::deserialize(extension) else {
            return report.fail(format!("the redaction in entry {} cannot be read", entry.seq));
        };
        self.redacted_entries.insert(redacted);
        self.vouched.extend(versions.into_iter().map(|(seq, at, hash)| (VersionId::new(seq, at), Some(hash))));
        report.redactions += 1;
    }

    fn apply(&mut self, version: StoredVersion) {
        self.versions += 1;
        let record = (version.collection, version.key);
        match version.body {
            Some(_) => self.current.entry(record).or_insert([version.id; 2])[1] = version.id,
            None => drop(self.current.remove(&record)),
        }
    }

    fn conclude(self, db: &Db, report: &mut Report) -> Result<Pointers> {
        let suspects: BTreeSet<_> = self.altered.keys().chain(self.vouched.keys()).collect();
        for id in suspects.into_iter().filter(|id| self.altered.get(id) != self.vouched.get(id)) {
            report.fail(format!("record {} of entry {} has been edited", id.position() + 1, id.seq()));
        }
        for seq in self.erased_summaries.symmetric_difference(&self.redacted_entries).chain(&self.edited_summaries) {
            report.fail(format!("the summary of entry {seq} has been edited"));
        }
        if db.count_versions()? != self.versions {
            report.fail("the store holds records that no entry wrote".into());
        }
        report.records = self.current.len() as u64;
        Ok(self.current)
    }
}

/// With a salt of any other length, the start of a text could be moved into it unnoticed.
fn is_salt(salt: &[u8]) -> bool {
    salt.len() == size_of::<crate::entry::Salt>()
}

fn check_pointers(db: &Db, mut expected: Pointers, report: &mut Report) -> Result<()> {
    db.each_pointer(|record, versions| {
        if expected.remove(&record) != Some(versions) {
            report.fail(format!("the record {:?} is not the version that the ledger last wrote", record.1));
        }
    })?;
    for ((_, key), [_, version]) in expected {
        report.fail(format!("the record {key:?}, which entry {} wrote, is missing", version.seq()));
    }
    Ok(())
}

fn check_indexes(db: &Db, id: i64, collection: &Collection, report: &mut Report) -> Result<()> {
    let (keys, text_mark) = (RandomState::new(), db.text_mark()?);
    let (mut expected, mut found) = (Tally(&keys, 0), Tally(&keys, 0));
    db.each_record(id, |record| {
        let derived = collection.derive(record.key, record.body)?;
        derived.rows.iter().for_each(|(slot, position)| expected.add((slot, position.as_slice(), record.key)));
        let terms = if record.origin <= text_mark { derived.terms() } else { String::new() };
        (0u32..).zip(terms.split_terminator(' ')).for_each(|(at, term)| expected.add((term, record.origin, at)));
        Ok(())
    })?;
    db.each_index_row(id, |slot, position, key| found.add((slot, position, key)))?;
    if collection.has_text() {
        db.each_term(id, |term, origin, at| found.add((term, origin, at)))?;
    }
    if expected.1 != found.1 {
        let name = collection.name();
        report.fail(format!(
            "the indexes of `{name}` do not match its records; `witmoot verify --reindex` rebuilds them"
        ));
    }
    Ok(())
}

/// Compares two sets without holding either. The hash has a fresh secret key, so no edit can be
/// made to cancel out.
struct Tally<'a>(&'a RandomState, u64);

impl Tally<'_> {
    fn add(&mut self, item: impl Hash) {
        self.1 = self.1.wrapping_add(self.0.hash_one(item));
    }
}
