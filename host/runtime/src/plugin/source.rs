//! Where a plugin's bytes come from. Those of a file are used only if they have the digest that was installed.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::{Component, Home};

#[derive(Clone)]
pub(super) enum Source {
    BuiltIn(Component),
    File {
        path: PathBuf,
        digest: String,
        code: Option<String>,
        /// How the file looked when it was last found intact.
        seen: Arc<Mutex<Option<Stamp>>>,
    },
    /// Not installed yet.
    Offered {
        bytes: Arc<Vec<u8>>,
        digest: String,
        code: String,
    },
}

/// A file's length, and when it was last written.
type Stamp = (u64, SystemTime);

impl Source {
    pub(super) fn file(home: &Home, digest: String, code: Option<String>) -> Self {
        Self::File { path: home.plugin_file(&digest), digest, code, seen: Arc::default() }
    }

    pub(super) fn digest(&self) -> &str {
        match self {
            Self::BuiltIn(component) => component.digest,
            Self::File { digest, .. } | Self::Offered { digest, .. } => digest,
        }
    }

    /// Its name in the compile cache, which a new manifest or signature leaves as it is.
    pub(super) fn code(&self) -> &str {
        match self {
            Self::File { code: Some(code), .. } | Self::Offered { code, .. } => code,
            _ => self.digest(),
        }
    }

    pub(super) fn read(&self) -> Result<Cow<'_, [u8]>, String> {
        match self {
            Self::BuiltIn(component) => Ok(component.bytes.into()),
            Self::Offered { bytes, .. } => Ok(bytes.as_slice().into()),
            Self::File { path, digest, seen, .. } => {
                let stamp = stamp(path);
                let bytes = std::fs::read(path);
                let bytes = bytes.map_err(|error| format!("its file cannot be read ({error}); install it again"))?;
                if witmoot_catalog::digest(&bytes) != *digest {
                    return Err("its file has been altered since it was installed; install it again".into());
                }
                *seen.lock() = stamp;
                Ok(bytes.into())
            }
        }
    }

    /// Reads a file again if it has been written since it was read. What is in memory was checked, so this
    /// only makes a running server agree with a new one. A file that has gone is left to the runs under way.
    pub(super) fn check_unaltered(&self) -> Result<(), String> {
        let Self::File { path, seen, .. } = self else { return Ok(()) };
        let seen = *seen.lock();
        match seen {
            Some(seen) if stamp(path).is_some_and(|now| now != seen) => self.read().map(drop),
            _ => Ok(()),
        }
    }
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = std::fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
