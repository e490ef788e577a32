//! Records a step together with all that follows from it without waiting, in one transaction.

use crate::agent::Agent;
use crate::api::run::Status;
use crate::conversation::Thread;
use crate::event::{self, Event, Kind, Speaker, ToolResult};
use crate::limits::NUDGES;
use crate::queue::{self, End};
use crate::run::Run;
use crate::tool::{self, Tool};
use crate::{handoff, skill, thoughts};
use serde::{Deserialize, Serialize};
use witmoot_sdk::text::is_blank;
use witmoot_sdk::{Error, Result, ledger};

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    pub(crate) run_id: String,
    /// How many events the job knew of. If there are more, the run was stopped or has moved on without it.
    pub(crate) events: u32,
    /// Leaves what comes next to a new job.
    pub(crate) hands_over: bool,
    /// What the model was given from memory, until that has been recorded.
    pub(crate) recall: Option<String>,
    pub(crate) news: News,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum News {
    /// A job has found calls pending.
    Resumed,
    Replied(Reply),
    Returned(ToolResult),
    Compacted {
        summary: String,
        from: u32,
        tokens: Tokens,
    },
    Failed {
        code: String,
        message: String,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    pub(crate) text: String,
    pub(crate) reasoning: String,
    pub(crate) calls: Vec<Event>,
    /// The model reached its limit of tokens.
    pub(crate) is_cut: bool,
    pub(crate) tokens: Tokens,
}

/// Of the prompt, and of the completion.
pub(crate) type Tokens = (u32, u32);

/// For the job to go on with.
#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) run: Run,
    pub(crate) messages: Vec<Event>,
    /// The call to make. With none, it is the model's turn.
    pub(crate) call: Option<Event>,
}

/// None if the job has no more to do.
pub(crate) fn commit(step: Step) -> Result<Option<Progress>> {
    let mut run = Run::load(&step.run_id)?;
    if run.has_ended() || run.events != step.events {
        return Ok(None);
    } else if run.status != Status::Running {
        return queue::schedule(&run).map(|()| None);
    }
    ledger::set_persona(&run.agent_id);
    if let Some(text) = step.recall {
        run.recall = Some(run.record(Event::new(Kind::Recall, text))?);
    }
    if let Some(end) = take(&mut run, step.news)? {
        return queue::end(&mut run, end).map(|()| None);
    }
    let call = next_call(&mut run)?;
    if run.status != Status::Running {
        return Ok(None);
    }
    run.begun = call.is_some() && !step.hands_over;
    run.save()?;
    if step.hands_over {
        return queue::schedule(&run).map(|()| None);
    }
    Ok(Some(Progress { messages: std::mem::take(&mut run.added), run, call }))
}

fn take(run: &mut Run, news: News) -> Result<Option<End>> {
    match news {
        News::Resumed if run.begun => {
            let call = run.event(run.pending[0])?;
            // A search changes nothing, so it can be made again.
            if call.tool() != Tool::Search.name() {
                settle(run, call, ToolResult::unknown("the host stopped"))?;
            }
        }
        News::Resumed => handoff::collect(run)?,
        News::Replied(reply) => return take_reply(run, reply),
        News::Returned(result) => settle(run, run.event(run.pending[0])?, result)?,
        News::Compacted { summary, from, tokens } => {
            count(run, tokens);
            let number = run.record(Event::new(Kind::Summary, summary))?;
            let summary = Some(event::key(&run.id, number));
            run.thread = run.thread.take().map(|thread| Thread { from, summary, ..thread });
            ledger::summarize(&format!("Compacted the history of the run {}", run.id));
        }
        News::Failed { code, message } => return Ok(Some(End::Failed(Error { code, message }))),
    }
    Ok(None)
}

fn take_reply(run: &mut Run, Reply { text, reasoning, calls, is_cut, tokens }: Reply) -> Result<Option<End>> {
    run.turns += 1;
    count(run, tokens);
    ledger::summarize(&format!("Turn {} of the run {}", run.turns, run.id));
    let has_text = !is_blank(&text);
    let needs_nudge = calls.is_empty() && (is_cut || !has_text);
    run.nudges = if needs_nudge { run.nudges + 1 } else { 0 };
    let is_last = calls.is_empty() && (!needs_nudge || run.nudges > NUDGES);
    let is_done = is_last && (has_text || !run.reply.is_empty());
    thoughts::record_turn(run, &text, &calls, is_done);

    if !is_blank(&reasoning) {
        run.record(Event::new(Kind::Reasoning, reasoning))?;
    }
    if has_text {
        let number = run.record(Event::message(Speaker::Assistant, text))?;
        run.reply.push(number);
    }
    if is_done {
        run.truncated = needs_nudge;
        return Ok(Some(End::Done));
    } else if is_last {
        let advice =
            if is_cut { "It reached its limit of tokens first; raise maxTokens." } else { "Try another model." };
        let message = format!("The model gave {} replies in a row with nothing in them. {advice}", run.nudges);
        return Ok(Some(End::Failed(Error::new("empty-reply", message))));
    } else if needs_nudge {
        return run.record(Event::new(Kind::Notice, if is_cut { GO_ON } else { SAY_SOMETHING })).map(|_| None);
    }
    run.reply.clear();
    run.pending = calls.into_iter().map(|call| run.record(call)).collect::<Result<_>>()?;
    Ok(None)
}

const GO_ON: &str = "[Your reply was cut off at the length limit, and any tool call in it was dropped. Continue from \
                     exactly where it stopped, or make the call again in smaller parts.]";
const SAY_SOMETHING: &str = "[Your reply was empty. Give your answer, or call a tool.]";

fn count(run: &mut Run, (prompt, completion): Tokens) {
    run.prompt_tokens += u64::from(prompt);
    run.completion_tokens += u64::from(completion);
}

/// Gives a pending call its result.
pub(crate) fn settle(run: &mut Run, call: Event, result: ToolResult) -> Result<()> {
    run.pending.retain(|number| *number != call.number);
    run.begun = false;
    run.awaited.clear();
    ledger::summarize(&format!("A tool's result in the run {}", run.id));
    run.record(call.answered(result)).map(drop)
}

/// Makes the calls that only touch records, up to one that parks the run or that the job must make.
fn next_call(run: &mut Run) -> Result<Option<Event>> {
    while let (Status::Running, Some(number)) = (run.status, run.pending.first()) {
        let call = run.event(*number)?;
        let Some(tool) = Tool::named(call.tool()).filter(|tool| !matches!(tool, Tool::Search | Tool::Execute)) else {
            return Ok(Some(call));
        };
        let (agent, brief) = (Agent::load(&run.agent_id)?, run.brief()?);
        let result = match tool {
            _ if !tool.is_offered(&agent, run, &brief) => return Ok(Some(call)),
            Tool::Delegate => handoff::delegate(run)?,
            Tool::Contact => handoff::contact(run, &brief, &call)?,
            Tool::Ask => handoff::ask(run, &call)?,
            _ => Some(tool::arguments(&call).and_then(|wanted| skill::use_skill(&agent, wanted)).into()),
        };
        result.map(|result| settle(run, call, result)).transpose()?;
    }
    Ok(None)
}
