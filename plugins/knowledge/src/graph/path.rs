//! Finds a shortest path by searching from both of its ends, a level at a time.

use crate::graph_api::{Direction, Path, PathRequest};
use crate::limits;
use crate::node::{self, Node};
use crate::paging::Span;
use crate::relation::{self, Relation};
use crate::types::Types;
use crate::viewer::Viewer;
use std::collections::BTreeMap;
use witmoot_sdk::{Error, Result};

/// What has been reached from one end.
struct Side {
    direction: Direction,
    /// For each node, the node and relation that it was reached by. The end itself has none.
    reached: BTreeMap<String, Option<(String, String)>>,
    frontier: Vec<String>,
}

struct Search<'a> {
    viewer: &'a Viewer,
    types: Types,
    steps: usize,
}

pub(crate) fn shortest_path(viewer: &Viewer, request: PathRequest) -> Result<Path> {
    let mut search = Search { viewer, types: Types::new("relationTypes", request.relation_types)?, steps: 0 };
    let (source, target) = (Node::named(viewer, &request.source)?, Node::named(viewer, &request.target)?);
    let (along, against) = match request.direction.unwrap_or(Direction::Both) {
        Direction::Outgoing => (Direction::Outgoing, Direction::Incoming),
        Direction::Incoming => (Direction::Incoming, Direction::Outgoing),
        Direction::Both => (Direction::Both, Direction::Both),
    };
    let mut meeting = (source.reference == target.reference).then(|| source.reference.clone());
    let (mut forward, mut backward) = (Side::new(source, along), Side::new(target, against));
    for _ in 0..request.max_depth.unwrap_or(u32::MAX) {
        if meeting.is_some() || forward.frontier.is_empty() || backward.frontier.is_empty() {
            break;
        }
        // Between frontiers of a size, the side that has come less far goes on.
        let cost = |side: &Side| (side.frontier.len(), side.reached.len());
        meeting = match cost(&forward) <= cost(&backward) {
            true => search.advance(&mut forward, &backward)?,
            false => search.advance(&mut backward, &forward)?,
        };
    }
    let Some(meeting) = meeting else { return Ok(Path { found: false, nodes: Vec::new(), relations: Vec::new() }) };

    let (mut before, after) = (forward.way_back(&meeting), backward.way_back(&meeting));
    before.reverse();
    let references = before.iter().map(|(node, _)| node).chain([&meeting]).chain(after.iter().map(|(node, _)| node));
    let nodes = references.zip(0..).map(|(reference, depth)| node::describe(reference, depth));
    let relations = before.iter().chain(&after).map(|(_, id)| Ok(Relation::named(viewer, id)?.entry()));
    Ok(Path { found: true, nodes: nodes.collect::<Result<_>>()?, relations: relations.collect::<Result<_>>()? })
}

impl Side {
    fn new(end: Node, direction: Direction) -> Self {
        Self { direction, reached: BTreeMap::from([(end.reference.clone(), None)]), frontier: vec![end.reference] }
    }

    /// Each step from a node back to this side's end.
    fn way_back(&self, node: &str) -> Vec<&(String, String)> {
        let step_from = |node: &str| self.reached.get(node)?.as_ref();
        std::iter::successors(step_from(node), |(previous, _)| step_from(previous)).collect()
    }
}

impl Search<'_> {
    /// Takes a side one level further. As no shorter level met the other side, any node that does is on
    /// a shortest path.
    fn advance(&mut self, side: &mut Side, other: &Side) -> Result<Option<String>> {
        for here in std::mem::take(&mut side.frontier) {
            for relation in relation::around(self.viewer, &here, side.direction, Span::default()) {
                let relation = relation?;
                self.count_step()?;
                let there = relation.other_end(&here).to_owned();
                if !self.types.allow(&relation.r#type) || side.reached.contains_key(&there) {
                    continue;
                }
                side.reached.insert(there.clone(), Some((here.clone(), relation.id)));
                if other.reached.contains_key(&there) {
                    return Ok(Some(there));
                }
                side.frontier.push(there);
            }
        }
        Ok(None)
    }

    fn count_step(&mut self) -> Result<()> {
        self.steps += 1;
        if self.steps <= limits::WALK_STEPS {
            return Ok(());
        }
        let advice = "Narrow the search with direction, relationTypes or maxDepth.";
        Err(Error::new(
            "limit",
            format!("{} relations did not settle whether there is a path. {advice}", limits::WALK_STEPS),
        ))
    }
}
