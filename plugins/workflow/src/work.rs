//! What each kind of node does.

use witmoot_sdk::{Error, Result, jobs};

use crate::api::run::{NodeState, NodeStatus};
use crate::api::workflow::{Kind, Node};
use crate::bindings::witmoot::agent::{agent, run as agent_run};
use crate::bindings::witmoot::meeting::meeting;
use crate::engine::Progress;
use crate::run::Run;
use crate::{definition, gate};

/// Someone stopped the node's agent or meeting, which is no failure to try again after.
pub(crate) const STOPPED: &str = "stopped";
const HAND_OVER: &str = "You are one step of a workflow. The message is what the steps before you handed over. Your \
                         final reply is all that the next steps will see, so make it complete.";
const NEXT_ROUND: &str = "Respond to each other's points, and work towards a conclusion.";

pub(crate) fn begin(run: &mut Run, node: &Node) -> Result<Progress> {
    match node.kind {
        Kind::Entry => {
            let task = run.envelope("")?.map(|input| input.content).or(node.text.clone());
            Ok(Progress::Done(task.unwrap_or_default(), None))
        }
        Kind::Output | Kind::Note => Ok(Progress::Done(run.input(node)?, None)),
        Kind::Gate => run.check_on(node, format!("workflow/{}", gate::signal(run, node))),
        Kind::Script | Kind::Condition => {
            jobs::schedule(&run.job(node, "workflow.step.evaluate")?).map(|()| Progress::Continues)
        }
        Kind::Agent => begin_agent(run, node),
        Kind::Meeting => {
            let (participants, chair) = (node.participants.clone(), node.chair.clone());
            let id = meeting::create(&meeting::NewMeeting { title: node.label().into(), participants, chair })?.id;
            run.change(&node.id, |state| state.meeting = Some(id.clone()))?;
            let opening = format!("{}\n\n{}", run.graph.briefing(node), run.input(node)?);
            hold_round(run, node, &id, Some(opening.trim()).filter(|it| !it.is_empty()).unwrap_or(node.label()))
        }
    }
}

/// Looks at a node that has been signalled, or whose time to try again has come.
pub(crate) fn check(run: &mut Run, node: &Node) -> Result<Progress> {
    match run.state(&node.id) {
        NodeState { status: NodeStatus::Retrying, .. } => run.attempt(node),
        NodeState { run_id: Some(run_id), .. } => check_agent(run, node, &run_id),
        NodeState { meeting: Some(id), .. } => check_meeting(run, node, &id),
        state => gate::outcome(run, node, &state),
    }
}

/// These are refused once the run's caller has lost its rights, and then they end for the same reason.
pub(crate) fn abandon(state: &NodeState) {
    state.run_id.as_deref().map(agent::stop);
    state.meeting.as_deref().map(meeting::stop);
}

fn begin_agent(run: &mut Run, node: &Node) -> Result<Progress> {
    let input = run.input(node)?;
    let started = agent_run::start(&agent_run::StartRequest {
        agent: node.agent.clone().unwrap_or_default(),
        message: if witmoot_sdk::text::is_blank(&input) { "Begin.".into() } else { input },
        conversation: None,
        instructions: Some(format!("{HAND_OVER}\n\n{}", run.graph.briefing(node)).trim_end().into()),
        tools: None,
        workspace: Some(definition::workspace(&run.summary.workflow_id)),
        read_only: None,
        contacts: None,
        unattended: Some(true),
        history: None,
        shared: Some(true),
    })?;
    run.change(&node.id, |state| state.run_id = Some(started.run_id.clone()))?;
    run.check_on(node, format!("agent/run-{}", started.run_id))
}

fn check_agent(run: &Run, node: &Node, run_id: &str) -> Result<Progress> {
    use agent_run::{Fault, Status};
    let report = agent_run::get(run_id)?;
    match (report.status, report.error) {
        (Status::Done, _) => Ok(Progress::Done(report.reply.unwrap_or_default(), None)),
        (Status::Failed, Some(Fault { code, message })) => Err(Error { code, message }),
        (Status::Failed | Status::Stopped, _) => Err(Error::new(STOPPED, "Its agent's run was stopped.")),
        _ => run.check_on(node, format!("agent/run-{run_id}")),
    }
}

fn hold_round(run: &Run, node: &Node, id: &str, message: &str) -> Result<Progress> {
    let workspace = Some(definition::workspace(&run.summary.workflow_id));
    let (meeting, message) = (id.to_owned(), message.to_owned());
    meeting::say(&meeting::Address { meeting, message, read_only: None, speakers: None, contacts: None, workspace })?;
    run.check_on(node, format!("meeting/idle-{id}"))
}

fn check_meeting(run: &Run, node: &Node, id: &str) -> Result<Progress> {
    let held = meeting::get(id)?;
    if held.status != meeting::Status::Idle {
        return run.check_on(node, format!("meeting/idle-{id}"));
    }
    let (mut after, mut fault) = (None, held.error);
    loop {
        let page = meeting::transcript(id, None, after.as_deref())?;
        (after, fault) = (page.next, fault.or(page.turns.into_iter().find_map(|turn| turn.error)));
        if after.is_none() {
            break;
        }
    }
    match (fault, held.minutes) {
        (Some(meeting::Fault { code, message }), _) => Err(Error { code, message }),
        (None, Some(minutes)) => Ok(Progress::Done(minutes, None)),
        (None, None) if held.rounds < node.rounds.unwrap_or(1) => hold_round(run, node, id, NEXT_ROUND),
        (None, None) => meeting::write_minutes(id).and_then(|_| run.check_on(node, format!("meeting/idle-{id}"))),
    }
}
