//! A problem's messages and its comments. Adding one reads only the one before it.

use crate::api::channel::{Citation, Guest, Message, MessagePage, NewMessage, ReadRequest};
use crate::api::hub::EventType;
use crate::problem::Problem;
use crate::{Plugin, input, paging, thoughts};
use witmoot_sdk::{Collection, Error, Result, time};

pub(crate) const MESSAGES: Thread = Thread(Collection::new("messages"));
pub(crate) const COMMENTS: Thread = Thread(Collection::new("comments"));

const MILLISECOND_MICROS: u64 = 1000;
/// A message that is further ahead than this came from a wrong clock, which later ones do not follow.
const AHEAD_MICROS: u64 = 3_600_000_000;

pub(crate) struct Thread(Collection<Message>);

impl Guest for Plugin {
    fn post(request: NewMessage) -> Result<Message> {
        let content = input::required_prose("content", request.content)?;
        let (problem, seat) = Problem::attend(&request.problem_id, request.workspace_id, request.agent_id)?;
        request.ref_.as_ref().map(check_citation).transpose()?;
        let (ref_, system) = (request.ref_, request.system == Some(true));
        let posted = MESSAGES.append(Message { ref_, system, ..message(&problem.id, &seat.agent.id, content) })?;
        let news = seat.news(EventType::MessagePosted).problem(&problem.id).subject(&posted.id);
        news.text(Some(&posted.content)).announce()?;
        Ok(posted)
    }

    fn read(request: ReadRequest) -> Result<MessagePage> {
        MESSAGES.read(request)
    }
}

/// One that has no number or time yet.
pub(crate) fn message(problem_id: &str, agent_id: &str, content: String) -> Message {
    Message {
        id: witmoot_sdk::new_id(),
        problem_id: problem_id.into(),
        number: 0,
        agent_id: agent_id.into(),
        content,
        ref_: None,
        system: false,
        created_at: String::new(),
    }
}

impl Thread {
    pub(crate) fn append(&self, message: Message) -> Result<Message> {
        let (now, last) = (time::now_micros(), self.last(&message.problem_id)?);
        let earliest = last.as_ref().and_then(|last| time::parse(&last.created_at)).map(|it| it + MILLISECOND_MICROS);
        let created_at = time::iso(earliest.filter(|it| *it < now + AHEAD_MICROS).unwrap_or(0).max(now));
        let message = Message { number: last.map_or(0, |last| last.number) + 1, created_at, ..message };
        self.put(&message)?;
        Ok(message)
    }

    pub(crate) fn put(&self, message: &Message) -> Result<()> {
        self.0.put(&paging::numbered_key(&message.problem_id, message.number), message)
    }

    pub(crate) fn contains(&self, problem_id: &str, id: &str) -> Result<bool> {
        Ok(self.0.by("id").equals(problem_id).equals(id).first()?.is_some())
    }

    pub(crate) fn count(&self, problem_id: &str) -> Result<u32> {
        Ok(self.last(problem_id)?.map_or(0, |last| last.number))
    }

    fn last(&self, problem_id: &str) -> Result<Option<Message>> {
        Ok(paging::numbered(&self.0, problem_id, 1).descending().first()?.map(|record| record.value))
    }

    pub(crate) fn read(&self, request: ReadRequest) -> Result<MessagePage> {
        let problem = Problem::load_in(request.workspace_id.as_deref(), &request.problem_id)?;
        let (start, earliest) = (request.start.unwrap_or(1), request.since.as_deref().map(just_after).transpose()?);
        let query = || {
            let query = match &earliest {
                Some(time) => self.0.by("time").equals(&problem.id).min(time),
                None => paging::numbered(&self.0, &problem.id, start),
            };
            if request.newest_first == Some(true) { query.descending() } else { query }
        };
        let present = |message: Message| Ok(Some(message).filter(|message| message.number >= start));
        let (messages, next) = paging::page(query, request.limit, request.after, present)?;
        Ok(MessagePage { messages, total: self.count(&problem.id)?, next })
    }
}

/// The first time that a message can have after `since`.
fn just_after(since: &str) -> Result<String> {
    let micros = time::parse(since).ok_or_else(|| {
        let since = input::excerpt(since);
        Error::invalid_argument(format!("since is {since:?}, but must be a time such as 2030-01-31T09:15:00Z."))
    })?;
    Ok(time::iso(micros + MILLISECOND_MICROS))
}

/// Without a session, a number is only the poster's own note.
fn check_citation(citation: &Citation) -> Result<()> {
    citation.branch_id.as_ref().map(|name| input::branch("ref.branchId", name)).transpose()?;
    match (&citation.session_id, citation.thought_number) {
        (Some(session), Some(number)) => thoughts::require(session, citation.branch_id.as_deref(), number).map(drop),
        (Some(session), None) => thoughts::session(session).map(drop),
        (None, _) => Ok(()),
    }
}
