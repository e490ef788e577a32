//! Reading the system store's records.

use serde::de::DeserializeOwned;
use witmoot_store::{self as store, Collection, Definition, Paging, Range, Records};

/// `structural` must name every field that grants or forbids something, or a redaction could change it.
pub(crate) fn collection(name: &str, structural: &[&str]) -> Collection {
    let structural = structural.iter().map(|field| (*field).to_owned()).collect();
    Collection::new(format!("witmoot/{name}"), Definition { structural, ..Definition::default() })
}

pub(crate) fn read_all<T: DeserializeOwned>(records: &mut Records, collection: &Collection) -> store::Result<Vec<T>> {
    let (mut all, mut paging) = (Vec::new(), Paging { limit: 1_000, ..Paging::default() });
    loop {
        let page = records.query(collection, &Range::default(), &paging)?;
        for row in &page.rows {
            all.push(decode(collection, row)?);
        }
        let Some(next) = page.next else { return Ok(all) };
        paging.after = Some(next);
    }
}

pub(crate) fn read_one<T: DeserializeOwned>(
    records: &mut Records,
    collection: &Collection,
    key: &str,
) -> store::Result<Option<T>> {
    records.get(collection, key)?.map(|row| decode(collection, &row)).transpose()
}

pub(crate) fn decode<T: DeserializeOwned>(collection: &Collection, row: &store::Row) -> store::Result<T> {
    serde_json::from_str(&row.body).map_err(|error| {
        store::Error::Fault(format!("the record `{}` of {} is damaged: {error}", row.key, collection.name()))
    })
}
