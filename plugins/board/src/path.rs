//! Spells a file one way, so that two agents who name it differently still meet.

use crate::{input, limits};
use std::cell::OnceCell;
use witmoot_sdk::{Result, git};

/// Where the sandbox shows the repository.
pub(crate) const PROJECT: &str = "/project";

/// Asks git for the repository's root once, and only if a path is absolute. So a write should use it before the store.
#[derive(Default)]
pub(crate) struct Paths(OnceCell<Option<String>>);

impl Paths {
    /// Relative to the repository's root if it is inside, else absolute; without `.`, `..` or doubled slashes.
    pub(crate) fn normalize(&self, field: &str, path: &str) -> Result<String> {
        // A file's name may start or end with a space, so this trims nothing.
        let path = tidy(&input::required(field, path, limits::PATH_BYTES)?);
        if !path.starts_with('/') {
            return Ok(path);
        }
        let root = self.0.get_or_init(|| git::current().ok().flatten().map(|repository| repository.root));
        let inside = root.as_deref().and_then(|root| below(root, &path)).or_else(|| below(PROJECT, &path));
        Ok(inside.unwrap_or(&path).to_owned())
    }
}

pub(crate) fn normalize(field: &str, path: &str) -> Result<String> {
    Paths::default().normalize(field, path)
}

fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(folder.trim_end_matches('/'))? {
        "" => Some("."),
        rest => rest.strip_prefix('/'),
    }
}

fn tidy(path: &str) -> String {
    let (is_absolute, mut parts) = (path.starts_with('/'), Vec::new());
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if is_absolute || parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    match parts.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}
