//! Blackboard's own events: files, decisions and notes.

use super::text;
use crate::api::file::ChangeKind;
use crate::api::ingest::FindingKind;
use crate::ingest::reading::{Edit, Reading};
use crate::input;
use serde::Deserialize;
use serde_json::Value;

pub(super) fn read(reading: &mut Reading, event: &Value) {
    reading.date(event);
    // The members of such a list have been read already.
    if !event["events"].is_array() && take(reading, event).is_none() {
        reading.skipped += 1;
    }
}

fn take(reading: &mut Reading, event: &Value) -> Option<()> {
    let word = |field: &str| event[field].as_str().map(|word| word.trim().to_lowercase());
    match &*word("type")? {
        "file" => {
            let change = word("change").map_or_else(|| event["change"].clone(), Value::from);
            let change = Option::<ChangeKind>::deserialize(change).ok()?;
            reading.edited("", vec![Edit::new(text(&event["path"]), change.unwrap_or(ChangeKind::Modified))]);
        }
        "decision" => {
            let rationale = input::optional_prose("rationale", event["rationale"].as_str()).ok()?;
            reading.said(FindingKind::Decision, input::title("title", text(&event["title"])).ok()?, rationale);
        }
        "note" => reading.said(FindingKind::Note, input::prose("text", text(&event["text"])).ok()?, None),
        _ => return None,
    }
    Some(())
}
