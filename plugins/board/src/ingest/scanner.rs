//! Reads a transcript piece by piece. All that it remembers between pieces travels with the caller.

use super::formats;
use super::reading::Reading;
use super::splitter::Splitter;
use crate::api::ingest::{Finding, FindingKind, Format, Scanned};
use crate::path::Paths;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::HashMap;
use witmoot_sdk::{Error, Result};

/// Findings are handed out once they take this much: about a thousand edits.
const BATCH_BYTES: usize = 160 << 10;
/// Where Claude Code puts work trees, inside the main one.
const NESTED_TREES: &str = ".claude/worktrees/";

#[derive(Deserialize, Serialize)]
pub(super) struct Scanner {
    format: Format,
    splitter: Splitter,
    reading: Reading,
    is_json: bool,
}

impl Scanner {
    pub(super) fn new(format: Format) -> Self {
        Self { format, splitter: Splitter::default(), reading: Reading::default(), is_json: false }
    }

    pub(super) fn resume(after: &str) -> Result<Self> {
        let resumed = after.split_once('\n').and_then(|(state, text)| {
            let mut scanner: Self = serde_json::from_str(state).ok()?;
            scanner.splitter.text = text.into();
            Some(scanner)
        });
        resumed.ok_or_else(|| Error::invalid_argument("after must be the `next` of the piece before, unchanged."))
    }

    pub(super) fn read(mut self, piece: &str, more: bool) -> Result<Scanned> {
        let mut emit = |record: Option<Value>| match record {
            Some(record) => {
                self.is_json = true;
                if record.is_object() {
                    formats::read(self.format, &mut self.reading, &record);
                }
            }
            None => self.reading.skipped += 1,
        };
        self.splitter.feed(piece, &mut emit);
        if !more {
            self.splitter.finish(&mut emit);
            if !self.is_json && self.reading.skipped > 0 {
                return Err(Error::invalid_argument(
                    "No line of it is JSON. Give the transcript as its tool wrote it.",
                ));
            }
        }
        let size = |it: &Finding| it.text.len() + it.rationale.as_ref().map_or(0, String::len) + 130;
        let is_due = !more || self.reading.findings.iter().map(size).sum::<usize>() >= BATCH_BYTES;
        let findings = if is_due { self.batch()? } else { Vec::new() };
        let state = serde_json::to_string(&self).map_err(|error| Error::internal(error.to_string()))?;
        let next = more.then(|| format!("{state}\n{}", self.splitter.text));
        Ok(Scanned { findings, skipped: self.reading.skipped, next })
    }

    /// One finding for each file, in the place of its first edit and with the change of its last.
    fn batch(&mut self) -> Result<Vec<Finding>> {
        let (paths, mut places, mut batch) = (Paths::default(), HashMap::new(), Vec::<Finding>::new());
        for mut finding in std::mem::take(&mut self.reading.findings) {
            if finding.kind != FindingKind::File {
                batch.push(finding);
                continue;
            }
            finding.text = self.in_repository(&paths, &finding.text)?;
            let place = *places.entry(finding.text.clone()).or_insert(batch.len());
            match batch.get_mut(place) {
                Some(first) => {
                    first.marks.append(&mut finding.marks);
                    (first.change, first.at) = (finding.change, finding.at);
                }
                None => batch.push(finding),
            }
        }
        Ok(batch)
    }

    /// An agent that worked in another clone is taken to have started at the top of it.
    fn in_repository(&self, paths: &Paths, path: &str) -> Result<String> {
        let path = paths.normalize("path", path)?;
        let start = self.reading.first_folder.as_deref().map(|folder| folder.trim_end_matches('/'));
        let below_start = start.filter(|it| !it.is_empty()).and_then(|it| path.strip_prefix(it)?.strip_prefix('/'));
        let path = below_start.unwrap_or(&path);
        let in_nested_tree = path.strip_prefix(NESTED_TREES).and_then(|rest| rest.split_once('/'));
        Ok(in_nested_tree.map_or(path, |(_, path)| path).to_owned())
    }
}
