//! Counts, times and logs every request, those that are refused included.

use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::{self, Next};
use axum::response::Response;
use futures::TryStreamExt;
use http::HeaderMap;
use witmoot_telemetry::metrics;
use witmoot_telemetry::wire::{self, Direction};

/// A path is the client's text, so it is reported as the one of these that it is or lies under.
const ROUTES: [&str; 7] = ["/mcp", "/events", "/metrics", "/health", "/api", "/.well-known", "/"];
/// What nginx reports when a client leaves before the answer.
const CLIENT_LEFT: u16 = 499;
/// Only these are logged, as any other may be a credential.
const WIRE_HEADERS: [&str; 5] = ["mcp-protocol-version", "mcp-session-id", "mcp-method", "mcp-name", "user-agent"];

/// Reports when it is dropped.
struct Exchange {
    route: &'static str,
    status: u16,
    began: Instant,
}

/// Logs a body once it has passed.
struct Tap {
    direction: Direction,
    via: String,
    start: Vec<u8>,
    bytes: usize,
}

pub(super) fn wrap(routes: Router) -> Router {
    routes.layer(middleware::from_fn(measure))
}

async fn measure(request: Request, next: Next) -> Response {
    let mut exchange = Exchange { route: route_of(request.uri().path()), status: CLIENT_LEFT, began: Instant::now() };
    let is_logged = exchange.route == "/mcp" && wire::is_on();
    let response = if is_logged { with_wire_log(request, next).await } else { next.run(request).await };
    exchange.answered(&response);
    response
}

fn route_of(path: &str) -> &'static str {
    let is_under =
        |route: &&str| path.strip_prefix(*route).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    ROUTES.into_iter().find(is_under).unwrap_or("other")
}

async fn with_wire_log(request: Request, next: Next) -> Response {
    // JSON-RPC's ids cannot pair the lines, as every client uses the same ones.
    let exchange = format!("http {:08x}", rand::random::<u32>());
    let via = format!("{exchange} {}{}", request.method(), shown(request.headers()));
    let response = next.run(request.map(|body| Tap::on(body, Direction::In, via))).await;
    let via = format!("{exchange} {}{}", response.status().as_u16(), shown(response.headers()));
    response.map(|body| Tap::on(body, Direction::Out, via))
}

fn shown(headers: &HeaderMap) -> String {
    let show = |name: &str| Some(format!(" {name}={:.200}", headers.get(name)?.to_str().ok()?));
    WIRE_HEADERS.into_iter().filter_map(show).collect()
}

impl Exchange {
    fn answered(&mut self, response: &Response) {
        self.status = response.status().as_u16();
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let (route, status, time) = (self.route, self.status, self.began.elapsed());
        tracing::info!(route, status, ms = time.as_micros() as f64 / 1e3, "request");
        if let Some(metrics) = metrics::get() {
            metrics.request_answered(route, status, time);
        }
    }
}

impl Tap {
    fn on(body: Body, direction: Direction, via: String) -> Body {
        let mut tap = Self { direction, via, start: Vec::new(), bytes: 0 };
        Body::from_stream(body.into_data_stream().inspect_ok(move |chunk| tap.note(chunk)))
    }

    fn note(&mut self, chunk: &[u8]) {
        self.start.extend(chunk.iter().take(wire::MAX_LOGGED_BYTES - self.start.len()));
        self.bytes += chunk.len();
    }
}

impl Drop for Tap {
    fn drop(&mut self) {
        wire::log(self.direction, &self.via, &self.start, self.bytes);
    }
}
