//! Every span that is exported, and so all that a trace can hold. Log lines are not attached to them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::field::Empty;
use tracing::{Level, Span, Subscriber, info_span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::registry::LookupSpan;

const TARGET: &str = "exported";

static IS_ON: AtomicBool = AtomicBool::new(false);

/// The caller's span, in W3C Trace Context's words. One that is malformed is ignored.
#[derive(Clone, Copy)]
pub struct Parent<'a> {
    pub traceparent: &'a str,
    pub tracestate: Option<&'a str>,
}

pub(crate) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(provider: &SdkTracerProvider) -> impl Layer<S> + use<S> {
    IS_ON.store(true, Relaxed);
    let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("witmoot"));
    let layer = layer.with_location(false).with_threads(false).with_target(false).with_tracked_inactivity(false);
    layer.with_filter(Targets::new().with_target(TARGET, Level::INFO))
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// One MCP request. `transport` is `pipe` or `tcp`.
pub fn request(method: &'static str, transport: &'static str, parent: Option<Parent>) -> Span {
    let span = info_span!(
        target: TARGET,
        parent: None,
        "request",
        otel.name = method,
        otel.kind = "server",
        otel.status_code = Empty,
        "error.type" = Empty,
        mcp.method.name = method,
        network.transport = transport,
    );
    continuing(span, parent)
}

/// A command such as `exec`. A program that starts it passes its own span in `TRACEPARENT`.
pub fn command(name: &'static str) -> Span {
    let span = info_span!(target: TARGET, "command", otel.name = name, otel.status_code = Empty, "error.type" = Empty);
    let [traceparent, tracestate] = ["TRACEPARENT", "TRACESTATE"].map(|name| std::env::var(name).ok());
    let tracestate = tracestate.as_deref();
    continuing(span, traceparent.as_deref().map(|traceparent| Parent { traceparent, tracestate }))
}

/// A script, or a call that is made with none.
pub fn run(name: &'static str) -> Span {
    info_span!(
        target: TARGET,
        "run",
        otel.name = name,
        otel.status_code = Empty,
        "error.type" = Empty,
        enduser.id = Empty,
        witmoot.project = Empty,
        witmoot.run = Empty,
    )
}

/// Says whose the current run is. `id` is the one on its ledger entries.
pub fn describe_run(identity: &str, project: &str, id: &str) {
    Span::current().record("enduser.id", identity).record("witmoot.project", project).record("witmoot.run", id);
}

pub fn operation(name: &str) -> Span {
    info_span!(
        target: TARGET,
        "operation",
        otel.name = name,
        otel.status_code = Empty,
        "error.type" = Empty,
        witmoot.operation = name,
    )
}

pub fn store(action: &'static str) -> Span {
    info_span!(target: TARGET, "store", otel.name = format!("store.{action}"))
}

/// An error's message may quote an argument, so only its kind is kept.
pub fn fail(span: &Span, kind: &'static str) {
    span.record("otel.status_code", "error").record("error.type", kind);
}

/// Makes `work` part of the current span, on whichever thread it is done.
pub fn carry<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let span = if is_on() { Span::current() } else { Span::none() };
    move || span.in_scope(work)
}

fn continuing(span: Span, parent: Option<Parent>) -> Span {
    if let Some(Parent { traceparent, tracestate }) = parent {
        let fields = [("traceparent", traceparent), ("tracestate", tracestate.unwrap_or_default())];
        let fields = HashMap::from(fields.map(|(name, value)| (name.to_owned(), value.to_owned())));
        // It fails only when traces are off.
        span.set_parent(TraceContextPropagator::new().extract(&fields)).ok();
    }
    span
}
