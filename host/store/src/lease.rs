//! Work that one process at a time may do.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::error::at;
use crate::{Result, Store, create_private_dir};

/// Held until it is dropped, or its process dies.
pub struct Lease {
    path: PathBuf,
    _locked: File,
}

impl Store {
    /// None if someone holds it, in this process or another.
    pub fn try_lease(&self, name: &str) -> Result<Option<Lease>> {
        let folder = self.dir.join("leases");
        create_private_dir(&folder).map_err(at(&folder))?;
        let path = folder.join(hex::encode(&Sha256::digest(name)[..16]));
        loop {
            let file = File::options().create(true).append(true).open(&path).map_err(at(&path))?;
            match file.try_lock() {
                Ok(()) if is_removed(&file) => {}
                Ok(()) => return Ok(Some(Lease { path, _locked: file })),
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(at(&path)(error)),
            }
        }
    }
}

impl Lease {
    /// A lock on a file cannot be lost.
    pub fn is_held(&self) -> bool {
        true
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if cfg!(unix) {
            fs::remove_file(&self.path).ok();
        }
    }
}

/// The last holder may have let go between our opening the file and locking it.
#[cfg(unix)]
fn is_removed(file: &File) -> bool {
    file.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) == 0)
}

#[cfg(not(unix))]
fn is_removed(_: &File) -> bool {
    false
}
