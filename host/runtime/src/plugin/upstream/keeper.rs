//! The host, as one server's connection sees it.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::process::{Child, Command};
use witmoot_catalog::{BRIDGE, Role, fold};
use witmoot_upstream::{Listing, Tether};

use super::{Record, Remembered, TOOLS};
use crate::Caller;
use crate::host::Shared;
use crate::plugin::change::Change;
use crate::plugin::{Plugins, Registry};
use crate::sandbox::tree;
use crate::secrets::Disclosed;

/// Who the ledger says has noted a server's new tools.
const HOST_IDENTITY: &str = "witmoot";

pub(super) struct Keeper {
    host: Arc<Shared>,
    name: String,
    epoch: String,
    revision: Option<String>,
    /// Those that the server has, and so may repeat.
    secrets: Vec<String>,
}

impl Keeper {
    pub(super) fn new(host: &Arc<Shared>, record: &Record, revision: Option<String>, secrets: Vec<String>) -> Self {
        Self { host: host.clone(), name: record.name.clone(), epoch: record.epoch.clone(), revision, secrets }
    }

    pub(super) fn disclosed(&self) -> Disclosed {
        let disclosed = Disclosed::default();
        self.secrets.iter().for_each(|secret| disclosed.add(secret));
        disclosed
    }

    pub(super) fn note(&self, listing: &Listing) -> Remembered {
        let json = self.disclosed().mask_json(serde_json::json!(listing).to_string());
        Remembered { name: self.name.clone(), revision: Some(listing.revision.clone()), listing: Some(json) }
    }

    /// None once the operator has removed, disabled or reconnected the server.
    fn known<'a>(&self, registry: &'a Registry) -> Option<&'a Remembered> {
        let (record, remembered) = registry.upstreams.0.get(&fold(&self.name))?;
        (record.epoch == self.epoch && !record.disabled).then_some(remembered)
    }
}

impl witmoot_upstream::Keeper for Keeper {
    fn spawn(&self, command: Command) -> BoxFuture<'static, std::io::Result<(Child, Tether)>> {
        Box::pin(async { tree::spawn(command).await.map(|(child, tree)| (child, Box::new(tree) as Tether)) })
    }

    fn revision(&self) -> Option<String> {
        self.revision.clone()
    }

    fn remember(&self, listing: Listing) {
        let listed = self.note(&listing);
        let is_news = |registry: &Registry| self.known(registry).is_some_and(|known| *known != listed);
        let write = || {
            if !is_news(&*self.host.registry()?) {
                return Ok(());
            }
            let operator = Caller::claimed(HOST_IDENTITY, None, Role::Operator).map_err(anyhow::Error::msg)?;
            Plugins { host: &self.host, operator: &operator }.change("upstream.refresh", |registry| {
                let change =
                    Change::new(format!("The upstream server {} lists {} tools", self.name, listing.tools.len()));
                Ok(if is_news(registry) { change.put(&TOOLS, &fold(&self.name), &listed) } else { change })
            })
        };
        if let Err(error) = write() {
            tracing::warn!("cannot note the tools of the upstream server `{}`: {error:#}", self.name);
        }
    }

    /// A store that cannot be read now is no reason to end a server. No call reaches it meanwhile.
    fn is_wanted(&self) -> bool {
        let Ok(registry) = self.host.registry() else { return true };
        self.known(&registry).is_some() && registry.slot(BRIDGE).is_ok_and(|bridge| bridge.halt.is_none())
    }
}
