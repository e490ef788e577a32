//! A folder that is only ever read, and that may hold anything: pipes, devices, links in a loop.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub(super) struct Source {
    /// Real paths: the folder itself, then each one outside it that a link has led to.
    trees: Vec<PathBuf>,
}

pub(super) struct Entry {
    pub(super) path: PathBuf,
    pub(super) name: String,
    pub(super) kind: Kind,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    File,
    Folder,
    /// With the reason.
    Unusable(String),
}

impl Source {
    pub(super) fn open(dir: &Path) -> Result<Self> {
        let advice = "give Thoughtbox's data folder, which is ~/.thoughtbox unless THOUGHTBOX_DATA_DIR named another";
        let root = dir.canonicalize().with_context(|| format!("cannot open {}; {advice}", dir.display()))?;
        ensure!(root.is_dir(), "{} is not a folder; {advice}", dir.display());
        fs::read_dir(&root).with_context(|| format!("cannot read {}", dir.display()))?;
        Ok(Self { trees: vec![root] })
    }

    pub(super) fn root(&self) -> &Path {
        &self.trees[0]
    }

    /// Whether a path, which need not exist yet, is inside it.
    pub(super) fn holds(&self, path: &Path) -> bool {
        path.ancestors().find_map(|part| part.canonicalize().ok()).is_some_and(|real| real.starts_with(self.root()))
    }

    /// A path as the report shows it.
    pub(super) fn origin(&self, path: &Path) -> String {
        let parts: Vec<_> =
            path.strip_prefix(self.root()).unwrap_or(path).iter().map(|it| it.to_string_lossy()).collect();
        parts.join("/")
    }

    /// By name.
    pub(super) fn list(&mut self, dir: &Path) -> std::io::Result<Vec<Entry>> {
        let mut found = fs::read_dir(dir)?.collect::<Result<Vec<_>, _>>()?;
        found.sort_by_cached_key(DirEntry::file_name);
        let describe = |entry: DirEntry| {
            let kind = self.kind(&entry).unwrap_or_else(|error| Kind::Unusable(unreadable(&error)));
            Entry { path: entry.path(), name: entry.file_name().to_string_lossy().into_owned(), kind }
        };
        Ok(found.into_iter().map(describe).collect())
    }

    fn kind(&mut self, entry: &DirEntry) -> std::io::Result<Kind> {
        let mut file_type = entry.file_type()?;
        if file_type.is_symlink() {
            let target = entry.path().canonicalize()?;
            file_type = target.metadata()?.file_type();
            if file_type.is_dir() {
                if self.trees.iter().any(|tree| target.starts_with(tree) || tree.starts_with(&target)) {
                    return Ok(Kind::Unusable("It is a link back into the folder that is being imported.".into()));
                }
                self.trees.push(target);
            }
        }
        Ok(match file_type {
            _ if file_type.is_dir() => Kind::Folder,
            _ if file_type.is_file() => Kind::File,
            _ => Kind::Unusable(NOT_A_FILE.into()),
        })
    }
}

pub(super) const NOT_A_FILE: &str = "It is not a regular file.";

pub(super) fn unreadable(error: &std::io::Error) -> String {
    format!("It cannot be read: {error}.")
}
