//! The operator's changes to upstream servers. None of this is in the catalog, so no agent can reach it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use witmoot_catalog::{check_server_name, fold, namespace_of};

use super::keeper::Keeper;
use super::{Record, Remembered, SERVERS, TOOLS, UpstreamCondition, UpstreamDefinition, credentials};
use crate::plugin::change::Change;
use crate::plugin::{Plugins, Registry};
use crate::{Caller, Host};

/// Every method blocks, and those that connect do so for as long as the server takes to start.
pub struct Upstreams<'a>(Plugins<'a>);

/// It holds no secret.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UpstreamListing {
    pub name: String,
    /// What the names of its operations start with.
    pub namespace: String,
    pub enabled: bool,
    #[serde(flatten)]
    pub definition: UpstreamDefinition,
    /// Made of what looked like credentials in its definition.
    pub own_secrets: Vec<String>,
    /// Of MCP.
    pub revision: String,
    /// As the server spells them.
    pub tools: Vec<String>,
    /// Tools that had no usable name, or found no room.
    pub left_out: usize,
}

impl Host {
    pub fn upstreams<'a>(&'a self, operator: &'a Caller) -> Upstreams<'a> {
        Upstreams(self.plugins(operator))
    }
}

impl Upstreams<'_> {
    /// Starts nothing.
    pub fn list(&self) -> Result<Vec<UpstreamListing>> {
        Ok(self.0.host.registry()?.upstreams.0.values().map(|(record, tools)| listing(record, tools)).collect())
    }

    /// Starts nothing. The reason for a failure holds no secret.
    pub fn condition(&self, name: &str) -> Result<UpstreamCondition> {
        let (host, registry) = (self.0.host, self.0.host.registry()?);
        let record = find(&registry, name)?;
        let why = match host.upstreams.condition(&fold(name), &record.epoch) {
            UpstreamCondition::Failed(why) => why,
            other => return Ok(other),
        };
        Ok(UpstreamCondition::Failed(match record.launch(host, &BTreeMap::new()) {
            Ok((_, secrets)) => Keeper::new(host, record, None, secrets).disclosed().mask(why),
            Err(unlaunchable) => unlaunchable,
        }))
    }

    /// Connects first, and adds only a server that lists its tools.
    pub fn add(&self, name: &str, mut definition: UpstreamDefinition) -> Result<UpstreamListing> {
        check_server_name(name)?;
        definition.check()?;
        let is_free = |registry: &Registry| {
            ensure!(
                !registry.upstreams.0.contains_key(&fold(name)),
                "there is a server `{name}` already; to replace it, first run `witmoot upstream remove {name}`"
            );
            Ok(())
        };
        is_free(&*self.0.host.registry()?)?;
        let secrets = credentials::take_out(name, &mut definition, &self.0.host.home.secrets())?;
        definition.keep_path();
        let own_secrets = secrets.keys().cloned().collect();
        let record = Record { name: name.to_owned(), definition, disabled: false, epoch: new_epoch(), own_secrets };
        let tools = self.probe(&record, &secrets).map_err(|why| anyhow!("`{name}` was not added: {why}"))?;
        let save = || {
            secrets.iter().try_for_each(|(name, value)| self.0.set_secret(name, Some(value)))?;
            self.0.change("upstream.add", |registry| {
                is_free(registry)?;
                let change = Change::new(format!("Added the upstream server {name}"));
                Ok(change.put(&SERVERS, &fold(name), &record).put(&TOOLS, &fold(name), &tools))
            })
        };
        save().inspect_err(|_| self.forget_secrets(&record))?;
        Ok(listing(&record, &tools))
    }

    /// Whatever the server keeps in its folder stays.
    pub fn remove(&self, name: &str) -> Result<()> {
        let record = find(&*self.0.host.registry()?, name)?.clone();
        self.0.change("upstream.remove", |registry| {
            let change = Change::new(format!("Removed the upstream server {}", find(registry, name)?.name));
            Ok(change.delete(&SERVERS, &fold(name)).delete(&TOOLS, &fold(name)))
        })?;
        self.forget_secrets(&record);
        Ok(())
    }

    pub fn set_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        let (command, verb) = if disabled { ("upstream.disable", "Disabled") } else { ("upstream.enable", "Enabled") };
        self.0.change(command, |registry| {
            let record = find(registry, name)?;
            let change = Change::new(format!("{verb} the upstream server {}", record.name));
            let changed = Record { disabled, epoch: new_epoch(), ..record.clone() };
            Ok(if record.disabled == disabled { change } else { change.put(&SERVERS, &fold(name), &changed) })
        })
    }

    /// Has every host drop its connection and forget the server's failures, and lists the tools again.
    pub fn reconnect(&self, name: &str) -> Result<UpstreamListing> {
        self.0.change("upstream.reconnect", |registry| {
            let record = Record { epoch: new_epoch(), ..find(registry, name)?.clone() };
            ensure!(!record.disabled, "`{name}` is disabled; first run `witmoot upstream enable {name}`");
            let change = Change::new(format!("Reconnecting to the upstream server {}", record.name));
            Ok(change.put(&SERVERS, &fold(name), &record))
        })?;
        let record = find(&*self.0.host.registry()?, name)?.clone();
        let tools = self.probe(&record, &BTreeMap::new()).map_err(|why| {
            self.0.host.upstreams.note_failed_probe(fold(name), record.epoch.clone(), why.clone());
            anyhow!("`{name}` is unavailable: {why}")
        })?;
        self.0.change("upstream.refresh", |registry| {
            let known = registry.upstreams.0.get(&fold(name));
            let is_news = known.is_some_and(|(now, known)| now.epoch == record.epoch && *known != tools);
            let change = Change::new(format!("The upstream server {} lists other tools", record.name));
            Ok(if is_news { change.put(&TOOLS, &fold(name), &tools) } else { change })
        })?;
        Ok(listing(&record, &tools))
    }

    fn probe(&self, record: &Record, unsaved: &BTreeMap<String, String>) -> Result<Remembered, String> {
        let host = self.0.host;
        let (launch, secrets) = record.launch(host, unsaved)?;
        let keeper = Arc::new(Keeper::new(host, record, None, secrets));
        let listed = host.threads.block_on(witmoot_upstream::probe(&launch, keeper.clone()));
        listed.map(|listing| keeper.note(&listing)).map_err(|why| keeper.disclosed().mask(why))
    }

    /// One that is not in this home needs no removing.
    fn forget_secrets(&self, record: &Record) {
        for name in &record.own_secrets {
            self.0.set_secret(name, None).ok();
        }
    }
}

fn find<'a>(registry: &'a Registry, name: &str) -> Result<&'a Record> {
    let found = registry.upstreams.0.get(&fold(name)).map(|(record, _)| record);
    found.ok_or_else(|| anyhow!("there is no upstream server {name:?}; see `witmoot upstream list`"))
}

fn listing(record: &Record, remembered: &Remembered) -> UpstreamListing {
    let (Record { name, definition, disabled, own_secrets, .. }, listed) = (record.clone(), remembered.listing());
    UpstreamListing {
        namespace: namespace_of(&name),
        name,
        enabled: !disabled,
        definition,
        own_secrets,
        revision: listed.revision,
        tools: listed.tools.into_iter().map(|tool| tool.name).collect(),
        left_out: listed.left_out,
    }
}

fn new_epoch() -> String {
    hex::encode(rand::random::<[u8; 8]>())
}
