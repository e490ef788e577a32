//! The HTTP server: its routes and its shutdown.
//!
//! A request passes `guard` (Host and Origin) and then `door` (token, project and rate), unless its route is public.

mod authority;
mod board_api;
mod body;
mod cancellation;
mod connections;
mod console;
mod discovery;
mod door;
mod endpoint;
mod events;
mod feeds;
mod guard;
mod listener;
mod measure;
mod metrics;
mod oidc;
mod refusal;
mod rights;
mod session;
mod settings;
mod shutdown;
mod sign_in;
mod throttle;
mod tls;
mod visitor;

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::post;
use http::StatusCode;
use witmoot_runtime::Host;

pub use self::board_api::serve_board_api;
pub use self::console::ConsoleFiles;
use self::endpoint::Endpoint;
pub use self::listener::{Listener, listen};
use self::refusal::Refusal;
pub use self::settings::{HttpSetup, ServerSettings};
use self::shutdown::Shutdown;
use self::visitor::Visitor;

/// Serves MCP at `/mcp` until SIGINT or SIGTERM, and then until the requests under way have drained.
pub async fn serve_http(host: Host, listener: Listener) -> anyhow::Result<()> {
    let shutdown = Shutdown::new(host.limits().drain)?;
    let options = listener.door.options.clone();
    let endpoint = Endpoint::new(host.clone(), options, listener.socket.idle_timeout, shutdown.closing());
    let routes = Router::new()
        .route("/mcp", post(endpoint::post).with_state(Arc::new(endpoint)))
        .merge(metrics::routes(host.clone()))
        .merge(console::routes(&host, &listener))
        .merge(feeds::routes(host.clone(), shutdown.draining()))
        .merge(events::routes(host, shutdown.draining()))
        .fallback(async || {
            (
                StatusCode::NOT_FOUND,
                "Not found. MCP is at /mcp, the ledger at /events, and a run at /events/PLUGIN/ID.\n",
            )
        });
    serve_until_stopped(routes, listener, shutdown).await
}

/// Puts `routes` behind the door, their fallback too.
async fn serve_until_stopped(routes: Router, listener: Listener, shutdown: Shutdown) -> anyhow::Result<()> {
    let Listener { socket, guard, door, console, .. } = listener;
    // What anyone may fetch.
    let public = discovery::routes(door.clone()).merge(shutdown.health());
    let routes = routes.layer(from_fn_with_state(door, door::admit)).merge(public);
    let routes = console::with_pages(routes, console);
    let routes = measure::wrap(shutdown.wrap(routes).layer(from_fn_with_state(guard, guard::keep_out_pages)));
    tokio::select! {
        () = connections::serve(socket, routes, shutdown.closing()) => {}
        () = shutdown.run() => {}
    }
    Ok(())
}
