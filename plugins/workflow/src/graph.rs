//! A workflow's nodes and edges.

use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Result, input, serde_json, text};

use crate::api::workflow::{Edge, Kind, Node};

pub(crate) const GRAPHS: Collection<Graph> = Collection::new("graphs");
const MAX_NODES: u32 = 200;
const MAX_EDGES: u32 = 1_000;
const MAX_BYTES: usize = 1 << 20;

#[derive(Deserialize, Serialize)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Edge>,
}

impl Graph {
    pub(crate) fn of(id: &str) -> Result<Self> {
        GRAPHS.get(id)?.ok_or_else(|| Error::internal(format!("The graph of {id} is missing.")))
    }

    /// What even a draft must keep to.
    pub(crate) fn within_limits(self) -> Result<Self> {
        input::within("The number of nodes", self.nodes.len() as u32, 0..=MAX_NODES)?;
        input::within("The number of edges", self.edges.len() as u32, 0..=MAX_EDGES)?;
        input::at_most_bytes("The graph", &serde_json::to_string(&self)?, MAX_BYTES)?;
        let is_plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
        let ends = self.edges.iter().flat_map(|edge| [&edge.from, &edge.to]);
        let is_unfit = |id: &&String| !(1..=64).contains(&id.len()) || !id.chars().all(is_plain);
        let unfit = self.nodes.iter().map(|node| &node.id).chain(ends).find(is_unfit);
        match unfit {
            Some(id) => Err(Error::invalid_argument(format!(
                "The node id {:?} must be 1 to 64 bytes of letters, digits, - and _. Put other text in `label`.",
                text::excerpt(id, 80)
            ))),
            None => Ok(self),
        }
    }

    pub(crate) fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub(crate) fn is(&self, id: &str, kind: Kind) -> bool {
        self.node(id).is_some_and(|node| node.kind == kind)
    }

    /// The edges that bring a node its envelopes.
    pub(crate) fn handoffs_to<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Edge> {
        self.edges.iter().filter(move |edge| edge.to == id && !self.is(&edge.from, Kind::Note))
    }

    pub(crate) fn edges_from<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Edge> {
        self.edges.iter().filter(move |edge| edge.from == id)
    }

    /// A node's own text, and that of its notes.
    pub(crate) fn briefing(&self, node: &Node) -> String {
        let before = self.edges.iter().filter(|edge| edge.to == node.id).filter_map(|edge| self.node(&edge.from));
        let notes = before.filter(|before| before.kind == Kind::Note);
        [node].into_iter().chain(notes).filter_map(|node| node.text.as_deref()).collect::<Vec<_>>().join("\n\n")
    }
}

impl Node {
    pub(crate) fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.id)
    }
}
