//! Where a store is, and which back end serves it.

use std::fmt;
use std::path::PathBuf;

use crate::engine::Db;
use crate::postgres::Tenant;
use crate::private_files::LockFile;
use crate::sqlite::Folder;
use crate::{Database, Result, Witness};

#[derive(Clone, Debug)]
pub enum Location {
    Folder(PathBuf),
    /// The store with this name.
    Postgres(Database, String),
}

/// An open store's way to its rows.
pub(crate) enum Backend {
    Sqlite(Folder),
    Postgres(Tenant),
}

impl Location {
    /// It is an error, and never `false`, if there is no telling.
    pub fn has_store(&self) -> Result<bool> {
        match self {
            Self::Folder(dir) => Ok(Folder::has_store(dir)),
            Self::Postgres(database, name) => Ok(database.find(name)?.is_some()),
        }
    }

    /// Deletes the store, with this host's checkpoint and keys for it. A folder must not be open in any process.
    pub fn remove_store(&self, witness: &Witness) -> Result<()> {
        let witness = witness.at(self)?;
        match self {
            Self::Folder(dir) => Folder::remove(dir)?,
            Self::Postgres(database, name) => database.find(name)?.map_or(Ok(()), |tenant| tenant.remove())?,
        }
        witness.forget()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(dir) => dir.display().fmt(f),
            Self::Postgres(database, _) => database.fmt(f),
        }
    }
}

impl Backend {
    /// With a first connection, and the store's id.
    pub(crate) fn open(location: &Location, witness: &Witness) -> Result<(Self, Box<Db>, String)> {
        match location {
            Location::Folder(dir) => {
                let folder = Folder::open(dir)?;
                let (db, id) = folder.connect_or_create(witness)?;
                Ok((Self::Sqlite(folder), Box::new(db), id))
            }
            Location::Postgres(database, name) => {
                let tenant = database.find_or_create(name)?;
                let (mut db, id): (Box<Db>, _) = (Box::new(tenant.connect()), tenant.id().to_owned());
                db.begin_reading()?;
                witness.meet(&id, &*db)?;
                db.roll_back()?;
                Ok((Self::Postgres(tenant), db, id))
            }
        }
    }

    pub(crate) fn connect(&self) -> Result<Box<Db>> {
        Ok(match self {
            Self::Sqlite(folder) => Box::new(folder.connect()?),
            Self::Postgres(tenant) => Box::new(tenant.connect()),
        })
    }

    pub(crate) fn folder(&self) -> Option<&Folder> {
        match self {
            Self::Sqlite(folder) => Some(folder),
            Self::Postgres(_) => None,
        }
    }

    pub(crate) fn turnstile(&self) -> Result<Option<LockFile>> {
        self.folder().map(Folder::turnstile).transpose()
    }
}
