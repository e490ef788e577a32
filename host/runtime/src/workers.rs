//! The threads that runs happen on. The one that finished last goes next, as its caches are warm,
//! and it tidies up after its reply has gone rather than before.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;

const IDLE_LIFE: Duration = Duration::from_secs(60);
/// Waking a thread costs about as much as a trivial run. So a wait that was this short last time is
/// spent looking rather than asleep. A client that pauses between calls never causes that.
const BRIEF_IDLE: Duration = Duration::from_micros(300);
/// Twice what a trivial run takes, so that one stays brief on a slower machine.
const BRIEF_RUN: Duration = Duration::from_micros(250);

/// Does the work, and returns what is left to do once the thread is in line for the next.
type Job = Box<dyn FnOnce() -> Box<dyn FnOnce()> + Send>;

type Inbox = (ThreadId, Sender<Job>);

#[derive(Clone, Default)]
pub(crate) struct Workers {
    idle: Arc<Mutex<Vec<Inbox>>>,
    last_run_was_brief: Arc<AtomicBool>,
}

impl Workers {
    /// `work` returns its result, and a short chore that need not hold the result up. If it panics,
    /// or no thread can be had, the receiver gets an error.
    pub(crate) fn run<T: Send + 'static, Chore: FnOnce() + 'static>(
        &self,
        work: impl FnOnce() -> (T, Chore) + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, receiver) = oneshot::channel();
        // Cleared until this run ends, so that nobody looks for a reply while another run is under way.
        let (expect_brief, was_brief) = (self.last_run_was_brief.swap(false, Relaxed), self.last_run_was_brief.clone());
        let job: Job = Box::new(move || {
            let began = Instant::now();
            let (result, chore) = work();
            was_brief.store(began.elapsed() < BRIEF_RUN, Relaxed);
            Box::new(move || {
                reply.send(result).ok();
                chore();
            })
        });
        let idle = self.idle.lock().pop();
        let unsent = match idle {
            Some((_, inbox)) => inbox.send(job).err().map(|unsent| unsent.0),
            None => Some(job),
        };
        if let Some(job) = unsent {
            let workers = self.clone();
            if let Err(error) = thread::Builder::new().name("run".into()).spawn(move || workers.work(job)) {
                tracing::error!("cannot start a thread: {error}");
            }
        }
        if expect_brief {
            look_for(BRIEF_RUN, || (!receiver.is_empty()).then_some(()));
        }
        receiver
    }

    fn work(&self, mut job: Job) {
        let (me, (inbox, jobs)) = (thread::current().id(), mpsc::channel());
        let mut last_idle = IDLE_LIFE;
        loop {
            let rest = job();
            self.idle.lock().push((me, inbox.clone()));
            // A job may be on its way already, so this thread has to outlive a chore that panics.
            catch_unwind(AssertUnwindSafe(rest)).ok();
            let idle_since = Instant::now();
            let mut found = (last_idle < BRIEF_IDLE).then(|| look_for(BRIEF_IDLE, || jobs.try_recv().ok())).flatten();
            job = loop {
                if let Some(next) = found.take().or_else(|| jobs.recv_timeout(IDLE_LIFE).ok()) {
                    last_idle = idle_since.elapsed();
                    break next;
                }
                // If this thread is no longer in line, someone is about to send it a job.
                if self.idle.lock().extract_if(.., |(id, _)| *id == me).count() > 0 {
                    return;
                }
            };
        }
    }
}

/// Gives way to any other thread that wants the processor between looks.
fn look_for<T>(patience: Duration, look: impl Fn() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    std::iter::repeat_with(thread::yield_now).take_while(|()| began.elapsed() < patience).find_map(|()| look())
}
