//! Adds another board's attributions and reviews, going by this repository wherever it has their commits.

use super::foreign::{is_hex, is_whole_hash};
use crate::api::git::{ActorType, Attribution, CommitReview, Outcome};
use crate::attribution::{self, ATTRIBUTIONS, REVIEWS};
use crate::input;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use witmoot_sdk::{Error, Result, git, time};

/// Far more than two clocks differ by. An approval from the future would outrank every rejection until then.
const MOST_MICROS_AHEAD: u64 = 3_600_000_000;

/// What git says of the commits that some records name. The default knows nothing.
#[derive(Default)]
pub(crate) struct Intake {
    /// By the start of the hash.
    whole_hashes: BTreeMap<String, Option<String>>,
    /// By commit and file.
    hunks: BTreeMap<(String, Option<String>), String>,
    /// By commit.
    changes: BTreeMap<String, String>,
}

impl Intake {
    /// In a write, call it before touching the store.
    pub(crate) fn for_records<'a>(
        attributions: impl IntoIterator<Item = &'a Attribution>,
        reviews: impl IntoIterator<Item = &'a CommitReview>,
    ) -> Result<Self> {
        let (mut intake, mut files, mut commits) = (Self::default(), Vec::new(), Vec::new());
        for attribution in attributions {
            if let Some(commit) = intake.resolve(&attribution.commit) {
                files.push(Attribution { commit, hunk: None, actor_type: ActorType::Ai, ..attribution.clone() });
            }
        }
        for review in reviews.into_iter().filter(|review| review.signature.is_none()) {
            if let Some(commit) = intake.resolve(&review.commit).filter(|_| review.change.is_none()) {
                commits.push(CommitReview { commit, ..review.clone() });
            }
        }
        attribution::derive(&mut files, &mut commits)?;
        intake.hunks = files.into_iter().filter_map(|it| Some(((it.commit, it.file), it.hunk?))).collect();
        intake.changes = commits.into_iter().filter_map(|it| Some((it.commit, it.change?))).collect();
        Ok(intake)
    }

    /// An AI's attribution takes this repository's fingerprint over its own, which could be made to hide the change.
    pub(super) fn complete_attribution(&self, mut attribution: Attribution) -> Attribution {
        let is_ai = attribution.actor_type == ActorType::Ai;
        if is_ai {
            self.lengthen(&mut attribution.commit);
        }
        if is_ai || attribution.hunk.is_none() {
            attribution.hunk = self.hunk(&attribution).cloned().or(attribution.hunk);
        }
        attribution
    }

    pub(super) fn complete_review(&self, mut review: CommitReview) -> CommitReview {
        if review.signature.is_none() {
            self.lengthen(&mut review.commit);
            review.change = review.change.or_else(|| self.changes.get(&review.commit).cloned());
        }
        review
    }

    /// Returns whether it was new.
    pub(crate) fn add_attribution(&self, attribution: Attribution) -> Result<bool> {
        let attribution = self.complete_attribution(attribution);
        let Some(id) = self.id_for_attribution(&attribution)? else { return Ok(false) };
        attribution::store_attribution(&Attribution { id, ..attribution })
    }

    /// Returns whether it was new. One that is to be left out fails with `conflict`, before any write.
    pub(crate) fn add_review(&self, review: CommitReview) -> Result<bool> {
        let review = self.complete_review(review);
        let Some(id) = id_for_review(&review)? else { return Ok(false) };
        if review.reviewer_type == ActorType::Human && !attribution::speaks_for_people() {
            return Err(Error::conflict("It was left out, since a human review needs the role `reviewer`."));
        } else if review.outcome == Outcome::Approved
            && review.created_at > time::iso(time::now_micros() + MOST_MICROS_AHEAD)
        {
            return Err(Error::conflict(format!("It was left out, since it approves at {}.", review.created_at)));
        }
        attribution::store_review(&CommitReview { id, ..review })
    }

    /// None if the board has it.
    pub(super) fn id_for_attribution(&self, new: &Attribution) -> Result<Option<String>> {
        let is_erased = |file: &Option<String>| file.as_deref() == Some(input::REDACTED);
        let stands_for_it = |old: Attribution| {
            let is_traceable = old.hunk.is_none() && self.hunk(new).is_some();
            (old.actor_type, &old.commit) == (new.actor_type, &new.commit)
                && (old.file == new.file || is_erased(&old.file) || is_erased(&new.file))
                && (new.hunk.is_none() || old.hunk == new.hunk || is_traceable)
        };
        free_id(&new.id, |id| {
            Ok(ATTRIBUTIONS.get(id)?.map(|old| new.actor_type != ActorType::Ai || stands_for_it(old)))
        })
    }

    fn hunk(&self, attribution: &Attribution) -> Option<&String> {
        self.hunks.get(&(attribution.commit.clone(), attribution.file.clone()))
    }

    /// Only a hash is resolved. A name such as `HEAD` meant something else where it was written.
    fn resolve(&mut self, commit: &str) -> Option<String> {
        if is_whole_hash(commit) {
            return Some(commit.into());
        } else if !is_hex(commit) {
            return None;
        }
        let look_up = || git::resolve(commit).ok().map(|found| found.id).filter(|id| id.starts_with(commit));
        self.whole_hashes.entry(commit.into()).or_insert_with(look_up).clone()
    }

    fn lengthen(&self, commit: &mut String) {
        if let Some(Some(whole)) = self.whole_hashes.get(commit) {
            commit.clone_from(whole);
        }
    }
}

/// None if the board has it.
pub(super) fn id_for_review(new: &CommitReview) -> Result<Option<String>> {
    let objects =
        new.reviewer_type == ActorType::Human && matches!(new.outcome, Outcome::Rejected | Outcome::ChangesRequested);
    let stands_for_it = |old: CommitReview| {
        (old.reviewer_type, old.outcome, &old.commit, &old.reviewer, &old.created_at)
            == (new.reviewer_type, new.outcome, &new.commit, &new.reviewer, &new.created_at)
            && (new.signature.is_none() || old.signature == new.signature)
    };
    free_id(&new.id, |id| Ok(REVIEWS.get(id)?.map(|old| !objects || stands_for_it(old))))
}

/// Nobody may keep an AI's attribution or a rejection off the board by taking its id first. So if an id holds something
/// else, the record goes under one made from it. `holds_it` gives none for an id that is free.
fn free_id(id: &str, holds_it: impl Fn(&str) -> Result<Option<bool>>) -> Result<Option<String>> {
    let mut id = id.to_owned();
    loop {
        match holds_it(&id)? {
            None => return Ok(Some(id)),
            Some(true) => return Ok(None),
            Some(false) => {
                let digits = hex::encode(Sha256::digest(&id));
                let part = |from: usize, to: usize| &digits[from..to];
                id = format!("{}-{}-8{}-8{}-{}", part(0, 8), part(8, 12), part(12, 15), part(15, 18), part(18, 30));
            }
        }
    }
}
