//! Whom a call acts as, and in which session.

use crate::agent::AGENTS;
use crate::api::session::Session;
use crate::api::types::{Agent, Via};
use crate::input;
use crate::seat::Seat;
use crate::session::SESSIONS;
use witmoot_sdk::caller::{self, Role};
use witmoot_sdk::{Error, Result, ledger, new_id, time};

/// A write renews `lastSeen` and the heartbeat only when they are this old, so that most writes store one record.
const REFRESH_MICROS: u64 = 30_000_000;

#[derive(Clone)]
pub(crate) struct Actor {
    pub(crate) name: String,
    /// An open session that the caller's identity started.
    pub(crate) session: Option<Session>,
    pub(crate) provider: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) cli: Option<String>,
}

impl Actor {
    /// For a write. It registers the agent, keeps its session live, and names it on the ledger entry. This touches
    /// the store, so read git and files first.
    pub(crate) fn enter(agent: Option<String>, via: Option<Via>) -> Result<Self> {
        let via = checked(via)?;
        let (mut actor, known) = Self::look_up(agent, &via)?;
        ledger::set_persona(&actor.name);
        let micros = time::now_micros();
        let (now, stale) = (time::iso(micros), time::iso(micros.saturating_sub(REFRESH_MICROS)));
        register(&actor.name, known, via, &now, &stale)?;
        if let Some(session) = &mut actor.session
            && session.last_heartbeat.as_ref().is_none_or(|beat| *beat < stale)
        {
            session.last_heartbeat = Some(now);
            SESSIONS.put(&session.id, session)?;
        }
        Ok(actor)
    }

    /// As [`enter`](Self::enter), but it writes nothing.
    pub(crate) fn peek(agent: Option<String>, via: Option<Via>) -> Result<Self> {
        Ok(Self::look_up(agent, &checked(via)?)?.0)
    }

    pub(crate) fn session_id(&self) -> Option<String> {
        self.session.as_ref().map(|session| session.id.clone())
    }

    pub(crate) fn require_session(&self) -> Result<&Session> {
        self.session.as_ref().ok_or_else(|| {
            Error::not_found(format!("{} has no active session. Start one with board.session.start.", self.name))
        })
    }

    fn look_up(agent: Option<String>, via: &Via) -> Result<(Self, Option<Agent>)> {
        let name = name(agent)?;
        let seat = match &via.session {
            Some(id) => Some(Seat::own(id)?),
            None => Seat::current(&name)?,
        };
        let session = seat.map(|seat| SESSIONS.get(&seat.session_id)).transpose()?.flatten();
        let known = AGENTS.get(&name)?;
        let own = session.as_ref().filter(|session| session.agent_name == name);
        let actor = Self {
            provider: via
                .provider
                .clone()
                .or_else(|| own?.provider.clone())
                .or_else(|| known.as_ref()?.provider.clone()),
            model: via.model.clone().or_else(|| own?.model.clone()).or_else(|| known.as_ref()?.model.clone()),
            cli: via.cli.clone().or_else(|| own?.cli.clone()).or_else(|| known.as_ref()?.cli.clone()),
            name,
            session,
        };
        Ok((actor, known))
    }
}

/// The name that a call acts under. It does not touch the store.
pub(crate) fn name(agent: Option<String>) -> Result<String> {
    match input::given(agent.as_deref()) {
        Some(agent) => input::name("agent", agent),
        None => input::name("Your identity", &caller::current().identity),
    }
}

/// Whether the caller may undo what `identity` did as `agent`. Anyone can give any `agent`, so the name is not enough.
pub(crate) fn speaks_for(agent: &str, identity: Option<&str>) -> bool {
    let caller = caller::current();
    caller.role == Role::Operator || caller.identity == agent || identity.is_none_or(|it| it == caller.identity)
}

/// Whether an operator asked for `force`. It fails if someone else did.
pub(crate) fn forces(force: Option<bool>) -> Result<bool> {
    if force == Some(true) && caller::current().role != Role::Operator {
        return Err(Error::denied("force needs the operator role. Ask the agent concerned, or an operator."));
    }
    Ok(force == Some(true))
}

fn checked(via: Option<Via>) -> Result<Via> {
    let none = || Via { session: None, provider: None, model: None, cli: None, kind: None, version: None };
    let via = via.unwrap_or_else(none);
    let check = |field, text: Option<String>| input::optional_name(field, text.as_deref());
    let (cli, kind) = (check("via.cli", via.cli)?, check("via.kind", via.kind)?);
    Ok(Via {
        session: check("via.session", via.session)?,
        provider: check("via.provider", via.provider)?,
        model: check("via.model", via.model)?,
        version: check("via.version", via.version)?,
        cli: cli.clone().or(kind.clone()),
        kind: kind.or(cli),
    })
}

fn register(name: &str, known: Option<Agent>, via: Via, now: &str, stale: &str) -> Result<()> {
    let mut is_due = known.as_ref().is_none_or(|agent| agent.last_seen.as_str() < stale);
    let mut agent = known.unwrap_or_else(|| Agent {
        id: new_id(),
        name: name.into(),
        kind: None,
        provider: None,
        model: None,
        cli: None,
        version: None,
        created_at: now.into(),
        last_seen: String::new(),
    });
    let fields = [&mut agent.kind, &mut agent.provider, &mut agent.model, &mut agent.cli, &mut agent.version];
    for (field, given) in fields.into_iter().zip([via.kind, via.provider, via.model, via.cli, via.version]) {
        if given.is_some() && *field != given {
            (*field, is_due) = (given, true);
        }
    }
    if is_due { AGENTS.put(name, &Agent { last_seen: now.into(), ..agent }) } else { Ok(()) }
}
