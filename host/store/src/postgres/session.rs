//! Transactions on borrowed connections. Whatever needs no answer waits, and travels with the next question.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tokio_postgres::error::SqlState;

use super::connection::{Kind, Trouble};
use super::pool::{Loan, Pool};
use super::request::{Cells, Request};
use crate::{Error, Result};

/// The server ends a writer's transaction, and so frees the lock, once its host has been silent for this long.
const WRITER_SILENCE: Duration = Duration::from_secs(10);
const LONG_WRITER_SILENCE: Duration = Duration::from_secs(30);
/// A snapshot holds up only the server's vacuuming.
const READER_SILENCE: Duration = Duration::from_secs(600);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// For one statement that goes through a whole store.
const LONG_PATIENCE: Duration = Duration::from_secs(1_800);
/// Each statement is written for one plan. Left to itself, the planner would plan it anew each time, or keep for a
/// large table what it chose while that was small.
const PLANS: &str = "SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off; \
                     SET LOCAL plan_cache_mode = force_generic_plan";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Reading,
    Writing,
}

/// Outside a transaction, each question stands alone. Dropping it rolls back.
pub(super) struct Session {
    pool: Arc<Pool>,
    purpose: Option<Purpose>,
    loan: Option<Loan>,
    queued: Vec<Request>,
    has_written: bool,
    is_long: bool,
    /// What ended the transaction. Nothing more may be sent, as it would run outside it.
    failure: Option<(Error, Kind)>,
    heard_at: Instant,
}

impl Session {
    pub(super) fn new(pool: Arc<Pool>, purpose: Option<Purpose>) -> Self {
        let (queued, heard_at) = (Vec::new(), Instant::now());
        Self { pool, purpose, loan: None, queued, has_written: false, is_long: false, failure: None, heard_at }
    }

    /// Rolls back what is open, and begins anew if there is a purpose.
    pub(super) fn restart(&mut self, purpose: Option<Purpose>) {
        *self = Self::new(self.pool.clone(), purpose);
    }

    pub(super) fn patience(&self) -> Duration {
        if self.is_long { LONG_PATIENCE } else { self.pool.options.patience }
    }

    pub(super) fn expect_long_work(&mut self) {
        if !std::mem::replace(&mut self.is_long, true) {
            let silence = if self.purpose == Some(Purpose::Writing) { LONG_WRITER_SILENCE } else { READER_SILENCE };
            self.queue(Request::script(time_limits(LONG_PATIENCE, silence)));
        }
    }

    pub(super) fn queue(&mut self, request: Request) {
        self.queued.push(request);
    }

    pub(super) fn write(&mut self, request: Request) {
        self.has_written = true;
        self.queue(request);
    }

    pub(super) fn ask(&mut self, request: Request) -> Result<Vec<Cells>> {
        self.queue(request);
        self.flush()
    }

    /// Returns the rows of the last request.
    pub(super) fn flush(&mut self) -> Result<Vec<Cells>> {
        self.send(false)
    }

    pub(super) fn keep_alive(&mut self) -> Result<()> {
        if self.heard_at.elapsed() < HEARTBEAT { Ok(()) } else { self.ask(Request::script("SELECT")).map(drop) }
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        if let Some((error, _)) = &self.failure {
            return Err(error.clone());
        } else if self.has_written {
            // The first requests are sent again if the connection was stale, which a commit must never be.
            if self.loan.is_none() {
                self.flush()?;
            }
            self.queue(Request::script("COMMIT"));
            self.send(true)?;
            self.loan = None;
        }
        self.restart(None);
        Ok(())
    }

    pub(super) fn outage(&self) -> Option<Error> {
        self.failure.as_ref().filter(|(_, kind)| *kind != Kind::Refused).map(|(error, _)| error.clone())
    }

    fn send(&mut self, is_commit: bool) -> Result<Vec<Cells>> {
        let mut requests = std::mem::take(&mut self.queued);
        if let Some((error, _)) = &self.failure {
            return Err(error.clone());
        }
        let (pool, patience) = (self.pool.clone(), self.patience());
        let (loan, sent) = match self.loan.take() {
            Some(mut loan) => {
                let ending = is_commit.then(|| loan.connection().ending()).flatten();
                let sent = ending.map_or_else(|| loan.connection().send(&requests, &pool.options, patience), Err);
                (loan, sent)
            }
            None => loop {
                let mut loan = pool.borrow(self.purpose == Some(Purpose::Reading)).inspect_err(|error| {
                    self.failure = self.purpose.map(|_| (error.clone(), Kind::Closed));
                })?;
                let opening = self.purpose.map(|purpose| opening(purpose, &pool, loan.connection().is_lax));
                let opened = usize::from(opening.is_some());
                requests.splice(..0, opening);
                match loan.connection().send(&requests, &pool.options, patience) {
                    // Nothing has been committed, and a lone statement is one that can be repeated.
                    Err(trouble) if trouble.kind == Kind::Closed && loan.is_reused => loan.discard(),
                    sent => break (loan, sent),
                }
                requests.drain(..opened);
            },
        };
        self.heard_at = Instant::now();
        match &sent {
            Err(trouble) if trouble.kind != Kind::Refused => loan.discard(),
            _ if self.purpose.is_some() => self.loan = Some(loan),
            _ => {}
        }
        sent.map_err(|trouble| {
            let error = self.explain(&trouble, is_commit);
            self.failure = self.purpose.map(|_| (error.clone(), trouble.kind));
            error
        })
    }

    fn explain(&self, Trouble { text, kind, code, may_have_finished }: &Trouble, is_commit: bool) -> Error {
        let (server, schema) = (&self.pool.endpoint, &self.pool.options.schema);
        if is_commit && *may_have_finished {
            return Error::InDoubt(format!(
                "PostgreSQL at {server} was lost while it was committing ({text}), so it is unknown whether the write \
                 was saved; look at `witmoot timeline` before you repeat it"
            ));
        } else if *kind != Kind::Refused {
            return Error::Fault(format!("lost PostgreSQL at {server}: {text}; try again once it is back"));
        }
        let advice = match code.clone().unwrap_or(SqlState::INTERNAL_ERROR) {
            SqlState::LOCK_NOT_AVAILABLE => return Error::Busy,
            SqlState::UNDEFINED_TABLE | SqlState::INVALID_SCHEMA_NAME => {
                self.pool.is_set_up.store(false, Relaxed);
                "; Witmoot's tables have been dropped".into()
            }
            SqlState::INSUFFICIENT_PRIVILEGE => {
                format!("; its administrator can run `CREATE SCHEMA {schema} AUTHORIZATION` with your user's name")
            }
            SqlState::DUPLICATE_PSTATEMENT | SqlState::INVALID_SQL_STATEMENT_NAME => {
                "; behind a pooler in transaction mode, the store's URL must not have pgbouncer=false".into()
            }
            SqlState::DUPLICATE_TABLE => {
                "; choose a schema for Witmoot alone, with schema=NAME in the store's URL".into()
            }
            SqlState::QUERY_CANCELED => "; socket_timeout in the store's URL sets the limit".into(),
            _ => String::new(),
        };
        Error::Fault(format!("PostgreSQL at {server} refused: {text}{advice}"))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let Some(mut loan) = self.loan.take() else { return };
        let options = &self.pool.options;
        // A pooler gives the server's session to someone else at this reply, so nothing may be sent behind it.
        if !loan.connection().is_behind_pooler {
            loan.connection().tell("ROLLBACK");
        } else if loan.connection().send(&[Request::script("ROLLBACK")], options, options.patience).is_err() {
            loan.discard();
        }
    }
}

/// Every setting is local to the transaction, so none outlives it in a pooler's session.
fn opening(purpose: Purpose, pool: &Pool, is_lax: bool) -> Request {
    let patience = pool.options.patience;
    Request::script(match purpose {
        Purpose::Reading => {
            format!(
                "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {PLANS}; {}",
                time_limits(patience, READER_SILENCE)
            )
        }
        // Writers hold a lock, and must see what its last holder committed.
        Purpose::Writing => format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; {PLANS}; {}; SET LOCAL tcp_user_timeout = {}{}",
            time_limits(patience, WRITER_SILENCE),
            WRITER_SILENCE.as_millis(),
            if is_lax { "; SET LOCAL synchronous_commit = on" } else { "" },
        ),
    })
}

/// The server gives up on a statement just before this host would give up on the server.
fn time_limits(patience: Duration, silence: Duration) -> String {
    let (statement, silence) = (patience.as_millis() * 9 / 10, silence.as_millis());
    format!("SET LOCAL statement_timeout = {statement}; SET LOCAL idle_in_transaction_session_timeout = {silence}")
}
