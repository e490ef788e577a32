//! A graph of entities, observations and typed relations. `wit/knowledge` describes the operations.

mod counts;
mod entity;
mod export;
mod graph;
mod import;
mod limits;
mod node;
mod observation;
mod operations;
mod paging;
mod relation;
mod search;
mod shared;
mod text;
mod types;
mod viewer;

use bindings::exports::witmoot::knowledge::{
    entity as entity_api, graph as graph_api, knowledge as knowledge_api, observation as observation_api,
    relation as relation_api, shared as shared_api,
};

witmoot_sdk::plugin!(Plugin, wit = "../../wit/knowledge", wit = "wit");
struct Plugin;
