//! The threads that runs happen on. The one that finished last goes next, as its caches are warm,
//! and it tidies up after its reply has gone rather than before.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, ThreadId};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

const IDLE_LIFE: Duration = Duration::from_secs(60);

/// Does the work, and returns what is left to do once the thread is in line for the next.
type Job = Box<dyn FnOnce() -> Box<dyn FnOnce()> + Send>;

#[derive(Clone, Default)]
pub(crate) struct Workers {
    idle: Arc<Mutex<Vec<(ThreadId, Sender<Job>)>>>,
}

impl Workers {
    /// `work` returns its result, and a short chore that need not hold the result up. If it panics,
    /// or no thread can be had, the receiver gets an error.
    pub(crate) fn run<T: Send + 'static, Chore: FnOnce() + 'static>(
        &self,
        work: impl FnOnce() -> (T, Chore) + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (reply, receiver) = oneshot::channel();
        let job: Job = Box::new(move || {
            let (result, chore) = work();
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
        receiver
    }

    fn work(&self, mut job: Job) {
        let (me, (inbox, jobs)) = (thread::current().id(), mpsc::channel());
        loop {
            let rest = job();
            self.idle.lock().push((me, inbox.clone()));
            // A job may be on its way already, so this thread has to outlive a chore that panics.
            catch_unwind(AssertUnwindSafe(rest)).ok();
            job = loop {
                if let Ok(next) = jobs.recv_timeout(IDLE_LIFE) {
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
