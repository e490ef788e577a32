//! What a relation can join: an entity, or another plugin's problem, proposal or thought.

use crate::bindings::witmoot::hub::{problem, proposal};
use crate::bindings::witmoot::thought::session;
use crate::entity::Entity;
use crate::graph_api::{self, NodeKind};
use crate::text::quoted;
use crate::viewer::{Audience, Viewer};
use witmoot_sdk::{Error, Result};

/// A node that exists, by its one true reference.
pub(crate) struct Node {
    pub reference: String,
    pub audience: Audience,
}

/// A reference's kind, and what follows its first colon. None for a bare id or name.
pub(crate) fn split(text: &str) -> Option<(NodeKind, &str)> {
    let (prefix, rest) = text.split_once(':')?;
    let kind = match prefix {
        "entity" => NodeKind::Entity,
        "problem" => NodeKind::Problem,
        "proposal" => NodeKind::Proposal,
        "thought" => NodeKind::Thought,
        _ => return None,
    };
    Some((kind, rest))
}

/// The type in an entity's reference.
pub(crate) fn entity_type(reference: &str) -> Option<&str> {
    Some(reference.strip_prefix("entity:")?.split_once(':')?.0)
}

impl Node {
    pub(crate) fn of(entity: &Entity) -> Self {
        Self { reference: entity.reference(), audience: entity.audience.clone() }
    }

    pub(crate) fn named(viewer: &Viewer, text: &str) -> Result<Self> {
        let reference = match split(text) {
            None | Some((NodeKind::Entity, _)) => return Ok(Self::of(&Entity::named(viewer, text, None)?)),
            Some((NodeKind::Problem, id)) => problem::get(id).map(|found| format!("problem:{}", found.id)),
            Some((NodeKind::Proposal, id)) => proposal::get(id).map(|found| format!("proposal:{}", found.id)),
            Some((NodeKind::Thought, name)) => thought_id(name).map(|id| format!("thought:{id}")),
        };
        let reference = reference.map_err(|Error { code, message }| Error {
            code,
            message: format!("{} cannot be found. {message}", quoted(text)),
        })?;
        Ok(Self { reference, audience: Audience::project() })
    }

    /// For a reference that a relation holds.
    pub(crate) fn known(reference: &str) -> Result<Self> {
        match entity_type(reference) {
            Some(_) => Ok(Self::of(&Entity::known(reference)?)),
            None => Ok(Self { reference: reference.into(), audience: Audience::project() }),
        }
    }
}

/// Describes an end of a relation that the caller can see.
pub(crate) fn describe(reference: &str, depth: u32) -> Result<graph_api::Node> {
    let ref_ = reference.to_owned();
    Ok(match split(reference) {
        None | Some((NodeKind::Entity, _)) => {
            let entity = Entity::known(reference)?;
            let (kind, title, superseded) = (NodeKind::Entity, entity.title(), entity.supersession.is_some());
            let Entity { id, r#type, name, .. } = entity;
            graph_api::Node { ref_, kind, id, type_: Some(r#type), name, title, superseded, depth }
        }
        Some((kind, id)) => graph_api::Node {
            ref_,
            kind,
            id: id.into(),
            type_: None,
            name: None,
            title: id.into(),
            superseded: false,
            depth,
        },
    })
}

/// A thought is `SESSION:NUMBER`, `SESSION:BRANCH:NUMBER`, or a number in the caller's session.
fn thought_id(name: &str) -> Result<String> {
    let (chain, number) = name.rsplit_once(':').map_or((None, name), |(chain, number)| (Some(chain), number));
    let (session_id, branch_id) = chain.map(|chain| chain.split_once(':').unwrap_or((chain, ""))).unzip();
    let missing = || Error::not_found("Give a thought's id, or its number on the main chain of your session.");
    let number = number.parse().map_err(|_| missing())?;
    let mut page = session::query(&session::ThoughtFilter {
        session_id: session_id.map(str::to_owned),
        branch_id: branch_id.unwrap_or_default().to_owned(),
        start: number,
        end: number,
    })?;
    Ok(page.thoughts.pop().ok_or_else(missing)?.id)
}
