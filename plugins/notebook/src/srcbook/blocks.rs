//! Cuts Markdown into titles, files and the text between them. Only top-level blocks count, so a
//! heading inside a fence, a quote or a list is text.

use crate::{cell, limits, package};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};
use std::ops::Range;

const BINDING: &str = "<!-- thoughtbox:cell ";
const AWAIT: &str = "<!-- thoughtbox:await ";
const CODE_LANGUAGES: [&str; 4] = ["javascript", "js", "typescript", "ts"];

#[derive(PartialEq)]
pub(super) enum Block {
    Title(String),
    Markdown(String),
    File { name: String, content: String },
}

/// A top-level block of Markdown, and where it is.
struct Element {
    shape: Shape,
    range: Range<usize>,
}

enum Shape {
    Heading(HeadingLevel),
    Fence { language: String, content: String },
    Html,
    Other,
}

/// Whether a Markdown cell can be written as it is, with other cells after it.
pub(super) fn reads_back(markdown: &str) -> bool {
    let expected = [Block::Markdown(markdown.into()), Block::Title("next".into())];
    let mut warnings = Vec::new();
    parse(&format!("{markdown}\n\n# next\n"), &mut warnings) == expected && warnings.is_empty()
}

pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Vec<Block> {
    let elements = elements(text);
    let (mut blocks, mut taken) = (Vec::new(), 0);
    for (index, Element { shape, range }) in elements.iter().enumerate() {
        let source = &text[range.clone()];
        let found = match shape {
            Shape::Heading(HeadingLevel::H1) => {
                cell::title(heading_text(source)).ok().map(|title| (Block::Title(title), range.end))
            }
            Shape::Heading(HeadingLevel::H6) => file(heading_text(source), &elements[index + 1..], text, warnings),
            Shape::Html if source.starts_with(AWAIT) => {
                warnings.push("Thoughtbox's await cells do nothing here, and were kept as Markdown.".into());
                None
            }
            Shape::Fence { .. } if is_open(source) => {
                let line = limits::quoted(source.lines().find(|line| line.contains(' ')).unwrap_or(source));
                warnings.push(format!("The fence at {line} is never closed, so it holds all the text after it."));
                None
            }
            _ => None,
        };
        if let Some((block, end)) = found {
            blocks.extend(markdown(&text[taken..range.start]));
            blocks.push(block);
            taken = end;
        }
    }
    blocks.extend(markdown(&text[taken..]));
    blocks
}

fn elements(text: &str) -> Vec<Element> {
    let (mut elements, mut depth) = (Vec::<Element>::new(), 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if depth == 0 {
            let shape = match &event {
                Event::Start(Tag::Heading { level, .. }) => Shape::Heading(*level),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    let language = info.split_whitespace().next().unwrap_or_default().to_lowercase();
                    Shape::Fence { language, content: String::new() }
                }
                Event::Start(Tag::HtmlBlock) => Shape::Html,
                _ => Shape::Other,
            };
            elements.push(Element { shape, range });
        }
        match (event, elements.last_mut()) {
            (Event::Start(_), _) => depth += 1,
            (Event::End(_), _) => depth -= 1,
            (Event::Text(code), Some(Element { shape: Shape::Fence { content, .. }, .. })) => content.push_str(&code),
            _ => {}
        }
    }
    elements
}

/// The file that a level-6 heading names, if it does, and where that ends.
fn file(name: &str, following: &[Element], text: &str, warnings: &mut Vec<String>) -> Option<(Block, usize)> {
    let is_filename = name == package::FILENAME || cell::stem(name) != name;
    let is_bound = following.first().is_some_and(|element| text[element.range.clone()].starts_with(BINDING));
    match following.get(usize::from(is_bound)) {
        Some(Element { shape: Shape::Fence { language, content }, range })
            if is_filename || !name.is_empty() && CODE_LANGUAGES.contains(&language.as_str()) =>
        {
            if is_bound {
                warnings.push(format!("Thoughtbox's contract or validator for {} was dropped.", limits::quoted(name)));
            }
            let content = content.strip_suffix('\n').unwrap_or(content).into();
            Some((Block::File { name: name.into(), content }, range.end))
        }
        _ if is_filename => {
            let name = limits::quoted(name);
            warnings.push(format!("No fenced code follows the heading {name}, so it was kept as Markdown."));
            None
        }
        _ => None,
    }
}

/// As it was typed: `__init__.js` has no emphasis.
fn heading_text(source: &str) -> &str {
    match source.trim().rsplit_once('\n') {
        Some((underlined, _)) => underlined,
        None => source.trim().trim_start_matches('#').trim(),
    }
}

fn is_open(fence: &str) -> bool {
    let fence = fence.trim();
    let opening = &fence[..fence.find(|c| c != '`' && c != '~').unwrap_or(fence.len())];
    fence.rsplit_once('\n').is_none_or(|(_, last)| !last.trim_start().starts_with(opening))
}

/// The text between two cells, without the blank lines around it.
fn markdown(text: &str) -> Option<Block> {
    let first = text.find(|c: char| !c.is_whitespace())?;
    let last = text.trim_end().len();
    let start = text[..first].rfind('\n').map_or(0, |at| at + 1);
    let end = text[last..].find('\n').map_or(text.len(), |at| last + at);
    Some(Block::Markdown(text[start..end].into()))
}
