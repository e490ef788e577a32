//! Records a review.

use super::fingerprint::Reviewed;
use super::statement;
use super::verdict::Reviews;
use crate::actor::{self, Actor};
use crate::api::gate::{ReviewRequest, ReviewStatement};
use crate::api::git::{ActorType, CommitReview, Outcome};
use crate::attribution::history::short;
use crate::attribution::{require_reviewer, store_review};
use crate::event::Draft;
use crate::input;
use serde_json::json;
use witmoot_sdk::caller::{self, Role};
use witmoot_sdk::{Error, Result, git, new_id, time};

pub(super) fn record(request: ReviewRequest) -> Result<CommitReview> {
    let (reviewer_type, name) = reviewer(&request)?;
    let note = input::optional_prose("note", request.note.as_deref())?;
    let mut review = CommitReview { reviewer_type, note, ..draft(&request.rev, name, request.outcome)? };
    if let Some(signed) = request.signed {
        if time::parse(&signed.at).map(time::iso).as_ref() != Some(&signed.at) {
            return Err(Error::invalid_argument("signed.at must be the `at` that board.gate.statement gave."));
        }
        review.created_at = signed.at;
        (review.public_key, review.signature) = (Some(signed.public_key), Some(signed.signature));
    }
    let agent = Actor::enter(request.agent, request.via)?;
    review.session_id = agent.session_id().filter(|_| reviewer_type == ActorType::Ai);
    store_review(&review)?;

    let (kind, outcome) = (input::spelling(reviewer_type), input::spelling(review.outcome));
    let event = Draft::new(&agent, "review", format!("{kind} review of {}: {outcome}", short(&review.commit)));
    let event = event.by(&review.reviewer).about("reviews", &review.id);
    event.payload(json!({ "commit": review.commit, "outcome": outcome })).append()?;
    Ok(review)
}

pub(super) fn statement(rev: &str, name: &str, outcome: Option<Outcome>) -> Result<ReviewStatement> {
    let review = draft(rev, input::name("name", name)?, outcome)?;
    Ok(ReviewStatement { text: statement::text(&review), commit: review.commit, at: review.created_at })
}

fn reviewer(request: &ReviewRequest) -> Result<(ActorType, String)> {
    let (caller, name) = (caller::current(), input::optional_name("name", request.name.as_deref())?);
    let by_role = if caller.role == Role::Reviewer { ActorType::Human } else { ActorType::Ai };
    let own_name = || actor::name(request.agent.clone());
    if request.reviewer_type.unwrap_or(by_role) == ActorType::Ai {
        return Ok((ActorType::Ai, name.map_or_else(own_name, Ok)?));
    }
    require_reviewer()?;
    let name = match (caller.role, name) {
        (Role::Operator, Some(name)) => name,
        (Role::Operator, None) => {
            return Err(Error::invalid_argument("A human review needs the person's name. Give it with `--name NAME`."));
        }
        // Else one reviewer could take back another's rejection.
        (_, Some(name)) if caller.authenticated && name != caller.identity => {
            return Err(Error::denied(format!("You can review only as {}. Leave the name out.", caller.identity)));
        }
        (_, None) if caller.authenticated => actor::name(None)?,
        (_, name) => name.map_or_else(own_name, Ok)?,
    };
    Ok((ActorType::Human, name))
}

/// It is dated after every review of the same change, so that it is the latest even if another's clock ran ahead.
fn draft(rev: &str, reviewer: String, outcome: Option<Outcome>) -> Result<CommitReview> {
    let commit = git::resolve(rev)?;
    let change = Reviewed::of(&commit)?;
    let earlier = Reviews::default().of(Some(&commit.id), Some(&change.own))?;
    let by_people = earlier.iter().filter(|review| review.reviewer_type == ActorType::Human);
    let after = by_people.filter_map(|review| time::parse(&review.created_at)).map(|micros| micros + 1_000);
    Ok(CommitReview {
        id: new_id(),
        commit: commit.id,
        reviewer_type: ActorType::Human,
        reviewer,
        session_id: None,
        outcome: outcome.unwrap_or(Outcome::Approved),
        note: None,
        created_at: time::iso(after.fold(time::now_micros(), u64::max)),
        change: Some(change.to_string()),
        public_key: None,
        signature: None,
    })
}
