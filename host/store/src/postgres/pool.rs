//! A process's connections to one database, which all of its stores share.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Endpoint;
use super::connection::{Connection, Trouble};
use super::options::Options;
use crate::{Error, Result};

/// Routers forget quiet connections without a word, some after four minutes.
const MAX_IDLE: Duration = Duration::from_secs(120);
/// After an attempt to connect has taken this long to fail, those who were in line behind it fail at once.
const RESPITE: Duration = Duration::from_secs(1);

pub(super) struct Pool {
    pub(super) endpoint: Endpoint,
    pub(super) options: Options,
    /// Whether the tables have been seen, and not missed since.
    pub(super) is_set_up: AtomicBool,
    pub(super) has_recordings: AtomicBool,
    tls: MakeRustlsConnect,
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Clone, Copy, Debug)]
pub struct PoolUse {
    pub busy: usize,
    pub idle: usize,
    pub size: usize,
}

#[derive(Default)]
struct State {
    /// With when each came back, the latest last.
    idle: Vec<(Connection, Instant)>,
    borrowers: Vec<ThreadId>,
    slow_failure: Option<(Instant, Error)>,
}

/// Goes back to the pool when it is dropped, with no transaction open.
pub(super) struct Loan {
    pool: Arc<Pool>,
    borrower: ThreadId,
    connection: Option<Connection>,
    /// Whether it was idle, so that the server may have closed it meanwhile.
    pub(super) is_reused: bool,
}

impl Pool {
    pub(super) fn new(endpoint: Endpoint, options: Options) -> Result<Self> {
        let (tls, (is_set_up, has_recordings)) = (endpoint.tls()?, Default::default());
        Ok(Self {
            endpoint,
            options,
            is_set_up,
            has_recordings,
            tls,
            state: Mutex::default(),
            returned: Condvar::new(),
        })
    }

    /// A snapshot lasts for as long as its guest likes, so snapshots may not take the last quarter. That is left to
    /// writers, to single statements, and to threads that need a second connection before they give up their first.
    pub(super) fn borrow(self: &Arc<Self>, for_snapshot: bool) -> Result<Loan> {
        let (size, borrower) = (self.options.pool_size, thread::current().id());
        let (mut state, deadline) = (self.state.lock(), Instant::now() + self.options.patience);
        let limit = if for_snapshot && !state.borrowers.contains(&borrower) { size - size / 4 } else { size };
        while state.borrowers.len() >= limit {
            if self.returned.wait_until(&mut state, deadline).timed_out() {
                return Err(Error::Fault(format!(
                    "all {size} connections to PostgreSQL at {} stayed busy; try again, or raise connection_limit in its URL",
                    self.endpoint
                )));
            }
        }
        state.idle.retain(|(_, since)| since.elapsed() < MAX_IDLE);
        let connection = state.idle.pop().map(|(connection, _)| connection);
        if let Some((_, error)) =
            state.slow_failure.as_ref().filter(|(at, _)| connection.is_none() && at.elapsed() < RESPITE)
        {
            return Err(error.clone());
        }
        state.borrowers.push(borrower);
        drop(state);

        let mut loan = Loan { pool: self.clone(), borrower, is_reused: connection.is_some(), connection };
        if !loan.is_reused {
            loan.connection = Some(self.connect()?);
        }
        Ok(loan)
    }

    pub(super) fn usage(&self) -> PoolUse {
        let state = self.state.lock();
        PoolUse { busy: state.borrowers.len(), idle: state.idle.len(), size: self.options.pool_size }
    }

    fn connect(&self) -> Result<Connection> {
        let began = Instant::now();
        Connection::open(&self.endpoint, &self.tls, &self.options).map_err(|Trouble { text, code, .. }| {
            let advice = match code.as_ref().map(|code| &code.code()[..2]) {
                Some("28" | "3D") => "check the user, password and database in the store's URL",
                Some("53") => "lower connection_limit in the store's URL, or let the server take more",
                _ => "check the store's URL, or try again once the database is back",
            };
            let error = Error::Fault(format!("cannot connect to PostgreSQL at {}: {text}; {advice}", self.endpoint));
            if began.elapsed() >= RESPITE {
                self.state.lock().slow_failure = Some((Instant::now(), error.clone()));
            }
            error
        })
    }
}

impl Loan {
    pub(super) fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("only discarding takes the connection")
    }

    /// What broke this connection has probably broken the idle ones too.
    pub(super) fn discard(mut self) {
        self.connection = None;
        self.pool.state.lock().idle.clear();
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        if let Some(index) = state.borrowers.iter().position(|borrower| *borrower == self.borrower) {
            state.borrowers.swap_remove(index);
        }
        state.idle.extend(self.connection.take().map(|connection| (connection, Instant::now())));
        self.pool.returned.notify_all();
    }
}
