//! Finds the attributions that apply to commits: their own, and those whose content they carry.

use super::lineage::{self, Lineage};
use super::records::{ATTRIBUTIONS, all};
use super::trace::{self, HEARSAY, Likeness, Mark, Trace, Traced};
use super::{derive, history};
use crate::api::git::{ActorType, Attribution};
use crate::gate::fingerprint::Fingerprint;
use crate::paging;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use witmoot_sdk::Result;
use witmoot_sdk::git::{self, Commit};

/// A file's smallest lines that are looked for in other files. More than a trace is indexed by, as it may have grown.
const PROBED_LINES: usize = 32;
/// A line that more attributions have than this tells nothing.
const SHARERS: usize = 100;

/// A commit, as the gate sees it.
pub(crate) struct Subject {
    pub(crate) id: String,
    /// None if what it changed is unknown.
    pub(crate) fingerprint: Option<Fingerprint>,
    /// A merge that has nothing but what merging gives.
    pub(crate) is_bare_merge: bool,
    own: Vec<Attribution>,
    followed: Vec<Followed>,
    file_count: usize,
}

struct Followed {
    attribution: Rc<Attribution>,
    /// In the subject.
    path: String,
    likeness: Likeness,
}

impl Subject {
    /// With only the attributions that name it.
    pub(crate) fn by_id(id: &str) -> Result<Self> {
        let own = all(ATTRIBUTIONS.by("commit").equals(id))?;
        Ok(Self { id: id.into(), fingerprint: None, is_bare_merge: false, own, followed: Vec::new(), file_count: 0 })
    }

    /// Oldest first, and each once.
    pub(crate) fn attributions(&self) -> Vec<Attribution> {
        in_order(self.each())
    }

    pub(super) fn attributions_of(&self, path: &str) -> Vec<Attribution> {
        let own = self.own.iter().filter(|it| it.file.as_deref().is_none_or(|file| file == path));
        in_order(own.chain(self.followed.iter().filter(|it| it.path == path).map(|it| &*it.attribution)))
    }

    pub(crate) fn each(&self) -> impl Iterator<Item = &Attribution> {
        self.own.iter().chain(self.followed.iter().map(|it| &*it.attribution))
    }

    /// The attribution by which it is an AI's work, if it is.
    pub(crate) fn by_ai(&self) -> Option<&Attribution> {
        self.each().find(|it| it.actor_type == ActorType::Ai).filter(|_| !self.is_bare_merge)
    }

    /// A person's attribution spares a commit from review, so it counts in another commit only for the very same changes.
    pub(crate) fn is_accounted_for(&self) -> bool {
        self.by_ai().is_some()
            || self.own.iter().any(|it| it.hunk.as_deref() != Some(HEARSAY))
            || self.is_wholly(|_| true)
    }

    /// Whether each of its files has exactly the change of one of the chosen attributions.
    fn is_wholly(&self, is_chosen: impl Fn(&Attribution) -> bool) -> bool {
        let exact = self.followed.iter().filter(|it| it.likeness == Likeness::Exact && is_chosen(&it.attribution));
        self.file_count > 0 && exact.map(|it| &it.path).collect::<HashSet<_>>().len() == self.file_count
    }
}

/// In the order of `commits`.
pub(crate) fn follow(commits: &[Commit]) -> Result<Vec<Subject>> {
    let whole: Vec<_> = commits.iter().filter(|commit| !commit.cut).collect();
    let changes =
        history::digest_changes(&whole, &|commit, files| (Traced::all(commit, files), Fingerprint::of(files)));
    let (mut changes, mut known, mut subjects) = (changes?.into_iter(), Known::with_untraced()?, Vec::new());
    for commit in commits {
        let mut subject = Subject::by_id(&commit.id)?;
        if let Some((files, fingerprint)) = (!commit.cut).then(|| changes.next()).flatten() {
            subject.is_bare_merge = commit.parents.len() > 1 && files.is_empty();
            (subject.fingerprint, subject.file_count) = (Some(fingerprint), files.len());
            for file in &files {
                subject.followed.extend(known.carried_by(file, &commit.id)?);
            }
        }
        subjects.push(subject);
    }
    drop_relatives(commits, &mut subjects)?;
    Ok(subjects)
}

/// For a commit anywhere in history, which later ones may resemble.
pub(super) fn follow_one(commit: &Commit) -> Result<Subject> {
    let Some(mut subject) = follow(std::slice::from_ref(commit))?.pop() else { return Subject::by_id(&commit.id) };
    let mut later = HashSet::new();
    for origin in history::find(subject.followed.iter().map(|it| &it.attribution.commit))? {
        if !git::reachable(std::slice::from_ref(&commit.id), std::slice::from_ref(&origin.id))?.is_empty() {
            later.insert(origin.id);
        }
    }
    subject.followed.retain(|it| !later.contains(&it.attribution.commit));
    Ok(subject)
}

/// To build on a commit that is still in history, or to resemble it, is not to be a rewrite of it. But to repeat it
/// after a revert is.
fn drop_relatives(commits: &[Commit], subjects: &mut [Subject]) -> Result<()> {
    let lineage = Lineage::of(commits);
    let origins = subjects.iter().flat_map(|subject| &subject.followed).map(|it| &it.attribution.commit);
    let outside: Vec<_> = history::find(origins.filter(|id| !lineage.has(id)))?.into_iter().map(|it| it.id).collect();
    let earlier = if outside.is_empty() { outside } else { git::reachable(&outside, &lineage::tips(commits))? };
    let earlier: HashSet<_> = earlier.into_iter().collect();

    for (number, subject) in subjects.iter_mut().enumerate().filter(|(_, subject)| !subject.followed.is_empty()) {
        let family = lineage.family(number);
        let is_rewritten = |origin: &&String| {
            let is_ancestor = family.has_ancestor(origin) || earlier.contains(*origin);
            !family.has_descendant(origin) && (!is_ancestor || subject.is_wholly(|it| it.commit == **origin))
        };
        let origins: HashSet<_> = subject.followed.iter().map(|it| &it.attribution.commit).collect();
        let rewritten: HashSet<_> = origins.into_iter().filter(is_rewritten).cloned().collect();
        subject.followed.retain(|it| rewritten.contains(&it.attribution.commit));
    }
    Ok(())
}

/// The stored traces that have been read so far, by their marks.
#[derive(Default)]
struct Known {
    asked: HashSet<Mark>,
    ids: HashSet<String>,
    traces: Vec<(Rc<Attribution>, Trace)>,
    by_mark: HashMap<Mark, Vec<usize>>,
}

impl Known {
    /// A record's commit may have arrived after the record did.
    fn with_untraced() -> Result<Self> {
        let (mut known, mut untraced) = (Self::default(), all(ATTRIBUTIONS.by("untraced"))?);
        derive(&mut untraced, &mut [])?;
        untraced.into_iter().for_each(|attribution| known.add(attribution));
        Ok(known)
    }

    fn carried_by(&mut self, file: &Traced, commit: &str) -> Result<Vec<Followed>> {
        let distant = file.trace.kin.iter().chain(file.trace.lines.iter().take(PROBED_LINES));
        let mut candidates = BTreeSet::new();
        for (mark, most) in file.paths.iter().map(|it| (*it, usize::MAX)).chain(distant.map(|it| (*it, SHARERS))) {
            if self.asked.insert(mark) {
                let found = paging::first(ATTRIBUTIONS.by("key").equals(trace::key(mark)).descending(), most)?;
                found.into_iter().for_each(|attribution| self.add(attribution));
            }
            candidates.extend(self.by_mark.get(&mark).into_iter().flatten().copied());
        }
        let others = candidates.into_iter().map(|number| &self.traces[number]).filter(|(it, _)| it.commit != commit);
        let followed = others.filter_map(|(attribution, trace)| {
            let likeness = file.likeness(trace)?;
            Some(Followed { attribution: attribution.clone(), path: file.path.clone(), likeness })
        });
        Ok(followed.collect())
    }

    fn add(&mut self, attribution: Attribution) {
        if !self.ids.insert(attribution.id.clone()) {
            return;
        }
        let attribution = Rc::new(attribution);
        for trace in trace::traces(attribution.hunk.as_deref()) {
            for mark in trace.distant_marks().chain([trace.path]) {
                self.by_mark.entry(mark).or_default().push(self.traces.len());
            }
            self.traces.push((attribution.clone(), trace));
        }
    }
}

pub(super) fn in_order<'a>(attributions: impl Iterator<Item = &'a Attribution>) -> Vec<Attribution> {
    let mut attributions: Vec<_> = attributions.collect();
    attributions.sort_by_key(|it| (&it.created_at, &it.file, &it.id));
    attributions.dedup_by_key(|it| &it.id);
    attributions.into_iter().cloned().collect()
}
