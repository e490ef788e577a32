//! The operations of the board as a whole.

use crate::actor::{self, Actor};
use crate::agent::AGENTS;
use crate::api::board::{
    AgentPage, Collisions, EventPage, Guest, NewNote, News, Overview, PageRequest, PruneRequest, Pruned, RedactRequest,
    SignRequest, SignedHead, SinceRequest, StatusRequest, TimelineRequest, TrustReport, WatchRequest,
};
use crate::api::types::Event;
use crate::event::{self, EVENTS};
use crate::inbox::Inbox;
use crate::task::TASKS;
use crate::{Plugin, chain, conflicts, erasure, file_claim, input, limits, news, paging, risk, session, signature};
use serde::de::DeserializeOwned;
use witmoot_sdk::{Query, Result};

const RECENT_EVENTS: u32 = 10;

impl Guest for Plugin {
    fn status(request: StatusRequest) -> Result<Overview> {
        let mut truncated = Vec::new();
        let (unread_messages, more) = Inbox::of(actor::name(request.agent)?)?.page(false, limits::GLANCE, None)?;
        truncated.extend(more.map(|_| "unreadMessages".to_owned()));
        let mut open_tasks = glance("openTasks", TASKS.by("open").equals(true).descending(), &mut truncated)?;
        open_tasks.reverse();
        Ok(Overview {
            agents: glance("agents", AGENTS.by("seen").descending(), &mut truncated)?,
            open_tasks,
            unread_messages,
            open_risks: glance("openRisks", risk::open().descending(), &mut truncated)?,
            file_claims: glance("fileClaims", file_claim::standing(), &mut truncated)?,
            recent_timeline: latest(None, RECENT_EVENTS, None)?.events,
            chain: chain::check(false)?,
            truncated,
        })
    }

    fn conflicts() -> Result<Collisions> {
        conflicts::find()
    }

    fn note(request: NewNote) -> Result<Event> {
        event::note(&Actor::enter(request.agent, request.via)?, &request.text)
    }

    fn timeline(request: TimelineRequest) -> Result<EventPage> {
        let session = input::given(request.session.as_deref()).map(session::find).transpose()?;
        let session_id = session.as_ref().map(|session| session.id.as_str());
        latest(session_id, request.limit.unwrap_or(limits::SHORT_PAGE), request.after)
    }

    fn since(request: SinceRequest) -> Result<News> {
        news::since(request)
    }

    fn watch(request: WatchRequest) -> Result<News> {
        news::watch(request)
    }

    fn agents(request: PageRequest) -> Result<AgentPage> {
        let (agents, next) = paging::plain(|| AGENTS.by("seen").descending(), request.limit, request.after)?;
        Ok(AgentPage { agents, next })
    }

    fn sign(request: SignRequest) -> Result<SignedHead> {
        signature::sign_head(Actor::enter(request.agent, request.via)?.require_session()?, None)
    }

    fn trust(request: PageRequest) -> Result<TrustReport> {
        paging::page_size(request.limit)?;
        signature::trust(chain::check(true)?, request.limit, request.after)
    }

    fn redact(request: RedactRequest) -> Result<Event> {
        erasure::redact(request)
    }

    fn prune(request: PruneRequest) -> Result<Pruned> {
        erasure::prune(request)
    }
}

fn latest(session_id: Option<&str>, limit: u32, after: Option<String>) -> Result<EventPage> {
    let query = || session_id.map_or_else(|| EVENTS.by_key(), event::of_session).descending();
    let (mut events, next) = paging::page(query, Some(limit), after, |event| event::present(event).map(Some))?;
    events.reverse();
    Ok(EventPage { events, next })
}

/// The start of a list. If there is more, it adds the list's name to `truncated`.
fn glance<T: DeserializeOwned>(name: &str, query: Query<T>, truncated: &mut Vec<String>) -> Result<Vec<T>> {
    let page = query.page(limits::GLANCE as u32)?;
    truncated.extend(page.next.map(|_| name.to_owned()));
    Ok(page.records.into_iter().map(|record| record.value).collect())
}
