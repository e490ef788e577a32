//! Reads one entity, or a page of them.

use super::{ENTITIES, Entity};
use crate::entity_api::{Details, EntityFilter, EntityPage, GetRequest};
use crate::limits;
use crate::observation;
use crate::paging::{self, Merged, Room, Span};
use crate::text::{self, Pattern};
use crate::types::Types;
use crate::viewer::Viewer;
use witmoot_sdk::Result;
use witmoot_sdk::paging::page_size;

pub(crate) fn details(viewer: &Viewer, request: &GetRequest) -> Result<Details> {
    let entity = Entity::named(viewer, &request.id, request.type_.as_deref())?;
    let page = observation::page(&entity, request.oldest_first, request.limit, request.after.as_deref())?;
    let entry = entity.entry(viewer)?;
    Ok(Details {
        ref_: entry.ref_,
        id: entry.id,
        type_: entry.type_,
        name: entry.name,
        label: entry.label,
        content: entry.content,
        visibility: entry.visibility,
        version: entry.version,
        author: entry.author,
        created_by: entry.created_by,
        created_at: entry.created_at,
        updated_at: entry.updated_at,
        superseded_at: entry.superseded_at,
        superseded_by: entry.superseded_by,
        observations: page.observations,
        next: page.next,
    })
}

pub(crate) fn list(viewer: &Viewer, filter: EntityFilter) -> Result<EntityPage> {
    let limit = page_size(filter.limit)?;
    let types = Types::new("types", filter.types)?;
    let visibilities = filter.visibilities.unwrap_or_default();
    limits::check_source("namePattern", filter.name_pattern.as_deref())?;
    let pattern = filter.name_pattern.as_deref().map(Pattern::new);

    let bound = |field, time: &Option<String>, gap| {
        time.as_deref().map(|time| text::instant(field, time).map(|at| paging::order_before(at + gap))).transpose()
    };
    let (min, max) =
        (bound("createdAfter", &filter.created_after, 1000)?, bound("createdBefore", &filter.created_before, 0)?);
    let max = max.as_deref().into_iter().chain(paging::check_cursor(filter.after.as_deref())?).min();

    let passes = |entity: &Entity| {
        (entity.supersession.is_none() || filter.include_superseded == Some(true))
            && (visibilities.is_empty() || visibilities.contains(&entity.visibility))
            && pattern.as_ref().is_none_or(|pattern| pattern.is_in(entity.name.as_ref().unwrap_or(&entity.id)))
    };
    let source = visible(viewer, &types, Span { min: min.as_deref(), max, newest_first: true });
    let (entities, next) = Room::new(limit).fill(source, passes)?;
    Ok(EntityPage { entities: entities.into_iter().map(|entity| entity.entry(viewer)).collect::<Result<_>>()?, next })
}

pub(crate) fn visible(viewer: &Viewer, types: &Types, span: Span) -> Merged<Entity> {
    span.read(viewer.audiences().flat_map(|audience| types.queries(&ENTITIES, audience)))
}
