//! One version of one plugin: described when it is first named, and compiled when it is first called.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use wasmtime::component::{ComponentExportIndex, InstancePre};
use witmoot_catalog::{Description, NetworkRule, Operation, Origin, Package};
use witmoot_store::{Collection, Definition, Step};

use crate::capability::link_imports;
use crate::failure::code;
use crate::guest::Guest;
use crate::host::Shared;
use crate::run::{Run, get_or_try_init};
use crate::{Component, Failure};

pub(crate) struct Plugin {
    pub(crate) description: Arc<Description>,
    /// The operator's values over the manifest's defaults.
    pub(crate) settings: BTreeMap<String, String>,
    pub(crate) grants: crate::Grants,
    pub(crate) origins: Vec<Origin>,
    pub(crate) collections: HashMap<String, Collection>,
    pub(super) source: Source,
    linked: OnceLock<Linked>,
    /// So that callers who arrive together compile it once.
    linking: Mutex<()>,
}

#[derive(Clone)]
pub(super) enum Source {
    BuiltIn(Component),
    File { path: PathBuf, digest: String },
}

pub(super) struct Linked {
    component: InstancePre<Guest>,
    /// In the order of the description's operations.
    exports: Vec<ComponentExportIndex>,
}

/// An operation, with the plugin that has it.
#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) plugin: Arc<Plugin>,
    pub(super) index: usize,
}

impl Source {
    pub(super) fn digest(&self) -> &str {
        match self {
            Self::BuiltIn(component) => component.digest,
            Self::File { digest, .. } => digest,
        }
    }

    fn read(&self) -> Result<Cow<'static, [u8]>, String> {
        match self {
            Self::BuiltIn(component) => Ok(component.bytes.into()),
            Self::File { path, digest } => match std::fs::read(path) {
                Ok(bytes) if witmoot_catalog::digest(&bytes) == *digest => Ok(bytes.into()),
                Ok(_) => Err("its file has been altered since it was installed; install it again".into()),
                Err(error) => Err(format!("its file cannot be read ({error}); install it again")),
            },
        }
    }
}

impl Plugin {
    pub(super) fn load(source: Source, chosen: &BTreeMap<String, String>) -> Result<Self, String> {
        let description = Package::read(&source.read()?).and_then(|package| package.describe()).map_err(|e| e.0)?;
        let manifest = &description.manifest;
        let value = |(name, setting): (&String, &witmoot_catalog::Setting)| {
            Some((name.clone(), chosen.get(name).or(setting.default.as_ref())?.clone()))
        };
        let settings: BTreeMap<_, _> = manifest.settings.iter().filter_map(value).collect();
        let origin = |rule: &NetworkRule| match rule {
            NetworkRule::Origin(origin) => Some(origin.clone()),
            NetworkRule::Setting(name) => Origin::of_url(settings.get(name)?).ok(),
        };
        let collection = |(name, declared): (&String, &witmoot_catalog::Collection)| {
            let witmoot_catalog::Collection { structural, text, indexes } = declared.clone();
            (
                name.clone(),
                Collection::new(format!("{}/{name}", manifest.name), Definition { structural, text, indexes }),
            )
        };
        Ok(Self {
            grants: crate::Grants::new(&manifest.permissions),
            origins: manifest.permissions.network.iter().filter_map(origin).collect(),
            collections: manifest.collections.iter().map(collection).collect(),
            settings,
            description: Arc::new(description),
            source,
            linked: OnceLock::new(),
            linking: Mutex::new(()),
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
        self.linked.get().map_or_else(
            || {
                run.excuse(|| {
                    let _alone = self.linking.lock();
                    let read = || self.source.read().map_err(wasmtime::Error::msg);
                    get_or_try_init(&self.linked, || link(&run.host, &self.description, self.source.digest(), read))
                        .map_err(|why| broken(self.name(), &why))
                })
            },
            Ok,
        )
    }
}

/// Compiles a package and checks it against its description and the host.
pub(super) fn link<Bytes: AsRef<[u8]>>(
    host: &Shared,
    description: &Arc<Description>,
    digest: &str,
    read: impl FnOnce() -> wasmtime::Result<Bytes>,
) -> Result<Linked, String> {
    let component = host.cache.load(digest, read).map_err(|error| format!("it cannot be compiled: {error:#}"))?;
    let linked = host.plugin_linker().and_then(|linker| {
        let mut linker = linker.clone();
        link_imports(&mut linker, description)?;
        linker.instantiate_pre(&component)
    });
    let linked = linked.map_err(|error| format!("it imports something that this host does not offer: {error:#}"))?;
    let export = |operation: &Operation| {
        let interface = operation.interface.as_deref().and_then(|name| component.get_export_index(None, name));
        let found = component.get_export_index(interface.as_ref(), operation.function.wit_name.as_str());
        found.ok_or_else(|| format!("it does not export `{}`, as its WIT says; pack it again", operation.name))
    };
    Ok(Linked { component: linked, exports: description.operations.iter().map(export).collect::<Result<_, _>>()? })
}

pub(super) fn broken(name: &str, why: &str) -> Failure {
    Failure::new(code::CRASHED, format!("the plugin `{name}` cannot run: {why}"))
}

impl Target {
    pub(crate) fn operation(&self) -> &Operation {
        &self.plugin.description.operations[self.index]
    }

    pub(crate) fn step(&self) -> Step {
        Step { name: self.operation().name.clone(), component: Some(self.plugin.source.digest().to_owned()) }
    }

    pub(crate) fn linked(&self, run: &Run) -> Result<(&InstancePre<Guest>, ComponentExportIndex), Failure> {
        self.plugin.linked(run).map(|linked| (&linked.component, linked.exports[self.index]))
    }
}
