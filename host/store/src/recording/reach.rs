//! Which recordings a redaction or an erasure takes with it.
//!
//! A script can turn what it read into anything, so looking for the text is not enough: every recording goes whose run
//! could have read it. Looking for the text then finds those that were given it in some other way.

use std::collections::{BTreeSet, HashSet};

use aho_corasick::AhoCorasick;
use serde_json::Value;

use super::Shelved;
use crate::engine::{Db, StoredVersion};
use crate::erase::{DISTINCTIVE_CHARS, Record};
use crate::redact::parse;
use crate::{Collection, Recorded, Result};

/// The start of a phrase is enough to know it by.
const MAX_PHRASE_CHARS: usize = 40;
/// With more than this to look for, all recordings go.
const MAX_PHRASES: usize = 50_000;

#[derive(Default)]
pub(crate) struct Reach {
    /// The first entry that held any of the text.
    since: Option<u64>,
    plugins: BTreeSet<String>,
    run: Option<String>,
    phrases: HashSet<String>,
}

impl Reach {
    /// An entry that loses its summary.
    pub(crate) fn add_entry(&mut self, Recorded { entry, summary, .. }: &Recorded) {
        self.run.clone_from(&entry.run);
        entry.changes.iter().for_each(|change| self.add_collection(&change.collection, entry.seq));
        summary.iter().for_each(|summary| self.add_text(summary));
    }

    /// A version of which only `remainder` will be left.
    pub(crate) fn add_version(&mut self, of: &Collection, version: &StoredVersion, remainder: &Record) -> Result<()> {
        let seq = version.id.seq();
        self.add_collection(of.name(), seq);
        let (mut gone, mut kept) = (BTreeSet::new(), BTreeSet::new());
        let whole = parse(version.body, seq)?;
        whole.values().for_each(|value| strings(value, &mut gone));
        remainder.values().for_each(|value| strings(value, &mut kept));
        gone.difference(&kept).for_each(|text| self.add_text(text));
        Ok(())
    }

    /// Also starts a new epoch, which voids the recordings of the runs that are under way.
    pub(crate) fn erase(&self, db: &Db) -> Result<()> {
        let finder = (self.phrases.len() <= MAX_PHRASES)
            .then(|| AhoCorasick::builder().ascii_case_insensitive(true).build(&self.phrases).ok())
            .flatten();
        erase_if(db, |Shelved { seq, recording, .. }| {
            let could_read = self.since.is_some_and(|since| *seq >= since)
                && recording.plugins.split(' ').any(|plugin| self.plugins.contains(plugin));
            could_read
                || self.run.as_ref().is_some_and(|run| recording.name.starts_with(run))
                || finder.as_ref().is_none_or(|finder| recording.body.iter().any(|body| finder.is_match(body)))
        })?;
        db.start_epoch()
    }

    fn add_collection(&mut self, name: &str, seq: u64) {
        self.since = Some(self.since.map_or(seq, |since| since.min(seq)));
        self.plugins.extend(name.split('/').next().map(str::to_owned));
    }

    /// Split wherever source code or JSON might have an escape.
    fn add_text(&mut self, text: &str) {
        let phrases = text.split(|c: char| c.is_control() || "\"'`\\".contains(c)).map(str::trim);
        let phrases = phrases.filter(|phrase| phrase.chars().count() >= DISTINCTIVE_CHARS);
        for phrase in phrases {
            if self.phrases.len() <= MAX_PHRASES {
                self.phrases.insert(phrase.chars().take(MAX_PHRASE_CHARS).collect());
            }
        }
    }
}

/// Returns how many there were.
pub(super) fn erase_if(db: &Db, is_doomed: impl Fn(&Shelved) -> bool) -> Result<usize> {
    let mut doomed = Vec::new();
    db.each_recording(&mut |shelved| {
        doomed.extend((!shelved.is_erased && is_doomed(&shelved)).then_some(shelved.position));
        Ok(())
    })?;
    doomed.iter().try_for_each(|position| db.erase_recording(*position)).map(|()| doomed.len())
}

fn strings<'a>(value: &'a Value, found: &mut BTreeSet<&'a str>) {
    match value {
        Value::String(text) => drop(found.insert(text)),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, found)),
        _ => {}
    }
}
