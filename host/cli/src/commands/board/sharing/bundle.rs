//! As much of a bundle's shape as it takes to store one.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::input;

const VERSION: &str = "octopus-blackboard/attribution-bundle@1";
pub(super) const LISTS: [&str; 4] = ["attributions", "reviews", "sessions", "decisions"];
/// Below the most that a call can be allowed to take.
pub(super) const MOST_BYTES: usize = 200 << 20;

/// A number for each of [`LISTS`].
#[derive(Default, PartialEq)]
pub(super) struct Counts(pub(super) [u64; 4]);

impl Counts {
    pub(super) fn of(bundle: &Value) -> Self {
        Self(LISTS.map(|list| records(bundle, list).len() as u64))
    }

    pub(super) fn reported(added: &Value) -> Self {
        Self(LISTS.map(|list| added[list].as_u64().unwrap_or_default()))
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [attributions, reviews, sessions, decisions] = self.0;
        write!(f, "{attributions} attribution(s), {reviews} review(s), {sessions} session(s), {decisions} decision(s)")
    }
}

pub(super) fn empty() -> Value {
    json!({ "version": VERSION, "exportedAt": "", "attributions": [], "reviews": [], "sessions": [], "decisions": [] })
}

pub(super) fn records<'a>(bundle: &'a Value, list: &str) -> &'a [Value] {
    bundle[list].as_array().map_or(&[], Vec::as_slice)
}

/// It keeps the order of keys, which a signature covers.
pub(super) fn read(path: &Path) -> Result<Value> {
    let text = input::decode(path, &input::read(path, MOST_BYTES)?)?;
    parse(&text).with_context(|| format!("{} is damaged, or is not a bundle", path.display()))
}

/// Nothing is written that could not be read again.
pub(super) fn print(bundle: &Value) -> Result<String> {
    let text = format!("{bundle:#}\n");
    ensure!(
        text.len() <= MOST_BYTES,
        "the bundle would be larger than the limit of {} MiB; give a shorter --range, or a new target",
        MOST_BYTES >> 20
    );
    Ok(text)
}

fn parse(text: &str) -> Result<Value> {
    ensure!(!text.trim().is_empty(), "it is empty");
    let bundle: Value = serde_json::from_str(text)?;
    ensure!(bundle["version"] == VERSION, "its version is not {VERSION}");
    for list in LISTS {
        ensure!(bundle.get(list).is_none_or(Value::is_array), "its {list} are not a list");
        let has_no_id = records(&bundle, list).iter().position(|record| !record["id"].is_string());
        ensure!(has_no_id.is_none(), "{list}[{}] has no id", has_no_id.unwrap_or_default());
    }
    Ok(bundle)
}
