//! The indexes that the operator has chosen to search.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use witmoot_catalog::{decode_text, parse_toml};

use super::Location;
use super::locked_file::LockedFile;
use crate::client::read_file;

/// Each is read on a thread of its own at every search.
const MAX_INDEXES: usize = 100;
const MAX_FILE_BYTES: usize = 1 << 20;

/// `indexes.toml` in the home.
pub struct Remembered(PathBuf);

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    indexes: Vec<String>,
}

impl Remembered {
    pub fn in_home(home: &Path) -> Self {
        Self(home.join("indexes.toml"))
    }

    /// Each as it was added, for `Location::parse`.
    pub fn list(&self) -> Result<Vec<String>> {
        let read = || -> Result<Document> { Ok(parse_toml(&decode_text(&read_file(&self.0, MAX_FILE_BYTES)?)?)?) };
        let document = if self.0.exists() { read() } else { Ok(Document::default()) };
        Ok(document.with_context(|| format!("correct or remove {}", self.0.display()))?.indexes)
    }

    /// The home must exist. Returns whether the index is new.
    pub fn add(&self, location: &Location) -> Result<bool> {
        let (file, mut indexes) = (LockedFile::open(&self.0)?, self.list()?);
        if indexes.contains(&location.text) {
            return Ok(false);
        }
        ensure!(indexes.len() < MAX_INDEXES, "{MAX_INDEXES} indexes are remembered, which is the limit; remove one");
        indexes.push(location.text.clone());
        self.write(file, indexes).map(|()| true)
    }

    pub fn remove(&self, text: &str) -> Result<()> {
        let location = Location::parse(text).ok();
        let is_it = |index: &String| index == text || location.as_ref().is_some_and(|at| at.text == *index);
        ensure!(self.list()?.iter().any(is_it), "that index is not remembered; see `witmoot plugin index list`");
        let (file, mut indexes) = (LockedFile::open(&self.0)?, self.list()?);
        indexes.retain(|index| !is_it(index));
        self.write(file, indexes)
    }

    fn write(&self, file: LockedFile, indexes: Vec<String>) -> Result<()> {
        let text = toml::to_string_pretty(&Document { indexes })?;
        file.replace(&text).with_context(|| format!("cannot write {}", self.0.display()))
    }
}
