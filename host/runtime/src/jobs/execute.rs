//! One attempt at a job: its call through the gate, and what follows if that fails.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use witmoot_catalog::Kind;

use super::inbox::Inbox;
use super::record::{JOBS, Record};
use crate::dispatch::{self, Place};
use crate::engine::INSTANCES_PER_RUN;
use crate::failure::{code, excerpt};
use crate::host::Shared;
use crate::limits::Limit;
use crate::plugin::Target;
use crate::run::Run;
use crate::scope::Scope;
use crate::{Failure, Project};

/// A job whose host died under it this often is taken to be the cause. Its `on-failure` then gets as many tries.
const MAX_DEATHS: u32 = 5;
const MAX_MESSAGE_CHARS: usize = 2_000;

/// What the runs of a job know of it.
pub(crate) struct Attempt {
    /// The plugin's own name for it.
    pub(crate) key: String,
    /// `PLUGIN/KEY`.
    pub(crate) stored_key: String,
    pub(crate) number: u32,
    spare_instances: Arc<Semaphore>,
}

pub(super) enum Ending {
    /// What the run wrote may not be on disk yet.
    Done(Arc<Run>),
    /// With this code, and for good.
    Failed(String),
    /// It was cancelled, or its process has to leave it to another.
    Stopped,
    /// Nothing could be recorded, so it runs again.
    Unsettled,
}

pub(super) struct Underway(Arc<Job>);

struct Job {
    key: String,
    record: Record,
    time: Duration,
    run: Arc<Run>,
    is_stopped: AtomicBool,
}

/// Tells the dispatcher when it is dropped, so even after a panic.
struct Report {
    inbox: Arc<Inbox>,
    key: String,
    ending: Ending,
}

impl Underway {
    pub(super) fn begin(host: &Arc<Shared>, project: &Project, inbox: &Arc<Inbox>, key: &str, record: Record) -> Self {
        let time = record.timeout_ms.map_or(Duration::MAX, |ms| Duration::from_millis(ms.into()));
        let time = time.min(host.limits.job_time);
        let run = Run::new(host.clone(), host.revive(&record.mandate), project.clone(), None).lasting(time);
        run.account.job.get_or_init(|| Attempt {
            key: key.split_once('/').map_or(key, |(_, own)| own).to_owned(),
            stored_key: key.to_owned(),
            number: record.attempts,
            spare_instances: host.jobs.spare_instances.clone(),
        });
        let job = Arc::new(Job { key: key.to_owned(), record, time, run: Arc::new(run), is_stopped: false.into() });
        let (underway, report) =
            (job.clone(), Report { inbox: inbox.clone(), key: key.into(), ending: Ending::Unsettled });
        drop(host.jobs.workers.run(move || {
            let (Job { run, .. }, mut report) = (&*job, report);
            let _ticks = run.host.ticker.ticks();
            report.ending = run.host.threads.block_on(job.attempt());
            run.account.outlast_inner_threads(&run.host.threads);
            ((), move || drop(report))
        }));
        Self(underway)
    }

    pub(super) fn stop_if_cancelled(&self, stored: Option<&Record>) {
        if stored.is_none_or(|stored| stored.line != self.0.record.line) {
            self.stop("the job was cancelled");
        }
    }

    pub(super) fn stop_for_now(&self) {
        self.stop("the job's host is stopping, and leaves it to the next");
    }

    pub(super) fn into_record(self) -> Record {
        self.0.record.clone()
    }

    fn stop(&self, reason: &str) {
        self.0.is_stopped.store(true, SeqCst);
        self.0.run.stop(Failure::new(code::CANCELLED, reason));
    }
}

impl Job {
    async fn attempt(&self) -> Ending {
        let deaths = self.record.attempts.saturating_sub(self.record.stops + 1);
        let outcome = match self.run.host.check_mandate(&self.record.mandate) {
            _ if deaths >= MAX_DEATHS => Err(Failure::new(
                code::CRASHED,
                format!("the job was given up, as its host died under it {deaths} times"),
            )),
            Ok(()) => self.call().await,
            Err(failure) if failure.code != code::DENIED => return Ending::Unsettled,
            Err(failure) => Err(failure),
        };
        let failure = match outcome {
            Ok(()) => return Ending::Done(self.run.clone()),
            Err(_) if self.is_stopped.load(SeqCst) => return Ending::Stopped,
            Err(_) if self.run.elapsed() >= self.time => {
                Failure::new(code::LIMIT, format!("the job timed out after {}", humantime::format_duration(self.time)))
            }
            Err(failure) => failure,
        };
        let Some(handler) = self.record.on_failure.as_ref().filter(|_| deaths < 2 * MAX_DEATHS) else {
            tracing::warn!("the job {} failed: {failure}", self.key);
            return Ending::Failed(excerpt(&failure.code, 64));
        };
        match self.report(handler, &failure).await {
            Ok(run) => Ending::Done(run),
            Err(unheard) => {
                tracing::warn!("the job {} failed: {failure}; and then {unheard}", self.key);
                let is_passing = [code::BUSY, code::STORE_FAILED].contains(&&*unheard.code);
                if is_passing { Ending::Unsettled } else { Ending::Failed(excerpt(&failure.code, 64)) }
            }
        }
    }

    async fn call(&self) -> Result<(), Failure> {
        let (target, mut place) = (self.target(&self.run, &self.record.operation)?, Place::default());
        for name in &self.record.narrowed {
            let gone =
                || Failure::new(code::DENIED, format!("the plugin `{name}`, whose grants bind the job, is gone"));
            place.narrowed.push(self.run.registry()?.plugin(name).ok_or_else(gone)??);
        }
        match target.operation().kind {
            Kind::Write => self.end_with(&self.run, &place, &target, &self.record.arguments).await,
            _ => dispatch::call(&self.run, &place, target, &self.record.arguments).await.map(drop),
        }
    }

    /// The job's own run may be out of time or calls, so this has another.
    async fn report(&self, handler: &str, failure: &Failure) -> Result<Arc<Run>, Failure> {
        let run = Arc::new(Run::new(self.run.host.clone(), self.run.caller.clone(), self.run.project.clone(), None));
        let arguments = json!({
            "key": self.run.account.job.get().map(|attempt| &attempt.key),
            "arguments": serde_json::from_str::<Value>(&self.record.arguments).unwrap_or_default(),
            "code": failure.code,
            "message": excerpt(&failure.message, MAX_MESSAGE_CHARS),
        });
        let target = self.target(&run, handler)?;
        self.end_with(&run, &Place::default().in_shared_store(&target.plugin), &target, &arguments.to_string()).await?;
        Ok(run)
    }

    /// Makes a write in the transaction that deletes the job, so that it happens exactly once.
    async fn end_with(&self, run: &Arc<Run>, place: &Place, target: &Target, arguments: &str) -> Result<(), Failure> {
        target.plugin.prepare(run)?;
        let write = |scope: Arc<Scope>| async move {
            let is_wanted = scope.write(&JOBS, |transaction| {
                match transaction.read(|mut records| Record::read(&mut records, &self.key))? {
                    Some(stored) if stored.id == self.record.id => transaction.delete(&JOBS, &self.key),
                    stored => Ok(stored.is_some_and(|stored| stored.line == self.record.line)),
                }
            })?;
            let mut place = place.clone();
            place.scope = Some(scope);
            if is_wanted { dispatch::call(run, &place, target.clone(), arguments).await.map(drop) } else { Ok(()) }
        };
        Scope::transact(run, &[], write).await
    }

    /// The plugin may have been replaced since, by a version that does not ask for jobs.
    fn target(&self, run: &Run, operation: &str) -> Result<Target, Failure> {
        let target = run.registry()?.resolve(operation)?;
        match target.plugin.description.manifest.permissions.jobs {
            true => Ok(target),
            false => Err(Failure::new(code::DENIED, "its plugin no longer has the `jobs` permission").of(operation)),
        }
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        self.inbox.end(std::mem::take(&mut self.key), std::mem::replace(&mut self.ending, Ending::Unsettled));
    }
}

impl Run {
    /// Beyond their own few instances, jobs share the pool's spare ones, and leave the rest to callers.
    pub(crate) async fn borrow_instance(&self) -> Result<Option<OwnedSemaphorePermit>, Failure> {
        let is_greedy = |_: &&Attempt| self.account.instances() > INSTANCES_PER_RUN as usize;
        let Some(job) = self.account.job.get().filter(is_greedy) else { return Ok(None) };
        let spare = tokio::time::timeout(self.limits().queue, job.spare_instances.clone().acquire_owned()).await;
        spare.map(Result::ok).map_err(|_| self.limits().exceeded(Limit::Runs, "the server"))
    }
}
