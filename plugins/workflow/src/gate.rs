//! Human gates. A decision is only recorded here: the run goes on in a job, with the rights of whoever started it.

use witmoot_sdk::serde_json::json;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Result, caller, jobs, ledger};

use crate::api::run::{NodeState, NodeStatus, Report, Status};
use crate::api::workflow::{Branch, Decision, Node, Ruling};
use crate::engine::Progress;
use crate::run::{EVENTS, Run};

pub(crate) fn decide(Ruling { run_id, node, decision, content }: Ruling) -> Result<Report> {
    if jobs::current().is_some() {
        return Err(Error::denied("A gate is for a person. Resident agents and workflows' scripts cannot decide it."));
    } else if decision == Decision::Edit && content.is_none() {
        return Err(Error::invalid_argument("An edit needs `content`. To pass the envelope as it is, approve it."));
    }
    let mut run = Run::load(&run_id)?;
    let waiting: Vec<_> = run.waiting_gates().cloned().collect();
    let gate = match (&node, &waiting[..]) {
        (None, [only]) => Some(only),
        _ => waiting.iter().find(|gate| Some(&gate.id) == node.as_ref()),
    };
    let gate = gate.ok_or_else(|| match waiting.iter().map(|gate| &*gate.id).collect::<Vec<_>>().join(", ") {
        ids if ids.is_empty() => {
            Error::conflict(format!("No gate is waiting: the run is {}.", spelling(run.summary.status)))
        }
        ids => Error::invalid_argument(format!("Name one of the waiting gates as `node`: {ids}.")),
    })?;

    let branch = spelling(if decision == Decision::Reject { Branch::Rejected } else { Branch::Approved });
    let (edited, by) = (content.is_some(), caller::current().identity);
    ledger::summarize(&format!("The gate {} was {branch}", gate.id));
    EVENTS.append(&run_id, "decision", json!({ "node": gate.id, "decision": decision, "edited": edited, "by": by }))?;
    run.seal(&gate.id, gate.label(), content.map_or_else(|| run.input(gate), Ok)?)?;
    run.change(&gate.id, |state| (state.status, state.branch) = (NodeStatus::Running, Some(branch)))?;
    if waiting.len() == 1 {
        run.enter(Status::Running)?;
    }
    jobs::raise(&signal(&run, gate))?;
    run.report()
}

pub(crate) fn outcome(run: &Run, gate: &Node, state: &NodeState) -> Result<Progress> {
    let branch = [Branch::Approved, Branch::Rejected].into_iter().find(|it| Some(spelling(it)) == state.branch);
    match run.envelope(&gate.id)?.filter(|_| branch.is_some()) {
        Some(decided) => Ok(Progress::Done(decided.content, branch)),
        None => run.check_on(gate, format!("workflow/{}", signal(run, gate))),
    }
}

pub(crate) fn signal(run: &Run, gate: &Node) -> String {
    let place = run.graph.nodes.iter().take_while(|node| node.id != gate.id).count();
    format!("gate-{}-{place}", run.summary.run_id)
}
