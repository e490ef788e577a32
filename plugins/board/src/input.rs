//! Checks what a caller gives, and quotes it back in errors.

use crate::limits;
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::input::at_most_bytes;
pub(crate) use witmoot_sdk::text::{REDACTED, spelling, trim};
use witmoot_sdk::{Collection, Error, Result};

/// An agent's name, a task's key or the like: one short line.
pub(crate) fn name(field: &str, text: &str) -> Result<String> {
    line(field, text, limits::NAME_BYTES)
}

/// Blank text is none.
pub(crate) fn optional_name(field: &str, text: Option<&str>) -> Result<Option<String>> {
    given(text).map(|text| name(field, text)).transpose()
}

pub(crate) fn line(field: &str, text: &str, most_bytes: usize) -> Result<String> {
    let text = required(field, trim(text), most_bytes)?;
    if text.contains(char::is_control) {
        return Err(Error::invalid_argument(format!("{field} must be one line, without control characters.")));
    }
    Ok(text)
}

pub(crate) fn title(field: &str, text: &str) -> Result<String> {
    required(field, trim(text), limits::TITLE_BYTES)
}

/// Blank text is none.
pub(crate) fn optional_title(field: &str, text: Option<&str>) -> Result<Option<String>> {
    given(text).map(|text| title(field, text)).transpose()
}

/// Text of any number of lines, kept as it is.
pub(crate) fn prose(field: &str, text: &str) -> Result<String> {
    required(field, text, limits::TEXT_BYTES)
}

/// Blank text is none.
pub(crate) fn optional_prose(field: &str, text: Option<&str>) -> Result<Option<String>> {
    given(text).map(|text| prose(field, text)).transpose()
}

/// What `check` makes of each item, without blanks and repeats.
pub(crate) fn list(
    field: &str,
    items: Option<Vec<String>>,
    check: &dyn Fn(&str) -> Result<String>,
) -> Result<Vec<String>> {
    let items = items.unwrap_or_default();
    at_most(field, items.len(), limits::LIST_ITEMS)?;
    let mut checked = Vec::new();
    for item in items.iter().filter_map(|item| given(Some(item))) {
        let item = check(item)?;
        if !checked.contains(&item) {
            checked.push(item);
        }
    }
    Ok(checked)
}

pub(crate) fn at_most(what: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        return Err(Error::invalid_argument(format!("That makes {count} {what}, and the limit is {most}.")));
    }
    Ok(())
}

/// None if it is blank.
pub(crate) fn given(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !trim(text).is_empty())
}

pub(crate) fn is_id(text: &str) -> bool {
    !text.is_empty() && text.len() <= limits::NAME_BYTES && trim(text) == text && !text.contains(char::is_control)
}

/// The record with an id that a caller gave. `lister` is the operation that lists such records.
pub(crate) fn find<T: Serialize + DeserializeOwned>(
    records: &Collection<T>,
    kind: &str,
    lister: &str,
    id: &str,
) -> Result<T> {
    let id = trim(id);
    let found = if is_id(id) { records.get(id)? } else { None };
    found.ok_or_else(|| missing(kind, lister, id))
}

pub(crate) fn missing(kind: &str, lister: &str, id: &str) -> Error {
    Error::not_found(format!("There is no {kind} \"{}\". board.{lister} shows those that exist.", excerpt(id)))
}

/// The start of some text, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    witmoot_sdk::text::excerpt(trim(text), limits::EXCERPT_CHARS)
}

pub(crate) fn required(field: &str, text: &str, most_bytes: usize) -> Result<String> {
    if trim(text).is_empty() {
        return Err(Error::invalid_argument(format!("{field} is empty. Give it some text.")));
    }
    at_most_bytes(field, text, most_bytes).map(|()| text.to_owned())
}
