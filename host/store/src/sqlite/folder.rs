//! A store's folder: its database, and the locks by which processes share it.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Sqlite;
use crate::error::at;
use crate::private_files::{LockFile, absent_is_fine, parent, sync_dir};
use crate::store::{PATIENCE, new_id};
use crate::{Error, Result, Witness, create_private_dir};

const FILE_NAME: &str = "store.db";
/// Every process that has the store open shares this lock; removing the store needs it alone.
const IN_USE_LOCK: &str = "open.lock";
const TURNSTILE_LOCK: &str = "write.lock";

pub(crate) struct Folder {
    pub(crate) dir: PathBuf,
    _in_use: LockFile,
}

impl Folder {
    pub(crate) fn has_store(dir: &Path) -> bool {
        dir.join(FILE_NAME).metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
    }

    /// Creates the folder if need be.
    pub(crate) fn open(dir: &Path) -> Result<Self> {
        create_private_dir(dir).map_err(at(dir))?;
        let in_use = LockFile::open(&dir.join(IN_USE_LOCK))?;
        in_use.share(Instant::now() + PATIENCE)?;
        Ok(Self { dir: dir.to_owned(), _in_use: in_use })
    }

    /// Unless some process has the store open.
    pub(crate) fn remove(dir: &Path) -> Result<()> {
        let in_use = LockFile::open(&dir.join(IN_USE_LOCK))?;
        let _alone = lock_alone(&in_use)?;
        std::fs::remove_dir_all(dir).map_err(at(dir))
    }

    /// Moves away a database that is too damaged to copy.
    pub(crate) fn move_database(dir: &Path, to: &Path) -> Result<()> {
        let in_use = LockFile::open(&dir.join(IN_USE_LOCK))?;
        let _alone = lock_alone(&in_use)?;
        for suffix in ["-shm", "-wal", ""] {
            let (from, mut to) = (dir.join(format!("{FILE_NAME}{suffix}")), to.as_os_str().to_owned());
            to.push(suffix);
            let moved = std::fs::copy(&from, to).and_then(|_| std::fs::remove_file(&from));
            moved.or_else(absent_is_fine).map_err(at(&from))?;
        }
        Ok(())
    }

    pub(crate) fn connect(&self) -> Result<Sqlite> {
        Sqlite::connect(&self.dir.join(FILE_NAME))
    }

    pub(crate) fn turnstile(&self) -> Result<LockFile> {
        LockFile::open(&self.dir.join(TURNSTILE_LOCK))
    }

    /// A first connection, and the store's id.
    pub(crate) fn connect_or_create(&self, witness: &Witness) -> Result<(Sqlite, String)> {
        self.find_or_create(witness).map_err(|error| match error {
            Error::Fault(cause) => Error::Fault(format!("cannot open the store in {}: {cause}", self.dir.display())),
            other => other,
        })
    }

    fn find_or_create(&self, witness: &Witness) -> Result<(Sqlite, String)> {
        let (dir, file) = (&*self.dir, self.dir.join(FILE_NAME));
        if Self::has_store(dir) {
            let db = self.connect()?;
            if let Some(id) = db.identify()? {
                return Ok((db, id));
            }
        }
        let turnstile = self.turnstile()?;
        let _alone = turnstile.lock(Instant::now() + PATIENCE)?;
        // Closing a second handle on the file would drop the locks of every connection in this process.
        if !file.exists() {
            let mut options = std::fs::File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.write(true).create_new(true).open(&file).map_err(at(&file))?;
        }
        let mut db = self.connect()?;
        if let Some(id) = db.identify()? {
            return Ok((db, id));
        }
        // The checkpoint comes first, so that a store without one is never an innocent state.
        let id = new_id();
        witness.welcome(&id)?;
        db.set_up(&id)?;
        [dir, parent(dir)].into_iter().try_for_each(|folder| sync_dir(folder).map_err(at(folder)))?;
        Ok((db, id))
    }
}

fn lock_alone(in_use: &LockFile) -> Result<impl Drop> {
    in_use.lock(Instant::now()).map_err(|error| match error {
        Error::Busy => Error::Invalid("another Witmoot process has the store open; stop it first".into()),
        other => other,
    })
}
