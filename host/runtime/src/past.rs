//! A host that looks at its project as it stood at one entry, and changes nothing.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use witmoot_catalog::Kind;
use witmoot_store::{self as store, Collection, Past, Report, create_private_dir};

use crate::Host;
use crate::plugin::{Plugin, migration};
use crate::rank::VECTOR_SPACES;
use crate::run::Run;

pub(crate) struct Moment {
    /// Where the copies are made.
    folder: PathBuf,
    own: Arc<Past>,
    /// Shared stores have chains of their own, so they are taken as they were at the time of the project's entry.
    shared: Mutex<HashMap<PathBuf, Arc<Past>>>,
}

impl Moment {
    pub(crate) fn discard(&self) {
        self.shared.lock().values().chain([&self.own]).for_each(|past| past.discard());
    }
}

impl Host {
    /// From now on, every run sees the host's project as it was just after this entry, and may only read.
    pub fn go_back_to(&self, seq: u64) -> anyhow::Result<()> {
        let (host, name) = (&self.0, &self.0.project.name);
        let store = host.stores.existing(&host.project)?;
        ensure!(store.is_some(), "the project {name} has no store, and so no past; see `witmoot project list`");
        ensure!(seq > 0, "there is no entry 0; entries are numbered from 1, as `witmoot timeline` shows");
        // On a disk, since a collection may be larger than memory, and where no plugin can look.
        let folder = host.home.path().join("past");
        create_private_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let own = Arc::new(Past::at(store, seq, &folder)?);
        let moment = Moment { folder, own, shared: Mutex::default() };
        ensure!(host.moment.set(moment).is_ok(), "the host is in the past already");
        Ok(())
    }
}

impl Run {
    /// The entry that the host has gone back to. A migration still writes, but only to the copy.
    pub(crate) fn looks_back_to(&self) -> Option<u64> {
        self.host.moment.get().filter(|_| !self.is_migration()).map(|moment| moment.own.seq())
    }

    /// Why an operation of this kind cannot be called, if the run is in the past.
    pub(crate) fn refusal_in_past(&self, kind: Kind) -> Option<String> {
        let seq = self.looks_back_to().filter(|_| kind != Kind::Read)?;
        let what = if kind == Kind::Write { "writes" } else { "may wait or reach outside" };
        Some(format!("it {what}, and a run at entry {seq} can call only `read` operations; leave out `--at`"))
    }

    /// The run's store as it stood then, or None in the present.
    pub(crate) fn past(&self) -> store::Result<Option<Arc<Past>>> {
        let Some(moment) = self.host.moment.get() else { return Ok(None) };
        if self.project.dir == self.host.project.dir {
            return Ok(Some(moment.own.clone()));
        }
        let mut shared = moment.shared.lock();
        if !shared.contains_key(&self.project.dir) {
            let (store, time) = (self.host.stores.existing(&self.project)?, moment.own.time()?);
            let past = self.excuse(|| Past::at_time(store, time, &moment.folder))?;
            shared.insert(self.project.dir.clone(), Arc::new(past));
        }
        Ok(shared.get(&self.project.dir).cloned())
    }

    /// Has a collection ready to be read. Returns false in the present, where there is nothing to do.
    pub(crate) fn recall(&self, collection: &Collection) -> store::Result<bool> {
        let Some(past) = self.past()? else { return Ok(false) };
        // A vector counts only while its record has the text that it was made from, so today's are safe to take.
        let recall = |collection| past.recall(collection, VECTOR_SPACES);
        self.excuse(|| [&*migration::DATA_VERSIONS, collection].into_iter().try_for_each(recall)).map(|()| true)
    }

    /// A migration cannot recall anything once its transaction has begun.
    pub(crate) fn recall_all_of(&self, plugin: &Plugin) -> store::Result<()> {
        plugin.collections.values().try_for_each(|collection| self.recall(collection).map(drop))
    }

    /// The whole store is verified, and so a later entry that is broken fails it too, but it counts no later one.
    pub(crate) fn as_of_then(&self, report: Report) -> store::Result<Report> {
        let Some(end) = self.past()?.map(|past| past.seq()) else { return Ok(report) };
        Ok(Report { entries: report.entries.min(end), passed_over: report.passed_over.min(end), ..report })
    }
}
