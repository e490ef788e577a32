//! The `proposal` interface.

use crate::api::hub::EventType;
use crate::api::problem::Status;
use crate::api::proposal::{
    self as api, Assessment, Guest, NewProposal, NewReview, ProposalFilter, ProposalPage, ProposalStatus, ReviewPage,
    ReviewsRequest, Settlement,
};
use crate::event::News;
use crate::problem::{self, PROBLEMS};
use crate::proposal::{PROPOSALS, Proposal};
use crate::seat::Seat;
use crate::wording::Wording;
use crate::workspace::Workspace;
use crate::{Plugin, input, limits, paging, thoughts};
use witmoot_sdk::{Error, Result, caller, ledger, time};

impl Guest for Plugin {
    fn create(request: NewProposal) -> Result<api::Proposal> {
        let title = input::short("summary", &request.summary, limits::TITLE_CHARS)?;
        let description = input::prose("description", request.description)?.unwrap_or_default();
        let source_branch = request.source_branch.map(|name| input::branch("sourceBranch", &name)).transpose()?;
        let (problem, workspace_id) = problem::place(request.problem_id.as_deref(), request.workspace_id)?;
        let seat = Seat::take(workspace_id.as_deref(), request.agent_id.as_deref())?;

        let mut proposal = Proposal::new(witmoot_sdk::new_id(), &seat.workspace.id, &seat.agent.id)?;
        proposal.problem_id = request.problem_id;
        let thought = match &request.branch_ref {
            Some(name) => {
                let thought = thoughts::of_branch_ref(name, &seat.workspace)?;
                proposal.source_branch = source_branch.or(thought.branch_id.clone());
                Some(thought)
            }
            None => {
                let claimed = problem.filter(|problem| problem.assigned_to.as_ref() == Some(&seat.agent.id));
                proposal.source_branch = source_branch.or(claimed.and_then(|problem| problem.branch_id));
                let name = proposal.source_branch.as_deref();
                name.map_or(Ok(None), |name| thoughts::start_of_branch(name, &seat.workspace))?
            }
        };
        proposal.thought_id = thought.map(|thought| thought.id);
        let wording = Wording { title, description, outcome: None };
        proposal.insert(&wording)?;
        news(&seat, EventType::ProposalCreated, &proposal).text(Some(&wording.title)).announce()?;
        proposal.present(&seat.workspace)
    }

    fn review(request: NewReview) -> Result<Assessment> {
        let comment = input::prose("comment", request.comment)?.unwrap_or_default();
        input::at_most("thoughtRefs", request.thought_refs.as_ref().map_or(0, Vec::len), limits::CITATIONS)?;
        let (mut proposal, seat) = Proposal::attend(&request.proposal_id, request.workspace_id, request.agent_id)?;
        let (id, identity) = (&proposal.id, caller::current().identity);
        if proposal.created_by == seat.agent.id {
            return Err(Error::denied(format!(
                "{} made proposal {id}, and nobody reviews their own proposal. Ask another agent.",
                seat.agent.label()
            )));
        }
        if seat.workspace.independent_review && proposal.author()?.as_ref() == Some(&identity) {
            return Err(Error::denied(format!(
                "This workspace requires a review from a different caller, and proposal {id} is also from \
                 {identity:?}. Another persona is not enough; ask another caller."
            )));
        }
        let review = proposal.add_review(Assessment {
            id: witmoot_sdk::new_id(),
            proposal_id: request.proposal_id,
            number: 0,
            agent_id: seat.agent.id.clone(),
            author: Some(identity),
            status: request.status,
            comment,
            thought_refs: request.thought_refs,
            entry: ledger::entry_number()?,
            created_at: time::now(),
        })?;
        proposal.updated_at = review.created_at.clone();
        proposal.store()?;
        let news = news(&seat, EventType::ProposalReviewed, &proposal);
        news.status(review.status).text(Some(&review.comment)).announce()?;
        Ok(review)
    }

    fn merge(request: Settlement) -> Result<api::Proposal> {
        let message = input::prose("message", request.message)?;
        let (mut proposal, mut seat) = Proposal::attend(&request.proposal_id, request.workspace_id, request.agent_id)?;
        seat.require_coordinator("merge proposals")?;
        if let Some(obstacle) = proposal.obstacle(&seat.workspace)? {
            return Err(Error::conflict(format!("Proposal {} cannot be merged. {obstacle}", proposal.id)));
        }
        // The summary is not quoted, since a redaction of the proposal would not reach the copies.
        let text = message.clone().unwrap_or_else(|| format!("Merged proposal {}.", proposal.id));
        let thought = thoughts::record_merge(&mut seat.workspace, &seat.agent, &proposal.id, &text)?;
        proposal.merge_thought_id = Some(thought.id);
        news(&seat, EventType::ProposalMerged, &proposal).text(message.as_deref()).announce()?;
        proposal.settle(ProposalStatus::Merged, &seat, message)?;

        // An imported proposal's problem may be missing.
        if let Some(mut problem) = proposal.problem_id.as_ref().map_or(Ok(None), |id| PROBLEMS.get(id))? {
            if problem.status == Status::Closed {
                return Err(Error::conflict(format!(
                    "Problem {} is closed, and a merge would replace its resolution. Reopen it, or close the proposal.",
                    problem.id
                )));
            }
            problem.reword(&Wording { outcome: Some(text), ..problem.wording()? })?;
            problem.move_to(Status::Resolved, &seat, EventType::ProblemStatusChanged, None)?;
        }
        proposal.present(&seat.workspace)
    }

    fn close(request: Settlement) -> Result<api::Proposal> {
        let message = input::prose("message", request.message)?;
        let (mut proposal, seat) = Proposal::attend(&request.proposal_id, request.workspace_id, request.agent_id)?;
        seat.require_coordinator_or(Some(("its author", &proposal.created_by)), "close a proposal")?;
        news(&seat, EventType::ProposalClosed, &proposal).text(message.as_deref()).announce()?;
        proposal.settle(ProposalStatus::Closed, &seat, message)?;
        proposal.present(&seat.workspace)
    }

    fn get(proposal_id: String) -> Result<api::Proposal> {
        let proposal = Proposal::load(&proposal_id)?;
        let workspace = Workspace::load(&proposal.workspace_id)?;
        proposal.present(&workspace)
    }

    fn list(filter: ProposalFilter) -> Result<ProposalPage> {
        let (problem, workspace_id) = problem::place(filter.problem_id.as_deref(), filter.workspace_id)?;
        let workspace = Workspace::named_or_default(workspace_id.as_deref())?;
        let index = |name| PROPOSALS.by(name).equals(&workspace.id);
        let query = || match (&problem, filter.status, filter.pending) {
            (Some(problem), ..) => Proposal::about(&problem.id),
            (_, Some(status), _) => index("status").equals(input::spelling(status)),
            (.., Some(pending)) => index("pending").equals(pending),
            _ => index("age"),
        };
        let (proposals, next) = paging::page(query, filter.limit, filter.after, |proposal| {
            let passes = filter.status.is_none_or(|status| proposal.status == status)
                && filter.pending.is_none_or(|pending| proposal.is_pending() == pending);
            passes.then(|| proposal.present(&workspace)).transpose()
        })?;
        Ok(ProposalPage { proposals, next })
    }

    fn reviews(request: ReviewsRequest) -> Result<ReviewPage> {
        let proposal = Proposal::load(&request.proposal_id)?;
        let (reviews, next) = paging::page(|| proposal.reviews(), request.limit, request.after, |it| Ok(Some(it)))?;
        Ok(ReviewPage { reviews, next })
    }
}

fn news(seat: &Seat, kind: EventType, proposal: &Proposal) -> News {
    seat.news(kind).problem(proposal.problem_id.as_ref()).subject(&proposal.id)
}
