//! The PostgreSQL back end: the stores of any number of hosts, in one set of tables.
//!
//! Round trips are most of the cost. Taking the lock and reading the head are one, a commit with all its writes is
//! one, and what the head shows to be unchanged is not asked again.

mod aside;
mod audit;
mod connection;
mod database;
mod endpoint;
mod history;
mod lease;
mod ledger;
mod options;
mod pager;
mod pending;
mod pool;
mod read;
mod recording;
mod request;
mod session;
mod socket;
mod tenant;
mod text;
mod tls;
mod write;

use std::borrow::Cow;
use std::cell::{RefCell, RefMut};
use std::time::Instant;

pub use self::database::Database;
pub use self::endpoint::{Endpoint, Require};
pub(crate) use self::lease::Tenure;
use self::pending::Pending;
pub use self::pool::PoolUse;
use self::read::{Layout, Seen};
use self::request::{Cells, Param, Request, params};
use self::session::{Purpose, Session};
use self::tenant::Standing;
pub(crate) use self::tenant::Tenant;
use crate::engine::Transactions;
use crate::{Error, Head, Result};

/// Those who wait for it are served in order, and it writes nothing. The table's number sets schemas apart.
const LOCK: &str = "SELECT set_config('lock_timeout', $2::text, true),
                    pg_advisory_xact_lock('witmoot.stores'::regclass::oid::int, $1::int), set_config('lock_timeout', '0', true)";
const CONTENT: [&str; 7] = ["entries", "versions", "records", "index_rows", "postings", "asides", "collections"];

pub(crate) struct Postgres {
    tenant: Tenant,
    session: RefCell<Session>,
    pending: RefCell<Pending>,
    /// As this transaction has it. None if it has to be read again.
    standing: RefCell<Option<Standing>>,
    layout: RefCell<Option<Layout>>,
    /// None unless it is writing.
    seen: RefCell<Option<Seen>>,
    /// The head and the layout that the last commit left.
    left_at: RefCell<Option<(Head, i64)>>,
}

impl Postgres {
    fn new(tenant: Tenant) -> Self {
        Self {
            session: tenant.database.session(None).into(),
            tenant,
            pending: RefCell::default(),
            standing: RefCell::default(),
            layout: RefCell::default(),
            seen: RefCell::default(),
            left_at: RefCell::default(),
        }
    }

    /// Deletes all of the store's content.
    pub(crate) fn empty(&mut self) -> Result<()> {
        self.expect_long_work();
        CONTENT
            .iter()
            .chain(self.has_recordings()?.then_some(&"recordings"))
            .for_each(|table| self.write(format!("DELETE FROM witmoot.{table} WHERE store = $1"), Vec::new()));
        let sql = "UPDATE witmoot.stores SET text_mark = 0, epoch = $2, layout = $2 WHERE number = $1";
        self.write(sql, params![rand::random::<i64>()]);
        self.standing.take();
        self.standing().map(drop)
    }

    /// In all of a store's statements, `$1` is the store and `params` follow.
    fn request(&self, sql: impl Into<Cow<'static, str>>, mut params: Vec<Param>) -> Request {
        params.insert(0, self.tenant.number.into());
        Request::new(sql, params)
    }

    fn ask(&self, sql: impl Into<Cow<'static, str>>, params: Vec<Param>) -> Result<Vec<Cells>> {
        self.session().ask(self.request(sql, params))
    }

    /// For a statement that gives one number.
    fn number(&self, sql: &'static str, params: Vec<Param>) -> Result<i64> {
        self.ask(sql, params)?.first().map_or(Ok(0), |row| row.int(0))
    }

    /// If it fails, the next question or the commit does.
    fn write(&self, sql: impl Into<Cow<'static, str>>, params: Vec<Param>) {
        self.session().write(self.request(sql, params));
    }

    fn defer(&self, add: impl FnOnce(&mut Pending)) -> Result<()> {
        add(&mut self.pending.borrow_mut());
        let is_full = self.pending.borrow().is_full();
        if is_full { self.session().flush().map(drop) } else { Ok(()) }
    }

    /// With all that was written so far in its queue.
    fn session(&self) -> RefMut<'_, Session> {
        let mut session = self.session.borrow_mut();
        self.pending.take().into_requests(self.tenant.number).for_each(|request| session.write(request));
        session
    }

    fn standing(&self) -> Result<RefMut<'_, Standing>> {
        let known = self.standing.take();
        let read = || self.tenant.standing(&self.session().ask(self.tenant.ask_standing())?);
        let standing = known.map_or_else(read, Ok)?;
        Ok(RefMut::map(self.standing.borrow_mut(), |slot| slot.insert(standing)))
    }

    fn restart(&mut self, purpose: Option<Purpose>) {
        self.pending.take();
        self.standing.take();
        self.seen.replace((purpose == Some(Purpose::Writing)).then(Seen::new));
        self.session.get_mut().restart(purpose);
    }
}

impl Transactions for Postgres {
    fn begin_reading(&mut self) -> Result<()> {
        self.restart(Some(Purpose::Reading));
        self.standing().map(drop)
    }

    /// Waits in slices, so that a server that has fallen silent can be told from a lock that is held.
    fn begin_writing(&mut self, deadline: Instant) -> Result<bool> {
        let left_at = self.left_at.take();
        loop {
            self.restart(Some(Purpose::Writing));
            let slice = deadline.saturating_duration_since(Instant::now()).min(self.session().patience() / 2);
            // Zero would mean for ever.
            self.session().queue(self.request(LOCK, params![slice.as_millis().max(1) as i64]));
            match self.standing().map(|standing| (standing.head.clone(), standing.layout)) {
                Err(Error::Busy) if Instant::now() < deadline => {}
                found => return found.map(|now| left_at == Some(now)),
            }
        }
    }

    fn commit(&self) -> Result<()> {
        self.seen.take();
        let standing = self.standing.take();
        self.session().commit()?;
        self.left_at.replace(standing.map(|standing| (standing.head, standing.layout)));
        Ok(())
    }

    fn roll_back(&mut self) -> Result<()> {
        self.left_at.take();
        self.restart(None);
        Ok(())
    }

    fn open_savepoint(&self) -> Result<()> {
        self.session().queue(Request::script("SAVEPOINT step"));
        Ok(())
    }

    fn keep_savepoint(&self) -> Result<()> {
        self.session().queue(Request::script("RELEASE step"));
        Ok(())
    }

    fn undo_savepoint(&self) -> Result<()> {
        self.pending.take();
        self.standing.take();
        self.seen.borrow_mut().iter_mut().for_each(Seen::clear);
        self.session().queue(Request::script("ROLLBACK TO step; RELEASE step"));
        Ok(())
    }

    fn expect_long_work(&self) {
        self.session.borrow_mut().expect_long_work();
    }

    fn keep_alive(&self) -> Result<()> {
        self.session.borrow_mut().keep_alive()
    }

    fn outage(&self) -> Option<Error> {
        self.session.borrow().outage()
    }
}
