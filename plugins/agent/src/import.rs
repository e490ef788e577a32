//! 4torm's agents and skills, as ours.

use crate::Plugin;
use crate::agent::{AGENTS, Agent};
use crate::api::agent::{NewAgent, Sandbox};
use crate::api::skill::{File, NewSkill};
use crate::api::workspace::Guest as _;
use crate::front_matter;
use crate::limits::{NAME_CHARS, is_id, quoted};
use crate::skill::Skill;
use serde::Deserialize;
use serde::de::IgnoredAny;
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::serde_json::{self, Value, json};
use witmoot_sdk::text::{excerpt, is_blank};
use witmoot_sdk::{Error, Result, catalog, ledger};

/// 4torm's tools, and the operations that do the same. Those with none are the loop's own here.
const TOOLS: [(&str, &[&str]); 14] = [
    ("read_file", &["files.read"]),
    ("write_file", &["files.write"]),
    ("edit_file", &["files.edit"]),
    ("delete_file", &["files.delete"]),
    ("list_directory", &["files.list"]),
    ("search_content", &["files.search"]),
    ("run_command", &["shell.run"]),
    ("webfetch", &["web.fetch"]),
    ("webfetch_advanced", &["web.fetch"]),
    ("use_skill", &[]),
    ("ask", &[]),
    ("delegate", &[]),
    ("memory_write", &["memory.store"]),
    ("memory_read", &["memory.get", "memory.recall"]),
];
const TEMPERATURE: f64 = 0.7;

#[derive(Deserialize)]
struct Entry {
    name: Option<String>,
    role: Option<String>,
    description: Option<String>,
    model: Option<String>,
    config: Option<Config>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    master_prompt: Option<String>,
    role_prompt: Option<String>,
    temperature: Option<f64>,
    tools: Option<Vec<String>>,
    tool_mode: Option<String>,
    skills: Option<Vec<String>>,
    sandbox_level: Option<String>,
}

impl Config {
    fn prompt(&self) -> String {
        let prompts = self.master_prompt.iter().chain(&self.role_prompt).filter(|text| !is_blank(text));
        prompts.cloned().collect::<Vec<_>>().join("\n\n")
    }
}

pub(crate) fn take(piece: &Piece, tally: &mut Tally) -> Result<()> {
    let is_new = match &*piece.kind {
        "skill" => take_skill(piece.json()?)?,
        "agent" => {
            let arguments = json!({ "id": source_id(piece)?, "entry": piece.json::<Value>()? });
            let changes: Option<Vec<String>> = catalog::call("agent.step.adopt", &arguments)?;
            if changes.is_none()
                && let Some(difference) = difference(piece)?
            {
                tally.skip(piece, difference);
            }
            changes.map(|changes| changes.into_iter().for_each(|change| tally.repair(piece, change))).is_some()
        }
        "file" => take_file(agent_of(piece)?, piece.json()?)?,
        "memory" => {
            let memory = json!({ "value": piece.text, "key": { "agent": agent_of(piece)? }, "shared": true });
            catalog::call::<Value>("memory.store", &memory)?["merged"] != true
        }
        _ => return Err(piece.unknown_kind()),
    };
    *(if is_new { &mut tally.added } else { &mut tally.present }) += 1;
    Ok(())
}

fn source_id(piece: &Piece) -> Result<&str> {
    let id = piece.id.as_deref().unwrap_or_default();
    is_id(id).then_some(id).ok_or_else(|| Error::invalid_argument(format!("{} is not an agent's id.", quoted(id))))
}

fn agent_of(piece: &Piece) -> Result<String> {
    let found = AGENTS.by("imported").equals(source_id(piece)?).first()?;
    found.map(|record| record.key).ok_or_else(|| Error::not_found("Its agent was not imported."))
}

/// An agent that is here stays as it is, though a file that was skipped may have been mended since.
fn difference(piece: &Piece) -> Result<Option<String>> {
    let Ok(entry) = piece.json::<Entry>() else { return Ok(None) };
    let (profile, config) = (Agent::load(&agent_of(piece)?)?.profile, entry.config.unwrap_or_default());
    let mut lacks = Vec::from_iter((profile.prompt != config.prompt()).then(|| "the prompt".to_owned()));
    for name in config.skills.unwrap_or_default() {
        if !profile.skills.contains(&name.to_ascii_lowercase()) && Skill::find(&name)?.is_some() {
            lacks.push(format!("the skill {name}"));
        }
    }
    let (name, lacks) = (profile.name, lacks.join(" and "));
    Ok((!lacks.is_empty()).then(|| {
        format!("The agent {name} differs from its source, and was left as it is. Give it {lacks} with agent.update.")
    }))
}

fn take_skill(skill: NewSkill) -> Result<bool> {
    let name = front_matter::split(&skill.text).0.name.or(skill.name.clone()).unwrap_or_default();
    let is_new = Skill::find(&name.trim().replace(' ', "-"))?.is_none();
    is_new.then(|| catalog::call::<IgnoredAny>("agent.skill.add", &skill)).transpose().map(|_| is_new)
}

/// One that is there stays, as the agent may have changed it since.
fn take_file(agent_id: String, File { path, text }: File) -> Result<bool> {
    match Plugin::read(agent_id.clone(), path.clone()) {
        Err(error) if error.code == "not-found" => Plugin::write(agent_id, path, text).map(|()| true),
        _ => Ok(false),
    }
}

pub(crate) fn adopt(id: String, entry: &str) -> Result<Option<Vec<String>>> {
    if AGENTS.by("imported").equals(&id).first()?.is_some() {
        return Ok(None);
    }
    let unfit = |error| Error::invalid_argument(format!("It is not a valid agent: {error}."));
    let entry: Entry = serde_json::from_str(entry).map_err(unfit)?;
    let (config, mut changes) = (entry.config.unwrap_or_default(), Vec::new());
    let filled = |text: &String| !is_blank(text);
    let model = entry.model.filter(|model| model.contains(':')).unwrap_or_else(|| {
        changes.push("It has no model. Give it one with agent.update.".into());
        "none:none".into()
    });
    let temperature = config.temperature.unwrap_or(TEMPERATURE);
    if !(0.0..=2.0).contains(&temperature) {
        changes.push(format!("Its temperature of {temperature} is now within 0 to 2."));
    }
    let mut agent = Agent::new(NewAgent {
        name: free_name(&entry.name.filter(filled).unwrap_or_else(|| id.clone()), &mut changes)?,
        model,
        prompt: config.prompt(),
        description: entry.description.filter(filled).or(entry.role),
        allow: Some(allowed(&config, &mut changes)),
        skills: Some(known_skills(config.skills.unwrap_or_default(), &mut changes)?),
        sandbox: Some(sandbox(config.sandbox_level.as_deref(), &mut changes)),
        tool_style: None,
        temperature: Some(temperature.clamp(0.0, 2.0)),
        max_tokens: None,
        max_turns: None,
        context_tokens: None,
        memory_tokens: None,
    });
    agent.imported_from = Some(id);
    agent.save()?;
    ledger::summarize(&format!("Imported the agent {} from 4torm", agent.profile.name));
    Ok(Some(changes))
}

/// 4torm lets agents share a name.
fn free_name(wanted: &str, changes: &mut Vec<String>) -> Result<String> {
    let stem = excerpt(wanted.trim(), NAME_CHARS - 8);
    let (mut name, mut count) = (stem.clone(), 1);
    while Agent::find(&name)?.is_some() {
        count += 1;
        name = format!("{stem} {count}");
    }
    changes.extend((name != wanted.trim()).then(|| format!("Its name was taken or too long, and is now {name}.")));
    Ok(name)
}

/// "All" means all of 4torm's tools, not all of the catalog.
fn allowed(config: &Config, changes: &mut Vec<String>) -> Vec<String> {
    let chosen = config.tools.as_deref().unwrap_or_default();
    let mode = config.tool_mode.as_deref();
    let has_all = mode == Some("all") || mode != Some("selected") && chosen.is_empty();
    let unknown: Vec<_> = chosen.iter().filter(|name| TOOLS.iter().all(|(known, _)| known != name)).cloned().collect();
    if !unknown.is_empty() {
        changes.push(format!("It has lost the tools {}. Allow their like with agent.update.", unknown.join(", ")));
    }
    let kept = TOOLS.iter().filter(|(name, _)| has_all || chosen.iter().any(|chosen| chosen == name));
    let mut allow: Vec<_> = kept.flat_map(|(_, operations)| *operations).map(|name| (*name).to_owned()).collect();
    allow.dedup();
    if allow.iter().any(|name| name == "shell.run") {
        changes.push("It may use shell.run, which needs `witmoot plugin grant shell --command`.".into());
    }
    allow
}

fn known_skills(names: Vec<String>, changes: &mut Vec<String>) -> Result<Vec<String>> {
    let mut known = Vec::new();
    for name in names {
        match Skill::find(&name)? {
            Some(_) => known.push(name),
            None => changes.push(format!("It has lost the skill {}, which was not imported.", quoted(&name))),
        }
    }
    Ok(known)
}

/// A file in another program's folder does not get to open the whole machine.
fn sandbox(level: Option<&str>, changes: &mut Vec<String>) -> Sandbox {
    if level == Some("unrestricted") {
        changes.push("Its sandbox was unrestricted, and is now relaxed. agent.update can widen it again.".into());
    }
    if level == Some("strict") { Sandbox::Strict } else { Sandbox::Relaxed }
}
