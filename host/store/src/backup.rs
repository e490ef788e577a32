//! Copying a store to one file, and back.

use std::path::{Path, PathBuf};
use std::time::Instant;

use tempfile::{NamedTempFile, TempPath};

use crate::error::at;
use crate::private_files::{LockFile, absent_is_fine, parent, sync_dir};
use crate::sqlite::{Db, FILE_NAME};
use crate::store::{IN_USE_LOCK, PATIENCE, lock_alone};
use crate::verify::audit;
use crate::{Author, Draft, Error, Report, Result, Store, Witness, create_private_dir};

#[derive(Debug)]
pub struct Restored {
    /// How many entries the backup held.
    pub entries: u64,
    /// How many redactions the replaced store had beyond the backup's, whose text may be back.
    pub undone_redactions: u64,
    /// Where the store that it replaced now is, unless that was empty.
    pub replaced: Option<PathBuf>,
}

impl Store {
    /// Writes one snapshot to a new file, while others go on writing. Returns its number of entries.
    pub fn back_up(&self, path: &Path) -> Result<u64> {
        if path.symlink_metadata().is_ok() {
            return Err(Error::Invalid(format!("{} already exists; choose another name", path.display())));
        }
        let copy = empty_file_in(parent(path))?;
        self.connection()?.copy_to(&copy)?;
        let entries = Db::connect(&copy)?.head()?.seq;
        std::fs::File::options().write(true).open(&copy).and_then(|file| file.sync_all()).map_err(at(path))?;
        copy.persist_noclobber(path).map_err(|failure| at(path)(failure.error))?;
        sync_dir(parent(path)).map_err(at(path))?;
        Ok(entries)
    }

    /// Makes a backup the store in `dir`, if the backup verifies, and moves the checkpoint to it.
    /// What was there is kept in `attic`.
    pub fn restore(dir: &Path, witness: &Witness, backup: &Path, attic: &Path, caller: &Author) -> Result<Restored> {
        create_private_dir(attic).map_err(at(attic))?;
        let staged = empty_file_in(attic)?;
        let (mut source, Report { entries, redactions, .. }) = stage(backup, &staged)?;

        let kept = attic.join(format!("{}.db", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ")));
        let (store, replaced) = open_and_keep(dir, witness, kept)?;
        let undone_redactions = audit(store.snapshot()?.db(), &mut []).redactions.saturating_sub(redactions);

        // It takes this store's id: the store that it was made from may still have a checkpoint of its own.
        source.begin_writing(Instant::now() + PATIENCE)?;
        source.set_id(&store.id)?;
        let draft = Draft::command(caller.clone(), "restore", format!("Restored a backup of {entries} entries"));
        let head = source.append(draft)?;
        source.commit()?;
        store.witness.exclusively(|| {
            store.connection()?.overwrite_with(&source)?;
            store.witness.write(&store.id, &head)
        })?;
        Ok(Restored { entries, undone_redactions, replaced })
    }
}

/// Checks a private copy, so that the backup is neither touched nor swapped after the check.
fn stage(backup: &Path, staged: &Path) -> Result<(Db, Report)> {
    let copy = || std::io::copy(&mut std::fs::File::open(backup)?, &mut std::fs::File::create(staged)?);
    copy().map_err(at(backup))?;
    let refuse =
        |why: &str| Error::Invalid(format!("{} cannot be restored, so nothing changed: {why}", backup.display()));
    let identified = Db::connect(staged).and_then(|db| Ok(db.identify()?.map(|_| db)));
    let db = match identified {
        Ok(Some(db)) => db,
        Err(newer @ Error::NewerFormat(_)) => return Err(refuse(&newer.to_string())),
        _ => return Err(refuse("it is not a whole Witmoot backup")),
    };
    let report = audit(&db, &mut []);
    match report.problems.first() {
        Some(problem) => Err(refuse(problem)),
        None => Ok((db, report)),
    }
}

/// Opens the store after saving its content as `kept`. One too damaged to copy is moved there.
fn open_and_keep(dir: &Path, witness: &Witness, kept: PathBuf) -> Result<(Store, Option<PathBuf>)> {
    let copied = Store::open(dir, witness.clone()).and_then(|store| {
        let is_empty = store.snapshot()?.last_seq()? == 0;
        let copy = (!is_empty).then(|| store.back_up(&kept)).transpose()?;
        Ok((store, copy.map(|_| kept.clone())))
    });
    let Err(Error::Fault(_)) = copied else { return copied };
    let in_use = LockFile::open(&dir.join(IN_USE_LOCK))?;
    let alone = lock_alone(&in_use)?;
    for suffix in ["-shm", "-wal", ""] {
        let (from, mut to) = (dir.join(format!("{FILE_NAME}{suffix}")), kept.clone().into_os_string());
        to.push(suffix);
        let moved = std::fs::copy(&from, to).and_then(|_| std::fs::remove_file(&from));
        moved.or_else(absent_is_fine).map_err(at(&from))?;
    }
    drop(alone);
    Ok((Store::open(dir, witness.clone())?, Some(kept)))
}

fn empty_file_in(folder: &Path) -> Result<TempPath> {
    NamedTempFile::new_in(folder).map(NamedTempFile::into_temp_path).map_err(at(folder))
}
