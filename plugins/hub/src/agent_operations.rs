//! The `agent` interface.

use crate::agent::{self, AGENTS, Agent};
use crate::api::agent::{Guest, Guidance, Persona, PersonaFilter, PersonaPage, Registration, Standing};
use crate::member::MEMBERS;
use crate::profile::{PROFILES, Profile};
use crate::seat::Seat;
use crate::workspace::Workspace;
use crate::{Plugin, input, limits, paging};
use witmoot_sdk::{Error, Result, caller, ledger};

impl Guest for Plugin {
    fn register(request: Registration) -> Result<Persona> {
        let name = request.name.map(|name| input::short("name", &name, limits::NAME_CHARS)).transpose()?;
        let profile = request.profile.as_deref().map(Profile::named).transpose()?;
        let client_info = input::prose("clientInfo", request.client_info)?;
        let stored = match &request.agent_id {
            Some(id) => agent::check_id("agentId", id).and_then(|()| AGENTS.get(id))?,
            None if name.is_none() => return Err(Error::invalid_argument("Give a name, an agentId or both.")),
            None => None,
        };

        let id = request.agent_id.unwrap_or_else(witmoot_sdk::new_id);
        let mut agent = stored.clone().unwrap_or_else(|| Agent::new(id.clone(), id));
        agent.check_owner(&caller::current())?;
        agent.adopt();
        agent.name = name.unwrap_or(agent.name);
        agent.profile = profile.map(|profile| profile.name.into()).or(agent.profile);
        agent.client_info = client_info.or(agent.client_info);
        ledger::set_persona(&agent.id);
        if stored.as_ref() != Some(&agent) {
            agent.save()?;
            ledger::summarize(&format!("Registered agent {}", agent.id));
        }
        if request.default_if_first == Some(true) && !agent::has_default()? {
            agent.make_default()?;
        }
        if let Some(id) = &request.workspace_id {
            Seat::join(Workspace::load(id)?, agent.clone())?;
        }
        Ok(agent.present())
    }

    fn current(agent_id: Option<String>) -> Result<Standing> {
        let agent = Agent::speaking(agent_id.as_deref())?;
        let memberships = paging::first(MEMBERS.by("agent").equals(&agent.id), limits::PAGE_ITEMS as usize)?;
        let profile = agent.profile.as_deref().map(Profile::named).transpose()?;
        Ok(Standing {
            agent: agent.present(),
            workspace_ids: memberships.into_iter().map(|member| member.workspace_id).collect(),
            mental_models: profile.map(|profile| profile.guidance().mental_models).unwrap_or_default(),
        })
    }

    fn speak_as(agent_id: String) -> Result<Persona> {
        let agent = Agent::speaking(Some(&agent_id))?;
        agent.make_default()?;
        ledger::summarize(&format!("Speaks as {}", agent.id));
        Ok(agent.present())
    }

    fn list(filter: PersonaFilter) -> Result<PersonaPage> {
        let owner = (filter.mine == Some(true)).then(|| caller::current().identity);
        let query = || owner.as_ref().map_or_else(|| AGENTS.by("age"), |owner| AGENTS.by("owner").equals(owner));
        let (agents, next) = paging::page(query, filter.limit, filter.after, |agent| Ok(Some(agent.present())))?;
        Ok(PersonaPage { agents, next })
    }

    fn profiles() -> Vec<Guidance> {
        PROFILES.iter().map(Profile::guidance).collect()
    }

    fn profile(profile: String) -> Result<Guidance> {
        Profile::named(&profile).map(Profile::guidance)
    }
}
