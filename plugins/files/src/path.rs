//! Paths, and what to say when one cannot be used.

use std::io::{self, ErrorKind};

use witmoot_sdk::{Error, Result};

pub const ROOTS: [&str; 3] = ["/workspace", "/project", "/host"];
const MAX_BYTES: usize = 4_096;
/// WASI's errnos that the standard library has no kind for.
pub const NOT_EMPTY: Option<i32> = Some(55);
const OVER_QUOTA: Option<i32> = Some(19);

/// A caller's path from its root. `..` stays in, since only the host knows where it leads.
pub fn whole(path: &str) -> Result<String> {
    if path.is_empty() || path.len() > MAX_BYTES || path.contains('\0') {
        return Err(Error::invalid_argument(format!("A path must be 1 to {MAX_BYTES} bytes, with no NUL.")));
    }
    let start = if path.starts_with('/') { "" } else { ROOTS[0] };
    let names = path.split('/').filter(|name| !matches!(*name, "" | "."));
    let whole = names.fold(start.to_owned(), |whole, name| whole + "/" + name);
    if !ROOTS.iter().any(|root| whole.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))) {
        return Err(Error::denied(format!(
            "{path} is outside the sandbox. Start a path with /workspace, /project or /host, or make it relative to /workspace."
        )));
    }
    Ok(whole)
}

/// The folder and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// When the sandbox has refused, the host adds its reason to the message.
pub fn failed(verb: &str, path: &str) -> impl Fn(io::Error) -> Error {
    move |error| {
        let (code, why) = match error.kind() {
            ErrorKind::NotFound => ("not-found", "there is no such file or folder".into()),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => ("denied", "permission is denied".into()),
            ErrorKind::IsADirectory => ("invalid-argument", "it is a folder; `files.list` shows what it holds".into()),
            ErrorKind::NotADirectory => ("invalid-argument", "it has a file where a folder should be".into()),
            ErrorKind::InvalidFilename => ("invalid-argument", "its name is too long".into()),
            _ if error.raw_os_error() == OVER_QUOTA => ("limit", "there is no room".into()),
            ErrorKind::AlreadyExists => ("conflict", "something else has that name".into()),
            _ => ("failed", error.to_string()),
        };
        Error::new(code, format!("Cannot {verb} {path}: {why}."))
    }
}
