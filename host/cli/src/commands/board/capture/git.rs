//! Asks git where things are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::platform;

pub(super) fn ask(folder: &Path, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(folder, args)?).into_owned())
}

/// The absolute path that `rev-parse` gives for these options.
pub(super) fn path(folder: &Path, options: &[&str]) -> Result<PathBuf> {
    let printed = output(folder, &[&["rev-parse", "--path-format=absolute"], options].concat())?;
    Ok(platform::printed_path(printed))
}

/// The `.git` folder that all of a repository's work trees share.
pub(super) fn common_dir(folder: &Path) -> Result<PathBuf> {
    path(folder, &["--git-common-dir"])
}

/// Those that still exist.
pub(super) fn work_trees(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = ask(folder, &["worktree", "list", "--porcelain"])?;
    let trees = listed.lines().filter_map(|line| line.strip_prefix("worktree ")).map(PathBuf::from);
    let mut trees: Vec<_> = trees.filter(|tree| tree.join(".git").exists()).collect();
    // A submodule is listed by the folder that holds its objects.
    trees.extend(Some(path(folder, &["--show-toplevel"])?).filter(|this| !trees.contains(this)));
    Ok(trees)
}

fn output(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let ran =
        Command::new("git").arg("--no-optional-locks").args(args).current_dir(folder).stdin(Stdio::null()).output();
    let mut ran = ran.context("cannot run git; install it, or put it on the PATH")?;
    ensure!(ran.status.success(), "git {} failed: {}", args.join(" "), String::from_utf8_lossy(&ran.stderr).trim());
    ran.stdout.pop_if(|last| *last == b'\n');
    Ok(ran.stdout)
}
