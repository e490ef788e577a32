//! A run's job: the ReAct loop. It does what may wait, and has `commit` record each outcome.

use crate::agent::Agent;
use crate::api::run::Status;
use crate::commit::{News, Progress, Reply, Step};
use crate::event::{Event, Kind};
use crate::history::History;
use crate::limits::{self, clip};
use crate::run::Run;
use crate::toolbox::Toolbox;
use crate::{compaction, prompt, tool};
use std::time::{Duration, Instant};
use witmoot_sdk::chat::{self, Ending};
use witmoot_sdk::serde_json::json;
use witmoot_sdk::{Error, Result, catalog};

/// Quick steps share a job, and with it the history that it has read. After this long the next step
/// gets a new one, which has its own time limit and reads the agent and the caller's rights afresh.
const JOB_SHARE: Duration = Duration::from_secs(1);

struct Driver {
    run: Run,
    agent: Agent,
    toolbox: Toolbox,
    instructions: Option<String>,
    /// Read when the model first needs it.
    history: Option<History>,
    /// What was recalled for the first turn, until it is recorded.
    recall: Option<String>,
}

pub(crate) fn drive(run_id: &str) -> Result<()> {
    let (began, run) = (Instant::now(), Run::load(run_id)?);
    if run.has_ended() {
        return Ok(());
    }
    let (agent, brief) = (Agent::load(&run.agent_id)?, run.brief()?);
    let (toolbox, instructions) = (Toolbox::new(&agent, &run, &brief)?, brief.instructions_of(&run).map(str::to_owned));
    let mut driver = Driver { run, agent, toolbox, instructions, history: None, recall: None };
    let mut call = None;
    loop {
        let news = driver.step(call).unwrap_or_else(|Error { code, message }| News::Failed { code, message });
        let step = Step {
            run_id: run_id.to_owned(),
            events: driver.run.events,
            hands_over: began.elapsed() > JOB_SHARE && !matches!(news, News::Resumed),
            recall: driver.recall.take(),
            news,
        };
        let Some(progress) = catalog::call::<Option<Progress>>("agent.step.commit", &json!({ "step": step }))? else {
            return Ok(());
        };
        if let Some(history) = &mut driver.history {
            progress.messages.into_iter().for_each(|event| history.push(event));
        }
        (driver.run, call) = (progress.run, progress.call);
    }
}

impl Driver {
    fn step(&mut self, call: Option<Event>) -> Result<News> {
        match call {
            Some(call) => self.toolbox.call(&call).map(News::Returned),
            None if self.run.status != Status::Running || !self.run.pending.is_empty() => Ok(News::Resumed),
            None => self.turn(),
        }
    }

    fn turn(&mut self) -> Result<News> {
        let most_turns = self.agent.profile.max_turns;
        if self.run.turns >= most_turns {
            let advice = "Send another message to let it go on, or raise its maxTurns.";
            return Err(Error::new("limit", format!("The agent had not finished after {most_turns} turns. {advice}")));
        }
        // A compaction leaves it out, so that it is read again.
        let mut history = match self.history.take() {
            Some(history) => history,
            None => self.system_prompt().and_then(|system| History::load(&self.run, system))?,
        };
        let room = self.agent.profile.context_tokens as usize;
        if history.tokens() > room
            && let Some(compacted) = compaction::compact(&self.agent, &self.run, &history, room)?
        {
            return Ok(compacted);
        }

        let request = chat::Request {
            tools: std::mem::take(&mut self.toolbox.offered),
            feed: Some(self.run.id.clone()),
            ..request(&self.agent, &self.run, std::mem::take(&mut history.messages))
        };
        let answered = complete(&request);
        (self.toolbox.offered, history.messages) = (request.tools, request.messages);
        match answered {
            Ok(reply) => {
                self.history = Some(history);
                checked(reply).map(News::Replied)
            }
            Err(error) if error.code == "context-length" => {
                compaction::compact(&self.agent, &self.run, &history, history.tokens())?.ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    fn system_prompt(&mut self) -> Result<String> {
        let recalled = match self.run.recall {
            Some(number) => Some(self.run.event(number)?.text),
            None if self.run.turns == 0 => {
                self.recall = prompt::recall(&self.agent, &self.run)?;
                self.recall.clone()
            }
            None => None,
        };
        prompt::system(&self.agent, &self.run, self.instructions.as_deref(), recalled)
    }
}

/// With no tools, and no viewers.
pub(crate) fn request(agent: &Agent, run: &Run, messages: Vec<chat::Message>) -> chat::Request {
    chat::Request {
        model: agent.profile.model.clone(),
        messages,
        tools: Vec::new(),
        temperature: agent.profile.temperature.map(|temperature| temperature as f32),
        max_tokens: agent.profile.max_tokens,
        feed: None,
        budget: Some(run.root_id().to_owned()),
    }
}

/// Some servers leave a model's reasoning at the start of its content.
pub(crate) fn complete(request: &chat::Request) -> Result<chat::Reply> {
    let mut reply = chat::complete(request)?;
    let opened = reply.content.trim_start().strip_prefix("<think>");
    if let Some((thought, said)) = opened.and_then(|rest| rest.split_once("</think>")) {
        reply.reasoning.push_str(thought.trim());
        reply.content = said.trim_start().to_owned();
    }
    Ok(reply)
}

fn checked(reply: chat::Reply) -> Result<Reply> {
    if reply.ending == Ending::Filtered {
        return Err(Error::new("filtered", "The provider's content filter withheld the reply. Reword the message."));
    }
    let mut made = reply.tool_calls;
    made.truncate(limits::CALLS_IN_A_REPLY);
    // Arguments that were cut may still be JSON, and mean something else.
    let is_cut = reply.ending == Ending::Length
        || made.iter().map(|call| call.arguments.len()).sum::<usize>() > limits::MESSAGE_BYTES;
    let mut calls: Vec<Event> = Vec::new();
    for chat::ToolCall { id, name, arguments } in made.into_iter().filter(|_| !is_cut) {
        let is_usable = limits::is_id(&id) && calls.iter().all(|call| call.call_id.as_ref() != Some(&id));
        let id = if is_usable { id } else { witmoot_sdk::new_id() };
        calls.push(Event {
            call_id: Some(id),
            tool: Some(tool::plain_name(&name)),
            ..Event::new(Kind::ToolCall, arguments)
        });
    }
    Ok(Reply {
        text: clip(&reply.content, limits::MESSAGE_BYTES).into_owned(),
        reasoning: clip(&reply.reasoning, limits::RESULT_BYTES).into_owned(),
        calls,
        is_cut,
        tokens: (reply.prompt_tokens, reply.completion_tokens),
    })
}
