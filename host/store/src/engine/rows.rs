//! Rows as every back end keeps them.

use crate::collection::Derived;
use crate::sort_key::Span;

/// An entry's number and a change's place in it, in one integer that sorts as they do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VersionId(pub(crate) i64);

pub(crate) struct StoredEntry<'a> {
    pub(crate) seq: u64,
    pub(crate) body: &'a str,
    pub(crate) hash: &'a str,
    pub(crate) summary: Option<&'a str>,
    pub(crate) salt: Option<&'a [u8]>,
}

pub(crate) struct StoredVersion<'a> {
    pub(crate) id: VersionId,
    pub(crate) collection: i64,
    pub(crate) key: &'a str,
    pub(crate) redacted: bool,
    pub(crate) salt: &'a [u8],
    /// None for a deletion.
    pub(crate) body: Option<&'a str>,
}

pub(crate) struct StoredRecord<'a> {
    pub(crate) key: &'a str,
    pub(crate) origin: VersionId,
    pub(crate) body: &'a str,
}

/// The version that created a record, and what the record puts in the indexes.
pub(crate) type Document<'a> = (VersionId, &'a Derived);

/// A stretch of one index, or with no slot, of the keys.
pub(crate) struct Scan {
    pub(crate) collection: i64,
    pub(crate) slot: Option<u32>,
    pub(crate) span: Span,
}

impl VersionId {
    const POSITION_BITS: u32 = 20;

    pub(crate) fn new(seq: u64, position: usize) -> Self {
        Self((seq as i64) << Self::POSITION_BITS | position as i64)
    }

    /// Of entries and of versions. From the start, rows with numbers below 1 count too.
    pub(crate) fn first_ids_after(seq: u64) -> [i64; 2] {
        if seq == 0 { [i64::MIN; 2] } else { [seq as i64 + 1, Self::new(seq + 1, 0).0] }
    }

    pub(crate) fn seq(self) -> u64 {
        (self.0 >> Self::POSITION_BITS) as u64
    }

    pub(crate) fn position(self) -> usize {
        (self.0 & ((1 << Self::POSITION_BITS) - 1)) as usize
    }
}
