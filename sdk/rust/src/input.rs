//! Checks of what a caller gives, whose errors name the field and the fix.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::text::{excerpt, is_blank, trim};
use crate::{Collection, Error, Result, paging};

/// Text that is not blank.
pub fn text(field: &str, text: &str, most_bytes: usize) -> Result<String> {
    if is_blank(text) {
        return Err(Error::invalid_argument(format!("{field} is empty. Give it some text.")));
    }
    at_most_bytes(field, text, most_bytes).map(|()| text.to_owned())
}

/// Blank text counts as none.
pub fn optional_text(field: &str, given: Option<String>, most_bytes: usize) -> Result<Option<String>> {
    given.filter(|given| !is_blank(given)).map(|given| text(field, &given, most_bytes)).transpose()
}

/// One line of at most 200 bytes, trimmed.
pub fn name(field: &str, name: &str) -> Result<String> {
    let name = text(field, trim(name), 200)?;
    if name.contains(char::is_control) {
        return Err(Error::invalid_argument(format!("{field} must be one line, with no control characters.")));
    }
    Ok(name)
}

pub fn at_most_bytes(field: &str, text: &str, most: usize) -> Result<()> {
    match text.len() {
        bytes if bytes > most => {
            Err(Error::invalid_argument(format!("{field} takes {bytes} bytes. Shorten it to {most}.")))
        }
        _ => Ok(()),
    }
}

pub fn within(field: &str, number: u32, range: std::ops::RangeInclusive<u32>) -> Result<u32> {
    let (least, most) = (range.start(), range.end());
    let refusal = || Error::invalid_argument(format!("{field} is {number}, but must be from {least} to {most}."));
    range.contains(&number).then_some(number).ok_or_else(refusal)
}

/// `lister` is the operation that shows those that there are.
pub fn missing(kind: &str, given: &str, lister: &str) -> Error {
    Error::not_found(format!("There is no {kind} {:?}. {lister} shows those that there are.", excerpt(given, 80)))
}

/// The record whose key or name a caller gave. The collection needs an index `name`, and `KIND.list` must list it.
pub fn find_named<T: Serialize + DeserializeOwned>(records: &Collection<T>, kind: &str, given: &str) -> Result<T> {
    let given = name(kind, given)?;
    match records.get(&given)? {
        Some(found) => Ok(found),
        None => paging::one(records.by("name").equals(&given))?
            .ok_or_else(|| missing(kind, &given, &format!("{kind}.list"))),
    }
}

/// A [`name`] for the record with this key, which no other record has in the index `name`.
pub fn free_name<T: Serialize + DeserializeOwned>(
    records: &Collection<T>,
    kind: &str,
    key: &str,
    wanted: &str,
) -> Result<String> {
    let wanted = name("name", wanted)?;
    if records.by("name").equals(&wanted).first()?.is_some_and(|holder| holder.key != key) {
        return Err(Error::conflict(format!("There is a {kind} {wanted:?}. Choose another name, or update that one.")));
    }
    Ok(wanted)
}
