//! Finds a board of Blackboard's, and remembers which ones a project has imported.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use witmoot_runtime::Project;

use super::database::{self, FILE};
use crate::commands::import::offer::{self, quote, was_imported};
use crate::site::{Site, variable};

const FOLDER: &str = ".octoboard";

/// What to tell someone whose Blackboard holds what the project lacks. `named_dir` is the value of `--board`. It opens
/// no database, so any command can afford it.
pub(crate) fn unimported(project: &Project, named_dir: Option<&Path>) -> Option<String> {
    let dir = named_dir.map(Path::to_owned).or_else(nearest).filter(|dir| dir.join(FILE).is_file())?;
    let dir = dir.canonicalize().ok()?;
    if was_imported(project, &version(&dir, &database::stamp(&dir))) {
        return None;
    }
    let state = if was_imported(project, &dir) { "has changed since it was imported" } else { "has not been imported" };
    let flag = match named_dir {
        Some(_) => format!(" --board {}", quote(&dir)),
        None if project.root.is_none() && variable("WITMOOT_DIR").is_none() => format!(" --project={}", project.name),
        None => String::new(),
    };
    Some(format!(
        "The Blackboard in {} {state}, so this board lacks its records. Run: witmoot import blackboard {}{flag}",
        dir.display(),
        quote(&dir),
    ))
}

/// The board's folder, from that, its database or the folder above it.
pub(super) fn find(given: Option<PathBuf>) -> Result<PathBuf> {
    let given = given.or_else(nearest).context("there is no .octoboard here or above; give the board's folder")?;
    let above = given.ends_with(FILE).then(|| given.with_file_name("."));
    let dir = [given.clone(), given.join(FOLDER)].into_iter().chain(above).find(|dir| dir.join(FILE).is_file());
    let dir = dir.with_context(|| format!("{} has no {FILE}; give Blackboard's folder, {FOLDER}", given.display()))?;
    Ok(dir.canonicalize()?)
}

pub(super) fn note_imported(site: &Site, project: &Project, dir: &Path, stamp: &str) -> Result<()> {
    offer::note_imported(site, project, dir)?;
    offer::note_imported(site, project, &version(dir, stamp))
}

fn nearest() -> Option<PathBuf> {
    std::env::current_dir().ok()?.ancestors().map(|above| above.join(FOLDER)).find(|dir| dir.join(FILE).is_file())
}

/// How the note of imports names one state of a board.
fn version(dir: &Path, stamp: &str) -> PathBuf {
    dir.join(format!("{FILE} as of {stamp}"))
}
