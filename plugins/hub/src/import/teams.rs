//! Agents and workspaces.

use super::source::{self, Source};
use crate::agent::{self, AGENTS, Agent};
use crate::limits;
use crate::member::Member;
use crate::profile::Profile;
use crate::workspace::{WORKSPACES, Workspace};
use witmoot_sdk::serde_json::Value;
use witmoot_sdk::{Result, time};

pub(super) fn agent(source: &mut Source, object: &Value) -> Result<()> {
    let id = object["agentId"].as_str().unwrap_or_default();
    agent::check_id("agentId", id)?;
    if AGENTS.contains(id)? {
        source.tally.present += 1;
        return Ok(());
    }
    let mut agent = Agent::new(id.into(), source.title(object, "name", limits::NAME_CHARS)?);
    agent.client_info = source::text(object, "clientInfo")?;
    match source::text(object, "profile")?.map(|name| Profile::named(&name)) {
        Some(Ok(profile)) => agent.profile = Some(profile.name.into()),
        Some(Err(fault)) => source.repair(format!("Its profile was dropped. {}", fault.message)),
        None => {}
    }
    let registered = source.time(object, "registeredAt", time::now_micros());
    agent.registered_at = time::iso(registered);
    agent.save()?;
    source.added(registered)
}

pub(super) fn workspace(source: &mut Source, object: &Value) -> Result<()> {
    let id = source.workspace_id(object, "id")?;
    let members = source::items(object, "agents");
    let workspace = match WORKSPACES.get(&id)? {
        Some(workspace) => {
            source.tally.present += 1;
            workspace
        }
        None => new_workspace(source, object, id)?,
    };
    for entry in members.iter().filter(|entry| entry["agentId"].is_string()) {
        if let Some(mut member) = newcomer(&workspace, &source.persona(&entry["agentId"])?)? {
            member.joined_micros = source.time(entry, "joinedAt", workspace.created_micros);
            member.seen_micros = source.time(entry, "lastSeenAt", member.joined_micros);
            member.insert()?;
        }
    }
    if let Some(coordinator) = workspace.coordinator_id.as_ref().map_or(Ok(None), |id| newcomer(&workspace, id))? {
        let joined_micros = workspace.created_micros;
        Member { joined_micros, seen_micros: joined_micros, ..coordinator }.insert()?;
    }
    Ok(())
}

fn new_workspace(source: &mut Source, object: &Value, id: String) -> Result<Workspace> {
    let mut workspace = Workspace::new(id, source.title(object, "name", limits::NAME_CHARS)?);
    workspace.description = source::text(object, "description")?.unwrap_or_default();
    workspace.session_id = source.link("mainSessionId", &object["mainSessionId"]);
    workspace.created_micros = source.time(object, "createdAt", workspace.created_micros);
    workspace.updated_at = time::iso(source.time(object, "updatedAt", workspace.created_micros));
    let creator = source.persona(&object["createdBy"])?;
    let coordinator = source::items(object, "agents").iter().find(|entry| entry["role"] == "coordinator");
    workspace.coordinator_id = Some(coordinator.map_or(Ok(creator.clone()), |it| source.persona(&it["agentId"]))?);
    workspace.created_by = Some(creator);
    WORKSPACES.put(&workspace.id, &workspace)?;
    source.added(workspace.created_micros)?;
    Ok(workspace)
}

fn newcomer(workspace: &Workspace, agent_id: &str) -> Result<Option<Member>> {
    Ok(Member::find(&workspace.id, agent_id)?.is_none().then(|| Member::new(&workspace.id, agent_id)))
}
