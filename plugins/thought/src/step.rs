//! The `thought` interface. Each operation's arguments become one `Step`.

use crate::details::Details;
use crate::thought_api::{
    AnyStep, BackwardStep, BranchStep, CritiqueStep, ForwardStep, Guest, Kind, Recorded, RevisionStep, ThoughtType,
};
use crate::write::write;
use crate::{Plugin, critique, import};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::{Error, Result};

/// A thought that a caller asks for, before it has a session, a chain or a number.
pub(crate) struct Step {
    pub kind: Kind,
    pub content: String,
    pub thought_type: Option<ThoughtType>,
    pub details: Details,
    pub links: Links,
    pub number: Option<u32>,
    pub total_thoughts: Option<u32>,
    pub next_thought_needed: bool,
    pub session_id: Option<String>,
    pub session_title: Option<String>,
    pub session_tags: Option<Vec<String>>,
}

#[derive(Default)]
pub(crate) struct Links {
    pub branch_id: Option<String>,
    pub parent: Option<String>,
    pub target: Option<String>,
    /// Whether a missing branch id, fork point or target takes its default.
    pub use_defaults: bool,
}

/// Takes the fields that all of the argument records have.
macro_rules! step {
    ($arguments:ident, $kind:expr, $links:expr) => {
        Step {
            kind: $kind,
            links: $links,
            content: $arguments.content,
            thought_type: $arguments.thought_type,
            number: $arguments.thought_number,
            total_thoughts: $arguments.total_thoughts,
            next_thought_needed: $arguments.next_thought_needed.unwrap_or(true),
            session_id: $arguments.session_id,
            session_title: None,
            session_tags: None,
            details: Details {
                confidence: $arguments.confidence,
                options: $arguments.options,
                action_result: $arguments.action_result,
                beliefs: $arguments.beliefs,
                assumption_change: $arguments.assumption_change,
                context_data: $arguments.context_data,
                progress_data: $arguments.progress_data,
                receipt_data: $arguments.receipt_data,
                agent_id: $arguments.agent_id,
                agent_name: $arguments.agent_name,
                ..Details::default()
            },
        }
    };
}

impl Guest for Plugin {
    fn forward(given: ForwardStep) -> Result<Recorded> {
        let step = step!(given, Kind::Forward, Links::default());
        write(Step { session_title: given.session_title, session_tags: given.session_tags, ..step })
    }

    fn backward(given: BackwardStep) -> Result<Recorded> {
        let step = step!(given, Kind::Backward, Links::to_target(given.target_thought_id, given.branch_id));
        write(Step { session_title: given.session_title, session_tags: given.session_tags, ..step })
    }

    fn branch(given: BranchStep) -> Result<Recorded> {
        let links =
            Links { branch_id: given.branch_id, parent: given.parent_thought_id, target: None, use_defaults: true };
        write(step!(given, Kind::Branch, links))
    }

    fn revision(given: RevisionStep) -> Result<Recorded> {
        write(step!(given, Kind::Revision, Links::to_target(given.target_thought_id, given.branch_id)))
    }

    fn critique(given: CritiqueStep) -> Result<Recorded> {
        critique::critique(given)
    }

    fn record(given: AnyStep) -> Result<Recorded> {
        let is_on_branch = given.branch_id.is_some() || given.parent_thought_id.is_some();
        let kind = match given.kind.unwrap_or(Kind::Forward) {
            Kind::Forward if is_on_branch => Kind::Branch,
            kind => kind,
        };
        if matches!(kind, Kind::Forward | Kind::Branch) && given.target_thought_id.is_some() {
            return Err(Error::invalid_argument(
                "With a targetThoughtId, kind must be revision, critique or backward.",
            ));
        }
        if (kind == Kind::Branch || is_on_branch) && given.branch_id.is_none() {
            return Err(Error::invalid_argument("A thought on a branch needs a branchId."));
        }
        let (branch_id, parent, target) = (given.branch_id, given.parent_thought_id, given.target_thought_id);
        let mut step = step!(given, kind, Links { branch_id, parent, target, use_defaults: false });
        step.details.model = given.model;
        step.details.extra = given.extra;
        step.details.needs_more_thoughts = given.needs_more_thoughts;
        if given.require_payload == Some(true) {
            step.details.require_payload(step.thought_type.unwrap_or_else(|| step.details.implied_type()))?;
        }
        write(Step { session_title: given.session_title, session_tags: given.session_tags, ..step })
    }

    fn import(pieces: Vec<Piece>) -> Result<Tally> {
        import::import(&pieces)
    }
}

impl Links {
    pub(crate) fn to_target(target: Option<String>, branch_id: Option<String>) -> Self {
        Self { branch_id, parent: None, target, use_defaults: true }
    }
}
