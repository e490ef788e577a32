//! Which commits the gate and the reports are about.

use crate::api::git::ActorType;
use crate::attribution::follow::{Subject, follow};
use crate::attribution::{ATTRIBUTIONS, all, history, lineage};
use crate::paging;
use std::collections::{BTreeSet, HashSet};
use witmoot_sdk::git::{self, Commit, Selection};
use witmoot_sdk::{Error, Result, time};

const RANGE_COMMITS: usize = 10_000;
/// Without a range, rewritten commits are looked for among those made since the first attribution, and at least
/// and at most this many of the newest.
const LEAST_SEARCHED: usize = 200;
const MOST_SEARCHED: usize = 5_000;
/// A commit is made before it is linked, and clocks differ.
const MARGIN_SECONDS: i64 = 24 * 60 * 60;

#[derive(Default)]
pub(crate) struct Scope {
    /// Newest first.
    pub(crate) subjects: Vec<Subject>,
    /// Where a shallow clone's history ends too soon.
    pub(super) cut: Vec<String>,
    /// Whether there was too much history to look for rewritten commits in all of it.
    pub(super) is_partial: bool,
    pub(super) warnings: Vec<String>,
}

impl Scope {
    pub(crate) fn of_range(range: &str) -> Result<Self> {
        let commits = git::log(&Selection::Range(range.into()), RANGE_COMMITS as u32 + 1)?;
        if commits.len() > RANGE_COMMITS {
            return Err(Error::invalid_argument(format!(
                "The range has over {RANGE_COMMITS} commits. Give it a start, as in origin/main..HEAD, or take it in parts."
            )));
        }
        let mut scope = Self::of(&commits)?;
        scope.warnings.extend(commits.is_empty().then(|| "The range has no commits. Are its ends swapped?".into()));
        Ok(scope)
    }

    /// The commits on local branches that have an attribution. One that was rewritten counts in its new form, and one
    /// that was abandoned does not count.
    pub(super) fn attributed() -> Result<Self> {
        let Some(first) = paging::one(ATTRIBUTIONS.by("age"))? else { return Ok(Self::default()) };
        let linked = paging::distinct(|| ATTRIBUTIONS.by("commit"), |it| &it.commit, usize::MAX)?;
        let is_traced = linked.iter().any(|attribution| attribution.hunk.is_some());
        let linked: BTreeSet<_> = linked.into_iter().map(|attribution| attribution.commit).collect();
        if git::current()?.is_none() {
            return Self::by_id(&linked);
        }
        let present = history::find(&linked)?;
        let newest = git::log(&Selection::Branches, MOST_SEARCHED as u32)?;
        let since = (time::parse(&first.created_at).unwrap_or_default() / 1_000_000) as i64 - MARGIN_SECONDS;
        let recent = newest.iter().rposition(|commit| commit.committed_at >= since).map_or(0, |last| last + 1);
        let mut scope = Self::of(&newest[..recent.max(LEAST_SEARCHED).min(newest.len())])?;
        scope.is_partial = recent == MOST_SEARCHED;

        let searched: HashSet<_> = scope.subjects.iter().map(|subject| &subject.id).collect();
        let others: Vec<_> =
            present.iter().map(|commit| &commit.id).filter(|id| !searched.contains(id)).cloned().collect();
        let older = history::find(&git::reachable(&others, &lineage::tips(&newest))?)?;
        scope.subjects.extend(follow(&older)?);
        scope.subjects.retain(|subject| subject.each().next().is_some());
        if present.is_empty() && !is_traced {
            return Self::by_id(&linked);
        }
        let found: HashSet<_> = scope.subjects.iter().flat_map(Subject::each).map(|it| &it.commit).collect();
        let elsewhere = present.iter().filter(|commit| !found.contains(&commit.id)).count();
        let absent = linked.iter().filter(|id| !found.contains(id)).count().saturating_sub(elsewhere);
        scope.warnings.extend(
            (absent > 0).then(|| format!("{absent} attributed commit(s) are not in this repository in any form.")),
        );
        scope.warnings.extend(
            (elsewhere > 0)
                .then(|| format!("{elsewhere} attributed commit(s) are on no local branch, and were not checked.")),
        );
        Ok(scope)
    }

    fn of(commits: &[Commit]) -> Result<Self> {
        let cut = commits.iter().filter(|commit| commit.cut).map(|commit| commit.id.clone()).collect();
        Ok(Self { subjects: follow(commits)?, cut, warnings: untraceable()?.into_iter().collect(), is_partial: false })
    }

    /// For a board that is away from its repository.
    fn by_id(ids: &BTreeSet<String>) -> Result<Self> {
        let mut subjects = ids.iter().map(|id| Subject::by_id(id)).collect::<Result<Vec<_>>>()?;
        subjects.sort_by_cached_key(|it| std::cmp::Reverse(it.each().next().map(|first| first.created_at.clone())));
        let warning = "The board's repository is not here, so commits were judged by id, and rewritten ones not seen.";
        Ok(Self { subjects, warnings: vec![warning.into()], ..Self::default() })
    }
}

fn untraceable() -> Result<Option<String>> {
    let untraced = all(ATTRIBUTIONS.by("untraced"))?;
    let ids: BTreeSet<_> = untraced.iter().filter(|it| it.actor_type == ActorType::Ai).map(|it| &it.commit).collect();
    let gone = ids.len() - history::find(ids)?.len();
    Ok((gone > 0).then(|| {
        format!(
            "{gone} AI commit(s) were imported without fingerprints and are not here, so a rewrite of them is not seen."
        )
    }))
}
