//! Adds a plugin to an index file, and leaves the rest of its text, comments included, as it was.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use witmoot_catalog::decode_text;

use super::locked_file::LockedFile;
use super::{FORMAT, Listed, MAX_INDEX_BYTES, parse};
use crate::{OnConflict, Source};

/// An index on this machine, which need not exist yet.
pub struct IndexFile(PathBuf);

impl IndexFile {
    /// Fails if the index is broken or has no folder, which is best known before anything is published.
    pub fn open(path: &Path) -> Result<Self> {
        let is_file = path.to_str().is_none_or(|text| matches!(Source::parse(text), Ok(Source::File(_))));
        ensure!(is_file, "only an index on this machine can be written to; give a file's path, and upload the file");
        let check = || parse(&text_of(&LockedFile::open(path)?.read(MAX_INDEX_BYTES)?)?);
        check().with_context(|| format!("cannot add to the index {}", path.display()))?;
        Ok(Self(path.to_owned()))
    }

    /// Returns whether the file changed.
    pub fn add(&self, plugin: &Listed, on_conflict: OnConflict) -> Result<bool> {
        self.try_add(plugin, on_conflict).with_context(|| format!("cannot add to the index {}", self.0.display()))
    }

    fn try_add(&self, plugin: &Listed, on_conflict: OnConflict) -> Result<bool> {
        let file = LockedFile::open(&self.0)?;
        let bytes = file.read(MAX_INDEX_BYTES)?;
        let mut text = text_of(&bytes)?;
        let entries = parse(&text)?;
        if entries.iter().any(|(_, listed)| listed == plugin) {
            return Ok(false);
        }
        let Listed { name, version, description, source } = plugin;
        match entries.iter().find(|(_, listed)| listed.name == *name && listed.version == *version) {
            None => {
                text.truncate(text.trim_end().len());
                text += &format!("\n\n[[plugin]]\n{}", toml::to_string(plugin)?);
            }
            Some((entry, _)) => {
                ensure!(
                    on_conflict == OnConflict::Replace,
                    "it has another entry for {name} {version}; raise the plugin's version, or pass --replace"
                );
                let mut edits = [(entry.description.span(), description), (entry.source.span(), source)];
                edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
                for (span, value) in edits {
                    text.replace_range(span, &toml::Value::from(value.as_str()).to_string());
                }
            }
        }
        ensure!(parse(&text).is_ok(), "its entries are an inline array; write each as a [[plugin]] table");
        if bytes.windows(2).any(|pair| pair == b"\r\n") {
            text = text.replace('\n', "\r\n");
        }
        ensure!(
            text.len() <= MAX_INDEX_BYTES,
            "it would pass the limit of {} MiB; remove old versions from it",
            MAX_INDEX_BYTES >> 20
        );
        file.replace(&text).map(|()| true)
    }
}

fn text_of(bytes: &[u8]) -> Result<String> {
    let text = decode_text(bytes)?;
    Ok(if text.trim().is_empty() { format!("format = {FORMAT}\n") } else { text })
}
