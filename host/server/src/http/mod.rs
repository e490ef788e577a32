//! The HTTP server: its routes and its shutdown.
//!
//! A request passes `guard` (Host and Origin) and then `door` (token, project and rate), unless its route is public.

mod authority;
mod board_api;
mod cancellation;
mod connections;
mod discovery;
mod door;
mod endpoint;
mod guard;
mod listener;
mod oidc;
mod refusal;
mod rights;
mod session;
mod settings;
mod throttle;
mod tls;
mod visitor;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use witmoot_runtime::Host;

pub use self::board_api::serve_board_api;
use self::endpoint::Endpoint;
pub use self::listener::{Listener, listen};
use self::refusal::Refusal;
pub use self::settings::{HttpSetup, ServerSettings};
use self::visitor::Visitor;

/// Runs stop at once on shutdown, so this is only for a client that has stalled in mid-request.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// Serves MCP at `/mcp` until SIGINT or SIGTERM, which also stop the runs under way.
pub async fn serve_http(host: Host, listener: Listener) -> anyhow::Result<()> {
    let closing = CancellationToken::new();
    let endpoint = Endpoint::new(host, listener.door.options.clone(), listener.socket.idle_timeout, closing.clone());
    let routes = Router::new()
        .route("/mcp", post(endpoint::post).with_state(Arc::new(endpoint)))
        .fallback(async || (StatusCode::NOT_FOUND, "Not found. MCP is at /mcp.\n"));
    serve_until_stopped(routes, listener, closing).await
}

/// Puts `routes` behind the door, their fallback too. SIGINT or SIGTERM cancels `closing`.
async fn serve_until_stopped(routes: Router, listener: Listener, closing: CancellationToken) -> anyhow::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot watch for SIGINT")?;
    let mut terminate = signal(SignalKind::terminate()).context("cannot watch for SIGTERM")?;

    let Listener { socket, guard, door, .. } = listener;
    // What anyone may fetch. A console's static files belong here.
    let public = discovery::routes(door.clone())
        .route("/health", get(async || Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))));
    let routes = routes.layer(from_fn_with_state(door, door::admit)).merge(public);
    let routes = routes.layer(from_fn_with_state(guard, guard::keep_out_pages));

    let deadline = async {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        closing.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        () = connections::serve(socket, routes, closing.clone()) => {}
        () = deadline => {}
    }
    Ok(())
}
