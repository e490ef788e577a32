//! A persona at work in a workspace. Every write starts by taking a seat, which is where rights are checked.

use crate::agent::Agent;
use crate::api::hub::EventType;
use crate::event::News;
use crate::member::{self, Member};
use crate::workspace::{DEFAULT, Workspace};
use witmoot_sdk::{Error, Result};

pub(crate) struct Seat {
    pub workspace: Workspace,
    pub agent: Agent,
    pub member: Member,
}

impl Seat {
    /// For a member. Anybody becomes one of the default workspace by writing there.
    pub(crate) fn take(workspace_id: Option<&str>, agent_id: Option<&str>) -> Result<Self> {
        let (workspace, agent) = (Workspace::named_or_default(workspace_id)?, Agent::speaking(agent_id)?);
        if let Some(member) = Member::find(&workspace.id, &agent.id)? {
            return Self::resume(workspace, agent, member);
        }
        if workspace.id != DEFAULT {
            return Err(member::not_joined(&workspace, &agent));
        }
        let (seat, news) = Self::admit(workspace, agent)?;
        news.record().map(|()| seat)
    }

    pub(crate) fn join(workspace: Workspace, agent: Agent) -> Result<Self> {
        if let Some(member) = Member::find(&workspace.id, &agent.id)? {
            return Self::resume(workspace, agent, member);
        }
        let (seat, news) = Self::admit(workspace, agent)?;
        news.announce().map(|()| seat)
    }

    fn resume(workspace: Workspace, agent: Agent, mut member: Member) -> Result<Self> {
        member.note_seen()?;
        Ok(Self { workspace, agent, member })
    }

    /// The first persona to join a new workspace is its coordinator.
    fn admit(workspace: Workspace, agent: Agent) -> Result<(Self, News)> {
        let mut seat = Self { member: Member::new(&workspace.id, &agent.id), workspace, agent };
        seat.member.insert()?;
        let news = if seat.workspace.coordinator_id.is_some() {
            seat.news(EventType::AgentJoined)
        } else {
            seat.workspace.coordinator_id = Some(seat.agent.id.clone());
            seat.workspace.created_by = Some(seat.agent.id.clone());
            seat.workspace.save()?;
            seat.news(EventType::WorkspaceCreated).text(Some(&seat.workspace.name))
        };
        Ok((seat, news))
    }

    pub(crate) fn news(&self, kind: EventType) -> News {
        News::new(kind, &self.workspace.id, &self.agent.id)
    }

    pub(crate) fn require_coordinator(&self, action: &str) -> Result<()> {
        self.require_coordinator_or(None, action)
    }

    /// `other` is what else a persona may be in order to do it, and which persona is that.
    pub(crate) fn require_coordinator_or(&self, other: Option<(&str, &str)>, action: &str) -> Result<()> {
        if self.workspace.is_led_by(&self.agent.id) || other.is_some_and(|(_, id)| id == self.agent.id) {
            return Ok(());
        }
        Err(Error::denied(format!(
            "Only {}the workspace's coordinator ({}) may {action}, and you speak as {}. Ask them, or have the \
             coordinator hand the role over with hub.workspace.transfer.",
            other.map(|(part, id)| format!("{part} ({id}) or ")).unwrap_or_default(),
            self.workspace.coordinator_id.as_deref().unwrap_or_default(),
            self.agent.label()
        )))
    }

    pub(crate) fn require_planner(&self, action: &str) -> Result<()> {
        if self.workspace.open_planning { Ok(()) } else { self.require_coordinator(action) }
    }
}
