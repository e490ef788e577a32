//! Traces: hashes by which the change to one file is known again, even inside a larger change or after an edit.
//! An attribution's `hunk` holds them. They are stored and shared, so what is hashed can never change.

use super::history::{path_of, paths_of};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use witmoot_sdk::git::{Commit, FileChange, Line, LineKind};

const FORMAT: &str = "wm1:";
/// The `hunk` of an attribution to a person that only an agent vouches for.
pub(super) const HEARSAY: &str = "wm1:hearsay";

/// A line with fewer letters, such as `return undefined;`, is written by everyone.
const DISTINCTIVE_LETTERS: u32 = 16;
/// A trace keeps the smallest of its marks, which is a fair sample of them.
const SAMPLE: usize = 64;
/// For the traces of one commit together, so that one of very many files has smaller samples.
const COMMIT_SAMPLE: usize = 8_192;
const LEAST_SAMPLE: usize = 4;
/// Lines by which a trace is looked up from another file.
const INDEXED_LINES: usize = 8;
/// Lines by which a file is known under another name in an amended commit.
const KIN_LINES: usize = 3;
/// The most that the store indexes for one record.
const MAX_KEYS: usize = 1_000;
const EMPTY_BLOBS: [&str; 2] = ["e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda118543"];

pub(super) type Mark = u64;

/// The lists are sorted.
pub(super) struct Trace {
    pub(super) path: Mark,
    /// The whole of the file's change, wherever in the file it is.
    pub(super) exact: Mark,
    /// Any one of these shows a descent: what amend and rebase keep of a commit, or a new file's whole content.
    pub(super) kin: Vec<Mark>,
    /// Each changed line with a neighbour, so that a short line counts only in its place.
    places: Vec<Mark>,
    /// Each added line that is distinctive.
    pub(super) lines: Vec<Mark>,
}

/// A changed file, with all of its marks.
pub(super) struct Traced {
    pub(super) path: String,
    /// Of its path before and after.
    pub(super) paths: Vec<Mark>,
    pub(super) trace: Trace,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    Similar,
    Exact,
}

impl Traced {
    pub(super) fn all(commit: &Commit, files: &[FileChange]) -> Vec<Self> {
        let loose = |kind| lines(files).filter(|line| line.kind == kind).map(|line| line.loose).collect::<HashSet<_>>();
        // Whoever moves or indents a line has not written it.
        let moved = &loose(LineKind::Added) & &loose(LineKind::Removed);
        let traced = |file| Self {
            path: path_of(file).into(),
            paths: paths_of(file).into_iter().map(|path| mark("path", &[path], &[])).collect(),
            trace: Trace::of(commit, file, &moved),
        };
        files.iter().map(traced).collect()
    }

    /// Whether this change carries on a stored one.
    pub(super) fn likeness(&self, stored: &Trace) -> Option<Likeness> {
        if self.trace.exact == stored.exact {
            return Some(Likeness::Exact);
        }
        let shared = |own: &[Mark], theirs: &[Mark]| theirs.iter().filter(|it| own.binary_search(it).is_ok()).count();
        let (places, lines) = (shared(&self.trace.places, &stored.places), shared(&self.trace.lines, &stored.lines));
        let is_similar = if self.paths.contains(&stored.path) {
            places >= stored.places.len().div_ceil(2).clamp(1, 8) || lines >= stored.lines.len().div_ceil(3).clamp(1, 4)
        } else {
            // Small files of one kind, such as manifests, share most of their lines.
            lines >= (stored.lines.len() * 9).div_ceil(10).clamp(3, SAMPLE / 2)
        };
        (is_similar || shared(&self.trace.kin, &stored.kin) > 0).then_some(Likeness::Similar)
    }
}

impl Trace {
    fn of(commit: &Commit, file: &FileChange, moved: &HashSet<u64>) -> Self {
        let (path, one) = (path_of(file), std::slice::from_ref(file));
        let changed: Vec<_> = lines(one).filter(|line| line.kind != LineKind::Context).collect();
        let written = changed.iter().filter(|line| line.kind == LineKind::Added && !moved.contains(&line.loose));
        let distinctive = sorted(written.filter(|it| it.letters >= DISTINCTIVE_LETTERS).map(|it| it.loose).collect());
        let edit: Vec<_> = changed.iter().flat_map(|line| [side(line.kind), line.exact.0]).collect();

        let (before, after) = (file.before.as_ref(), file.after.as_ref());
        let (old_path, mode) = (before.map_or("", |it| &it.path), after.map_or("", |it| &it.mode));
        let new_blob = after.filter(|it| before.is_none_or(|old| old.blob != it.blob)).map_or("", |it| &it.blob);
        let mut exact = edit.clone();
        // An edit of blank lines or brackets is everyone's, except in its place.
        if changed.iter().all(|line| line.letters == 0) {
            exact.extend(lines(one).map(|line| line.loose));
        }
        let exact = mark("exact", &[old_path, path, mode, if changed.is_empty() { new_blob } else { "" }], &exact);

        let (who, when, what) = (&commit.author_email, &commit.authored_at, &commit.subject);
        let mut kin = vec![mark("commit", &[who, when, what, path], &[])];
        kin.extend((!edit.is_empty()).then(|| mark("commit", &[who, when, what], &edit)));
        // An amend may also rename the file and edit it.
        let worded = changed.iter().filter(|line| line.kind == LineKind::Added && line.letters > 0);
        let sample = sorted(worded.map(|line| line.loose).collect()).into_iter().take(KIN_LINES);
        kin.extend(sample.map(|line| mark("commit line", &[who, when, what], &[line])));
        let is_opaque = changed.is_empty() && !EMPTY_BLOBS.iter().any(|empty| new_blob.starts_with(empty));
        kin.extend(
            (before.is_none() && (is_opaque || !distinctive.is_empty())).then(|| mark("file", &[new_blob], &[])),
        );

        let places = sorted(file.hunks.iter().flat_map(|hunk| places(hunk, moved)).collect());
        Self { path: mark("path", &[path], &[]), exact, kin: sorted(kin), places, lines: distinctive }
    }

    fn encode(&self, sample: usize) -> String {
        let list = |marks: &[Mark], most: usize| {
            BASE64.encode(marks.iter().take(most).flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>())
        };
        let whole = |marks: &[Mark]| list(marks, marks.len());
        [whole(&[self.path, self.exact]), whole(&self.kin), list(&self.places, sample), list(&self.lines, sample)]
            .join(".")
    }

    fn decode(text: &str) -> Option<Self> {
        let list =
            |text| Some(BASE64.decode(text).ok()?.as_chunks().0.iter().map(|it| Mark::from_be_bytes(*it)).collect());
        let lists: Vec<Vec<Mark>> = text.split('.').map(list).collect::<Option<_>>()?;
        let [names, kin, places, lines] = lists.try_into().ok()?;
        let [path, exact] = names.try_into().ok()?;
        Some(Self { path, exact, kin, places, lines })
    }

    /// The marks that find it from another file.
    pub(super) fn distant_marks(&self) -> impl Iterator<Item = Mark> {
        self.kin.iter().chain(self.lines.iter().take(INDEXED_LINES)).copied()
    }
}

/// For an attribution of one of a commit's files, or with no `path`, of them all.
pub(super) fn hunk(files: &[Traced], path: Option<&str>) -> String {
    let (sample, path) =
        ((COMMIT_SAMPLE / files.len().max(1)).clamp(LEAST_SAMPLE, SAMPLE), path.map(|it| mark("path", &[it], &[])));
    let chosen = files.iter().filter(|file| path.is_none_or(|path| file.paths.contains(&path)));
    format!("{FORMAT}{}", chosen.map(|file| file.trace.encode(sample)).collect::<Vec<_>>().join(" "))
}

/// A `hunk` that another program wrote has none.
pub(super) fn traces(hunk: Option<&str>) -> Vec<Trace> {
    hunk.and_then(|hunk| hunk.strip_prefix(FORMAT)).unwrap_or_default().split(' ').filter_map(Trace::decode).collect()
}

/// What the index finds an attribution by.
pub(super) fn keys(hunk: Option<&str>) -> Vec<String> {
    let traces = traces(hunk);
    let marks = traces.iter().map(|trace| trace.path).chain(traces.iter().flat_map(Trace::distant_marks));
    marks.take(MAX_KEYS).map(key).collect()
}

pub(super) fn key(mark: Mark) -> String {
    BASE64.encode(mark.to_be_bytes())
}

fn places(hunk: &[Line], moved: &HashSet<u64>) -> Vec<Mark> {
    let mut marks = Vec::new();
    for kind in [LineKind::Added, LineKind::Removed] {
        let is_seen = |line: &&Line| line.letters > 0 && [kind, LineKind::Context].contains(&line.kind);
        let seen: Vec<_> = [None].into_iter().chain(hunk.iter().filter(is_seen).map(Some)).chain([None]).collect();
        for pair in seen.windows(2) {
            if pair.iter().flatten().any(|line| line.kind == kind && !moved.contains(&line.loose)) {
                let loose = |line: Option<&Line>| line.map_or(0, |line| line.loose);
                marks.push(mark("place", &[], &[side(kind), loose(pair[0]), loose(pair[1])]));
            }
        }
    }
    marks
}

fn lines(files: &[FileChange]) -> impl Iterator<Item = &Line> {
    files.iter().flat_map(|file| file.hunks.iter().flatten())
}

fn side(kind: LineKind) -> u64 {
    u64::from(kind == LineKind::Added)
}

fn mark(purpose: &str, texts: &[&str], numbers: &[u64]) -> Mark {
    let sum = [purpose].iter().chain(texts).fold(Sha256::new(), |sum, text| sum.chain_update(text).chain_update([0]));
    let sum = numbers.iter().fold(sum, |sum, number| sum.chain_update(number.to_be_bytes()));
    Mark::from_be_bytes(sum.finalize().as_chunks().0[0])
}

fn sorted(mut marks: Vec<Mark>) -> Vec<Mark> {
    marks.sort_unstable();
    marks.dedup();
    marks
}
