//! Copying a store to one file, and back.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tempfile::{NamedTempFile, TempPath};

use crate::copy::transfer;
use crate::engine::{Db, Entries, Transactions};
use crate::error::at;
use crate::location::Backend;
use crate::private_files::{draft_of, parent, sync_dir};
use crate::sqlite::{Folder, Sqlite};
use crate::store::PATIENCE;
use crate::verify::audit;
use crate::{Author, Draft, Error, Location, Report, Result, Store, Witness, create_private_dir};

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
        let copy = draft_of(path)?.into_temp_path();
        match self.backend.folder() {
            Some(folder) => folder.connect()?.copy_to(&copy)?,
            None => {
                let mut file = Sqlite::connect(&copy)?;
                file.set_up(&self.id)?;
                file.begin_writing(Instant::now() + PATIENCE)?;
                transfer(self.snapshot()?.db(), &mut file)?;
                file.commit()?;
                file.close_log()?;
            }
        }
        let entries = Sqlite::connect(&copy)?.head()?.seq;
        std::fs::File::options().write(true).open(&copy).and_then(|file| file.sync_all()).map_err(at(path))?;
        copy.persist_noclobber(path).map_err(|failure| at(path)(failure.error))?;
        sync_dir(parent(path)).map_err(at(path))?;
        Ok(entries)
    }

    /// Makes a backup the store in a place, if the backup verifies, and moves the checkpoint to it.
    /// What was there is kept in `attic`.
    pub fn restore(
        location: &Location,
        witness: &Witness,
        backup: &Path,
        attic: &Path,
        caller: &Author,
    ) -> Result<Restored> {
        create_private_dir(attic).map_err(at(attic))?;
        let staged = empty_file_in(attic)?;
        let (mut source, Report { entries, redactions, .. }) = stage(backup, &staged)?;

        let kept = attic.join(format!("{}.db", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ")));
        let (store, replaced) = open_and_keep(location, witness, kept)?;
        let undone_redactions = audit(store.snapshot()?.db(), &mut []).redactions.saturating_sub(redactions);

        let draft = Draft::command(caller.clone(), "restore", format!("Restored a backup of {entries} entries"));
        store.witness.exclusively(|| {
            let head = match &*store.backend {
                Backend::Sqlite(folder) => {
                    // It takes this store's id: the store that it was made from may still have a checkpoint of its own.
                    source.begin_writing(Instant::now() + PATIENCE)?;
                    source.set_id(&store.id)?;
                    let head = (&source as &Db).append(draft)?;
                    source.commit()?;
                    folder.connect()?.overwrite_with(&source).map(|()| head)?
                }
                Backend::Postgres(tenant) => {
                    let mut db = tenant.connect();
                    store.lock_for_long(&mut db)?;
                    db.empty()?;
                    transfer(&source, &mut db)?;
                    let head = (&db as &Db).append(draft)?;
                    db.commit().map(|()| head)?
                }
            };
            store.witness.write(&store.id, &head)
        })?;
        Ok(Restored { entries, undone_redactions, replaced })
    }
}

/// Checks a private copy, so that the backup is neither touched nor swapped after the check.
fn stage(backup: &Path, staged: &Path) -> Result<(Sqlite, Report)> {
    const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";
    let copy = || {
        let (mut from, mut to) = (std::fs::File::open(backup)?, std::fs::File::create(staged)?);
        std::io::copy(&mut from.by_ref().take(SQLITE_HEADER.len() as u64), &mut to)?;
        // Any other file is refused below, and may be huge.
        if std::fs::read(staged)? == SQLITE_HEADER { std::io::copy(&mut from, &mut to) } else { Ok(0) }
    };
    copy().map_err(at(backup))?;
    let refuse =
        |why: &str| Error::Invalid(format!("{} cannot be restored, so nothing changed: {why}", backup.display()));
    let identified = Sqlite::connect(staged).and_then(|db| Ok(db.identify()?.map(|_| db)));
    let db = match identified {
        Ok(Some(db)) => db,
        Err(newer @ Error::NewerFormat(_)) => return Err(refuse(&newer.to_string())),
        _ => {
            return Err(refuse(
                "it is not a whole Witmoot backup, such as `witmoot backup` makes and `export` does not",
            ));
        }
    };
    let report = audit(&db, &mut []);
    match report.problems.first() {
        Some(problem) => Err(refuse(problem)),
        None => Ok((db, report)),
    }
}

/// Opens the store after saving its content as `kept`. A file too damaged to copy is moved there.
fn open_and_keep(location: &Location, witness: &Witness, kept: PathBuf) -> Result<(Store, Option<PathBuf>)> {
    let copied = Store::open_at(location, witness).and_then(|store| {
        let is_empty = store.snapshot()?.last_seq()? == 0;
        let copy = (!is_empty).then(|| store.back_up(&kept)).transpose()?;
        Ok((store, copy.map(|_| kept.clone())))
    });
    let (Err(Error::Fault(_)), Location::Folder(dir)) = (&copied, location) else { return copied };
    Folder::move_database(dir, &kept)?;
    Ok((Store::open_at(location, witness)?, Some(kept)))
}

fn empty_file_in(folder: &Path) -> Result<TempPath> {
    NamedTempFile::new_in(folder).map(NamedTempFile::into_temp_path).map_err(at(folder))
}
