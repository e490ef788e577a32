//! Which records were written together with others.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{Collection, Result, Snapshot};

impl Snapshot {
    /// The keys in `collection` that were written by an entry which also wrote one of `records`.
    pub fn written_with(&mut self, records: &[(&Collection, &str)], collection: &Collection) -> Result<Vec<String>> {
        let db = self.db();
        let ids: HashMap<String, i64> = db.collection_names()?.into_iter().map(|(id, name)| (name, id)).collect();
        let Some(&own) = ids.get(collection.name()) else { return Ok(Vec::new()) };
        let wanted: HashSet<_> = records.iter().filter_map(|(of, key)| Some((*ids.get(of.name())?, *key))).collect();
        let (mut entries, mut candidates) = (HashSet::new(), Vec::new());
        db.expect_long_work();
        db.each_version(&mut |version| {
            if version.collection == own {
                candidates.push((version.id.seq(), version.key.to_owned()));
            } else if wanted.contains(&(version.collection, version.key)) {
                entries.insert(version.id.seq());
            }
            Ok(())
        })?;
        let keys: BTreeSet<_> =
            candidates.into_iter().filter(|(seq, _)| entries.contains(seq)).map(|it| it.1).collect();
        Ok(keys.into_iter().collect())
    }
}
