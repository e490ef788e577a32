//! Keys are files, which no transaction can undo. So a write makes a key at once and takes it back
//! if the write fails, and destroys one only after the write is on disk.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use witmoot_store::Key;

/// It takes effect when it is dropped: as undone, unless it was confirmed.
pub(crate) struct KeyChange {
    key: Key,
    destroys: bool,
    is_confirmed: AtomicBool,
}

impl KeyChange {
    pub(crate) fn created(key: Key) -> Self {
        Self { key, destroys: false, is_confirmed: AtomicBool::new(false) }
    }

    pub(crate) fn destroyed(key: Key) -> Self {
        Self { key, destroys: true, is_confirmed: AtomicBool::new(false) }
    }

    pub(crate) fn destroys(&self, id: &str) -> bool {
        self.destroys && self.key.id() == id
    }

    pub(crate) fn confirm(&self) {
        self.is_confirmed.store(true, Relaxed);
    }
}

impl Drop for KeyChange {
    fn drop(&mut self) {
        if *self.is_confirmed.get_mut() == self.destroys
            && let Err(error) = self.key.destroy()
        {
            tracing::warn!("a key that is no longer wanted stays: {error}");
        }
    }
}
