//! Keeps each version of a plugin to records of its own `data-version`.
//!
//! Plugins belong to the home and records to projects, so no one transaction can change both. Instead
//! each project notes the version of each plugin's records. Every snapshot and transaction checks that
//! note before the plugin's first use of the store, and a migration commits together with it.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;
use witmoot_catalog::{Manifest, Role};
use witmoot_store::{self as store, Collection, Records};

use super::{Plugin, Target, system};
use crate::dispatch::{self, Place};
use crate::failure::code;
use crate::host::Shared;
use crate::run::Run;
use crate::scope::Scope;
use crate::{Caller, Failure, Project};

/// In each project's store, by plugin. A plugin that has no note there is at version 0.
pub(crate) static DATA_VERSIONS: LazyLock<Collection> =
    LazyLock::new(|| system::collection("data-versions", &["version"]));

#[derive(Deserialize, Serialize)]
struct Note {
    version: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Commit,
    Undo,
}

/// Whether the records have to be migrated before this plugin sees them. It may never see later ones.
pub(crate) fn is_due(records: &mut Records, plugin: &Plugin) -> store::Result<bool> {
    let manifest = &plugin.description.manifest;
    let stored = stored_version(records, &manifest.name)?;
    match stored.cmp(&manifest.data_version) {
        Ordering::Greater => Err(store::Error::Fault(format!(
            "`{}` {} has data version {}, and its records here have been migrated to {stored}; call it again if it \
             has just been upgraded, or else install its later version",
            manifest.name, manifest.version, manifest.data_version
        ))),
        other => Ok(other.is_lt()),
    }
}

/// Migrates the records of a run's project. The run must have no transaction open.
pub(crate) fn migrate(run: &Run, plugin: &Plugin) -> store::Result<()> {
    run.recall_all_of(plugin)?;
    let outcome = run.excuse(|| attempt(&run.host, &run.caller, &run.project, plugin, Ending::Commit));
    outcome.map_err(|failure| store::Error::Fault(failed(plugin, &run.project, &failure)))
}

/// Migrates every project that this host knows, and undoes it, so that a version whose migration
/// fails is never installed.
pub(super) fn rehearse(host: &Arc<Shared>, operator: &Caller, plugin: &Plugin) -> anyhow::Result<()> {
    if plugin.migration.is_none() {
        return Ok(());
    }
    let installed = host.registry()?.slot(plugin.name()).ok().and_then(|slot| slot.load().ok());
    projects(host)?.iter().try_for_each(|project| {
        let outcome = attempt(host, operator, project, plugin, Ending::Undo);
        let restored = installed.as_ref().map_or(Ok(()), |installed| restore_definitions(host, project, installed));
        outcome.map_err(|failure| anyhow!(failed(plugin, project, &failure)))?;
        restored.with_context(|| format!("the indexes of the project {} cannot be put back", project.name))
    })
}

/// A collection's new definition outlasts an undone transaction, and it decides what a redaction keeps.
fn restore_definitions(host: &Shared, project: &Project, installed: &Plugin) -> store::Result<()> {
    let store = host.stores.get(project)?;
    installed.collections.values().try_for_each(|collection| {
        let probed = store.snapshot()?.records().get(collection, "any");
        if let Err(store::Error::Redefined) = probed { store.redefine(collection) } else { probed.map(drop) }
    })
}

/// Refuses a version that would meet records which a later one has migrated.
pub(super) fn check_none_is_ahead(host: &Shared, manifest: &Manifest) -> anyhow::Result<()> {
    let Manifest { name, version, data_version, .. } = manifest;
    for project in projects(host)? {
        let stored = host.stores.get(&project).and_then(|store| stored_version(&mut store.snapshot()?.records(), name));
        let stored = stored.with_context(|| format!("the project {} cannot be checked", project.name))?;
        if stored > *data_version {
            bail!(
                "`{name}` {version} has data version {data_version}, and its records in the project {} have been \
                 migrated to {stored}; install a version with `data-version = {stored}` or more, or first restore that \
                 project from a backup",
                project.name
            );
        }
    }
    Ok(())
}

fn stored_version(records: &mut Records, plugin: &str) -> store::Result<u32> {
    Ok(system::read_one(records, &DATA_VERSIONS, plugin)?.map_or(0, |note: Note| note.version))
}

fn projects(host: &Shared) -> anyhow::Result<Vec<Project>> {
    let mut projects = host.home.projects().context("cannot list the projects")?;
    // Its store may be outside the home.
    if projects.iter().all(|project| project.dir != host.project.dir) && host.home.has_store(&host.project)? {
        projects.push(host.project.clone());
    }
    Ok(projects)
}

fn failed(plugin: &Plugin, project: &Project, failure: &Failure) -> String {
    let Manifest { name, version, .. } = &plugin.description.manifest;
    format!(
        "the migration of `{name}` {version} failed in the project {}, and changed nothing: {}",
        project.name, failure.message
    )
}

/// A migration is a run of its own, so that it spends none of the budgets of the call that needed it.
fn attempt(
    host: &Arc<Shared>,
    caller: &Caller,
    project: &Project,
    plugin: &Plugin,
    ending: Ending,
) -> Result<(), Failure> {
    // Even a reader's call may need it. It can touch nothing but the plugin's own records.
    let caller = Caller::claimed(caller.identity(), None, Role::Agent);
    let caller = caller.map_err(|why| Failure::new(code::DENIED, why))?;
    let run = Arc::new(Run::new(host.clone(), caller, project.clone(), None).for_migration());
    let target = Target::migration(plugin);
    target.linked(&run)?;
    let work = || {
        let _ticks = host.ticker.ticks();
        let outcome = host.threads.block_on(Scope::transact(&run, &[], |scope| apply(&run, scope, &target, ending)));
        run.sync().and(outcome)
    };
    // This thread may be inside a guest's call already.
    let outcome = std::thread::scope(|threads| {
        let thread = std::thread::Builder::new().name("migration".into()).spawn_scoped(threads, work);
        thread.ok().and_then(|thread| thread.join().ok())
    });
    outcome.unwrap_or_else(|| Err(Failure::new(code::CRASHED, "Witmoot itself failed; please report this")))
}

async fn apply(run: &Arc<Run>, scope: Arc<Scope>, target: &Target, ending: Ending) -> Result<(), Failure> {
    let Manifest { name, data_version: to, .. } = &target.plugin.description.manifest;
    let (start, from) = scope.write(&DATA_VERSIONS, |transaction| {
        Ok((transaction.savepoint(), transaction.read(|mut records| stored_version(&mut records, name))?))
    })?;
    // Another call or host was first.
    if from >= *to {
        return Ok(());
    }
    let note = json!(Note { version: *to }).to_string();
    scope.write(&DATA_VERSIONS, |transaction| transaction.put(&DATA_VERSIONS, name, &note))?;
    scope.summarize(&format!("Migrated the records of {name} from data version {from} to {to}"));

    let mut place = Place::default();
    place.scope = Some(scope.clone());
    let arguments = json!({ &target.operation().function.input[0].name.json: from }).to_string();
    dispatch::call(run, &place, target.clone(), &arguments).await?;
    if ending == Ending::Undo {
        scope.undo_to(start)?;
    }
    Ok(())
}
