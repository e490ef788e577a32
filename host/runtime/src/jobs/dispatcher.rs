//! One project's jobs in this process: which begin, which are stopped, and the record of both.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedSemaphorePermit;
use witmoot_store::{self as store, Author, Draft, Head, Lease, Records, Store, Transaction};

use super::execute::{Ending, Underway};
use super::inbox::Inbox;
use super::record::{self, JOBS, Record, due_by, now};
use super::sweep::HORIZON_MS;
use crate::Project;
use crate::host::Shared;

/// Another process's commit sends no signal, so the dispatcher looks. One look reads one row.
const LOOK_EVERY_MS: u64 = 200;
/// Before a job is tried again that another process has, whose plugin cannot run, or that has just failed.
const PAUSE_MS: u64 = 1_000;

pub(super) struct Dispatcher {
    host: Arc<Shared>,
    project: Project,
    inbox: Arc<Inbox>,
    running: HashMap<String, (Underway, Hold)>,
    /// Jobs that have ended, until that is on record.
    ended: Vec<(String, Record, Ending)>,
    /// For jobs that may be about to begin.
    leases: HashMap<String, Lease>,
    slots: Vec<OwnedSemaphorePermit>,
    is_in_line: bool,
    /// Keys that are left alone until a time.
    paused: HashMap<String, u64>,
    /// The ledger as it was at the last survey, and when another is due even if it stays so.
    seen: Option<Head>,
    survey_at: Option<u64>,
    is_failing: bool,
}

struct Hold {
    lease: Lease,
    _slot: OwnedSemaphorePermit,
}

impl Dispatcher {
    pub(super) fn new(host: Arc<Shared>, project: Project, inbox: Arc<Inbox>) -> Self {
        let (running, ended, leases, slots, is_in_line, paused, seen, survey_at, is_failing) = Default::default();
        Self { host, project, inbox, running, ended, leases, slots, is_in_line, paused, seen, survey_at, is_failing }
    }

    pub(super) fn work(mut self) {
        self.inbox.wait_to_start();
        let (mut patience, mut stop_at) = (0, None);
        loop {
            let news = self.inbox.wait(Duration::from_millis(patience));
            self.is_in_line &= news.slot.is_none();
            self.survey_at = if news.slot.is_some() { Some(0) } else { self.survey_at };
            self.slots.extend(news.slot);
            news.ended.into_iter().for_each(|(key, ending)| self.note_end(key, ending));
            stop_at = stop_at.or(news.stop_at);
            if stop_at.is_some_and(|at| at <= Instant::now()) {
                self.running.values().for_each(|(job, _)| job.stop_for_now());
            }

            let outcome = self.look(news.is_nudged);
            self.slots.clear();
            self.leases.retain(|key, _| self.ended.iter().any(|(ended, ..)| ended == key));
            if let (Err(error), false) = (&outcome, self.is_failing) {
                tracing::warn!("the jobs of the project {} have to wait: {error}", self.project.name);
            }
            self.is_failing = outcome.is_err();
            if self.is_failing {
                self.survey_at = Some(0);
            }
            patience = match self.survey_at {
                _ if self.is_failing => PAUSE_MS,
                at => at.map_or(LOOK_EVERY_MS, |at| at.saturating_sub(now()).min(LOOK_EVERY_MS)),
            };

            let is_idle = self.survey_at.is_none() && !self.is_in_line && self.project.dir != self.host.project.dir;
            let is_over = self.running.is_empty() && (stop_at.is_some() || is_idle);
            if is_over && self.host.retire_dispatcher(&self.project, &self.inbox) {
                return;
            }
        }
    }

    fn note_end(&mut self, key: String, ending: Ending) {
        let Some((job, Hold { lease, .. })) = self.running.remove(&key) else { return };
        if matches!(ending, Ending::Failed(_) | Ending::Unsettled) {
            self.paused.insert(key.clone(), now() + PAUSE_MS);
        }
        self.leases.insert(key.clone(), lease);
        self.ended.push((key, job.into_record(), ending));
    }

    fn look(&mut self, is_nudged: bool) -> store::Result<()> {
        let Some(store) = self.host.stores.existing(&self.project)? else {
            self.survey_at = None;
            return Ok(());
        };
        store.redefining(&JOBS, || self.look_in(&store, is_nudged))
    }

    fn look_in(&mut self, store: &Store, is_nudged: bool) -> store::Result<()> {
        for (job, _) in self.running.values().filter(|(_, hold)| !hold.lease.is_held()) {
            job.stop_for_now();
        }
        // Other writers are held up only when there is something to write.
        if !is_nudged && self.ended.is_empty() {
            let head = Some(store.head()?);
            let is_same = std::mem::replace(&mut self.seen, head) == self.seen;
            if is_same && self.survey_at.is_none_or(|at| now() < at)
                || self.survey(store, &mut store.snapshot()?.records())?.is_empty()
            {
                return Ok(());
            }
        }
        let deadline = || Instant::now() + self.host.limits.time.max(Duration::from_secs(30));
        let (mut transaction, again_by) = (store.begin(deadline())?, deadline());
        let begun = match self.settle(store, &mut transaction) {
            Err(store::Error::Interrupted) => {
                transaction.restart(again_by).and_then(|()| self.settle(store, &mut transaction))
            }
            other => other,
        }?;
        let receipt = transaction.receipt();
        drop(transaction);
        // An attempt is on disk before it begins. Whoever waits for a job's work sees it only once it is there too.
        if !begun.is_empty() || !self.ended.is_empty() {
            receipt.wait()?;
        }
        self.ended.clear();
        for ((key, record), slot) in begun.into_iter().zip(std::mem::take(&mut self.slots)) {
            let Some(lease) = self.leases.remove(&key) else { continue };
            let job = Underway::begin(&self.host, &self.project, &self.inbox, &key, record);
            self.running.insert(key, (job, Hold { lease, _slot: slot }));
        }
        Ok(())
    }

    /// Records the jobs that have ended and those that begin, in one entry. Returns the latter.
    fn settle(&mut self, store: &Store, transaction: &mut Transaction) -> store::Result<Vec<(String, Record)>> {
        let mut lines = Vec::new();
        for (key, record, ending) in &self.ended {
            let Some(mut stored) = record.reread(transaction, key)? else { continue };
            match ending {
                Ending::Done(run) if run.check_saved().is_ok() => lines.push(format!("Finished {key}")),
                Ending::Failed(code) => lines.push(format!("Gave up {key} ({code})")),
                Ending::Done(_) | Ending::Unsettled => continue,
                Ending::Stopped => {
                    stored.stops += 1;
                    stored.write(transaction, key)?;
                    lines.push(format!("Left {key} for later"));
                    continue;
                }
            }
            transaction.delete(&JOBS, key)?;
        }
        let mut begun = transaction.read(|mut records| self.survey(store, &mut records))?;
        for (key, record) in &mut begun {
            (record.attempts, record.signal, record.first_go) = (record.attempts.saturating_add(1), None, None);
            record.write(transaction, key)?;
            lines.push(match record.attempts {
                1 => format!("Began {key}"),
                attempt => format!("Began {key} (attempt {attempt})"),
            });
        }
        if transaction.has_changes() {
            let host = Author { identity: "witmoot".into(), authenticated: false };
            transaction.finish(Draft::command(host, "job", lines.join("; ")))?;
        }
        Ok(begun)
    }

    /// Stops the jobs that were cancelled, and returns those that can begin, with a lease and a slot in hand for each.
    fn survey(&mut self, store: &Store, records: &mut Records) -> store::Result<Vec<(String, Record)>> {
        for (key, (job, _)) in &self.running {
            job.stop_if_cancelled(Record::read(records, key)?.as_ref());
        }
        let (now, mut picked, mut survey_at) = (now(), Vec::new(), None::<u64>);
        let mut again_at = |time: u64| survey_at = Some(survey_at.map_or(time, |planned| planned.min(time)));
        let mut trouble = Ok(());
        self.paused.retain(|_, until| (now + 1..=now + PAUSE_MS).contains(until));
        // Nothing else brings a dispatcher that stays to a job beyond the horizon.
        if self.project.dir == self.host.project.dir {
            again_at(now + HORIZON_MS / 2);
        }
        record::each(records, &due_by(now + HORIZON_MS), |row| {
            if self.running.contains_key(&row.key) {
                return true;
            } else if let Some(until) = self.paused.get(&row.key) {
                again_at(*until);
                return true;
            }
            let Some(record) = Record::decode(&row) else { return true };
            if let Some(at) = record.at.filter(|at| *at > now) {
                again_at(at);
                return false;
            } else if let Some(until) = record.first_go.and_then(|first| first.bars(self.host.jobs.process, now)) {
                again_at(until);
                return true;
            } else if self.host.jobs.is_closing() || !self.has_slot(picked.len()) {
                return false;
            }
            match self.take(store, &row.key) {
                Ok(true) => picked.push((row.key, record)),
                Ok(false) => again_at(*self.paused.entry(row.key).or_insert(now + PAUSE_MS)),
                Err(error) => trouble = Err(error),
            }
            trouble.is_ok()
        })?;
        self.survey_at = survey_at;
        trouble.map(|()| picked)
    }

    /// If none is free it stands in line, so that a busy project cannot keep them all.
    fn has_slot(&mut self, index: usize) -> bool {
        let slots = &self.host.jobs.slots;
        if self.slots.len() <= index {
            self.slots.extend(slots.clone().try_acquire_owned());
        }
        if self.slots.len() <= index && !std::mem::replace(&mut self.is_in_line, true) {
            let (next, inbox) = (slots.clone().acquire_owned(), self.inbox.clone());
            self.host.threads.spawn(async move { next.await.map(|slot| inbox.give(slot)) });
        }
        self.slots.len() > index
    }

    /// The jobs of a plugin that is disabled or removed wait for it to come back.
    fn take(&mut self, store: &Store, key: &str) -> store::Result<bool> {
        let registry = self.host.registry().map_err(|failure| store::Error::Fault(failure.message))?;
        if !registry.may_run(key.split('/').next().unwrap_or_default()) {
            return Ok(false);
        } else if !self.leases.get(key).is_some_and(Lease::is_held) {
            self.leases.remove(key);
            self.leases.extend(store.try_lease(&record::lease_name(key))?.map(|lease| (key.to_owned(), lease)));
        }
        Ok(self.leases.contains_key(key))
    }
}
