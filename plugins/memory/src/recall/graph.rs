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
const NAME_WORDS: usize = 5;
/// The graph refuses a very long query.
const WORD_CHARS: usize = 60;

/// The strongest first.
pub(super) fn cues(searched: &[String], telling: &[String]) -> Result<Vec<Cue>> {
    if searched.is_empty() {
        return Ok(Vec::new());
    }
    let query = searched.iter().map(|word| excerpt(word, WORD_CHARS)).collect::<Vec<_>>().join(" ");
    let hits = knowledge::search(&SearchRequest { query, any_word: true, limit: SEARCHED })?.hits;
    let named = hits.into_iter().map(|hit| hit.entity).filter(|entity| {
        entity.name.iter().chain(&entity.label).chain([&entity.id]).any(|name| words::names(telling, name))
    });
    let mut cues = Vec::new();
    for entity in named.take(FOLLOWED) {
        let nodes = graph::traverse(&TraverseRequest { start: entity.ref_, max_depth: 1, max_nodes: NODES })?.nodes;
        for node in nodes.into_iter().filter(|node| !node.superseded) {
            let strength = if node.depth == 0 { 1.0 } else { RELATED };
            cues.extend(all_of(vec![filing::link_mark(&node.ref_)], strength, &node.ref_));
            let name = node.name.unwrap_or(node.title);
            if node.ref_.starts_with("entity:") && !words::names(telling, &name) {
                let mut parts = words::telling(&name);
                parts.retain(|part| words::substance(part) == 1.0);
                if parts.len() <= NAME_WORDS {
                    cues.extend(all_of(parts, strength, &node.ref_));
                }
            }
        }
    }
    cues.sort_by(|one, other| other.strength.total_cmp(&one.strength));
    Ok(cues)
}

/// Cues that count only together.
fn all_of(texts: Vec<String>, strength: f64, reference: &str) -> impl Iterator<Item = Cue> {
    let count = texts.len();
    texts.into_iter().enumerate().map(move |(with_previous, text)| {
        let shown = if with_previous + 1 == count { reference.into() } else { String::new() };
        Cue { kind: Kind::Link, text, with_previous, strength, shown }
    })
}
