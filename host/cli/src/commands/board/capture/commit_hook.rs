//! What runs after a commit.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::git;
use crate::commands::board::Board;
use crate::platform;
use crate::site::Site;

/// The work usually takes a small part of this, so a `check` that follows the commit sees its attribution.
const PATIENCE: Duration = Duration::from_secs(1);
const LOG: &str = "witmoot-post-commit.log";
/// In the reflog, these steps replay a change that was made before.
const REPLAYS: [&str; 7] = ["(pick)", "(reword)", "(edit)", "(fixup)", "(squash)", "cherry-pick", "revert"];

/// Does the work in another process, which carries on alone if the store is busy.
pub(super) fn start(site: &Site, here: &Path) -> Result<()> {
    if site.check_storage().is_ok() && !site.home.has_store(&site.project()?)? {
        return Ok(());
    }
    let rev = git::ask(here, &["rev-parse", "HEAD"])?;
    let step = git::ask(here, &["log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs"]);
    let step = step.unwrap_or_default();
    let action = step.split(':').next().unwrap_or_default();
    if REPLAYS.iter().any(|replay| action.ends_with(replay)) {
        return Ok(());
    }
    let log = git::path(here, &["--git-dir"])?.join(LOG);
    let errors = File::create(&log)?;
    // The worker inherits the lock, so a script can wait for it. Some file systems have no locks.
    errors.try_lock_shared().ok();
    let mut worker = Command::new(env::current_exe()?);
    platform::detach(worker.args(env::args_os().skip(1)).args(["--rev", &rev]));
    worker.stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors);
    let (mut worker, (done, ended)) = (worker.spawn().context("cannot start the attribution")?, mpsc::channel());
    thread::spawn(move || done.send(worker.wait()));
    if let Ok(Ok(status)) = ended.recv_timeout(PATIENCE)
        && !status.success()
    {
        let why = fs::read_to_string(&log)?;
        bail!("the commit was made, but Witmoot could not attribute it; use `witmoot board link`\n{}", why.trim());
    }
    Ok(())
}

pub(super) fn link(board: &Board, here: &Path, rev: &str) -> Result<()> {
    let status = git::ask(here, &["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"])?;
    let unfinished: Vec<_> = status.split('\0').filter_map(|entry| entry.get(3..)).collect();
    board.call("ingest.commit", json!({ "rev": rev, "unfinished": unfinished })).map(drop)
}
