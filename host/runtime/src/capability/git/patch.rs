//! Reads what `git diff-tree --stdin -z --raw` prints, and hashes the lines of its patches.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::paths::spell_path;
use super::unreadable;
use crate::Failure;
use crate::capability::wit::git::{FileChange, Line, LineKind, Version};
use crate::failure::code;

const MAX_LINES: usize = 500_000;

type Hunks = Vec<Vec<Line>>;

struct Reader<'a> {
    rest: &'a [u8],
    lines: usize,
}

/// `pairs` are the lines that git was given. It prints each before its answer.
pub(super) fn parse(output: &[u8], pairs: &[String]) -> Result<Vec<Vec<FileChange>>, Failure> {
    let (mut reader, mut changes) = (Reader { rest: output, lines: 0 }, Vec::new());
    for (index, pair) in pairs.iter().enumerate() {
        if reader.until(b'\n')? != pair.as_bytes() {
            return Err(unreadable("diff-tree"));
        }
        let mut files = Vec::new();
        while reader.rest.starts_with(b":") {
            files.push(reader.file()?);
        }
        let patches = reader.patches(pairs.get(index + 1))?;
        for file in &mut files {
            let blob = |side: &Option<Version>| side.as_ref().map(|it| it.blob.clone()).unwrap_or_default();
            file.hunks = patches.get(&(blob(&file.before), blob(&file.after))).cloned().unwrap_or_default();
        }
        changes.push(files);
    }
    Ok(changes)
}

impl<'a> Reader<'a> {
    fn until(&mut self, end: u8) -> Result<&'a [u8], Failure> {
        let at = self.rest.iter().position(|byte| *byte == end).ok_or_else(|| unreadable("diff-tree"))?;
        let (field, rest) = self.rest.split_at(at);
        self.rest = &rest[1..];
        Ok(field)
    }

    fn file(&mut self) -> Result<FileChange, Failure> {
        let header = String::from_utf8_lossy(self.until(0)?);
        let fields: Vec<_> = header.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old_blob, new_blob, status] = fields[..] else { return Err(unreadable("diff-tree")) };
        let old_path = self.until(0)?;
        let new_path = if status.starts_with('R') { self.until(0)? } else { old_path };
        let version = |path, mode: &str, blob: &str| {
            (mode != "000000").then(|| Version { path: spell_path(path), mode: mode.into(), blob: blob.into() })
        };
        let (before, after) = (version(old_path, old_mode, old_blob), version(new_path, new_mode, new_blob));
        Ok(FileChange { before, after, hunks: Vec::new() })
    }

    /// By the blobs before and after, which spares reading quoted paths. A side that is absent is empty.
    fn patches(&mut self, next_pair: Option<&String>) -> Result<HashMap<(String, String), Hunks>, Failure> {
        self.rest = self.rest.strip_prefix(b"\0").unwrap_or(self.rest);
        let mut patches: Vec<((String, String), Hunks)> = Vec::new();
        let mut is_in_hunk = false;
        while !self.rest.is_empty() && next_pair.is_none_or(|pair| !self.rest.starts_with(pair.as_bytes())) {
            let text = self.until(b'\n')?;
            let kind = match text {
                [b' ', ..] if is_in_hunk => LineKind::Context,
                [b'+', ..] if is_in_hunk => LineKind::Added,
                [b'-', ..] if is_in_hunk => LineKind::Removed,
                [b'\\', ..] => continue,
                [b'@', b'@', ..] => {
                    patches.last_mut().ok_or_else(|| unreadable("diff-tree"))?.1.push(Vec::new());
                    is_in_hunk = true;
                    continue;
                }
                _ => {
                    patches.extend(blobs(text).map(|blobs| (blobs, Vec::new())));
                    is_in_hunk = false;
                    continue;
                }
            };
            self.lines += 1;
            if self.lines > MAX_LINES {
                return Err(Failure::new(
                    code::LIMIT,
                    format!("the changes have over {MAX_LINES} lines; ask for fewer"),
                ));
            }
            let hunk = patches.last_mut().and_then(|(_, hunks)| hunks.last_mut());
            let has_ending = !self.rest.starts_with(b"\\");
            hunk.ok_or_else(|| unreadable("diff-tree"))?.push(hash(kind, &text[1..], has_ending));
        }
        Ok(patches.into_iter().collect())
    }
}

fn blobs(header: &[u8]) -> Option<(String, String)> {
    let ids = std::str::from_utf8(header.strip_prefix(b"index ")?).ok()?.split(' ').next()?;
    let blob = |id: &str| if id.bytes().all(|digit| digit == b'0') { String::new() } else { id.to_owned() };
    ids.split_once("..").map(|(before, after)| (blob(before), blob(after)))
}

fn hash(kind: LineKind, text: &[u8], has_ending: bool) -> Line {
    let exact = Sha256::new_with_prefix(text).chain_update(if has_ending { "\n" } else { "" }).finalize();
    let is_style = |byte: &u8| byte.is_ascii_whitespace() || b"'\"`;,".contains(byte);
    let loose = text.split(is_style).fold(Sha256::new(), |sum, word| sum.chain_update(word)).finalize();
    let number = |digest: &[u8], index: usize| u64::from_be_bytes(digest.as_chunks().0[index]);
    Line {
        kind,
        exact: (number(&exact, 0), number(&exact, 1), number(&exact, 2), number(&exact, 3)),
        loose: number(&loose, 0),
        letters: text.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).count() as u32,
    }
}
