//! Personas as they are stored, and which one a caller may speak as.

use crate::api::agent::Persona;
use crate::{input, limits};
use serde::{Deserialize, Serialize};
use witmoot_sdk::caller::{self, Profile as Caller};
use witmoot_sdk::{Collection, Error, Result, ledger, time};

pub(crate) const AGENTS: Collection<Agent> = Collection::new("agents");
const CONTEXTS: Collection<Context> = Collection::new("contexts");

/// The owner of an imported persona. No identity is empty.
const NOBODY: &str = "";
/// Whom Thoughtbox's notices are from.
pub(crate) const SYSTEM: &str = "system";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Agent {
    pub id: String,
    pub name: String,
    pub profile: Option<String>,
    pub client_info: Option<String>,
    owner: String,
    /// Whether the owner proved its identity. If so, merely claiming that identity is not enough.
    authenticated: bool,
    pub registered_at: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Context {
    agent_id: String,
}

impl Agent {
    /// One that is not stored yet, and has no owner.
    pub(crate) fn new(id: String, name: String) -> Self {
        let (owner, registered_at) = (NOBODY.into(), time::now());
        Self { id, name, profile: None, client_info: None, owner, authenticated: false, registered_at }
    }

    pub(crate) fn load(id: &str) -> Result<Self> {
        input::find(&AGENTS, "agent", id)
    }

    /// The persona that a call names or means. Nothing is written, so it may not be stored yet.
    pub(crate) fn meant(id: Option<&str>) -> Result<Self> {
        let caller = caller::current();
        let own_id = format!("@{}", caller.identity);
        let own = || Self::stored_or_new(own_id.clone(), caller.identity.clone());
        let agent = match (id, caller::preset_persona()) {
            (Some(id), _) if id == own_id => own()?,
            (Some(id), Some(preset)) if preset.id.as_deref() == Some(id) => Self::preset(preset, &caller)?,
            (Some(id), _) => Self::load(id)?,
            (None, preset) => match (CONTEXTS.get(&caller.context)?, preset) {
                (Some(context), _) => Self::load(&context.agent_id)?,
                (None, Some(preset)) => Self::preset(preset, &caller)?,
                (None, None) => own()?,
            },
        };
        agent.check_owner(&caller)?;
        Ok(agent)
    }

    /// As [`meant`](Self::meant), for a write: the persona becomes the caller's, and goes on the ledger.
    pub(crate) fn speaking(id: Option<&str>) -> Result<Self> {
        let mut agent = Self::meant(id)?;
        if agent.adopt() {
            agent.save()?;
        }
        ledger::set_persona(&agent.id);
        Ok(agent)
    }

    fn stored_or_new(id: String, name: String) -> Result<Self> {
        Ok(AGENTS.get(&id)?.unwrap_or_else(|| Self::new(id, name)))
    }

    fn preset(preset: caller::Persona, caller: &Caller) -> Result<Self> {
        let name = input::short("THOUGHTBOX_AGENT_NAME", &preset.name, limits::NAME_CHARS)?;
        if let Some(id) = preset.id {
            check_id("THOUGHTBOX_AGENT_ID", &id)?;
            return Self::stored_or_new(id, name);
        }
        for owner in [&caller.identity, NOBODY] {
            if let Some(record) = AGENTS.by("name").equals(owner).equals(&name).first()? {
                return Ok(record.value);
            }
        }
        Ok(Self::new(witmoot_sdk::new_id(), name))
    }

    pub(crate) fn check_owner(&self, caller: &Caller) -> Result<()> {
        let whose = match self.owner() {
            Some(owner) if owner != caller.identity => format!("{owner:?}, and you are {:?}", caller.identity),
            Some(owner) if self.authenticated && !caller.authenticated => {
                format!("the authenticated {owner:?}, and you only claim that name")
            }
            _ => return Ok(()),
        };
        Err(Error::denied(format!(
            "The persona {:?} belongs to {whose}. Nobody speaks or agrees for another's persona; register one of \
             your own with hub.agent.register. If both clients are yours, start them with the same --as.",
            self.id
        )))
    }

    /// Gives a persona that has no owner to the caller. Returns whether it did.
    pub(crate) fn adopt(&mut self) -> bool {
        let is_free = self.owner().is_none();
        if is_free {
            Caller { identity: self.owner, authenticated: self.authenticated, .. } = caller::current();
        }
        is_free
    }

    pub(crate) fn owner(&self) -> Option<&str> {
        Some(self.owner.as_str()).filter(|owner| *owner != NOBODY)
    }

    pub(crate) fn save(&self) -> Result<()> {
        AGENTS.put(&self.id, self)
    }

    pub(crate) fn make_default(&self) -> Result<()> {
        let context = caller::current().context;
        if CONTEXTS.get(&context)?.is_some_and(|context| context.agent_id == self.id) {
            return Ok(());
        }
        CONTEXTS.put(&context, &Context { agent_id: self.id.clone() })
    }

    /// Its name and its id, for a message.
    pub(crate) fn label(&self) -> String {
        match self.id.trim_start_matches('@') == self.name {
            true => self.id.clone(),
            false => format!("{} ({})", self.name, self.id),
        }
    }

    pub(crate) fn present(self) -> Persona {
        let owner = self.owner().map(str::to_owned);
        let Self { id, name, profile, client_info, registered_at, .. } = self;
        Persona { id, name, profile, client_info, owner, registered_at }
    }
}

/// Whether the caller speaks as something other than its identity's own persona.
pub(crate) fn has_default() -> Result<bool> {
    Ok(caller::preset_persona().is_some() || CONTEXTS.contains(&caller::current().context)?)
}

/// For an id that somebody has chosen.
pub(crate) fn check_id(field: &str, id: &str) -> Result<()> {
    let fault = if !input::is_id(id) {
        format!("must be 1 to {} bytes on one line, with no space at either end", limits::ID_BYTES)
    } else if id.starts_with('@') || id == SYSTEM {
        format!("is reserved, as are {SYSTEM:?} and all that start with @")
    } else {
        return Ok(());
    };
    Err(Error::invalid_argument(format!("{field} {:?} {fault}. Choose another.", input::excerpt(id))))
}
