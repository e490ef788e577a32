//! Proposals with their reviews, and consensus.

use super::source::{self, Source};
use crate::api::consensus::Marker;
use crate::api::proposal::{Assessment, ProposalStatus, Verdict};
use crate::consensus::MARKERS;
use crate::proposal::{PROPOSALS, Proposal, REVIEWS};
use crate::wording::Wording;
use crate::workspace::Workspace;
use crate::{input, limits, thoughts};
use witmoot_sdk::serde_json::Value;
use witmoot_sdk::{Result, ledger, time};

pub(super) fn proposal(source: &mut Source, object: &Value) -> Result<()> {
    let (workspace, id) = (source.workspace(object)?, source::record_id(object["id"].as_str())?);
    let mut proposal = match PROPOSALS.get(&id)? {
        Some(proposal) => {
            source::check_same_workspace(&id, &proposal.workspace_id, &workspace)?;
            source.tally.present += 1;
            proposal
        }
        None => new_proposal(source, object, id, &workspace)?,
    };
    let before = proposal.review_count;
    source.each("review", source::items(object, "reviews"), |source, item| review(source, item, &mut proposal))?;
    if proposal.review_count == before { Ok(()) } else { proposal.store() }
}

fn new_proposal(source: &mut Source, object: &Value, id: String, workspace: &Workspace) -> Result<Proposal> {
    let wording = Wording {
        title: source.title(object, "title", limits::TITLE_CHARS)?,
        description: source::text(object, "description")?.unwrap_or_default(),
        outcome: None,
    };
    let source_branch = source.branch(object, "sourceBranch")?;
    let mut proposal = Proposal::new(id, &workspace.id, &source.persona(&object["createdBy"])?)?;
    proposal.source_branch = source_branch;
    proposal.problem_id = source.link("problemId", &object["problemId"]);
    proposal.status = match object["status"].as_str() {
        Some("open") => ProposalStatus::Open,
        Some("reviewing") => ProposalStatus::Reviewing,
        Some("merged") => ProposalStatus::Merged,
        Some("rejected") => ProposalStatus::Closed,
        _ => {
            let given = input::excerpt(&object["status"].to_string());
            source.repair(format!("The status {given} does not exist, so it is pending."));
            ProposalStatus::Open
        }
    };
    let merge = workspace.session_id.as_ref().zip(source::number(&object["mergeThoughtNumber"]));
    proposal.merge_thought_id = merge.map(|(session, number)| format!("{session}:{number}"));
    proposal.created_micros = source.time(object, "createdAt", workspace.created_micros);
    proposal.updated_at = time::iso(source.time(object, "updatedAt", proposal.created_micros));
    proposal.insert(&wording)?;
    source.added(proposal.created_micros)?;
    Ok(proposal)
}

fn review(source: &mut Source, object: &Value, proposal: &mut Proposal) -> Result<()> {
    let id = source::record_id(object["id"].as_str())?;
    if REVIEWS.by("id").equals(&proposal.id).equals(&id).first()?.is_some() {
        source.tally.present += 1;
        return Ok(());
    }
    let comment = source::text(object, "reasoning")?.unwrap_or_default();
    let agent_id = source.persona(&object["reviewerId"])?;
    let status = match object["verdict"].as_str() {
        Some("comment") => Verdict::Commented,
        _ if agent_id == proposal.created_by => {
            source.repair(format!("The review {id} is by the proposal's author, so it counts as a comment."));
            Verdict::Commented
        }
        Some("approve") => Verdict::Approved,
        Some("request-changes") => Verdict::ChangesRequested,
        Some("reject") => Verdict::Rejected,
        _ => {
            let given = input::excerpt(&object["verdict"].to_string());
            source.repair(format!("The verdict {given} does not exist, so the review {id} counts as a comment."));
            Verdict::Commented
        }
    };
    let micros = source.time(object, "createdAt", proposal.created_micros);
    proposal.add_review(Assessment {
        id,
        proposal_id: proposal.id.clone(),
        number: 0,
        agent_id,
        author: None,
        status,
        comment,
        thought_refs: object["thoughtRefs"].as_array().map(|refs| refs.iter().filter_map(source::number).collect()),
        entry: ledger::entry_number()?,
        created_at: time::iso(micros),
    })?;
    source.added(micros)
}

pub(super) fn consensus(source: &mut Source, object: &Value) -> Result<()> {
    let (workspace, id) = (source.workspace(object)?, source::record_id(object["id"].as_str())?);
    let agreed = source::items(object, "agreedBy");
    input::at_most("personas in agreement", agreed.len(), limits::VOICES)?;
    let stored = MARKERS.get(&id)?;
    let stored_voices = stored.as_ref().map(|marker| marker.agreed_by.len());
    let mut marker = match stored {
        Some(marker) => {
            source::check_same_workspace(&id, &marker.workspace_id, &workspace)?;
            source.tally.present += 1;
            marker
        }
        None => new_marker(source, object, id, &workspace)?,
    };
    for persona in agreed {
        let id = source.persona(persona)?;
        if !marker.agreed_by.contains(&id) {
            marker.agreed_by.push(id);
        }
    }
    if stored_voices == Some(marker.agreed_by.len()) { Ok(()) } else { MARKERS.put(&marker.id, &marker) }
}

fn new_marker(source: &mut Source, object: &Value, id: String, workspace: &Workspace) -> Result<Marker> {
    let decision = source.title(object, "name", limits::TEXT_BYTES)?;
    let rationale = source::text(object, "description")?.unwrap_or_default();
    let (thought_number, branch_id) = (source::number(&object["thoughtRef"]), source.branch(object, "branchId")?);
    let thought = match (&workspace.session_id, thought_number) {
        (Some(session), Some(number)) => thoughts::find(Some(session), branch_id.as_deref(), number)?,
        _ => None,
    };
    if thought.is_none() {
        let given = input::excerpt(&object["thoughtRef"].to_string());
        source.repair(format!("The workspace's session has no thought {given}, so it is tied to no thought."));
    }
    let micros = source.time(object, "createdAt", workspace.created_micros);
    source.added(micros)?;
    Ok(Marker {
        id,
        workspace_id: workspace.id.clone(),
        problem_id: None,
        decision,
        rationale,
        thought_id: thought.map(|thought| thought.id),
        thought_number,
        branch_id,
        agreed_by: Vec::new(),
        entry: ledger::entry_number()?,
        created_at: time::iso(micros),
    })
}
