//! Creates, changes, supersedes and deletes entities.

use super::{Draft, ENTITIES, Entity, Supersession};
use crate::counts::{Counts, Kind};
use crate::entity_api::{Deleted, EntityChange, NewEntity, OptionalField, SupersedeRequest, Visibility};
use crate::limits;
use crate::node::Node;
use crate::observation::{self, OBSERVATIONS, Observation};
use crate::relation::{self, Relation};
use crate::text::quoted;
use crate::viewer::{Audience, Viewer};
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Error, Result, ledger, time};

pub(crate) fn create(viewer: &Viewer, counts: &mut Counts, new: NewEntity) -> Result<Entity> {
    let NewEntity { type_, id, name, label, content, observations, visibility, created_by, reuse } = new;
    let (now, contents) = (time::now_micros(), observations.unwrap_or_default());
    let mut entity =
        Entity::new(viewer, Draft { r#type: type_, id, name, label, content, visibility, created_by }, now)?;
    observation::check_count(contents.len())?;
    let observe = |content| {
        let draft = observation::Draft { content, created_by: entity.created_by.clone(), ..Default::default() };
        Observation::new(viewer, &entity, draft, now)
    };
    let observations = contents.into_iter().map(observe).collect::<Result<Vec<_>>>()?;

    match entity.rival(viewer)? {
        None => {}
        Some(rival) if reuse != Some(true) => return Err(taken(&entity, &rival)),
        Some(rival) if entity.visibility.is_private() && rival.audience.is_project() => return Err(exposed(&rival)),
        Some(rival) => return Ok(rival),
    }
    observation::attach(&mut entity, &observations, counts)?;
    entity.save()?;
    entity.count(counts, 1);
    ledger::summarize(&format!("Created {}", entity.mention()));
    Ok(entity)
}

pub(crate) fn update(viewer: &Viewer, counts: &mut Counts, change: EntityChange) -> Result<Entity> {
    let before = Entity::named(viewer, &change.id, change.type_.as_deref())?;
    if let Some(expected) = change.expected_version.filter(|expected| *expected != before.version) {
        let (reference, version) = (before.reference(), before.version);
        return Err(Error::conflict(format!("{reference} is at version {version}, not {expected}. Read it again.")));
    }
    let mut entity = before.clone();
    for field in change.clear.unwrap_or_default() {
        match field {
            OptionalField::Name => entity.name = None,
            OptionalField::Label => entity.label = None,
            OptionalField::Content => (entity.content, entity.words) = (None, Vec::new()),
        }
    }
    entity.describe(change.name, change.label, change.content)?;
    entity.visibility = change.visibility.unwrap_or(entity.visibility);
    revise(viewer, counts, &before, entity)
}

/// Stores an entity with a new description or visibility, if it differs.
pub(super) fn revise(viewer: &Viewer, counts: &mut Counts, before: &Entity, mut entity: Entity) -> Result<Entity> {
    if entity == *before {
        return Ok(entity);
    } else if entity.visibility != before.visibility && !viewer.sees(&entity.owner) {
        let (author, reference) = (quoted(entity.owner.identity().unwrap_or_default()), entity.reference());
        return Err(Error::denied(format!("Only its author, {author}, may change the visibility of {reference}.")));
    }
    entity.audience = Audience::of(entity.visibility, &entity.owner);
    let is_published = entity.audience.is_project() && !before.audience.is_project();
    if (entity.name != before.name || is_published)
        && let Some(rival) = entity.namesake(viewer)?
    {
        return Err(taken(&entity, &rival));
    }
    entity.save_as_new_version()?;
    if entity.audience != before.audience {
        let observations = observation::about(&entity).count()? as i64;
        for (version, sign) in [(before, -1), (&entity, 1)] {
            version.count(counts, sign);
            counts.add(&version.audience, Kind::Observation, "", sign * observations);
        }
        check_attached(&entity, relation::count_touching(&entity.reference())?, "change who sees it")?;
        relation::touching(&entity.reference()).try_for_each(|relation| relation?.follow_ends(counts))?;
    }
    ledger::summarize(&format!("Updated {}", entity.mention()));
    Ok(entity)
}

pub(crate) fn supersede(viewer: &Viewer, counts: &mut Counts, request: SupersedeRequest) -> Result<Entity> {
    let mut old = Entity::named(viewer, &request.id, request.type_.as_deref())?;
    let new = Entity::named(viewer, &request.by, None)?;
    let (old_ref, new_ref) = (old.reference(), new.reference());
    let undo = "To undo that, delete the SUPERSEDES relation to it.";
    match &old.supersession {
        Some(standing) if standing.by == new_ref => return Ok(old),
        Some(_) => return Err(Error::conflict(format!("{old_ref} is superseded already. {undo}"))),
        None if old_ref == new_ref => {
            return Err(Error::invalid_argument(format!("{old_ref} cannot supersede itself.")));
        }
        // This also rules out a cycle.
        None if new.supersession.is_some() => {
            return Err(Error::conflict(format!(
                "{new_ref} is itself superseded, so it cannot replace another. {undo}"
            )));
        }
        None if old.audience.is_project() && !new.audience.is_project() => {
            return Err(Error::conflict(format!("Others see {old_ref} but not {new_ref}. Make that public first.")));
        }
        None => {}
    }
    let properties = request.reason.map(|reason| json!({ "reason": reason }).to_string());
    let draft = relation::Draft { r#type: relation::SUPERSEDES.into(), properties, created_by: None };
    let relation =
        Relation::new(viewer, [Node::of(&new), Node::of(&old)], draft, time::now_micros())?.ensure(counts)?;
    old.supersession = Some(Supersession { by: new_ref, relation: relation.id, at: time::now() });
    old.save_as_new_version()?;
    Ok(old)
}

pub(crate) fn delete(viewer: &Viewer, counts: &mut Counts, entity: &Entity) -> Result<Deleted> {
    let reference = entity.reference();
    let observation_count = observation::about(entity).count()?;
    check_attached(entity, observation_count + relation::count_touching(&reference)?, "delete it")?;
    let mut relation_count = 0;
    for relation in relation::touching(&reference) {
        let relation = relation?;
        relation_count += u32::from(viewer.sees(&relation.audience));
        relation.remove(counts)?;
    }
    for record in observation::about(entity) {
        OBSERVATIONS.delete(&record?.key)?;
    }
    ENTITIES.delete(&reference)?;
    entity.count(counts, -1);
    counts.add(&entity.audience, Kind::Observation, "", -(observation_count as i64));
    ledger::summarize(&format!("Deleted {}", entity.mention()));
    Ok(Deleted { ref_: reference, observation_count: observation_count as u32, relation_count })
}

fn check_attached(entity: &Entity, records: u64, purpose: &str) -> Result<()> {
    if records <= limits::ATTACHED_RECORDS {
        return Ok(());
    }
    Err(Error::conflict(format!(
        "More than {} records hang on {}, too many to {purpose} in one write. Delete some first, or supersede it.",
        limits::ATTACHED_RECORDS,
        entity.reference()
    )))
}

/// The caller can see `rival`.
fn taken(entity: &Entity, rival: &Entity) -> Error {
    Error::conflict(match &entity.name {
        Some(name) if rival.id != entity.id => {
            format!("{} already has the name {}. Use that entity, or another name.", rival.reference(), quoted(name))
        }
        _ => format!("{} already exists. Update it, choose another id, or pass reuse: true.", rival.reference()),
    })
}

/// What is meant for a private entity must not end up on one that others see.
pub(super) fn exposed(rival: &Entity) -> Error {
    let visibility = if rival.visibility == Visibility::Public { "public" } else { "team-private" };
    Error::conflict(format!(
        "{} already exists and is {visibility}, so it cannot stand in for a private entity. Make it private first, \
         or ask for its visibility.",
        rival.reference()
    ))
}
