//! Checks of what a caller gives, whose errors name the field and the fix.

use crate::text::{excerpt, is_blank};
use crate::{Error, Result};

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
    let name = text(field, name.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}'), 200)?;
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
