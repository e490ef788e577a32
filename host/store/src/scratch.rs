//! A folder for throwaway stores, which goes when this process does.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::Result;
use crate::error::at;

/// Linux's file system in memory.
const SHARED_MEMORY: &str = "/dev/shm";

#[derive(Debug)]
pub struct Scratch {
    dir: TempDir,
    janitor: Option<Child>,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Self::under(Path::new(SHARED_MEMORY)).or_else(|_| Self::under(&std::env::temp_dir()))
    }

    pub(crate) fn under(folder: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("witmoot-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let dir = builder.tempdir_in(folder).map_err(at(folder))?;
        Ok(Self { janitor: start_janitor(dir.path()), dir })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.janitor.as_mut().map(Child::wait);
    }
}

/// A killed process deletes nothing. So a shell waits for the end of a pipe from this one, and then deletes the folder.
fn start_janitor(dir: &Path) -> Option<Child> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "trap '' HUP INT TERM; read _; rm -rf -- \"$0\""])
        .arg(dir)
        .env_clear()
        .env("PATH", "/usr/bin:/bin");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, 0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}
