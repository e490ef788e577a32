//! Calls that are made later, in the background. A job is a record in its project's store. A process that runs jobs
//! has a dispatcher for each project with work in sight, and the lease on a job's key says which process has the job.

mod dispatcher;
mod execute;
mod inbox;
mod operator;
mod record;
mod sweep;

use std::collections::HashMap;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use tokio::sync::Semaphore;

use self::dispatcher::Dispatcher;
pub(crate) use self::execute::Attempt;
use self::inbox::Inbox;
pub use self::operator::{JobListing, JobState};
pub(crate) use self::record::{FirstGo, JOBS, Record, now, waiting_for};
use crate::engine::SPARE_INSTANCES;
use crate::host::Shared;
use crate::limits::time_from_text;
use crate::workers::Workers;
use crate::{Host, Project};

/// A script that schedules a job and ends within this leaves the job to a process that will stay.
const HESITATION: Duration = Duration::from_millis(250);
/// For jobs that were stopped to notice.
const STOP_GRACE: Duration = Duration::from_secs(2);

/// `[jobs]` in the configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct JobSettings {
    /// False leaves every job to other processes.
    pub run: bool,
    pub at_once: NonZeroU16,
    /// For each plugin, in each project.
    pub pending: NonZeroU32,
    /// How long a process that is ending lets its jobs go on.
    #[serde(deserialize_with = "time_from_text")]
    pub drain: Duration,
}

/// Which jobs a process runs. One that is given no duty runs none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Duty {
    EveryProject,
    OwnProject,
    /// Those of its project, from when it has a reason to.
    OnDemand,
}

pub(crate) struct Jobs {
    pub(crate) settings: JobSettings,
    /// Names this process in the jobs that it should get first go at.
    process: u32,
    duty: OnceLock<Duty>,
    /// Jobs have these in place of the `runs` limit, so they take nothing from callers.
    slots: Arc<Semaphore>,
    spare_instances: Arc<Semaphore>,
    workers: Workers,
    is_closing: AtomicBool,
    /// By the project's folder.
    dispatchers: Mutex<HashMap<PathBuf, Arc<Inbox>>>,
    dispatcher_ended: Condvar,
}

impl Default for JobSettings {
    fn default() -> Self {
        let (at_once, pending) = const { (NonZeroU16::new(32).unwrap(), NonZeroU32::new(10_000).unwrap()) };
        Self { run: true, at_once, pending, drain: Duration::from_secs(5) }
    }
}

impl JobSettings {
    pub(crate) fn slots(&self) -> usize {
        usize::from(self.at_once.get()).min(1_024)
    }
}

impl Jobs {
    pub(crate) fn new(settings: JobSettings) -> Self {
        Self {
            process: rand::random(),
            duty: OnceLock::new(),
            slots: Arc::new(Semaphore::new(settings.slots())),
            spare_instances: Arc::new(Semaphore::new(SPARE_INSTANCES as usize)),
            workers: Workers::default(),
            is_closing: AtomicBool::new(false),
            dispatchers: Mutex::default(),
            dispatcher_ended: Condvar::new(),
            settings,
        }
    }

    /// For a job that is due now, if this process may run it.
    pub(crate) fn first_go(&self) -> Option<FirstGo> {
        self.duty.get().filter(|_| !self.is_closing()).map(|_| FirstGo::to(self.process))
    }

    fn is_closing(&self) -> bool {
        self.is_closing.load(SeqCst)
    }

    /// Begins no more jobs, lets those under way go on for a while, and then stops them.
    pub(crate) fn close(&self) {
        self.is_closing.store(true, SeqCst);
        let mut dispatchers = self.dispatchers.lock();
        dispatchers.values().for_each(|inbox| inbox.close(Instant::now() + self.settings.drain));
        let patience = self.settings.drain + STOP_GRACE;
        self.dispatcher_ended.wait_while_for(&mut dispatchers, |left| !left.is_empty(), patience);
    }
}

impl Host {
    /// From now until it shuts down. It returns at once, and makes no store.
    pub fn run_jobs(&self, duty: Duty) {
        let host = &self.0;
        if !host.jobs.settings.run || host.jobs.duty.set(duty).is_err() || duty == Duty::OnDemand {
            return;
        }
        host.await_jobs(&host.project);
        if duty == Duty::EveryProject {
            let host = host.clone();
            spawn(move || sweep::keep_sweeping(&host));
        }
    }
}

impl Shared {
    /// A transaction that is still open has changed a job. The dispatcher gets in line behind it, so that
    /// scheduling a job and beginning it reach the disk together.
    pub(crate) fn note_job_change(self: &Arc<Self>, project: &Project) {
        let delay = if self.jobs.duty.get() == Some(&Duty::OnDemand) { HESITATION } else { Duration::ZERO };
        self.tell_dispatcher(project, |inbox| inbox.start_within(delay).nudge());
    }

    /// Someone may be about to wait for one of the project's jobs.
    pub(crate) fn await_jobs(self: &Arc<Self>, project: &Project) {
        self.tell_dispatcher(project, |inbox| {
            inbox.start_within(Duration::ZERO);
        });
    }

    fn tell_dispatcher(self: &Arc<Self>, project: &Project, tell: impl FnOnce(&Inbox)) {
        if self.jobs.duty.get().is_none() {
            return;
        }
        let mut dispatchers = self.jobs.dispatchers.lock();
        if !dispatchers.contains_key(&project.dir) && !self.jobs.is_closing() {
            let inbox = Arc::new(Inbox::default());
            let dispatcher = Dispatcher::new(self.clone(), project.clone(), inbox.clone());
            if spawn(move || dispatcher.work()) {
                dispatchers.insert(project.dir.clone(), inbox);
            }
        }
        if let Some(inbox) = dispatchers.get(&project.dir) {
            tell(inbox);
        }
    }

    /// Returns false if the dispatcher has just been given something to do.
    fn retire_dispatcher(&self, project: &Project, inbox: &Inbox) -> bool {
        let mut dispatchers = self.jobs.dispatchers.lock();
        let may_go = self.jobs.is_closing() || !inbox.is_nudged();
        if may_go {
            dispatchers.remove(&project.dir);
            self.jobs.dispatcher_ended.notify_all();
        }
        may_go
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> bool {
    let spawned = thread::Builder::new().name("jobs".into()).spawn(work);
    spawned.inspect_err(|error| tracing::error!("cannot start a thread for jobs: {error}")).is_ok()
}
