//! 4torm's skills and agents, with their workspaces and memories.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use serde_json::{Map, Value, json};

use super::report::{Part, Remark, Report};
use super::sender::{Piece, Sender};
use super::text;
use crate::commands::skill::folder::{self, LeftOut, Texts};
use crate::site::Site;

const REGISTRY: &str = "agents/registry.json";
const REGISTRY_BYTES: usize = 64 << 20;
/// For each agent's workspace, and for its memories.
const MOST_FILES: usize = 2_000;
const MOST_BYTES: usize = 64 << 20;
const OTHER_FOLDERS: [(&str, &str); 5] = [
    ("convection", "Meetings are not imported."),
    ("cyclone", "Studios are not imported."),
    ("tradewind", "Workflows are not imported."),
    ("tide", "Schedules are not imported."),
    ("mcp", "MCP servers are not imported. Add them with `witmoot upstream add`."),
];

pub(super) fn run(site: &Site, dir: &Path, as_json: bool) -> Result<ExitCode> {
    let is_data = |data: &PathBuf| data.join(REGISTRY).exists() || data.join("skills").is_dir();
    let data = [dir.join("data"), dir.to_owned()].into_iter().find(is_data).with_context(|| {
        format!("{} has no {REGISTRY} and no skills; give 4torm's folder, or the data folder in it", dir.display())
    })?;
    let agents = registry(&data.join(REGISTRY))?;
    let others = OTHER_FOLDERS.iter().filter(|(name, _)| data.join(name).exists());
    let others = others.map(|(name, reason)| Remark { origin: (*name).into(), reason: (*reason).into() });
    let left_out = others.chain(providers(&data, &agents)).collect();
    let report = Report::new(&std::path::absolute(&data)?, &site.project()?, left_out);
    super::deliver(site, report, as_json, |sender| {
        sender.part(Part::Agent, |sender| {
            send_skills(sender, &data.join("skills"))?;
            agents.into_iter().try_for_each(|(id, entry)| send_agent(sender, &data, &id, entry))
        })
    })
}

fn registry(file: &Path) -> Result<Map<String, Value>> {
    if !file.exists() {
        return Ok(Map::new());
    }
    let read = text::read_json(file, REGISTRY_BYTES).map_err(|reason| anyhow!(reason));
    // A few mended bytes do for a transcript, but here another encoding would garble every name and prompt.
    if read.is_ok() {
        let refusal = || format!("{} is not text in UTF-8 or UTF-16; save it as UTF-8", file.display());
        witmoot_catalog::decode_text(&fs::read(file)?).with_context(refusal)?;
    }
    let parsed = read.and_then(|read| Ok(serde_json::from_str(&read.text)?));
    parsed.with_context(|| format!("{} is not 4torm's registry of agents", file.display()))
}

/// How to add each provider that an agent uses. Its key stays where it is.
fn providers(data: &Path, agents: &Map<String, Value>) -> Vec<Remark> {
    let file =
        folder::read(&data.join("providers.json")).ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
    let known = file.as_ref().and_then(|file| file["providers"].as_array()).map_or(&[][..], Vec::as_slice);
    let used: BTreeSet<_> =
        agents.values().filter_map(|agent| Some(agent["model"].as_str()?.split_once(':')?.0)).collect();
    // People paste the command, and an address may hold a key.
    let is_plain = |text: &&str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/".contains(c));
    let remark = |name: &str| {
        let url =
            known.iter().find(|provider| provider["id"] == name).and_then(|provider| provider["baseUrl"].as_str());
        let command = format!("witmoot provider add {name} --base-url {}", url.filter(is_plain).unwrap_or("URL"));
        let reason =
            format!("Providers and keys are not imported. Run `{command}`, with --key-secret if it has a key.");
        Remark { origin: "providers.json".into(), reason }
    };
    used.into_iter().filter(is_plain).map(remark).collect()
}

fn send_skills(sender: &mut Sender, skills: &Path) -> Result<()> {
    if !skills.is_dir() {
        return Ok(());
    }
    let entries = fs::read_dir(skills).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let dirs: BTreeSet<PathBuf> = entries.with_context(|| format!("cannot read {}", skills.display()))?;
    for dir in dirs.iter().filter(|dir| dir.is_dir()) {
        let origin = format!("skills/{}", dir.file_name().unwrap_or_default().display());
        match folder::skill(dir) {
            Ok((skill, left_out)) => {
                skip_all(sender, &origin, left_out);
                push(sender, &Piece { origin: &origin, kind: "skill", id: None, text: &skill.to_string() })?;
            }
            Err(reason) => sender.skip(&origin, reason),
        }
    }
    Ok(())
}

fn send_agent(sender: &mut Sender, data: &Path, id: &str, mut entry: Value) -> Result<()> {
    let origin = format!("{REGISTRY}, {id}");
    let is_folder_name = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !is_folder_name || !entry.is_object() {
        sender.skip(&origin, "It is not an agent with an id of letters, digits, - and _.");
        return Ok(());
    }
    let (workspace, memory) = (format!("agents/{id}/.workspace"), format!("agents/{id}/memory"));
    if entry["config"]["workspace"].as_str().is_some_and(|own| !own.is_empty() && !own.contains(&workspace)) {
        sender.skip(&origin, "It has a workspace elsewhere, whose files are not copied.");
    }
    // 4torm goes by this file. The registry has only a copy of it.
    let prompt = format!("{workspace}/role-prompt.md");
    if data.join(&prompt).symlink_metadata().is_ok() && (entry["config"].is_object() || entry["config"].is_null()) {
        match folder::read(&data.join(&prompt)) {
            Ok(text) => entry["config"]["rolePrompt"] = text.trim().into(),
            Err(reason) => sender.skip(&prompt, reason),
        }
    }
    push(sender, &Piece { origin: &origin, kind: "agent", id: Some(id), text: &entry.to_string() })?;

    for (path, text) in texts(sender, data, &workspace, &["role-prompt.md", "config.json"]) {
        let (origin, file) = (format!("{workspace}/{path}"), json!({ "path": path, "text": text }).to_string());
        push(sender, &Piece { origin: &origin, kind: "file", id: Some(id), text: &file })?;
    }
    for (path, text) in texts(sender, data, &memory, &["index.md"]) {
        push(sender, &Piece { origin: &format!("{memory}/{path}"), kind: "memory", id: Some(id), text: &text })?;
    }
    Ok(())
}

fn texts(sender: &mut Sender, data: &Path, origin: &str, except: &[&str]) -> Vec<(String, String)> {
    let dir = data.join(origin);
    match dir.symlink_metadata() {
        Ok(facts) if facts.is_dir() => {
            let Texts { files, left_out, .. } = Texts::read(&dir, except, MOST_FILES, MOST_BYTES);
            skip_all(sender, origin, left_out);
            return files;
        }
        Ok(_) => sender.skip(origin, "It is a link, or not a folder."),
        Err(_) => {}
    }
    Vec::new()
}

fn skip_all(sender: &mut Sender, origin: &str, left_out: LeftOut) {
    left_out.into_iter().for_each(|(path, reason)| sender.skip(&format!("{origin}/{path}"), reason));
}

/// Each piece takes synced writes of its own, so few go in one call.
fn push(sender: &mut Sender, piece: &Piece) -> Result<()> {
    sender.expect(1);
    sender.push_records(piece, 10).map(drop)
}
