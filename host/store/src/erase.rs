//! Which text in a record an entry brought, and what is left of the record without it.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::fields::first_step;

const ERASED: &str = "[redacted]";
/// Shorter text turns up inside other text by chance, so it is erased only where it stands alone.
pub(crate) const DISTINCTIVE_CHARS: usize = 8;

pub(crate) type Record = Map<String, Value>;

/// The free text that one entry put into one record.
#[derive(Default)]
pub(crate) struct Brought {
    /// Each top-level field that it changed, with the free text that was new there.
    fields: Vec<(String, BTreeSet<String>)>,
}

impl Brought {
    pub(crate) fn add(&mut self, before: &Record, after: &Record, structural: &[String]) {
        for (name, value) in after {
            let old = before.get(name).map(|old| free_text(name, old, structural)).unwrap_or_default();
            let new = &free_text(name, value, structural) - &old;
            if !new.is_empty() {
                self.fields.push((name.clone(), new));
            }
        }
    }

    /// Erases each field that carries some of that text. Returns whether there was one.
    pub(crate) fn erase_from(&self, record: &mut Record, structural: &[String]) -> bool {
        let mut erased = false;
        record.retain(|name, value| {
            let present = free_text(name, value, structural);
            let carries = |(field, texts): &(String, BTreeSet<String>)| {
                let mut distinctive = texts.iter().filter(|text| text.chars().count() >= DISTINCTIVE_CHARS);
                field == name && !texts.is_disjoint(&present)
                    || distinctive.any(|text| present.iter().any(|other| other.contains(text)))
            };
            if !self.fields.iter().any(carries) {
                return true;
            }
            erased = true;
            erase(value, &Kept::below(structural.iter().map(String::as_str), name))
        });
        erased
    }
}

/// Erases all of a record's free text. Returns whether it had any.
pub(crate) fn erase_whole(record: &mut Record, structural: &[String]) -> bool {
    let mut erased = false;
    record.retain(|name, value| {
        let has_text = !free_text(name, value, structural).is_empty();
        erased |= has_text;
        !has_text || erase(value, &Kept::below(structural.iter().map(String::as_str), name))
    });
    erased
}

/// The structural paths that lead into a value.
enum Kept<'a> {
    Whole,
    Paths(Vec<&'a str>),
}

impl<'a> Kept<'a> {
    fn below(paths: impl Iterator<Item = &'a str>, name: &str) -> Self {
        let rests = paths.map(first_step).filter(|(first, _)| *first == name).map(|(_, rest)| rest);
        rests.collect::<Option<_>>().map_or(Self::Whole, Self::Paths)
    }
}

/// Returns whether anything of the value stays. Numbers and flags are not free text.
fn erase(value: &mut Value, kept: &Kept) -> bool {
    let Kept::Paths(paths) = kept else { return true };
    match value {
        Value::String(text) => ERASED.clone_into(text),
        Value::Array(items) if paths.is_empty() => items.clear(),
        Value::Array(items) => items.retain_mut(|item| erase(item, kept)),
        // Even its keys may be someone's text.
        Value::Object(_) if paths.is_empty() => return false,
        Value::Object(fields) => fields.retain(|name, field| erase(field, &Kept::below(paths.iter().copied(), name))),
        _ => {}
    }
    true
}

/// All that [`erase`] would take from a top-level field.
fn free_text(name: &str, value: &Value, structural: &[String]) -> BTreeSet<String> {
    fn collect(value: &Value, kept: &Kept, enclosed: bool, found: &mut BTreeSet<String>) {
        let Kept::Paths(paths) = kept else { return };
        let goes_whole = paths.is_empty();
        match value {
            Value::String(text) if text != ERASED && !text.is_empty() => drop(found.insert(text.clone())),
            Value::Number(number) if enclosed => drop(found.insert(number.to_string())),
            Value::Array(items) => items.iter().for_each(|item| collect(item, kept, goes_whole, found)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    // Marked, so that a key is not mistaken for the same word in prose.
                    found.extend(goes_whole.then(|| format!("\0{name}")));
                    collect(field, &Kept::below(paths.iter().copied(), name), goes_whole, found);
                }
            }
            _ => {}
        }
    }
    let mut found = BTreeSet::new();
    collect(value, &Kept::below(structural.iter().map(String::as_str), name), false, &mut found);
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn erased(before: Value, after: Value, later: Value) -> Value {
        let structural = ["id", "options.selected"].map(String::from);
        let record = |value: Value| value.as_object().cloned().unwrap();
        let (mut brought, mut later) = (Brought::default(), record(later));
        brought.add(&record(before), &record(after), &structural);
        brought.erase_from(&mut later, &structural);
        later.into()
    }

    #[test]
    fn keeps_structure_and_numbers() {
        let record = json!({
            "id": "a", "n": 3, "note": "pin", "tags": ["x"], "extra": {"secret key": true},
            "options": [{"label": "mine", "selected": true, "rank": 1}],
        });
        let expected = json!({
            "id": "a", "n": 3, "note": "[redacted]", "tags": [],
            "options": [{"label": "[redacted]", "selected": true, "rank": 1}],
        });
        assert_eq!(erased(json!({}), record.clone(), record), expected);
    }

    #[test]
    fn follows_the_text_and_spares_the_rest() {
        let (before, after) = (json!({"title": "Plan"}), json!({"title": "Plan", "note": "hunter2 is it"}));
        let later = json!({"title": "Plan", "note": "changed", "history": ["was: hunter2 is it"]});
        assert_eq!(erased(before, after, later), json!({"title": "Plan", "note": "changed", "history": []}));
    }
}
