//! Fingerprints for records that came without any, such as Blackboard's.

use super::history;
use super::trace::{self, Traced};
use crate::api::git::{Attribution, CommitReview, Outcome};
use crate::gate::fingerprint::{Fingerprint, Reviewed};
use std::collections::{BTreeSet, HashMap};
use witmoot_sdk::{Result, git};

/// Each takes a question of its own.
const ABBREVIATIONS: usize = 50;

/// Fills them in where the repository has the record's commit. It does not touch the store.
pub(crate) fn derive(attributions: &mut [Attribution], reviews: &mut [CommitReview]) -> Result<()> {
    let mut attributions: Vec<_> = attributions.iter_mut().filter(|it| it.hunk.is_none()).collect();
    let mut reviews: Vec<_> = reviews.iter_mut().filter(|it| it.change.is_none() && it.signature.is_none()).collect();
    if (attributions.is_empty() && reviews.is_empty()) || git::current()?.is_none() {
        return Ok(());
    }
    let names = attributions.iter().map(|it| &it.commit).chain(reviews.iter().map(|it| &it.commit));
    let whole_ids = expand(names.clone());
    let commits = history::find(names.chain(whole_ids.values()))?;
    let commits: Vec<_> = commits.iter().filter(|commit| !commit.cut).collect();
    let changes = history::digest_changes(&commits, &|commit, files| {
        (commit.id.clone(), (Traced::all(commit, files), Fingerprint::of(files)))
    })?;
    let changes: HashMap<_, _> = changes.into_iter().collect();
    let change = |name: &String| changes.get(whole_ids.get(name).unwrap_or(name));
    for attribution in &mut attributions {
        attribution.hunk = change(&attribution.commit).map(|it| trace::hunk(&it.0, attribution.file.as_deref()));
    }
    // An abbreviation may have come to mean another commit, which must not inherit an approval.
    for review in reviews.iter_mut().filter(|it| it.outcome != Outcome::Approved || !whole_ids.contains_key(&it.commit))
    {
        review.change = change(&review.commit).map(|it| Reviewed::alone(it.1.clone()).to_string());
    }
    Ok(())
}

/// Blackboard stores a revision that it cannot resolve as it was typed.
fn expand<'a>(names: impl Iterator<Item = &'a String>) -> HashMap<String, String> {
    let is_short = |name: &&String| (7..40).contains(&name.len()) && name.bytes().all(|it| it.is_ascii_hexdigit());
    let short = names.filter(is_short).collect::<BTreeSet<_>>().into_iter().take(ABBREVIATIONS);
    short.filter_map(|name| Some((name.clone(), git::resolve(name).ok()?.id))).collect()
}
