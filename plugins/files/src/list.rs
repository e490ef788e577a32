use std::fs;

use witmoot_sdk::Result;

use crate::api::{Entry, Kind, ListRequest, Listing};
use crate::path::{self, ROOTS};
use crate::tree::{Choice, Tree};
use crate::{MAX_PAGE, chosen};

const DEFAULT_ENTRIES: usize = 200;

pub fn list(request: ListRequest) -> Result<Listing> {
    let limit = chosen("limit", request.limit, DEFAULT_ENTRIES, MAX_PAGE)?;
    if request.path.as_deref() == Some("/") {
        let reachable = ROOTS.into_iter().filter(|root| fs::metadata(root).is_ok());
        let entries = reachable.map(|root| entry((root.into(), Kind::Directory))).collect();
        return Ok(Listing { entries, next_cursor: None, skipped: 0 });
    }
    let root = path::whole(request.path.as_deref().unwrap_or("."))?;
    let is_recursive = request.recursive.unwrap_or(request.glob.is_some());
    let choice = Choice {
        is_shallow: !is_recursive,
        obeys_gitignore: is_recursive && request.include_ignored != Some(true),
        glob: request.glob.as_deref(),
        from: request.cursor.as_deref(),
    };
    let mut tree = Tree::new(&root, choice)?;
    let entries = tree.by_ref().take(limit).map(entry).collect();
    Ok(Listing { entries, next_cursor: tree.next().map(|(path, _)| path), skipped: tree.unreadable })
}

fn entry((path, kind): (String, Kind)) -> Entry {
    let size = (kind == Kind::File).then(|| fs::metadata(&path).ok()).flatten().map(|metadata| metadata.len());
    Entry { path, kind, size }
}
