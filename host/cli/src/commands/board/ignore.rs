//! Keeps a store out of git, when `--board` may have put it in a work tree.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// The store's files by name, since the folder may hold the user's own too.
const STORE_FILES: &[&str] = &["/store.db*", "/open.lock", "/write.lock", "/imported.txt"];

/// Makes the folder if need be, and adds to its `.gitignore` whatever that lacks.
pub(crate) fn keep_out_of_git(dir: &Path) -> Result<()> {
    let file = dir.join(".gitignore");
    let write = || -> io::Result<()> {
        witmoot_store::create_private_dir(dir)?;
        let old = match fs::read(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(String::from_utf8_lossy(&read?).into_owned()),
        };
        let mut wanted = STORE_FILES.to_vec();
        wanted.extend(old.is_none().then_some("/.gitignore"));
        let old = old.unwrap_or_default();
        wanted.retain(|pattern| !old.lines().any(|line| line == *pattern));
        if wanted.is_empty() {
            return Ok(());
        }
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        let lines = format!("{gap}{}\n", wanted.join("\n"));
        OpenOptions::new().append(true).create(true).open(&file)?.write_all(lines.as_bytes())
    };
    write().with_context(|| format!("cannot write {}, which keeps the board out of git", file.display()))
}
