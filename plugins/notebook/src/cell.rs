//! A cell as it is stored, and what its content and filename may be.

use crate::cell_api::{Kind, Language};
use crate::{limits, package};
use serde::{Deserialize, Serialize};
use witmoot_sdk::text::trim;
use witmoot_sdk::{Collection, Error, Result};

pub(crate) const CELLS: Collection<Cell> = Collection::new("cells");

/// These would make a filename a path, or break the import or the heading that names it.
const NOT_IN_FILENAMES: [char; 6] = ['/', '\\', '"', '\'', '`', '#'];
const EXTENSIONS: [&str; 4] = [".js", ".mjs", ".ts", ".mts"];

#[derive(Serialize, Deserialize)]
pub(crate) struct Cell {
    pub id: String,
    pub kind: Kind,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filename: Option<String>,
    /// Random, and new with each change. A hash would let redacted content be guessed.
    pub stamp: u64,
    #[serde(skip)]
    pub redacted: bool,
}

impl Cell {
    /// A code cell needs a filename.
    pub(crate) fn new(kind: Kind, content: &str, filename: Option<&str>) -> Result<Self> {
        let filename = match (kind, filename.map(str::trim)) {
            (Kind::Code, name) => Some(checked_filename(name.unwrap_or_default())?),
            (Kind::Package, None | Some(package::FILENAME)) => Some(package::FILENAME.to_owned()),
            (_, None) => None,
            (_, Some(name)) => {
                let name = limits::quoted(name);
                return Err(Error::invalid_argument(format!("Only a code cell can have the filename {name}.")));
            }
        };
        let content = if kind == Kind::Title { title(content)? } else { clean(content) };
        if content.len() > limits::CELL_BYTES {
            return Err(Error::invalid_argument(format!(
                "A cell's content takes {} bytes, and the limit is {}. Split it over several cells.",
                content.len(),
                limits::CELL_BYTES
            )));
        }
        Ok(Self { id: format!("{:012x}", random()), kind, content, filename, stamp: random(), redacted: false })
    }

    /// Its filename, else its id.
    pub(crate) fn name(&self) -> &str {
        self.filename.as_deref().unwrap_or(&self.id)
    }

    pub(crate) fn language(&self) -> Option<Language> {
        let is_typescript = self.name().ends_with(".ts") || self.name().ends_with(".mts");
        (self.kind == Kind::Code).then_some(if is_typescript { Language::Typescript } else { Language::Javascript })
    }
}

impl Language {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Javascript => "javascript",
            Self::Typescript => "typescript",
        }
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Javascript => ".js",
            Self::Typescript => ".ts",
        }
    }
}

/// The key of a cell, and of its output.
pub(crate) fn key(notebook_id: &str, cell_id: &str) -> String {
    format!("{notebook_id}/{cell_id}")
}

/// Text without a byte order mark, and with `\n` for each line end.
pub(crate) fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Text as one line, which is all that a heading can hold.
pub(crate) fn title(text: &str) -> Result<String> {
    let lines = text.split(['\n', '\r']).map(trim);
    let title = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    match title.chars().count() {
        0 => Err(Error::invalid_argument("The title is empty. Give it some words.")),
        1..=limits::TITLE_CHARS => Ok(title),
        length => Err(Error::invalid_argument(format!(
            "The title has {length} characters. Shorten it to {}.",
            limits::TITLE_CHARS
        ))),
    }
}

/// A filename without its JavaScript or TypeScript extension, if it has one.
pub(crate) fn stem(filename: &str) -> &str {
    EXTENSIONS.iter().find_map(|extension| filename.strip_suffix(extension)).unwrap_or(filename)
}

pub(crate) fn is_barred_from_filenames(character: char) -> bool {
    character.is_control() || NOT_IN_FILENAMES.contains(&character)
}

pub(crate) fn checked_filename(name: &str) -> Result<String> {
    let problem = match name {
        "" | "." => "names no file".into(),
        package::FILENAME => "is kept for the cell of kind `package`".into(),
        _ if name.chars().count() > limits::FILENAME_CHARS => {
            format!("has more than {} characters", limits::FILENAME_CHARS)
        }
        _ if name.contains("..") || name.contains(is_barred_from_filenames) => {
            "has a slash, a quote, `#`, `..` or a control character".into()
        }
        _ => return Ok(name.to_owned()),
    };
    let name = limits::quoted(name);
    Err(Error::invalid_argument(format!("The filename {name} {problem}. Give a plain name, such as \"stats.js\".")))
}

/// 48 bits, which JSON holds exactly.
fn random() -> u64 {
    let id = witmoot_sdk::new_id();
    id.rsplit('-').next().and_then(|tail| u64::from_str_radix(tail, 16).ok()).expect("a UUID ends in hexadecimal")
}
