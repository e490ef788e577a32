//! Copying a store, row for row, between any two back ends.

use std::collections::HashMap;

use crate::engine::{Db, StoredVersion};
use crate::error::damaged_row;
use crate::keys::copy_keys;
use crate::{Error, Location, Report, Result, Store, Witness};

impl Store {
    /// Copies one snapshot, if it verifies, to a place that has no entries. Returns the copy's own verification.
    ///
    /// `prepare` runs once nothing speaks against the copy, and before it shows.
    pub fn copy_to(&self, to: &Location, witness: &Witness, prepare: impl FnOnce() -> Result<()>) -> Result<Report> {
        let occupied = |entries| {
            Error::Invalid(format!("{to} already has such a store, with {entries} entries, and it is not overwritten"))
        };
        // Asked early too, so that a refusal does not have to wait for the verification.
        if let Some(entries @ 1..) =
            to.has_store()?.then(|| Store::open_at(to, witness)?.head()).transpose()?.map(|head| head.seq)
        {
            return Err(occupied(entries));
        }
        let (mut snapshot, original) = self.verified_snapshot()?;
        if let Some(problem) = original.problems.first() {
            return Err(Error::Invalid(format!("the store does not verify, so nothing was copied: {problem}")));
        }
        let copy = Store::open_at(to, witness)?;
        prepare()?;
        copy_keys(&self.witness, &copy.witness)?;
        copy.witness.exclusively(|| {
            let head = copy.maintain(|db| match db.head()?.seq {
                0 => transfer(snapshot.db(), db).and_then(|()| db.head()),
                entries => Err(occupied(entries)),
            })?;
            copy.witness.write(&copy.id, &head)
        })?;
        drop(snapshot);
        let report = copy.verify()?;
        let end = copy.snapshot()?.link(original.entries)?;
        let is_whole = original.entries == 0 || end.is_some_and(|end| end.hash == original.head);
        match report.problems.first() {
            Some(problem) => Err(Error::Fault(format!("the copy does not verify: {problem}"))),
            None if is_whole => Ok(report),
            None => Err(Error::Fault("the copy's chain does not end as the original's does".into())),
        }
    }
}

/// Writes all that `from` holds into a store that has no entries. Indexes are made anew.
pub(crate) fn transfer(from: &Db, to: &mut Db) -> Result<()> {
    from.expect_long_work();
    let collections = from.collections()?;
    let ids = collections.iter().map(|(id, collection)| Ok((*id, to.save_definition(collection)?)));
    let ids = ids.collect::<Result<HashMap<i64, i64>>>()?;
    let new = |id| ids.get(&id).copied().ok_or_else(|| damaged_row("it names no collection"));

    from.each_entry_after(0, &mut |entry, _| to.insert_entry(entry))?;
    from.each_version(&mut |version| {
        to.insert_version(StoredVersion { collection: new(version.collection)?, ..version })
    })?;
    from.each_pointer(&mut |collection, key, versions| to.point(new(collection)?, key, Some(versions)))?;
    for (old, id) in &ids {
        from.each_aside(*old, &mut |space, key, value| to.put_aside(*id, space, key, value))?;
    }
    from.each_recording(&mut |shelved| to.insert_recording(&shelved.recording, shelved.seq))?;
    to.advance_text_mark()?;
    collections.iter().try_for_each(|(id, collection)| to.rebuild_indexes(ids[id], collection))
}
