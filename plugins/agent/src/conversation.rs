//! A conversation: the history that runs add to, one run at a time.

use crate::Plugin;
use crate::agent::Agent;
use crate::api::conversation::{
    ConversationFilter, ConversationPage, Guest, Message, MessagePage, ReadRequest, Summary,
};
use crate::event::{self, Event, Kind};
use crate::limits::{ID_BYTES, is_id, quoted};
use crate::owner::Owner;
use crate::run::Run;
use serde::{Deserialize, Serialize};
use witmoot_sdk::text::{excerpt, spelling};
use witmoot_sdk::{Collection, Error, Result, input, paging, time};

const CONVERSATIONS: Collection<Conversation> = Collection::new("conversations");
const TITLE_CHARS: usize = 80;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Conversation {
    id: String,
    agent_id: String,
    owner: Owner,
    shared: bool,
    pub(crate) runs: u32,
    first_run_id: String,
    last_run_id: String,
    /// As the last run to end left it.
    pub(crate) thread: Thread,
    created_at: String,
    updated_micros: u64,
}

/// How far a history goes, and how much of it the model still sees.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Thread {
    pub(crate) length: u32,
    /// The first position that has not been compacted.
    pub(crate) from: u32,
    /// The key of the event that stands for all before that.
    pub(crate) summary: Option<String>,
}

impl Conversation {
    pub(crate) fn load(id: &str) -> Result<Self> {
        check_id(id)?;
        CONVERSATIONS.get(id)?.ok_or_else(|| input::missing("conversation", id, "agent.conversation.list"))
    }

    /// Counts a new run in, and makes the run as open as the conversation is.
    pub(crate) fn join(id: &str, run: &mut Run) -> Result<Self> {
        let mut conversation = CONVERSATIONS.get(id)?.unwrap_or_else(|| Self {
            id: id.to_owned(),
            agent_id: String::new(),
            owner: run.owner.clone(),
            shared: run.terms.shared,
            runs: 0,
            first_run_id: run.id.clone(),
            last_run_id: String::new(),
            thread: Thread::default(),
            created_at: time::now(),
            updated_micros: 0,
        });
        if !conversation.shared {
            conversation.owner.check("The conversation")?;
        }
        run.terms.shared = conversation.shared;
        conversation.runs += 1;
        (conversation.agent_id, conversation.last_run_id) = (run.agent_id.clone(), run.id.clone());
        conversation.save()?;
        Ok(conversation)
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        self.updated_micros = time::now_micros();
        CONVERSATIONS.put(&self.id, self)
    }

    fn is_visible(&self) -> bool {
        !self.owner.keeps_private(self.shared) || self.owner.admits_caller()
    }

    fn summary(self) -> Result<Summary> {
        Ok(Summary {
            title: excerpt(&event::load(&event::key(&self.first_run_id, 1))?.text, TITLE_CHARS),
            id: self.id,
            agent_id: self.agent_id,
            runs: self.runs,
            last_run_id: self.last_run_id,
            started_by: self.owner.identity,
            created_at: self.created_at,
            updated_at: time::iso(self.updated_micros),
        })
    }
}

pub(crate) fn check_id(id: &str) -> Result<()> {
    let refusal = || format!("conversation is {}, but must be 1 to {ID_BYTES} letters, digits and -_.:", quoted(id));
    is_id(id).then_some(()).ok_or_else(|| Error::invalid_argument(refusal()))
}

impl Guest for Plugin {
    fn list(filter: ConversationFilter) -> Result<ConversationPage> {
        let agent = filter.agent.as_deref().map(Agent::load).transpose()?;
        let query = || match &agent {
            Some(agent) => CONVERSATIONS.by("agent").equals(&agent.profile.id).descending(),
            None => CONVERSATIONS.by("recent").descending(),
        };
        let present =
            |conversation: Conversation| conversation.is_visible().then(|| conversation.summary()).transpose();
        let (conversations, next) = paging::page(query, filter.limit.or(Some(20)), filter.after, present)?;
        Ok(ConversationPage { conversations, next })
    }

    fn read(request: ReadRequest) -> Result<MessagePage> {
        let conversation = Conversation::load(&request.conversation)?;
        if !conversation.is_visible() {
            conversation.owner.check("The conversation")?;
        }
        let query = || match request.newest_first {
            Some(true) => event::in_thread(&conversation.id).descending(),
            _ => event::in_thread(&conversation.id),
        };
        let present = |Event { run_id, kind, speaker, text, tool, at, .. }| {
            let speaker = speaker.map_or_else(|| spelling(kind), spelling);
            Ok((kind == Kind::Message || request.steps == Some(true)).then_some(Message {
                run_id,
                speaker,
                text,
                tool,
                at,
            }))
        };
        let (messages, next) = paging::page(query, request.limit, request.after.clone(), present)?;
        Ok(MessagePage { messages, next })
    }
}
