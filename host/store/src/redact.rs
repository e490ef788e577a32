//! Destroys the free text that an entry brought, and leaves the chain verifiable.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::engine::{Db, VersionId};
use crate::entry::{Salt, salted_hash};
use crate::erase::{Brought, Record};
use crate::recording::Reach;
use crate::verify::Chain;
use crate::{Author, Collection, Draft, Error, Result, Store};

/// The extension under which an entry vouches for what a redaction left.
pub(crate) const EXTENSION: &str = "redaction";
/// The one under which the first entry to write under a definition declares its structural fields.
pub(crate) const STRUCTURAL: &str = "structural";

#[derive(Deserialize, Serialize)]
pub(crate) struct Redaction {
    /// The entry whose summary is gone.
    pub(crate) entry: u64,
    pub(crate) versions: Vec<Vouched>,
}

/// An altered version: its entry, its place among that entry's changes, and its new hash.
pub(crate) type Vouched = (u64, usize, String);

#[derive(Debug)]
pub struct Redacted {
    /// The entry that records the redaction.
    pub seq: u64,
    pub versions: usize,
}

impl Store {
    /// None if the entry was redacted already. Either way it rewrites the whole database.
    pub fn redact(&self, seq: u64, caller: &Author, reason: Option<&str>) -> Result<Option<Redacted>> {
        let redacted = self.maintain(|db| {
            let chain = Chain::read(db)?;
            let versions = match db.head()?.seq {
                _ if chain.is_redacted(seq) => return Ok(None),
                last if (1..=last).contains(&seq) => erase(db, &chain, seq)?,
                last => {
                    return Err(Error::Invalid(format!("there is no entry {seq}; the ledger ends at entry {last}")));
                }
            };
            let (count, reason) = (versions.len(), reason.map(|reason| format!(": {reason}")).unwrap_or_default());
            let mut draft = Draft::command(caller.clone(), "redact", format!("Redacted entry {seq}{reason}"));
            draft.extensions.insert(EXTENSION.into(), serde_json::json!(Redaction { entry: seq, versions }));
            Ok(Some(Redacted { seq: db.append(draft)?.seq, versions: count }))
        })?;
        self.scrub().map_err(|error| {
            Error::Fault(format!(
                "entry {seq} is redacted, but its text may remain in the store's files ({error}); redact it again"
            ))
        })?;
        Ok(redacted)
    }

    /// After text has been erased: moves the checkpoint, and clears the files of what was there.
    /// A server's files are its own to clear.
    pub(crate) fn scrub(&self) -> Result<()> {
        if let Err(error) = self.witness.advance(&self.id, &mut *self.connection()?) {
            tracing::warn!("the checkpoint stays where it was: {error}");
        }
        self.backend.folder().map_or(Ok(()), |folder| folder.connect()?.scrub())
    }
}

fn erase(db: &Db, chain: &Chain, seq: u64) -> Result<Vec<Vouched>> {
    let collections: HashMap<i64, Collection> = db.collections()?.into_iter().collect();
    let structural = |id| collections.get(&id).map(|known| chain.structural(known)).ok_or_else(|| damaged(seq));

    let mut brought = HashMap::<(i64, String), (Option<String>, Brought)>::new();
    db.each_related_version(seq, &mut |version| {
        let (before, brought) = brought.entry((version.collection, version.key.to_owned())).or_default();
        if version.id.seq() == seq {
            brought.add(&parse(before.as_deref(), seq)?, &parse(version.body, seq)?, structural(version.collection)?);
        }
        *before = version.body.map(str::to_owned);
        Ok(())
    })?;

    let (mut remainders, mut touched, mut reach) = (Vec::new(), BTreeSet::new(), Reach::default());
    db.entries_after(seq - 1, 1)?.iter().for_each(|entry| reach.add_entry(entry));
    db.each_related_version(seq, &mut |version| {
        let mut record = parse(version.body, seq)?;
        let (_, brought) = &brought[&(version.collection, version.key.to_owned())];
        if brought.erase_from(&mut record, structural(version.collection)?) {
            reach.add_version(&collections[&version.collection], &version, &record)?;
            remainders.push((version.id, serde_json::Value::from(record).to_string()));
            touched.insert(version.collection);
        }
        Ok(())
    })?;

    // Vouching for a remainder would otherwise launder an edit made to the version before.
    if !chain.holds_summary(seq) || !remainders.iter().all(|(id, _)| chain.holds(*id)) {
        return Err(tampered(seq));
    }
    db.erase_summary(seq)?;
    reach.erase(db)?;
    vouch(db, remainders, touched.iter().map(|id| (*id, &collections[id])))
}

/// Puts what is left of each version in its place. `touched` are their collections.
pub(crate) fn vouch<'a>(
    db: &Db,
    remainders: Vec<(VersionId, String)>,
    mut touched: impl Iterator<Item = (i64, &'a Collection)>,
) -> Result<Vec<Vouched>> {
    let overwrite = |(id, body): (VersionId, String)| {
        let salt: Salt = rand::random();
        db.overwrite_version(id, &salt, &body).map(|()| (id.seq(), id.position(), salted_hash(&salt, &body)))
    };
    let versions = remainders.into_iter().map(overwrite).collect::<Result<_>>()?;
    // A text index keeps deleted terms until its segments merge, so it is made anew.
    touched.try_for_each(|(id, collection)| db.rebuild_indexes(id, collection))?;
    Ok(versions)
}

/// A deletion counts as a record with no fields.
pub(crate) fn parse(body: Option<&str>, seq: u64) -> Result<Record> {
    body.map_or(Ok(Record::new()), serde_json::from_str).map_err(|_| damaged(seq))
}

pub(crate) fn tampered(seq: u64) -> Error {
    Error::Invalid(format!("what entry {seq} wrote has been tampered with; run `witmoot verify`"))
}

fn damaged(seq: u64) -> Error {
    Error::Fault(format!("a record of entry {seq} is damaged; `witmoot verify` tells more"))
}
