//! Checks what a caller gives, and quotes it back in errors.

use crate::limits;
use serde::Serialize;
use serde::de::DeserializeOwned;
use witmoot_sdk::text::is_blank;
pub(crate) use witmoot_sdk::text::spelling;
use witmoot_sdk::{Collection, Error, Result};

/// Also drops a byte order mark.
pub(crate) fn trim(text: &str) -> &str {
    if is_blank(text) { "" } else { witmoot_sdk::text::trim(text) }
}

/// A title or a name.
pub(crate) fn short(field: &str, text: &str, most_chars: usize) -> Result<String> {
    let text = trim(text);
    match text.chars().count() {
        0 => Err(empty(field)),
        length if length <= most_chars => Ok(text.to_owned()),
        length => Err(Error::invalid_argument(format!("{field} has {length} characters. Shorten it to {most_chars}."))),
    }
}

/// Text of any number of lines, kept as it is. Blank text is none.
pub(crate) fn prose(field: &str, text: Option<String>) -> Result<Option<String>> {
    match text {
        Some(text) if text.len() > limits::TEXT_BYTES => Err(Error::invalid_argument(format!(
            "{field} takes {} bytes, and the limit is {}. Shorten it, or post it as several messages.",
            text.len(),
            limits::TEXT_BYTES
        ))),
        text => Ok(text.filter(|text| !trim(text).is_empty())),
    }
}

pub(crate) fn required_prose(field: &str, text: String) -> Result<String> {
    prose(field, Some(text))?.ok_or_else(|| empty(field))
}

pub(crate) fn branch(field: &str, name: &str) -> Result<String> {
    let name = short(field, name, limits::NAME_CHARS)?;
    if name.contains(char::is_control) {
        return Err(Error::invalid_argument(format!("{field} must be a name on one line, such as \"cache\".")));
    }
    Ok(name)
}

pub(crate) fn at_most(what: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        return Err(Error::invalid_argument(format!("That makes {count} {what}, and the limit is {most}.")));
    }
    Ok(())
}

pub(crate) fn is_id(text: &str) -> bool {
    !text.is_empty() && text.len() <= limits::ID_BYTES && trim(text) == text && !text.contains(char::is_control)
}

/// The record with an id that a caller gave. `kind` is also the interface that lists such records.
pub(crate) fn find<T: Serialize + DeserializeOwned>(records: &Collection<T>, kind: &str, id: &str) -> Result<T> {
    let found = if is_id(id) { records.get(id)? } else { None };
    found.ok_or_else(|| {
        Error::not_found(format!("There is no {kind} {:?}. hub.{kind}.list shows those that exist.", excerpt(id)))
    })
}

/// The start of some text, on one line.
pub(crate) fn excerpt(text: &str) -> String {
    witmoot_sdk::text::excerpt(trim(text), limits::EXCERPT_CHARS)
}

fn empty(field: &str) -> Error {
    Error::invalid_argument(format!("{field} is empty. Give it some text."))
}
