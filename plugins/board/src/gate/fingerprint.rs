//! Fingerprints: hashes by which a whole change is known to be the one that was reviewed. They are stored, shared and
//! signed, so what is hashed can never change.

use crate::attribution::history::{self, path_of};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use sha2::{Digest, Sha256};
use std::fmt;
use witmoot_sdk::Result;
use witmoot_sdk::git::{self, Commit, Comparison, FileChange, Line, LineKind, Selection};

const FORMAT: &str = "wm1:";
/// The most commits that can be squashed and keep their approvals.
const SQUASHED: u32 = 25;
/// An edit's place is told by the lines around it, as far as the first that has this many letters.
const LANDMARK_LETTERS: u32 = 4;
const CONTEXT_LINES: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct Fingerprint {
    /// Paths, modes, and every edit byte for byte with its neighbours. Empty if nothing changed.
    patch: String,
    /// The changed files before and after. They tell apart places in a file that look alike.
    before: String,
    after: String,
}

/// What a review's `change` holds.
pub(crate) struct Reviewed {
    pub(super) own: Fingerprint,
    /// For each of the commit's nearest ancestors: its change, and the sum of all from it to the commit, which is
    /// empty if no squash can start there.
    squashes: Vec<(Fingerprint, Fingerprint)>,
}

impl Fingerprint {
    pub(crate) fn of(files: &[FileChange]) -> Self {
        let mut files: Vec<_> = files.iter().collect();
        files.sort_by_key(|file| path_of(file));
        let (mut patch, mut before, mut after) = (Sha256::new(), Sha256::new(), Sha256::new());
        for file in &files {
            let sides = [file.before.as_ref(), file.after.as_ref()];
            let [paths, modes, blobs] = [
                sides.map(|side| side.map_or("", |it| &it.path)),
                sides.map(|side| side.map_or("", |it| &it.mode)),
                sides.map(|side| side.map_or("", |it| &it.blob)),
            ];
            let changed = |pair: [&str; 2]| if pair[0] == pair[1] { String::new() } else { pair.join(" ") };
            let content = if file.hunks.is_empty() { changed(blobs) } else { String::new() };
            patch.update(format!("file\0{}\0{}\0{}\0{content}\0", paths[0], paths[1], changed(modes)));
            file.hunks.iter().for_each(|hunk| add_edits(&mut patch, hunk));
            before.update(format!("{}\0", blobs[0]));
            after.update(format!("{}\0", blobs[1]));
        }
        let text =
            |sum: Sha256, bytes: usize| BASE64.encode(&sum.finalize()[..if files.is_empty() { 0 } else { bytes }]);
        Self { patch: text(patch, 32), before: text(before, 9), after: text(after, 18) }
    }

    /// The same edits to the same files must also give the same files. Commits that change nothing are not alike.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        !self.is_empty() && self.patch == other.patch && (self.before != other.before || self.after == other.after)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.patch.is_empty()
    }

    pub(super) fn key(&self) -> &String {
        &self.patch
    }

    fn parse(text: &str) -> Option<Self> {
        let parts: Vec<_> =
            text.split('.').map(|part| (part.len() <= 64).then(|| part.to_owned())).collect::<Option<_>>()?;
        let [patch, before, after] = parts.try_into().ok()?;
        Some(Self { patch, before, after })
    }
}

impl Reviewed {
    pub(crate) fn alone(own: Fingerprint) -> Self {
        Self { own, squashes: Vec::new() }
    }

    /// What a squash would give is worked out now, since by then the commits may be gone.
    pub(super) fn of(commit: &Commit) -> Result<Self> {
        let own = Fingerprint::of(&history::changes(commit)?);
        let run = git::log(&Selection::Range(commit.id.clone()), SQUASHED)?;
        let straight = run.iter().take_while(|it| it.parents.len() == 1 && !it.cut).count();
        let mut earlier: Vec<_> =
            run[..straight].iter().skip(1).map(|it| (it.id.clone(), it.parents.first().cloned())).collect();
        if let Some(merge) = run.get(straight) {
            earlier.extend(Self::across(merge, &run[..straight], commit)?);
        }
        while !earlier.is_empty() {
            let members = earlier.iter().map(|(id, _)| Comparison { commit: id.clone(), base: None });
            let bases = earlier.iter().filter_map(|(_, base)| base.clone());
            let sums = bases.map(|base| Comparison { commit: commit.id.clone(), base: Some(base) });
            match git::changes(&members.chain(sums).collect::<Vec<_>>(), true) {
                Err(error) if history::is_too_large(&error) => earlier.truncate(earlier.len() / 2),
                changes => {
                    let mut members: Vec<_> = changes?.iter().map(|files| Fingerprint::of(files)).collect();
                    let mut sums = members.split_off(earlier.len()).into_iter();
                    let sums =
                        earlier.iter().map(|(_, base)| base.as_ref().and_then(|_| sums.next()).unwrap_or_default());
                    return Ok(Self { own, squashes: members.into_iter().zip(sums).collect() });
                }
            }
        }
        Ok(Self::alone(own))
    }

    /// A branch that has merged its base is squashed onto that base, and only as a whole. So of its commits from the
    /// merge back, the last alone has a base to be compared with.
    fn across(merge: &Commit, later: &[Commit], commit: &Commit) -> Result<Vec<(String, Option<String>)>> {
        let [_, base] = &merge.parents[..] else { return Ok(Vec::new()) };
        let mut branch = git::log(&Selection::Range(format!("{base}..{}", commit.id)), SQUASHED + 1)?;
        if branch.len() > SQUASHED as usize || branch.iter().any(|it| it.cut) {
            return Ok(Vec::new());
        }
        branch.retain(|it| it.id != commit.id && later.iter().all(|later| later.id != it.id));
        let count = branch.len();
        Ok(branch.into_iter().zip(1..).map(|(it, number)| (it.id, (number == count).then(|| base.clone()))).collect())
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut parts = text.strip_prefix(FORMAT)?.split(' ');
        let own = Fingerprint::parse(parts.next()?)?;
        let pair =
            |part: &str| part.split_once('+').and_then(|(a, b)| Fingerprint::parse(a).zip(Fingerprint::parse(b)));
        Some(Self { own, squashes: parts.take(SQUASHED as usize).map(pair).collect::<Option<_>>()? })
    }

    /// What the index finds a review by.
    pub(crate) fn keys(&self) -> Vec<String> {
        let changes = self.sums().chain([&self.own]);
        changes.filter(|change| !change.is_empty()).map(|change| change.patch.clone()).collect()
    }

    /// What squashing it with earlier commits would give.
    pub(super) fn sums(&self) -> impl Iterator<Item = &Fingerprint> {
        self.squashes.iter().map(|(_, sum)| sum).filter(|sum| !sum.is_empty())
    }

    /// The earlier changes that, squashed with the reviewed one, make `change`.
    pub(super) fn squashed_into(&self, change: &Fingerprint) -> Option<Vec<&Fingerprint>> {
        let last = self.squashes.iter().position(|(_, sum)| sum.is_same(change))?;
        Some(self.squashes[..=last].iter().map(|(member, _)| member).filter(|member| !member.is_empty()).collect())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}.{}", self.patch, self.before, self.after)
    }
}

impl fmt::Display for Reviewed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{FORMAT}{}", self.own)?;
        self.squashes.iter().try_for_each(|(member, sum)| write!(f, " {member}+{sum}"))
    }
}

/// Each edit stands by itself, so it does not matter how git groups them into hunks.
fn add_edits(sum: &mut Sha256, hunk: &[Line]) {
    let is_context = |line: &Line| line.kind == LineKind::Context;
    let runs: Vec<_> = hunk.chunk_by(|a, b| is_context(a) == is_context(b)).collect();
    for (index, edit) in runs.iter().enumerate().filter(|(_, run)| !is_context(&run[0])) {
        let (above, below) = (runs[..index].last().copied(), runs.get(index + 1).copied());
        let (above, below) =
            (landmarks(above.unwrap_or_default().iter().rev()), landmarks(below.unwrap_or_default().iter()));
        sum.update("edit");
        for line in above.into_iter().chain(*edit).chain(below) {
            sum.update(match line.kind {
                LineKind::Context => " ",
                LineKind::Added => "+",
                LineKind::Removed => "-",
            });
            <[u64; 4]>::from(line.exact).iter().for_each(|number| sum.update(number.to_be_bytes()));
        }
    }
}

fn landmarks<'a>(outwards: impl Iterator<Item = &'a Line>) -> Vec<&'a Line> {
    let mut lines: Vec<_> = outwards.take(CONTEXT_LINES).collect();
    if let Some(last) = lines.iter().position(|line| line.letters >= LANDMARK_LETTERS) {
        lines.truncate(last + 1);
    }
    lines
}
