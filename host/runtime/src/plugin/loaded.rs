//! One version of one plugin: described when it is first named, and compiled when it is first called.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wasmtime::component::{ComponentExportIndex, InstancePre};
use witmoot_catalog::{Description, Operation, Package};
use witmoot_store::{Collection, Definition, Step};

use super::installed::Installed;
use super::source::Source;
use crate::capability::link_imports;
use crate::failure::{code, excerpt};
use crate::guest::Guest;
use crate::host::Shared;
use crate::run::{Run, get_or_try_init};
use crate::{Choices, Failure, Grants};

const MAX_CAUSE_CHARS: usize = 600;

#[derive(Clone)]
pub(crate) struct Plugin {
    pub(crate) description: Arc<Description>,
    /// The operator's values over the manifest's defaults.
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) grants: Grants,
    pub(crate) collections: HashMap<String, Collection>,
    pub(super) migration: Option<Arc<Operation>>,
    source: Source,
    linked: Arc<OnceLock<Linked>>,
    /// So that callers who arrive together compile it once.
    linking: Arc<Mutex<()>>,
}

pub(super) struct Linked {
    component: InstancePre<Guest>,
    /// In the order of the description's operations, and then the migration.
    exports: Vec<ComponentExportIndex>,
}

/// An operation, with the plugin that has it.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) plugin: Arc<Plugin>,
    pub(super) index: usize,
    /// Whether it was reached through another plugin's import, and not by name.
    pub(crate) is_imported: bool,
}

impl Plugin {
    pub(crate) fn is_built_in(&self) -> bool {
        matches!(self.source, Source::BuiltIn(_))
    }

    pub(super) fn load(source: Source, record: &Installed, ceiling: &Choices) -> Result<Self, String> {
        let described = Package::read_again(&source.read()?).and_then(|package| package.describe_with_migration());
        let (description, migration) = described.map_err(|invalid| invalid.0)?;
        let manifest = &description.manifest;
        let value = |(name, setting): (&String, &witmoot_catalog::Setting)| {
            Some((name.clone(), record.settings.get(name).or(setting.default.as_ref())?.clone()))
        };
        let settings: BTreeMap<_, _> = manifest.settings.iter().filter_map(value).collect();
        let built_in = matches!(source, Source::BuiltIn(_));
        let collection = |(name, declared): (&String, &witmoot_catalog::Collection)| {
            let witmoot_catalog::Collection { structural, text, indexes, .. } = declared.clone();
            (
                name.clone(),
                Collection::new(format!("{}/{name}", manifest.name), Definition { structural, text, indexes }),
            )
        };
        Ok(Self {
            grants: Grants::new(&manifest.permissions, &settings, built_in, &record.choices, ceiling),
            collections: manifest.collections.iter().map(collection).collect(),
            settings,
            description: Arc::new(description),
            migration: migration.map(Arc::new),
            source,
            linked: Arc::default(),
            linking: Arc::default(),
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.description.manifest.name
    }

    /// Compiles the plugin and those that it imports, so that no transaction has to wait for that.
    pub(crate) fn prepare(&self, run: &Run) -> Result<(), Failure> {
        if self.linked.get().is_some() {
            return Ok(());
        }
        self.linked(run)?;
        // A provider that is missing or broken is reported to the call that needs it.
        let registry = run.registry()?;
        for provider in self.description.imports.iter().filter_map(|import| registry.plugin(&import.provider)?.ok()) {
            provider.prepare(run).ok();
        }
        Ok(())
    }

    fn linked(&self, run: &Run) -> Result<&Linked, Failure> {
        match self.linked.get() {
            Some(linked) => Ok(linked),
            None => run.excuse(|| self.link(&run.host)).map_err(|why| broken(self.name(), &why)),
        }
    }

    /// Compiles the package and checks it against its description and the host.
    pub(super) fn link(&self, host: &Shared) -> Result<&Linked, String> {
        let _alone = self.linking.lock();
        get_or_try_init(&self.linked, || {
            let component = host.cache.load(self.source.code(), || self.source.read().map_err(wasmtime::Error::msg));
            let component = component.map_err(|error| format!("it cannot be compiled: {}", one_line(&error)))?;
            let linked = host.plugin_linker().and_then(|linker| {
                let mut linker = linker.clone();
                link_imports(&mut linker, &self.description)?;
                linker.instantiate_pre(&component)
            });
            let linked = linked
                .map_err(|error| format!("it imports something that this host does not offer: {}", one_line(&error)))?;
            let export = |operation: &Operation| {
                let interface = operation.interface.as_deref().and_then(|name| component.get_export_index(None, name));
                let found = component.get_export_index(interface.as_ref(), operation.function.wit_name.as_str());
                found.ok_or_else(|| format!("it does not export `{}`, as its WIT says; pack it again", operation.name))
            };
            let functions = self.description.operations.iter().chain(self.migration.as_deref());
            Ok(Linked { component: linked, exports: functions.map(export).collect::<Result<_, _>>()? })
        })
    }
}

fn one_line(error: &wasmtime::Error) -> String {
    excerpt(&format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" "), MAX_CAUSE_CHARS)
}

pub(super) fn broken(name: &str, why: &str) -> Failure {
    Failure::new(code::CRASHED, format!("the plugin `{name}` cannot run: {why}"))
}

impl Target {
    /// The migration of a plugin that has one. It may be undone or rehearsed, so it gets no files or commands.
    pub(super) fn migration(plugin: &Plugin) -> Self {
        let mut plugin = plugin.clone();
        (plugin.grants.files, plugin.grants.command) = (None, false);
        Self { index: plugin.description.operations.len(), plugin: Arc::new(plugin), is_imported: false }
    }

    pub(crate) fn operation(&self) -> &Operation {
        let operation = self.plugin.description.operations.get(self.index).or(self.plugin.migration.as_deref());
        operation.expect("a target is an operation or the migration")
    }

    pub(crate) fn step(&self) -> Step {
        Step { name: self.operation().name.clone(), component: Some(self.plugin.source.digest().to_owned()) }
    }

    pub(crate) fn linked(&self, run: &Run) -> Result<(&InstancePre<Guest>, ComponentExportIndex), Failure> {
        self.plugin.linked(run).map(|linked| (&linked.component, linked.exports[self.index]))
    }
}
