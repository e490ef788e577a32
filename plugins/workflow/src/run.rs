//! A run's records: its summary, its graph, and each node's state and envelope.

use std::collections::BTreeMap;

use witmoot_sdk::feed::Feed;
use witmoot_sdk::serde_json::json;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Collection, Query, Result, input, time};

use crate::api::run::{Envelope, Gate, NodeState, NodeStatus, Report, Status, Summary};
use crate::api::workflow::{Branch, Edge, Kind, Node};
use crate::graph::Graph;

pub(crate) const RUNS: Collection<Summary> = Collection::new("runs");
pub(crate) const EVENTS: Feed = Feed::new("events");
const NODES: Collection<NodeState> = Collection::new("nodes");
const ENVELOPES: Collection<Envelope> = Collection::new("envelopes");
pub(crate) const ENVELOPE_BYTES: usize = 256 << 10;

pub(crate) struct Run {
    pub(crate) summary: Summary,
    pub(crate) graph: Graph,
    /// A node that is not here is pending.
    states: BTreeMap<String, NodeState>,
}

pub(crate) fn summary(run_id: &str) -> Result<Summary> {
    RUNS.get(run_id)?.ok_or_else(|| input::missing("workflow run", run_id, "workflow.run.list"))
}

pub(crate) fn one_under_way(workflow_id: &str) -> Result<Option<String>> {
    let with = |status| RUNS.by("status").equals(workflow_id).equals(spelling(status)).first();
    Ok(with(Status::Running)?.or(with(Status::Waiting)?).map(|record| record.key))
}

impl Run {
    pub(crate) fn load(run_id: &str) -> Result<Self> {
        let summary = summary(run_id)?;
        let states = NODES.by_key().prefix(format!("{run_id}/")).into_iter();
        let states = states.map(|record| record.map(|it| (it.value.id.clone(), it.value))).collect::<Result<_>>()?;
        Ok(Self { summary, graph: Graph::of(run_id)?, states })
    }

    /// For a job. None if that attempt is over, as it is when the job is a repeat.
    pub(crate) fn load_at(run_id: &str, node: &str, attempt: u32) -> Result<Option<(Self, Node)>> {
        let run = Self::load(run_id)?;
        let (state, node) = (run.state(node), run.graph.node(node).cloned());
        Ok(node.filter(|_| state.is_under_way() && state.attempts == attempt).map(|node| (run, node)))
    }

    /// Of a node's records, and of its job.
    pub(crate) fn key(&self, node: &str) -> String {
        format!("{}/{node}", self.summary.run_id)
    }

    pub(crate) fn state(&self, node: &str) -> NodeState {
        self.states.get(node).cloned().unwrap_or_else(|| {
            let (attempts, branch, run_id, meeting, error, started_at, ended_at) = Default::default();
            let (id, status) = (node.to_owned(), NodeStatus::Pending);
            NodeState { id, status, attempts, branch, run_id, meeting, error, started_at, ended_at }
        })
    }

    /// Notes never run, so they have none.
    pub(crate) fn states(&self) -> Vec<NodeState> {
        self.graph.nodes.iter().filter(|node| node.kind != Kind::Note).map(|node| self.state(&node.id)).collect()
    }

    pub(crate) fn change(&mut self, node: &str, change: impl FnOnce(&mut NodeState)) -> Result<()> {
        let mut state = self.state(node);
        change(&mut state);
        let is_over = !state.is_under_way() && state.status != NodeStatus::Pending;
        state.ended_at = is_over.then(time::now);
        NODES.put(&self.key(node), &state)?;
        EVENTS.append(&self.summary.run_id, "node", &state)?;
        self.states.insert(node.to_owned(), state);
        Ok(())
    }

    pub(crate) fn enter(&mut self, status: Status) -> Result<()> {
        self.summary.status = status;
        self.summary.ended_at = (!matches!(status, Status::Running | Status::Waiting)).then(time::now);
        EVENTS.append(&self.summary.run_id, "status", json!({ "status": status }))?;
        RUNS.put(&self.summary.run_id, &self.summary)
    }

    /// With an empty id, it is the run's input.
    pub(crate) fn seal(&self, id: &str, label: &str, content: String) -> Result<()> {
        input::at_most_bytes("The envelope", &content, ENVELOPE_BYTES)?;
        ENVELOPES.put(&self.key(id), &Envelope { source: id.into(), label: label.into(), content, at: time::now() })
    }

    pub(crate) fn envelope(&self, id: &str) -> Result<Option<Envelope>> {
        ENVELOPES.get(&self.key(id))
    }

    pub(crate) fn envelopes(&self) -> Query<Envelope> {
        ENVELOPES.by_key().prefix(self.key(""))
    }

    /// Whether an envelope has come along this edge.
    pub(crate) fn has_taken(&self, edge: &Edge) -> bool {
        let source = self.state(&edge.from);
        let wanted = || spelling(edge.when.unwrap_or(Branch::Approved));
        source.status == NodeStatus::Done && source.branch.is_none_or(|branch| branch == wanted())
    }

    pub(crate) fn inputs(&self, node: &Node) -> Result<Vec<Envelope>> {
        let taken = self.graph.handoffs_to(&node.id).filter(|edge| self.has_taken(edge));
        taken.filter_map(|edge| self.envelope(&edge.from).transpose()).collect()
    }

    /// A single envelope's content as it is, or several under their labels.
    pub(crate) fn input(&self, node: &Node) -> Result<String> {
        let mut inputs = self.inputs(node)?;
        if inputs.len() == 1 {
            return Ok(inputs.remove(0).content);
        }
        Ok(inputs.iter().map(|it| format!("## {}\n\n{}", it.label, it.content)).collect::<Vec<_>>().join("\n\n"))
    }

    pub(crate) fn waiting_gates(&self) -> impl Iterator<Item = &Node> {
        self.graph.nodes.iter().filter(|node| self.state(&node.id).status == NodeStatus::Waiting)
    }

    pub(crate) fn report(&self) -> Result<Report> {
        let Summary { run_id, workflow_id, status, error, .. } = self.summary.clone();
        let output = self.graph.nodes.iter().find(|node| node.kind == Kind::Output);
        let output = output.map(|node| self.envelope(&node.id)).transpose()?.flatten().map(|it| it.content);
        let gate =
            |node: &Node| Ok(Gate { node: node.id.clone(), text: node.text.clone(), content: self.input(node)? });
        let gates = self.waiting_gates().map(gate).collect::<Result<_>>()?;
        Ok(Report { run_id, workflow_id, status, output, error, gates, nodes: self.states() })
    }
}

impl NodeState {
    pub(crate) fn is_under_way(&self) -> bool {
        matches!(self.status, NodeStatus::Running | NodeStatus::Retrying | NodeStatus::Waiting)
    }
}
