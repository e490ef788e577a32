//! Records edits as a client's hook reports them, in a session for each conversation.

use super::commit::{EDITS, Edit, tree_of};
use super::reading::mark_of_call;
use super::{digest, keep, traces};
use crate::actor::{self, Actor};
use crate::api::file::{Guest as _, NewChange, Recorded};
use crate::api::ingest::{EditRequest, LeaveRequest};
use crate::api::session::{Guest as _, StartRequest, StopRequest};
use crate::api::types::Via;
use crate::seat::SEATS;
use crate::{Plugin, input, path};
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Collection, Result, caller, git};

const CONVERSATIONS: Collection<Conversation> = Collection::new("conversations");
const LABEL: &str = "started by a hook";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Conversation {
    session_id: String,
}

pub(super) fn edit(request: EditRequest) -> Result<Option<Recorded>> {
    let (path, agent) = (path::normalize("path", &request.path)?, Some(actor::name(request.agent)?));
    let tree = git::current().ok().flatten().map(|repository| tree_of(&repository));
    let traces = traces::of_edit(&path, &request.before.unwrap_or_default(), &request.written.unwrap_or_default());
    if let Some(mark) = request.call.and_then(|call| mark_of_call(&call, 0))
        && !keep::remember(&[mark])?
    {
        return Ok(None);
    }
    let none = Via { session: None, provider: None, model: None, cli: None, kind: None, version: None };
    let mut via = request.via.unwrap_or(none);
    if let (None, Some(conversation)) = (&via.session, input::given(request.conversation.as_deref())) {
        via.session = session_of(conversation, agent.clone(), &via)?;
    }
    let model = Actor::peek(agent.clone(), Some(via.clone()))?.model;
    let recorded = Plugin::changed(NewChange { path, change: request.change, task: None, agent, via: Some(via) })?;
    EDITS.put(&recorded.file.id, &Edit { tree, traces, model, ..Edit::default() })?;
    Ok(Some(recorded))
}

pub(super) fn leave(request: LeaveRequest) -> Result<bool> {
    let key = key(&request.conversation, request.agent.clone())?;
    let Some(id) = open_session(&key)? else { return Ok(false) };
    Plugin::stop(StopRequest { id: Some(id), force: None, agent: request.agent, via: request.via })?;
    CONVERSATIONS.delete(&key)
}

/// None if the agent is in a session that it started itself.
fn session_of(conversation: &str, agent: Option<String>, via: &Via) -> Result<Option<String>> {
    let current = Actor::peek(agent.clone(), None)?.session;
    if current.is_some_and(|session| session.label.as_deref() != Some(LABEL)) {
        return Ok(None);
    }
    let key = key(conversation, agent.clone())?;
    if let Some(id) = open_session(&key)? {
        return Ok(Some(id));
    }
    let (label, via) = (Some(LABEL.into()), Some(via.clone()));
    let session = Plugin::start(StartRequest { label, machine: None, working_directory: None, agent, via })?;
    CONVERSATIONS.put(&key, &Conversation { session_id: session.id.clone() })?;
    Ok(Some(session.id))
}

fn open_session(key: &str) -> Result<Option<String>> {
    let Some(Conversation { session_id }) = CONVERSATIONS.get(key)? else { return Ok(None) };
    Ok(SEATS.contains(&session_id)?.then_some(session_id))
}

/// A session belongs to the identity that started it.
fn key(conversation: &str, agent: Option<String>) -> Result<String> {
    let caller = caller::current();
    Ok(digest(&[&caller.identity, &caller.authenticated.to_string(), &actor::name(agent)?, conversation]))
}
