//! The web console's pages, and the routes that it calls.

mod approvals;
mod calls;
mod catalog;
mod extract;
mod gzip;
mod integrity;
mod me;
mod pages;
mod providers;
mod runs;
mod timeline;
mod upstreams;

use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn;
use axum::response::{IntoResponse, Response};
use witmoot_runtime::{Failure, Host};

pub use self::pages::ConsoleFiles;
pub(super) use self::pages::with_pages;
use super::refusal::Failed;
use super::{Listener, Refusal};

/// The state of every route.
#[derive(Clone)]
struct Console {
    host: Host,
    idle_timeout: Duration,
    /// Whether this is `witmoot board serve`.
    is_board_only: bool,
}

/// Why a route did not do what it was asked.
enum Problem {
    Refused(Refusal),
    Failed(Box<Failure>),
}

pub(super) fn routes(host: &Host, listener: &Listener) -> Router {
    if listener.console.is_none() {
        return Router::new();
    }
    let is_board_only = listener.door.only.is_some();
    let for_the_board = [me::routes(), calls::routes()];
    let others = [
        approvals::routes(),
        calls::script_routes(),
        catalog::routes(),
        providers::routes(),
        integrity::routes(),
        runs::routes(),
        timeline::routes(),
        upstreams::routes(),
    ];
    let served = for_the_board.into_iter().chain(others.into_iter().filter(|_| !is_board_only));
    let routes = served.fold(Router::new(), Router::merge).layer(from_fn(gzip::compress));
    routes.with_state(Console { host: host.clone(), idle_timeout: listener.socket.idle_timeout, is_board_only })
}

impl Console {
    /// Does what reads or writes a store, off the threads that serve requests.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Host) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let host = self.host.clone();
        let done = tokio::task::spawn_blocking(move || work(&host)).await;
        done.map_err(|_| Refusal::unavailable("Witmoot itself failed; its standard error says why"))?
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::Failed(Box::new(failure))
    }
}

/// The operator's functions fail with a sentence that says what to mend.
impl From<anyhow::Error> for Problem {
    fn from(error: anyhow::Error) -> Self {
        Refusal::bad_request(format!("{error:#}")).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        match self {
            Self::Refused(refusal) => refusal.into_response(),
            Self::Failed(failure) => Failed(*failure).into_response(),
        }
    }
}
