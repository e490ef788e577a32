//! Turns the paths that people type into those that the board records.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use crate::project;

/// A path from the current folder, as one from the top of the work tree, or as an absolute one if it leads outside.
/// Where there is no work tree it stays as it was typed. The file need not exist.
pub(crate) fn in_repository(typed: &str) -> Result<String> {
    let Some(top) = project::current_work_tree().filter(|_| !typed.is_empty()) else { return Ok(typed.to_owned()) };
    let mut path = std::env::current_dir().and_then(|here| here.canonicalize()).context("cannot read this folder")?;
    for step in Path::new(typed).components() {
        match step {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            step => path.push(step),
        }
    }
    let path = below(&top, &path).unwrap_or(path);
    Ok(if path.as_os_str().is_empty() { ".".to_owned() } else { path.to_string_lossy().into_owned() })
}

/// Links on the way to `top` are followed. Those inside it are not, since git tracks a link as itself.
fn below(top: &Path, path: &Path) -> Option<PathBuf> {
    let leads_to_top = |folder: &&Path| folder.canonicalize().is_ok_and(|real| real == top);
    let start = if path.starts_with(top) { top } else { path.ancestors().find(leads_to_top)? };
    path.strip_prefix(start).ok().map(Path::to_owned)
}

/// The same for a glob. The current folder's name is not part of the pattern, whatever characters it has.
pub(super) fn glob_in_repository(typed: &str) -> Result<String> {
    if typed.is_empty() || Path::new(typed).is_absolute() {
        return in_repository(typed);
    }
    let steps: Vec<&str> = typed.split('/').collect();
    let (way, pattern) = steps.split_at(steps.iter().take_while(|step| matches!(**step, "." | "..")).count());
    let folder = in_repository(&[&["."], way].concat().join("/"))?;
    let literal = |c: char| if "*?[]{}\\".contains(c) { format!("\\{c}") } else { c.to_string() };
    let folder: String = folder.chars().map(literal).collect();
    let steps = folder.split('/').chain(pattern.iter().copied()).filter(|step| *step != ".");
    let glob = steps.collect::<Vec<_>>().join("/");
    Ok(if glob.is_empty() { "**".to_owned() } else { glob })
}

pub(super) fn all_in_repository(typed: &[String]) -> Result<Vec<String>> {
    typed.iter().map(|path| in_repository(path)).collect()
}
