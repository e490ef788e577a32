//! A store on disk, and its lifetime in this process.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::checkpoint::Nudge;
use crate::error::at;
use crate::private_files::{LockFile, parent, sync_dir};
use crate::sqlite::{Db, FILE_NAME};
use crate::writer::Writer;
use crate::{Collection, Error, Head, Link, Recorded, Records, Result, Transaction, Witness, create_private_dir};

/// Every process that has the store open shares this lock; removing the store needs it alone.
pub(crate) const IN_USE_LOCK: &str = "open.lock";
const TURNSTILE_LOCK: &str = "write.lock";
const MAX_IDLE_READERS: usize = 4;
/// How long the operator's commands wait for other processes.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// One project's records and ledger. Any number of threads and processes may use it at once.
pub struct Store {
    pub(crate) dir: PathBuf,
    pub(crate) id: String,
    pub(crate) witness: Witness,
    idle_readers: Arc<Mutex<Vec<Db>>>,
    writing: Mutex<Option<Writing>>,
    _in_use: LockFile,
}

/// What the first write starts.
struct Writing {
    writer: Arc<Writer>,
    nudge: Arc<Nudge>,
    threads: [JoinHandle<()>; 2],
}

/// The store as it stood at one commit. It holds up no writer.
pub struct Snapshot {
    db: Option<Db>,
    idle_readers: Arc<Mutex<Vec<Db>>>,
}

impl Store {
    pub fn exists(dir: &Path) -> bool {
        dir.join(FILE_NAME).metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    /// Opens the store in a folder, and creates both if need be.
    pub fn open(dir: &Path, witness: Witness) -> Result<Self> {
        create_private_dir(dir).map_err(at(dir))?;
        let in_use = LockFile::open(&dir.join(IN_USE_LOCK))?;
        in_use.share(Instant::now() + PATIENCE)?;
        let witness = witness.at(dir)?;
        let (db, id) = connect_or_create(dir, &witness).map_err(|error| match error {
            Error::Fault(cause) => Error::Fault(format!("cannot open the store in {}: {cause}", dir.display())),
            other => other,
        })?;
        let idle_readers = Arc::new(Mutex::new(vec![db]));
        Ok(Self { dir: dir.to_owned(), id, witness, idle_readers, writing: Mutex::default(), _in_use: in_use })
    }

    /// Deletes a store, its checkpoint and its keys, unless some process has it open.
    pub fn remove(dir: &Path, witness: &Witness) -> Result<()> {
        let in_use = LockFile::open(&dir.join(IN_USE_LOCK))?;
        let _alone = lock_alone(&in_use)?;
        let witness = witness.at(dir)?;
        std::fs::remove_dir_all(dir).map_err(at(dir))?;
        witness.forget()
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The end of the chain now. It is the cheapest way to learn whether anything has changed.
    pub fn head(&self) -> Result<Head> {
        self.snapshot()?.db().head()
    }

    pub fn snapshot(&self) -> Result<Snapshot> {
        self.begin_snapshot(self.connection()?)
    }

    /// A snapshot, and up to `twins` more of the very same commit, for other threads to read.
    pub(crate) fn shared_snapshot(&self, twins: usize) -> Result<(Snapshot, Vec<Snapshot>)> {
        let mut first = self.snapshot()?;
        let others = (0..twins).map(|_| self.connection()).collect::<Result<Vec<_>>>()?;
        let before = others.iter().map(Db::read_data_version).collect::<Result<Vec<_>>>()?;
        first.db().read_data_version()?;
        // A connection that saw no commit from before the first began until after is at the same one.
        let mut twins = Vec::new();
        for (db, before) in others.into_iter().zip(before) {
            let mut twin = self.begin_snapshot(db)?;
            twins.extend((twin.db().read_data_version()? == before).then_some(twin));
        }
        Ok((first, twins))
    }

    fn begin_snapshot(&self, mut db: Db) -> Result<Snapshot> {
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
        let mut db = Db::connect(&self.dir.join(FILE_NAME))?;
        let turnstile = LockFile::open(&self.dir.join(TURNSTILE_LOCK))?;
        let deadline = Instant::now() + PATIENCE;
        turnstile.lock(deadline).and_then(|_in_line| db.begin_writing(deadline))?;
        let result = work(&mut db)?;
        db.commit().map(|()| result)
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

    pub(crate) fn connection(&self) -> Result<Db> {
        let idle = self.idle_readers.lock().pop();
        idle.map_or_else(|| Db::connect(&self.dir.join(FILE_NAME)), Ok)
    }

    fn writer(&self) -> Result<Arc<Writer>> {
        let mut writing = self.writing.lock();
        if let Some(writing) = &*writing {
            return Ok(writing.writer.clone());
        }
        let (nudge, turnstile) = (Arc::new(Nudge::default()), LockFile::open(&self.dir.join(TURNSTILE_LOCK))?);
        let nudged = nudge.clone();
        let writer = Arc::new(Writer::new(self.connection()?, turnstile, nudge.clone()));
        let (timed, witness, id, file) =
            (writer.clone(), self.witness.clone(), self.id.clone(), self.dir.join(FILE_NAME));
        let follower = spawn("checkpoint", move || witness.follow(&id, &file, &nudged))?;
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
        Ok(Self { db: Some(Db::empty()?), idle_readers: Arc::default() })
    }

    pub fn records(&mut self) -> Records<'_> {
        Records { db: self.db(), buffer: None }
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
        self.db.as_mut().expect("only dropping takes the connection")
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

fn connect_or_create(dir: &Path, witness: &Witness) -> Result<(Db, String)> {
    let file = dir.join(FILE_NAME);
    if Store::exists(dir) {
        let db = Db::connect(&file)?;
        if let Some(id) = db.identify()? {
            return Ok((db, id));
        }
    }
    let turnstile = LockFile::open(&dir.join(TURNSTILE_LOCK))?;
    let _alone = turnstile.lock(Instant::now() + PATIENCE)?;
    // Closing a second handle on the file would drop the locks of every connection in this process.
    if !file.exists() {
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true).open(&file).map_err(at(&file))?;
    }
    let mut db = Db::connect(&file)?;
    if let Some(id) = db.identify()? {
        return Ok((db, id));
    }
    // The checkpoint comes first, so that a store without one is never an innocent state.
    let id = hex::encode(rand::random::<[u8; 16]>());
    witness.welcome(&id)?;
    db.set_up(&id)?;
    [dir, parent(dir)].into_iter().try_for_each(|folder| sync_dir(folder).map_err(at(folder)))?;
    Ok((db, id))
}

pub(crate) fn lock_alone(in_use: &LockFile) -> Result<impl Drop> {
    in_use.lock(Instant::now()).map_err(|error| match error {
        Error::Busy => Error::Invalid("another Witmoot process has the store open; stop it first".into()),
        other => other,
    })
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let spawned = thread::Builder::new().name(format!("store-{name}")).spawn(work);
    spawned.map_err(|error| Error::Fault(format!("cannot start a thread: {error}")))
}
