//! Work that one process at a time may do.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::at;
use crate::location::Backend;
use crate::postgres::Tenure;
use crate::{Result, Store, create_private_dir};

/// Held until it is dropped, or its process dies.
pub struct Lease(Held);

enum Held {
    File { _lock: Lock },
    Row(Tenure),
}

struct Lock {
    path: PathBuf,
    _locked: File,
}

impl Store {
    /// None if someone holds it, in this process or another.
    pub fn try_lease(&self, name: &str) -> Result<Option<Lease>> {
        let name = hex::encode(&Sha256::digest(name)[..16]);
        Ok(match &*self.backend {
            Backend::Sqlite(folder) => Lock::take(&folder.dir.join("leases"), &name)?.map(|_lock| Held::File { _lock }),
            Backend::Postgres(tenant) => Tenure::take(tenant, name)?.map(Held::Row),
        }
        .map(Lease))
    }
}

impl Lease {
    /// False while another host may have it, because this one has been cut off from a shared store for too long.
    pub fn is_held(&self) -> bool {
        match &self.0 {
            Held::File { .. } => true,
            Held::Row(tenure) => tenure.is_held(),
        }
    }
}

impl Lock {
    fn take(folder: &Path, name: &str) -> Result<Option<Self>> {
        create_private_dir(folder).map_err(at(folder))?;
        let path = folder.join(name);
        loop {
            let file = File::options().create(true).append(true).open(&path).map_err(at(&path))?;
            match file.try_lock() {
                Ok(()) if is_removed(&file) => {}
                Ok(()) => return Ok(Some(Self { path, _locked: file })),
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(at(&path)(error)),
            }
        }
    }
}

impl Drop for Lock {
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
