//! The stores that this process has open.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use witmoot_store::Store;

use crate::{Home, Project};

/// Each costs a few files and two threads. Beyond this, the one opened longest ago that is idle closes.
const MAX_OPEN: usize = 32;

pub(crate) struct OpenStores {
    home: Home,
    open: Mutex<IndexMap<PathBuf, Arc<Store>>>,
}

impl OpenStores {
    pub(crate) fn new(home: Home) -> Self {
        Self { home, open: Mutex::default() }
    }

    pub(crate) fn get(&self, project: &Project) -> witmoot_store::Result<Arc<Store>> {
        if let Some(store) = self.already_open(project) {
            return Ok(store);
        }
        let opened = Arc::new(self.home.open_store(project)?);
        let mut open = self.open.lock();
        let store = open.entry(project.dir.clone()).or_insert(opened).clone();
        let idle = open.values().position(|store| Arc::strong_count(store) == 1).filter(|_| open.len() > MAX_OPEN);
        let closing = idle.map(|index| open.shift_remove_index(index));
        // Closing waits for the disk, which other projects' callers should not.
        drop(open);
        drop(closing);
        Ok(store)
    }

    /// As [`OpenStores::get`], but it makes no store.
    pub(crate) fn existing(&self, project: &Project) -> witmoot_store::Result<Option<Arc<Store>>> {
        match self.already_open(project) {
            None if self.home.has_store(project)? => self.get(project).map(Some),
            found => Ok(found),
        }
    }

    /// Another host can remove a store that this one has open.
    fn already_open(&self, project: &Project) -> Option<Arc<Store>> {
        let mut open = self.open.lock();
        let store = open.get(&project.dir)?.clone();
        if store.is_gone() {
            open.shift_remove(&project.dir);
        }
        drop(open);
        Some(store).filter(|store| !store.is_gone())
    }

    pub(crate) fn all(&self) -> Vec<Arc<Store>> {
        self.open.lock().values().cloned().collect()
    }

    pub(crate) fn close(&self) {
        let open = std::mem::take(&mut *self.open.lock());
        open.values().for_each(|store| store.flush());
    }
}
