//! Takes in a copy of an entity.

use super::write::{exposed, revise};
use super::{Draft, Entity};
use crate::counts::Counts;
use crate::entity_api::{EntityCopy, Merged, ObservationCopy};
use crate::observation::{self, OBSERVATIONS, Observation};
use crate::viewer::Viewer;
use crate::{import, limits, text};
use std::collections::BTreeSet;
use witmoot_sdk::{Error, Result, ledger, time};

pub(crate) fn merge(viewer: &Viewer, counts: &mut Counts, copy: EntityCopy) -> Result<Merged> {
    let EntityCopy { type_, id, name, label, content, visibility, created_by, observations, replace } = copy;
    let draft = Draft { r#type: type_, id: Some(id), name, label, content, visibility, created_by };
    let copy = Entity::new(viewer, draft, time::now_micros())?;
    let (mut entity, created) = match copy.rival(viewer)? {
        Some(there) => (reconcile(viewer, counts, there, copy, replace)?, false),
        None => (copy, true),
    };
    let observations = unseen(viewer, &entity, observations.unwrap_or_default())?;
    if observation::attach(&mut entity, &observations, counts)? || created {
        entity.save()?;
    }
    entity.count(counts, created.into());
    ledger::summarize(&format!("Took in a copy of {}", entity.mention()));
    Ok(Merged { entity: entity.entry(viewer)?, created, observations_added: observations.len() as u32 })
}

fn reconcile(
    viewer: &Viewer,
    counts: &mut Counts,
    there: Entity,
    copy: Entity,
    replace: Option<bool>,
) -> Result<Entity> {
    let would_expose = copy.visibility.is_private() && there.audience.is_project();
    let differs = (&there.name, &there.label) != (&copy.name, &copy.label)
        || !text::same_json(there.content.as_deref(), copy.content.as_deref());
    match replace {
        Some(true) => {
            let visibility = if would_expose { copy.visibility } else { there.visibility };
            let Entity { name, label, content, words, .. } = copy;
            revise(viewer, counts, &there, Entity { name, label, content, words, visibility, ..there.clone() })
        }
        _ if would_expose => {
            let Error { code, message } = exposed(&there);
            Err(Error { code, message: format!("{message} Passing replace: true overwrites it and makes it private.") })
        }
        None if differs => Err(Error::conflict(format!(
            "{} is there already, with another name, label or content. Pass replace: true to overwrite those, or \
             replace: false to keep them and add only the new observations.",
            there.reference()
        ))),
        _ => Ok(there),
    }
}

/// A copy keeps its id, which is how it is recognised when it comes again, or comes home.
fn unseen(viewer: &Viewer, entity: &Entity, copies: Vec<ObservationCopy>) -> Result<Vec<Observation>> {
    observation::check_count(copies.len())?;
    let (reference, mut ids, mut unseen) = (entity.reference(), BTreeSet::new(), Vec::new());
    for ObservationCopy { mut id, content, source_session, created_by, created_at } in copies {
        limits::check_word("An observation's id", &id, limits::ID_BYTES)?;
        if OBSERVATIONS.get(&id)?.is_some_and(|holder| holder.entity_ref != reference) {
            id = import::derived_id(&["copy", &reference, &id]);
        }
        if !OBSERVATIONS.contains(&id)? && ids.insert(id.clone()) {
            let draft = observation::Draft { id: Some(id), content, source_session, created_by, imported: false };
            unseen.push(Observation::new(viewer, entity, draft, text::instant("createdAt", &created_at)?)?);
        }
    }
    Ok(unseen)
}
