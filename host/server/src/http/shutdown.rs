//! Draining. After SIGINT or SIGTERM no new request is taken, and those under way have a while to finish.
//! The socket stays open meanwhile, so that `/health` can tell a load balancer why.

use std::time::Duration;

use anyhow::Context;
use axum::extract::{Request, State};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use http::StatusCode;
use http::header::{CONNECTION, RETRY_AFTER};
use serde_json::json;
#[cfg(unix)]
use tokio::signal::unix::{Signal as Interrupt, Signal as Terminate, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlBreak as Terminate, CtrlC as Interrupt, ctrl_break, ctrl_c};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

/// For the last replies to be sent, once the runs have ended or been stopped.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub(super) struct Shutdown {
    intake: Intake,
    drain_time: Duration,
    closing: CancellationToken,
    interrupt: Interrupt,
    terminate: Terminate,
}

#[derive(Clone)]
struct Intake {
    draining: CancellationToken,
    /// Each request under way holds one of its receivers.
    under_way: watch::Sender<()>,
}

impl Shutdown {
    pub(super) fn new(drain_time: Duration) -> anyhow::Result<Self> {
        #[cfg(unix)]
        let (interrupt, terminate) = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()));
        #[cfg(windows)]
        let (interrupt, terminate) = (ctrl_c(), ctrl_break());
        Ok(Self {
            intake: Intake { draining: CancellationToken::new(), under_way: watch::Sender::new(()) },
            drain_time,
            closing: CancellationToken::new(),
            interrupt: interrupt.context("cannot watch for SIGINT")?,
            terminate: terminate.context("cannot watch for SIGTERM")?,
        })
    }

    /// Cancelled by the first signal.
    pub(super) fn draining(&self) -> CancellationToken {
        self.intake.draining.clone()
    }

    /// Cancelled when the draining is over, to stop whatever is left.
    pub(super) fn closing(&self) -> CancellationToken {
        self.closing.clone()
    }

    pub(super) fn health(&self) -> Router {
        Router::new().route("/health", get(health)).with_state(self.draining())
    }

    pub(super) fn wrap(&self, routes: Router) -> Router {
        routes.layer(middleware::from_fn_with_state(self.intake.clone(), admit))
    }

    /// Returns when even a client that has stalled is no longer to be waited for.
    pub(super) async fn run(mut self) {
        self.signal().await;
        let (Intake { draining, under_way }, drain_time) = (self.intake.clone(), self.drain_time);
        draining.cancel();
        if let requests @ 1.. = under_way.receiver_count() {
            tracing::warn!(requests, "shutting down within {drain_time:?}; a second signal stops the runs at once");
        }
        tokio::select! {
            biased;
            () = under_way.closed() => {}
            () = self.signal() => {}
            () = tokio::time::sleep(drain_time) => tracing::warn!("stopping the runs that outlasted the `drain` limit"),
        }
        self.closing.cancel();
        tokio::time::sleep(LAST_WORDS).await;
    }

    async fn signal(&mut self) {
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
        }
    }
}

async fn health(State(draining): State<CancellationToken>) -> Response {
    let (code, status) =
        if draining.is_cancelled() { (StatusCode::SERVICE_UNAVAILABLE, "draining") } else { (StatusCode::OK, "ok") };
    (code, Json(json!({ "status": status, "version": env!("CARGO_PKG_VERSION") }))).into_response()
}

async fn admit(State(intake): State<Intake>, request: Request, next: Next) -> Response {
    if matches!(request.uri().path(), "/health" | "/metrics") {
        return next.run(request).await;
    }
    // Counted first, so that none slips in after the count has been seen at zero.
    let _under_way = intake.under_way.subscribe();
    if intake.draining.is_cancelled() {
        let reason = "The server is shutting down, and did nothing with this request. Send it again.\n";
        return (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, "1"), (CONNECTION, "close")], reason).into_response();
    }
    next.run(request).await
}
