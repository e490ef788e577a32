use std::fs;

use regex::{Regex, RegexBuilder};
use witmoot_sdk::{Error, Result};

use crate::api::{Hit, Kind, Matches, SearchRequest};
use crate::path::{self, failed};
use crate::tree::{Choice, Tree, bad_cursor};
use crate::{MAX_PAGE, chosen, text};

const DEFAULT_MATCHES: usize = 100;
const EXCERPT_BYTES: usize = 300;

struct Search<'a> {
    pattern: Regex,
    /// Plain text cannot match a line unless it matches the file, which is quicker to find out.
    is_plain: bool,
    limit: usize,
    /// The file and the line where the page before stopped.
    from: Option<(&'a str, u64)>,
    found: Matches,
}

pub fn search(request: SearchRequest) -> Result<Matches> {
    let root = path::whole(request.path.as_deref().unwrap_or("."))?;
    let from = request.cursor.as_deref().map(|cursor| {
        cursor.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?))).ok_or_else(bad_cursor)
    });
    let mut search = Search {
        pattern: compile(&request)?,
        is_plain: request.regex != Some(true),
        limit: chosen("limit", request.limit, DEFAULT_MATCHES, MAX_PAGE)?,
        from: from.transpose()?,
        found: Matches { matches: Vec::new(), next_cursor: None, skipped: 0 },
    };
    if !fs::metadata(&root).map_err(failed("search", &root))?.is_dir() {
        search.look_through(&root, &text::read_whole("search", &root)?);
        return Ok(search.found);
    }
    let choice = Choice {
        is_shallow: false,
        obeys_gitignore: request.include_ignored != Some(true),
        glob: request.glob.as_deref(),
        from: search.from.map(|(path, _)| path),
    };
    let mut tree = Tree::new(&root, choice)?;
    for (file, _) in tree.by_ref().filter(|(_, kind)| *kind == Kind::File) {
        match text::searchable(&file) {
            Some(bytes) => search.look_through(&file, &String::from_utf8_lossy(&bytes)),
            None => search.found.skipped += 1,
        }
        if search.found.next_cursor.is_some() {
            break;
        }
    }
    search.found.skipped += tree.unreadable;
    Ok(search.found)
}

fn compile(request: &SearchRequest) -> Result<Regex> {
    if request.pattern.is_empty() || request.pattern.contains('\n') {
        return Err(Error::invalid_argument("`pattern` must be one line, and not empty."));
    }
    let source = if request.regex == Some(true) { request.pattern.clone() } else { regex::escape(&request.pattern) };
    let built = RegexBuilder::new(&source).case_insensitive(request.ignore_case == Some(true)).build();
    built.map_err(|error| Error::invalid_argument(format!("`pattern` cannot be used: {error}")))
}

impl Search<'_> {
    fn look_through(&mut self, path: &str, text: &str) {
        if self.is_plain && !self.pattern.is_match(text) {
            return;
        }
        let first = self.from.filter(|(from, _)| *from == path).map_or(1, |(_, line)| line);
        for (number, line) in (1..).zip(text.trim_start_matches(text::BOM).lines()).skip_while(|(n, _)| *n < first) {
            let Some(found) = self.pattern.find(line) else { continue };
            if self.found.matches.len() == self.limit {
                self.found.next_cursor = Some(format!("{path}:{number}"));
                return;
            }
            self.found.matches.push(Hit { path: path.into(), line: number, text: excerpt(line, found.start()) });
        }
    }
}

fn excerpt(line: &str, at: usize) -> String {
    let start = at.saturating_sub(EXCERPT_BYTES / 3).min(line.len().saturating_sub(EXCERPT_BYTES));
    let (start, end) = (line.floor_char_boundary(start), line.ceil_char_boundary(start + EXCERPT_BYTES));
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), &line[start..end], mark(end < line.len())].concat()
}
