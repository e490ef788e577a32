//! One connection, on which any number of requests take one round trip.

use std::collections::HashMap;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures::FutureExt;
use tokio_postgres::config::Host;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Endpoint;
use super::options::Options;
use super::request::{Cells, Request, params};
use super::socket::{Socket, Watch};

const CONNECT_TIME: Duration = Duration::from_secs(5);

type Driven<T> = Result<T, tokio_postgres::Error>;

pub(super) struct Connection {
    // It is dropped first, so that the driver then says goodbye.
    client: Client,
    driver: Driver,
    statements: HashMap<String, Statement>,
    /// Whether the server is set to acknowledge commits before they are on its disk.
    pub(super) is_lax: bool,
    pub(super) is_behind_pooler: bool,
}

struct Driver {
    /// Moves messages between the client and the socket, until the connection ends.
    task: Option<Pin<Box<dyn Future<Output = Driven<()>> + Send>>>,
    ending: Option<Trouble>,
    watch: Watch,
    woken: Arc<Woken>,
}

#[derive(Default)]
struct Woken(AtomicBool);

#[derive(Clone)]
pub(super) struct Trouble {
    pub(super) text: String,
    pub(super) kind: Kind,
    /// The server's own word for it.
    pub(super) code: Option<SqlState>,
    /// Whether the last of the requests may have been carried out.
    pub(super) may_have_finished: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The server turned a statement down, and the connection is still good.
    Refused,
    Closed,
    Silent,
}

impl Connection {
    /// To the first host that takes writes.
    pub(super) fn open(endpoint: &Endpoint, tls: &MakeRustlsConnect, options: &Options) -> Result<Self, Trouble> {
        let mut trouble = Trouble::new(Kind::Closed, "the URL names no host");
        for (index, (host, port)) in endpoint.hosts().enumerate() {
            match Self::open_one(endpoint, tls, options, index, host, port) {
                Ok(connection) => return Ok(connection),
                Err(failure) => trouble = failure,
            }
        }
        Err(trouble)
    }

    fn open_one(
        Endpoint { config, .. }: &Endpoint,
        tls: &MakeRustlsConnect,
        options: &Options,
        index: usize,
        host: &Host,
        port: u16,
    ) -> Result<Self, Trouble> {
        let wait = config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME);
        let opened = Socket::open(host, config.get_hostaddrs().get(index).copied(), port, wait);
        let (socket, watch) = opened.map_err(|error| Trouble::new(Kind::Closed, error))?;
        let name = if let Host::Tcp(name) = host { name.as_str() } else { "localhost" };
        let Ok(tls) = MakeTlsConnect::<Socket>::make_tls_connect(&mut tls.clone(), name);
        let mut driver = Driver { task: None, ending: None, watch, woken: Arc::default() };
        let (client, task) = driver.run(wait, config.connect_raw(socket, tls))?;
        driver.task = Some(Box::pin(task));

        let mut connection = Self { client, driver, statements: HashMap::new(), is_lax: false, is_behind_pooler: true };
        let ask =
            "SELECT current_setting('transaction_read_only') = 'on', current_setting('synchronous_commit') = 'off',
                   inet_client_port() = $1";
        let own_port = connection.driver.watch.port.map_or(0, i64::from);
        let rows = connection.send(&[Request::new(ask, params![own_port])], options, wait)?;
        let is_set = |column| rows.first().is_some_and(|row| matches!(row.get(column), Ok(true)));
        connection.is_lax = is_set(1);
        // Behind a pooler, a statement's name could stand for another client's statement. So in doubt, there is one.
        connection.is_behind_pooler = options.is_behind_pooler.unwrap_or(!is_set(2));
        if is_set(0) { Err(Trouble::new(Kind::Closed, "it is read-only, as a standby is")) } else { Ok(connection) }
    }

    /// Returns the rows of the last request. `patience` is how long the server may be silent.
    pub(super) fn send(
        &mut self,
        requests: &[Request],
        options: &Options,
        patience: Duration,
    ) -> Result<Vec<Cells>, Trouble> {
        let Self { client, driver, statements, is_behind_pooler, .. } = self;
        for request in requests.iter().filter(|_| !*is_behind_pooler) {
            let Request::Statement(sql, params) = request else { continue };
            if !statements.contains_key(&**sql) {
                let types: Vec<_> = params.iter().map(|param| param.typed().1).collect();
                let statement = driver.run(patience, client.prepare_typed(&options.qualify(sql), &types))?;
                statements.insert(sql.to_string(), statement);
            }
        }

        // The first poll sends a request. None may follow one that could not be sent, as it may be the commit.
        let mut replies: Vec<_> =
            requests.iter().map(|request| Box::pin(ask(client, statements, options, request))).collect();
        for reply in &mut replies {
            if let Some(Err(error)) = reply.now_or_never() {
                return Err(Trouble { kind: Kind::Closed, ..driver.trouble(&error) });
            }
        }
        let (mut rows, last) = (Vec::new(), replies.len().saturating_sub(1));
        for (index, reply) in replies.into_iter().enumerate() {
            rows = driver.run(patience, reply).map_err(|trouble| {
                // The server answers in order. Class 08 may be a pooler's guess at what became of the server.
                let is_the_servers = trouble.code.as_ref().is_some_and(|code| !code.code().starts_with("08"));
                let is_settled = is_the_servers && (index < last || trouble.kind == Kind::Refused);
                Trouble { may_have_finished: !is_settled, ..trouble }
            })?;
        }
        Ok(rows.into_iter().map(Cells).collect())
    }

    /// Sends a script, and leaves its reply to be passed over.
    pub(super) fn tell(&mut self, script: &str) {
        self.client.batch_execute(script).now_or_never();
        self.driver.turn();
    }

    /// Why the connection has ended, as far as can be told without asking.
    pub(super) fn ending(&mut self) -> Option<Trouble> {
        self.driver.turn();
        self.driver.ending.clone()
    }
}

async fn ask(
    client: &Client,
    statements: &HashMap<String, Statement>,
    options: &Options,
    request: &Request,
) -> Driven<Vec<Row>> {
    let (sql, params) = match request {
        Request::Script(sql) => return client.batch_execute(&options.qualify(sql)).await.map(|()| Vec::new()),
        Request::Statement(sql, params) => (sql, params.iter().map(|param| param.typed())),
    };
    match statements.get(&**sql) {
        Some(statement) => client.query(statement, &params.map(|(value, _)| value).collect::<Vec<_>>()).await,
        None => client.query_typed(&options.qualify(sql), &params.collect::<Vec<_>>()).await,
    }
}

impl Driver {
    fn run<T>(&mut self, patience: Duration, future: impl Future<Output = Driven<T>>) -> Result<T, Trouble> {
        let (mut future, waker) = (pin!(future), Waker::from(self.woken.clone()));
        loop {
            if let Poll::Ready(outcome) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return outcome.map_err(|error| self.trouble(&error));
            }
            self.woken.0.store(false, Relaxed);
            self.turn();
            if !self.woken.0.load(Relaxed) && !self.watch.wait(patience) {
                return Err(Trouble::new(Kind::Silent, format!("it did not answer within {} s", patience.as_secs())));
            }
        }
    }

    /// Reads and writes all that can be without waiting.
    fn turn(&mut self) {
        let (Some(task), waker) = (&mut self.task, Waker::from(self.woken.clone())) else { return };
        if let Poll::Ready(outcome) = task.as_mut().poll(&mut Context::from_waker(&waker)) {
            let ending = outcome.map_or_else(|error| self.trouble(&error), |()| Trouble::new(Kind::Closed, "closed"));
            (self.task, self.ending) = (None, Some(Trouble { kind: Kind::Closed, ..ending }));
        }
    }

    fn trouble(&self, error: &tokio_postgres::Error) -> Trouble {
        if let Some(ending) = self.ending.clone().filter(|_| error.is_closed()) {
            return ending;
        }
        let is_refusal = error.as_db_error().is_some_and(|error| error.parsed_severity() == Some(Severity::Error));
        let trouble = Trouble::new(if is_refusal { Kind::Refused } else { Kind::Closed }, Endpoint::explain(error));
        Trouble { code: error.code().cloned(), ..trouble }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.turn();
    }
}

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

impl Trouble {
    fn new(kind: Kind, text: impl ToString) -> Self {
        Self { text: text.to_string(), kind, code: None, may_have_finished: false }
    }
}
