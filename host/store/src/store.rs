//! A store, and its lifetime in this process.

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::checkpoint::Nudge;
use crate::engine::Db;
use crate::location::Backend;
use crate::sqlite::Sqlite;
use crate::writer::Writer;
use crate::{Collection, Error, Head, Link, Location, Recorded, Records, Result, Transaction, Witness};

const MAX_IDLE_READERS: usize = 4;
/// How long the operator's commands wait for other processes.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// One project's records and ledger. Any number of threads and processes may use it at once.
pub struct Store {
    pub(crate) backend: Arc<Backend>,
    pub(crate) id: String,
    pub(crate) witness: Witness,
    idle_readers: Arc<Mutex<Vec<Box<Db>>>>,
    writing: Mutex<Option<Writing>>,
    committed: Arc<Notify>,
}

/// What the first write starts.
struct Writing {
    writer: Arc<Writer>,
    nudge: Arc<Nudge>,
    threads: [JoinHandle<()>; 2],
}

/// The store as it stood at one commit. It holds up no writer.
pub struct Snapshot {
    db: Option<Box<Db>>,
    idle_readers: Arc<Mutex<Vec<Box<Db>>>>,
}

impl Store {
    /// Opens the store in a folder, and creates both if need be.
    pub fn open(dir: &Path, witness: Witness) -> Result<Self> {
        Self::open_at(&Location::Folder(dir.to_owned()), &witness)
    }

    /// Opens a store, and creates it if need be.
    pub fn open_at(location: &Location, witness: &Witness) -> Result<Self> {
        let witness = witness.at(location)?;
        let (backend, db, id) = Backend::open(location, &witness)?;
        let idle_readers = Arc::new(Mutex::new(vec![db]));
        Ok(Self {
            backend: Arc::new(backend),
            id,
            witness,
            idle_readers,
            writing: Mutex::default(),
            committed: Arc::default(),
        })
    }

    /// Whether other hosts may be using it.
    pub fn is_shared(&self) -> bool {
        self.backend.folder().is_none()
    }

    /// Whether it has turned out to be removed, which only a shared store can be while it is open.
    pub fn is_gone(&self) -> bool {
        matches!(&*self.backend, Backend::Postgres(tenant) if tenant.is_gone())
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The end of the chain now. It is the cheapest way to learn whether anything has changed.
    pub fn head(&self) -> Result<Head> {
        match &*self.backend {
            Backend::Sqlite(_) => self.snapshot()?.db().head(),
            Backend::Postgres(tenant) => tenant.head(),
        }
    }

    /// Resolves when this process next puts entries on disk, counting from this call. Other processes send no signal.
    pub fn next_commit(&self) -> impl Future<Output = ()> + '_ {
        self.committed.notified()
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        self.begin_snapshot(self.connection()?)
    }

    /// A snapshot, and up to `twins` more of the very same commit, for other threads to read.
    pub(crate) fn shared_snapshot(&self, twins: usize) -> Result<(Snapshot, Vec<Snapshot>)> {
        let mut first = self.snapshot()?;
        let others =
            (0..if self.is_shared() { 0 } else { twins }).map(|_| self.connection()).collect::<Result<Vec<_>>>()?;
        let before = others.iter().map(|db| db.data_version()).collect::<Result<Vec<_>>>()?;
        first.db().data_version()?;
        // A connection that saw no commit from before the first began until after is at the same one.
        let mut twins = Vec::new();
        for (db, before) in others.into_iter().zip(before) {
            let mut twin = self.begin_snapshot(db)?;
            twins.extend((twin.db().data_version()? == before).then_some(twin));
        }
        Ok((first, twins))
    }

    fn begin_snapshot(&self, mut db: Box<Db>) -> Result<Snapshot> {
        db.begin_reading()?;
        Ok(Snapshot { db: Some(db), idle_readers: self.idle_readers.clone() })
    }

    /// Waits for the other writers, until `deadline` at the latest.
    pub fn begin(&self, deadline: Instant) -> Result<Transaction> {
        Transaction::begin(self.writer()?, deadline)
    }

    /// Runs `work` in a transaction, again if it was interrupted. For the operator's commands.
    pub fn transact<T>(&self, mut work: impl FnMut(&mut Transaction) -> Result<T>) -> Result<T> {
        let mut transaction = self.begin(Instant::now() + PATIENCE)?;
        let result = match work(&mut transaction) {
            Err(Error::Interrupted) => {
                transaction.restart(Instant::now() + PATIENCE).and_then(|()| work(&mut transaction))
            }
            other => other,
        };
        let receipt = transaction.receipt();
        drop(transaction);
        receipt.wait().and(result)
    }

    /// Rebuilds a collection's indexes, after [`Error::Redefined`].
    pub fn redefine(&self, collection: &Collection) -> Result<()> {
        self.maintain(|db| db.define(collection).map(drop))
    }

    /// Tries again after [`Self::redefine`], if another version of Witmoot had defined the collection otherwise.
    pub fn redefining<T>(&self, collection: &Collection, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        match attempt() {
            Err(Error::Redefined) => self.redefine(collection).and_then(|()| attempt()),
            outcome => outcome,
        }
    }

    /// Takes new records into the text indexes, so that a later snapshot's search finds them.
    pub fn index_text(&self) -> Result<()> {
        self.transact(|transaction| transaction.read(|records| records.db.index_text_backlog()))
    }

    /// Makes every index anew from the records.
    pub fn reindex(&self) -> Result<()> {
        self.maintain(|db| db.collections()?.iter().try_for_each(|(id, known)| db.rebuild_indexes(*id, known)))
    }

    /// Runs long work in a database transaction of its own, outside any group.
    pub(crate) fn maintain<T>(&self, work: impl FnOnce(&mut Db) -> Result<T>) -> Result<T> {
        let mut db = self.backend.connect()?;
        let result = self.lock_for_long(&mut *db).and_then(|()| work(&mut *db))?;
        db.commit().map(|()| result)
    }

    pub(crate) fn lock_for_long(&self, db: &mut Db) -> Result<()> {
        let (turnstile, deadline) = (self.backend.turnstile()?, Instant::now() + PATIENCE);
        let _in_line = turnstile.as_ref().map(|turnstile| turnstile.lock(deadline)).transpose()?;
        db.begin_writing(deadline).map(|_| db.expect_long_work())
    }

    /// Commits what is finished and brings the checkpoint up to date. Dropping the store does too.
    pub fn flush(&self) {
        let Some(Writing { writer, nudge, threads }) = self.writing.lock().take() else { return };
        writer.close();
        nudge.close();
        if threads.map(JoinHandle::join).iter().any(|joined| joined.is_err()) {
            tracing::error!("one of the store's threads failed");
        }
    }

    pub(crate) fn connection(&self) -> Result<Box<Db>> {
        let idle = self.idle_readers.lock().pop();
        idle.map_or_else(|| self.backend.connect(), Ok)
    }

    pub(crate) fn writer(&self) -> Result<Arc<Writer>> {
        let mut writing = self.writing.lock();
        if let Some(writing) = &*writing {
            return Ok(writing.writer.clone());
        }
        let (nudge, turnstile) = (Arc::new(Nudge::default()), self.backend.turnstile()?);
        let nudged = nudge.clone();
        let writer = Arc::new(Writer::new(self.connection()?, turnstile, nudge.clone(), self.committed.clone()));
        let (timed, witness, id, backend) =
            (writer.clone(), self.witness.clone(), self.id.clone(), self.backend.clone());
        let follower = spawn("checkpoint", move || witness.follow(&id, &backend, &nudged))?;
        let threads = [spawn("commit", move || timed.keep_time())?, follower];
        Ok(writing.insert(Writing { writer, nudge, threads }).writer.clone())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Snapshot {
    /// What there is to read where no store has been made.
    pub fn empty() -> Result<Self> {
        Ok(Self { db: Some(Box::new(Sqlite::empty()?)), idle_readers: Arc::default() })
    }

    pub fn records(&mut self) -> Records<'_> {
        Records { db: self.db(), buffer: None }
    }

    pub fn head(&mut self) -> Result<Head> {
        self.db().head()
    }

    /// The number of the last entry.
    pub fn last_seq(&mut self) -> Result<u64> {
        Ok(self.db().head()?.seq)
    }

    pub fn link(&mut self, seq: u64) -> Result<Option<Link>> {
        self.db().link(seq)
    }

    pub fn entries_after(&mut self, seq: u64, limit: u32) -> Result<Vec<Recorded>> {
        self.db().entries_after(seq, limit)
    }

    pub(crate) fn db(&mut self) -> &mut Db {
        self.db.as_deref_mut().expect("only dropping takes the connection")
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        let Some(mut db) = self.db.take() else { return };
        if db.roll_back().is_ok() {
            let mut idle = self.idle_readers.lock();
            if idle.len() < MAX_IDLE_READERS {
                idle.push(db);
            }
        }
    }
}

pub(crate) fn new_id() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let spawned = thread::Builder::new().name(format!("store-{name}")).spawn(work);
    spawned.map_err(|error| Error::Fault(format!("cannot start a thread: {error}")))
}
