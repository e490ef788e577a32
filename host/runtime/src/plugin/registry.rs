//! The plugins at one moment. Nothing is read from a plugin until it is named or searched.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use witmoot_catalog::{Finder, Function, Import, Manifest, fold, nearest};
use witmoot_store::Snapshot;

use super::installed::Installed;
use super::loaded::{Source, broken};
use super::{Plugin, Target};
use crate::Failure;
use crate::failure::{code, excerpt};
use crate::host::Shared;
use crate::run::get_or_try_init;

#[derive(Default)]
pub(crate) struct Registry {
    /// The system store's last entry when this was read.
    pub(crate) seq: u64,
    /// By folded name.
    pub(super) slots: BTreeMap<String, Arc<Slot>>,
    index: OnceLock<(Vec<Target>, Finder)>,
}

pub(super) struct Slot {
    pub(super) record: Installed,
    pub(super) source: Source,
    plugin: OnceLock<Arc<Plugin>>,
}

impl Registry {
    /// Plugins that are as they were in `before` are carried over, compiled code and all.
    pub(crate) fn read(host: &Shared, system: Option<&mut Snapshot>, before: &Self) -> witmoot_store::Result<Self> {
        let (seq, records) = match system {
            Some(snapshot) => (snapshot.last_seq()?, Installed::all(snapshot.records())?),
            None => (0, Vec::new()),
        };
        let mut found = BTreeMap::new();
        for record in &records {
            let Some(digest) = record.digest.clone() else { continue };
            let source = Source::File { path: host.home.plugin_file(&digest), digest };
            found.insert(fold(&record.name), (record.clone(), source));
        }
        for component in host.built_in {
            // A plugin installed before this name was built in keeps it, so that its users' scripts go on working.
            found.entry(fold(component.name)).or_insert_with(|| {
                let record = records.iter().find(|record| record.name == component.name).cloned();
                let record =
                    record.unwrap_or_else(|| Installed { name: component.name.into(), ..Installed::default() });
                (record, Source::BuiltIn(*component))
            });
        }
        let slot = |(key, (record, source)): (String, (Installed, Source))| {
            let kept = before.slots.get(&key).filter(|slot| slot.record == record).cloned();
            (key, kept.unwrap_or_else(|| Arc::new(Slot { record, source, plugin: OnceLock::new() })))
        };
        Ok(Self { seq, slots: found.into_iter().map(slot).collect(), index: OnceLock::new() })
    }

    pub(crate) fn plugin(&self, name: &str) -> Option<Result<Arc<Plugin>, Failure>> {
        self.slots.get(&fold(name)).map(|slot| slot.load().map_err(|why| broken(&slot.record.name, &why)))
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Target, Failure> {
        let name = excerpt(name, 200);
        let plugin = self.plugin(name.split('.').next().unwrap_or_default()).transpose().map_err(|f| f.of(&name))?;
        let found = plugin.and_then(|plugin| {
            let index = plugin.description.operations.iter().position(|operation| operation.name == name)?;
            Some(Target { plugin, index })
        });
        found.ok_or_else(|| {
            let names = || self.operations().iter().map(|target| &*target.operation().name);
            let inside: Vec<_> = names().filter_map(|known| known.strip_prefix(&name)?.strip_prefix('.')).collect();
            let hint = match (inside.is_empty(), nearest(&name, names())) {
                (false, _) => format!("it holds {}", excerpt(&inside.join(", "), 400)),
                (true, Some(meant)) => format!("did you mean `{meant}`? `catalog.find(text)` looks for others"),
                (true, None) => "no plugin is installed".into(),
            };
            Failure::new(code::UNKNOWN_OPERATION, format!("there is no operation `{name}`; {hint}")).of(&name)
        })
    }

    /// The operation that serves a function which another plugin imports.
    pub(crate) fn provider(&self, import: &Import, function: &Function) -> Result<Target, Failure> {
        let Import { interface, provider, .. } = import;
        let unmet = |why| Failure::new(code::UNKNOWN_OPERATION, format!("the import `{interface}` is unmet: {why}"));
        let plugin = self.plugin(provider).ok_or_else(|| unmet(format!("install the plugin `{provider}` first")))??;
        let index = plugin.description.provides(interface, &function.wit_name);
        let index = index.ok_or_else(|| unmet(format!("`{provider}` does not export its `{}`", function.wit_name)))?;
        Ok(Target { plugin, index })
    }

    /// The operations of every plugin that loads.
    pub(crate) fn operations(&self) -> &[Target] {
        &self.index().0
    }

    /// Operations with their scores, best first.
    pub(crate) fn find(&self, text: &str, limit: usize) -> impl Iterator<Item = (&Target, f32)> {
        let (targets, finder) = self.index();
        finder.find(text, limit).into_iter().map(|(position, score)| (&targets[position], score))
    }

    /// Collects something from the manifest of every plugin that loads.
    pub(crate) fn gather<T>(&self, from: impl Fn(&Manifest) -> Vec<T>) -> Vec<T> {
        self.slots.values().flat_map(|slot| slot.load()).flat_map(|plugin| from(&plugin.description.manifest)).collect()
    }

    fn index(&self) -> &(Vec<Target>, Finder) {
        self.index.get_or_init(|| {
            let mut targets = Vec::new();
            for slot in self.slots.values() {
                match slot.load() {
                    Ok(plugin) => {
                        let indexes = 0..plugin.description.operations.len();
                        targets.extend(indexes.map(|index| Target { plugin: plugin.clone(), index }));
                    }
                    Err(why) => tracing::warn!("{}", broken(&slot.record.name, &why)),
                }
            }
            let finder = Finder::new(targets.iter().map(|target| (&*target.plugin.description, target.operation())));
            (targets, finder)
        })
    }
}

impl Slot {
    pub(super) fn load(&self) -> Result<Arc<Plugin>, String> {
        get_or_try_init(&self.plugin, || Plugin::load(self.source.clone(), &self.record.settings).map(Arc::new))
            .cloned()
    }
}
