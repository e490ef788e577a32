//! Moves a run on. Each step is one transaction, in which a node's outcome is stored and those after it begin,
//! so that a crash never repeats a finished node.

use witmoot_sdk::jobs::{self, Job};
use witmoot_sdk::serde_json::json;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Result, time};

use crate::api::run::{Fault, NodeStatus, Status};
use crate::api::workflow::{Branch, Kind, Node};
use crate::run::Run;
use crate::{script, work};

const DEFAULT_RETRY_DELAY_MS: u32 = 1_000;

pub(crate) enum Progress {
    /// A job will look at it again.
    Continues,
    Done(String, Option<Branch>),
}

impl Run {
    /// Begins every node whose turn has come.
    pub(crate) fn advance(&mut self) -> Result<()> {
        while self.summary.ended_at.is_none() {
            let Some(node) = self.graph.nodes.iter().find(|node| self.is_ready(node)).cloned() else { break };
            if node.kind == Kind::Entry || self.graph.handoffs_to(&node.id).any(|edge| self.has_taken(edge)) {
                let progress = self.attempt(&node);
                self.settle(&node, progress)?;
            } else {
                self.change(&node.id, |state| state.status = NodeStatus::Skipped)?;
            }
        }
        let status = match self.waiting_gates().count() {
            _ if self.summary.ended_at.is_some() => return Ok(()),
            0 if !self.states().iter().any(|state| state.is_under_way()) => return self.end(Status::Done),
            0 => Status::Running,
            _ => Status::Waiting,
        };
        if status == self.summary.status { Ok(()) } else { self.enter(status) }
    }

    pub(crate) fn conclude(&mut self, node: &Node, progress: Result<Progress>) -> Result<()> {
        self.settle(node, progress)?;
        self.advance()
    }

    pub(crate) fn attempt(&mut self, node: &Node) -> Result<Progress> {
        self.change(&node.id, |state| {
            state.status = if node.kind == Kind::Gate { NodeStatus::Waiting } else { NodeStatus::Running };
            (state.attempts, state.branch, state.run_id, state.meeting) = (state.attempts + 1, None, None, None);
            state.started_at = Some(time::now());
        })?;
        work::begin(self, node)
    }

    /// A job for a node's present attempt.
    pub(crate) fn job(&self, node: &Node, operation: &str) -> Result<Job> {
        let job = Job::new(self.key(&node.id), operation, &self.step_arguments(node))?;
        Ok(Job { on_failure: Some("workflow.step.fail".into()), ..job })
    }

    pub(crate) fn step_arguments(&self, node: &Node) -> witmoot_sdk::serde_json::Value {
        json!({ "runId": self.summary.run_id, "node": node.id, "attempt": self.state(&node.id).attempts })
    }

    pub(crate) fn check_on(&self, node: &Node, signal: String) -> Result<Progress> {
        jobs::schedule(&Job { signal: Some(signal), ..self.job(node, "workflow.step.check")? })?;
        Ok(Progress::Continues)
    }

    pub(crate) fn fail(&mut self, node: &str, error: Error) -> Result<()> {
        self.summary.error = Some(fault(node, error));
        let error = self.summary.error.clone();
        self.change(node, |state| (state.status, state.error) = (NodeStatus::Failed, error))?;
        self.end(Status::Failed)
    }

    pub(crate) fn end(&mut self, status: Status) -> Result<()> {
        for state in self.states().into_iter().filter(|state| state.is_under_way()) {
            jobs::cancel(&self.key(&state.id))?;
            work::abandon(&state);
            self.change(&state.id, |state| state.status = NodeStatus::Stopped)?;
        }
        self.enter(status)?;
        jobs::raise(&format!("run-{}", self.summary.run_id))
    }

    fn is_ready(&self, node: &Node) -> bool {
        let is_settled = |id: &str| matches!(self.state(id).status, NodeStatus::Done | NodeStatus::Skipped);
        node.kind != Kind::Note
            && self.state(&node.id).status == NodeStatus::Pending
            && self.graph.handoffs_to(&node.id).all(|edge| is_settled(&edge.from))
    }

    fn settle(&mut self, node: &Node, progress: Result<Progress>) -> Result<()> {
        let sealed = match progress {
            Ok(Progress::Continues) => return Ok(()),
            Ok(Progress::Done(content, branch)) => self.seal(&node.id, node.label(), content).map(|()| branch),
            Err(error) => Err(error),
        };
        let branch = match sealed {
            Ok(branch) => branch,
            Err(error) => return self.retry_or_fail(node, error),
        };
        self.change(&node.id, |state| {
            (state.status, state.branch, state.error) = (NodeStatus::Done, branch.map(spelling), None);
        })?;
        let is_dead_end =
            branch == Some(Branch::Rejected) && !self.graph.edges_from(&node.id).any(|it| it.when == branch);
        if is_dead_end { self.end(Status::Rejected) } else { Ok(()) }
    }

    fn retry_or_fail(&mut self, node: &Node, error: Error) -> Result<()> {
        let attempts = self.state(&node.id).attempts;
        if attempts > node.retries.unwrap_or(0) || [script::INTERRUPTED, work::STOPPED].contains(&&*error.code) {
            return self.fail(&node.id, error);
        }
        let delay = u64::from(node.retry_delay_ms.unwrap_or(DEFAULT_RETRY_DELAY_MS)) << (attempts - 1);
        self.change(&node.id, |state| {
            (state.status, state.error) = (NodeStatus::Retrying, Some(fault(&node.id, error)))
        })?;
        jobs::schedule(&Job { at: Some(time::now_micros() / 1000 + delay), ..self.job(node, "workflow.step.check")? })
    }
}

fn fault(node: &str, Error { code, message }: Error) -> Fault {
    Fault { code, message, node: Some(node.to_owned()) }
}
