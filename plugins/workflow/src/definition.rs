//! Saved workflows.

use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Error, Result, caller, deputy, input, ledger, new_id, paging, time};

use crate::api::workflow::{Details, Edge, Node, PageRequest, Summary, WorkflowPage};
use crate::graph::{GRAPHS, Graph};
use crate::{run, validate};

const WORKFLOWS: Collection<Workflow> = Collection::new("workflows");

#[derive(Deserialize, Serialize)]
pub(crate) struct Workflow {
    #[serde(flatten)]
    pub(crate) summary: Summary,
    /// The rights of whoever last wrote the graph, so that nobody can leave code for a stronger caller to run.
    pub(crate) mandate: String,
}

pub(crate) fn find(given: &str) -> Result<Workflow> {
    input::find_named(&WORKFLOWS, "workflow", given)
}

pub(crate) fn create(name: &str, graph: Graph) -> Result<Details> {
    let (id, now, created_by) = (new_id(), time::now(), caller::current().identity);
    let summary = Summary {
        name: input::free_name(&WORKFLOWS, "workflow", &id, name)?,
        id,
        created_by,
        created_at: now.clone(),
        updated_at: now,
    };
    Workflow { summary, mandate: deputy::mandate() }.save(graph)
}

pub(crate) fn update(
    mut workflow: Workflow,
    name: Option<String>,
    nodes: Option<Vec<Node>>,
    edges: Option<Vec<Edge>>,
) -> Result<Details> {
    let (old, summary) = (Graph::of(&workflow.summary.id)?, &mut workflow.summary);
    if let Some(name) = name {
        summary.name = input::free_name(&WORKFLOWS, "workflow", &summary.id, &name)?;
    }
    summary.updated_at = time::now();
    if nodes.is_some() || edges.is_some() {
        workflow.mandate = deputy::mandate();
    }
    workflow.save(Graph { nodes: nodes.unwrap_or(old.nodes), edges: edges.unwrap_or(old.edges) })
}

pub(crate) fn list(PageRequest { limit, after }: PageRequest) -> Result<WorkflowPage> {
    let (workflows, next) =
        paging::page(|| WORKFLOWS.by("created").descending(), limit, after, |it| Ok(Some(it.summary)))?;
    Ok(WorkflowPage { workflows, next })
}

pub(crate) fn delete(Workflow { summary, .. }: Workflow) -> Result<Summary> {
    if let Some(run_id) = run::one_under_way(&summary.id)? {
        return Err(Error::conflict(format!("Its run {run_id} is under way. Stop that with workflow.run.stop first.")));
    }
    GRAPHS.delete(&summary.id)?;
    WORKFLOWS.delete(&summary.id).map(|_| summary)
}

impl Workflow {
    pub(crate) fn details(&self, graph: Graph) -> Details {
        let Summary { id, name, created_by, created_at, updated_at } = self.summary.clone();
        let (problems, Graph { nodes, edges }) = (validate::problems(&graph), graph);
        Details { id, name, nodes, edges, problems, created_by, created_at, updated_at }
    }

    fn save(&self, graph: Graph) -> Result<Details> {
        let graph = graph.within_limits()?;
        ledger::summarize(&format!("Saved the workflow {}", self.summary.name));
        GRAPHS.put(&self.summary.id, &graph)?;
        WORKFLOWS.put(&self.summary.id, self).map(|()| self.details(graph))
    }
}

pub(crate) fn workspace(workflow_id: &str) -> String {
    format!("workflow/{workflow_id}")
}
