//! Srcbook's `.src.md`: a header comment, and then Markdown in which a level-1 heading is a title, and a
//! level-6 heading over a fenced block is a file.

mod blocks;
mod header;
mod markers;

use self::blocks::Block;
use self::header::Header;
use self::markers::Part;
use crate::cell::{self, Cell};
use crate::cell_api::{Kind, Language};
use crate::notebook::Notebook;
use crate::{limits, package};
use std::collections::HashSet;
use witmoot_sdk::{Error, Result};

pub(crate) struct Decoded {
    pub header: Header,
    pub cells: Vec<Cell>,
    pub warnings: Vec<String>,
}

pub(crate) fn encode(notebook: &Notebook) -> Result<String> {
    let mut parts =
        vec![Header { language: notebook.head.language, tsconfig: notebook.head.tsconfig.clone() }.write()?];
    let mut follows_bare_markdown = false;
    for cell in &notebook.cells {
        let is_bare = cell.kind == Kind::Markdown && !follows_bare_markdown && blocks::reads_back(&cell.content);
        parts.push(match cell.kind {
            Kind::Title => heading(cell),
            Kind::Markdown if is_bare => markers::escape(&cell.content),
            Kind::Markdown => markers::enclose(&cell.content),
            Kind::Code | Kind::Package => markers::escape(&file(cell)),
        });
        follows_bare_markdown = is_bare;
    }
    Ok(parts.join("\n\n") + "\n")
}

pub(crate) fn heading(cell: &Cell) -> String {
    format!("# {}", cell.content)
}

/// A code or package cell, in a fence that none of its lines can close.
pub(crate) fn file(cell: &Cell) -> String {
    let backticks = |line: &str| line.trim_start().bytes().take_while(|byte| *byte == b'`').count();
    let fence = "`".repeat(cell.content.lines().map(backticks).fold(2, usize::max) + 1);
    let language = cell.language().map_or("json", Language::name);
    format!("###### {}\n\n{fence}{language}\n{}\n{fence}", cell.name(), cell.content)
}

/// `language` stands in for a header that is missing.
pub(crate) fn decode(text: &str, language: Option<Language>) -> Result<Decoded> {
    let (text, mut warnings) = (cell::clean(text), Vec::new());
    let (header, body) = Header::read(&text, language, &mut warnings)?;
    let mut found = Vec::new();
    for part in markers::split(body)? {
        match part {
            Part::Enclosed(text) => found.push(Block::Markdown(text)),
            Part::Bare(text) => found.extend(blocks::parse(&text, &mut warnings)),
        }
    }
    if found.len() > limits::CELLS {
        return Err(Error::invalid_argument(format!(
            "The file has {} cells, and the limit is {}. Split it into several notebooks.",
            found.len(),
            limits::CELLS
        )));
    }
    let mut filenames = HashSet::new();
    let cells = found.into_iter().map(|block| match block {
        Block::Title(text) => Cell::new(Kind::Title, &text, None),
        Block::Markdown(text) => Cell::new(Kind::Markdown, &text, None),
        Block::File { name, content } if name == package::FILENAME && filenames.insert(name.clone()) => {
            Cell::new(Kind::Package, &content, None)
        }
        Block::File { name, content } if name == package::FILENAME => {
            warnings.push(format!("A second {name} was kept as Markdown."));
            Cell::new(Kind::Markdown, &file(&Cell::new(Kind::Package, &content, None)?), None)
        }
        Block::File { name, content } => {
            let filename = claim(&name, &mut filenames);
            if filename != name {
                let name = limits::quoted(&name);
                warnings.push(format!("The filename {name} is taken or not allowed, so the cell is {filename:?}."));
            }
            Cell::new(Kind::Code, &content, Some(&filename))
        }
    });
    let cells = cells.collect::<Result<_>>()?;
    let mut said = HashSet::new();
    warnings.retain(|warning| said.insert(warning.clone()));
    if warnings.len() > limits::WARNINGS {
        let rest = warnings.drain(limits::WARNINGS..).len();
        warnings.push(format!("There are {rest} more warnings."));
    }
    Ok(Decoded { header, cells, warnings })
}

/// Takes the filename nearest to `wanted` that is allowed and free.
fn claim(wanted: &str, taken: &mut HashSet<String>) -> String {
    if cell::checked_filename(wanted).is_ok() && taken.insert(wanted.into()) {
        return wanted.into();
    }
    let (stem, extension) = wanted.split_at(cell::stem(wanted).len());
    let words =
        stem.split(|c| c == '.' || c == ' ' || cell::is_barred_from_filenames(c)).filter(|word| !word.is_empty());
    // Half of the limit leaves room for a number and the extension.
    let stem: String = words.collect::<Vec<_>>().join("-").chars().take(limits::FILENAME_CHARS / 2).collect();
    let stem = if stem.trim().is_empty() { "cell" } else { stem.trim() };
    let numbered = (2..).map(|number| format!("{stem}-{number}{extension}"));
    let mut names = std::iter::once(format!("{stem}{extension}")).chain(numbered);
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
