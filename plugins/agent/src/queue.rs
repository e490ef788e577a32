//! Whose turn it is. One run drives an agent at a time, and one run adds to a conversation.
//!
//! A run keeps its conversation until it ends. It lets go of its agent while it waits for a person or
//! a contact, and keeps it while its sub-agents work.

use crate::api::run::Status;
use crate::conversation::Conversation;
use crate::event::{Event, Kind, Outcome, ToolResult};
use crate::limits::{RESULT_BYTES, clip};
use crate::run::{Origin, RUNS, Run};
use crate::thoughts;
use witmoot_sdk::serde_json::json;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Query, Result, jobs, ledger, paging, time};

pub(crate) enum End {
    Done,
    Failed(Error),
    Stopped,
}

pub(crate) fn line_of_agent(id: &str) -> Result<Vec<Run>> {
    all(RUNS.by("agentLine").equals(id))
}

pub(crate) fn line_of_conversation(id: &str) -> Result<Vec<Run>> {
    all(RUNS.by("conversationLine").equals(id))
}

pub(crate) fn first_in_conversation(id: &str) -> Result<Option<Run>> {
    Ok(RUNS.by("conversationLine").equals(id).first()?.map(|record| record.value))
}

fn all(query: Query<Run>) -> Result<Vec<Run>> {
    paging::first(query, usize::MAX)
}

/// A job runs as whoever scheduled it, so only the run's own caller comes here. Others raise its signal.
pub(crate) fn schedule(run: &Run) -> Result<()> {
    jobs::schedule(&jobs::Job {
        signal: (run.status != Status::Running).then(|| format!("agent/wake-{}", run.id)),
        on_failure: Some("agent.step.fail".into()),
        ..jobs::Job::new(run.job_key(), "agent.step.drive", &json!({ "runId": run.id }))?
    })
}

/// Saves it as waiting or asking. The caller then offers the agent to the next run.
pub(crate) fn park(run: &mut Run, status: Status, keeps_agent: bool) -> Result<()> {
    run.line.iter_mut().for_each(|line| line.holds_agent = keeps_agent);
    run.set_status(status)?;
    run.save()?;
    schedule(run)
}

/// Lets a parked run go on, as soon as its agent is free.
pub(crate) fn wake(run: &mut Run) -> Result<()> {
    if run.holds_agent() || !line_of_agent(&run.agent_id)?.iter().any(Run::holds_agent) {
        return admit(run);
    }
    run.set_status(Status::Queued)?;
    run.save()
}

/// Gives an agent that is free to the first run that can use it.
pub(crate) fn offer(agent_id: &str) -> Result<()> {
    let line = line_of_agent(agent_id)?;
    if line.iter().any(Run::holds_agent) {
        return Ok(());
    }
    for mut run in line.into_iter().filter(|run| run.status == Status::Queued) {
        if first_in_conversation(&run.thread_id())?.is_some_and(|first| first.id == run.id) {
            return admit(&mut run);
        }
    }
    Ok(())
}

fn admit(run: &mut Run) -> Result<()> {
    run.line.iter_mut().for_each(|line| line.holds_agent = true);
    if run.thread.is_none() {
        run.thread = Some(Conversation::load(&run.thread_id())?.thread);
        run.write(run.event(1)?)?;
    }
    run.set_status(Status::Running)?;
    run.save()?;
    jobs::raise(&format!("wake-{}", run.id))
}

/// Stops a run, and all that it has led to.
pub(crate) fn stop(id: &str) -> Result<()> {
    let mut run = Run::load(id)?;
    if !run.has_ended() {
        jobs::cancel(&run.job_key())?;
        end(&mut run, End::Stopped)?;
    }
    all(RUNS.by("parent").equals(id))?.iter().try_for_each(|child| stop(&child.id))
}

/// Saves it as ended, and passes on what it held.
pub(crate) fn end(run: &mut Run, end: End) -> Result<()> {
    if run.has_ended() {
        return Ok(());
    }
    let (status, code, text) = match end {
        End::Done => (Status::Done, None, String::new()),
        End::Failed(Error { code, message }) => (Status::Failed, Some(code), clip(&message, RESULT_BYTES).into_owned()),
        End::Stopped => (Status::Stopped, None, String::new()),
    };
    if status != Status::Done {
        break_off(run, if status == Status::Failed { "the run failed" } else { "the run was stopped" })?;
        thoughts::record_end(run, status, &text);
    }
    (run.status, run.ended_at, run.line) = (status, Some(time::now()), None);
    run.record(Event { status: Some(status), code, ..Event::new(Kind::Status, text) })?;
    let helpers = std::mem::take(&mut run.helpers);
    run.save()?;
    ledger::summarize(&format!("The run {} ended as {}", run.id, spelling(status)));
    jobs::raise(&format!("run-{}", run.id))?;

    if let Some(id) = &run.conversation {
        if let Some(thread) = run.thread.clone() {
            let mut conversation = Conversation::load(id)?;
            conversation.thread = thread;
            conversation.save()?;
        }
        // Before the line moves, so that the work that was under way goes on first.
        tell_parent(run)?;
        offer(&run.agent_id)?;
        first_in_conversation(id)?.map(|next| offer(&next.agent_id)).transpose()?;
    } else {
        tell_parent(run)?;
    }
    helpers.iter().try_for_each(|helper| stop(&helper.run_id))
}

/// Leaves the history fit to go on from: providers refuse one in which a call has no result.
fn break_off(run: &mut Run, what: &str) -> Result<()> {
    if run.thread.is_none() {
        return Ok(());
    }
    for (index, number) in std::mem::take(&mut run.pending).into_iter().enumerate() {
        let was_begun = index == 0 && run.begun || run.helpers.iter().any(|helper| helper.call == number);
        let result = match was_begun {
            true => ToolResult::unknown(what),
            false => ToolResult::new(Outcome::Error, &format!("This call was not carried out: {what} first.")),
        };
        run.record(run.event(number)?.answered(result))?;
    }
    run.record(Event::new(Kind::Notice, format!("[The request above was left unfinished: {what}.]"))).map(drop)
}

fn tell_parent(run: &Run) -> Result<()> {
    let (Some(id), Origin::Delegate | Origin::Contact) = (&run.parent_id, run.origin) else { return Ok(()) };
    let mut parent = Run::load(id)?;
    if parent.status != Status::Waiting {
        return Ok(());
    }
    for helper in &parent.helpers {
        if !Run::load(&helper.run_id)?.has_ended() {
            return Ok(());
        }
    }
    wake(&mut parent)
}
