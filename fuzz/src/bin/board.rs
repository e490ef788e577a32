//! Transcripts, globs and paths.
#![no_main]
#![allow(dead_code, unused_imports, reason = "the included files hold more than their parsers")]

extern crate witmoot_fuzz as witmoot_sdk;

#[path = "../../../plugins/board/src/glob.rs"]
mod glob;
#[path = "../../../plugins/board/src/input.rs"]
mod input;
#[path = "../../../plugins/board/src/limits.rs"]
mod limits;
#[path = "../../../plugins/board/src/path.rs"]
mod path;

use witmoot_fuzz::{piece_size, texts};

use self::glob::Glob;

witmoot_fuzz::targets! { transcript => ingest::transcript, glob => globs, board_path => paths }

#[path = "../../../plugins/board/src/ingest"]
mod ingest {
    mod formats;
    mod patch;
    mod reading;
    mod scanner;
    mod splitter;

    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    use self::scanner::Scanner;
    use super::*;
    use crate::api::ingest::Format::{ClaudeCode, Codex, Gemini, Generic, Grok};

    fn digest(parts: &[&str]) -> String {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(parts).to_string()
    }

    /// In every format, a transcript that comes in pieces has the findings that it has whole.
    pub(super) fn transcript(bytes: &[u8]) {
        let [text] = texts(bytes);
        let (start, end) = text.split_at(text.floor_char_boundary(text.len() * piece_size(bytes) / 17));
        for format in [Generic, ClaudeCode, Codex, Gemini, Grok] {
            let whole = Scanner::new(format).read(&text, false);
            let pieced = Scanner::new(format).read(start, true).and_then(|first| {
                assert!(first.findings.is_empty(), "too few for a batch");
                Scanner::resume(&first.next.unwrap()).unwrap().read(end, false)
            });
            assert_eq!(format!("{whole:?}"), format!("{pieced:?}"));
        }
    }
}

/// Overlap is mutual, and two globs that match one file overlap.
fn globs(bytes: &[u8]) {
    let given = texts::<3>(bytes);
    if given.iter().any(|text| text.contains(char::is_control) || text.len() > limits::PATH_BYTES) {
        return;
    }
    let [one, other, name] = given;
    let (Ok(a), Ok(b), file) = (Glob::parse(&one), Glob::parse(&other), Glob::literal(&name)) else { return };
    assert_eq!(a.overlaps(&b), b.overlaps(&a));
    // With a slash, the file could be a folder that one glob covers and the other reaches into.
    if ![&one, &other, &name].iter().any(|text| text.contains('/')) && a.overlaps(&file) && b.overlaps(&file) {
        assert!(a.overlaps(&b));
    }
    let escaped: String = name.chars().flat_map(|c| ['\\', c].into_iter().skip(usize::from(c == '/'))).collect();
    assert!(Glob::parse(&escaped).unwrap().overlaps(&file));
}

/// A file has one spelling.
fn paths(bytes: &[u8]) {
    let [text] = texts(bytes);
    let Ok(path) = path::normalize("path", &text) else { return };
    assert!(!path.contains("//") && !path.contains("/./"));
    assert!(path.split('/').skip_while(|name| *name == "..").all(|name| name != ".."));
    for respelt in [path.clone(), format!("{path}/x/.."), path.replace('/', "//")] {
        assert!(path::normalize("path", &respelt).ok().is_none_or(|again| again == path));
    }
}

/// Stands in for the bindings.
mod api {
    pub(crate) mod file {
        #[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum ChangeKind {
            Added,
            Modified,
            Deleted,
        }
    }

    pub(crate) mod ingest {
        use serde::{Deserialize, Serialize};

        #[derive(Clone, Copy, Deserialize, Serialize)]
        pub(crate) enum Format {
            Generic,
            ClaudeCode,
            Codex,
            Gemini,
            Grok,
        }

        #[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
        pub(crate) enum FindingKind {
            File,
            Decision,
            Note,
        }

        #[derive(Debug, Deserialize, Serialize)]
        pub(crate) struct Finding {
            pub(crate) kind: FindingKind,
            pub(crate) text: String,
            pub(crate) change: Option<super::file::ChangeKind>,
            pub(crate) rationale: Option<String>,
            pub(crate) at: Option<String>,
            pub(crate) marks: Vec<String>,
            pub(crate) by_position: Option<bool>,
        }

        #[derive(Debug)]
        pub(crate) struct Scanned {
            pub(crate) findings: Vec<Finding>,
            pub(crate) skipped: u64,
            pub(crate) next: Option<String>,
        }
    }
}
