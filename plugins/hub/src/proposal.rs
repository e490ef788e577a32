//! A proposal as it is stored, and the rule for whether it may be merged.

use crate::agent::AGENTS;
use crate::api::proposal::{self as api, Assessment, ProposalStatus, Stance, Verdict};
use crate::seat::Seat;
use crate::wording::Wording;
use crate::workspace::{self, Counts, Workspace};
use crate::{input, limits, paging, thoughts};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Query, Result, ledger, time};

pub(crate) const PROPOSALS: Collection<Proposal> = Collection::new("proposals");
pub(crate) const REVIEWS: Collection<Assessment> = Collection::new("reviews");
const KIND: &str = "proposal";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Proposal {
    pub id: String,
    pub workspace_id: String,
    pub problem_id: Option<String>,
    pub source_branch: Option<String>,
    pub thought_id: Option<String>,
    pub status: ProposalStatus,
    pub created_by: String,
    pub verdicts: Vec<Stance>,
    pub review_count: u32,
    pub merge_thought_id: Option<String>,
    /// Who merged or closed it, and in which ledger entry. An import knows neither.
    pub settled_by: Option<String>,
    pub settled_entry: Option<u64>,
    pub entry: u64,
    pub created_micros: u64,
    pub updated_at: String,
    /// Repeats part of `status`, for an index.
    pending: bool,
}

impl Proposal {
    pub(crate) fn new(id: String, workspace_id: &str, created_by: &str) -> Result<Self> {
        let now = time::now_micros();
        Ok(Self {
            id,
            workspace_id: workspace_id.into(),
            problem_id: None,
            source_branch: None,
            thought_id: None,
            status: ProposalStatus::Open,
            created_by: created_by.into(),
            verdicts: Vec::new(),
            review_count: 0,
            merge_thought_id: None,
            settled_by: None,
            settled_entry: None,
            entry: ledger::entry_number()?,
            created_micros: now,
            updated_at: time::iso(now),
            pending: true,
        })
    }

    pub(crate) fn load(id: &str) -> Result<Self> {
        input::find(&PROPOSALS, KIND, id)
    }

    /// A proposal that is still pending, with the caller's seat in its workspace.
    pub(crate) fn attend(id: &str, workspace_id: Option<String>, agent_id: Option<String>) -> Result<(Self, Seat)> {
        let proposal = Self::load(id)?;
        workspace::check_holds(workspace_id.as_deref(), KIND, id, &proposal.workspace_id)?;
        let seat = Seat::take(Some(&proposal.workspace_id), agent_id.as_deref())?;
        if !proposal.is_pending() {
            let status = input::spelling(proposal.status);
            return Err(Error::conflict(format!("Proposal {id} is already {status}. To go on, make a new proposal.")));
        }
        Ok((proposal, seat))
    }

    pub(crate) fn about(problem_id: &str) -> Query<Self> {
        PROPOSALS.by("problem").equals(problem_id)
    }

    pub(crate) fn insert(&mut self, wording: &Wording) -> Result<()> {
        if self.is_pending() {
            Counts::change(&self.workspace_id, |counts| counts.pending_proposals += 1)?;
        }
        wording.save(KIND, &self.id)?;
        self.store()
    }

    pub(crate) fn store(&mut self) -> Result<()> {
        self.pending = self.is_pending();
        PROPOSALS.put(&self.id, self)
    }

    pub(crate) fn is_pending(&self) -> bool {
        matches!(self.status, ProposalStatus::Open | ProposalStatus::Reviewing)
    }

    pub(crate) fn settle(&mut self, status: ProposalStatus, seat: &Seat, message: Option<String>) -> Result<()> {
        Counts::change(&self.workspace_id, |counts| counts.pending_proposals -= 1)?;
        if message.is_some() {
            Wording { outcome: message, ..self.wording()? }.save(KIND, &self.id)?;
        }
        (self.status, self.updated_at) = (status, time::now());
        (self.settled_by, self.settled_entry) = (Some(seat.agent.id.clone()), Some(ledger::entry_number()?));
        self.store()
    }

    /// Numbers a review and stores it. The caller stores the proposal.
    pub(crate) fn add_review(&mut self, review: Assessment) -> Result<Assessment> {
        let review = Assessment { number: self.review_count + 1, ..review };
        let earlier = self.verdicts.iter().position(|stance| stance.agent_id == review.agent_id);
        // An import may bring a review that is older than the one that stands.
        let is_outdated =
            review.author.is_none() && earlier.is_some_and(|index| self.verdicts[index].created_at > review.created_at);
        if review.status != Verdict::Commented && !is_outdated {
            let others = self.verdicts.len() - usize::from(earlier.is_some());
            input::at_most("reviewers of one proposal", others + 1, limits::VOICES)?;
            self.verdicts.retain(|stance| stance.agent_id != review.agent_id);
            self.verdicts.push(Stance {
                agent_id: review.agent_id.clone(),
                status: review.status,
                author: review.author.clone(),
                review_number: review.number,
                created_at: review.created_at.clone(),
            });
        }
        self.review_count = review.number;
        if self.status == ProposalStatus::Open {
            self.status = ProposalStatus::Reviewing;
        }
        REVIEWS.put(&paging::numbered_key(&self.id, review.number), &review)?;
        Ok(review)
    }

    pub(crate) fn reviews(&self) -> Query<Assessment> {
        paging::numbered(&REVIEWS, &self.id, 1)
    }

    /// The identity that owns the persona that made it.
    pub(crate) fn author(&self) -> Result<Option<String>> {
        Ok(AGENTS.get(&self.created_by)?.and_then(|agent| agent.owner().map(str::to_owned)))
    }

    /// Why it cannot be merged now, if it cannot.
    pub(crate) fn obstacle(&self, workspace: &Workspace) -> Result<Option<String>> {
        if !self.is_pending() {
            return Ok(Some(format!("It is already {}.", input::spelling(self.status))));
        }
        let objects = |stance: &&Stance| matches!(stance.status, Verdict::ChangesRequested | Verdict::Rejected);
        if let Some(Stance { agent_id, status, .. }) = self.verdicts.iter().find(objects) {
            let status = input::spelling(status);
            return Ok(Some(format!(
                "The latest verdict of {agent_id} is {status}. That reviewer must approve it first."
            )));
        }
        if self.verdicts.is_empty() {
            return Ok(Some("It has no approval. Another persona must approve it with hub.proposal.review.".into()));
        }
        if !workspace.independent_review {
            return Ok(None);
        }
        let author = self.author()?;
        let is_independent = |stance: &Stance| stance.author.is_some() && stance.author != author;
        Ok((!self.verdicts.iter().any(is_independent))
            .then(|| "This workspace requires an approval from a different caller than its author.".into()))
    }

    pub(crate) fn wording(&self) -> Result<Wording> {
        Wording::load(KIND, &self.id)
    }

    pub(crate) fn present(self, workspace: &Workspace) -> Result<api::Proposal> {
        let (Wording { title, description, outcome }, obstacle) = (self.wording()?, self.obstacle(workspace)?);
        Ok(api::Proposal {
            id: self.id,
            workspace_id: self.workspace_id,
            problem_id: self.problem_id,
            summary: title,
            description,
            source_branch: self.source_branch,
            thought_id: self.thought_id,
            status: self.status,
            created_by: self.created_by,
            verdicts: self.verdicts,
            review_count: self.review_count,
            mergeable: obstacle.is_none(),
            obstacle,
            outcome,
            merge_thought_number: self.merge_thought_id.as_deref().and_then(thoughts::split_id).map(|(.., it)| it),
            merge_thought_id: self.merge_thought_id,
            entry: self.entry,
            created_at: time::iso(self.created_micros),
            updated_at: self.updated_at,
        })
    }
}
