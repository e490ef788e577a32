//! `skill`: the skills that resident agents can be given.

pub(super) mod folder;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Subcommand;
use serde_json::{Value, json};
use witmoot_runtime::Role;

use super::run::block_on;
use crate::site::{RunArgs, Site};
use crate::terminal;

const SHOWN_CHARS: usize = 80;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add skills from their folders, replacing any of the same name
    Add {
        /// A folder with a SKILL.md, whose other text files go with it, or a folder of such folders
        #[arg(required = true, value_name = "DIR")]
        dirs: Vec<PathBuf>,
    },
    /// List this project's skills
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a skill that no agent has
    Remove { name: String },
}

pub(crate) fn run(site: &Site, command: Command) -> Result<()> {
    let (host, caller) = (site.start(&RunArgs::default())?, site.caller(Role::Operator)?);
    let call = |function: &str, arguments: Value| -> Result<Value> {
        let called = host.0.call(caller.clone(), format!("agent.skill.{function}"), arguments.to_string());
        Ok(serde_json::from_str(&block_on(called)?.outcome?)?)
    };
    match command {
        Command::Add { dirs } => dirs.iter().flat_map(|dir| folder::skills_at(dir)).try_for_each(|dir| {
            let refusal = || format!("cannot add the skill in {}", dir.display());
            let (skill, left_out) = folder::skill(&dir).map_err(|reason| anyhow!(reason)).with_context(refusal)?;
            let added = call("add", skill).with_context(refusal)?;
            left_out.iter().for_each(|(path, reason)| terminal::note(&format!("Left out {path}: {reason}")));
            let (name, files) = (text(&added["name"]), terminal::count(files(&added) as u64, "file", "files"));
            Ok(terminal::say(&format!("Added the skill {name}, with {files} beside SKILL.md."))?)
        }),
        Command::List { json } => {
            let (mut skills, mut after) = (Vec::new(), Value::Null);
            loop {
                let mut page = call("list", json!({ "after": after }))?;
                skills.extend(serde_json::from_value::<Vec<Value>>(page["skills"].take())?);
                after = page["next"].take();
                if after.is_null() {
                    return Ok(show(skills, json)?);
                }
            }
        }
        Command::Remove { name } => {
            let removed = call("remove", json!({ "name": name }))?;
            Ok(terminal::say(&format!("Removed the skill {}.", text(&removed["name"])))?)
        }
    }
}

fn show(skills: Vec<Value>, as_json: bool) -> std::io::Result<()> {
    if as_json {
        return terminal::say_json(&Value::from(skills).to_string());
    } else if skills.is_empty() {
        return terminal::say("There are no skills. Add one with `witmoot skill add DIR`.");
    }
    let row = |skill: &Value| {
        let description = text(&skill["description"]).chars().take(SHOWN_CHARS).collect();
        vec![text(&skill["name"]).to_owned(), files(skill).to_string(), description]
    };
    let heading = ["NAME", "FILES", "DESCRIPTION"].map(String::from).to_vec();
    terminal::say_table(&[heading].into_iter().chain(skills.iter().map(row)).collect::<Vec<_>>())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn files(skill: &Value) -> usize {
    skill["files"].as_array().map_or(0, Vec::len)
}
