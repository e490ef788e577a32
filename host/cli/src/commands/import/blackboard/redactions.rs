//! Blackboard hides a redacted event's text, but keeps it, as it does much of the record that the event made. None of
//! that may reach the store.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde_json::{Value, json};

use super::database::{Database, text};

const ERASED: &str = "[redacted]";

#[derive(Default)]
pub(super) struct Redactions {
    /// By the number of the event.
    events: HashMap<u64, Value>,
    hashes: HashMap<u64, Value>,
    /// The tables and ids that those events are about.
    records: HashSet<(String, String)>,
}

impl Redactions {
    /// Either trace of a redaction counts: its row, or its event, which the chain protects.
    pub(super) fn read(database: &Database) -> Result<Self> {
        let mut found = Self::default();
        for row in database.all("redactions")? {
            found.events.extend(row["seq"].as_u64().map(|seq| (seq, row)));
        }
        database.each("timeline", |event| {
            if let Some(seq) = target(&event) {
                found.events.entry(seq).or_insert_with(|| json!({ "actor": event["actor"], "createdAt": event["at"] }));
            }
            Ok(())
        })?;
        let mut hidden_reasons = Vec::new();
        database.each("timeline", |event| {
            if let Some(seq) = event["seq"].as_u64().filter(|seq| found.events.contains_key(seq)) {
                found.hashes.insert(seq, event["hash"].clone());
                found.records.insert((text(&event, "refTable").into(), text(&event, "refId").into()));
                hidden_reasons.extend(target(&event));
            }
            Ok(())
        })?;
        for seq in hidden_reasons {
            found.events.entry(seq).and_modify(|redaction| redaction["reason"] = Value::Null);
        }
        Ok(found)
    }

    pub(super) fn apply(&self, table: &str, row: &mut Value) {
        if table == "timeline" {
            row["targetHash"] = target(row).and_then(|seq| self.hashes.get(&seq)).cloned().into();
            row["redaction"] = row["seq"].as_u64().and_then(|seq| self.events.get(&seq)).cloned().into();
            if !row["redaction"].is_null() {
                (row["summary"], row["payload"]) = (ERASED.into(), Value::Null);
            }
        } else if self.records.contains(&(table.into(), text(row, "id").into())) {
            let (texts, lists) = free_text(table);
            for field in texts {
                if !row[field].is_null() {
                    row[field] = ERASED.into();
                }
            }
            lists.iter().for_each(|field| row[field] = json!([]));
        }
    }
}

/// The number of the event that this one redacts.
fn target(event: &Value) -> Option<u64> {
    text(event, "refId").parse().ok().filter(|_| event["kind"] == "redaction")
}

/// A table's fields of text, and its lists of text. A task is the work of many events, so it stays.
fn free_text(table: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match table {
        "messages" => (&["body"], &[]),
        "decisions" => (&["title", "rationale", "evidence"], &[]),
        "evidence" => (&["ref", "note", "target"], &[]),
        "handoffs" => (&["summary", "context"], &["relatedFiles", "openQuestions"]),
        "risks" => (&["title"], &[]),
        "files_changed" => (&["path"], &[]),
        "reviews" => (&["note"], &[]),
        "sessions" => (&["label", "machine", "gitBranch"], &[]),
        _ => (&[], &[]),
    }
}
