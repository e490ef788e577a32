//! The `workspace` interface.

use crate::agent::Agent;
use crate::api::hub::EventType;
use crate::api::problem::Status;
use crate::api::workspace::{
    self as api, Details, Guest, Handover, MemberPage, MembersRequest, NewWorkspace, Overview, PendingProposal,
    SeatRequest, WorkspaceChange, WorkspacePage,
};
use crate::event::{self, News};
use crate::member::{self, Member};
use crate::problem::{self, PROBLEMS, Queue};
use crate::proposal::{PROPOSALS, Proposal};
use crate::seat::Seat;
use crate::workspace::{DEFAULT, WORKSPACES, Workspace};
use crate::{Plugin, input, limits, paging, thoughts};
use witmoot_sdk::caller::{self, Role};
use witmoot_sdk::{Error, Result};

const DIGEST_ITEMS: usize = 20;

impl Guest for Plugin {
    fn create(request: NewWorkspace) -> Result<Details> {
        let name = input::short("name", &request.name, limits::NAME_CHARS)?;
        let description = input::prose("description", request.description)?.unwrap_or_default();
        let agent = Agent::speaking(request.agent_id.as_deref())?;
        let session = match &request.session_id {
            Some(id) => thoughts::session(id)?,
            None => thoughts::start_session(&name)?,
        };
        let workspace = Workspace {
            description,
            session_id: Some(session.id),
            independent_review: request.independent_review == Some(true),
            open_planning: request.open_planning == Some(true),
            ..Workspace::new(witmoot_sdk::new_id(), name)
        };
        Seat::join(workspace, agent)?.workspace.present()
    }

    fn join(request: SeatRequest) -> Result<api::Member> {
        let workspace = Workspace::named_or_default(request.workspace_id.as_deref())?;
        let seat = Seat::join(workspace, Agent::speaking(request.agent_id.as_deref())?)?;
        seat.member.present_as(seat.agent, &seat.workspace)
    }

    fn get(workspace_id: Option<String>) -> Result<Details> {
        Workspace::named_or_default(workspace_id.as_deref())?.present()
    }

    fn list(limit: Option<u32>, after: Option<String>) -> Result<WorkspacePage> {
        let (workspaces, next) = paging::page(|| WORKSPACES.by("age"), limit, after, |it| it.present().map(Some))?;
        Ok(WorkspacePage { workspaces, next })
    }

    fn members(request: MembersRequest) -> Result<MemberPage> {
        let workspace = Workspace::named_or_default(request.workspace_id.as_deref())?;
        let present = |member: Member| member.present(&workspace).map(Some);
        let (members, next) = paging::page(|| Member::of(&workspace), request.limit, request.after, present)?;
        Ok(MemberPage { members, next })
    }

    fn membership(request: SeatRequest) -> Result<api::Member> {
        let workspace = Workspace::named_or_default(request.workspace_id.as_deref())?;
        let agent = Agent::meant(request.agent_id.as_deref())?;
        let member = Member::find(&workspace.id, &agent.id)?.ok_or_else(|| member::not_joined(&workspace, &agent))?;
        member.present_as(agent, &workspace)
    }

    fn update(change: WorkspaceChange) -> Result<Details> {
        let seat = Seat::take(change.workspace_id.as_deref(), change.agent_id.as_deref())?;
        seat.require_coordinator("change the workspace")?;
        let mut workspace = seat.workspace.clone();
        if let Some(name) = &change.name {
            workspace.name = input::short("name", name, limits::NAME_CHARS)?;
        }
        if change.description.is_some() {
            workspace.description = input::prose("description", change.description)?.unwrap_or_default();
        }
        workspace.independent_review = change.independent_review.unwrap_or(workspace.independent_review);
        workspace.open_planning = change.open_planning.unwrap_or(workspace.open_planning);
        if workspace != seat.workspace {
            workspace.save()?;
            seat.news(EventType::WorkspaceUpdated).announce()?;
        }
        workspace.present()
    }

    fn transfer(request: Handover) -> Result<Details> {
        let (workspace_id, agent_id) = (request.workspace_id.as_deref(), request.agent_id.as_deref());
        // A workspace whose coordinator has gone for good would otherwise never merge again.
        let (workspace, speaker) = if caller::current().role == Role::Operator {
            (Workspace::named_or_default(workspace_id)?, Agent::speaking(agent_id)?)
        } else {
            let seat = Seat::take(workspace_id, agent_id)?;
            seat.require_coordinator("hand the role over")?;
            (seat.workspace, seat.agent)
        };
        let heir = Agent::load(&request.to_agent_id)?;
        let mut workspace = match Member::find(&workspace.id, &heir.id)? {
            Some(_) => workspace,
            None if workspace.id == DEFAULT => Seat::join(workspace, heir.clone())?.workspace,
            None => {
                return Err(Error::conflict(format!(
                    "{} is not a member of workspace {}. It must first join with hub.workspace.join.",
                    heir.label(),
                    workspace.id
                )));
            }
        };
        if !workspace.is_led_by(&heir.id) {
            workspace.coordinator_id = Some(heir.id.clone());
            workspace.save()?;
            News::new(EventType::CoordinatorChanged, &workspace.id, &speaker.id).subject(&heir.id).announce()?;
        }
        workspace.present()
    }

    fn digest(workspace_id: Option<String>) -> Result<Overview> {
        let workspace = Workspace::named_or_default(workspace_id.as_deref())?;
        let members = paging::first(Member::of(&workspace), DIGEST_ITEMS)?;
        let in_progress = PROBLEMS.by("status").equals(&workspace.id).equals(input::spelling(Status::InProgress));
        let pending = paging::first(PROPOSALS.by("pending").equals(&workspace.id).equals(true), DIGEST_ITEMS)?;
        Ok(Overview {
            members: members.into_iter().map(|member| member.present(&workspace)).collect::<Result<_>>()?,
            ready: problem::headlines(Queue::Ready.of(&workspace.id), DIGEST_ITEMS)?,
            in_progress: problem::headlines(in_progress, DIGEST_ITEMS)?,
            blocked: problem::headlines(Queue::Blocked.of(&workspace.id), DIGEST_ITEMS)?,
            pending_proposals: pending.into_iter().map(|it| pending_proposal(it, &workspace)).collect::<Result<_>>()?,
            cursor: event::last_number()?,
            workspace: workspace.present()?,
        })
    }
}

fn pending_proposal(proposal: Proposal, workspace: &Workspace) -> Result<PendingProposal> {
    Ok(PendingProposal {
        summary: proposal.wording()?.title,
        mergeable: proposal.obstacle(workspace)?.is_none(),
        id: proposal.id,
        problem_id: proposal.problem_id,
        created_by: proposal.created_by,
        status: proposal.status,
        review_count: proposal.review_count,
    })
}
