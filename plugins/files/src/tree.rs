//! Walks a folder in order of name, each folder before what it holds. Links are not followed.

use std::path::Path;
use std::{fs, io};

use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use witmoot_sdk::{Error, Result};

use crate::api::Kind;
use crate::path::{self, failed};
use crate::text;

#[derive(Default)]
pub struct Choice<'a> {
    pub is_shallow: bool,
    pub obeys_gitignore: bool,
    pub glob: Option<&'a str>,
    /// The path to start at, where an earlier walk stopped.
    pub from: Option<&'a str>,
}

pub struct Tree<'a> {
    root: &'a str,
    choice: Choice<'a>,
    glob: Option<GlobMatcher>,
    /// The next one is last.
    pending: Vec<(String, Kind)>,
    /// Of the folders above the current entry, outermost first.
    gitignores: Vec<Gitignore>,
    pub unreadable: u32,
}

impl<'a> Tree<'a> {
    pub fn everything(root: &'a str) -> Result<Self> {
        Self::new(root, Choice::default())
    }

    pub fn new(root: &'a str, choice: Choice<'a>) -> Result<Self> {
        if choice.from.is_some_and(|from| !Path::new(from).starts_with(root)) {
            return Err(bad_cursor());
        }
        let glob = choice.glob.map(|glob| compile(root, glob)).transpose()?;
        let mut tree = Self { root, choice, glob, pending: Vec::new(), gitignores: Vec::new(), unreadable: 0 };
        // Under /host, the folders above may belong to other repositories.
        if !root.starts_with("/host") {
            root.match_indices('/').skip(1).for_each(|(end, _)| tree.read_gitignore(&root[..end]));
        }
        tree.enter(root).map_err(failed("list", root))?;
        Ok(tree)
    }

    fn enter(&mut self, folder: &str) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_dir() => Kind::Directory,
                kind if kind.is_file() => Kind::File,
                kind if kind.is_symlink() => Kind::Link,
                _ => Kind::Other,
            };
            entries.push((format!("{folder}/{}", entry.file_name().display()), kind));
        }
        self.gitignores.retain(|gitignore| Path::new(folder).starts_with(gitignore.path()));
        if entries.iter().any(|(entry, _)| entry.ends_with("/.gitignore")) {
            self.read_gitignore(folder);
        }
        entries.retain(|(entry, kind)| !self.is_ignored(entry, *kind));
        entries.sort_by(|(one, _), (other, _)| other.cmp(one));
        self.pending.append(&mut entries);
        Ok(())
    }

    fn read_gitignore(&mut self, folder: &str) {
        if !self.choice.obeys_gitignore {
            return;
        }
        let Ok(rules) = text::start_of(&format!("{folder}/.gitignore"), text::MAX_BYTES) else { return };
        let mut builder = GitignoreBuilder::new(folder);
        for rule in String::from_utf8_lossy(&rules).trim_start_matches(text::BOM).lines() {
            // Git passes over a rule that it cannot read, too.
            builder.add_line(None, rule).ok();
        }
        self.gitignores.extend(builder.build());
    }

    fn is_ignored(&self, entry: &str, kind: Kind) -> bool {
        let mut verdicts = self.gitignores.iter().rev().map(|rules| rules.matched(entry, kind == Kind::Directory));
        self.choice.obeys_gitignore && path::split(entry).1 == ".git"
            || verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Iterator for Tree<'_> {
    type Item = (String, Kind);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (entry, kind) = self.pending.pop()?;
            let from = self.choice.from.map(Path::new).filter(|from| Path::new(&entry) < *from);
            let holds_the_rest = from.is_none_or(|from| from.starts_with(&entry));
            if kind == Kind::Directory && !self.choice.is_shallow && holds_the_rest && self.enter(&entry).is_err() {
                self.unreadable += 1;
            }
            if from.is_none() && self.glob.as_ref().is_none_or(|glob| glob.is_match(&entry[self.root.len() + 1..])) {
                return Some((entry, kind));
            }
        }
    }
}

/// To be matched against paths from the root.
fn compile(root: &str, glob: &str) -> Result<GlobMatcher> {
    let from_root = glob.strip_prefix(root).and_then(|rest| rest.strip_prefix('/')).unwrap_or(glob);
    if from_root.starts_with('/') {
        return Err(Error::invalid_argument("`glob` is matched from `path`, so give the folder there."));
    }
    let whole = if glob.contains('/') { from_root.trim_start_matches("./").into() } else { format!("**/{glob}") };
    let built = GlobBuilder::new(&whole).literal_separator(true).build();
    Ok(built.map_err(|error| Error::invalid_argument(format!("`glob` is wrong: {}.", error.kind())))?.compile_matcher())
}

pub fn bad_cursor() -> Error {
    Error::invalid_argument("`cursor` is not a `nextCursor` of this request. Leave it out to start again.")
}
