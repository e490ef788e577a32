//! A lease as a row that its holder keeps renewing. A session's lock would need a connection of its own, and would
//! outlast neither a restart of the server nor a transaction behind a pooler.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Tenant;
use super::request::{Param, params};
use crate::Result;
use crate::store::spawn;

const TERM: Duration = Duration::from_secs(15);
const RENEWAL: Duration = Duration::from_secs(3);
/// Only the server's clock says when a lease has lapsed.
const TAKE: &str =
    "INSERT INTO witmoot.leases AS held VALUES ($1, $2, $3, clock_timestamp() + $4 * interval '1 second')
                    ON CONFLICT (store, name) DO UPDATE SET holder = excluded.holder, expires = excluded.expires
                    WHERE held.holder = excluded.holder OR held.expires < clock_timestamp() RETURNING holder";
const RENEW: &str = "UPDATE witmoot.leases SET expires = clock_timestamp() + $4 * interval '1 second'
                     WHERE store = $1 AND name = $2 AND holder = $3 RETURNING holder";
const RELEASE: &str = "DELETE FROM witmoot.leases WHERE store = $1 AND name = $2 AND holder = $3";

pub(crate) struct Tenure {
    /// Counted from before the request was sent, so it is never later than the server's.
    until: Arc<Mutex<Instant>>,
    /// The thread lets go of the lease when its channel closes.
    renewer: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Tenure {
    pub(crate) fn take(tenant: &Tenant, name: String) -> Result<Option<Self>> {
        let (database, key) =
            (tenant.database.clone(), params![tenant.number, Param::Ascii(name), rand::random::<i64>()]);
        let with_term = [key.clone(), params![TERM.as_secs() as i64]].concat();
        let until = Arc::new(Mutex::new(Instant::now() + TERM));
        if database.run(TAKE, with_term.clone())?.is_empty() {
            return Ok(None);
        }
        let ((keep, kept), extended) = (mpsc::channel(), until.clone());
        let renewer = spawn("lease", move || {
            while kept.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                let asked_at = Instant::now();
                // In an outage it runs out by itself, and is held again afterwards if no one else was first.
                if let Ok(rows) = database.run(RENEW, with_term.clone()) {
                    *extended.lock() = if rows.is_empty() { asked_at } else { asked_at + TERM };
                }
            }
            database.run(RELEASE, key).ok();
        })?;
        Ok(Some(Self { until, renewer: Some((keep, renewer)) }))
    }

    pub(crate) fn is_held(&self) -> bool {
        Instant::now() < *self.until.lock()
    }
}

impl Drop for Tenure {
    fn drop(&mut self) {
        if let Some((keep, renewer)) = self.renewer.take() {
            drop(keep);
            renewer.join().ok();
        }
    }
}
