//! Observations. They have no audience of their own: each is reached through its entity.

use crate::counts::{Counts, Kind};
use crate::entity::Entity;
use crate::observation_api::{Entry, NewObservation, ObservationPage};
use crate::paging::{self, Listed, Room, Span};
use crate::text::quoted;
use crate::viewer::Viewer;
use crate::{import, limits};
use serde::{Deserialize, Serialize};
use witmoot_sdk::paging::page_size;
use witmoot_sdk::{Collection, Error, Query, Result, ledger, new_id, time};

/// By id.
pub(crate) const OBSERVATIONS: Collection<Observation> = Collection::new("observations");

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Observation {
    id: String,
    pub entity_ref: String,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_session: Option<String>,
    author: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_by: Option<String>,
    order: String,
    created_at: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
}

#[derive(Default)]
pub(crate) struct Draft {
    pub id: Option<String>,
    pub content: String,
    pub source_session: Option<String>,
    pub created_by: Option<String>,
    pub imported: bool,
}

impl Observation {
    pub(crate) fn new(viewer: &Viewer, entity: &Entity, draft: Draft, micros: u64) -> Result<Self> {
        let Draft { id, content, source_session, created_by, imported } = draft;
        limits::check_text("An observation's content", &content, limits::TEXT_BYTES)?;
        limits::check_source("sourceSession", source_session.as_deref())?;
        limits::check_source("createdBy", created_by.as_deref())?;
        Ok(Self {
            id: id.unwrap_or_else(new_id),
            entity_ref: entity.reference(),
            content,
            source_session,
            author: viewer.identity.clone(),
            created_by,
            order: paging::new_order(micros)?,
            created_at: time::iso(micros),
            imported,
        })
    }

    pub(crate) fn entry(self) -> Entry {
        let Self { id, entity_ref, content, source_session, author, created_by, created_at, .. } = self;
        Entry { id, entity_ref, content, source_session, author, created_by, created_at }
    }
}

impl Listed for Observation {
    fn order(&self) -> &str {
        &self.order
    }

    fn size(&self) -> usize {
        self.content.len()
            + [&self.source_session, &self.created_by].into_iter().flatten().map(String::len).sum::<usize>()
    }
}

pub(crate) fn check_count(count: usize) -> Result<()> {
    let most = limits::OBSERVATIONS_PER_CALL;
    if count > most {
        return Err(Error::invalid_argument(format!(
            "There are {count} observations. Give at most {most} in one call."
        )));
    }
    Ok(())
}

pub(crate) fn about(entity: &Entity) -> Query<Observation> {
    OBSERVATIONS.by("entity").equals(entity.reference())
}

/// Stores observations. Returns true if the entity has to be saved too.
pub(crate) fn attach(entity: &mut Entity, observations: &[Observation], counts: &mut Counts) -> Result<bool> {
    let mut has_changed = false;
    for observation in observations {
        OBSERVATIONS.put(&observation.id, observation)?;
        has_changed |= entity.note(&observation.content);
    }
    counts.add(&entity.audience, Kind::Observation, "", observations.len() as i64);
    Ok(has_changed)
}

pub(crate) fn add(viewer: &Viewer, counts: &mut Counts, new: NewObservation) -> Result<Entry> {
    let NewObservation { entity_id, content, source_session, created_by } = new;
    let mut entity = Entity::named(viewer, &entity_id, None)?;
    let draft = Draft { content, source_session, created_by, ..Draft::default() };
    let observation = Observation::new(viewer, &entity, draft, time::now_micros())?;
    if attach(&mut entity, std::slice::from_ref(&observation), counts)? {
        entity.save()?;
    }
    ledger::summarize(&format!("Added an observation to {}", entity.mention()));
    Ok(observation.entry())
}

pub(crate) fn page(
    entity: &Entity,
    oldest_first: Option<bool>,
    limit: Option<u32>,
    after: Option<&str>,
) -> Result<ObservationPage> {
    let mut room = Room::new(page_size(limit)?);
    let span = match (paging::check_cursor(after)?, oldest_first) {
        (min, Some(true)) => Span::starting_at(min),
        (max, _) => Span { min: None, max, newest_first: true },
    };
    let (observations, next) = room.fill(span.read([about(entity)]), |_| true)?;
    Ok(ObservationPage { observations: observations.into_iter().map(Observation::entry).collect(), next })
}

pub(crate) fn delete(viewer: &Viewer, counts: &mut Counts, id: &str) -> Result<Entry> {
    let missing = || Error::not_found(format!("There is no observation {}. List its entity's to find it.", quoted(id)));
    let observation = if id.len() <= limits::ID_BYTES { OBSERVATIONS.get(id)? } else { None }.ok_or_else(missing)?;
    let mut entity = Entity::at(viewer, &observation.entity_ref)?.ok_or_else(missing)?;
    if let Some(place) = entity.notes.iter().position(|note| *note == observation.content) {
        entity.notes.remove(place);
        entity.save()?;
    }
    OBSERVATIONS.delete(id)?;
    if observation.imported {
        import::keep_out(Kind::Observation, id)?;
    }
    counts.add(&entity.audience, Kind::Observation, "", -1);
    ledger::summarize(&format!("Deleted an observation of {}", entity.mention()));
    Ok(observation.entry())
}
