use std::fs;

use witmoot_sdk::{Error, Result};

use crate::api::{DeleteRequest, Deleted, Kind};
use crate::path::{self, failed};
use crate::tree::Tree;

pub fn delete(request: DeleteRequest) -> Result<Deleted> {
    let path = path::whole(&request.path)?;
    let is_folder = fs::symlink_metadata(&path).map_err(failed("delete", &path))?.is_dir();
    // The host refuses this for a folder that holds anything protected, before any of it is gone.
    match if is_folder { fs::remove_dir(&path) } else { fs::remove_file(&path) } {
        Ok(()) => return Ok(Deleted { path, count: 1 }),
        Err(error) if error.raw_os_error() != path::NOT_EMPTY => return Err(failed("delete", &path)(error)),
        Err(_) if request.recursive != Some(true) => {
            return Err(Error::conflict(format!("{path} is not empty. To delete all that it holds, set `recursive`.")));
        }
        Err(_) => {}
    }
    let inside: Vec<_> = Tree::everything(&path)?.collect();
    for (gone, (each, kind)) in inside.iter().rev().chain([&(path.clone(), Kind::Directory)]).enumerate() {
        let removed = if *kind == Kind::Directory { fs::remove_dir(each) } else { fs::remove_file(each) };
        removed.map_err(failed("delete", each)).map_err(|error| Error {
            message: format!("{} {gone} entries of {path} were deleted before it.", error.message),
            ..error
        })?;
    }
    Ok(Deleted { path, count: inside.len() as u32 + 1 })
}
