use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The request was wrong, and changed nothing.
    #[error("{0}")]
    Invalid(String),
    #[error("the store is busy: another writer held it for all the time there was; try again")]
    Busy,
    /// The transaction was undone so that earlier work could commit. Restart it.
    #[error("the transaction was undone to let earlier work commit")]
    Interrupted,
    /// The collection's indexes were built for another definition. Redefine it, and ask again.
    #[error("two versions of a plugin disagree about its indexes; try again")]
    Redefined,
    #[error("the store has format {0}, which is newer than this version of Witmoot; upgrade Witmoot")]
    NewerFormat(i64),
    /// The disk or the database failed, or the store cannot be used as it is.
    #[error("{0}")]
    Fault(String),
    /// The database fell silent while it was committing, so the work may or may not have been saved.
    #[error("{0}")]
    InDoubt(String),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly, SystemIoFailure};
        let detail = error.sqlite_error().map(|error| error.extended_code.get());
        let advice = match error.sqlite_error_code() {
            _ if detail == Some(rusqlite::ffi::SQLITE_IOERR_SHMSIZE) => {
                "; there is no space left for its log's index, so free some disk space"
            }
            Some(DatabaseBusy) => return Self::Busy,
            Some(DiskFull) => "; free some disk space",
            Some(SystemIoFailure) => "; check the disk that the store is on, and its free space",
            Some(ReadOnly) => "; check the permissions of its folder",
            Some(DatabaseCorrupt | NotADatabase) => "; `witmoot restore` brings back a backup",
            _ => "",
        };
        Self::Fault(format!("the store failed: {error}{advice}"))
    }
}

/// For `map_err`: names the file that an I/O error is about.
pub(crate) fn at(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::Fault(format!("cannot use {}: {error}", path.display()))
}

pub(crate) fn damaged_row(cause: impl std::fmt::Display) -> Error {
    Error::Fault(format!("a row of the store is damaged: {cause}"))
}
