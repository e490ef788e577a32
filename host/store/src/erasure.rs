//! Destroys all the free text of chosen records, and leaves the chain verifiable.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::engine::Db;
use crate::erase::erase_whole;
use crate::recording::Reach;
use crate::redact::{Vouched, parse, tampered, vouch};
use crate::verify::Chain;
use crate::{Collection, Draft, Error, Result, Store};

/// The extension under which an entry vouches for what an erasure left.
pub(crate) const EXTENSION: &str = "erasure";
/// The entry lists every version, and is held in memory whenever it is read.
const MAX_RECORDS: usize = 1_000_000;

#[derive(Deserialize, Serialize)]
pub(crate) struct Erasure {
    /// The entries whose summaries are gone.
    pub(crate) summaries: Vec<u64>,
    pub(crate) versions: Vec<Vouched>,
}

/// Keys, by the name of their collection.
type Wanted<'a> = HashMap<&'a str, HashSet<&'a str>>;

impl Store {
    /// Erases every version of these records, and the summaries of the entries that wrote them.
    /// `draft` becomes the entry that says so, unless nothing was left to erase. If any of the
    /// records ever existed, it rewrites the whole database.
    pub fn erase(&self, records: &[(&Collection, &str)], mut draft: Draft) -> Result<()> {
        if records.len() > MAX_RECORDS {
            let count = records.len();
            return Err(Error::Invalid(format!(
                "one call erases at most {MAX_RECORDS} records, not {count}; split it"
            )));
        }
        let mut wanted = Wanted::new();
        for (collection, key) in records {
            wanted.entry(collection.name()).or_default().insert(key);
        }
        let existed = self.maintain(|db| {
            let Some(erasure) = erase(db, &wanted)? else { return Ok(false) };
            if !erasure.summaries.is_empty() || !erasure.versions.is_empty() {
                draft.extensions.insert(EXTENSION.into(), serde_json::json!(erasure));
                db.append(draft)?;
            }
            Ok(true)
        })?;
        // Also when all was erased already, since an earlier call may have ended before this.
        existed.then(|| self.scrub()).transpose().map(drop).map_err(|error| {
            Error::Fault(format!(
                "the records are erased, but their text may remain in the store's files ({error}); erase them again"
            ))
        })
    }
}

/// None if none of the records ever existed.
fn erase(db: &Db, wanted: &Wanted) -> Result<Option<Erasure>> {
    let collections: BTreeMap<i64, Collection> = db.collections()?.into_iter().collect();
    let chain = Chain::read(db)?;
    let (mut remainders, mut entries, mut touched) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let mut reach = Reach::default();
    db.each_version(&mut |version| {
        let is_wanted = |known: &&Collection| wanted.get(known.name()).is_some_and(|keys| keys.contains(version.key));
        let Some(collection) = collections.get(&version.collection).filter(is_wanted) else { return Ok(()) };
        let seq = version.id.seq();
        // Vouching for a remainder would otherwise launder an edit made to the version before.
        if !chain.holds(version.id) || !chain.holds_summary(seq) {
            return Err(tampered(seq));
        }
        let mut record = parse(version.body, seq)?;
        let had_text = erase_whole(&mut record, chain.structural(collection));
        if had_text || chain.has_summary(seq) {
            reach.add_version(collection, &version, &record)?;
        }
        if had_text {
            remainders.push((version.id, serde_json::Value::from(record).to_string()));
            touched.insert(version.collection);
        }
        entries.insert(seq);
        Ok(())
    })?;
    if entries.is_empty() {
        return Ok(None);
    }
    let summaries: Vec<u64> = entries.into_iter().filter(|seq| chain.has_summary(*seq)).collect();
    summaries.iter().try_for_each(|seq| db.erase_summary(*seq))?;
    if !summaries.is_empty() || !remainders.is_empty() {
        reach.erase(db)?;
    }
    let versions = vouch(db, remainders, touched.iter().map(|id| (*id, &collections[id])))?;
    Ok(Some(Erasure { summaries, versions }))
}
