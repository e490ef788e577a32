//! The HTTP server: its socket, its routes and its shutdown.

mod board_api;
mod cancellation;
mod endpoint;
mod guard;
mod session;

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use http::StatusCode;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use witmoot_runtime::Host;

pub use self::board_api::serve_board_api;
use self::endpoint::Endpoint;
use crate::Options;
use crate::client::Client;

/// Runs stop at once on shutdown, so this is only for a client that has stalled in mid-request.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// Listens on `listen`, such as `127.0.0.1:1731`, which must be a loopback address.
pub async fn bind(listen: &str) -> anyhow::Result<TcpListener> {
    // No name is resolved: `localhost` is the only one known to stay on this machine.
    let literal =
        listen.strip_prefix("localhost:").map_or_else(|| listen.to_owned(), |port| format!("127.0.0.1:{port}"));
    let Ok(address) = literal.parse::<SocketAddr>() else {
        bail!("cannot listen on `{listen}`: give a loopback address and a port, such as 127.0.0.1:1731 or [::1]:1731");
    };
    if !address.ip().is_loopback() {
        bail!(
            "cannot listen on {address}: callers are not authenticated, so only loopback is allowed; use 127.0.0.1:{}",
            address.port()
        );
    }
    TcpListener::bind(address).await.map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!("{address} is already in use; stop what listens there, or choose another port"),
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

/// Serves MCP at `/mcp` until SIGINT or SIGTERM, which also stop the runs under way.
pub async fn serve_http(host: Host, options: Options, listener: TcpListener) -> anyhow::Result<()> {
    // A bad `--as` is reported now, to the operator, and not on every call.
    Client::default().caller(&options, None).map_err(anyhow::Error::msg)?;
    let closing = CancellationToken::new();
    let routes = Router::new()
        .route("/mcp", post(endpoint::post))
        .route("/health", get(async || Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))))
        // Anything but a 404 under /.well-known makes some clients start OAuth.
        .fallback(async || (StatusCode::NOT_FOUND, "Not found. MCP is at /mcp.\n"))
        .with_state(Arc::new(Endpoint::new(host, options, closing.clone())));
    serve_until_stopped(routes, listener, closing).await
}

/// Answers this machine's programs, and no web page. SIGINT or SIGTERM cancels `closing`.
async fn serve_until_stopped(routes: Router, listener: TcpListener, closing: CancellationToken) -> anyhow::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot watch for SIGINT")?;
    let mut terminate = signal(SignalKind::terminate()).context("cannot watch for SIGTERM")?;

    let routes = routes.layer(middleware::from_fn(guard::local_only));
    let listener = listener.tap_io(|connection| {
        if let Err(error) = connection.set_nodelay(true) {
            tracing::debug!("cannot set TCP_NODELAY: {error}");
        }
    });

    let server = axum::serve(listener, routes).with_graceful_shutdown(closing.clone().cancelled_owned());
    let deadline = async {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        closing.cancel();
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        outcome = server.into_future() => outcome.context("the HTTP server failed"),
        () = deadline => Ok(()),
    }
}
