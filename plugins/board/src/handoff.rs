//! Work that one agent passes to another.

use crate::actor::{self, Actor};
use crate::api::handoff::{AcceptRequest, Guest, Handoff, HandoffPage, ListRequest, NewHandoff};
use crate::event::Draft;
use crate::path::Paths;
use crate::{Plugin, input, message, paging, restoring, task};
use serde_json::json;
use witmoot_sdk::{Collection, Error, Query, Result, new_id};

pub(crate) const HANDOFFS: Collection<Handoff> = Collection::new("handoffs");

impl Guest for Plugin {
    fn send(request: NewHandoff) -> Result<Handoff> {
        let (to, summary) = (message::single_recipient(&request.to)?, input::prose("summary", &request.summary)?);
        let context = input::optional_prose("context", request.context.as_deref())?;
        let paths = Paths::default();
        let related_files = input::list("files", request.related_files, &|path| paths.normalize("A file", path))?;
        let open_questions = input::list("questions", request.open_questions, &|it| input::title("A question", it))?;
        let actor = Actor::enter(request.agent, request.via)?;
        let (id, task_key) = (new_id(), task::key_of(request.task.as_deref())?);
        let event = Draft::new(&actor, "handoff", format!("handoff → {to}: {summary}"))
            .about("handoffs", &id)
            .payload(json!({ "taskKey": task_key, "openQuestions": open_questions }))
            .to(vec![to.clone()])
            .append()?;
        let handoff = Handoff {
            id,
            from_agent: event.actor,
            to_agent: to,
            from_session: event.session_id,
            to_session: None,
            summary,
            context,
            related_files,
            open_questions,
            task_key,
            created_at: event.at,
            accepted_at: None,
            accepted: false,
            seq: event.seq,
        };
        HANDOFFS.put(&handoff.id, &handoff)?;
        Ok(handoff)
    }

    fn accept(request: AcceptRequest) -> Result<Handoff> {
        let actor = Actor::enter(request.agent, request.via)?;
        let handoff = input::find(&HANDOFFS, "handoff", "handoff.list", &request.id)?;
        if handoff.to_agent != actor.name {
            return Err(Error::denied(format!("That handoff is for {}, who alone can accept it.", handoff.to_agent)));
        }
        if handoff.accepted {
            return Ok(handoff);
        }
        let event = Draft::new(&actor, "handoff-accept", format!("accepted the handoff from {}", handoff.from_agent))
            .about("handoffs", &handoff.id)
            .payload(json!({ "taskKey": handoff.task_key }))
            .to(vec![handoff.from_agent.clone()])
            .append()?;
        let handoff = Handoff { accepted: true, accepted_at: Some(event.at), to_session: event.session_id, ..handoff };
        HANDOFFS.put(&handoff.id, &handoff)?;
        Ok(handoff)
    }

    fn list(request: ListRequest) -> Result<HandoffPage> {
        let (agent, pending_only) = (actor::name(request.agent)?, request.pending_only == Some(true));
        let (handoffs, next) = paging::plain(|| left_for(&agent, pending_only), request.limit, request.after)?;
        Ok(HandoffPage { handoffs, next })
    }
}

/// Newest first.
pub(crate) fn left_for(agent: &str, pending_only: bool) -> Query<Handoff> {
    match pending_only {
        true => HANDOFFS.by("pending").equals(agent).equals(false).descending(),
        false => HANDOFFS.by("recipient").equals(agent).descending(),
    }
}

/// Those that it sent, oldest first.
pub(crate) fn of_session(session_id: &str) -> Query<Handoff> {
    HANDOFFS.by("session").equals(session_id)
}

/// Stores a handoff of another board. It sets `accepted` and `seq`. Returns false if one has its id.
pub(crate) fn restore(handoff: Handoff) -> Result<bool> {
    let seq = restoring::seq(&handoff.id, "handoff")?;
    let handoff = Handoff { accepted: handoff.accepted_at.is_some(), seq, ..handoff };
    restoring::put_new(&HANDOFFS, &handoff.id, &handoff)
}
