//! Quoting, matching and taking apart what callers wrote.

use crate::limits;
use witmoot_sdk::serde_json::{self, Value};
pub(crate) use witmoot_sdk::text::REDACTED;
use witmoot_sdk::{Error, Result, input, time};

/// Enough of a wrong name to recognise it.
const QUOTED_CHARS: usize = 300;

pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text, QUOTED_CHARS))
}

pub(crate) fn shortened(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A time as microseconds, cut to the millisecond that records show.
pub(crate) fn instant(field: &str, text: &str) -> Result<u64> {
    time::parse(text).map(|micros| micros - micros % 1000).ok_or_else(|| {
        Error::invalid_argument(format!("{field} is {}. Give a time such as 2030-01-31T09:15:00Z.", quoted(text)))
    })
}

/// Checks that the store will take some JSON, and gives its strings and numbers.
pub(crate) fn json_words(field: &str, json: &str) -> Result<Vec<String>> {
    input::at_most_bytes(field, json, limits::TEXT_BYTES)?;
    let too_deep = || format!("{field} is nested more than {} deep. Flatten it.", limits::JSON_DEPTH);
    let value = serde_json::from_str(json).map_err(|error| {
        Error::invalid_argument(match error.to_string() {
            cause if cause.starts_with("recursion") => too_deep(),
            cause => format!("{field} cannot be stored: {cause}. Is a character in it cut in half?"),
        })
    })?;
    let (mut words, mut pending) = (Vec::new(), vec![(value, 0)]);
    while let Some((value, depth)) = pending.pop() {
        match value {
            _ if depth > limits::JSON_DEPTH => return Err(Error::invalid_argument(too_deep())),
            Value::String(text) => words.push(text),
            Value::Number(number) => words.push(number.to_string()),
            Value::Array(items) => pending.extend(items.into_iter().map(|item| (item, depth + 1))),
            Value::Object(fields) => pending.extend(fields.into_iter().map(|(_, field)| (field, depth + 1))),
            Value::Null | Value::Bool(_) => {}
        }
    }
    Ok(words)
}

/// Whether two texts are the same JSON, whatever their spacing and order of keys. None is `{}`.
pub(crate) fn same_json(one: Option<&str>, other: Option<&str>) -> bool {
    let [one, other] = [one, other].map(|json| serde_json::from_str::<Value>(json.unwrap_or("{}")).ok());
    one == other
}

/// Part of a text in any letter case, with SQL's `%` and `_`.
pub(crate) struct Pattern(Vec<Vec<char>>);

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Self {
        Self(pattern.split('%').filter(|part| !part.is_empty()).map(lower_case).collect())
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        let text = lower_case(text);
        let rest = self.0.iter().try_fold(&text[..], |rest, part| {
            let fits =
                |window: &[char]| part.iter().zip(window).all(|(wanted, found)| *wanted == '_' || wanted == found);
            Some(&rest[rest.windows(part.len()).position(fits)? + part.len()..])
        });
        rest.is_some()
    }
}

fn lower_case(text: &str) -> Vec<char> {
    text.chars().flat_map(char::to_lowercase).collect()
}
