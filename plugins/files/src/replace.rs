//! Replaces a file by renaming a finished copy over it, so that a write which fails or is stopped
//! loses nothing. A file's copy always has the same name, which makes callers take turns.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const MAX_LINKS: usize = 40;
const POLL: Duration = Duration::from_millis(5);
/// A copy this old was left by a run that was stopped.
const ABANDONED_AFTER: Duration = Duration::from_secs(15);

/// `is_still_wanted` is asked once it is this caller's turn. Returns its answer.
pub fn replace(path: &str, bytes: &[u8], is_still_wanted: impl Fn() -> bool) -> io::Result<bool> {
    // Opening it changes nothing, and finds out whether it may be changed.
    let mut original = File::options().write(true).open(path)?;
    let path = behind_links(path.into());
    let mut name = DefaultHasher::new();
    path.file_name().hash(&mut name);
    let copy = path.with_file_name(format!(".witmoot-{:08x}.tmp", name.finish() as u32));
    let mut file = match take_turn(&copy) {
        // The file is granted, and its folder is not.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            return original.write_all(bytes).and_then(|()| original.set_len(bytes.len() as u64)).map(|()| true);
        }
        file => file?,
    };
    if !is_still_wanted() {
        return fs::remove_file(&copy).map(|()| false);
    }
    let written = fill(&mut file, bytes).and_then(|()| file.sync_data());
    drop(file);
    written.and_then(|()| fs::rename(&copy, &path)).inspect_err(|_| drop(fs::remove_file(&copy))).map(|()| true)
}

/// Takes the room first: a write that is over the quota reaches a guest as a mere I/O error.
pub fn fill(empty: &mut File, bytes: &[u8]) -> io::Result<()> {
    empty.set_len(bytes.len() as u64).and_then(|()| empty.write_all(bytes))
}

fn behind_links(mut path: PathBuf) -> PathBuf {
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    path
}

fn take_turn(copy: &Path) -> io::Result<File> {
    loop {
        match File::create_new(copy) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created,
        }
        let Ok(made) = fs::symlink_metadata(copy).and_then(|metadata| metadata.modified()) else { continue };
        if made.elapsed().unwrap_or_else(|ahead| ahead.duration()) < ABANDONED_AFTER {
            std::thread::sleep(POLL);
        } else if let Err(error) = fs::remove_file(copy)
            && error.kind() != ErrorKind::NotFound
        {
            return Err(error);
        }
    }
}
