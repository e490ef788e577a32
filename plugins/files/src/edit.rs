use std::time::Duration;

use similar::TextDiff;
use witmoot_sdk::{Error, Result};

use crate::api::{EditRequest, Edited};
use crate::path::{self, failed};
use crate::replace::replace;
use crate::text;

const MAX_DIFF_BYTES: usize = 10_000;
/// After this the diff is still right, though it may not be the shortest.
const DIFF_TIME: Duration = Duration::from_millis(500);
const MAX_LINES_NAMED: usize = 10;

pub fn edit(request: EditRequest) -> Result<Edited> {
    let path = path::whole(&request.path)?;
    let (old, new) = (request.old_text.replace("\r\n", "\n"), request.new_text.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(Error::invalid_argument("`oldText` is empty. To create a file or add to one, use `files.write`."));
    } else if old == new {
        return Err(Error::invalid_argument("`oldText` and `newText` are the same, so there is nothing to change."));
    }
    // If another caller changes the file meanwhile, the edit is made again on top of theirs.
    loop {
        if let Some(edited) = attempt(&path, &old, &new, request.replace_all == Some(true))? {
            return Ok(edited);
        }
    }
}

fn attempt(path: &str, old: &str, new: &str, wants_all: bool) -> Result<Option<Edited>> {
    let whole = text::read_whole("edit", path)?;
    let body = whole.strip_prefix(text::BOM).unwrap_or(&whole);
    // Matching ignores how lines end. Replacing leaves every byte outside a match as it was.
    let plain = body.replace("\r\n", "\n");
    let starts = occurrences(path, &plain, old, wants_all)?;
    let new = if text::uses_crlf(body.as_bytes()) { text::with_crlf(new) } else { new.to_owned() };
    if new.len().saturating_sub(old.len()).saturating_mul(starts.len()) > text::MAX_BYTES {
        return Err(Error::new("limit", format!("The edit would add more than {} MiB.", text::MAX_BYTES >> 20)));
    }

    let (mut after, mut rest, mut passed) = (whole[..whole.len() - body.len()].to_owned(), body, 0);
    for start in &starts {
        after += take(&mut rest, start - passed);
        take(&mut rest, old.len());
        after += &new;
        passed = start + old.len();
    }
    after += rest;
    let diff = diff(path, &plain, &after[whole.len() - body.len()..].replace("\r\n", "\n"));
    let is_as_read = || text::start_of(path, whole.len() + 1).is_ok_and(|now| now == whole.as_bytes());
    let replaced = replace(path, after.as_bytes(), is_as_read).map_err(failed("edit", path))?;
    Ok(replaced.then(|| Edited { replacements: starts.len() as u32, diff, path: path.into() }))
}

fn occurrences(path: &str, text: &str, old: &str, wants_all: bool) -> Result<Vec<usize>> {
    let mut starts: Vec<_> = text.match_indices(old).map(|(start, _)| start).collect();
    let line_of = |start: &usize| (text[..*start].matches('\n').count() + 1).to_string();
    // "aa" is in "aaa" twice.
    if let ([only], false) = (&starts[..], wants_all) {
        let next = text.ceil_char_boundary(only + 1);
        starts.extend(text[next..].find(old).map(|start| next + start));
    }
    if starts.is_empty() {
        let first = old.lines().map(str::trim).find(|line| !line.is_empty());
        let hint = first.and_then(|first| text.find(first)).map_or_else(String::new, |start| {
            format!(" Its first line is at line {}, so the spacing or a later line differs.", line_of(&start))
        });
        return Err(Error::not_found(format!(
            "`oldText` is not in {path}.{hint} Read the file, and copy the text exactly."
        )));
    } else if starts.len() > 1 && !wants_all {
        let lines: Vec<_> = starts.iter().take(MAX_LINES_NAMED).map(line_of).collect();
        return Err(Error::conflict(format!(
            "`oldText` is in {path} {} times (lines {}). Give more of its surroundings, or set `replaceAll`.",
            starts.len(),
            lines.join(", ")
        )));
    }
    Ok(starts)
}

/// Splits off the start of some text that is this long when each CRLF counts as one.
fn take<'a>(text: &mut &'a str, plain_bytes: usize) -> &'a str {
    let end = (0..plain_bytes).fold(0, |end, _| end + 1 + usize::from(text.as_bytes()[end..].starts_with(b"\r\n")));
    let taken;
    (taken, *text) = text.split_at(end);
    taken
}

fn diff(path: &str, before: &str, after: &str) -> String {
    let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
    let diff = lines.unified_diff().header(path, path).to_string();
    if diff.len() <= MAX_DIFF_BYTES {
        return diff;
    }
    format!("{}\n[The diff is cut here. The whole edit was made.]\n", &diff[..diff.floor_char_boundary(MAX_DIFF_BYTES)])
}
