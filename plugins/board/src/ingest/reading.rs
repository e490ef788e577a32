//! What a transcript has shown so far. Each format's rules report to it.

use super::digest;
use crate::api::file::ChangeKind;
use crate::api::ingest::{Finding, FindingKind};
use crate::limits;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::VecDeque;
use witmoot_sdk::time;

/// An id this long is random. Shorter ones, such as `call_1`, come again in other transcripts.
const UNIQUE_ID_BYTES: usize = 20;
/// For the calls that await their results: a thousand or so. The oldest will never get one.
const WAITING_BYTES: usize = 128 << 10;

#[derive(Deserialize, Serialize)]
pub(super) struct Edit {
    pub(super) path: String,
    pub(super) change: ChangeKind,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Call {
    pub(super) id: String,
    pub(super) tool: String,
    pub(super) edits: Vec<Edit>,
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Reading {
    /// Their paths are as the transcript has them, or joined to its folder.
    pub(super) findings: Vec<Finding>,
    pub(super) skipped: u64,
    /// Where the agent started.
    pub(super) first_folder: Option<String>,
    folder: Option<String>,
    at: Option<String>,
    waiting: VecDeque<Call>,
    /// A hash of the first record and of every finding since. It is the same whenever the transcript is read.
    trail: String,
}

impl Edit {
    pub(super) fn new(path: &str, change: ChangeKind) -> Self {
        Self { path: path.into(), change }
    }
}

impl Reading {
    pub(super) fn begin(&mut self, record: &Value) {
        if self.trail.is_empty() {
            self.trail = digest(&[&record.to_string()]);
        }
        self.date(record);
    }

    pub(super) fn date(&mut self, record: &Value) {
        self.at = record["timestamp"].as_str().and_then(time::parse).map(time::iso);
    }

    /// Notes the agent's working folder, if this is one.
    pub(super) fn move_to(&mut self, folder: &Value) {
        if let Some(folder) = folder.as_str().filter(|it| is_absolute(it) && it.len() <= limits::PATH_BYTES) {
            self.first_folder.get_or_insert_with(|| joined(None, folder));
            self.folder = Some(folder.into());
        }
    }

    /// Holds a call's edits until its result says whether they were made.
    pub(super) fn expect(&mut self, id: &str, tool: &str, edits: Vec<Edit>) {
        self.waiting.retain(|call| id.is_empty() || call.id != id);
        self.waiting.push_back(Call { id: id.into(), tool: tool.into(), edits });
        let size = |call: &Call| call.edits.iter().fold(call.id.len() + 40, |sum, edit| sum + edit.path.len() + 30);
        while self.waiting.iter().map(size).sum::<usize>() > WAITING_BYTES {
            self.waiting.pop_front();
            self.skipped += 1;
        }
    }

    /// The oldest call of this kind that has had no result.
    pub(super) fn take(&mut self, is_it: impl Fn(&Call) -> bool) -> Option<Call> {
        self.waiting.remove(self.waiting.iter().position(is_it)?)
    }

    pub(super) fn edited(&mut self, call_id: &str, edits: Vec<Edit>) {
        for (place, Edit { path, change }) in edits.into_iter().enumerate() {
            let mark = mark_of_call(call_id, place);
            let path = joined(self.folder.as_deref(), &path);
            if crate::input::required("path", &path, limits::PATH_BYTES).is_err() || path.contains('\0') {
                self.skipped += 1;
                continue;
            }
            self.found(FindingKind::File, path, Some(change), None, mark);
        }
    }

    pub(super) fn said(&mut self, kind: FindingKind, text: String, rationale: Option<String>) {
        self.found(kind, text, None, rationale, None);
    }

    fn found(
        &mut self,
        kind: FindingKind,
        text: String,
        change: Option<ChangeKind>,
        rationale: Option<String>,
        mark: Option<String>,
    ) {
        let what = crate::input::spelling((kind, change));
        self.trail = digest(&[&self.trail, &what, &text, rationale.as_deref().unwrap_or_default()]);
        let by_position = (mark.is_none() && self.at.is_none()).then_some(true);
        let marks = vec![mark.unwrap_or_else(|| self.trail.clone())];
        self.findings.push(Finding { kind, text, change, rationale, at: self.at.clone(), marks, by_position });
    }
}

/// The same for a hook, for the transcript, and for the copy of it that a resumed conversation starts with.
/// They spell a file's folder in different ways, so `place` counts the call's files instead.
pub(super) fn mark_of_call(call_id: &str, place: usize) -> Option<String> {
    (call_id.len() >= UNIQUE_ID_BYTES).then(|| digest(&[call_id, &place.to_string()]))
}

pub(super) fn joined(folder: Option<&str>, path: &str) -> String {
    let path = match folder {
        Some(folder) if !is_absolute(path) && !path.is_empty() => format!("{folder}/{path}"),
        _ => path.to_owned(),
    };
    if has_drive(&path) { path.replace('\\', "/") } else { path }
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..])
}
