//! A plugin's source folder, and where things are in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Holds the project's copy of the SDK and the WIT, laid out as in Witmoot's repository.
pub(crate) const SDK_FOLDER: &str = "witmoot";
pub(crate) const TESTS_FOLDER: &str = "tests";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
}

pub struct Project {
    dir: PathBuf,
    /// Settled once, as a Rust build runs native code: a file added to a watched project must not start one.
    language: Language,
}

impl Project {
    pub fn open(dir: &Path) -> Result<Self> {
        let language = if dir.join("Cargo.toml").is_file() { Language::Rust } else { Language::JavaScript };
        let project = Self { dir: dir.to_owned(), language };
        ensure!(dir.is_dir(), "there is no folder {}; make a project with `witmoot plugin new`", dir.display());
        ensure!(
            project.manifest_file().is_file(),
            "there is no {}; name a plugin's folder, or make one with `witmoot plugin new`",
            project.manifest_file().display()
        );
        Ok(project)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub fn manifest_file(&self) -> PathBuf {
        self.dir.join("plugin.toml")
    }

    pub fn wit_folder(&self) -> Option<PathBuf> {
        Some(self.dir.join("wit")).filter(|folder| folder.is_dir())
    }

    /// In the order of their names. Fails if there is none, so that an empty suite cannot pass.
    pub fn test_scripts(&self) -> Result<Vec<PathBuf>> {
        let (folder, mut scripts) = (self.dir.join(TESTS_FOLDER), Vec::new());
        if folder.is_dir() {
            find_scripts(&folder, &mut scripts).with_context(|| format!("cannot read {}", folder.display()))?;
        }
        ensure!(
            !scripts.is_empty(),
            "there is no test script in {}; add a .js or .ts file that calls the plugin and throws if it is wrong",
            folder.display()
        );
        scripts.sort();
        Ok(scripts)
    }
}

fn find_scripts(folder: &Path, scripts: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || name == "node_modules" || name.ends_with(".d.ts") {
            continue;
        } else if entry.file_type()?.is_dir() {
            find_scripts(&entry.path(), scripts)?;
        } else if [".js", ".mjs", ".ts", ".mts"].iter().any(|extension| name.ends_with(extension)) {
            scripts.push(entry.path());
        }
    }
    Ok(())
}
