//! Reads the ledger in order, and checks each entry and the record versions under it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Report;
use super::attestation::Attestation;
use crate::engine::{Db, StoredEntry, StoredVersion, VersionId, Versions};
use crate::entry::{Head, Salt, has_hash, salted_hash};
use crate::erasure::{self, Erasure};
use crate::redact::{self, Redaction};
use crate::{Collection, Result};

/// What is learnt by reading the ledger.
#[derive(Default)]
pub(crate) struct Chain {
    collections: BTreeMap<i64, Written>,
    versions: u64,
    /// Versions that are not as they were written, with their hashes if they are marked as redacted.
    altered: BTreeMap<VersionId, Option<String>>,
    /// The hash that the latest redaction or erasure of each version left.
    vouched: BTreeMap<VersionId, Option<String>>,
    /// Entries whose versions are not those that they list.
    unlisted: BTreeSet<u64>,
    edited_summaries: BTreeSet<u64>,
    missing_summaries: BTreeSet<u64>,
    /// Those that a redaction or an erasure says are gone.
    erased_summaries: BTreeSet<u64>,
    redacted_entries: BTreeSet<u64>,
    structural: HashMap<String, Vec<String>>,
}

/// The records of one collection that the entries wrote.
#[derive(Default)]
struct Written {
    /// None if the store has no such collection.
    name: Option<String>,
    /// The version that created each, and its current one. None once it is deleted.
    records: BTreeMap<Box<str>, Option<[VersionId; 2]>>,
}

/// A record's collection and key, the version that created it, and its current one.
type Pointer<'a> = ((i64, &'a str), [VersionId; 2]);

impl Chain {
    /// Reads the entries that follow `head`.
    pub(crate) fn walk(db: &Db, mut head: Head, report: &mut Report) -> Result<Self> {
        let named = |(id, name)| (id, Written { name: Some(name), ..Written::default() });
        let collections = db.collection_names()?.into_iter().map(named).collect();
        let mut chain = Self { collections, ..Self::default() };
        db.each_entry_after(head.seq, &mut |stored, versions| {
            let seq = stored.seq;
            let entry = serde_json::from_str::<Attestation>(stored.body).ok();
            let entry = entry.filter(|entry| entry.seq == seq && has_hash(&[], stored.body.as_bytes(), stored.hash));
            let expected = head.seq.wrapping_add(1);
            match &entry {
                None => report.fail_at(seq, format!("entry {seq} has been edited")),
                Some(_) if seq != expected => report.fail_at(expected, format!("entry {expected} is missing")),
                Some(entry) if entry.prev.as_bytes() != head.hash.as_bytes() => {
                    report.fail_at(head.seq, format!("entry {} is not the one that entry {seq} followed", head.seq));
                }
                Some(_) => {}
            }
            if let Some(entry) = &entry {
                chain.check_summary(entry, &stored);
                chain.note_extensions(seq, &entry.extensions, report);
            }
            if !chain.follow(seq, entry.as_ref(), versions)? {
                report.fail_at(seq, format!("a record of entry {seq} has been added, removed or moved"));
            }
            head.seq = seq;
            stored.hash.clone_into(&mut head.hash);
            report.entries += 1;
            Ok(())
        })?;
        report.head = head.hash;
        Ok(chain)
    }

    /// What a redaction or an erasure has to know of the chain.
    pub(crate) fn read(db: &Db) -> Result<Self> {
        Self::walk(db, Head::before_the_first(), &mut Report::default())
    }

    /// As the ledger last declared them. The stored definition is not on the chain, so it could have been edited.
    pub(crate) fn structural(&self, collection: &Collection) -> &[String] {
        self.structural.get(collection.name()).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn is_redacted(&self, seq: u64) -> bool {
        self.redacted_entries.contains(&seq) && !self.has_summary(seq)
    }

    pub(crate) fn has_summary(&self, seq: u64) -> bool {
        !self.missing_summaries.contains(&seq)
    }

    pub(crate) fn holds_summary(&self, seq: u64) -> bool {
        !self.edited_summaries.contains(&seq)
    }

    /// Whether a version is as the ledger says.
    pub(crate) fn holds(&self, id: VersionId) -> bool {
        self.altered.get(&id) == self.vouched.get(&id) && !self.unlisted.contains(&id.seq())
    }

    fn check_summary(&mut self, entry: &Attestation, stored: &StoredEntry) {
        match (stored.salt, stored.summary) {
            (Some(salt), Some(summary)) if is_salt(salt) && has_hash(salt, summary.as_bytes(), &entry.summary_hash) => {
                false
            }
            (None, None) => self.missing_summaries.insert(entry.seq),
            _ => self.edited_summaries.insert(entry.seq),
        };
    }

    /// Takes in an entry's versions. Returns whether they are those that it lists, if it can be read.
    fn follow(&mut self, seq: u64, entry: Option<&Attestation>, versions: &mut dyn Versions) -> Result<bool> {
        let (changes, mut count, mut agrees) = (entry.map_or(&[][..], |entry| &entry.changes), 0, true);
        versions.each_of(seq, &mut |version| {
            let written = self.collections.entry(version.collection).or_default();
            written.apply(&version);
            let listed = changes.get(count).filter(|change| {
                version.id.position() == count
                    && written.name.as_deref() == Some(&*change.collection)
                    && version.key == change.key
                    && version.body.is_none() == change.deleted
                    && is_salt(version.salt)
            });
            let body = version.body.unwrap_or_default();
            match listed {
                None => agrees = false,
                Some(change) if !version.redacted && has_hash(version.salt, body.as_bytes(), &change.hash) => {}
                Some(_) => {
                    self.altered.insert(version.id, version.redacted.then(|| salted_hash(version.salt, body)));
                }
            }
            count += 1;
        })?;
        self.versions += count as u64;
        let agrees = agrees && count == changes.len();
        if !agrees {
            self.unlisted.insert(seq);
        }
        Ok(agrees || entry.is_none())
    }

    fn note_extensions(&mut self, seq: u64, extensions: &Map<String, Value>, report: &mut Report) {
        let declared = extensions.get(redact::STRUCTURAL).map(HashMap::<_, _>::deserialize);
        self.structural.extend(declared.into_iter().flatten().flatten());
        let redaction = extensions.get(redact::EXTENSION).map(|redaction| {
            let Redaction { entry, versions } = Redaction::deserialize(redaction)?;
            self.redacted_entries.insert(entry);
            Ok(Erasure { summaries: vec![entry], versions })
        });
        for erasure in redaction.into_iter().chain(extensions.get(erasure::EXTENSION).map(Erasure::deserialize)) {
            let Ok(Erasure { summaries, versions }) = erasure else {
                return report.fail_at(seq, format!("the redaction in entry {seq} cannot be read"));
            };
            self.erased_summaries.extend(summaries);
            self.vouched.extend(versions.into_iter().map(|(seq, at, hash)| (VersionId::new(seq, at), Some(hash))));
            report.redactions += 1;
        }
    }

    /// After a walk from the start: checks what only the whole ledger can tell.
    pub(super) fn conclude(self, db: &Db, report: &mut Report) -> Result<()> {
        let suspects: BTreeSet<_> = self.altered.keys().chain(self.vouched.keys()).collect();
        for id in suspects.into_iter().filter(|id| self.altered.get(id) != self.vouched.get(id)) {
            report.fail_at(id.seq(), format!("record {} of entry {} has been edited", id.position() + 1, id.seq()));
        }
        for seq in self.missing_summaries.symmetric_difference(&self.erased_summaries).chain(&self.edited_summaries) {
            report.fail_at(*seq, format!("the summary of entry {seq} has been edited"));
        }
        if db.count_versions_after(0)? != self.versions {
            report.fail("the store holds records that no entry wrote".into());
        }
        report.records = self.live_records().count() as u64;
        self.check_pointers(db, report)
    }

    /// Both sides are in the same order, so they are read in step.
    fn check_pointers(&self, db: &Db, report: &mut Report) -> Result<()> {
        let mut expected = self.live_records().peekable();
        let missing = |report: &mut Report, ((_, key), [_, current]): Pointer| {
            let seq = current.seq();
            report.fail_at(seq, format!("the record {key:?}, which entry {seq} wrote, is missing"));
        };
        db.each_pointer(&mut |collection, key, versions| {
            while let Some(skipped) = expected.next_if(|(record, _)| *record < (collection, key)) {
                missing(report, skipped);
            }
            let problem = || format!("the record {key:?} is not the version that the ledger last wrote");
            match expected.next_if(|(record, _)| *record == (collection, key)) {
                Some((_, written)) if written == versions => {}
                Some((_, [_, current])) => report.fail_at(current.seq(), problem()),
                None => report.fail(problem()),
            }
            Ok(())
        })?;
        expected.for_each(|skipped| missing(report, skipped));
        Ok(())
    }

    /// After a walk from `start`: whether all that it met is as it was written, and is in force.
    /// A redaction makes it false, as that reaches back before `start`.
    pub(super) fn is_plain(&self, db: &Db, start: &Head) -> Result<bool> {
        let summaries = [&self.edited_summaries, &self.missing_summaries, &self.erased_summaries];
        let is_untouched = self.altered.is_empty() && self.vouched.is_empty();
        if !is_untouched || summaries.iter().any(|summaries| !summaries.is_empty()) {
            return Ok(false);
        }
        for (collection, written) in &self.collections {
            for (key, versions) in &written.records {
                if db.pointer(*collection, key)? != versions.map(|[_, current]| current) {
                    return Ok(false);
                }
            }
        }
        Ok(db.count_versions_after(start.seq)? == self.versions)
    }

    fn live_records(&self) -> impl Iterator<Item = Pointer<'_>> {
        self.collections.iter().flat_map(|(collection, written)| {
            written.records.iter().filter_map(|(key, versions)| Some(((*collection, &**key), (*versions)?)))
        })
    }
}

impl Written {
    fn apply(&mut self, version: &StoredVersion) {
        let versions = self.records.entry(version.key.into()).or_default();
        *versions = version.body.map(|_| [versions.map_or(version.id, |[origin, _]| origin), version.id]);
    }
}

/// With a salt of any other length, the start of a text could be moved into it unnoticed.
fn is_salt(salt: &[u8]) -> bool {
    salt.len() == size_of::<Salt>()
}
