//! The agents that have written to the board, by name.

use crate::api::types::Agent;
use crate::input;
use witmoot_sdk::{Collection, Result};

pub(crate) const AGENTS: Collection<Agent> = Collection::new("agents");

/// Stores an agent of another board. Returns false if one has its name.
pub(crate) fn restore(agent: Agent) -> Result<bool> {
    let name = input::name("name", &agent.name)?;
    let is_new = !AGENTS.contains(&name)?;
    if is_new {
        AGENTS.put(&name.clone(), &Agent { name, ..agent })?;
    }
    Ok(is_new)
}
