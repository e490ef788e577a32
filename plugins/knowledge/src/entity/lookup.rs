//! Finds the entity that a caller names. One that they cannot see is exactly like one that does not exist.

use super::{ENTITIES, Entity, reference};
use crate::graph_api::NodeKind;
use crate::text::{REDACTED, quoted};
use crate::viewer::Viewer;
use crate::{limits, node};
use witmoot_sdk::{Error, Query, Result};

/// Enough of an ambiguous name's entities to choose from.
const CANDIDATES: usize = 5;

impl Entity {
    /// `text` is a reference, an id or a name.
    pub(crate) fn named(viewer: &Viewer, text: &str, r#type: Option<&str>) -> Result<Self> {
        let mut candidates = match node::split(text) {
            None => Self::called(viewer, text, r#type)?,
            Some((NodeKind::Entity, rest)) => match rest.split_once(':') {
                Some((own_type, _)) if r#type.is_some_and(|given| given != own_type) => {
                    return Err(Error::invalid_argument(format!(
                        "{} is of another type. Leave type out.",
                        quoted(text)
                    )));
                }
                Some((own_type, id)) => Self::called(viewer, id, Some(own_type))?,
                None => Self::called(viewer, rest, r#type)?,
            },
            Some(_) => {
                let text = quoted(text);
                return Err(Error::invalid_argument(format!(
                    "{text} is not an entity. Give entity:TYPE:ID, or an id."
                )));
            }
        };
        if candidates.len() > 1 {
            let references: Vec<_> = candidates.iter().map(Self::reference).collect();
            return Err(Error::invalid_argument(format!(
                "{} could be {}. Give one of those references.",
                quoted(text),
                references.join(" or ")
            )));
        }
        candidates.pop().ok_or_else(|| {
            let of_type = r#type.map(|name| format!(" of the type {}", quoted(name))).unwrap_or_default();
            Error::not_found(format!("There is no entity {}{of_type}. Search for it, or create it.", quoted(text)))
        })
    }

    /// Those with this id or, failing that, this name.
    pub(crate) fn called(viewer: &Viewer, text: &str, r#type: Option<&str>) -> Result<Vec<Self>> {
        if text.len() > limits::NAME_BYTES || r#type.is_some_and(|name| name.len() > limits::TYPE_BYTES) {
            return Ok(Vec::new());
        }
        let by_id = match r#type {
            _ if text.len() > limits::ID_BYTES => Vec::new(),
            Some(r#type) => Vec::from_iter(Self::at(viewer, &reference(r#type, text))?),
            None => seen(viewer, ENTITIES.by("id").equals(text))?,
        };
        if !by_id.is_empty() {
            return Ok(by_id);
        }
        seen(viewer, r#type.into_iter().fold(ENTITIES.by("name").equals(text), Query::equals))
    }

    pub(crate) fn at(viewer: &Viewer, reference: &str) -> Result<Option<Self>> {
        Ok(ENTITIES.get(reference)?.filter(|entity| viewer.sees(&entity.audience)))
    }

    /// For a reference that another record holds.
    pub(crate) fn known(reference: &str) -> Result<Self> {
        ENTITIES.get(reference)?.ok_or_else(|| Error::internal("An entity is missing. Run `witmoot verify`."))
    }

    /// Another entity of its type and name. A hidden one does not count, or names could be probed for.
    pub(crate) fn namesake(&self, viewer: &Viewer) -> Result<Option<Self>> {
        // Erased names are all alike, and must not make two entities one.
        let Some(name) = self.name.as_ref().filter(|name| *name != REDACTED) else { return Ok(None) };
        let namesakes = seen(viewer, ENTITIES.by("name").equals(name).equals(&self.r#type))?;
        Ok(namesakes.into_iter().filter(|other| other.id != self.id).min_by_key(|other| other.audience.is_project()))
    }

    /// The entity whose place this new one would take: the one with its reference, else its namesake.
    pub(crate) fn rival(&self, viewer: &Viewer) -> Result<Option<Self>> {
        match ENTITIES.get(&self.reference())? {
            Some(holder) if viewer.sees(&holder.audience) => Ok(Some(holder)),
            Some(_) => Err(Error::conflict(format!(
                "The id {} is not free in the type {}. Choose another, or leave it out.",
                quoted(&self.id),
                quoted(&self.r#type)
            ))),
            None => self.namesake(viewer),
        }
    }
}

fn seen(viewer: &Viewer, query: Query<Entity>) -> Result<Vec<Entity>> {
    let entities = query.into_iter().map(|record| record.map(|record| record.value));
    entities.filter(|entity| entity.as_ref().map_or(true, |it| viewer.sees(&it.audience))).take(CANDIDATES).collect()
}
