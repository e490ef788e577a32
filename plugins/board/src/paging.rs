//! Pages of results.

use serde::de::DeserializeOwned;
pub(crate) use witmoot_sdk::paging::{first, one, page, page_size, plain};
use witmoot_sdk::{Query, Result};

/// A record for each of the first `count` values of the index's next field. It steps over those that share a value.
pub(crate) fn distinct<T: DeserializeOwned>(
    query: impl Fn() -> Query<T>,
    field: impl Fn(&T) -> &String,
    count: usize,
) -> Result<Vec<T>> {
    let (mut found, mut least) = (Vec::new(), String::new());
    while found.len() < count
        && let Some(record) = one(query().min(&least))?
    {
        least = format!("{}\0", field(&record));
        found.push(record);
    }
    Ok(found)
}
