//! Whether a change stands approved.

use super::fingerprint::{Fingerprint, Reviewed};
use super::statement;
use crate::api::git::{ActorType, CommitReview, Outcome};
use crate::attribution::follow::Subject;
use crate::attribution::{REVIEWS, all, derive};
use ed25519_dalek::VerifyingKey;
use std::collections::{BTreeMap, HashMap};
use witmoot_sdk::Result;

/// The stored reviews, and whose approvals count.
#[derive(Default)]
pub(crate) struct Reviews {
    /// None if any person's do.
    keys: Option<Vec<VerifyingKey>>,
    /// By key: those that were stored without a fingerprint, and whose commit has arrived since.
    derived: HashMap<String, Vec<CommitReview>>,
}

pub(super) enum Standing {
    Approved,
    Objected {
        reviewer: String,
        outcome: Outcome,
    },
    /// It has an approval, but not from a listed key.
    Unsigned,
    Unreviewed,
}

impl Reviews {
    pub(crate) fn with_untraced() -> Result<Self> {
        let (mut reviews, mut untraced) = (Self::default(), all(REVIEWS.by("untraced"))?);
        derive(&mut [], &mut untraced)?;
        for review in untraced {
            if let Some(change) = reviewed(&review) {
                reviews.derived.entry(change.own.key().clone()).or_default().push(review);
            }
        }
        Ok(reviews)
    }

    pub(super) fn signed_by(self, keys: Option<Vec<VerifyingKey>>) -> Self {
        Self { keys, ..self }
    }

    pub(super) fn standing(&self, subject: &Subject) -> Result<Standing> {
        let mut reviews = self.of(Some(&subject.id), subject.fingerprint.as_ref())?;
        reviews.extend(self.objections_to_squashes(&reviews)?);
        let own = self.judge(&in_order(reviews));
        if matches!(own, Standing::Approved | Standing::Objected { .. }) {
            return Ok(own);
        }
        // What a squash is made of is taken only from an approval that counts, so nobody else can make it up.
        let is_sound = |(last, _): &(CommitReview, _)| last.outcome == Outcome::Approved && self.voice(last).is_some();
        for (_, parts) in self.squashes(subject)?.into_iter().filter(is_sound) {
            if parts.iter().all(|reviews| matches!(self.judge(reviews), Standing::Approved)) {
                return Ok(Standing::Approved);
            }
        }
        Ok(own)
    }

    /// Every review that its standing may depend on, oldest first.
    pub(crate) fn bearing_on(&self, subject: &Subject) -> Result<Vec<CommitReview>> {
        let mut reviews = self.of(Some(&subject.id), subject.fingerprint.as_ref())?;
        reviews.extend(self.squashes(subject)?.into_iter().flat_map(|(_, parts)| parts).flatten());
        Ok(in_order(reviews))
    }

    /// Those that name the commit, and those of the same change. Oldest first.
    pub(super) fn of(&self, commit: Option<&str>, change: Option<&Fingerprint>) -> Result<Vec<CommitReview>> {
        let mut reviews = commit.map_or(Ok(Vec::new()), |commit| all(REVIEWS.by("commit").equals(commit)))?;
        if let Some(change) = change {
            let is_same = |review: &CommitReview| reviewed(review).is_some_and(|it| it.own.is_same(change));
            reviews.extend(self.by_key(change)?.into_iter().filter(is_same));
        }
        Ok(in_order(reviews))
    }

    /// Else undoing a squash that was rejected would bring back the approvals of the very same work.
    fn objections_to_squashes(&self, reviews: &[CommitReview]) -> Result<Vec<CommitReview>> {
        let mut objections = Vec::new();
        for run in reviews.iter().filter(|review| review.outcome == Outcome::Approved).filter_map(reviewed) {
            for sum in run.sums() {
                let of_squash = self.of(None, Some(sum))?;
                if matches!(self.judge(&of_squash), Standing::Objected { .. }) {
                    objections.extend(of_squash.into_iter().filter(|review| review.outcome != Outcome::Approved));
                }
            }
        }
        Ok(objections)
    }

    /// Each way in which the subject is a squash of a run of commits: a review of the last, and those of each.
    fn squashes(&self, subject: &Subject) -> Result<Vec<(CommitReview, Vec<Vec<CommitReview>>)>> {
        let (Some(change), mut squashes) = (&subject.fingerprint, Vec::new()) else { return Ok(Vec::new()) };
        for last in self.by_key(change)?.into_iter().filter(|review| review.reviewer_type == ActorType::Human) {
            let Some(run) = reviewed(&last) else { continue };
            let Some(earlier) = run.squashed_into(change) else { continue };
            let parts = earlier.into_iter().map(|member| self.of(None, Some(member)));
            let parts = parts.chain([self.of(Some(&last.commit), Some(&run.own))]).collect::<Result<_>>()?;
            squashes.push((last, parts));
        }
        Ok(squashes)
    }

    fn by_key(&self, change: &Fingerprint) -> Result<Vec<CommitReview>> {
        let mut reviews = all(REVIEWS.by("key").equals(change.key()))?;
        reviews.extend(self.derived.get(change.key()).into_iter().flatten().cloned());
        Ok(reviews)
    }

    /// Each reviewer's latest verdict counts, and one objection is enough. Where keys are listed, an objection that
    /// none of them signed counts too, but only until one of them approves: no unsigned record is needed to lift it.
    fn judge(&self, reviews: &[CommitReview]) -> Standing {
        let (mut latest, mut unsigned_objection, mut has_unsigned_approval) = (BTreeMap::new(), None, false);
        for review in reviews.iter().filter(|it| it.reviewer_type == ActorType::Human) {
            match (review.outcome, self.voice(review)) {
                (Outcome::Commented, _) => {}
                (Outcome::Approved, None) => has_unsigned_approval = true,
                (_, None) => unsigned_objection = Some(review),
                (outcome, Some(voice)) => {
                    unsigned_objection = unsigned_objection.filter(|_| outcome != Outcome::Approved);
                    latest.insert(voice, review);
                }
            }
        }
        match latest.values().copied().find(|review| review.outcome != Outcome::Approved).or(unsigned_objection) {
            Some(objection) => Standing::Objected { reviewer: objection.reviewer.clone(), outcome: objection.outcome },
            None if !latest.is_empty() => Standing::Approved,
            None if has_unsigned_approval => Standing::Unsigned,
            None => Standing::Unreviewed,
        }
    }

    /// Who is taken to have given a review: a listed key, or where none are listed, a name.
    fn voice(&self, review: &CommitReview) -> Option<Vec<u8>> {
        let Some(keys) = &self.keys else { return Some(review.reviewer.to_lowercase().into_bytes()) };
        statement::signer(review).ok().flatten().filter(|key| keys.contains(key)).map(|key| key.to_bytes().into())
    }
}

fn reviewed(review: &CommitReview) -> Option<Reviewed> {
    Reviewed::parse(review.change.as_deref()?)
}

/// Of two at the same moment, an objection is the later.
fn in_order(mut reviews: Vec<CommitReview>) -> Vec<CommitReview> {
    reviews.sort_by_cached_key(|it| (it.created_at.clone(), it.outcome != Outcome::Approved, it.id.clone()));
    reviews.dedup_by(|a, b| a.id == b.id);
    reviews
}
