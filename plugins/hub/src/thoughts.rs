//! What the hub reads and writes through the `thought` plugin.

use crate::agent::Agent;
use crate::api::consensus::SessionChoice;
use crate::bindings::witmoot::thought::session::{self, Status, Summary, ThoughtFilter, ThoughtPage};
use crate::bindings::witmoot::thought::thought::{self, AnyStep, Entry, Recorded};
use crate::problem::Statement;
use crate::wording::Wording;
use crate::workspace::Workspace;
use crate::{input, limits};
use serde::de::DeserializeOwned;
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::{Error, Result, caller};

/// A record whose other fields are none, however many the `thought` plugin comes to have.
fn with_only<T: DeserializeOwned>(fields: Value) -> Result<T> {
    Ok(serde_json::from_value(fields)?)
}

/// None where the `thought` plugin has no such session, branch or thought.
fn if_found<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.code == "not-found" => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub(crate) fn session(id: &str) -> Result<Summary> {
    Ok(session::get(&with_only(json!({ "sessionId": id, "limit": 1 }))?)?.session)
}

/// An imported workspace may name a session that never came.
pub(crate) fn session_of(workspace: &Workspace) -> Result<Option<Summary>> {
    workspace.session_id.as_deref().map_or(Ok(None), |id| if_found(session(id)))
}

pub(crate) fn start_session(title: &str) -> Result<Summary> {
    session::start(&with_only(json!({ "title": title, "tags": ["hub"], "makeCurrent": false }))?)
}

pub(crate) fn state_problem(wording: &Wording, agent: &Agent) -> Result<Statement> {
    let content = format!("{}\n\n{}", wording.title, wording.description);
    let Recorded { session_id, number, position, .. } =
        thought::record(&step(agent, json!({ "content": content.trim_end(), "thoughtType": "question" }))?)?;
    Ok(Statement { session_id, number, position })
}

/// Writes in the workspace's session, and leaves that as open, closed or archived as it was: it may be
/// somebody's current one.
pub(crate) fn record_merge(
    workspace: &mut Workspace,
    agent: &Agent,
    proposal_id: &str,
    text: &str,
) -> Result<Recorded> {
    let session = match session_of(workspace)? {
        Some(session) => session,
        None => {
            // Not its name, which redacting the workspace's own entry would then leave behind.
            let session = start_session(&format!("Workspace {}", workspace.id))?;
            workspace.session_id = Some(session.id.clone());
            workspace.save()?;
            session
        }
    };
    if session.status != Status::Active {
        session::resume(&with_only(json!({ "sessionId": session.id, "makeCurrent": false }))?)?;
    }
    let fields = json!({
        "content": text,
        "sessionId": session.id,
        "nextThoughtNeeded": session.status == Status::Active,
        "actionResult": { "success": true, "reversible": "no", "tool": "hub.proposal.merge", "target": proposal_id },
    });
    let recorded = thought::record(&step(agent, fields)?)?;
    if session.status == Status::Archived {
        session::archive(Some(&session.id))?;
    }
    // The run's reply names the session that was last worked in, which callers take to be theirs.
    if let Some(own) = if_found(session::get(&with_only(json!({ "limit": 1 }))?))? {
        caller::report_session(&own.session.id);
    }
    Ok(recorded)
}

fn step(agent: &Agent, fields: Value) -> Result<AnyStep> {
    let agent_id = Some(agent.id.clone()).filter(|id| id.chars().count() <= limits::NAME_CHARS);
    Ok(AnyStep { agent_id, ..with_only(fields)? })
}

/// A page of the thoughts that pass a `thought.session.query` filter. None if its session or branch does not exist.
pub(crate) fn query(filter: Value) -> Result<Option<ThoughtPage>> {
    if_found(session::query(&with_only::<ThoughtFilter>(filter)?))
}

/// A session that is none is the caller's, and a branch that is none is the main chain.
pub(crate) fn find(session_id: Option<&str>, branch: Option<&str>, number: u32) -> Result<Option<Entry>> {
    let filter =
        json!({ "sessionId": session_id, "branchId": branch.unwrap_or_default(), "start": number, "end": number });
    Ok(query(filter)?.and_then(|mut page| page.thoughts.pop()))
}

pub(crate) fn require(session_id: &str, branch: Option<&str>, number: u32) -> Result<Entry> {
    find(Some(session_id), branch, number)?.ok_or_else(|| {
        let id =
            [Some(session_id), branch, Some(&number.to_string())].into_iter().flatten().collect::<Vec<_>>().join(":");
        Error::not_found(format!(
            "There is no thought {:?}. thought.session.get lists a session's thoughts.",
            input::excerpt(&id)
        ))
    })
}

/// The session, branch and number in a thought's id. A session's id has no colon; a branch's may have any.
pub(crate) fn split_id(id: &str) -> Option<(&str, Option<&str>, u32)> {
    let (chain, number) = id.rsplit_once(':')?;
    let (session, branch) = chain.split_once(':').map_or((chain, None), |(session, branch)| (session, Some(branch)));
    Some((session, branch, number.parse().ok()?))
}

fn parse_number(name: &str) -> Option<u32> {
    name.trim().trim_start_matches(['S', '#']).parse().ok()
}

/// The caller's session, as none, and the workspace's if it has one.
fn sessions(workspace: &Workspace, first: SessionChoice) -> Vec<Option<&str>> {
    let mut sessions = vec![None];
    sessions.extend(workspace.session_id.as_deref().map(Some));
    if first == SessionChoice::Workspace {
        sessions.reverse();
    }
    sessions
}

/// The thought with this id, or with this number in the caller's session or the workspace's.
pub(crate) fn named(name: &str, branch: Option<&str>, workspace: &Workspace, first: SessionChoice) -> Result<Entry> {
    if let Some((session_id, own_branch, number)) = split_id(name) {
        return require(session_id, own_branch.or(branch), number);
    }
    let number = parse_number(name).ok_or_else(|| {
        let name = input::excerpt(name);
        Error::invalid_argument(format!("{name:?} does not name a thought. Give a thought's id, or its number."))
    })?;
    for session_id in sessions(workspace, first) {
        if let Some(thought) = find(session_id, branch, number)? {
            return Ok(thought);
        }
    }
    Err(Error::not_found(format!(
        "There is no thought {number} on {} of your session or of the workspace's. Record it first, or give the id \
         of a thought in another session.",
        branch.map_or("the main chain".into(), |name| format!("a branch {name:?}"))
    )))
}

/// The first thought on the branch of this name, in the caller's session or the workspace's.
pub(crate) fn start_of_branch(name: &str, workspace: &Workspace) -> Result<Option<Entry>> {
    for session_id in sessions(workspace, SessionChoice::Caller) {
        let page = query(json!({ "sessionId": session_id, "branchId": name, "limit": 1 }))?;
        if let Some(thought) = page.and_then(|mut page| page.thoughts.pop()) {
            return Ok(Some(thought));
        }
    }
    Ok(None)
}

/// The thought that a proposal's `branchRef` names.
pub(crate) fn of_branch_ref(name: &str, workspace: &Workspace) -> Result<Entry> {
    let name = input::short("branchRef", name, limits::TITLE_CHARS)?;
    if parse_number(&name).is_some() {
        return named(&name, None, workspace, SessionChoice::Caller);
    }
    match (start_of_branch(&name, workspace)?, split_id(&name)) {
        (Some(thought), _) => Ok(thought),
        (None, Some((session_id, branch, number))) => require(session_id, branch, number),
        (None, None) => Err(Error::not_found(format!(
            "There is no thought or branch {:?}. Give the id that thought.branch returned, or for a branch of \
             another kind, use sourceBranch.",
            input::excerpt(&name)
        ))),
    }
}
