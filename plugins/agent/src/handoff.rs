//! The tools that hand work to someone else: `delegate`, `contact` and `ask`. Each parks the run, or
//! returns why it cannot.

use crate::agent::AGENTS;
use crate::api::run::{Report, Status};
use crate::commit::settle;
use crate::event::{Event, Kind, Outcome, ToolResult};
use crate::limits::{self, check_count, check_text, clip, quoted};
use crate::run::{Brief, Helper, Origin, Run, Terms};
use crate::start::{self, Opening};
use crate::tool::{self, Tool};
use crate::{deadlock, queue};
use serde::Deserialize;
use witmoot_sdk::text::spelling;
use witmoot_sdk::{Error, Result, ledger};

#[derive(Deserialize)]
struct Delegation {
    task: Option<String>,
    tasks: Option<Vec<String>>,
    context: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    #[serde(alias = "target")]
    name: String,
    message: String,
}

#[derive(Deserialize)]
struct Question {
    question: String,
    options: Option<Vec<String>>,
}

/// The model is told of its own mistakes. A fault of the store ends the step instead.
fn refusal(error: Error) -> Result<Option<ToolResult>> {
    match &*error.code {
        "invalid-argument" | "not-found" | "denied" | "limit" | "busy" | "cycle" | "deadlock" => {
            Ok(Some(Err(error).into()))
        }
        _ => Err(error),
    }
}

/// Starts the first pending call's sub-agents, and with them those of the `delegate` calls right after it.
pub(crate) fn delegate(run: &mut Run) -> Result<Option<ToolResult>> {
    for number in run.pending.clone() {
        let call = run.event(number)?;
        if call.tool() != Tool::Delegate.name() {
            break;
        }
        let tasks = match tasks(run, &call) {
            Ok(tasks) => tasks,
            Err(error) if run.helpers.is_empty() => return refusal(error),
            // Its turn comes when these have ended.
            Err(_) => break,
        };
        for message in tasks {
            let run_id = start::open(Opening {
                agent_id: run.agent_id.clone(),
                message,
                conversation: None,
                terms: Terms { history: None, ..run.terms.clone() },
                origin: Origin::Delegate,
                parent: Some(run),
            })?;
            add_helper(run, Kind::SubAgent, &call, run_id)?;
        }
    }
    queue::park(run, Status::Waiting, true).map(|()| None)
}

fn tasks(run: &Run, call: &Event) -> Result<Vec<String>> {
    let Delegation { task, tasks, context } = tool::arguments(call).map_err(|error| {
        let expected =
            r#"`task` and `context` are strings, and `tasks` is a list of strings: {"tasks": ["one", "two"]}."#;
        Error::invalid_argument(format!("{} {expected}", error.message))
    })?;
    let tasks: Vec<_> = task.into_iter().filter(|task| !task.is_empty()).chain(tasks.into_iter().flatten()).collect();
    if tasks.is_empty() {
        return Err(Error::invalid_argument("Give a task, or a list of tasks."));
    }
    check_count("tasks", run.helpers.len() + tasks.len(), limits::HELPERS)?;
    tasks.iter().try_for_each(|task| check_text("task", task, limits::MESSAGE_BYTES))?;
    start::check_chain(run, tasks.len())?;
    let context =
        context.filter(|text| !text.is_empty()).map(|text| format!("\n\nContext:\n{text}")).unwrap_or_default();
    Ok(tasks.into_iter().map(|task| task + &context).collect())
}

fn add_helper(run: &mut Run, kind: Kind, call: &Event, run_id: String) -> Result<()> {
    run.record(Event { call_id: call.call_id.clone(), helper_id: Some(run_id.clone()), ..Event::new(kind, "") })?;
    run.helpers.push(Helper { call: call.number, run_id });
    Ok(())
}

pub(crate) fn contact(run: &mut Run, brief: &Brief, call: &Event) -> Result<Option<ToolResult>> {
    // The run still holds its agent here, so a contact with the same one is queued, and let in below.
    match open_contact(run, brief, call) {
        Ok(run_id) => add_helper(run, Kind::Contact, call, run_id)?,
        Err(error) => return refusal(error),
    }
    queue::park(run, Status::Waiting, false)?;
    queue::offer(&run.agent_id).map(|()| None)
}

fn open_contact(run: &Run, brief: &Brief, call: &Event) -> Result<String> {
    let Message { name, message } = tool::arguments(call)?;
    check_text("message", &message, limits::MESSAGE_BYTES)?;
    let Some((index, target)) = brief.contacts_of(run).find(|(_, contact)| start::is_named(contact, &name)) else {
        let names: Vec<_> = brief.contacts_of(run).map(|(_, contact)| contact.name.as_str()).collect();
        return Err(Error::not_found(format!(
            "You have no contact {}. You have: {}.",
            quoted(&name),
            names.join(", ")
        )));
    };
    if target.agent.is_empty() || !AGENTS.contains(&target.agent)? {
        return Err(Error::not_found(format!("The agent behind {} no longer exists. Go on without it.", target.name)));
    }
    let line = queue::line_of_conversation(&target.conversation)?;
    if leads_here(&line, run)? {
        let message = format!("{} is waiting for you, so that would be a cycle. Say it in your reply.", target.name);
        return Err(Error::new("cycle", message));
    } else if deadlock::any_waits_for(line, run, false)? {
        let message =
            format!("{} cannot answer before you finish, so that would deadlock. Go on without it.", target.name);
        return Err(Error::new("deadlock", message));
    }
    let own = brief.contacts.iter().find(|contact| Some(&contact.conversation) == run.conversation.as_ref());
    let sender = match own {
        Some(own) => own.name.clone(),
        None => AGENTS.get(&run.agent_id)?.map(|agent| agent.profile.name).unwrap_or_default(),
    };
    start::open(Opening {
        agent_id: target.agent.clone(),
        message: format!("[From {sender}, who is waiting for your reply]\n{message}"),
        conversation: Some(target.conversation.clone()),
        terms: Terms { contact: Some(index), history: None, ..run.terms.clone() },
        origin: Origin::Contact,
        parent: Some(run),
    })
}

/// Whether one of `runs` began the chain of contacts that ends in `run`.
fn leads_here(runs: &[Run], run: &Run) -> Result<bool> {
    let (Some(id), Origin::Contact) = (&run.parent_id, run.origin) else { return Ok(false) };
    Ok(runs.iter().any(|other| other.id == *id) || leads_here(runs, &Run::load(id)?)?)
}

/// Turns what the sub-agents or the contact came to into the results of their calls.
pub(crate) fn collect(run: &mut Run) -> Result<()> {
    for helpers in std::mem::take(&mut run.helpers).chunk_by(|a, b| a.call == b.call) {
        let (mut parts, mut outcome) = (Vec::new(), Outcome::Ok);
        for (index, helper) in helpers.iter().enumerate() {
            let Report { reply, error, .. } = Run::load(&helper.run_id)?.report()?;
            if reply.is_none() {
                outcome = Outcome::Error;
            }
            let text = reply.unwrap_or_else(|| match error {
                Some(fault) => format!("Error ({}): It failed, and gave no answer. {}", fault.code, fault.message),
                None => "Error (stopped): It was stopped, and gave no answer.".into(),
            });
            let heading = if helpers.len() > 1 { format!("## Task {}\n", index + 1) } else { String::new() };
            parts.push(heading + &clip(&text, limits::RESULT_BYTES / helpers.len()));
        }
        settle(run, run.event(helpers[0].call)?, ToolResult { outcome, text: parts.join("\n\n") })?;
    }
    Ok(())
}

pub(crate) fn ask(run: &mut Run, call: &Event) -> Result<Option<ToolResult>> {
    let checked = tool::arguments(call).and_then(|asked: Question| {
        check_text("question", &asked.question, limits::RESULT_BYTES)?;
        check_count("options", asked.options.as_ref().map_or(0, Vec::len), limits::LIST_ITEMS).map(|()| asked)
    });
    let Question { question, options } = match checked {
        Ok(asked) => asked,
        Err(error) => return refusal(error),
    };
    let event = Event { options: options.unwrap_or_default(), ..Event::new(Kind::Question, question) };
    run.question = Some(run.record(event)?);
    queue::park(run, Status::Asking, false)?;
    queue::offer(&run.agent_id).map(|()| None)
}

pub(crate) fn answer(run: &Run, text: String) -> Result<()> {
    check_text("answer", &text, limits::MESSAGE_BYTES)?;
    let Some(question) = run.question()? else {
        let status = spelling(run.status);
        return Err(Error::conflict(format!("The run has no question to answer: its status is {status}.")));
    };
    let mut asker = Run::load_own(&question.run_id)?;
    ledger::summarize(&format!("Answered the question of the run {}", asker.id));
    let call = asker.event(asker.pending[0])?;
    asker.question = None;
    settle(&mut asker, call, ToolResult { outcome: Outcome::Ok, text })?;
    queue::wake(&mut asker)
}
