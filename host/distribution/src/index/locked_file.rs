//! A file that one process at a time reads, changes and replaces whole.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::client::read_file;

/// A holder needs milliseconds.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct LockedFile {
    path: PathBuf,
    folder: PathBuf,
    /// The lock is on the folder, since the file itself gets replaced. Windows cannot open a folder.
    lock: Option<File>,
}

impl LockedFile {
    pub(super) fn open(path: &Path) -> Result<Self> {
        // Through a link, it is the target that changes.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        ensure!(folder.is_dir(), "there is no folder {}; make it first", folder.display());
        let lock = cfg!(unix).then(|| File::open(&folder)).transpose()?;
        let start = Instant::now();
        // Some network file systems have no such lock, and are better written without one than not at all.
        while let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            if start.elapsed() > LOCK_PATIENCE {
                bail!("another process keeps {} locked; try again when it has ended", folder.display());
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(Self { path, folder, lock })
    }

    /// Empty if there is no such file.
    pub(super) fn read(&self, limit: usize) -> Result<Vec<u8>> {
        if self.path.try_exists()? { read_file(&self.path, limit) } else { Ok(Vec::new()) }
    }

    /// Keeps the file's permissions, and gives a new one the usual ones, so that a web server can read it.
    pub(super) fn replace(self, text: &str) -> Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(&self.folder).context("its folder cannot be written to")?;
        if let Ok(old) = fs::metadata(&self.path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(self.lock.as_ref().map_or(Ok(()), File::sync_all)?)
    }
}
