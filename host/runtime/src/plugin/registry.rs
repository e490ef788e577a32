//! The plugins at one moment. Nothing is read from a plugin until it is named or searched.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use witmoot_catalog::{BRIDGE, Finder, Function, Import, Manifest, fold};
use witmoot_store::{Collection, Records};

use super::grant::{CEILING, read_ceiling};
use super::installed::{Installed, PLUGINS};
use super::loaded::broken;
use super::source::Source;
use super::trust::{KEYS, RULES};
use super::upstream::{SERVERS, Servers, TOOLS};
use super::{Halt, Plugin, TOKENS, Target, Trust, hint, system};
use crate::approvals::{APPROVAL_RULES, Rules};
use crate::failure::{code, excerpt};
use crate::host::Shared;
use crate::run::get_or_try_init;
use crate::{Caller, Choices, Failure};

#[derive(Default)]
pub(crate) struct Registry {
    /// The hash of the system store's last entry when this was read.
    pub(crate) head: Option<String>,
    /// By folded name.
    pub(super) slots: BTreeMap<String, Arc<Slot>>,
    /// What is left of removed plugins, by folded name.
    vacated: BTreeMap<String, Installed>,
    pub(super) trust: Trust,
    pub(super) ceiling: Choices,
    pub(crate) upstreams: Arc<Servers>,
    pub(crate) approval_rules: Arc<Rules>,
    index: OnceLock<(Vec<Target>, Finder)>,
}

pub(super) struct Slot {
    pub(super) record: Installed,
    pub(super) source: Source,
    pub(super) halt: Option<Halt>,
    ceiling: Choices,
    /// For the bridge, which has an operation for each of their tools.
    upstreams: Option<Arc<Servers>>,
    plugin: OnceLock<Arc<Plugin>>,
}

impl Registry {
    /// All that [`Registry::read`] reads.
    pub(crate) fn collections() -> Vec<&'static Collection> {
        vec![&PLUGINS, &KEYS, &RULES, &CEILING, &SERVERS, &TOOLS, &APPROVAL_RULES, &TOKENS]
    }

    /// Plugins that are as they were in `before` are carried over, compiled code and all.
    pub(crate) fn read(
        host: &Shared,
        head: Option<String>,
        system: Option<&mut Records>,
        before: &Self,
    ) -> witmoot_store::Result<Self> {
        let (records, trust, ceiling, upstreams, approval_rules): (Vec<Installed>, _, _, _, _) = match system {
            Some(records) => (
                system::read_all(records, &PLUGINS)?,
                Trust::read(records)?,
                read_ceiling(records)?,
                Arc::new(Servers::read(records)?),
                Arc::new(Rules::read(records)?),
            ),
            None => Default::default(),
        };
        let (mut found, mut vacated) = (BTreeMap::new(), BTreeMap::new());
        for record in records {
            if let Some(digest) = record.digest.clone() {
                host.home.fetch_package(&digest)?;
                let source = Source::file(&host.home, digest, record.code.clone());
                found.insert(fold(&record.name), (record, source));
            } else {
                vacated.insert(fold(&record.name), record);
            }
        }
        for component in host.built_in {
            // A plugin installed before this name was built in keeps it, so that its users' scripts go on working.
            found.entry(fold(component.name)).or_insert_with_key(|key| {
                let record = Installed { name: component.name.into(), ..vacated.remove(key).unwrap_or_default() };
                (record, Source::BuiltIn(*component))
            });
        }
        let slot = |(key, (record, source)): (String, (Installed, Source))| {
            let (halt, ceiling) = (trust.halt(&record), ceiling.clone());
            let upstreams = matches!(source, Source::BuiltIn(it) if it.name == BRIDGE).then(|| upstreams.clone());
            let kept = before.slots.get(&key).filter(|slot| {
                slot.record == record && slot.halt == halt && slot.ceiling == ceiling && slot.upstreams == upstreams
            });
            let fresh = || Arc::new(Slot { record, source, halt, ceiling, upstreams, plugin: OnceLock::new() });
            (key, kept.cloned().unwrap_or_else(fresh))
        };
        let slots = found.into_iter().map(slot).collect();
        Ok(Self { head, slots, vacated, trust, ceiling, upstreams, approval_rules, index: OnceLock::new() })
    }

    /// A plugin to call, or why it cannot be called.
    pub(crate) fn plugin(&self, name: &str) -> Option<Result<Arc<Plugin>, Failure>> {
        self.slots.get(&fold(name)).map(|slot| slot.runnable())
    }

    /// Whether a plugin is there and not stopped. It loads nothing.
    pub(crate) fn may_run(&self, name: &str) -> bool {
        self.slots.get(&fold(name)).is_some_and(|slot| slot.halt.is_none())
    }

    /// What names a plugin's code in the compile cache.
    pub(crate) fn code_of(&self, name: &str) -> Option<&str> {
        Some(self.slots.get(&fold(name))?.source.code())
    }

    /// A plugin that has been loaded already.
    pub(crate) fn loaded(&self, name: &str) -> Option<Arc<Plugin>> {
        self.slots.get(&fold(name))?.plugin.get().cloned()
    }

    /// For the operator's commands.
    pub(super) fn slot(&self, name: &str) -> anyhow::Result<&Arc<Slot>> {
        let slot = self.slots.get(&fold(name));
        slot.ok_or_else(|| anyhow::anyhow!("there is no plugin {name:?}; see `witmoot plugin list`"))
    }

    /// The record of a plugin that is there, or was.
    pub(super) fn record(&self, name: &str) -> Option<&Installed> {
        self.slots.get(&fold(name)).map(|slot| &slot.record).or_else(|| self.vacated.get(&fold(name)))
    }

    /// Stopped ones too. It loads every plugin.
    pub(super) fn importers(&self, provider: &str) -> impl Iterator<Item = Arc<Plugin>> {
        let provider = fold(provider);
        let plugins = self.slots.values().flat_map(|slot| slot.load());
        plugins.filter(move |plugin| plugin.description.imports.iter().any(|import| fold(&import.provider) == provider))
    }

    pub(crate) fn resolve(&self, name: &str) -> Result<Target, Failure> {
        self.resolve_for(None, name)
    }

    /// If there is no such operation, the error names only those that the catalog shows `caller`.
    pub(crate) fn resolve_for(&self, caller: Option<&Caller>, name: &str) -> Result<Target, Failure> {
        let name = excerpt(name, 200);
        let (plugin_name, rest) = name.split_once('.').unwrap_or((&name, ""));
        let plugin = self.plugin(plugin_name).transpose().map_err(|failure| failure.of(&name))?;
        let found = plugin.and_then(|plugin| {
            let index = plugin.description.operations.iter().position(|operation| operation.name == name);
            Some(Target {
                index: index.or_else(|| plugin.description.find_foreign(&name))?,
                plugin,
                is_imported: false,
            })
        });
        found.ok_or_else(|| {
            let server = rest.split_once('.').map(|(server, _)| server).filter(|_| plugin_name == BRIDGE);
            let hint = if self.vacated.contains_key(&fold(plugin_name)) {
                "its plugin has been removed".into()
            } else if let Some(why) = server.and_then(|server| self.upstreams.absence(server)) {
                why
            } else {
                let shown = self.operations().iter().map(Target::operation);
                let shown = shown.filter(|operation| caller.is_none_or(|caller| caller.may_see(operation)));
                hint::for_operation(&name, &shown.map(|operation| &*operation.name).collect::<Vec<_>>())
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
        let index = index.filter(|index| !plugin.description.operations[*index].is_internal);
        let index = index.ok_or_else(|| unmet(format!("`{provider}` does not export its `{}`", function.wit_name)))?;
        Ok(Target { plugin, index, is_imported: true })
    }

    /// The operations of every plugin that can run.
    pub(crate) fn operations(&self) -> &[Target] {
        &self.index().0
    }

    /// Those that the catalog shows a caller.
    pub(crate) fn shown_to<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a Target> {
        self.operations().iter().filter(|target| caller.may_see(target.operation()))
    }

    /// Operations with their scores, best first.
    pub(crate) fn find(&self, text: &str, limit: usize) -> impl Iterator<Item = (&Target, f32)> {
        let (targets, finder) = self.index();
        finder.find(text, limit).into_iter().map(|(position, score)| (&targets[position], score))
    }

    /// Collects something from the manifest of every plugin that can run.
    pub(crate) fn gather<T>(&self, from: impl Fn(&Manifest) -> Vec<T>) -> Vec<T> {
        let plugins = self.slots.values().flat_map(|slot| slot.runnable());
        plugins.flat_map(|plugin| from(&plugin.description.manifest)).collect()
    }

    fn index(&self) -> &(Vec<Target>, Finder) {
        self.index.get_or_init(|| {
            let mut targets = Vec::new();
            for slot in self.slots.values().filter(|slot| slot.halt.is_none()) {
                match slot.load() {
                    Ok(plugin) => {
                        let operations = &plugin.description.operations;
                        let indexes = (0..operations.len()).filter(|index| !operations[*index].is_internal);
                        targets.extend(indexes.map(|index| Target {
                            plugin: plugin.clone(),
                            index,
                            is_imported: false,
                        }));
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
    /// Describes the plugin, whether or not it may run.
    pub(super) fn load(&self) -> Result<Arc<Plugin>, String> {
        self.source.check_unaltered()?;
        let load = || {
            let mut plugin = Plugin::load(self.source.clone(), &self.record, &self.ceiling)?;
            if let Some((servers, bridge)) = self.upstreams.as_ref().zip(Arc::get_mut(&mut plugin.description)) {
                servers.add_tools_to(bridge);
            }
            Ok(Arc::new(plugin))
        };
        get_or_try_init(&self.plugin, load).cloned()
    }

    pub(super) fn runnable(&self) -> Result<Arc<Plugin>, Failure> {
        match &self.halt {
            Some(halt) => Err(Failure { code: code::DENIED.into(), ..broken(&self.record.name, &halt.to_string()) }),
            None => self.load().map_err(|why| broken(&self.record.name, &why)),
        }
    }
}
