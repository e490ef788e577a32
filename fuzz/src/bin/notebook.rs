//! Notebooks as Markdown, and people's text inside Markdown.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

extern crate witmoot_fuzz as witmoot_sdk;

#[path = "../../../plugins/notebook/src/cell.rs"]
mod cell;
#[path = "../../../plugins/notebook/src/limits.rs"]
mod limits;
#[path = "../../../plugins/notebook/src/package.rs"]
mod package;
#[path = "../../../plugins/notebook/src/srcbook/mod.rs"]
mod srcbook;

use pulldown_cmark::{Event, Options, Parser, Tag};
use witmoot_fuzz::{markup, texts};

use self::cell::Cell;
use self::cell_api::{Kind, Language};
use self::notebook::{Head, Notebook};

witmoot_fuzz::targets! { notebook_file => file, notebook_cells => cells, markup => markup }

fn file(bytes: &[u8]) {
    let [text] = texts(bytes);
    if let Ok(decoded) = srcbook::decode(&text, Some(Language::Javascript)) {
        check_export(decoded.cells, decoded.header.tsconfig);
    }
}

/// NULs part the cells, and each one's first character picks its kind.
fn cells(bytes: &[u8]) {
    let [text] = texts(bytes);
    let cell = |(place, text): (usize, &str)| match text.split_at_checked(1)? {
        ("t", content) => Cell::new(Kind::Title, content, None).ok(),
        ("c", content) => Cell::new(Kind::Code, content, Some(&format!("{place}.js"))).ok(),
        ("n", name) => Cell::new(Kind::Code, "", Some(&format!("{name}{place}"))).ok(),
        (_, content) => Cell::new(Kind::Markdown, content, None).ok(),
    };
    check_export(text.split('\0').take(limits::CELLS).enumerate().filter_map(cell).collect(), None);
}

/// An export loads as the same cells.
fn check_export(cells: Vec<Cell>, tsconfig: Option<String>) {
    let notebook = Notebook { head: Head { language: Language::Javascript, tsconfig }, cells };
    let text = srcbook::encode(&notebook).unwrap();
    let loaded = srcbook::decode(&text, None).unwrap();
    let outline = |cells: &[Cell]| -> Vec<_> {
        cells.iter().map(|cell| (cell.kind, cell.filename.clone(), cell.content.clone())).collect()
    };
    assert_eq!(outline(&loaded.cells), outline(&notebook.cells), "{text:?}");
    assert_eq!(loaded.header.tsconfig, notebook.head.tsconfig);
}

/// A Markdown parser finds only text in it.
fn markup(bytes: &[u8]) {
    let [text] = texts(bytes);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    for markdown in [markup::paragraphs(&text), format!("Name: {}", markup::line(&text))] {
        for event in Parser::new_ext(&markdown, options) {
            let is_text =
                matches!(event, Event::Start(Tag::Paragraph) | Event::End(_) | Event::Text(_) | Event::HardBreak);
            assert!(is_text, "{event:?} in {markdown:?}");
        }
    }
    assert!(!markup::mermaid_label(&text).contains(['"', '\n', '<', '`', '%', '[', ']']));
}

/// Stands in for the bindings.
mod cell_api {
    use serde::{Deserialize, Serialize};

    #[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
    pub(crate) enum Kind {
        Title,
        Markdown,
        Code,
        Package,
    }

    #[derive(Clone, Copy, Deserialize, Serialize)]
    #[serde(rename_all = "lowercase")]
    pub(crate) enum Language {
        Javascript,
        Typescript,
    }
}

mod notebook {
    pub(crate) struct Head {
        pub(crate) language: crate::Language,
        pub(crate) tsconfig: Option<String>,
    }

    pub(crate) struct Notebook {
        pub(crate) head: Head,
        pub(crate) cells: Vec<crate::Cell>,
    }
}
