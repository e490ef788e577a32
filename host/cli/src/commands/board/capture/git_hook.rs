//! Gets git to run us after a commit, whatever hook it has.
//!
//! The hook gains one line, the same everywhere, since its folder may be committed or serve many repositories. That
//! line runs a script in this repository's `.git`, which holds what is particular to this machine.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::git;
use crate::commands::board::setup::replace_file;
use crate::platform::{self, symlink};

const HOOK: &str = "post-commit";
const SCRIPT: &str = "witmoot-post-commit";
const LINE: &str = "witmoot_hook=\"$(git rev-parse --git-common-dir)/witmoot-post-commit\"; \
                    [ ! -x \"$witmoot_hook\" ] || \"$witmoot_hook\" || true\n";
/// Where a hook goes that cannot take the line.
const DISPLACED: &str = "post-commit-before-witmoot";
/// Beside the hooks' folder. A link there lets a displaced hook run under its old name, which some go by.
const NAMESAKE: &str = "../hooks-before-witmoot/post-commit";
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
const EXECUTABLE: u32 = 0o755;

/// Returns the hooks that run `command`.
pub(super) fn install(here: &Path, trees: &[PathBuf], command: &str) -> Result<Vec<PathBuf>> {
    let hooks = hooks(trees)?;
    for hook in &hooks {
        add_line(hook).with_context(|| format!("cannot add to the hook {}", hook.display()))?;
    }
    replace_file(&git::common_dir(here)?.join(SCRIPT), format!("#!/bin/sh\n{command}\n").as_bytes(), EXECUTABLE)?;
    Ok(hooks)
}

/// Tells whether there was anything to remove.
pub(super) fn uninstall(here: &Path, trees: &[PathBuf]) -> Result<bool> {
    let common = git::common_dir(here)?;
    // Other repositories may need the line in a folder that is not this one's. Without the script it does nothing.
    for hook in hooks(trees)?.iter().filter(|hook| trees.iter().chain([&common]).any(|own| hook.starts_with(own))) {
        remove_line(hook).with_context(|| format!("cannot restore the hook {}", hook.display()))?;
    }
    let script = common.join(SCRIPT);
    let found = script.exists();
    if found {
        fs::remove_file(&script).with_context(|| format!("cannot remove {}", script.display()))?;
    }
    Ok(found)
}

/// A relative `core.hooksPath` gives each work tree its own.
fn hooks(trees: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let hooks = trees.iter().map(|tree| Ok(git::path(tree, &["--git-path", "hooks"])?.join(HOOK)));
    let mut hooks = hooks.collect::<Result<Vec<_>>>()?;
    hooks.sort();
    hooks.dedup();
    Ok(hooks)
}

fn add_line(hook: &Path) -> Result<()> {
    let Ok(found) = hook.symlink_metadata() else { return replace_file(hook, alone().as_bytes(), EXECUTABLE) };
    let (text, mode) = (fs::read_to_string(hook).unwrap_or_default(), platform::mode(&found));
    if text.contains(LINE) && mode & 0o100 != 0 {
        return Ok(());
    } else if text == alone() || text == in_front() {
        return replace_file(hook, text.as_bytes(), EXECUTABLE);
    }
    // At the top, because a script may end in `exec` or `exit`.
    if let Some((first, rest)) = text.split_once('\n').filter(|(first, _)| is_shell(first))
        && found.is_file()
        && mode & 0o100 != 0
    {
        return replace_file(hook, format!("{first}\n{LINE}{rest}").as_bytes(), mode);
    }
    let (displaced, namesake) = (hook.with_file_name(DISPLACED), hook.with_file_name(NAMESAKE));
    ensure!(
        displaced.symlink_metadata().is_err(),
        "it has been replaced since the last install; delete {} if you no longer need that",
        displaced.display()
    );
    let folder = hook.parent().and_then(Path::file_name).unwrap_or_default();
    fs::create_dir_all(namesake.parent().unwrap_or(hook))?;
    if namesake.symlink_metadata().is_err() {
        symlink(Path::new("..").join(folder).join(DISPLACED), &namesake)?;
    }
    fs::rename(hook, displaced)?;
    replace_file(hook, in_front().as_bytes(), EXECUTABLE)
}

fn remove_line(hook: &Path) -> Result<()> {
    let text = fs::read_to_string(hook).unwrap_or_default();
    let (displaced, namesake) = (hook.with_file_name(DISPLACED), hook.with_file_name(NAMESAKE));
    if text == in_front() && displaced.symlink_metadata().is_ok() {
        fs::rename(displaced, hook)?;
        // They are harmless if they stay.
        fs::remove_file(&namesake).and_then(|()| fs::remove_dir(namesake.parent().unwrap_or(hook))).ok();
    } else if text == alone() || text == in_front() {
        fs::remove_file(hook)?;
    } else if text.contains(LINE) {
        replace_file(hook, text.replace(LINE, "").as_bytes(), platform::mode(&hook.metadata()?))?;
    }
    Ok(())
}

fn is_shell(first_line: &str) -> bool {
    let mut words = first_line.strip_prefix("#!").unwrap_or_default().split(' ');
    words.any(|word| SHELLS.contains(&word.rsplit('/').next().unwrap_or(word)))
}

fn alone() -> String {
    format!("#!/bin/sh\n# Added by `witmoot board hooks install`.\n{LINE}")
}

fn in_front() -> String {
    format!("{}earlier=\"$(dirname \"$0\")/{NAMESAKE}\"\n[ ! -x \"$earlier\" ] || exec \"$earlier\" \"$@\"\n", alone())
}
