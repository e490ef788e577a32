//! Starts, stops and shows sessions.

use crate::actor::{self, Actor};
use crate::api::session::{Guest, ListRequest, Session, SessionPage, SessionRequest, StartRequest, StopRequest};
use crate::api::types::Via;
use crate::event::Draft;
use crate::seat::{SEATS, Seat};
use crate::session::{self, SESSIONS};
use crate::{Plugin, input, key, limits, paging, signature};
use serde_json::json;
use witmoot_sdk::{Error, Result, caller, git, ledger, new_id, signing, time};

impl Guest for Plugin {
    fn start(request: StartRequest) -> Result<Session> {
        let label = input::optional_title("label", request.label.as_deref())?;
        let machine = input::optional_name("machine", request.machine.as_deref())?;
        let folder = input::optional_title("workingDirectory", request.working_directory.as_deref())?;
        // A session is as useful where git is missing or refuses the repository.
        let repository = git::current().ok().flatten();
        let mut actor = Actor::enter(request.agent, without_session(request.via))?;
        if let Some(earlier) = Seat::current(&actor.name)? {
            SEATS.put(&earlier.session_id.clone(), &Seat { current: false, ..earlier })?;
        }
        let (caller, made, now) = (caller::current(), signing::create()?, time::now());
        let session = Session {
            id: new_id(),
            agent_name: actor.name.clone(),
            label,
            machine,
            working_directory: folder.or_else(|| Some(repository.as_ref()?.root.clone())),
            git_branch: repository.as_ref().and_then(|repository| repository.branch.clone()),
            repository: repository.map(|repository| repository.remote.unwrap_or(repository.root)),
            public_key: Some(key::pem(&made.public_key)),
            last_heartbeat: Some(now.clone()),
            started_at: now,
            finished_at: None,
            provider: actor.provider.clone(),
            model: actor.model.clone(),
            cli: actor.cli.clone(),
            identity: Some(caller.identity.clone()),
            open: true,
        };
        let seat = Seat {
            session_id: session.id.clone(),
            identity: caller.identity,
            authenticated: caller.authenticated,
            agent: actor.name.clone(),
            key_id: made.id,
            current: true,
        };
        SESSIONS.put(&session.id, &session)?;
        SEATS.put(&session.id, &seat)?;
        actor.session = Some(session.clone());
        let label = session.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
        Draft::new(&actor, "session-start", format!("session started{label}"))
            .about("sessions", &session.id)
            .payload(json!({ "machine": session.machine, "gitBranch": session.git_branch }))
            .append()?;
        Ok(session)
    }

    fn stop(request: StopRequest) -> Result<Session> {
        let is_forced = actor::forces(request.force)?;
        let id = input::given(request.id.as_deref());
        let mut actor =
            Actor::enter(request.agent, if id.is_some() { without_session(request.via) } else { request.via })?;
        let session = match id {
            Some(id) => session::find(id)?,
            None => actor.require_session()?.clone(),
        };
        let is_own = match Seat::own(&session.id) {
            Ok(_) => true,
            Err(refusal) if is_forced && refusal.code == "denied" => false,
            Err(refusal) if refusal.code == "denied" => {
                return Err(Error::denied(format!("{} An operator can stop it with force.", refusal.message)));
            }
            Err(failure) => return Err(failure),
        };
        if is_own {
            actor.session = Some(session.clone());
        }
        let stop = Draft::new(&actor, "session-stop", "session stopped").about("sessions", &session.id).append()?;
        // A key is not in a backup of the store, and its loss must not keep the session open.
        if is_own
            && let Err(failure) = signature::sign_head(&session, Some(stop.seq))
            && failure.code != "not-found"
        {
            return Err(failure);
        }
        if let Some(seat) = SEATS.get(&session.id)? {
            SEATS.delete(&session.id)?;
            signing::destroy(&seat.key_id)?;
        }
        let session = Session { finished_at: Some(stop.at), open: false, ..session };
        SESSIONS.put(&session.id, &session)?;
        Ok(session)
    }

    fn heartbeat(request: SessionRequest) -> Result<Session> {
        let actor = Actor::enter(request.agent, request.via)?;
        let session = Session { last_heartbeat: Some(time::now()), ..actor.require_session()?.clone() };
        SESSIONS.put(&session.id, &session)?;
        ledger::summarize("Board: heartbeat");
        Ok(session)
    }

    fn current(request: SessionRequest) -> Result<Option<Session>> {
        Ok(Actor::peek(request.agent, request.via)?.session)
    }

    fn get(id: String) -> Result<Session> {
        session::find(&id)
    }

    fn list(request: ListRequest) -> Result<SessionPage> {
        let query = || match request.open_only {
            Some(true) => SESSIONS.by("open").equals(true).descending(),
            _ => SESSIONS.by("age").descending(),
        };
        let (sessions, next) = paging::plain(query, request.limit.or(Some(limits::SHORT_PAGE)), request.after)?;
        Ok(SessionPage { sessions, next })
    }

    fn live() -> Result<Vec<Session>> {
        session::live()
    }
}

/// An environment may still name a session that has stopped.
fn without_session(via: Option<Via>) -> Option<Via> {
    via.map(|via| Via { session: None, ..via })
}
