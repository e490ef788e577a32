//! Destroys the free text that an entry brought, and leaves the chain verifiable.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::erase::{Brought, Record};
use crate::sqlite::{Db, FILE_NAME};
use crate::verify::Attested;
use crate::{Author, Collection, Draft, Error, Result, Store};

/// The extension under which an entry vouches for what a redaction left.
pub(crate) const EXTENSION: &str = "redaction";
/// The one under which the first entry to write under a definition declares its structural fields.
pub(crate) const STRUCTURAL: &str = "structural";

#[derive(Deserialize, Serialize)]
pub(crate) struct Redaction {
    /// The entry whose summary is gone.
    pub(crate) entry: u64,
    /// Each altered version: its entry, its place among that entry's changes, and its new hash.
    pub(crate) versions: Vec<(u64, usize, String)>,
}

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
            let chain = Attested::read(db)?;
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
        if let Err(error) = self.witness.advance(&self.id, &mut self.connection()?) {
            tracing::warn!("the checkpoint stays where it was: {error}");
        }
        Db::connect(&self.dir.join(FILE_NAME)).and_then(|db| db.scrub()).map_err(|error| {
            Error::Fault(format!(
                "entry {seq} is redacted, but its text may remain in the store's files ({error}); redact it again"
            ))
        })?;
        Ok(redacted)
    }
}

fn erase(db: &Db, chain: &Attested, seq: u64) -> Result<Vec<(u64, usize, String)>> {
    let collections: HashMap<i64, Collection> = db.collections()?.into_iter().collect();
    let collection_of = |id| collections.get(&id).ok_or_else(|| damaged(seq));
    let parse = |body: Option<&str>| body.map_or(Ok(Record::new()), serde_json::from_str).map_err(|_| damaged(seq));

    let mut brought = HashMap::<(i64, String), (Option<String>, Brought)>::new();
    db.each_related_version(seq, |version| {
        let (before, brought) = brought.entry((version.collection, version.key)).or_default();
        if version.id.seq() == seq {
            let structural = chain.structural(collection_of(version.collection)?);
            brought.add(&parse(before.as_deref())?, &parse(version.body.as_deref())?, structural);
        }
        *before = version.body;
        Ok(())
    })?;

    let (mut remainders, mut touched) = (Vec::new(), BTreeSet::new());
    db.each_related_version(seq, |version| {
        let mut record = parse(version.body.as_deref())?;
        let (_, brought) = &brought[&(version.collection, version.key)];
        if brought.erase_from(&mut record, chain.structural(collection_of(version.collection)?)) {
            remainders.push((version.id, serde_json::Value::from(record).to_string()));
            touched.insert(version.collection);
        }
        Ok(())
    })?;

    // Vouching for a remainder would otherwise launder an edit made to the version before.
    if !chain.holds(seq, remainders.iter().map(|(id, _)| *id)) {
        return Err(Error::Invalid(format!("what entry {seq} wrote has been tampered with; run `witmoot verify`")));
    }
    db.erase_summary(seq)?;
    let vouch = |(id, body): (crate::sqlite::VersionId, String)| {
        Ok((id.seq(), id.position(), db.overwrite_version(id, &body)?))
    };
    let versions = remainders.into_iter().map(vouch).collect::<Result<_>>()?;
    // A text index keeps deleted terms until its segments merge, so it is made anew.
    touched.into_iter().try_for_each(|id| db.rebuild_indexes(id, collection_of(id)?))?;
    Ok(versions)
}

fn damaged(seq: u64) -> Error {
    Error::Fault(format!("a record of entry {seq} is damaged; `witmoot verify` tells more"))
}
