//! The review gate, and the audit of the records that it rests on.

mod anchor;
mod check;
pub(crate) mod fingerprint;
mod report;
mod review;
pub(crate) mod scope;
pub(crate) mod statement;
pub(crate) mod verdict;

use crate::Plugin;
use crate::api::gate::{
    AnchorPoint, GateResult, Guest, Policy, ReviewRequest, ReviewStatement, Scorecard, UnreviewedPage, Verification,
};
use crate::api::git::{CommitReview, Outcome};
use witmoot_sdk::Result;

impl Guest for Plugin {
    fn review(request: ReviewRequest) -> Result<CommitReview> {
        review::record(request)
    }

    fn statement(rev: String, name: String, outcome: Option<Outcome>) -> Result<ReviewStatement> {
        review::statement(&rev, &name, outcome)
    }

    fn check(policy: Policy) -> Result<GateResult> {
        check::check(&policy)
    }

    fn unreviewed(limit: Option<u32>, after: Option<String>) -> Result<UnreviewedPage> {
        report::unreviewed(limit, after)
    }

    fn report() -> Result<Scorecard> {
        report::scorecard()
    }

    fn anchor() -> Result<AnchorPoint> {
        anchor::latest()
    }

    fn anchor_in_note() -> Result<AnchorPoint> {
        anchor::in_note()
    }

    fn verify(against: Option<String>) -> Result<Verification> {
        anchor::verify(against.as_deref())
    }
}
