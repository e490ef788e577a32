//! Indexes: the lists of plugins that teams publish. An index is a stranger's text, and is checked as it is read.

mod edit;
mod locked_file;
mod remembered;
mod search;

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use semver::Version;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use witmoot_catalog::{Manifest, decode_text, parse_toml};

pub use self::edit::IndexFile;
pub use self::remembered::Remembered;
pub use self::search::{Found, Versions, search};
use crate::text::one_line;
use crate::{Client, Options, Source};

const FORMAT: i64 = 1;
/// About 60,000 entries.
const MAX_INDEX_BYTES: usize = 16 << 20;
const MAX_NAME_BYTES: usize = 64;
/// As long as a tag.
const MAX_VERSION_BYTES: usize = 128;
const MAX_SOURCE_BYTES: usize = 1024;
/// Within a word, none of these makes a shell run, expand or split anything.
const SOURCE_PUNCTUATION: &str = "-._~:/@#=+";

pub struct Index {
    location: String,
    plugins: Vec<Listed>,
}

/// One version of a plugin. Every field is safe to print, and the source to paste into a shell.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listed {
    name: String,
    version: Version,
    description: String,
    source: String,
}

/// Where an index is: at an absolute path, or at a URL.
#[derive(Clone)]
pub struct Location {
    /// As it is remembered.
    text: String,
    source: Source,
}

#[derive(Deserialize)]
struct Head {
    format: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(rename = "format")]
    _format: i64,
    #[serde(default)]
    plugin: Vec<Entry>,
}

/// An entry as it is written, and where.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: Spanned<String>,
    version: Version,
    description: Spanned<String>,
    source: Spanned<String>,
}

impl Index {
    /// Reads the indexes side by side, so that one that is slow or broken holds up no other.
    pub fn read_all(options: &Options, locations: &[Location]) -> Vec<Result<Self>> {
        std::thread::scope(|scope| {
            let readers: Vec<_> = locations.iter().map(|at| scope.spawn(move || Self::read(options, at))).collect();
            let join = |reader: std::thread::ScopedJoinHandle<_>| {
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            readers.into_iter().map(join).collect()
        })
    }

    pub fn read(options: &Options, location: &Location) -> Result<Self> {
        if let Source::File(path) = &location.source {
            ensure!(
                path.exists(),
                "there is no such file as the index {location}; check the path, or start with https://"
            );
        }
        let bytes = Client::new(options.clone()).fetch(&location.source, MAX_INDEX_BYTES)?.bytes;
        let entries = decode_text(&bytes).map_err(Into::into).and_then(|text| parse(&text));
        let entries = entries.with_context(|| format!("the index {location} is broken"))?;
        Ok(Self { location: location.to_string(), plugins: entries.into_iter().map(|(_, listed)| listed).collect() })
    }

    pub fn plugins(&self) -> &[Listed] {
        &self.plugins
    }
}

impl Listed {
    pub fn new(manifest: &Manifest, source: &Source) -> Result<Self> {
        let source = source
            .pinned()
            .context("an index cannot list a file; publish it, and give its oci:// or https:// source")?;
        Self::checked(&manifest.name, &manifest.version, &manifest.description, &source)
    }

    fn checked(name: &str, version: &Version, description: &str, source: &str) -> Result<Self> {
        let fits_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        ensure!(
            name.len() <= MAX_NAME_BYTES
                && name.starts_with(|c: char| c.is_ascii_lowercase())
                && name.chars().all(fits_name),
            "a name must be at most {MAX_NAME_BYTES} lower-case letters, digits and hyphens, like `my-name`"
        );
        ensure!(
            version.to_string().len() <= MAX_VERSION_BYTES,
            "the version of `{name}` must be at most {MAX_VERSION_BYTES} characters"
        );
        let fits_source = |c: char| c.is_ascii_alphanumeric() || SOURCE_PUNCTUATION.contains(c);
        ensure!(
            source.len() <= MAX_SOURCE_BYTES && source.chars().all(fits_source),
            "the source of `{name}` must be at most {MAX_SOURCE_BYTES} letters, digits and `{SOURCE_PUNCTUATION}`"
        );
        ensure!(
            Source::parse(source).with_context(|| format!("the source of `{name}`"))?.pinned().is_some(),
            "the source of `{name}` must be pinned, as oci://...@sha256:DIGEST or https://...#sha256=DIGEST"
        );
        Ok(Self {
            name: name.into(),
            version: version.clone(),
            description: one_line(description),
            source: source.into(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn version(&self) -> &Version {
        &self.version
    }

    pub fn description(&self) -> &str {
        &self.description
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}

impl Location {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(!text.is_empty(), "the index has no name; give a file or an https:// URL");
        match Source::parse(text)? {
            Source::File(path) => Self::of_file(&path),
            Source::Oci(_) => bail!("an index cannot be in a registry; give a file or an https:// URL"),
            source => Ok(Self { text: text.to_owned(), source }),
        }
    }

    /// A link is not resolved, so that whoever keeps it can point it at a newer file.
    fn of_file(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        let text =
            path.to_str().with_context(|| format!("{} is not a Unicode path; move the index", path.display()))?;
        Ok(Self { text: text.to_owned(), source: Source::File(path) })
    }

    /// In full. Unlike `Display`, this includes a URL's query.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

fn parse(text: &str) -> Result<Vec<(Entry, Listed)>> {
    // The parser's messages quote the text.
    let wrong = |error: witmoot_catalog::Invalid| anyhow!("{}; correct it, or tell its publisher", one_line(&error.0));
    // A later format may have other keys, so its number is read first.
    match parse_toml::<Head>(text).map_err(wrong)?.format {
        Some(FORMAT) => {}
        Some(later) if later > FORMAT => {
            bail!("it is in format {later}, and this Witmoot reads {FORMAT}; upgrade Witmoot")
        }
        _ => bail!("it does not start with `format = {FORMAT}`; check that it is an index"),
    }
    let check = |entry: Entry| {
        let listed =
            Listed::checked(entry.name.as_ref(), &entry.version, entry.description.as_ref(), entry.source.as_ref());
        let line = || 1 + text.bytes().take(entry.name.span().start).filter(|&byte| byte == b'\n').count();
        let listed = listed.with_context(|| format!("the entry at line {}", line()))?;
        Ok((entry, listed))
    };
    parse_toml::<Document>(text).map_err(wrong)?.plugin.into_iter().map(check).collect()
}
