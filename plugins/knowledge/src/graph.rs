//! Walks along relations, breadth first.

mod path;

pub(crate) use path::shortest_path;

use crate::graph_api::{self, Direction, Subgraph, TraverseRequest};
use crate::limits;
use crate::node::{self, Node};
use crate::paging::{Listed, Span};
use crate::relation::{self, Relation};
use crate::types::Types;
use crate::viewer::Viewer;
use std::collections::BTreeSet;
use witmoot_sdk::Result;

const DEFAULT_DEPTH: u32 = 3;
const DEFAULT_NODES: u32 = 100;
const DEFAULT_RELATIONS_PER_NODE: u32 = 5;

pub(crate) struct Reached {
    pub nodes: Vec<graph_api::Node>,
    pub relations: Vec<Relation>,
    pub truncated: bool,
}

impl Reached {
    pub(crate) fn subgraph(self) -> Subgraph {
        let relations = self.relations.into_iter().map(Relation::entry).collect();
        Subgraph { nodes: self.nodes, relations, truncated: self.truncated }
    }
}

pub(crate) fn traverse(viewer: &Viewer, request: TraverseRequest) -> Result<Reached> {
    let max_depth = limits::within("maxDepth", request.max_depth, DEFAULT_DEPTH, 0..=limits::WALK_DEPTH)?;
    let max_nodes = limits::within("maxNodes", request.max_nodes, DEFAULT_NODES, 1..=limits::WALK_NODES)?;
    let plenty = limits::WALK_RELATIONS.min(max_nodes * DEFAULT_RELATIONS_PER_NODE);
    let max_relations = limits::within("maxRelations", request.max_relations, plenty, 1..=limits::WALK_RELATIONS)?;
    let types = Types::new("relationTypes", request.relation_types)?;
    let direction = request.direction.unwrap_or(Direction::Both);
    let start = Node::named(viewer, &request.start)?.reference;

    let mut reached = Reached { nodes: vec![node::describe(&start, 0)?], relations: Vec::new(), truncated: false };
    let (mut known, mut followed) = (BTreeSet::from([start]), BTreeSet::new());
    let (mut place, mut steps, mut bytes) = (0, 0, 0);
    while let Some(here) = reached.nodes.get(place).filter(|here| here.depth < max_depth) {
        let (here, depth) = (here.ref_.clone(), here.depth + 1);
        place += 1;
        for relation in relation::around(viewer, &here, direction, Span::default()) {
            let relation = relation?;
            steps += 1;
            let is_wanted = types.allow(&relation.r#type) && !followed.contains(&relation.id);
            let there = relation.other_end(&here);
            let is_full = reached.relations.len() == max_relations as usize
                || bytes >= limits::WALK_BYTES
                || reached.nodes.len() == max_nodes as usize && !known.contains(there);
            if steps > limits::WALK_STEPS || is_wanted && is_full {
                return Ok(Reached { truncated: true, ..reached });
            } else if !is_wanted {
                continue;
            }
            if known.insert(there.to_owned()) {
                let node = node::describe(there, depth)?;
                bytes += node.title.len();
                reached.nodes.push(node);
            }
            bytes += relation.size();
            followed.insert(relation.id.clone());
            reached.relations.push(relation);
        }
    }
    Ok(reached)
}
