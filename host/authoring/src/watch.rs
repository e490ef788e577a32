//! Notices when a project's sources change.
//!
//! It polls, since change events do not cross the mounts of containers and network shares, and a
//! plugin has few files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use crate::Project;
use crate::project::TESTS_FOLDER;

/// Also how long files must stay as they are, so that saving several makes one build.
const INTERVAL: Duration = Duration::from_millis(150);
/// What builds, editors and redirected output write beside the sources.
const IGNORED_ENDINGS: [&str; 6] = [".wasm", ".lock", ".log", ".out", ".tmp", "~"];

pub struct Watch {
    dir: PathBuf,
    seen: Files,
}

/// Each file's time of change and length.
type Files = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

impl Watch {
    /// Start it before building, so that a save during the build is not missed.
    pub fn new(project: &Project) -> Self {
        Self { dir: project.dir().to_owned(), seen: sources(project.dir()) }
    }

    /// Returns once the sources differ from when it last returned, and have settled.
    pub fn wait(&mut self) {
        let mut previous = self.seen.clone();
        loop {
            thread::sleep(INTERVAL);
            let current = sources(&self.dir);
            if current == previous && current != self.seen {
                self.seen = current;
                return;
            }
            previous = current;
        }
    }
}

fn sources(dir: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![dir.to_owned()]);
    while let Some(folder) = folders.pop() {
        // Editors replace files as they save, so one that has just gone is no error.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if name.starts_with(['.', '#']) || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let is_output = path == dir.join("target") || path.join("CACHEDIR.TAG").exists();
                if !is_output && name != "node_modules" && path != dir.join(TESTS_FOLDER) {
                    folders.push(path);
                }
            } else if let Some(file) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
                files.insert(path, (file.modified().ok(), file.len()));
            }
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_sources_and_not_what_is_made_of_them() {
        let dir = tempfile::tempdir().unwrap();
        let watched = ["plugin.toml", "src/lib.rs", "src/target/mod.rs", "wit/plugin.wit"];
        let others = ["a.wasm", "dev.log", "target/a.d", "out/CACHEDIR.TAG", "node_modules/a/a.js", "src/.lib.rs.swp"];
        for path in watched.iter().chain(&others).map(|name| dir.path().join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        assert_eq!(sources(dir.path()).into_keys().collect::<Vec<_>>(), watched.map(|name| dir.path().join(name)));
    }
}
