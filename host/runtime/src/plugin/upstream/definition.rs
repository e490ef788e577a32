//! How to reach a server, as the operator says it and as a connection needs it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use witmoot_catalog::fold;
use witmoot_upstream::{Endpoint, Launch};

use super::{Record, credentials};
use crate::host::Shared;

const DEFAULT_TIMEOUT_MS: u64 = 60_000;
/// `npx` may have to download the server first.
const DEFAULT_START_TIMEOUT_MS: u64 = 60_000;
const MAX_TIMEOUT_MS: u64 = 24 * 60 * 60 * 1_000;
/// Every start of Witmoot reads it.
const MAX_BYTES: usize = 64 << 10;

/// Has either a command or a URL. In any of its texts, `{secret:NAME}` stands for that secret.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpstreamDefinition {
    /// The program, then its arguments.
    pub command: Vec<String>,
    /// A variable with no value gets the one that the host has.
    pub env: BTreeMap<String, Option<String>>,
    /// The default is a folder of its own in the home.
    pub cwd: Option<PathBuf>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    pub timeout_ms: Option<u64>,
    pub start_timeout_ms: Option<u64>,
}

impl UpstreamDefinition {
    pub(super) fn check(&self) -> Result<()> {
        let is_process = !self.command.is_empty();
        ensure!(is_process != self.url.is_some(), "give either a command, after `--`, or `--url`");
        ensure!(!is_process || self.headers.is_empty(), "headers go with `--url`; give a command `--env`");
        ensure!(is_process || self.env.is_empty() && self.cwd.is_none(), "only a command has variables and a folder");
        ensure!(self.cwd.as_ref().is_none_or(|folder| folder.is_absolute()), "give the folder's whole path");
        ensure!(self.command.first().is_none_or(|program| !program.is_empty()), "the program has no name");
        let is_unfit = |name: &String| name.is_empty() || name.contains(['=', '\0']);
        ensure!(!self.env.keys().any(is_unfit), "a variable's name cannot be empty or hold `=`");
        ensure!(
            [self.timeout_ms, self.start_timeout_ms].iter().flatten().all(|ms| (1..=MAX_TIMEOUT_MS).contains(ms)),
            "a time-out must be from a millisecond to a day"
        );
        ensure!(
            serde_json::to_string(self)?.len() <= MAX_BYTES,
            "a server's command, variables and headers may take {MAX_BYTES} bytes; put the rest in a file"
        );
        Ok(())
    }

    /// MCP clients start Witmoot with a PATH of their own, which often lacks `node`. So a server keeps the one
    /// under which it was added, less the relative folders, where an agent could put a program.
    pub(super) fn keep_path(&mut self) {
        if let Some(path) = std::env::var_os("PATH").filter(|_| !self.command.is_empty()) {
            let path = std::env::join_paths(std::env::split_paths(&path).filter(|folder| folder.is_absolute()));
            let path = path.ok().and_then(|path| path.into_string().ok()).filter(|path| !path.is_empty());
            self.env.entry("PATH".into()).or_insert(path);
        }
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS))
    }
}

impl Record {
    /// Also returns the secrets that are in it. `unsaved` are secrets that are not in the home yet.
    pub(super) fn launch(
        &self,
        host: &Shared,
        unsaved: &BTreeMap<String, String>,
    ) -> Result<(Launch, Vec<String>), String> {
        let (definition, mut secrets, mut inherited) = (&self.definition, Vec::new(), Vec::new());
        let mut fill = |text: &String| {
            credentials::fill(text, |name| {
                let value = unsaved.get(name).cloned().map_or_else(|| host.home.secrets().get(name), Ok)?;
                secrets.push(value.clone());
                Ok(value)
            })
        };
        let endpoint = if let Some((program, arguments)) = definition.command.split_first() {
            let mut environment = BTreeMap::new();
            for (name, value) in &definition.env {
                let value = match value {
                    Some(text) => fill(text)?,
                    None => {
                        let unset = |_| format!("it needs the variable {name}, which is not set where Witmoot runs");
                        let value = std::env::var(name).map_err(unset)?;
                        inherited.extend(credentials::is_credential(name, &value).then(|| value.clone()));
                        value
                    }
                };
                environment.insert(name.clone(), value);
            }
            Endpoint::Command {
                program: fill(program)?,
                arguments: arguments.iter().map(&mut fill).collect::<Result<_, _>>()?,
                environment,
                folder: definition.cwd.clone().map_or_else(|| self.own_folder(host), Ok)?,
            }
        } else {
            let url = fill(definition.url.as_ref().ok_or("it has neither a command nor a URL")?)?;
            let headers = definition.headers.iter().map(|(name, value)| Ok((name.clone(), fill(value)?)));
            Endpoint::Url { url, headers: headers.collect::<Result<_, String>>()? }
        };
        let launch = Launch {
            endpoint,
            start_timeout: Duration::from_millis(definition.start_timeout_ms.unwrap_or(DEFAULT_START_TIMEOUT_MS)),
            max_message_bytes: host.limits.output,
            epoch: self.epoch.clone(),
        };
        Ok((launch, [secrets, inherited].concat()))
    }

    /// Not the project's: `npx` and `python` run what they find in their folder, and agents write there.
    fn own_folder(&self, host: &Shared) -> Result<PathBuf, String> {
        witmoot_catalog::check_server_name(&self.name).map_err(|invalid| invalid.0)?;
        let folder = host.home.path().join("upstream").join(fold(&self.name));
        let made = witmoot_store::create_private_dir(&folder);
        made.map_err(|error| format!("its folder, {}, cannot be made: {error}", folder.display())).map(|()| folder)
    }
}
