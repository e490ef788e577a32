//! Reads what git prints about commits, notes and files. `None` is for text that is not of the form asked for.

use super::paths::{spell_path, unquote};
use crate::capability::wit::git::{Commit, Origin, Touch};
use crate::failure::excerpt;

pub(super) const COMMIT_FORMAT: &str = "--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%aI%x00%ct%x00%s";
pub(super) const TOUCH_FORMAT: &str = "--format=%x00%H %an";
const MAX_TEXT_CHARS: usize = 1_000;

pub(super) fn is_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

/// A line in [`COMMIT_FORMAT`], as the commit and its tree.
pub(super) fn commit(line: &str, is_cut: impl Fn(&str) -> bool) -> Option<(Commit, String)> {
    let fields: Vec<_> = line.splitn(8, '\0').collect();
    let [id, tree, parents, author, email, authored_at, committed_at, subject] = fields[..] else { return None };
    let commit = Commit {
        id: id.into(),
        parents: parents.split_whitespace().map(str::to_owned).collect(),
        author: excerpt(author, MAX_TEXT_CHARS),
        author_email: excerpt(email, MAX_TEXT_CHARS),
        // Versions of git differ in how they write UTC.
        authored_at: authored_at.replace("+00:00", "Z"),
        committed_at: committed_at.parse().unwrap_or_default(),
        subject: excerpt(subject, MAX_TEXT_CHARS),
        cut: is_cut(id),
    };
    Some((commit, tree.into()))
}

/// Takes one blob off the front of what `cat-file --batch=%(objectsize)` printed.
pub(super) fn next_blob<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (size, after) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')?);
    let (blob, after) = after[1..].split_at_checked(std::str::from_utf8(size).ok()?.parse().ok()?)?;
    *rest = after.get(1..)?;
    Some(blob)
}

/// Of `blame --incremental` for one line.
pub(super) fn origin(text: &str) -> Option<Origin> {
    let commit = text.split(' ').next().filter(|id| is_id(id))?;
    let path = text.lines().find_map(|line| line.strip_prefix("filename "))?;
    Some(Origin { commit: commit.into(), path: spell_path(&unquote(path)) })
}

/// Of `log --name-only` in [`TOUCH_FORMAT`].
pub(super) fn touches(text: &str) -> Vec<Touch> {
    let touch = |entry: &str| {
        let mut lines = entry.lines().filter(|line| !line.is_empty());
        let (commit, author) = lines.next()?.split_once(' ')?;
        Some(Touch { commit: commit.into(), author: author.into(), path: spell_path(&unquote(lines.next()?)) })
    };
    text.split('\0').filter_map(touch).collect()
}
