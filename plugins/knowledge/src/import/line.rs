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
    pub(super) fn text(&self, field: &str) -> Result<Option<String>> {
        let text = self.json(field).map(|json| text_of(field, json)).transpose()?;
        Ok(text.filter(|text| !text.trim().is_empty()))
    }

    pub(super) fn required(&self, field: &str) -> Result<String> {
        self.text(field)?.ok_or_else(|| Error::invalid_argument(format!("It has no {field}.")))
    }

    pub(super) fn id(&self, field: &str) -> Result<String> {
        let id = self.required(field)?;
        limits::check_word(field, &id, limits::ID_BYTES).map(|()| id)
    }

    pub(super) fn unknown_type(&self) -> Error {
        Error::invalid_argument(format!(
            "Its type, {}, is not one that this format has.",
            self.json("type").map_or("none".into(), |json| quoted(json.trim_matches('"')))
        ))
    }
}

/// A string's text. Any other value is taken as it is written.
pub(super) fn text_of(field: &str, json: &str) -> Result<String> {
    match json.starts_with('"') {
        true => {
            serde_json::from_str(json).map_err(|_| Error::invalid_argument(format!("{field} has half of a character.")))
        }
        false => Ok(json.to_owned()),
    }
}

impl Intake<'_> {
    /// A field's text, cut to its limit.
    pub(super) fn fitted(&mut self, line: &Line, field: &str, most: usize) -> Result<Option<String>> {
        let mut text = line.text(field)?;
        if let Some(text) = text.as_mut().filter(|text| text.len() > most) {
            text.truncate(text.floor_char_boundary(most));
            self.repair(format!("Its {field} was cut to {most} bytes."));
        }
        Ok(text)
    }

    pub(super) fn entity_type(&mut self, line: &Line) -> Result<String> {
        self.type_name(line, "entityType", "Entity", |given| given.replace(':', "-"))
    }

    pub(super) fn relation_type(&mut self, line: &Line) -> Result<String> {
        self.type_name(line, "relationType", "RELATES_TO", str::to_owned)
    }

    fn type_name(&mut self, line: &Line, field: &str, default: &str, clean: fn(&str) -> String) -> Result<String> {
        let given = line.text(field)?.unwrap_or_default();
        let name = clean(&given).replace(char::is_control, " ");
        let name = name[..name.floor_char_boundary(limits::TYPE_BYTES)].trim();
        let name = if name.is_empty() { default } else { name };
        if name != given {
            self.repair(format!("Its {field} was {}, and is now {}.", quoted(&given), quoted(name)));
        }
        Ok(name.to_owned())
    }
}
