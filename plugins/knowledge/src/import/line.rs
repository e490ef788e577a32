//! One line of JSONL, read leniently: neither source checks what it writes.

use super::Intake;
use crate::limits;
use crate::text::quoted;
use std::collections::BTreeMap;
use witmoot_sdk::serde_json::{self, value::RawValue};
use witmoot_sdk::{Error, Result};

pub(super) struct Line<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Line<'a> {
    /// None for a blank line.
    pub(super) fn parse(text: &'a str) -> Result<Option<Self>> {
        match text.trim_start_matches('\u{FEFF}').trim() {
            "" => Ok(None),
            text => serde_json::from_str(text)
                .map(|fields| Some(Self(fields)))
                .map_err(|error| Error::invalid_argument(format!("It is not a JSON object: {error}."))),
        }
    }

    pub(super) fn json(&self, field: &str) -> Option<&'a str> {
        self.0.get(field).map(|value| value.get()).filter(|json| *json != "null")
    }

    /// None if it is missing or blank.
    pub(super) fn text(&self, field: &str) -> Option<String> {
        self.json(field).map(text_of).filter(|text| !text.trim().is_empty())
    }

    pub(super) fn required(&self, field: &str) -> Result<String> {
        self.text(field).ok_or_else(|| Error::invalid_argument(format!("It has no {field}.")))
    }

    pub(super) fn id(&self, field: &str) -> Result<String> {
        let id = self.required(field)?;
        limits::check_word(field, &id, limits::ID_BYTES).map(|()| id)
    }

    pub(super) fn unknown_type(&self) -> Error {
        let name = quoted(&self.text("type").unwrap_or_default());
        Error::invalid_argument(format!("Its type, {name}, is not one that this format has."))
    }
}

/// A string's text. Any other value is taken as it is written.
pub(super) fn text_of(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())
}

/// JavaScript cuts strings between the halves of a character, and writes the half that is left as an
/// escape that Rust will not read. This makes each such half U+FFFD. None if there is none.
pub(super) fn mended(json: &str) -> Option<String> {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (None, 0);
    while let Some(distance) = json.as_bytes().iter().skip(at).position(|byte| *byte == b'\\') {
        at += distance;
        at += match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.get_or_insert_with(|| json.to_owned()).replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

impl Intake<'_> {
    /// A field's text, cut to its limit.
    pub(super) fn fitted(&mut self, line: &Line, field: &str, most: usize) -> Option<String> {
        let mut text = line.text(field);
        if let Some(text) = text.as_mut().filter(|text| text.len() > most) {
            text.truncate(text.floor_char_boundary(most));
            self.repair(format!("Its {field} was cut to {most} bytes."));
        }
        text
    }

    pub(super) fn entity_type(&mut self, line: &Line) -> String {
        self.type_name(line, "entityType", "Entity", |given| given.replace(':', "-"))
    }

    pub(super) fn relation_type(&mut self, line: &Line) -> String {
        self.type_name(line, "relationType", "RELATES_TO", str::to_owned)
    }

    fn type_name(&mut self, line: &Line, field: &str, default: &str, clean: fn(&str) -> String) -> String {
        let given = line.text(field).unwrap_or_default();
        let name = clean(&given).replace(char::is_control, " ");
        let name = name[..name.floor_char_boundary(limits::TYPE_BYTES)].trim();
        let name = if name.is_empty() { default } else { name };
        if name != given {
            self.repair(format!("Its {field} was {}, and is now {}.", quoted(&given), quoted(name)));
        }
        name.to_owned()
    }
}
