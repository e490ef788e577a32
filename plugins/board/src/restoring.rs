//! Stores records that another board made, with their own ids and times.

use crate::{event, input};
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::{Collection, Error, Result};

/// Returns false, and changes nothing, if a record has the id.
pub(crate) fn put_new<T: Serialize + DeserializeOwned>(records: &Collection<T>, id: &str, record: &T) -> Result<bool> {
    check_id(id)?;
    let is_new = !records.contains(id)?;
    if is_new {
        records.put(id, record)?;
    }
    Ok(is_new)
}

/// The number of the event that made the record, or 0.
pub(crate) fn seq(id: &str, kind: &str) -> Result<u64> {
    check_id(id)?;
    event::seq_of(id, kind)
}

fn check_id(id: &str) -> Result<()> {
    if !input::is_id(id) {
        return Err(Error::invalid_argument(format!("\"{}\" cannot be a record's id.", input::excerpt(id))));
    }
    Ok(())
}
