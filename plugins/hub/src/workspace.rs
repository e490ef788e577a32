//! A workspace as it is stored: its settings, and running counts that are kept apart from them.

use crate::api::problem::Status;
use crate::api::workspace::{Details, ProblemCounts};
use crate::input;
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Result, time};

pub(crate) const WORKSPACES: Collection<Workspace> = Collection::new("workspaces");
const COUNTS: Collection<Counts> = Collection::new("counts");

/// The id of the workspace that every project has.
pub(crate) const DEFAULT: &str = "default";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Workspace {
    pub id: String,
    pub name: String,
    pub description: String,
    /// None only while it is not stored.
    pub coordinator_id: Option<String>,
    pub created_by: Option<String>,
    pub session_id: Option<String>,
    pub independent_review: bool,
    pub open_planning: bool,
    pub created_micros: u64,
    pub updated_at: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Counts {
    pub members: u32,
    pub pending_proposals: u32,
    open: u32,
    in_progress: u32,
    resolved: u32,
    closed: u32,
}

impl Workspace {
    pub(crate) fn new(id: String, name: String) -> Self {
        let now = time::now_micros();
        Self {
            id,
            name,
            description: String::new(),
            coordinator_id: None,
            created_by: None,
            session_id: None,
            independent_review: false,
            open_planning: false,
            created_micros: now,
            updated_at: time::iso(now),
        }
    }

    /// The default workspace can be read before anybody has written in it.
    pub(crate) fn load(id: &str) -> Result<Self> {
        if id.is_empty() {
            return Err(Error::invalid_argument("workspaceId is empty. Give an id from hub.workspace.list."));
        }
        if id != DEFAULT {
            return input::find(&WORKSPACES, "workspace", id);
        }
        let unused = || Self { open_planning: true, ..Self::new(DEFAULT.into(), "Default".into()) };
        Ok(WORKSPACES.get(id)?.unwrap_or_else(unused))
    }

    pub(crate) fn named_or_default(id: Option<&str>) -> Result<Self> {
        Self::load(id.unwrap_or(DEFAULT))
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.updated_at = time::now();
        WORKSPACES.put(&self.id, self)
    }

    pub(crate) fn is_led_by(&self, agent_id: &str) -> bool {
        self.coordinator_id.as_deref() == Some(agent_id)
    }

    pub(crate) fn present(self) -> Result<Details> {
        let Counts { members, pending_proposals, open, in_progress, resolved, closed } =
            COUNTS.get(&self.id)?.unwrap_or_default();
        Ok(Details {
            id: self.id,
            name: self.name,
            description: self.description,
            coordinator_id: self.coordinator_id,
            created_by: self.created_by,
            session_id: self.session_id,
            independent_review: self.independent_review,
            open_planning: self.open_planning,
            member_count: members,
            problems: ProblemCounts {
                total: open + in_progress + resolved + closed,
                open,
                in_progress,
                resolved,
                closed,
            },
            pending_proposal_count: pending_proposals,
            created_at: time::iso(self.created_micros),
            updated_at: self.updated_at,
        })
    }
}

/// Fails if a call names one workspace, and a record that is in another.
pub(crate) fn check_holds(named: Option<&str>, kind: &str, id: &str, actual: &str) -> Result<()> {
    let Some(named) = named.filter(|named| *named != actual) else { return Ok(()) };
    Workspace::load(named)?;
    Err(Error::not_found(format!("Workspace {named} has no {kind} {id}. That is in workspace {actual}.")))
}

impl Counts {
    pub(crate) fn change(workspace_id: &str, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut counts = COUNTS.get(workspace_id)?.unwrap_or_default();
        change(&mut counts);
        COUNTS.put(workspace_id, &counts)
    }

    pub(crate) fn problems(&mut self, status: Status) -> &mut u32 {
        match status {
            Status::Open => &mut self.open,
            Status::InProgress => &mut self.in_progress,
            Status::Resolved => &mut self.resolved,
            Status::Closed => &mut self.closed,
        }
    }
}
