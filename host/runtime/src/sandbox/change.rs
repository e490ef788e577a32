//! Changes to folders. Each is checked, counted against the quota, and put on the ledger.

use std::io;
use std::path::{Component, Path};
use std::sync::atomic::Ordering::Relaxed;

use cap_primitives::fs::{self as cap, DirOptions, FollowSymlinks, SystemTimeSpec};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::protected::Survey;
use super::walk::{Found, MAX_PATH_BYTES, leaves};
use super::{Fault, GuestPath, View};
use crate::effect::Effect;
use crate::limits::Limit;

/// What a new file, folder or link counts for: a block of a usual disk.
pub(super) const ENTRY_BYTES: u64 = 4_096;

/// A path, and the folder that it starts from.
type At<'a> = (&'a GuestPath, &'a str);

impl View {
    pub(crate) fn create_folder(&self, at: At) -> Result<(), Fault> {
        let found = self.vacant(at)?;
        self.change(&format!("Creating the folder {}", found.path), || {
            cap::create_dir(&found.folder, &found.name, &DirOptions::new())
        })
    }

    pub(crate) fn remove_file(&self, at: At) -> Result<(), Fault> {
        let found = self.removable(at)?;
        if found.existing()?.is_dir() {
            return Err(ErrorCode::IsDirectory.into());
        }
        self.change(&format!("Deleting {}", found.path), || cap::remove_file(&found.folder, &found.name))
    }

    pub(crate) fn remove_folder(&self, at: At) -> Result<(), Fault> {
        let found = self.removable(at)?;
        if !found.existing()?.is_dir() {
            return Err(ErrorCode::NotDirectory.into());
        }
        self.check_contents(&found)?;
        self.change(&format!("Deleting the folder {}", found.path), || cap::remove_dir(&found.folder, &found.name))
    }

    pub(crate) fn rename(&self, old: At, new: At) -> Result<(), Fault> {
        let (old, new) = (self.removable(old)?, self.removable(new)?);
        if old.existing()?.is_dir() {
            // The other root may have other rules, so a folder gets there file by file.
            if old.path.root != new.path.root {
                return Err(ErrorCode::CrossDevice.into());
            }
            self.check_contents(&old)?;
        }
        // Moved to where no rule applies, a second name of a hidden file could be read.
        self.check_other_names(&old, old.existing()?, old.path.root != new.path.root)?;
        self.change(&format!("Renaming {} to {}", old.path, new.path), || {
            keep_mode(&old, &new)?;
            cap::rename(&old.folder, &old.name, &new.folder, &new.name)
        })
    }

    pub(crate) fn hard_link(&self, old: At, new: At) -> Result<(), Fault> {
        let old = self.find(old.0, old.1, FollowSymlinks::No)?;
        self.check_writable(&old)?;
        old.existing()?;
        if old.mount.is_guarded || old.path.root != new.0.root {
            let why = "a hard link can be made only within the default workspace or /host; copy the file";
            return Err(Fault::Refused(ErrorCode::NotPermitted, why.into()));
        }
        let new = self.vacant(new)?;
        self.change(&format!("Linking {} as {}", old.path, new.path), || {
            cap::hard_link(&old.folder, &old.name, &new.folder, &new.name)
        })
    }

    pub(crate) fn symbolic_link(&self, target: &str, at: At) -> Result<(), Fault> {
        if target.len() > MAX_PATH_BYTES {
            return Err(ErrorCode::NameTooLong.into());
        }
        let found = self.vacant(at)?;
        // No guest could follow it, but the user's own programs would.
        let step = |depth: usize, step| match step {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        };
        let depth = found.path.below.iter().count().saturating_sub(1);
        Path::new(target).components().try_fold(depth, step).ok_or_else(|| leaves(found.path.root, "a link"))?;
        #[cfg(unix)]
        let link = cap::symlink;
        #[cfg(windows)]
        let link = cap::symlink_file;
        self.change(&format!("Creating the link {}", found.path), || link(target.as_ref(), &found.folder, &found.name))
    }

    pub(crate) fn set_times(
        &self,
        at: At,
        follow: FollowSymlinks,
        accessed: Option<SystemTimeSpec>,
        modified: Option<SystemTimeSpec>,
    ) -> Result<(), Fault> {
        let found = self.find(at.0, at.1, follow)?;
        self.check_writable(&found)?;
        self.check_other_names(&found, found.existing()?, true)?;
        self.change(&format!("Setting the times of {}", found.path), || {
            cap::set_times_nofollow(&found.folder, &found.name, accessed, modified)
        })
    }

    pub(super) fn announce(&self, intent: &str) -> Result<Effect, Fault> {
        Ok(Effect::announce(self.run.clone(), self.steps.clone(), "file", intent)?)
    }

    /// Takes bytes from the run's quota, all or none.
    pub(super) fn charge(&self, bytes: u64) -> Result<(), Fault> {
        let limits = self.run.limits();
        let add = |used: u64| used.checked_add(bytes).filter(|used| *used <= limits.file_writes as u64);
        let charged = self.run.account.file_writes.fetch_update(Relaxed, Relaxed, add);
        charged
            .map(drop)
            .map_err(|_| Fault::Refused(ErrorCode::Quota, limits.exceeded(Limit::FileWrites, "the run").message))
    }

    fn change(&self, intent: &str, work: impl FnOnce() -> io::Result<()>) -> Result<(), Fault> {
        let effect = self.announce(intent)?;
        let outcome = work();
        effect.conclude(&outcome.as_ref().map_or_else(|error| format!("Failed: {error}"), |()| "Done".into()))?;
        Ok(outcome?)
    }

    /// A free name that the guest may take, and has paid for.
    fn vacant(&self, (from, path): At) -> Result<Found<'_>, Fault> {
        let found = self.find(from, path, FollowSymlinks::No)?;
        if found.metadata.is_some() {
            return Err(ErrorCode::Exist.into());
        }
        self.check_writable(&found)?;
        self.charge(ENTRY_BYTES)?;
        Ok(found)
    }

    /// A name that the guest may remove or replace.
    fn removable(&self, (from, path): At) -> Result<Found<'_>, Fault> {
        let found = self.find(from, path, FollowSymlinks::No)?;
        self.check_writable(&found)?;
        let holds_a_root = found.mount.inner_root.as_ref().is_some_and(|root| root.starts_with(&found.path.below));
        if holds_a_root || found.name == Path::new(".") {
            return Err(Fault::denied(format!("{} is or holds a mounted folder, which has to stay", found.path)));
        }
        Ok(found)
    }

    /// Moving a folder would move what is protected in it.
    fn check_contents(&self, folder: &Found) -> Result<(), Fault> {
        let Found { mount, path, .. } = folder;
        let holds_a_stand_in = mount.stand_ins.iter().any(|(inside, _)| inside.starts_with(&path.below));
        if holds_a_stand_in
            || mount.is_guarded && !Survey::of(&mount.path, &path.below, &self.run)?.protected.is_empty()
        {
            return Err(Fault::denied(format!(
                "{path} holds a protected path (`.env*`, `.git` or an MCP client's settings), so it has to stay"
            )));
        }
        Ok(())
    }
}

/// WASI has no permission bits, so saving a file by renaming a new one over it would make a script
/// stop being executable, and a private file stop being private.
#[cfg(unix)]
fn keep_mode(old: &Found, replaced: &Found) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    use cap::MetadataExt;
    let (Some(moved), Some(replaced)) = (&old.metadata, &replaced.metadata) else { return Ok(()) };
    if !moved.is_file() || !replaced.is_file() || moved.nlink() > 1 || moved.mode() == replaced.mode() {
        return Ok(());
    }
    let file = old.open(cap::OpenOptions::new().read(true))?;
    file.set_permissions(std::fs::Permissions::from_mode(replaced.mode() & 0o777))
}

#[cfg(not(unix))]
fn keep_mode(_: &Found, _: &Found) -> io::Result<()> {
    Ok(())
}
