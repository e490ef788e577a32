//! All that would keep a graph from running.

use std::collections::BTreeSet;

use witmoot_sdk::text::{is_blank, spelling};

use crate::api::workflow::{Branch, Edge, Kind, Node, Problem};
use crate::bindings::witmoot::agent::agent;
use crate::graph::Graph;

const MAX_RETRIES: u32 = 10;
const MAX_ROUNDS: u32 = 10;

pub(crate) fn problems(graph: &Graph) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut note = |node: Option<&String>, message: String| problems.push(Problem { node: node.cloned(), message });
    let count = |kind| graph.nodes.iter().filter(|node| node.kind == kind).count();
    if count(Kind::Entry) == 0 {
        note(None, "There is no entry node. Add one.".into());
    }
    if count(Kind::Output) != 1 {
        note(None, format!("There are {} output nodes. A workflow has exactly one.", count(Kind::Output)));
    }
    for (place, node) in graph.nodes.iter().enumerate() {
        let earlier = &graph.nodes[..place];
        let clash = match earlier.iter().find(|other| other.id == node.id || other.label() == node.label()) {
            Some(other) if other.id == node.id => Some("has the id of another node. Change one.".into()),
            other => other.map(|other| format!("has the same label as {}. Change one.", other.id)),
        };
        for fault in clash.into_iter().chain(of_fields(node)).chain(of_place(graph, node)) {
            note(Some(&node.id), format!("The {} node {} {fault}", spelling(node.kind), node.id));
        }
    }
    for (place, edge) in graph.edges.iter().enumerate() {
        let is_twin = |other: &Edge| (&other.from, &other.to, other.when) == (&edge.from, &edge.to, edge.when);
        let twin = graph.edges[..place].iter().any(is_twin).then(|| "is there twice. Remove one.".into());
        if let Some(fault) = twin.or_else(|| of_edge(graph, edge)) {
            let node = graph.node(&edge.from).map(|node| &node.id);
            note(node, format!("The edge from {} to {} {fault}", edge.from, edge.to));
        }
    }
    if let Some(cycle) = cycle(graph) {
        note(cycle.first().copied(), format!("There is a cycle: {}. Remove one of its edges.", joined(&cycle)));
    }
    problems
}

fn of_fields(node: &Node) -> Vec<String> {
    use Kind::{Agent, Condition, Entry, Gate, Meeting, Note, Script};
    let has = |text: &Option<String>| text.as_deref().is_some_and(|text| !is_blank(text));
    let has_participants = node.participants.as_ref().is_some_and(|names| !names.is_empty());
    let workers: &[Kind] = &[Agent, Meeting, Script, Condition];
    // Each field, whether it is given, the kinds that take it, and those that need it.
    let fields: [(&str, bool, &[Kind], &[Kind]); 8] = [
        ("text", has(&node.text), &[Entry, Agent, Meeting, Gate, Note], &[Note]),
        ("agent", has(&node.agent), &[Agent], &[Agent]),
        ("participants", has_participants, &[Meeting], &[Meeting]),
        ("chair", has(&node.chair), &[Meeting], &[Meeting]),
        ("rounds", node.rounds.is_some(), &[Meeting], &[]),
        ("code", has(&node.code), &[Script, Condition], &[Script, Condition]),
        ("retries", node.retries.is_some(), workers, &[]),
        ("retryDelayMs", node.retry_delay_ms.is_some(), workers, &[]),
    ];
    let mut faults = Vec::new();
    for (name, is_given, takers, needers) in fields {
        if is_given && !takers.contains(&node.kind) {
            faults.push(format!("takes no `{name}`. Leave it out."));
        } else if !is_given && needers.contains(&node.kind) {
            faults.push(format!("needs `{name}`."));
        }
    }
    if node.retries > Some(MAX_RETRIES) {
        faults.push(format!("may have at most {MAX_RETRIES} retries."));
    }
    if node.rounds.is_some_and(|rounds| !(1..=MAX_ROUNDS).contains(&rounds)) {
        faults.push(format!("may have 1 to {MAX_ROUNDS} rounds."));
    }
    let agents = node.agent.iter().chain(&node.chair).chain(node.participants.iter().flatten());
    let unusable = agents.filter(|name| !is_blank(name)).find_map(|name| agent::get(name).err());
    faults.extend(unusable.map(|error| format!("cannot use an agent: {}", error.message)));
    faults
}

/// In a graph with no cycle, these also ensure that each node lies between an entry and the output.
fn of_place(graph: &Graph, node: &Node) -> Option<String> {
    let (has_input, has_output) = (graph.handoffs_to(&node.id).count() > 0, graph.edges_from(&node.id).count() > 0);
    Some(match node.kind {
        Kind::Entry | Kind::Note if has_input => "takes no input. Remove the edges that lead to it.".into(),
        kind if !has_input && !matches!(kind, Kind::Entry | Kind::Note) => {
            "is never reached. Lead an edge to it.".into()
        }
        Kind::Output if has_output => "ends the run. Remove the edges that leave it.".into(),
        kind if !has_output && kind != Kind::Output => "leads nowhere. Add an edge from it.".into(),
        _ => return None,
    })
}

fn of_edge(graph: &Graph, edge: &Edge) -> Option<String> {
    let (Some(from), Some(to)) = (graph.node(&edge.from), graph.node(&edge.to)) else {
        let missing = if graph.node(&edge.from).is_none() { &edge.from } else { &edge.to };
        return Some(format!("names {missing}, which is not a node."));
    };
    let fault = match (from.kind, edge.when) {
        (Kind::Condition, Some(Branch::True | Branch::False)) => return None,
        (Kind::Condition, _) => "needs `when`: \"true\" or \"false\".",
        (Kind::Gate, Some(Branch::True | Branch::False)) => "takes as `when` only \"approved\" or \"rejected\".",
        (Kind::Gate, _) => return None,
        (_, Some(_)) => "takes no `when`, as it leaves neither a condition nor a gate.",
        (Kind::Note, _) if !matches!(to.kind, Kind::Agent | Kind::Meeting) => "must lead to an agent or a meeting.",
        _ => return None,
    };
    Some(fault.into())
}

/// The ids along one cycle, with the first again at the end.
fn cycle(graph: &Graph) -> Option<Vec<&String>> {
    fn visit<'a>(
        graph: &'a Graph,
        id: &'a String,
        path: &mut Vec<&'a String>,
        clear: &mut BTreeSet<&'a String>,
    ) -> bool {
        let earlier = path.iter().position(|step| *step == id);
        path.push(id);
        if let Some(start) = earlier {
            path.drain(..start);
            return true;
        } else if clear.insert(id) && graph.edges_from(id).any(|edge| visit(graph, &edge.to, path, clear)) {
            return true;
        }
        path.pop();
        false
    }
    let (mut path, mut clear) = (Vec::new(), BTreeSet::new());
    graph.nodes.iter().any(|node| visit(graph, &node.id, &mut path, &mut clear)).then_some(path)
}

fn joined(ids: &[&String]) -> String {
    ids.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(" → ")
}
