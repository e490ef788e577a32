//! What one run's script and all of its calls share: its caller, its clock and its budgets.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;
use witmoot_store::{Collection, Draft, Link, Receipt, Snapshot, Step, Store};

use crate::account::Account;
use crate::failure::code;
use crate::host::Shared;
use crate::limits::Limit;
use crate::logs::{Level, Logs};
use crate::observe::{self, StoreUse};
use crate::plugin::{Plugin, Registry, migration};
use crate::replay::Tape;
use crate::secrets::Disclosed;
use crate::{Caller, Failure, Limits, Model, Project};

/// Why an inner run stops. Whoever gave it its time says how much that was.
pub(crate) const OUT_OF_TIME: &str = "the script timed out";

pub(crate) struct Run {
    pub(crate) host: Arc<Shared>,
    pub(crate) caller: Caller,
    pub(crate) model: Option<Arc<dyn Model>>,
    pub(crate) project: Project,
    pub(crate) account: Arc<Account>,
    /// The run whose call started this one.
    parent: Option<Arc<Run>>,
    /// When its time is up, on the account's clock.
    ends_at: Duration,
    store: OnceLock<Arc<Store>>,
    /// Fixed on first use, so that a run sees each plugin at one version.
    registry: OnceLock<Arc<Registry>>,
    is_migration: bool,
    /// By plugin, so that a migration which fails is tried once in a run.
    failed_migrations: Mutex<BTreeMap<String, witmoot_store::Error>>,
    stop_reason: OnceLock<Failure>,
    stopped: CancellationToken,
    logs: Mutex<Logs>,
    pub(crate) tape: Tape,
    /// Transactions that the run has made or seen, and that may not be on disk yet.
    receipts: Mutex<Vec<Receipt>>,
    pub(crate) session: Mutex<Option<String>>,
    /// The entry that was last asked for. The records of a page often share one, and it may be large.
    pub(crate) last_link: Mutex<Option<Link>>,
    pub(crate) disclosed: Arc<Disclosed>,
}

impl Run {
    pub(crate) fn new(host: Arc<Shared>, caller: Caller, project: Project, model: Option<Arc<dyn Model>>) -> Self {
        Self {
            ends_at: host.limits.time,
            host,
            caller,
            model,
            account: Arc::default(),
            parent: None,
            project,
            store: OnceLock::new(),
            registry: OnceLock::new(),
            is_migration: false,
            failed_migrations: Mutex::default(),
            stop_reason: OnceLock::new(),
            stopped: CancellationToken::new(),
            logs: Mutex::default(),
            tape: Tape::default(),
            receipts: Mutex::default(),
            session: Mutex::default(),
            last_link: Mutex::default(),
            disclosed: Arc::default(),
        }
    }

    /// A run for the same caller, which can be stopped alone and ends within `time`.
    pub(crate) fn inner(self: &Arc<Self>, project: Project, time: Duration, logs: Logs) -> Self {
        Self {
            account: self.account.clone(),
            parent: Some(self.clone()),
            ends_at: self.ends_at.min(self.elapsed().saturating_add(time)),
            registry: self.registry.clone(),
            stopped: self.stopped.child_token(),
            logs: Mutex::new(logs),
            disclosed: self.disclosed.clone(),
            ..Self::new(self.host.clone(), self.caller.clone(), project, self.model.clone())
        }
    }

    pub(crate) fn lasting(self, time: Duration) -> Self {
        Self { ends_at: time, ..self }
    }

    pub(crate) fn acting_as(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    /// None if the call cannot have a thread of its own. An outermost script counts its own.
    pub(crate) fn room_to_overlap(&self) -> Option<Option<OwnedSemaphorePermit>> {
        if self.parent.is_none() { Some(None) } else { self.account.inner_thread().map(Some) }
    }

    pub(crate) fn for_migration(self) -> Self {
        Self { is_migration: true, ..self }
    }

    pub(crate) fn is_migration(&self) -> bool {
        self.is_migration
    }

    pub(crate) fn is_inner(&self) -> bool {
        self.parent.is_some()
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.host.limits
    }

    pub(crate) fn store(&self) -> witmoot_store::Result<&Arc<Store>> {
        get_or_try_init(&self.store, || match self.past()? {
            Some(past) => Ok(past.store().clone()),
            None => self.host.stores.get(&self.project),
        })
    }

    /// Only a write makes a store.
    pub(crate) fn existing_store(&self) -> witmoot_store::Result<Option<&Arc<Store>>> {
        match self.store.get() {
            None if self.host.moment.get().is_some() => self.store().map(Some),
            None => Ok(self.host.stores.existing(&self.project)?.map(|store| self.store.get_or_init(|| store))),
            known => Ok(known),
        }
    }

    pub(crate) fn snapshot(&self) -> witmoot_store::Result<Snapshot> {
        let Some(store) = self.existing_store()? else { return Snapshot::empty() };
        let mut snapshot = store.snapshot()?;
        self.account.trace.note_epoch(|| snapshot.records().epoch()).map(|()| snapshot)
    }

    pub(crate) fn registry(&self) -> Result<&Arc<Registry>, Failure> {
        if self.is_migration {
            return Err(Failure::new(code::DENIED, "a migration cannot call operations; it has only its own records"));
        }
        get_or_try_init(&self.registry, || self.host.registry())
    }

    /// The version of the plugin that this run calls, if the collection is one of a plugin's.
    pub(crate) fn owner_of(&self, collection: &Collection) -> Option<Arc<Plugin>> {
        self.registry.get()?.loaded(collection.name().split_once('/')?.0)
    }

    /// A failure is kept for [`Run::check_migration`].
    pub(crate) fn migrate(&self, plugin: &Plugin) {
        if let Err(error) = migration::migrate(self, plugin) {
            self.failed_migrations.lock().insert(plugin.name().to_owned(), error);
        }
    }

    pub(crate) fn check_migration(&self, plugin: &Plugin) -> witmoot_store::Result<()> {
        self.failed_migrations.lock().get(plugin.name()).cloned().map_or(Ok(()), Err)
    }

    /// The time that the run has been charged for.
    pub(crate) fn elapsed(&self) -> Duration {
        self.account.elapsed()
    }

    pub(crate) fn deadline(&self) -> Instant {
        Instant::now() + self.ends_at.saturating_sub(self.elapsed())
    }

    /// How long a call may take and still leave time to deal with its outcome.
    pub(crate) fn time_to_spare(&self) -> Duration {
        const RESERVE: Duration = Duration::from_millis(500);
        let left = self.ends_at.saturating_sub(self.elapsed());
        left - RESERVE.min(left / 4)
    }

    /// Does work of the host's own with the run's clock stopped.
    pub(crate) fn excuse<T>(&self, work: impl FnOnce() -> T) -> T {
        self.account.excuse(work)
    }

    /// Ends the run and all of its calls. The first reason stands, and is returned.
    pub(crate) fn stop(&self, reason: Failure) -> Failure {
        let reason = self.stop_reason.get_or_init(|| reason).clone();
        self.stopped.cancel();
        reason
    }

    pub(crate) fn stop_reason(&self) -> Option<&Failure> {
        self.stop_reason.get()
    }

    pub(crate) fn check(&self) -> Result<(), Failure> {
        if let Some(parent) = &self.parent {
            parent.check().map_err(|reason| self.stop(reason))?;
        }
        match self.stop_reason() {
            Some(reason) => Err(reason.clone()),
            None if self.elapsed() < self.ends_at => Ok(()),
            None if self.parent.is_some() => Err(self.stop(Failure::new(code::LIMIT, OUT_OF_TIME))),
            None => Err(self.exceed(Limit::Time)),
        }
    }

    /// Resolves when the run has to stop.
    pub(crate) async fn stopping(&self) -> Failure {
        loop {
            if let Err(reason) = self.check() {
                return reason;
            }
            tokio::time::timeout_at(self.deadline().into(), self.stopped.cancelled()).await.ok();
        }
    }

    pub(crate) fn count_call(&self) -> Result<(), Failure> {
        if self.account.calls.fetch_add(1, Relaxed) >= self.limits().calls {
            let outermost = std::iter::successors(Some(self), |run| run.parent.as_deref()).last().unwrap_or(self);
            return Err(outermost.exceed(Limit::Calls));
        }
        self.check()
    }

    /// For calls that the host undid and makes again.
    pub(crate) fn refund_calls(&self, calls: usize) {
        self.account.calls.fetch_sub(calls, Relaxed);
    }

    /// `prefix` names the plugin that wrote the line, and is empty for the script.
    pub(crate) fn log(&self, level: Level, prefix: &str, text: &str) {
        let line = format!("{prefix}{text}");
        self.tape.log(self, level, &line, !prefix.is_empty());
        let mut logs = self.logs.lock();
        if let (Logs::Parents, Some(parent)) = (&*logs, &self.parent) {
            parent.log(level, prefix, text);
        } else if !logs.push(level, self.disclosed.mask(line), self.limits()) {
            self.exceed(Limit::Logs);
        }
    }

    pub(crate) fn take_logs(&self) -> Logs {
        std::mem::take(&mut *self.logs.lock())
    }

    pub(crate) fn draft(&self, operations: Vec<Step>, summary: String) -> Draft {
        std::iter::successors(Some(self), |run| run.parent.as_deref()).for_each(|run| run.tape.note_entry());
        let run = Some(hex::encode(self.account.id));
        Draft {
            caller: self.caller.stamp(),
            persona: self.caller.deputy.persona.clone(),
            run,
            operations,
            summary,
            ..Draft::default()
        }
    }

    pub(crate) fn depend_on(&self, receipt: Receipt) {
        let mut receipts = self.receipts.lock();
        receipts.retain(|earlier| !earlier.is_on_disk() && !earlier.shares_fate_with(&receipt));
        receipts.push(receipt);
    }

    /// What `other` has written or seen now has to be on disk before this run reads or replies.
    pub(crate) fn depend_on_run(&self, other: &Self) {
        let receipts = other.receipts.lock().clone();
        receipts.into_iter().for_each(|receipt| self.depend_on(receipt));
    }

    /// Returns once all that the run has written or seen is on disk. If it cannot be, the run ends.
    pub(crate) fn sync(&self) -> Result<(), Failure> {
        let receipts = self.receipts.lock().clone();
        let _timer = (!receipts.iter().all(Receipt::is_on_disk)).then(|| observe::store(self, StoreUse::Sync));
        receipts.iter().try_for_each(Receipt::wait).map_err(|error| {
            let fate = match error {
                witmoot_store::Error::InDoubt(_) => "the run's last writes may or may not have been saved: ",
                _ => "the run's last writes were not saved (`witmoot timeline` shows those that were): ",
            };
            let mut lost = Failure::from(error);
            lost.message.insert_str(0, fate);
            self.stop(lost.clone());
            lost
        })
    }

    /// Ends the run if one of its commits has failed, so that nothing is saved that builds on what was lost.
    pub(crate) fn check_saved(&self) -> Result<(), Failure> {
        let is_lost = self.receipts.lock().iter().any(Receipt::is_lost);
        if is_lost { self.sync() } else { Ok(()) }
    }

    fn exceed(&self, limit: Limit) -> Failure {
        self.stop(self.limits().exceeded(limit, "the run"))
    }
}

/// A failure is not kept, so that the next caller tries again.
pub(crate) fn get_or_try_init<T, E>(cell: &OnceLock<T>, init: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    match cell.get() {
        Some(value) => Ok(value),
        None => init().map(|value| cell.get_or_init(|| value)),
    }
}
