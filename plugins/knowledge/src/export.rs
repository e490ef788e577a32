//! Exports the graph a part at a time: each entity followed by its observations, then the relations.

mod mermaid;

use crate::entity::{self, Entity};
use crate::graph_api::{NodeKind, TraverseRequest};
use crate::knowledge_api::{Document, ExportRequest, Format};
use crate::observation::{self, Observation};
use crate::paging::{self, Listed, Room, Span};
use crate::relation::{self, Relation};
use crate::types::Types;
use crate::viewer::Viewer;
use crate::{entity_api, graph, limits, node, observation_api, relation_api};
use serde::Serialize;
use witmoot_sdk::{Error, Result, serde_json};

/// Mermaid draws no more edges than this unless it is configured to.
const DEFAULT_DIAGRAM_RECORDS: u32 = 500;

type Source<T> = Box<dyn Iterator<Item = Result<T>>>;

/// The orders at which a part starts. It is written with dots between them, and those that are absent left empty.
#[derive(Clone, Copy, Default)]
struct Cursor<'a> {
    entity: Option<&'a str>,
    /// Present if the part before had that entity, but not all of its observations.
    observation: Option<&'a str>,
    /// Present once the entities are done.
    relation: Option<&'a str>,
}

#[derive(Default)]
struct Part {
    entities: Vec<Entity>,
    observations: Vec<Observation>,
    relations: Vec<Relation>,
    next: Option<String>,
}

#[derive(Serialize)]
struct Json {
    version: u32,
    entities: Vec<entity_api::Entry>,
    observations: Vec<observation_api::Entry>,
    relations: Vec<relation_api::Entry>,
}

pub(crate) fn export(viewer: &Viewer, request: ExportRequest) -> Result<Document> {
    let format = request.format.unwrap_or(Format::Json);
    let default = if format == Format::Json { limits::EXPORT_RECORDS } else { DEFAULT_DIAGRAM_RECORDS };
    let mut room = Room::new(limits::within("limit", request.limit, default, 1..=limits::EXPORT_RECORDS)? as usize);
    let cursor = request.after.as_deref().map(Cursor::parse).transpose()?.unwrap_or_default();
    let types = Types::new("types", request.types.clone())?;
    let (entities, relations) = sources(viewer, &request, &types, cursor)?;

    let mut part = Part::default();
    if cursor.relation.is_none() {
        part.take_entities(entities, cursor, &mut room, format == Format::Json)?;
    }
    if part.next.is_none() {
        let is_allowed = |end: &str| node::entity_type(end).is_none_or(|name| types.allow(name));
        let (relations, next) = room.fill(relations, |it| is_allowed(&it.source) && is_allowed(&it.target))?;
        (part.relations, part.next) = (relations, next.map(|order| format!("..{order}")));
    }
    let next = part.next.clone();
    let content = match format {
        Format::Json => serde_json::to_string(&part.json(viewer)?)?,
        Format::Mermaid => mermaid::render(&part)?,
    };
    Ok(Document { format, content, next })
}

/// The entities and the relations from the cursor on, oldest first.
fn sources(
    viewer: &Viewer,
    request: &ExportRequest,
    types: &Types,
    cursor: Cursor,
) -> Result<(Source<Entity>, Source<Relation>)> {
    let Some(start) = &request.start else {
        if request.direction.is_some() || request.max_depth.is_some() {
            return Err(Error::invalid_argument("direction and maxDepth need a start. Give one, or leave them out."));
        }
        let relation_types = Types::new("relationTypes", request.relation_types.clone())?;
        return Ok((
            Box::new(entity::visible(viewer, types, Span::starting_at(cursor.entity))),
            Box::new(relation::visible(viewer, &relation_types, Span::starting_at(cursor.relation))),
        ));
    };
    let walk = TraverseRequest {
        start: start.clone(),
        direction: request.direction,
        relation_types: request.relation_types.clone(),
        max_depth: request.max_depth,
        max_nodes: Some(limits::WALK_NODES),
        max_relations: None,
    };
    let reached = graph::traverse(viewer, walk)?;
    if reached.truncated {
        return Err(Error::new("limit", "Too much lies around start. Lower maxDepth, or export the whole graph."));
    }
    // Only their orders are held meanwhile, as ten thousand entities may not fit in memory.
    let mut entities = Vec::new();
    for node in reached.nodes.into_iter().filter(|node| node.kind == NodeKind::Entity) {
        let entity = Entity::known(&node.ref_)?;
        if types.allow(&entity.r#type) && Some(entity.order()) >= cursor.entity {
            entities.push((entity.order().to_owned(), node.ref_));
        }
    }
    entities.sort();
    let mut relations = reached.relations;
    relations.retain(|relation| Some(relation.order()) >= cursor.relation);
    relations.sort_by(|one, other| one.order().cmp(other.order()));
    let entities = entities.into_iter().map(|(_, reference)| Entity::known(&reference));
    Ok((Box::new(entities), Box::new(relations.into_iter().map(Ok))))
}

impl<'a> Cursor<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let orders = text.splitn(4, '.').map(|order| paging::check_cursor(Some(order).filter(|it| !it.is_empty())));
        match orders.collect::<Result<Vec<_>>>()?[..] {
            [entity, observation, relation] => Ok(Self { entity, observation, relation }),
            _ => Err(paging::bad_cursor()),
        }
    }
}

impl Part {
    fn take_entities(
        &mut self,
        source: Source<Entity>,
        cursor: Cursor,
        room: &mut Room,
        with_observations: bool,
    ) -> Result<()> {
        for entity in source {
            let entity = entity?;
            let resumed_at = cursor.observation.filter(|_| cursor.entity == Some(entity.order()));
            if resumed_at.is_none() && !room.admits(&entity, true) {
                self.next = Some(format!("{}..", entity.order()));
                break;
            }
            if with_observations {
                let source = Span::starting_at(resumed_at).read([observation::about(&entity)]);
                let (observations, next) = room.fill(source, |_| true)?;
                self.observations.extend(observations);
                self.next = next.map(|order| format!("{}.{order}.", entity.order()));
            }
            self.entities.extend(resumed_at.is_none().then_some(entity));
            if self.next.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn json(self, viewer: &Viewer) -> Result<Json> {
        Ok(Json {
            version: 1,
            entities: self.entities.into_iter().map(|entity| entity.entry(viewer)).collect::<Result<_>>()?,
            observations: self.observations.into_iter().map(Observation::entry).collect(),
            relations: self.relations.into_iter().map(Relation::entry).collect(),
        })
    }
}
