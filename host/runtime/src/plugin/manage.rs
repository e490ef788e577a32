//! The operator's changes to plugins. None of this is in the catalog, so no agent can reach it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use witmoot_catalog::{Description, Package, digest, fold};
use witmoot_store::{Draft, Transaction, write_atomically};

use super::Registry;
use super::installed::Installed;
use super::loaded::{Source, link};
use super::registry::Slot;
use crate::Caller;
use crate::host::Shared;

pub struct Plugins<'a> {
    pub(crate) host: &'a Shared,
    pub(crate) operator: &'a Caller,
}

/// A package that has been read and can be shown to the operator. Nothing of it has been compiled.
pub struct Candidate {
    pub description: Arc<Description>,
    pub digest: String,
    bytes: Vec<u8>,
}

pub struct Listing {
    pub name: String,
    pub built_in: bool,
    pub digest: String,
    /// Or why it cannot run.
    pub description: Result<Arc<Description>, String>,
    pub settings: BTreeMap<String, String>,
}

impl Plugins<'_> {
    pub const MAX_PACKAGE_BYTES: usize = 128 << 20;

    pub fn list(&self) -> Result<Vec<Listing>> {
        let listing = |slot: &Arc<Slot>| {
            let plugin = slot.load();
            Listing {
                name: slot.record.name.clone(),
                built_in: matches!(slot.source, Source::BuiltIn(_)),
                digest: slot.source.digest().to_owned(),
                settings: plugin.as_ref().map(|plugin| plugin.settings.clone()).unwrap_or_default(),
                description: plugin.map(|plugin| plugin.description.clone()),
            }
        };
        Ok(self.host.registry()?.slots.values().map(listing).collect())
    }

    pub fn examine(&self, bytes: Vec<u8>) -> Result<Candidate> {
        let description = Package::read(&bytes)?.describe()?;
        let (registry, name) = (self.host.registry()?, &description.manifest.name);
        match registry.slots.get(&fold(name)) {
            Some(slot) if matches!(slot.source, Source::BuiltIn(_)) => {
                bail!("the name `{name}` belongs to a built-in plugin; rename this one")
            }
            Some(slot) if slot.record.name != *name => {
                bail!("the name `{name}` is too like that of the installed `{}`; rename one", slot.record.name)
            }
            _ => {}
        }
        check_imports(&registry, &description)?;
        Ok(Candidate { description: Arc::new(description), digest: digest(&bytes), bytes })
    }

    /// Installs a plugin, or replaces its version. Its settings and data stay.
    pub fn install(&self, candidate: &Candidate) -> Result<()> {
        let Candidate { description, digest, bytes } = candidate;
        let (name, version) = (&description.manifest.name, &description.manifest.version);
        link(self.host, description, digest, || Ok(bytes)).map_err(|why| anyhow!("`{name}` cannot run: {why}"))?;
        let file = self.host.home.plugin_file(digest);
        write_atomically(&file, bytes).with_context(|| format!("cannot write {}", file.display()))?;
        self.change("plugin.install", format!("Installed {name} {version} ({digest})"), |transaction| {
            let settings = Installed::get(transaction, name)?.unwrap_or_default().settings;
            Installed { name: name.clone(), digest: Some(digest.clone()), settings }.put(transaction)
        })
    }

    /// Its records stay in each project's store, for the day that it is installed again.
    pub fn remove(&self, name: &str) -> Result<()> {
        let registry = self.host.registry()?;
        let slot = find(&registry, name)?;
        let name = &slot.record.name;
        if let Source::BuiltIn(_) = slot.source {
            bail!("`{name}` is built in, so it cannot be removed");
        }
        let imports_it = |plugin: &Arc<super::Plugin>| plugin.description.imports.iter().any(|i| i.provider == *name);
        if let Some(importer) = registry.slots.values().flat_map(|slot| slot.load()).find(imports_it) {
            bail!("`{}` imports `{name}`; remove it first", importer.name());
        }
        self.change("plugin.remove", format!("Removed {name}"), |tx| Installed::delete(tx, name).map(drop))
    }

    /// With no value, the setting goes back to its default.
    pub fn set(&self, name: &str, setting: &str, value: Option<&str>) -> Result<()> {
        let registry = self.host.registry()?;
        let slot = find(&registry, name)?;
        let plugin = slot.load().map_err(|why| anyhow!("`{name}` cannot run: {why}"))?;
        plugin.description.manifest.check_setting(setting, value)?;
        self.change("plugin.set", format!("Set {setting} of {}", plugin.name()), |transaction| {
            let mut record = Installed::get(transaction, name)?.unwrap_or_else(|| slot.record.clone());
            match value {
                Some(value) => record.settings.insert(setting.to_owned(), value.to_owned()),
                None => record.settings.remove(setting),
            };
            record.put(transaction)
        })
    }

    fn change(
        &self,
        command: &str,
        summary: String,
        work: impl Fn(&mut Transaction) -> witmoot_store::Result<()>,
    ) -> Result<()> {
        let draft = Draft::command(self.operator.stamp(), command, summary);
        let system = self.host.stores.get(&self.host.home.system())?;
        Ok(system.transact(|transaction| work(transaction).and_then(|()| transaction.finish(draft.clone())))?)
    }
}

fn find<'a>(registry: &'a Registry, name: &str) -> Result<&'a Arc<Slot>> {
    registry.slots.get(&fold(name)).ok_or_else(|| anyhow!("there is no plugin {name:?}; see `witmoot plugin list`"))
}

/// Every import must have its provider, and none may lead back to the importer.
fn check_imports(registry: &Registry, importer: &Description) -> Result<()> {
    let name = &importer.manifest.name;
    let mut pending: Vec<_> = importer.imports.iter().map(|import| vec![import.provider.clone()]).collect();
    let mut seen = BTreeSet::new();
    while let Some(chain) = pending.pop() {
        let last = &chain[chain.len() - 1];
        if fold(last) == fold(name) {
            bail!("`{name}` would import itself, through {}; break the cycle", chain.join(" and "));
        }
        let Some(Ok(plugin)) = registry.plugin(last).filter(|_| seen.insert(last.clone())) else { continue };
        let onward = plugin.description.imports.iter();
        pending.extend(onward.map(|import| chain.iter().chain([&import.provider]).cloned().collect()));
    }
    for import in &importer.imports {
        import.functions.iter().try_for_each(|function| registry.provider(import, function).map(drop))?;
    }
    Ok(())
}
