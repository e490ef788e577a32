//! Makes a request's work part of its caller's trace.

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use tracing::instrument::Instrumented;
use tracing::{Instrument, Span};
use witmoot_telemetry::spans::{self, Parent};

pub(crate) fn request<Work: Future>(
    method: &'static str,
    context: &RequestContext<RoleServer>,
    work: Work,
) -> Instrumented<Work> {
    work.instrument(if spans::is_on() { span(method, context) } else { Span::none() })
}

/// `_meta` comes first: it is the caller's own word, where a header may be a proxy's.
fn span(method: &'static str, context: &RequestContext<RoleServer>) -> Span {
    let request = context.extensions.get::<http::request::Parts>();
    let header = |name: &str| request?.headers.get(name)?.to_str().ok();
    let parent = match context.meta.get_traceparent() {
        Some(traceparent) => Some(Parent { traceparent, tracestate: context.meta.get_tracestate() }),
        None => header("traceparent").map(|traceparent| Parent { traceparent, tracestate: header("tracestate") }),
    };
    spans::request(method, if request.is_some() { "tcp" } else { "pipe" }, parent)
}
