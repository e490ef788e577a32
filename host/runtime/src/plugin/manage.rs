//! The operator's changes to plugins. None of this is in the catalog, so no agent can reach it.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use witmoot_catalog::{Description, fold, without_signature};

use super::Halt;
use super::change::Change;
use super::installed::Installed;
use super::registry::Slot;
use super::source::Source;
use crate::Caller;
use crate::host::Shared;

pub struct Plugins<'a> {
    pub(crate) host: &'a Arc<Shared>,
    pub(crate) operator: &'a Caller,
}

pub struct Listing {
    pub name: String,
    pub built_in: bool,
    pub digest: String,
    /// Or why it cannot be loaded.
    pub description: Result<Arc<Description>, String>,
    pub halt: Option<Halt>,
    pub disabled: bool,
    pub publisher: Option<String>,
    pub signer: Option<String>,
    /// The digest of the version that a rollback returns to.
    pub previous: Option<String>,
    pub settings: BTreeMap<String, String>,
}

impl Plugins<'_> {
    pub fn list(&self) -> Result<Vec<Listing>> {
        Ok(self.host.registry()?.slots.values().map(|slot| listing(slot)).collect())
    }

    pub fn get(&self, name: &str) -> Result<Listing> {
        self.host.registry()?.slot(name).map(|slot| listing(slot))
    }

    /// The package of a plugin that may run, without its signature: for a throwaway home, which trusts no key.
    pub fn package(&self, name: &str) -> Result<Vec<u8>> {
        let registry = self.host.registry()?;
        let slot = registry.slot(name)?;
        slot.runnable()?;
        Ok(without_signature(&slot.source.read().map_err(anyhow::Error::msg)?)?.to_vec())
    }

    /// The plugins that the operator's choices keep from running. It reads no file.
    pub fn halted(&self) -> Result<Vec<String>> {
        let registry = self.host.registry()?;
        Ok(registry.slots.values().filter(|slot| slot.halt.is_some()).map(|slot| slot.record.name.clone()).collect())
    }

    /// Its records stay in each project's store, and so its name stays its publisher's.
    pub fn remove(&self, name: &str) -> Result<()> {
        self.change("plugin.remove", |registry| {
            let slot = registry.slot(name)?;
            let name = &slot.record.name;
            if let Source::BuiltIn(_) = slot.source {
                bail!(
                    "`{name}` is built in, so it cannot be removed; turn it off with `witmoot plugin disable {name}`"
                );
            } else if let Some(importer) = registry.importers(name).next() {
                bail!("`{}` imports `{name}`; remove it first", importer.name());
            }
            Ok(Change::new(format!("Removed {name}")).put_plugin(&slot.record.vacated()))
        })?;
        self.sweep();
        Ok(())
    }

    /// Lets any publisher have the name of a removed plugin, and with it that plugin's records.
    /// `confirm` is told whose it is.
    pub fn release(&self, name: &str, confirm: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let bound = |registry: &super::Registry| {
            ensure!(
                !registry.slots.contains_key(&fold(name)),
                "`{name}` is installed; first run `witmoot plugin remove {name}`"
            );
            let bound = registry.record(name).and_then(|record| Some((record.clone(), record.publisher.clone()?)));
            bound.ok_or_else(|| anyhow!("the name {name:?} belongs to no publisher"))
        };
        confirm(&bound(&*self.host.registry()?)?.1)?;
        self.change("plugin.release", |registry| {
            let (record, publisher) = bound(registry)?;
            let change = Change::new(format!("Released the name {} from {publisher}", record.name));
            Ok(change.put_plugin(&Installed { publisher: None, ..record }))
        })
    }

    /// With no value, the setting goes back to its default.
    pub fn set(&self, name: &str, setting: &str, value: Option<&str>) -> Result<()> {
        self.edit("plugin.set", name, |slot, record| {
            let plugin = slot.load().map_err(|why| anyhow!("`{name}` cannot run: {why}"))?;
            plugin.description.manifest.check_setting(setting, value)?;
            match value {
                Some(value) => record.settings.insert(setting.to_owned(), value.to_owned()),
                None => record.settings.remove(setting),
            };
            Ok(format!("Set {setting} of {}", record.name))
        })
    }

    pub fn set_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        let (command, verb) = if disabled { ("plugin.disable", "Disabled") } else { ("plugin.enable", "Enabled") };
        self.edit(command, name, |_, record| {
            record.disabled = disabled;
            Ok(format!("{verb} {}", record.name))
        })
    }
}

fn listing(slot: &Slot) -> Listing {
    let (plugin, record) = (slot.load(), &slot.record);
    Listing {
        name: record.name.clone(),
        built_in: matches!(slot.source, Source::BuiltIn(_)),
        digest: slot.source.digest().to_owned(),
        halt: slot.halt.clone(),
        disabled: record.disabled,
        publisher: record.digest.as_ref().and(record.publisher.clone()),
        signer: record.signer.clone(),
        previous: record.previous.clone(),
        settings: plugin.as_ref().map(|plugin| plugin.settings.clone()).unwrap_or_default(),
        description: plugin.map(|plugin| plugin.description.clone()),
    }
}
