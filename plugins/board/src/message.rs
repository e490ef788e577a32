//! Messages, to one agent or to all.

use crate::actor::{self, Actor};
use crate::api::message::{Guest, InboxRequest, Mail, Marked, Message, NewMessage, ReadRequest};
use crate::event::{self, Draft, EVERYONE};
use crate::inbox::Inbox;
use crate::{Plugin, handoff, input, limits, paging, restoring};
use serde_json::json;
use witmoot_sdk::{Collection, Error, Result, ledger, new_id};

pub(crate) const MESSAGES: Collection<Message> = Collection::new("messages");

impl Guest for Plugin {
    fn send(request: NewMessage) -> Result<Message> {
        let (to, body) = (input::name("to", &request.to)?, input::prose("body", &request.body)?);
        post(&Actor::enter(request.agent, request.via)?, Some(to).filter(|to| to != EVERYONE), body, None)
    }

    fn inbox(request: InboxRequest) -> Result<Mail> {
        let (agent, include_read) = (actor::name(request.agent)?, request.include_read == Some(true));
        let handoffs = match request.after {
            None => paging::plain(|| handoff::left_for(&agent, !include_read), None, None)?.0,
            Some(_) => Vec::new(),
        };
        let (messages, next) =
            Inbox::of(agent)?.page(include_read, paging::page_size(request.limit)?, request.after)?;
        Ok(Mail { messages, handoffs, next })
    }

    fn mark_read(request: ReadRequest) -> Result<Marked> {
        let inbox = Inbox::of(Actor::enter(request.agent, request.via)?.name)?;
        let marked = match request.ids {
            Some(ids) => {
                input::at_most("ids", ids.len(), limits::PAGE_ITEMS as usize)?;
                Marked { messages: inbox.mark(&ids)?, more: false }
            }
            None => inbox.mark_all()?,
        };
        ledger::summarize(&format!("Board: read {} message(s)", marked.messages));
        Ok(marked)
    }
}

/// Without `to`, it is a broadcast.
pub(crate) fn post(actor: &Actor, to: Option<String>, body: String, task_key: Option<String>) -> Result<Message> {
    let id = new_id();
    let event = Draft::new(actor, "message", summary(to.as_deref()))
        .about("messages", &id)
        .payload(json!({ "to": to }))
        .to(vec![to.clone().unwrap_or_else(|| EVERYONE.to_owned())])
        .append()?;
    let message = Message {
        id,
        from_agent: event.actor,
        broadcast: to.is_none(),
        to_agent: to,
        body,
        created_at: event.at,
        read_at: None,
        task_key,
        read: false,
        seq: event.seq,
    };
    MESSAGES.put(&message.id, &message)?;
    Ok(message)
}

/// What the timeline says of a message. It has none of the text.
pub(crate) fn summary(to: Option<&str>) -> String {
    to.map_or_else(|| "message (broadcast)".to_owned(), |to| format!("message → {to}"))
}

pub(crate) fn single_recipient(to: &str) -> Result<String> {
    let to = input::name("to", to)?;
    if to == EVERYONE {
        return Err(Error::invalid_argument("to must name one agent. Only a message can go to all."));
    }
    Ok(to)
}

/// Stores a message of another board. It sets `broadcast`, `read` and `seq`. Returns false if one has its id.
pub(crate) fn restore(message: Message) -> Result<bool> {
    // An inbox is in the order of `seq`, so one that lacks an event goes after those that there are.
    let seq = match restoring::seq(&message.id, "message")? {
        0 => event::last_seq()?.max(1),
        seq => seq,
    };
    let message = Message { broadcast: message.to_agent.is_none(), read: message.read_at.is_some(), seq, ..message };
    restoring::put_new(&MESSAGES, &message.id, &message)
}
