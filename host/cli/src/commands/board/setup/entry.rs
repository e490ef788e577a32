//! Our server's entry in a client's configuration.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};
use witmoot_runtime::Role;

use super::launch::{Launch, spelled};
use super::{Client, EntryArgs, Jsonc, UserFile};
use crate::commands::board::BoardFlags;
use crate::site::Site;
use crate::terminal::note;

/// Each overrides the project that the entry names.
const STORE_VARIABLES: [&str; 2] = ["WITMOOT_DIR", "OCTOBOARD_DIR"];
const REMOTE_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];

pub(super) struct Entry {
    pub(super) launch: Launch,
    pub(super) is_board: bool,
    client: Client,
    name: String,
    /// The variable that names the agent, unless the user has just chosen a name.
    default_agent: Option<&'static str>,
}

impl Entry {
    pub(super) fn new(
        site: &Site,
        flags: Option<&BoardFlags>,
        client: Client,
        root: Option<&Path>,
        args: &EntryArgs,
    ) -> Result<Self> {
        let agent = args.agent.clone().unwrap_or_else(|| client.agent());
        Site { identity: Some(agent.clone()), ..site.clone() }.caller(Role::Agent).context("--agent")?;
        let is_board = flags.is_some();
        let (name, variable) = if is_board { ("blackboard", "OCTOBOARD_AGENT") } else { ("witmoot", "WITMOOT_AGENT") };
        let name = args.name.clone().unwrap_or_else(|| name.into());
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        ensure!(is_plain, "--name: clients take only letters, digits, - and _ in a server's name");

        let mut launch = Launch::of(site)?;
        launch.args.insert(0, "mcp".into());
        if site.chosen_project()?.is_none() {
            launch.args.extend(["--project".into(), site.project()?.name]);
        }
        if let Some(root) = root {
            launch.args.extend(["--project-root".into(), spelled(root)?]);
        }
        launch.env.insert(0, (variable, agent));
        if let Some(flags) = flags {
            launch.args.extend(["--surface".into(), "board".into()]);
            let given = [("OCTOBOARD_PROVIDER", &flags.provider), ("OCTOBOARD_MODEL", &flags.model)];
            let given = given.into_iter().chain([("OCTOBOARD_CLI", &flags.cli)]);
            launch.env.extend(given.filter_map(|(name, value)| Some((name, value.clone()?))));
        }
        Ok(Self { launch, is_board, client, name, default_agent: args.agent.is_none().then_some(variable) })
    }

    /// The file, and the text that it should have. A file that `is_shared` serves all of the user's projects.
    pub(super) fn plan(&mut self, path: PathBuf, is_shared: bool) -> Result<(UserFile, String)> {
        let file = UserFile::read(path)?;
        let text = self.succeed(&file.text, is_shared).and_then(|()| self.merged_into(&file.text));
        let text = text.with_context(|| file.left_alone())?;
        Ok((file, text))
    }

    /// Takes over from an entry of the same name, if that is safe, and keeps the name that its agent had.
    fn succeed(&mut self, text: &str, is_shared: bool) -> Result<()> {
        let name = &self.name;
        let earlier = self.earlier(text)?;
        let advice = "remove it, or give this one another name with --name";
        ensure!(REMOTE_KEYS.iter().all(|key| earlier[key].is_null()), "its server {name} is a remote one; {advice}");
        let args = earlier["args"].as_array().map_or(&[][..], Vec::as_slice);
        if let Some([_, pinned]) = args.windows(2).find(|pair| pair[0] == "--project") {
            let is_ours = self.launch.args.iter().any(|arg| pinned == arg);
            ensure!(is_ours || !is_shared, "its server {name} is for the project {pinned}; {advice}");
        }
        for variable in self.stale_variables().filter(|variable| !earlier["env"][variable].is_null()) {
            note(&format!("Dropping {variable}={}, which would override the project.", earlier["env"][variable]));
        }
        self.keep_agent(&earlier);
        Ok(())
    }

    /// For showing what would be written. A file that cannot be read has no name to keep.
    pub(super) fn keep_agent_of(&mut self, path: PathBuf) {
        if let Ok(earlier) = UserFile::read(path).and_then(|file| self.earlier(&file.text)) {
            self.keep_agent(&earlier);
        }
    }

    fn keep_agent(&mut self, earlier: &Value) {
        if let Some(agent) = self.default_agent.and_then(|variable| earlier["env"][variable].as_str()) {
            self.launch.env[0].1 = agent.into();
        }
    }

    /// The entry of the same name in a client's file, or null.
    fn earlier(&self, text: &str) -> Result<Value> {
        let (name, servers) = (&self.name, self.client.servers());
        Ok(match self.client {
            Client::Codex => witmoot_catalog::parse_toml::<Value>(text)?[servers][name].clone(),
            _ => Jsonc::parse(text)?.get(&[servers, name]).clone(),
        })
    }

    fn stale_variables(&self) -> impl Iterator<Item = &'static str> {
        STORE_VARIABLES.into_iter().filter(|variable| self.launch.env.iter().all(|(ours, _)| ours != variable))
    }

    /// Sets the entry's command, arguments and variables, and leaves all else as it is.
    pub(super) fn merged_into(&self, text: &str) -> Result<String> {
        if self.client == Client::Codex { self.merged_into_toml(text) } else { self.merged_into_json(text) }
    }

    fn merged_into_json(&self, text: &str) -> Result<String> {
        let (mut settings, servers, name) = (Jsonc::parse(text)?, self.client.servers(), self.name.as_str());
        if self.client == Client::Vscode {
            settings.set(&[servers, name, "type"], &json!("stdio"))?;
        }
        settings.set(&[servers, name, "command"], &json!(self.launch.program))?;
        settings.set(&[servers, name, "args"], &json!(self.launch.args))?;
        for (variable, value) in &self.launch.env {
            settings.set(&[servers, name, "env", variable], &json!(value))?;
        }
        self.stale_variables().try_for_each(|variable| settings.remove(&[servers, name, "env", variable]))?;
        Ok(settings.into_text())
    }

    fn merged_into_toml(&self, text: &str) -> Result<String> {
        let mut settings: DocumentMut = text.parse()?;
        let entry = table(table(settings.as_table_mut(), self.client.servers())?, &self.name)?;
        assign(entry, "command", self.launch.program.as_str().into());
        assign(entry, "args", self.launch.args.iter().collect::<Array>().into());
        let env = table(entry, "env")?;
        for (variable, value) in &self.launch.env {
            assign(env, variable, value.into());
        }
        for variable in self.stale_variables() {
            env.remove(variable);
        }
        let merged = settings.to_string();
        Ok(if text.contains("\r\n") { merged.replace("\r\n", "\n").replace('\n', "\r\n") } else { merged })
    }
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("{key} is not a table"))
}

/// Keeps the comments around the value that it replaces.
fn assign(table: &mut dyn TableLike, key: &str, mut value: toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}
