//! Starts a run, for a caller or for another run.

use crate::agent::Agent;
use crate::api::run::{Contact, StartRequest, Started, Status};
use crate::conversation::{self, Conversation, Thread};
use crate::event::{Event, Speaker};
use crate::limits::{self, check_count, check_text, quoted};
use crate::owner::Owner;
use crate::queue;
use crate::run::{BRIEFS, Brief, Line, Origin, RUNS, Run, Terms};
use witmoot_sdk::input::at_most_bytes;
use witmoot_sdk::{Error, Result, ledger, new_id, time};

pub(crate) struct Opening<'a> {
    pub(crate) agent_id: String,
    pub(crate) message: String,
    /// None for a sub-agent.
    pub(crate) conversation: Option<String>,
    pub(crate) terms: Terms,
    pub(crate) origin: Origin,
    pub(crate) parent: Option<&'a Run>,
}

pub(crate) fn requested(request: StartRequest) -> Result<Started> {
    let agent_id = Agent::load(&request.agent)?.profile.id;
    check_text("message", &request.message, limits::MESSAGE_BYTES)?;
    let conversation = request.conversation.unwrap_or_else(new_id);
    conversation::check_id(&conversation)?;
    if let Some(name) = request.workspace.as_ref().filter(|name| !limits::is_id(&name.replacen('/', "-", 1))) {
        return Err(Error::invalid_argument(format!("workspace is {}, but must be PLUGIN/NAME.", quoted(name))));
    }
    let parent = Run::calling()?;
    let inherited = |pick: fn(&Terms) -> bool| parent.as_ref().is_some_and(|parent| pick(&parent.terms));
    let terms = Terms {
        tools: request.tools != Some(false),
        read_only: request.read_only == Some(true) || inherited(|terms| terms.read_only),
        unattended: request.unattended == Some(true) || inherited(|terms| terms.unattended),
        shared: request.shared == Some(true),
        workspace: request.workspace,
        history: request.history,
        brief_id: keep_brief(request.instructions, request.contacts.unwrap_or_default())?,
        contact: None,
    };
    let run_id = open(Opening {
        agent_id,
        message: request.message,
        conversation: Some(conversation.clone()),
        terms,
        origin: if parent.is_some() { Origin::Script } else { Origin::Caller },
        parent: parent.as_ref(),
    })?;
    Ok(Started { run_id, conversation })
}

fn keep_brief(instructions: Option<String>, contacts: Vec<Contact>) -> Result<Option<String>> {
    if instructions.is_none() && contacts.is_empty() {
        return Ok(None);
    }
    check_count("contacts", contacts.len(), limits::LIST_ITEMS)?;
    for text in contacts.iter().flat_map(|contact| &contact.instructions).chain(&instructions) {
        at_most_bytes("instructions", text, limits::PROMPT_BYTES)?;
    }
    for (index, contact) in contacts.iter().enumerate() {
        check_text("A contact's name", &contact.name, limits::DESCRIPTION_BYTES)?;
        at_most_bytes("A contact's description", &contact.description, limits::DESCRIPTION_BYTES)?;
        check_text("A contact's agent", &contact.agent, limits::DESCRIPTION_BYTES)?;
        conversation::check_id(&contact.conversation)?;
        if contacts[..index].iter().any(|other| is_named(other, &contact.name)) {
            return Err(Error::invalid_argument(format!("Two contacts are named {}.", quoted(&contact.name))));
        }
    }
    // By id, which redaction may keep. One that is gone is an error only for the run that contacts it.
    let by_id = |contact: Contact| {
        let agent = Agent::find(&contact.agent)?.map(|agent| agent.profile.id).unwrap_or_default();
        Ok(Contact { agent, ..contact })
    };
    let (id, contacts) = (new_id(), contacts.into_iter().map(by_id).collect::<Result<_>>()?);
    BRIEFS.put(&id, &Brief { instructions, contacts })?;
    Ok(Some(id))
}

pub(crate) fn is_named(contact: &Contact, name: &str) -> bool {
    contact.name.trim().to_lowercase() == name.trim().to_lowercase()
}

/// Fails if `parent` may not start so many more runs.
pub(crate) fn check_chain(parent: &Run, count: usize) -> Result<()> {
    let (depth, descendants) = (limits::DEPTH, limits::DESCENDANTS);
    let excess = if parent.depth >= depth {
        format!("Runs may start one another at most {depth} deep")
    } else if RUNS.by("root").equals(parent.root_id()).count()? + count as u64 > descendants {
        format!("One message may lead to at most {descendants} other runs")
    } else {
        return Ok(());
    };
    Err(Error::new("limit", format!("{excess}. Do the work yourself, or reply with what you have.")))
}

/// Returns the run's id. It refuses before it writes.
pub(crate) fn open(Opening { agent_id, message, conversation, terms, origin, parent }: Opening) -> Result<String> {
    parent.map(|parent| check_chain(parent, 1)).transpose()?;
    let mut run = Run {
        id: new_id(),
        agent_id,
        owner: Owner::caller(),
        status: Status::Queued,
        origin,
        parent_id: parent.map(|parent| parent.id.clone()),
        root_id: parent.map(|parent| parent.root_id().to_owned()),
        depth: parent.map_or(0, |parent| parent.depth + 1),
        conversation,
        terms,
        line: None,
        thread: None,
        events: 0,
        pending: Vec::new(),
        begun: false,
        helpers: Vec::new(),
        awaited: Vec::new(),
        reply: Vec::new(),
        truncated: false,
        question: None,
        recall: None,
        turns: 0,
        nudges: 0,
        prompt_tokens: 0,
        completion_tokens: 0,
        session_id: None,
        created_micros: time::now_micros(),
        ended_at: None,
        added: Vec::new(),
    };
    match run.conversation.clone() {
        Some(id) => get_in_line(&mut run, id)?,
        None => run.thread = Some(Thread::default()),
    }
    run.record(Event::message(Speaker::User, message))?;
    run.set_status(if run.thread.is_some() { Status::Running } else { Status::Queued })?;
    run.save()?;
    queue::schedule(&run)?;
    ledger::summarize(&format!("Started the run {}", run.id));
    Ok(run.id)
}

/// Gives it the agent and the thread at once if both are free.
fn get_in_line(run: &mut Run, id: String) -> Result<()> {
    let ahead = queue::line_of_agent(&run.agent_id)?;
    if ahead.len() >= limits::LINE {
        let message = format!("The agent has {} runs that have not ended. Wait for some, or stop them.", ahead.len());
        return Err(Error::new("busy", message));
    }
    let is_free = !ahead.iter().any(Run::holds_agent) && queue::first_in_conversation(&id)?.is_none();
    // Another host's clock may be ahead of this one's.
    let last = ahead.last().and_then(|last| last.line.as_ref());
    let since = last.map_or(0, |line| line.since + 1).max(run.created_micros);
    let conversation = Conversation::join(&id, run)?;
    let (agent_id, place) = (run.agent_id.clone(), conversation.runs);
    run.line = Some(Line { agent_id, since, holds_agent: is_free, conversation: id, place });
    run.thread = is_free.then_some(conversation.thread);
    Ok(())
}
