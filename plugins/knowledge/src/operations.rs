//! Each operation, handed to the module that does its work.

use crate::counts::{self, Counts};
use crate::entity::{self, Entity};
use crate::entity_api::{self, Deleted, Details, Merged};
use crate::viewer::Viewer;
use crate::{Plugin, export, graph, graph_api, import, knowledge_api, observation, observation_api};
use crate::{relation, relation_api, search};
use witmoot_sdk::Result;
use witmoot_sdk::importing::{Piece, Tally};

/// Does a write, and stores what it changed in the counts.
fn counting<T>(write: impl FnOnce(&Viewer, &mut Counts) -> Result<T>) -> Result<T> {
    let mut counts = Counts::default();
    let written = write(&Viewer::current(), &mut counts)?;
    counts.save().map(|()| written)
}

impl knowledge_api::Guest for Plugin {
    fn search(request: knowledge_api::SearchRequest) -> Result<knowledge_api::Matches> {
        search::search(&Viewer::current(), &request)
    }

    fn export(request: knowledge_api::ExportRequest) -> Result<knowledge_api::Document> {
        export::export(&Viewer::current(), request)
    }

    fn import(pieces: Vec<Piece>) -> Result<Tally> {
        counting(|viewer, counts| import::import(viewer, counts, &pieces))
    }
}

impl entity_api::Guest for Plugin {
    fn create(new: entity_api::NewEntity) -> Result<entity_api::Entry> {
        counting(|viewer, counts| entity::create(viewer, counts, new)?.entry(viewer))
    }

    fn get(request: entity_api::GetRequest) -> Result<Details> {
        entity::details(&Viewer::current(), &request)
    }

    fn list(filter: entity_api::EntityFilter) -> Result<entity_api::EntityPage> {
        entity::list(&Viewer::current(), filter)
    }

    fn update(change: entity_api::EntityChange) -> Result<entity_api::Entry> {
        counting(|viewer, counts| entity::update(viewer, counts, change)?.entry(viewer))
    }

    fn supersede(request: entity_api::SupersedeRequest) -> Result<entity_api::Entry> {
        counting(|viewer, counts| entity::supersede(viewer, counts, request)?.entry(viewer))
    }

    fn delete(id: String, type_: Option<String>) -> Result<Deleted> {
        counting(|viewer, counts| entity::delete(viewer, counts, &Entity::named(viewer, &id, type_.as_deref())?))
    }

    fn merge(copy: entity_api::EntityCopy) -> Result<Merged> {
        counting(|viewer, counts| entity::merge(viewer, counts, copy))
    }
}

impl observation_api::Guest for Plugin {
    fn add(new: observation_api::NewObservation) -> Result<observation_api::Entry> {
        counting(|viewer, counts| observation::add(viewer, counts, new))
    }

    fn list(request: observation_api::PageRequest) -> Result<observation_api::ObservationPage> {
        let entity = Entity::named(&Viewer::current(), &request.entity_id, None)?;
        observation::page(&entity, request.oldest_first, request.limit, request.after.as_deref())
    }

    fn delete(id: String) -> Result<observation_api::Entry> {
        counting(|viewer, counts| observation::delete(viewer, counts, &id))
    }
}

impl relation_api::Guest for Plugin {
    fn create(new: relation_api::NewRelation) -> Result<relation_api::Entry> {
        counting(|viewer, counts| relation::create(viewer, counts, new))
    }

    fn get(id: String) -> Result<relation_api::Entry> {
        Ok(relation::Relation::named(&Viewer::current(), &id)?.entry())
    }

    fn list(filter: relation_api::RelationFilter) -> Result<relation_api::RelationPage> {
        relation::list(&Viewer::current(), &filter)
    }

    fn delete(id: String) -> Result<relation_api::Entry> {
        counting(|viewer, counts| relation::delete(viewer, counts, &id))
    }
}

impl graph_api::Guest for Plugin {
    fn traverse(request: graph_api::TraverseRequest) -> Result<graph_api::Subgraph> {
        Ok(graph::traverse(&Viewer::current(), request)?.subgraph())
    }

    fn shortest_path(request: graph_api::PathRequest) -> Result<graph_api::Path> {
        graph::shortest_path(&Viewer::current(), request)
    }

    fn stats() -> Result<graph_api::Totals> {
        counts::totals(&Viewer::current())
    }
}
