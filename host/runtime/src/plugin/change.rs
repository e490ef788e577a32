//! One of the operator's changes: its checks, its records and its ledger entry, in one transaction.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Serialize;
use witmoot_catalog::fold;
use witmoot_store::{Collection, Draft, Transaction};

use super::installed::{Installed, PLUGINS};
use super::registry::Slot;
use super::{Plugins, Registry, system};

/// What to write. With no record, nothing goes on the ledger.
#[derive(Default)]
pub(crate) struct Change<'a> {
    summary: String,
    /// With no body, the record is deleted.
    records: Vec<(&'static Collection, String, Option<String>)>,
    /// With its digest.
    package: Option<(&'a str, &'a [u8])>,
}

impl<'a> Change<'a> {
    pub(crate) fn new(summary: String) -> Self {
        Self { summary, ..Self::default() }
    }

    pub(crate) fn put(mut self, collection: &'static Collection, key: &str, record: &impl Serialize) -> Self {
        self.records.push((collection, key.to_owned(), Some(serde_json::json!(record).to_string())));
        self
    }

    pub(crate) fn delete(mut self, collection: &'static Collection, key: &str) -> Self {
        self.records.push((collection, key.to_owned(), None));
        self
    }

    pub(super) fn put_plugin(self, record: &Installed) -> Self {
        self.put(&PLUGINS, &fold(&record.name), record)
    }

    pub(super) fn with_package(self, digest: &'a str, bytes: &'a [u8]) -> Self {
        Self { package: Some((digest, bytes)), ..self }
    }
}

impl Plugins<'_> {
    /// Rewrites a plugin's record. `edit` returns the summary for the ledger.
    pub(super) fn edit(
        &self,
        command: &str,
        name: &str,
        edit: impl Fn(&Slot, &mut Installed) -> Result<String>,
    ) -> Result<()> {
        self.change(command, |registry| {
            let slot = registry.slot(name)?;
            let mut record = slot.record.clone();
            let change = Change::new(edit(slot, &mut record)?);
            Ok(if record == slot.record { change } else { change.put_plugin(&record) })
        })
    }

    /// `decide` is asked twice: first outside the transaction, so that a refusal makes no store and
    /// holds up no writer, and then inside it, where its answer counts.
    pub(crate) fn change<'a>(&self, command: &str, decide: impl Fn(&Registry) -> Result<Change<'a>>) -> Result<()> {
        let before = self.host.registry()?;
        decide(&before)?;
        self.with_system_locked(|transaction| {
            let registry =
                transaction.read(|mut records| Registry::read(self.host, None, Some(&mut records), &before))?;
            let Change { summary, records, package } = decide(&registry)?;
            // Under the lock, or another process's sweep could take it before its record is there.
            if let Some((digest, bytes)) = package {
                self.host.home.keep_package(digest, bytes)?;
            }
            records.iter().try_for_each(|(collection, key, body)| match body {
                Some(body) => transaction.put(collection, key, body),
                None => transaction.delete(collection, key).map(drop),
            })?;
            if transaction.has_changes() {
                transaction.finish(Draft::command(self.operator.stamp(), command, summary))?;
            }
            Ok(())
        })
    }

    /// Deletes the packages that no record refers to. One that stays is taken the next time.
    pub(super) fn sweep(&self) {
        let (files, database) = (self.host.home.plugins_dir().read_dir(), self.host.home.database());
        if files.is_err() && database.is_none() {
            return;
        }
        let files: Vec<_> = files.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let swept = self.with_system_locked(|transaction| {
            let records: Vec<Installed> = transaction.read(|mut records| system::read_all(&mut records, &PLUGINS))?;
            let digests = records.iter().flat_map(|record| record.digest.iter().chain(&record.previous));
            let kept: BTreeSet<_> = digests.map(|digest| self.host.home.plugin_file(digest)).collect();
            for file in files.iter().filter(|file| is_ours(file) && !kept.contains(*file) && file.exists()) {
                std::fs::remove_file(file).with_context(|| format!("cannot delete {}", file.display()))?;
            }
            if let Some(database) = database {
                let mut unused = database.package_digests()?;
                unused.retain(|digest| !kept.contains(&self.host.home.plugin_file(digest)));
                unused.iter().try_for_each(|digest| database.remove_package(digest))?;
            }
            Ok(())
        });
        if let Err(error) = swept {
            tracing::warn!("files of old plugin versions remain: {error:#}");
        }
    }

    pub(super) fn with_system_locked(&self, work: impl Fn(&mut Transaction) -> Result<()>) -> Result<()> {
        let system = self.host.stores.get(&self.host.home.system())?;
        // The store has to see its own errors, to start again after one.
        system.transact(|transaction| match work(transaction).map_err(anyhow::Error::downcast) {
            Ok(()) => Ok(Ok(())),
            Err(Ok(of_the_store)) => Err(of_the_store),
            Err(Err(refusal)) => Ok(Err(refusal)),
        })?
    }
}

/// A package under its digest, or what a crash left of writing one.
fn is_ours(file: &std::path::Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_digest = |stem: &str| stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.starts_with(".tmp") || name.strip_suffix(".wasm").is_some_and(is_digest)
}
