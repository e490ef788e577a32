//! Sorts what a node carries besides its text into what a thought here can have, and the rest.

use super::Fields;
use crate::details::Details;
use crate::thought_api::ThoughtType;
use witmoot_sdk::Result;
use witmoot_sdk::serde_json::value::RawValue;
use witmoot_sdk::serde_json::{self, Map, Value};

/// The fields of [`Details`].
const CHECKED: [&str; 12] = [
    "confidence",
    "options",
    "actionResult",
    "beliefs",
    "assumptionChange",
    "contextData",
    "progressData",
    "receiptData",
    "agentId",
    "agentName",
    "model",
    "needsMoreThoughts",
];
/// Well inside what the store, and JSON parsers at large, will read.
const DEEPEST: usize = 64;

pub(super) struct Payloads {
    pub thought_type: ThoughtType,
    /// What passed the checks that a new thought gets.
    pub checked: Details,
    /// That as it was given, an old `critique`, and all the rest under `imported`.
    pub json: Option<String>,
}

impl Payloads {
    pub(super) fn sort(mut rest: Fields, mut repair: impl FnMut(String)) -> Result<Self> {
        let given_type = rest.take("thoughtType");
        if rest.has("thoughtType") {
            repair("Its thoughtType is not one of the twelve. It is kept in details.imported.".into());
        }
        let (mut details, mut imported) = (Map::new(), Map::new());
        for (name, raw) in rest.0 {
            let Some(value) = shallow(&raw) else {
                repair("One of its fields is nested too deeply. It is kept as text in details.imported.".into());
                imported.insert(name, raw.get().into());
                continue;
            };
            let has_a_place = match CHECKED.contains(&name.as_str()).then(|| check(&name, &value)) {
                Some(Err(fault)) => {
                    repair(format!("Its {name} is not valid ({fault}). It is kept in details.imported."));
                    false
                }
                Some(Ok(())) => true,
                None => name == "critique" && value.is_object(),
            };
            if has_a_place { &mut details } else { &mut imported }.insert(name, value);
        }
        if !imported.is_empty() {
            details.insert("imported".into(), imported.into());
        }
        let json = serde_json::to_string(&details)?;
        let checked: Details = serde_json::from_str(&json)?;
        let thought_type = given_type.unwrap_or_else(|| checked.implied_type());
        Ok(Self { thought_type, checked, json: (!details.is_empty()).then_some(json) })
    }
}

fn check(name: &str, value: &Value) -> Result<(), String> {
    let alone: Details = serde_json::from_str(&format!("{{\"{name}\":{value}}}")).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        crate::text::excerpt(error.to_string().trim_end_matches(&place), 200)
    })?;
    alone.checked_json().map(drop).map_err(|fault| fault.message.trim_end_matches('.').to_owned())
}

/// Measures before it parses, since parsing recurses and the plugin's stack is small.
fn shallow(raw: &RawValue) -> Option<Value> {
    let (mut depth, mut is_in_string, mut bytes) = (0, false, raw.get().bytes());
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'\\', true) => drop(bytes.next()),
            (b'"', _) => is_in_string = !is_in_string,
            (b'[' | b'{', false) if depth == DEEPEST => return None,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth -= 1,
            _ => {}
        }
    }
    // A number beyond what a float holds is the one thing left that can fail.
    Some(serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().into()))
}
