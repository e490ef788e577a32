//! A run: where an agent's work on one message stands.

use crate::api::run::{Contact, Fault, Question, Report, Status};
use crate::conversation::Thread;
use crate::event::{self, Event, Kind};
use crate::limits::is_id;
use crate::owner::Owner;
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Result, input, jobs, time};

pub(crate) const RUNS: Collection<Run> = Collection::new("runs");
pub(crate) const BRIEFS: Collection<Brief> = Collection::new("briefs");
const JOB_PREFIX: &str = "drive-";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Run {
    pub(crate) id: String,
    pub(crate) agent_id: String,
    pub(crate) owner: Owner,
    pub(crate) status: Status,
    pub(crate) origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) parent_id: Option<String>,
    /// The first run of the chain that led here, unless this is it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) root_id: Option<String>,
    pub(crate) depth: u32,
    /// A sub-agent has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) conversation: Option<String>,
    pub(crate) terms: Terms,
    /// Until it ends. A sub-agent works in its parent's turn, and has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<Line>,
    /// From when its turn in the conversation comes. It is handed back at the end.
    pub(crate) thread: Option<Thread>,
    /// How many events it has.
    pub(crate) events: u32,
    /// The events of the tool calls that have no result yet, in order.
    pub(crate) pending: Vec<u32>,
    /// The first of them has been handed to the job, and may have had its effect.
    pub(crate) begun: bool,
    /// The runs that the first pending calls are waiting for.
    pub(crate) helpers: Vec<Helper>,
    /// The runs that its script is waiting for.
    pub(crate) awaited: Vec<String>,
    /// The events that make up its reply.
    pub(crate) reply: Vec<u32>,
    pub(crate) truncated: bool,
    pub(crate) question: Option<u32>,
    pub(crate) recall: Option<u32>,
    pub(crate) turns: u32,
    /// Empty or cut replies in a row.
    pub(crate) nudges: u32,
    pub(crate) prompt_tokens: u64,
    pub(crate) completion_tokens: u64,
    pub(crate) session_id: Option<String>,
    pub(crate) created_micros: u64,
    pub(crate) ended_at: Option<String>,
    /// The messages that this instance has added to it.
    #[serde(skip)]
    pub(crate) added: Vec<Event>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    Caller,
    /// Another run's script or flat tool.
    Script,
    Delegate,
    Contact,
}

/// What sub-agents and contacts inherit.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Terms {
    pub(crate) tools: bool,
    pub(crate) read_only: bool,
    pub(crate) unattended: bool,
    pub(crate) shared: bool,
    pub(crate) workspace: Option<String>,
    pub(crate) history: Option<u32>,
    pub(crate) brief_id: Option<String>,
    /// Which of the brief's contacts it is.
    pub(crate) contact: Option<usize>,
}

/// A run's free text, apart from it since a run is written again at each step.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Brief {
    pub(crate) instructions: Option<String>,
    pub(crate) contacts: Vec<Contact>,
}

/// Its places in the queues for its agent and for its conversation.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Line {
    pub(crate) agent_id: String,
    pub(crate) since: u64,
    pub(crate) holds_agent: bool,
    pub(crate) conversation: String,
    pub(crate) place: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Helper {
    /// The event of the tool call.
    pub(crate) call: u32,
    pub(crate) run_id: String,
}

impl Run {
    pub(crate) fn load(id: &str) -> Result<Self> {
        let found = if is_id(id) { RUNS.get(id)? } else { None };
        found.ok_or_else(|| input::missing("run", id, "agent.run.list"))
    }

    pub(crate) fn load_visible(id: &str) -> Result<Self> {
        let run = Self::load(id)?;
        if run.is_private() {
            run.owner.check("The run")?;
        }
        Ok(run)
    }

    /// For a caller who is to answer or stop it.
    pub(crate) fn load_own(id: &str) -> Result<Self> {
        let run = Self::load(id)?;
        if !run.terms.shared {
            run.owner.check("The run")?;
        }
        Ok(run)
    }

    pub(crate) fn of_job(key: &str) -> Result<Option<Self>> {
        key.strip_prefix(JOB_PREFIX).map_or(Ok(None), |id| RUNS.get(id))
    }

    /// The run whose tool is making this call.
    pub(crate) fn calling() -> Result<Option<Self>> {
        jobs::current().map_or(Ok(None), |job| Self::of_job(&job.key))
    }

    pub(crate) fn job_key(&self) -> String {
        format!("{JOB_PREFIX}{}", self.id)
    }

    pub(crate) fn save(&self) -> Result<()> {
        RUNS.put(&self.id, self)
    }

    pub(crate) fn is_private(&self) -> bool {
        self.owner.keeps_private(self.terms.shared)
    }

    pub(crate) fn is_visible(&self) -> bool {
        !self.is_private() || self.owner.admits_caller()
    }

    pub(crate) fn has_ended(&self) -> bool {
        matches!(self.status, Status::Done | Status::Failed | Status::Stopped)
    }

    pub(crate) fn holds_agent(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.holds_agent)
    }

    pub(crate) fn root_id(&self) -> &str {
        self.root_id.as_ref().unwrap_or(&self.id)
    }

    /// What its messages are filed under. No conversation's id has a slash.
    pub(crate) fn thread_id(&self) -> String {
        self.conversation.clone().unwrap_or_else(|| format!("run/{}", self.id))
    }

    pub(crate) fn brief(&self) -> Result<Brief> {
        Ok(self.terms.brief_id.as_deref().map(|id| BRIEFS.get(id)).transpose()?.flatten().unwrap_or_default())
    }

    pub(crate) fn event(&self, number: u32) -> Result<Event> {
        event::load(&event::key(&self.id, number))
    }

    /// Returns the event's number. The run has yet to be saved.
    pub(crate) fn record(&mut self, event: Event) -> Result<u32> {
        self.events += 1;
        self.write(Event { run_id: self.id.clone(), number: self.events, at: time::now(), ..event })?;
        Ok(self.events)
    }

    /// What the model is to see goes at the end of the thread, if the run has it.
    pub(crate) fn write(&mut self, mut event: Event) -> Result<()> {
        let thread_id = self.thread_id();
        if let Some(thread) = self.thread.as_mut().filter(|_| event.kind.is_for_the_model()) {
            (event.conversation, event.position) = (Some(thread_id), Some(thread.length));
            thread.length += 1;
        }
        event.save()?;
        self.added.extend(event.position.map(|_| event));
        Ok(())
    }

    pub(crate) fn set_status(&mut self, status: Status) -> Result<()> {
        self.status = status;
        self.record(Event { status: Some(status), ..Event::new(Kind::Status, "") }).map(drop)
    }

    pub(crate) fn question(&self) -> Result<Option<Question>> {
        match (self.status, self.question, &self.helpers[..]) {
            (Status::Asking, Some(number), _) => {
                let Event { text, options, .. } = self.event(number)?;
                Ok(Some(Question { run_id: self.id.clone(), text, options }))
            }
            (Status::Waiting, _, [contact]) => Self::load(&contact.run_id)?.question(),
            _ => Ok(None),
        }
    }

    pub(crate) fn report(&self) -> Result<Report> {
        let reply = || self.reply.iter().map(|number| Ok(self.event(*number)?.text)).collect::<Result<String>>();
        let fault = || self.event(self.events).map(|it| Fault { code: it.code.unwrap_or_default(), message: it.text });
        Ok(Report {
            run_id: self.id.clone(),
            agent_id: self.agent_id.clone(),
            conversation: self.conversation.clone(),
            status: self.status,
            reply: (self.status == Status::Done).then(reply).transpose()?,
            truncated: self.truncated,
            error: (self.status == Status::Failed).then(fault).transpose()?,
            question: self.question()?,
            parent_id: self.parent_id.clone(),
            session_id: self.session_id.clone(),
            turns: self.turns,
            prompt_tokens: self.prompt_tokens,
            completion_tokens: self.completion_tokens,
            started_by: self.owner.identity.clone(),
            created_at: time::iso(self.created_micros),
            ended_at: self.ended_at.clone(),
        })
    }
}

impl Brief {
    pub(crate) fn instructions_of(&self, run: &Run) -> Option<&str> {
        match run.terms.contact {
            Some(index) => self.contacts.get(index)?.instructions.as_deref(),
            None => self.instructions.as_deref(),
        }
    }

    /// Each with its index.
    pub(crate) fn contacts_of<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = (usize, &'a Contact)> {
        let is_another = |contact: &Contact| run.conversation.as_ref().is_some_and(|own| *own != contact.conversation);
        self.contacts.iter().enumerate().filter(move |(_, contact)| is_another(contact))
    }
}
