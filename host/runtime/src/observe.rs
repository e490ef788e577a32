//! What the runtime tells of itself, as metrics, spans and log lines. With all three off, a hook tests three flags.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tracing::level_filters::LevelFilter;
use tracing::{Instrument, Span};
use witmoot_telemetry::metrics::{self, Counted, Pool};
use witmoot_telemetry::spans;

use crate::failure::code;
use crate::limits::Limit;
use crate::run::Run;
use crate::{Called, Failure, Host, Mode, Reply, engine};

/// A run may make 50,000 calls. Their spans would crowd other runs' out of the exporter's queue.
const MAX_SPANS_IN_A_RUN: usize = 500;

/// Any other code is a plugin's own text.
const CODES: [&str; 12] = [
    code::UNKNOWN_OPERATION,
    code::INVALID_ARGUMENT,
    code::NOT_FOUND,
    code::DENIED,
    code::LIMIT,
    code::BUSY,
    code::CANCELLED,
    code::FAILED,
    code::CRASHED,
    code::STORE_FAILED,
    code::MODEL_UNAVAILABLE,
    code::MODEL_FAILED,
];

/// What refused a guest.
#[derive(Clone, Copy)]
pub(crate) enum Denier {
    Gate,
    Capability,
    Files,
    Network,
}

const DENIERS: [&str; 4] = ["gate", "capability", "files", "network"];

#[derive(Clone, Copy)]
pub(crate) enum StoreUse {
    /// Of a snapshot.
    Read,
    /// Standing in line for a transaction.
    Begin,
    /// A read or a write inside one.
    Transact,
    /// Making its entry, and the commit if that falls due meanwhile.
    End,
    /// Waiting for the commit otherwise.
    Sync,
}

const STORE_USES: [&str; 5] = ["read", "begin", "transact", "end", "sync"];

/// Times a use of the store, until it is dropped.
pub(crate) struct StoreTimer {
    action: &'static str,
    began: Instant,
    _span: Span,
}

/// Reports when it is dropped, so that work which is abandoned counts too.
struct Watch<'a> {
    subject: Subject<'a>,
    span: Span,
    began: Instant,
    error: Option<&'static str>,
}

enum Subject<'a> {
    Run(&'static str),
    Operation(&'a str),
}

impl Host {
    /// Starts the counting that [`Host::metrics`] reports.
    pub fn keep_metrics(&self) {
        metrics::enable().expect(&Limit::THAT_KILL.map(Limit::name), &DENIERS);
    }

    /// In Prometheus's text format.
    pub fn metrics(&self) -> String {
        let (limits, pool) = (self.limits(), self.0.engine.pooling_allocator_metrics());
        let connections = self.0.home.database().map(|database| database.pool_use());
        metrics::enable().render(&Pool {
            runs: limits.runs.saturating_sub(self.0.room.available_permits()),
            max_runs: limits.runs,
            instances: pool.map_or(0, |pool| pool.component_instances() as usize),
            max_instances: engine::pool_size(limits.runs + self.0.jobs.settings.slots()) as usize,
            busy_connections: connections.as_ref().map_or(0, |pool| pool.busy),
            idle_connections: connections.as_ref().map_or(0, |pool| pool.idle),
        })
    }
}

pub(crate) async fn script(mode: Mode, run: impl Future<Output = Result<Reply, Failure>>) -> Result<Reply, Failure> {
    let (kind, name) = if mode == Mode::Search { ("search", "search") } else { ("execute", "script") };
    outermost(kind, name, run, |reply| reply.error.as_ref().map(|_| code::FAILED)).await
}

pub(crate) async fn call(run: impl Future<Output = Result<Called, Failure>>) -> Result<Called, Failure> {
    outermost("call", "call", run, |called| called.outcome.as_ref().err().map(kind_of)).await
}

async fn outermost<T>(
    kind: &'static str,
    name: &'static str,
    run: impl Future<Output = Result<T, Failure>>,
    error_in: fn(&T) -> Option<&'static str>,
) -> Result<T, Failure> {
    if !is_watched() {
        return run.await;
    }
    let mut watch = Watch::new(Subject::Run(kind), spans::run(name));
    let outcome = run.instrument(watch.span.clone()).await;
    watch.error = outcome.as_ref().map_or_else(|failure| Some(kind_of(failure)), error_in);
    if let Some(error) = watch.error {
        spans::fail(&Span::current(), error);
    }
    outcome
}

/// `name` is the catalog's, never the caller's spelling of it.
pub(crate) async fn operation<T>(
    run: &Run,
    name: &str,
    call: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    if !is_watched() {
        return call.await;
    }
    let span = if has_span_to_spare(run) { spans::operation(name) } else { Span::none() };
    let mut watch = Watch::new(Subject::Operation(name), span);
    let outcome = call.instrument(watch.span.clone()).await;
    watch.error = outcome.as_ref().err().map(kind_of);
    outcome
}

pub(crate) fn store(run: &Run, what: StoreUse) -> Option<StoreTimer> {
    is_watched().then(|| {
        let action = STORE_USES[what as usize];
        let span = if has_span_to_spare(run) { spans::store(action) } else { Span::none() };
        StoreTimer { action, began: Instant::now(), _span: span }
    })
}

pub(crate) fn queued() -> Option<Counted> {
    metrics::get().map(|metrics| metrics.queued())
}

/// A run has found room.
pub(crate) fn admitted(run: &Run) {
    if let Some(metrics) = metrics::get() {
        metrics.session_seen((&run.project.name, run.caller.context_key()));
    }
    if spans::is_on() {
        spans::describe_run(run.caller.identity(), &run.project.name, &hex::encode(run.account.id));
    }
}

pub(crate) fn turned_away(_: &Failure) {
    if let Some(metrics) = metrics::get() {
        metrics.turned_away();
    }
}

pub(crate) fn store_failed() {
    if let Some(metrics) = metrics::get() {
        metrics.store_failed();
    }
}

/// An instance has been stopped, perhaps by a limit.
pub(crate) fn stopped(failure: &Failure) {
    if let Some((metrics, limit)) = metrics::get().zip(failure.limit) {
        metrics.killed(limit.name());
    }
}

pub(crate) fn denied(by: Denier) {
    if let Some(metrics) = metrics::get() {
        metrics.denied(DENIERS[by as usize]);
    }
}

fn is_watched() -> bool {
    metrics::get().is_some() || spans::is_on() || LevelFilter::current() >= LevelFilter::INFO
}

fn has_span_to_spare(run: &Run) -> bool {
    spans::is_on() && run.account.spans.fetch_add(1, Relaxed) < MAX_SPANS_IN_A_RUN
}

fn kind_of(failure: &Failure) -> &'static str {
    CODES.into_iter().find(|known| *known == failure.code).unwrap_or("plugin")
}

impl<'a> Watch<'a> {
    fn new(subject: Subject<'a>, span: Span) -> Self {
        Self { subject, span, began: Instant::now(), error: Some(code::CANCELLED) }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let (time, error) = (self.began.elapsed(), self.error);
        let ms = time.as_micros() as f64 / 1e3;
        if let Some(error) = error {
            spans::fail(&self.span, error);
        }
        match self.subject {
            Subject::Run(kind) => {
                let outcome = error.map_or("ok", |error| if error == code::CANCELLED { error } else { "error" });
                tracing::info!(kind, outcome, ms, "run");
                metrics::get().inspect(|metrics| metrics.run_ended(kind, outcome, time));
            }
            Subject::Operation(operation) => {
                tracing::debug!(operation, error, ms, "call");
                metrics::get().inspect(|metrics| metrics.operation_ended(operation, time, error));
            }
        }
    }
}

impl Drop for StoreTimer {
    fn drop(&mut self) {
        if let Some(metrics) = metrics::get() {
            metrics.store_used(self.action, self.began.elapsed());
        }
    }
}
