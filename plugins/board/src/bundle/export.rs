//! Gathers a bundle, and spells its records as Blackboard does.

use super::document::{Document, List};
use super::intake::Intake;
use crate::actor::Actor;
use crate::api::bundle::ExportRequest;
use crate::api::git::{Attribution, CommitReview};
use crate::attribution::{self, ATTRIBUTIONS, REVIEWS};
use crate::session::SESSIONS;
use crate::{decision, input, paging, signature};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, BTreeSet};
use witmoot_sdk::{Result, time};

/// Blackboard has no place for these. They come last, and only where they have a value.
const OUR_REVIEW_FIELDS: [&str; 3] = ["change", "publicKey", "signature"];

pub(super) fn bundle(request: ExportRequest) -> Result<String> {
    let actor = Actor::peek(request.agent, request.via)?;
    let (attributions, reviews) = in_scope(request.range.as_deref())?;
    let (mut commits, mut sessions) = (BTreeSet::new(), BTreeSet::new());
    let mut records = Vec::new();
    for attribution in &attributions {
        commits.insert(&attribution.commit);
        sessions.extend(&attribution.session_id);
        records.push(spell(List::Attributions, attribution)?);
    }
    for review in &reviews {
        commits.insert(&review.commit);
        sessions.extend(&review.session_id);
        records.push(spell(List::Reviews, review)?);
    }
    for id in sessions {
        records.extend(SESSIONS.get(id)?.map(|session| spell(List::Sessions, &session)).transpose()?);
    }
    let mut decisions = BTreeMap::new();
    for commit in commits {
        decisions
            .extend(decision::of_commit(commit)?.into_iter().map(|it| ((it.created_at.clone(), it.id.clone()), it)));
    }
    for decision in decisions.values() {
        records.push(spell(List::Decisions, decision)?);
    }

    let mut document = Document::of(records.iter().map(|(list, json)| (*list, &**json)));
    document.exported_at = Some(time::now());
    if let Some(seal) = signature::sign_bundle(&actor, &document.canonical()?)? {
        document.signature = Some(seal.signature);
        document.signed_by = Some(seal.public_key);
        document.signed_session = Some(seal.session_id);
    }
    Ok(serde_json::to_string(&document)?)
}

/// Oldest first. The board that takes them may never see their commits, so each gets its fingerprint here.
fn in_scope(range: Option<&str>) -> Result<(Vec<Attribution>, Vec<CommitReview>)> {
    let (mut attributions, mut reviews) = match range {
        Some(range) => attribution::in_range(input::trim(range))?,
        None => (paging::first(ATTRIBUTIONS.by_key(), usize::MAX)?, paging::first(REVIEWS.by_key(), usize::MAX)?),
    };
    attributions.sort_by(|a, b| (&a.created_at, &a.id).cmp(&(&b.created_at, &b.id)));
    reviews.sort_by(|a, b| (&a.created_at, &a.id).cmp(&(&b.created_at, &b.id)));
    let intake = Intake::for_records(attributions.iter().filter(|it| it.hunk.is_none()), &reviews)?;
    Ok((
        attributions.into_iter().map(|it| intake.complete_attribution(it)).collect(),
        reviews.into_iter().map(|it| intake.complete_review(it)).collect(),
    ))
}

fn spell(list: List, record: &impl Serialize) -> Result<(List, Box<RawValue>)> {
    let (columns, ours): (_, &[&str]) = match list {
        List::Attributions => ("id commit file hunk actorType actor provider model cli sessionId createdAt", &[]),
        List::Reviews => ("id commit reviewerType reviewer sessionId outcome note createdAt", &OUR_REVIEW_FIELDS),
        List::Sessions => (
            "id agentName label machine workingDirectory gitBranch repository publicKey lastHeartbeat startedAt \
             finishedAt",
            &[],
        ),
        List::Decisions => ("id agentId sessionId title rationale evidence relatedCommits relatedTasks createdAt", &[]),
    };
    let record = serde_json::to_value(record)?;
    let fields = columns.split(' ').chain(ours.iter().copied().filter(|field| record[field] != Value::Null));
    let members: Vec<_> = fields.map(|field| format!("\"{field}\":{}", record[field])).collect();
    Ok((list, RawValue::from_string(format!("{{{}}}", members.join(",")))?))
}
