//! Compares a collection's indexes with its records, without holding either.
//!
//! Each side is summed under a hash with a fresh secret key, so no edit can be made to cancel out.

use std::hash::{BuildHasher, Hash, RandomState};

use crate::engine::Db;
use crate::{Collection, Result};

struct Tally<'a>(&'a RandomState, u64);

impl Tally<'_> {
    fn add(&mut self, item: impl Hash) {
        self.1 = self.1.wrapping_add(self.0.hash_one(item));
    }
}

pub(super) fn implied(db: &Db, id: i64, collection: &Collection, keys: &RandomState) -> Result<u64> {
    let (mut tally, text_mark) = (Tally(keys, 0), db.text_mark()?);
    db.each_record(id, &mut |record| {
        let derived = collection.derive(record.key, record.body)?;
        derived.rows.iter().for_each(|(slot, position)| tally.add((slot, position.as_slice(), record.key)));
        let terms = if record.origin <= text_mark { derived.terms() } else { String::new() };
        (0u32..).zip(terms.split_terminator(' ')).for_each(|(at, term)| tally.add((term, record.origin, at)));
        Ok(())
    })?;
    Ok(tally.1)
}

pub(super) fn held(db: &Db, id: i64, collection: &Collection, keys: &RandomState) -> Result<u64> {
    let mut tally = Tally(keys, 0);
    db.each_index_row(id, &mut |slot, position, key| tally.add((slot, position, key)))?;
    if collection.has_text() {
        db.each_term(id, &mut |term, origin, at| tally.add((term, origin, at)))?;
    }
    Ok(tally.1)
}
