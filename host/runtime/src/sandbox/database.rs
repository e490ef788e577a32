//! Closing any descriptor of a file drops every POSIX lock that the process has on it. So a guest that
//! merely read one of Witmoot's databases, as it may at `unrestricted`, would let other processes
//! corrupt it. Descriptors of those files are never closed, and are used again instead.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use parking_lot::Mutex;

use super::mount::{private_folders, real_path};
use super::walk::Found;
use super::{Identity, View};

/// A file, and whether it is open for reading and for writing.
type Key = ((u64, u64), bool, bool);

static IDLE: Mutex<Vec<(Key, Arc<File>)>> = Mutex::new(Vec::new());

pub(super) struct Handle {
    file: Arc<File>,
    /// Only for a database.
    key: Option<Key>,
}

impl View {
    pub(super) fn open_existing(&self, found: &Found, read: bool, write: bool) -> io::Result<Handle> {
        let is_database = matches!(found.name.extension().and_then(|end| end.to_str()), Some("db" | "db-shm"))
            && private_folders(&self.run)
                .any(|(_, folder)| found.mount.path.join(&found.path.below).starts_with(real_path(folder)));
        let key = found.metadata.as_ref().filter(|_| is_database).map(|it| (Identity::of(it).id, read, write));
        let idle = key.and_then(|key| IDLE.lock().extract_if(.., |(other, _)| *other == key).next());
        let file = match idle {
            Some((_, file)) => file,
            None => found.open(cap_primitives::fs::OpenOptions::new().read(read).write(write))?.into(),
        };
        Ok(Handle { file, key })
    }
}

impl From<File> for Handle {
    fn from(file: File) -> Self {
        Self { file: file.into(), key: None }
    }
}

impl Deref for Handle {
    type Target = File;

    fn deref(&self) -> &File {
        &self.file
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(key) = self.key {
            IDLE.lock().push((key, self.file.clone()));
        }
    }
}
