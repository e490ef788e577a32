//! A bundle in a file that several boards share. It is only ever replaced whole, so a reader needs no lock.

use std::collections::HashSet;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::bundle::{self, Counts, LISTS};

/// A push to the largest file takes seconds.
const LOCK_WAIT: Duration = Duration::from_secs(120);
const LOCK_POLL: Duration = Duration::from_millis(20);
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Adds the records whose ids the file lacks, and counts them.
pub(super) fn push(path: &Path, mut ours: Value) -> Result<Counts> {
    let path = &destination(path)?;
    let _lock = lock(path)?;
    let found = read(path)?;
    let is_new = found.is_none();
    let (mut shared, mut added) = (found.unwrap_or_else(bundle::empty), Counts::default());
    for (list, count) in LISTS.into_iter().zip(&mut added.0) {
        let take = |bundle: &mut Value| bundle[list].as_array_mut().map(std::mem::take).unwrap_or_default();
        let (mut records, mut new) = (take(&mut shared), take(&mut ours));
        let ids: HashSet<_> = records.iter().map(|record| record["id"].as_str()).collect();
        new.retain(|record| !ids.contains(&record["id"].as_str()));
        *count = new.len() as u64;
        records.append(&mut new);
        shared[list] = records.into();
    }
    if is_new || added != Counts::default() {
        shared["exportedAt"] = ours["exportedAt"].take();
        if let Some(fields) = shared.as_object_mut() {
            fields.retain(|field, _| !matches!(field.as_str(), "signature" | "signedBy" | "signedSession"));
        }
        replace(path, &bundle::print(&shared)?)?;
    }
    Ok(added)
}

/// A mistyped path must not pass for a team that has nothing to review.
pub(super) fn pull(path: &Path) -> Result<Value> {
    read(path)?.with_context(|| format!("there is no {}; check the path, or push to it first", path.display()))
}

/// After a crash, the file has all of the old text or all of the new.
pub(super) fn replace(path: &Path, text: &str) -> Result<()> {
    let failure = || format!("cannot write {}", path.display());
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // Such as a pipe, which is to be written to and not replaced.
        return fs::write(path, text).with_context(failure);
    }
    let path = destination(path)?;
    let folder = path.parent().with_context(failure)?;
    let write = || -> io::Result<()> {
        // Unlike a temporary file's, its permissions are those of any new file, so that the team can read it.
        let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        new.write_all(text.as_bytes())?;
        if let Some(old) = &old {
            // Some network drives have no permissions to set.
            new.as_file().set_permissions(old.permissions()).ok();
            #[cfg(unix)]
            std::os::unix::fs::fchown(new.as_file(), None, Some(std::os::unix::fs::MetadataExt::gid(old))).ok();
        }
        new.as_file().sync_all()?;
        new.persist(&path)?;
        // Not every system can open a folder.
        File::open(folder).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    };
    write().with_context(failure)
}

fn read(path: &Path) -> Result<Option<Value>> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        found => {
            let found = found.with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(found.is_file(), "{} is not a file; name one, such as team-sync.json", path.display());
        }
    }
    match bundle::read(&std::path::absolute(path)?) {
        Ok(bundle) => Ok(Some(bundle)),
        Err(error) => bail!("{error:#}. It was left as it is: restore it, or remove it and have everyone push again"),
    }
}

/// Where links lead, so that they survive and everyone takes the same lock. It makes the folder.
fn destination(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&path) else { break };
        path = path.with_file_name("").join(next);
    }
    let folder = path.parent().filter(|_| !path.is_dir());
    let folder = folder.with_context(|| format!("{} is a folder; name a file", path.display()))?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(path)
}

/// The lock is on a file beside it, which stays. The system releases it however the process ends.
fn lock(path: &Path) -> Result<File> {
    let path = path.with_added_extension("lock");
    let failure = || format!("cannot lock {}", path.display());
    // It may be another user's.
    let file =
        OpenOptions::new().append(true).create(true).open(&path).or_else(|error| File::open(&path).or(Err(error)));
    let (file, start) = (file.with_context(failure)?, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if start.elapsed() < LOCK_WAIT => std::thread::sleep(LOCK_POLL),
            Err(TryLockError::WouldBlock) => bail!("{}: another push is still under way; try again", failure()),
            Err(TryLockError::Error(error)) => return Err(error).with_context(failure),
        }
    }
}
