//! A problem as it is stored, and what follows from a change of its status.

use crate::api::hub::EventType;
use crate::api::problem::{self as api, Headline, Priority, Status};
use crate::seat::Seat;
use crate::wording::Wording;
use crate::workspace::{self, Counts};
use crate::{dependency, input, paging};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Query, Result, ledger, time};

pub(crate) const PROBLEMS: Collection<Problem> = Collection::new("problems");
const KIND: &str = "problem";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Problem {
    pub id: String,
    pub workspace_id: String,
    pub priority: Priority,
    pub status: Status,
    pub created_by: String,
    pub assigned_to: Option<String>,
    pub parent_id: Option<String>,
    /// After an import, this may name problems that never came. They block nothing.
    pub depends_on: Vec<String>,
    pub blocked_by: Vec<String>,
    pub branch_id: Option<String>,
    pub branch_from_thought: Option<u32>,
    pub stated: Option<Statement>,
    pub comment_count: u32,
    pub entry: u64,
    /// The ledger entry that gave it its status.
    pub status_entry: u64,
    pub created_micros: u64,
    pub updated_at: String,
    /// This and `rank` repeat other fields, for the index of the queues.
    queue: Option<Queue>,
    rank: u8,
}

/// The thought that states a problem.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Statement {
    pub session_id: String,
    pub number: u32,
    pub position: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Queue {
    Ready,
    Blocked,
}

impl Queue {
    /// Most urgent first.
    pub(crate) fn of(self, workspace_id: &str) -> Query<Problem> {
        PROBLEMS.by("queue").equals(workspace_id).equals(input::spelling(self))
    }
}

impl Problem {
    pub(crate) fn new(id: String, workspace_id: &str, created_by: &str) -> Result<Self> {
        let (now, entry) = (time::now_micros(), ledger::entry_number()?);
        Ok(Self {
            id,
            workspace_id: workspace_id.into(),
            priority: Priority::Medium,
            status: Status::Open,
            created_by: created_by.into(),
            assigned_to: None,
            parent_id: None,
            depends_on: Vec::new(),
            blocked_by: Vec::new(),
            branch_id: None,
            branch_from_thought: None,
            stated: None,
            comment_count: 0,
            entry,
            status_entry: entry,
            created_micros: now,
            updated_at: time::iso(now),
            queue: None,
            rank: 0,
        })
    }

    pub(crate) fn load(id: &str) -> Result<Self> {
        input::find(&PROBLEMS, KIND, id)
    }

    /// If the call names a workspace, the problem must be in it.
    pub(crate) fn load_in(workspace_id: Option<&str>, id: &str) -> Result<Self> {
        let problem = Self::load(id)?;
        workspace::check_holds(workspace_id, KIND, id, &problem.workspace_id)?;
        Ok(problem)
    }

    /// The problem, with the caller's seat in its workspace.
    pub(crate) fn attend(id: &str, workspace_id: Option<String>, agent_id: Option<String>) -> Result<(Self, Seat)> {
        let problem = Self::load_in(workspace_id.as_deref(), id)?;
        let seat = Seat::take(Some(&problem.workspace_id), agent_id.as_deref())?;
        Ok((problem, seat))
    }

    pub(crate) fn insert(&mut self, wording: &Wording) -> Result<()> {
        Counts::change(&self.workspace_id, |counts| *counts.problems(self.status) += 1)?;
        self.reword(wording)?;
        self.store()
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.updated_at = time::now();
        self.store()
    }

    /// Leaves `updated_at` as it is.
    pub(crate) fn store(&mut self) -> Result<()> {
        self.queue = match self.status {
            Status::Open if self.blocked_by.is_empty() => Some(Queue::Ready),
            Status::Open | Status::InProgress if !self.blocked_by.is_empty() => Some(Queue::Blocked),
            _ => None,
        };
        self.rank = match self.priority {
            Priority::Critical => 10,
            Priority::High => 20,
            Priority::Medium => 30,
            Priority::Low => 40,
        };
        PROBLEMS.put(&self.id, self)
    }

    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.status, Status::Resolved | Status::Closed)
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.queue == Some(Queue::Ready)
    }

    /// Saves it with a status, and announces that as `kind`, with text that the call brought.
    pub(crate) fn move_to(&mut self, status: Status, seat: &Seat, kind: EventType, text: Option<&str>) -> Result<()> {
        let (before, was_finished) = (self.status, self.is_finished());
        Counts::change(&self.workspace_id, |counts| {
            *counts.problems(before) -= 1;
            *counts.problems(status) += 1;
        })?;
        (self.status, self.status_entry) = (status, ledger::entry_number()?);
        if status == Status::Open {
            (self.assigned_to, self.branch_id, self.branch_from_thought) = (None, None, None);
        }
        self.save()?;
        seat.news(kind).problem(&self.id).status(status).text(text).announce()?;
        self.announce_if_ready(seat)?;
        if self.is_finished() == was_finished {
            return Ok(());
        }
        dependency::update_dependents(self)?.iter().try_for_each(|dependent| dependent.announce_if_ready(seat))
    }

    /// So that a worker need wait for only one type of event.
    pub(crate) fn announce_if_ready(&self, seat: &Seat) -> Result<()> {
        if self.is_ready() { seat.news(EventType::ProblemReady).problem(&self.id).record() } else { Ok(()) }
    }

    pub(crate) fn wording(&self) -> Result<Wording> {
        Wording::load(KIND, &self.id)
    }

    pub(crate) fn reword(&self, wording: &Wording) -> Result<()> {
        wording.save(KIND, &self.id)
    }

    pub(crate) fn children(&self) -> Query<Self> {
        PROBLEMS.by("parent").equals(&self.id)
    }

    pub(crate) fn headline(self) -> Result<Headline> {
        let title = self.wording()?.title;
        Ok(Headline { id: self.id, title, priority: self.priority, status: self.status, assigned_to: self.assigned_to })
    }

    pub(crate) fn present(self) -> Result<api::Problem> {
        let Wording { title, description, outcome } = self.wording()?;
        Ok(api::Problem {
            id: self.id,
            workspace_id: self.workspace_id,
            title,
            description,
            priority: self.priority,
            status: self.status,
            created_by: self.created_by,
            assigned_to: self.assigned_to,
            parent_id: self.parent_id,
            depends_on: self.depends_on,
            blocked_by: self.blocked_by,
            branch_id: self.branch_id,
            branch_from_thought: self.branch_from_thought,
            resolution: outcome,
            thought_id: self.stated.map(|it| format!("{}:{}", it.session_id, it.number)),
            comment_count: self.comment_count,
            entry: self.entry,
            created_at: time::iso(self.created_micros),
            updated_at: self.updated_at,
        })
    }
}

pub(crate) fn headlines(query: Query<Problem>, count: usize) -> Result<Vec<Headline>> {
    paging::first(query, count)?.into_iter().map(Problem::headline).collect()
}

/// The workspace of a call that may name a problem, a workspace, both or neither.
pub(crate) fn place(
    problem_id: Option<&str>,
    workspace_id: Option<String>,
) -> Result<(Option<Problem>, Option<String>)> {
    let problem = problem_id.map(|id| Problem::load_in(workspace_id.as_deref(), id)).transpose()?;
    let workspace_id = problem.as_ref().map(|problem| problem.workspace_id.clone()).or(workspace_id);
    Ok((problem, workspace_id))
}
