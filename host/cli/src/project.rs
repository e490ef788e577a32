//! Finds the project that a folder belongs to. Nothing is kept in the project's own tree.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};
use witmoot_runtime::{Home, Project};

const DEFAULT_PROJECT: &str = "_default";
const MAX_STEM_CHARS: usize = 20;

/// The enclosing git repository, else the nearest folder above that has a store, else the default.
pub(crate) fn discover(home: &Home) -> Result<Project> {
    let here = working_dir()?;
    if let Some(repository) = repository(&here) {
        return rooted_at(home, &repository);
    }
    for project in here.ancestors().flat_map(|folder| rooted_at(home, folder)) {
        if home.has_store(&project)? {
            return Ok(project);
        }
    }
    home.project(DEFAULT_PROJECT).map_err(Error::msg)
}

/// The project that `witmoot init` makes here.
pub(crate) fn for_working_dir(home: &Home) -> Result<Project> {
    let here = working_dir()?;
    rooted_at(home, &repository(&here).unwrap_or(here))
}

/// The repository that a `.octoboard` folder is in. Blackboard finds that folder unasked, so whoever names it
/// means the same board as those who name none.
pub(crate) fn repository_of_octoboard(dir: &Path) -> Option<PathBuf> {
    let dir = std::path::absolute(dir).ok().filter(|dir| dir.ends_with(".octoboard"))?;
    repository(&dir.parent()?.canonicalize().ok()?)
}

/// The folder's name, and enough of its path's digest to tell it from namesakes.
pub(crate) fn name_for(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let stem: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(MAX_STEM_CHARS).collect();
    let digest = witmoot_catalog::digest(folder.as_os_str().as_encoded_bytes());
    format!("{}-{}", stem.trim_matches('-'), &digest[..8]).trim_start_matches('-').to_owned()
}

pub(crate) fn rooted_at(home: &Home, root: &Path) -> Result<Project> {
    Ok(Project { root: Some(root.to_owned()), ..home.project(&name_for(root)).map_err(Error::msg)? })
}

fn working_dir() -> Result<PathBuf> {
    let here = std::env::current_dir().and_then(fs::canonicalize);
    here.context("the current folder cannot be read; change to another, or pass --project")
}

/// The git work tree that encloses the current folder.
pub(crate) fn current_work_tree() -> Option<PathBuf> {
    work_tree(&working_dir().ok()?).map(Path::to_owned)
}

fn work_tree(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|tree| tree.join(".git").is_file() || tree.join(".git/HEAD").is_file())
}

/// The main work tree of the enclosing repository, which its other work trees share.
fn repository(folder: &Path) -> Option<PathBuf> {
    let tree = work_tree(folder)?;
    let shared = || {
        let link = fs::read_to_string(tree.join(".git")).ok()?;
        let own = tree.join(link.strip_prefix("gitdir:")?.trim());
        let common = own.join(fs::read_to_string(own.join("commondir")).ok()?.trim()).canonicalize().ok()?;
        // A bare repository has no main work tree, and stands for itself.
        if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
    };
    Some(shared().unwrap_or_else(|| tree.to_owned()))
}
