//! What a whole run has come into contact with. It decides which erasures reach the run's recordings.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;
use witmoot_store::{self as store, Epoch};

use super::UsedPlugin;
use crate::plugin::Target;

#[derive(Default)]
pub(crate) struct Trace {
    targets: Mutex<Vec<Target>>,
    pub(super) epoch: OnceLock<Epoch>,
    pub(super) has_left_project: AtomicBool,
    /// How many of its inner scripts have a recording.
    pub(super) inner_scripts: AtomicU32,
}

impl Trace {
    pub(crate) fn note_call(&self, target: &Target) {
        let mut targets = self.targets.lock();
        if !targets.iter().any(|known| std::ptr::eq(known.operation(), target.operation())) {
            targets.push(target.clone());
        }
    }

    /// Before the run reads anything, or makes an entry. Only the first time counts.
    pub(crate) fn note_epoch(&self, read: impl FnOnce() -> store::Result<Epoch>) -> store::Result<()> {
        crate::run::get_or_try_init(&self.epoch, read).map(drop)
    }

    /// No erasure in another store could reach a recording in this one.
    pub(crate) fn note_other_store(&self) {
        self.has_left_project.store(true, Relaxed);
    }

    pub(super) fn has_run(&self, operation: &str) -> bool {
        self.targets.lock().iter().any(|target| target.operation().name == operation)
    }

    pub(super) fn plugins(&self) -> Vec<UsedPlugin> {
        let mut plugins = Vec::<UsedPlugin>::new();
        for target in self.targets.lock().iter() {
            if !plugins.iter().any(|known| known.name == target.plugin.name()) {
                plugins.push(UsedPlugin {
                    name: target.plugin.name().to_owned(),
                    version: target.plugin.description.manifest.version.to_string(),
                    digest: target.step().component.unwrap_or_default(),
                });
            }
        }
        plugins
    }
}
