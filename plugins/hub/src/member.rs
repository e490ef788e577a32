//! A persona's membership of a workspace.

use crate::agent::Agent;
use crate::api::problem::Status;
use crate::api::workspace::{self as api, Role};
use crate::input;
use crate::problem::PROBLEMS;
use crate::workspace::{Counts, Workspace};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Query, Result, caller, time};

pub(crate) const MEMBERS: Collection<Member> = Collection::new("members");

const MINUTE_MICROS: u64 = 60_000_000;
const ACTIVE_MICROS: u64 = 15 * MINUTE_MICROS;
/// How many members a refusal looks through for one that the caller could speak as.
const SUGGESTED_FROM: usize = 200;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Member {
    pub workspace_id: String,
    pub agent_id: String,
    pub joined_micros: u64,
    pub seen_micros: u64,
}

impl Member {
    pub(crate) fn new(workspace_id: &str, agent_id: &str) -> Self {
        let now = time::now_micros();
        Self { workspace_id: workspace_id.into(), agent_id: agent_id.into(), joined_micros: now, seen_micros: now }
    }

    pub(crate) fn find(workspace_id: &str, agent_id: &str) -> Result<Option<Self>> {
        MEMBERS.get(&key(workspace_id, agent_id))
    }

    pub(crate) fn of(workspace: &Workspace) -> Query<Self> {
        MEMBERS.by("workspace").equals(&workspace.id)
    }

    pub(crate) fn insert(&self) -> Result<()> {
        Counts::change(&self.workspace_id, |counts| counts.members += 1)?;
        self.save()
    }

    /// Writes at most once a minute, so that a busy member costs no more than a quiet one.
    pub(crate) fn note_seen(&mut self) -> Result<()> {
        let now = time::now_micros();
        if now.abs_diff(self.seen_micros) < MINUTE_MICROS {
            return Ok(());
        }
        self.seen_micros = now;
        self.save()
    }

    fn save(&self) -> Result<()> {
        MEMBERS.put(&key(&self.workspace_id, &self.agent_id), self)
    }

    pub(crate) fn present(self, workspace: &Workspace) -> Result<api::Member> {
        let agent = Agent::load(&self.agent_id)?;
        self.present_as(agent, workspace)
    }

    pub(crate) fn present_as(self, agent: Agent, workspace: &Workspace) -> Result<api::Member> {
        let claims = PROBLEMS.by("assignee-status").equals(&workspace.id).equals(&agent.id);
        let current = claims.equals(input::spelling(Status::InProgress)).descending().first()?;
        Ok(api::Member {
            role: if workspace.is_led_by(&agent.id) { Role::Coordinator } else { Role::Contributor },
            workspace_id: self.workspace_id,
            agent_id: self.agent_id,
            name: agent.name,
            profile: agent.profile,
            current_problem_id: current.map(|record| record.key),
            active: time::now_micros().saturating_sub(self.seen_micros) < ACTIVE_MICROS,
            joined_at: time::iso(self.joined_micros),
            last_seen_at: time::iso(self.seen_micros),
        })
    }
}

/// After a reconnect the caller often has a member already, and has only to name it.
pub(crate) fn not_joined(workspace: &Workspace, agent: &Agent) -> Error {
    let identity = caller::current().identity;
    let members = Member::of(workspace).into_iter().take(SUGGESTED_FROM);
    let mut agents = members.filter_map(|record| Agent::load(&record.ok()?.value.agent_id).ok());
    let mine = agents.find(|agent| agent.owner() == Some(&identity));
    let other_way = mine.map(|mine| format!(", or pass agentId {:?} to speak as your {}", mine.id, mine.name));
    Error::denied(format!(
        "{} is not a member of workspace {}. Join it with hub.workspace.join{}.",
        agent.label(),
        workspace.id,
        other_way.unwrap_or_default()
    ))
}

/// A workspace's id has no slash.
fn key(workspace_id: &str, agent_id: &str) -> String {
    format!("{workspace_id}/{agent_id}")
}
