//! Widens a query along the knowledge graph: from the entities that it names to those one relation away.

use super::cues::{Cue, Kind};
use crate::bindings::witmoot::knowledge::graph::{self, TraverseRequest};
use crate::bindings::witmoot::knowledge::knowledge::{self, SearchRequest};
use crate::{filing, words};
use witmoot_sdk::Result;
use witmoot_sdk::text::excerpt;

/// How many of the graph's best matches are checked for a name that the query has, and how many are followed.
const SEARCHED: u32 = 10;
const FOLLOWED: usize = 3;
const NODES: u32 = 8;
/// Beside a link to an entity that the query names.
const RELATED: f64 = 0.6;
/// More than this is a description, which no memory would repeat.
const NAME_CHARS: usize = 60;

/// The strongest first.
pub(super) fn cues(searched: &[String], telling: &[String]) -> Result<Vec<Cue>> {
    if searched.is_empty() {
        return Ok(Vec::new());
    }
    let query = searched.iter().map(|word| excerpt(word, NAME_CHARS)).collect::<Vec<_>>().join(" ");
    let hits = knowledge::search(&SearchRequest { query, any_word: true, limit: SEARCHED })?.hits;
    let named = hits.into_iter().map(|hit| hit.entity).filter(|entity| {
        entity.name.iter().chain(&entity.label).chain([&entity.id]).any(|name| words::names(telling, name))
    });
    let mut cues = Vec::new();
    for entity in named.take(FOLLOWED) {
        let nodes = graph::traverse(&TraverseRequest { start: entity.ref_, max_depth: 1, max_nodes: NODES })?.nodes;
        for node in nodes.into_iter().filter(|node| !node.superseded) {
            let strength = if node.depth == 0 { 1.0 } else { RELATED };
            let cue = |text| Cue { kind: Kind::Link, text, strength, shown: node.ref_.clone() };
            cues.push(cue(filing::link_mark(&node.ref_)));
            let name = node.name.unwrap_or(node.title);
            if node.ref_.starts_with("entity:") && name.chars().count() <= NAME_CHARS && !words::names(telling, &name) {
                cues.push(cue(name));
            }
        }
    }
    cues.sort_by(|one, other| other.strength.total_cmp(&one.strength));
    Ok(cues)
}
