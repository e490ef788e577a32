//! Files, through plain WASI calls. `wit/files` describes the operations. The sandbox is the host's.

mod delete;
mod edit;
mod list;
mod path;
mod read;
mod replace;
mod search;
mod text;
mod tree;
mod write;

use bindings::exports::witmoot::files::files as api;
use witmoot_sdk::{Error, Result};

witmoot_sdk::plugin!(Files, wit = "../../wit/files");
struct Files;

impl api::Guest for Files {
    fn read(request: api::ReadRequest) -> Result<api::Page> {
        read::read(request)
    }

    fn write(request: api::WriteRequest) -> Result<api::Written> {
        write::write(request)
    }

    fn edit(request: api::EditRequest) -> Result<api::Edited> {
        edit::edit(request)
    }

    fn delete(request: api::DeleteRequest) -> Result<api::Deleted> {
        delete::delete(request)
    }

    fn list(request: api::ListRequest) -> Result<api::Listing> {
        list::list(request)
    }

    fn search(request: api::SearchRequest) -> Result<api::Matches> {
        search::search(request)
    }
}

/// The most entries or matches in a page.
const MAX_PAGE: usize = 10_000;

/// A count that the caller may choose.
fn chosen(field: &str, value: Option<u32>, default: usize, most: usize) -> Result<usize> {
    let value = value.map_or(default, |value| value as usize);
    if !(1..=most).contains(&value) {
        return Err(Error::invalid_argument(format!("`{field}` must be from 1 to {most}.")));
    }
    Ok(value)
}
