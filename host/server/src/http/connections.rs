//! Accepting connections. Each has a task of its own from its first byte, so a slow one holds up no other.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
#[cfg(unix)]
use rustix::process::{Resource, getrlimit};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::tls::Tls;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Room for a JWT with hundreds of groups.
const MAX_HEAD_BYTES: usize = 128 * 1024;
const MAX_STRANGERS: u64 = 4_096;
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

pub(super) struct Socket {
    pub listener: TcpListener,
    pub tls: Option<Tls>,
    pub idle_timeout: Duration,
}

/// A connection, as each of its requests carries it. It is a stranger until one of them is let in.
#[derive(Clone)]
pub(super) struct Connection {
    number: u64,
    strangers: Arc<Strangers>,
}

/// Oldest first, each with what closes it.
type Strangers = Mutex<BTreeMap<u64, CancellationToken>>;

struct Server {
    routes: Router,
    tls: Option<Tls>,
    idle_timeout: Duration,
    stopping: CancellationToken,
}

impl Connection {
    pub(super) fn strike_off_strangers(&self) {
        self.strangers.lock().remove(&self.number);
    }
}

/// Accepts until `stopping` is cancelled, and returns when the requests under way then have been answered.
pub(super) async fn serve(socket: Socket, routes: Router, stopping: CancellationToken) {
    let Socket { listener, tls, idle_timeout } = socket;
    let server = Arc::new(Server { routes, tls, idle_timeout, stopping });
    // Strangers must leave file descriptors for everyone else, and for the stores.
    #[cfg(unix)]
    let most = getrlimit(Resource::Nofile).current.map_or(MAX_STRANGERS, |files| MAX_STRANGERS.min(files / 2));
    #[cfg(not(unix))]
    let most = MAX_STRANGERS;
    let (strangers, mut tasks, mut number) = (Arc::<Strangers>::default(), JoinSet::new(), 0);
    while let Some(accepted) = server.stopping.run_until_cancelled(listener.accept()).await {
        while tasks.try_join_next().is_some() {}
        let stream = match accepted {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(PAUSE_AFTER_ERROR).await;
                continue;
            }
        };
        number += 1;
        let (server, evicted) = (server.clone(), CancellationToken::new());
        let oldest = {
            let mut strangers = strangers.lock();
            strangers.insert(number, evicted.clone());
            if strangers.len() as u64 > most { strangers.pop_first() } else { None }
        };
        let connection = Connection { number, strangers: strangers.clone() };
        tasks.spawn(async move {
            evicted.run_until_cancelled(server.greet(stream, &connection)).await;
            connection.strike_off_strangers();
        });
        if let Some((_, oldest)) = oldest {
            oldest.cancel();
            tokio::task::yield_now().await;
        }
    }
    drop(listener);
    while tasks.join_next().await.is_some() {}
}

impl Server {
    async fn greet(&self, stream: TcpStream, connection: &Connection) {
        if let Err(error) = stream.set_nodelay(true) {
            tracing::debug!("cannot set TCP_NODELAY: {error}");
        }
        let Some(tls) = &self.tls else { return self.converse(stream, connection).await };
        let handshake = timeout(HANDSHAKE_TIMEOUT.min(self.idle_timeout), tls.acceptor().accept(stream));
        match self.stopping.run_until_cancelled(handshake).await {
            Some(Ok(Ok(stream))) => self.converse(stream, connection).await,
            Some(Ok(Err(error))) => tracing::debug!("a TLS handshake failed: {error}"),
            Some(Err(_)) | None => {}
        }
    }

    async fn converse(&self, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, connection: &Connection) {
        let (routes, connection) = (TowerToHyperService::new(self.routes.clone()), connection.clone());
        let service = service_fn(move |mut request: http::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(connection.clone());
            routes.call(request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(self.idle_timeout).max_buf_size(MAX_HEAD_BYTES);
        let mut conversation = pin!(http.serve_connection(TokioIo::new(stream), service));
        let outcome = match self.stopping.run_until_cancelled(conversation.as_mut()).await {
            Some(outcome) => outcome,
            None => {
                conversation.as_mut().graceful_shutdown();
                conversation.await
            }
        };
        if let Err(error) = outcome {
            tracing::debug!("a connection failed: {error}");
        }
    }
}
