//! A script's calls. Reads and writes run at once, on the script's thread; calls that wait overlap.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::oneshot::{self, error::TryRecvError};
use tokio::task::JoinSet;
use witmoot_catalog::Kind;
use witmoot_telemetry::spans;

use super::wit::operations::{self as wit, Finished, Request};
use crate::dispatch::{self, Place};
use crate::failure::code;
use crate::limits::Limit;
use crate::plugin::Target;
use crate::run::Run;
use crate::{Dialect, Failure, Mode};

type Outcome = Result<String, Failure>;

pub(crate) struct Script {
    pub(super) run: Arc<Run>,
    /// The operations that started the script, if any did.
    place: Place,
    pub(super) mode: Mode,
    pub(super) dialect: Dialect,
    /// Whether it runs on the JavaScript engine.
    pub(crate) is_source: bool,
    tickets: u32,
    queued: VecDeque<(u32, Target, String, Option<OwnedSemaphorePermit>)>,
    under_way: JoinSet<(u32, Outcome)>,
    /// One for each call under way that has neither waited nor ended yet. It closes when the call does.
    starting: Vec<oneshot::Receiver<()>>,
    finished: VecDeque<(u32, Outcome)>,
    /// What the host holds for the script in those two queues.
    held_bytes: usize,
}

impl Script {
    /// Each takes a thread and an instance. A script's further calls wait their turn.
    pub(crate) const MAX_OVERLAP: usize = 32;

    pub(crate) fn new(run: &Arc<Run>, place: Place, mode: Mode) -> Self {
        let (dialect, queued, under_way, starting, finished) = Default::default();
        let (run, is_source) = (run.clone(), true);
        Self { run, place, mode, dialect, is_source, tickets: 0, queued, under_way, starting, finished, held_bytes: 0 }
    }

    pub(crate) fn speaking(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Stops the calls that the script left behind, and waits until they have stopped.
    pub(super) async fn abandon_calls(&mut self) {
        if !self.under_way.is_empty() {
            self.run.stop(Failure::new(code::CANCELLED, "the script ended before this call did"));
            while self.under_way.join_next().await.is_some() {}
        }
    }

    fn may_call(&self, operation: &str) -> Result<(), Failure> {
        match self.mode {
            Mode::Execute => Ok(()),
            Mode::Search => {
                let refusal = "search can only read `catalog`; run this with the execute tool";
                Err(Failure::new(code::DENIED, refusal).of(operation))
            }
        }
    }

    fn resolve(&self, operation: &str) -> Result<Target, Failure> {
        self.may_call(operation)?;
        dispatch::named(&self.run, operation)
    }

    fn hold(&mut self, bytes: usize) -> Result<(), Failure> {
        self.held_bytes += bytes;
        if self.held_bytes > self.run.limits().memory {
            return Err(self
                .run
                .limits()
                .exceeded(Limit::Memory, "the script, with the calls that it has not awaited,"));
        }
        self.run.check()
    }

    fn launch_queued(&mut self) {
        while self.under_way.len() < Self::MAX_OVERLAP {
            let Some((ticket, target, arguments, room)) = self.queued.pop_front() else { break };
            self.held_bytes -= arguments.len();
            let (run, from, (started, starting)) = (self.run.clone(), self.place.clone(), oneshot::channel());
            self.starting.retain_mut(|earlier| earlier.try_recv() == Err(TryRecvError::Empty));
            self.starting.push(starting);
            let call = move || {
                let (_room, mut started) = (room, Some(started));
                let mut call = dispatch::call(&run, &from, target, &arguments);
                let until_it_waits = std::future::poll_fn(|context| (call.as_mut().poll(context), started.take()).0);
                (ticket, run.host.threads.block_on(until_it_waits))
            };
            self.under_way.spawn_blocking_on(spans::carry(call), &self.run.host.threads);
        }
    }

    /// Lets each earlier call get as far as its first wait, as an async function would, so that
    /// one which turns out to have nothing to wait for keeps its place in the order.
    async fn keep_order(&mut self) {
        futures::future::join_all(self.starting.drain(..)).await;
    }

    /// Hands an outcome to the script, unless the run has to stop.
    fn answer<T>(&self, outcome: Result<T, Failure>) -> wasmtime::Result<Result<T, wit::Failure>> {
        self.run.check()?;
        Ok(outcome.map_err(|Failure { code, message, operation, payload, .. }| wit::Failure {
            code,
            message,
            operation,
            payload,
        }))
    }
}

impl wit::Host for Script {
    async fn call(&mut self, operation: String, arguments: String) -> wasmtime::Result<Result<String, wit::Failure>> {
        self.keep_order().await;
        let outcome = match self.resolve(&operation) {
            Ok(target) => dispatch::call(&self.run, &self.place, target, &arguments).await,
            Err(failure) => Err(failure),
        };
        self.answer(outcome)
    }

    async fn batch(&mut self, requests: Vec<Request>) -> wasmtime::Result<Result<Vec<String>, wit::Failure>> {
        let requests: Vec<_> = requests.into_iter().map(|request| (request.operation, request.arguments)).collect();
        self.keep_order().await;
        let outcome = match self.may_call("batch") {
            Ok(()) => dispatch::batch(&self.run, &self.place, &requests).await,
            Err(failure) => Err(failure),
        };
        self.answer(outcome)
    }

    async fn start(&mut self, operation: String, arguments: String) -> wasmtime::Result<u32> {
        self.tickets = self.tickets.wrapping_add(1);
        let outcome = match self.resolve(&operation) {
            Ok(target)
                if target.operation().kind == Kind::Waits
                    && let Some(room) = self.run.room_to_overlap() =>
            {
                self.hold(arguments.len())?;
                self.queued.push_back((self.tickets, target, arguments, room));
                self.launch_queued();
                return Ok(self.tickets);
            }
            Ok(target) => {
                self.keep_order().await;
                dispatch::call(&self.run, &self.place, target, &arguments).await
            }
            Err(failure) => Err(failure),
        };
        self.hold(size(&outcome))?;
        self.finished.push_back((self.tickets, outcome));
        Ok(self.tickets)
    }

    async fn next(&mut self, timeout_ms: Option<u32>) -> wasmtime::Result<Option<Finished>> {
        let timeout = timeout_ms.map(|ms| Duration::from_millis(ms.into()));
        let ready = self
            .under_way
            .try_join_next()
            .transpose()?
            .or_else(|| self.finished.pop_front().inspect(|(_, outcome)| self.held_bytes -= size(outcome)));
        let next = match (ready, timeout) {
            (Some(ready), _) => Some(ready),
            (None, Some(Duration::ZERO)) => None,
            (None, Some(timeout)) if self.under_way.is_empty() => {
                tokio::time::sleep(timeout).await;
                None
            }
            (None, Some(timeout)) => {
                tokio::time::timeout(timeout, self.under_way.join_next()).await.ok().flatten().transpose()?
            }
            (None, None) => self.under_way.join_next().await.transpose()?,
        };
        self.launch_queued();
        next.map(|(ticket, outcome)| Ok(Finished { ticket, outcome: self.answer(outcome)? })).transpose()
    }
}

fn size(outcome: &Outcome) -> usize {
    let text = |failure: &Failure| failure.message.len() + failure.payload.as_ref().map_or(0, String::len);
    size_of::<Outcome>() + outcome.as_ref().map_or_else(text, String::len)
}
