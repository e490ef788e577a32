//! Files that only their owner may read, and that a crash leaves whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use crate::error::at;
use crate::{Error, Result};

/// Short against a commit, long against a system call.
pub(crate) const LOCK_POLL: Duration = Duration::from_micros(200);

/// Creates a folder and any missing parents, closed to other users.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces a file, so that readers and crashes see the old content or the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = parent(path);
    create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_dir(folder)
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path without links, as it will be once the folders that it lacks are made.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    match (path.canonicalize(), path.file_name()) {
        (Err(error), Some(name)) if error.kind() == io::ErrorKind::NotFound => Ok(real_path(parent(path))?.join(name)),
        (found, _) => found,
    }
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    fs::read(path).map(Some).or_else(absent_is_fine).map_err(at(path))
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).or_else(absent_is_fine).map_err(at(path))
}

pub(crate) fn absent_is_fine<T: Default>(error: io::Error) -> io::Result<T> {
    if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) }
}

/// Makes a new or renamed file's name durable. Windows cannot open a folder, and has no need to.
pub(crate) fn sync_dir(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// A lock among processes, which the kernel releases when its holder dies.
pub(crate) struct LockFile(File);

pub(crate) struct Locked<'a>(&'a File);

impl LockFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        File::options().create(true).append(true).read(true).open(path).map(Self).map_err(at(path))
    }

    /// Polls, because a blocking lock cannot give up on a holder that has been suspended.
    pub(crate) fn lock(&self, deadline: Instant) -> Result<Locked<'_>> {
        poll(deadline, || self.0.try_lock()).map(|()| Locked(&self.0))
    }

    /// Holds a shared lock for as long as the file stays open.
    pub(crate) fn share(&self, deadline: Instant) -> Result<()> {
        poll(deadline, || self.0.try_lock_shared())
    }
}

fn poll(deadline: Instant, attempt: impl Fn() -> Result<(), fs::TryLockError>) -> Result<()> {
    loop {
        match attempt() {
            Ok(()) => return Ok(()),
            Err(fs::TryLockError::Error(error)) => return Err(Error::Fault(format!("cannot lock the store: {error}"))),
            Err(fs::TryLockError::WouldBlock) if Instant::now() >= deadline => return Err(Error::Busy),
            Err(fs::TryLockError::WouldBlock) => std::thread::sleep(LOCK_POLL),
        }
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.0.unlock() {
            tracing::warn!("cannot release a lock file: {error}");
        }
    }
}

/// A temporary file that can be renamed to `path`, which the user chose and which must be new.
pub(crate) fn draft_of(path: &Path) -> Result<NamedTempFile> {
    let (folder, name) = (parent(path), path.display());
    let fault = if path.is_dir() {
        format!("{name} is a folder; name a new file in it")
    } else if path.symlink_metadata().is_ok() {
        format!("{name} already exists; choose another name")
    } else if !folder.is_dir() {
        format!("there is no folder {}; make it first", folder.display())
    } else {
        return NamedTempFile::new_in(folder).map_err(at(folder));
    };
    Err(Error::Invalid(fault))
}
