//! Starting, stopping, resuming and reading runs.

use witmoot_sdk::deputy::{self, Bounds};
use witmoot_sdk::serde_json::{self, json};
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Collection, Error, Result, caller, input, ledger, new_id, paging, time};

use crate::api::run::{Archive, Guest, NodeStatus, Report, RunPage, Status, Summary};
use crate::definition::{self, Workflow};
use crate::graph::{GRAPHS, Graph};
use crate::run::{ENVELOPE_BYTES, RUNS, Run};
use crate::{Plugin, validate};

const MAX_OPEN_RUNS: u64 = 100;
/// The mandate of the graph that each run began with.
const MANDATES: Collection<Mandate> = Collection::new("mandates");

#[derive(serde::Deserialize, serde::Serialize)]
struct Mandate {
    mandate: String,
}

pub(crate) fn start(workflow: &Workflow, input: Option<String>) -> Result<Report> {
    let (workflow_id, graph) = (workflow.summary.id.clone(), Graph::of(&workflow.summary.id)?);
    let problems: Vec<_> = validate::problems(&graph).into_iter().map(|problem| problem.message).collect();
    if !problems.is_empty() {
        return Err(Error::invalid_argument(format!("The workflow cannot run yet. {}", problems.join(" "))));
    } else if RUNS.by("status").equals(&workflow_id).equals(spelling(Status::Running)).count()? >= MAX_OPEN_RUNS {
        return Err(Error::new("limit", format!("The workflow has {MAX_OPEN_RUNS} runs going. Wait for one to end.")));
    }
    let (run_id, started_by, created_at) = (new_id(), caller::current().identity, time::now());
    let status = Status::Running;
    let summary =
        Summary { run_id: run_id.clone(), workflow_id, status, error: None, started_by, created_at, ended_at: None };
    ledger::summarize("Started a workflow");
    RUNS.put(&run_id, &summary)?;
    GRAPHS.put(&run_id, &graph)?;
    MANDATES.put(&run_id, &Mandate { mandate: workflow.mandate.clone() })?;
    let run = Run::load(&run_id)?;
    input::optional_text("input", input, ENVELOPE_BYTES)?.map(|input| run.seal("", "input", input)).transpose()?;
    set_going(run)
}

impl Guest for Plugin {
    fn get(run_id: String) -> Result<Archive> {
        let run = Run::load(&run_id)?;
        let (Report { nodes, output, .. }, envelopes) = (run.report()?, paging::first(run.envelopes(), usize::MAX)?);
        Ok(Archive { output, nodes, envelopes, graph: serde_json::to_string(&run.graph)?, run: run.summary })
    }

    fn list(workflow: Option<String>, limit: Option<u32>, after: Option<String>) -> Result<RunPage> {
        let workflow = workflow.as_deref().map(definition::find).transpose()?;
        let all =
            || workflow.as_ref().map_or_else(|| RUNS.by("created"), |it| RUNS.by("workflow").equals(&it.summary.id));
        let (runs, next) = paging::plain(|| all().descending(), limit, after)?;
        Ok(RunPage { runs, next })
    }

    fn stop(run_id: String) -> Result<Report> {
        let mut run = Run::load(&run_id)?;
        if run.summary.ended_at.is_none() {
            run.end(Status::Stopped)?;
        }
        run.report()
    }

    fn resume(run_id: String) -> Result<Report> {
        let mut run = Run::load(&run_id)?;
        if !matches!(run.summary.status, Status::Failed | Status::Stopped) {
            let status = spelling(run.summary.status);
            return Err(Error::conflict(format!(
                "The run is {status}. Only one that failed or was stopped can resume."
            )));
        }
        for state in run.states().iter().filter(|it| matches!(it.status, NodeStatus::Failed | NodeStatus::Stopped)) {
            run.change(&state.id, |state| state.status = NodeStatus::Pending)?;
        }
        run.summary.error = None;
        set_going(run)
    }
}

/// Every job of the run descends from this call, and so keeps its bounds.
fn set_going(mut run: Run) -> Result<Report> {
    run.enter(Status::Running)?;
    let Summary { run_id, workflow_id, .. } = run.summary;
    let mandates = MANDATES.get(&run_id)?.map(|it| it.mandate).into_iter().collect();
    let bounds = Bounds { mandates, workspace: Some(definition::workspace(&workflow_id)), ..Bounds::default() };
    deputy::call_own(&bounds, "workflow.step.advance", &json!({ "runId": run_id }).to_string())?;
    Run::load(&run_id)?.report()
}
