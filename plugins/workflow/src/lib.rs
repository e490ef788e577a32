//! Graphs of agents, meetings, scripts and human gates. `wit/workflow` describes the operations.

mod definition;
mod engine;
mod gate;
mod graph;
mod run;
mod run_operations;
mod script;
mod validate;
mod work;

use bindings::exports::witmoot::workflow as api;
use witmoot_sdk::feed::{EventPage, EventsRequest};
use witmoot_sdk::{Error, Result, deputy, jobs};

use crate::api::run::{Fault, Report, Status};
use crate::api::workflow::{Details, Edge, Node, PageRequest, Ruling, Summary, Verdict, WorkflowPage};
use crate::graph::Graph;
use crate::run::Run;

witmoot_sdk::plugin!(
    Plugin,
    wit = "../../wit/thought",
    wit = "../../wit/agent",
    wit = "../../wit/meeting",
    wit = "../../wit/workflow"
);
struct Plugin;

impl api::workflow::Guest for Plugin {
    fn create(name: String, nodes: Vec<Node>, edges: Vec<Edge>) -> Result<Details> {
        definition::create(&name, Graph { nodes, edges })
    }

    fn get(workflow: String) -> Result<Details> {
        let workflow = definition::find(&workflow)?;
        Ok(workflow.details(Graph::of(&workflow.summary.id)?))
    }

    fn update(
        workflow: String,
        name: Option<String>,
        nodes: Option<Vec<Node>>,
        edges: Option<Vec<Edge>>,
    ) -> Result<Details> {
        definition::update(definition::find(&workflow)?, name, nodes, edges)
    }

    fn list(request: PageRequest) -> Result<WorkflowPage> {
        definition::list(request)
    }

    fn delete(workflow: String) -> Result<Summary> {
        definition::delete(definition::find(&workflow)?)
    }

    fn validate(nodes: Vec<Node>, edges: Vec<Edge>) -> Result<Verdict> {
        let problems = validate::problems(&Graph { nodes, edges }.within_limits()?);
        Ok(Verdict { valid: problems.is_empty(), problems })
    }

    fn start(workflow: String, input: Option<String>) -> Result<Report> {
        run_operations::start(&definition::find(&workflow)?, input)
    }

    fn wait(run_id: String, timeout_ms: Option<u32>) -> Result<Report> {
        jobs::wait_until(timeout_ms, || run::summary(&run_id), |run| run.status != Status::Running)?;
        Run::load(&run_id)?.report()
    }

    fn decide(request: Ruling) -> Result<Report> {
        gate::decide(request)
    }

    fn in_workspace(workflow: String, operation: String, arguments: Option<String>) -> Result<String> {
        let workspace = Some(definition::workspace(&definition::find(&workflow)?.summary.id));
        let bounds = deputy::Bounds { workspace, ..Default::default() };
        deputy::call(&bounds, &operation, arguments.as_deref().unwrap_or("{}"))
    }

    fn events(request: EventsRequest) -> Result<EventPage> {
        run::EVENTS.page(&request, run::summary(&request.id)?.ended_at.is_some())
    }
}

impl api::step::Guest for Plugin {
    fn advance(run_id: String) -> Result<()> {
        Run::load(&run_id)?.advance()
    }

    fn check(run_id: String, node: String, attempt: u32) -> Result<()> {
        Run::load_at(&run_id, &node, attempt)?.map_or(Ok(()), |(mut run, node)| {
            let progress = work::check(&mut run, &node);
            run.conclude(&node, progress)
        })
    }

    fn evaluate(run_id: String, node: String, attempt: u32) -> Result<()> {
        Run::load_at(&run_id, &node, attempt)?.map_or(Ok(()), |(run, node)| script::evaluate(&run, &node))
    }

    fn finish(run_id: String, node: String, attempt: u32, value: Option<String>, fault: Option<Fault>) -> Result<()> {
        Run::load_at(&run_id, &node, attempt)?.map_or(Ok(()), |(mut run, node)| {
            let progress = match fault {
                Some(Fault { code, message, .. }) => Err(Error { code, message }),
                None => script::outcome(&run, &node, value.as_deref().unwrap_or("null")),
            };
            run.conclude(&node, progress)
        })
    }

    fn fail(key: String, _: String, code: String, message: String) -> Result<()> {
        let (run_id, node) = key.split_once('/').unwrap_or_default();
        let mut run = Run::load(run_id)?;
        if run.state(node).is_under_way() { run.fail(node, Error { code, message }) } else { Ok(()) }
    }
}
