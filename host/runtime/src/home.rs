//! Where Witmoot keeps things.

mod packages;
mod stores;

use std::path::{Path, PathBuf};

use witmoot_store::Witness;

pub use self::stores::Storage;
use crate::{Caller, Keyring};

const MAX_PROJECT_NAME_BYTES: usize = 100;
const SHARED_PREFIX: &str = "_shared-";

/// The folder that holds configuration, keys, plugins and, unless they are elsewhere, the projects' stores.
#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
    storage: Storage,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub name: String,
    /// The folder of its store, unless that is in a database.
    pub dir: PathBuf,
    /// The folder that it is the project of, if it was found by one.
    pub root: Option<PathBuf>,
}

impl Home {
    pub fn new(root: PathBuf) -> Self {
        Self { root, storage: Storage::Folders }
    }

    pub fn with_storage(self, storage: Storage) -> Self {
        Self { storage, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    pub fn config_file(&self) -> PathBuf {
        self.root.join("config.toml")
    }

    fn projects_dir(&self) -> PathBuf {
        self.data_dir().join("projects")
    }

    /// Where `restore` keeps the stores that it replaces.
    pub fn attic(&self, project: &Project) -> PathBuf {
        self.data_dir().join("replaced").join(&project.name)
    }

    pub fn witness(&self) -> Witness {
        witness_in(&self.root)
    }

    pub fn secrets(&self) -> crate::Secrets {
        crate::Secrets(self.root.join("secrets"))
    }

    /// The store of what spans projects, such as the installed plugins.
    pub fn system(&self) -> Project {
        Project { name: "_system".into(), dir: self.root.join("system"), root: None }
    }

    /// The keys that this user signs plugins with.
    pub fn keyring(&self) -> Keyring {
        Keyring(self.root.join("keys").join("signing"))
    }

    pub fn project(&self, name: &str) -> Result<Project, String> {
        let fits = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        if name.is_empty() || name.len() > MAX_PROJECT_NAME_BYTES || name.starts_with('.') || !name.chars().all(fits) {
            return Err(format!(
                "{:?} cannot name a project; use up to {MAX_PROJECT_NAME_BYTES} letters, digits, `-`, `_` and `.`",
                crate::failure::excerpt(name, MAX_PROJECT_NAME_BYTES)
            ));
        }
        if name == self.system().name {
            return Err(format!("the project name {name:?} is reserved; choose another"));
        }
        Ok(Project { name: name.to_owned(), dir: self.projects_dir().join(name), root: None })
    }

    /// A project that a client names. Another identity's shared store is not one.
    pub(crate) fn project_for_client(&self, name: &str) -> Result<Project, String> {
        let project = self.project(name)?;
        if name.to_lowercase().starts_with(SHARED_PREFIX) {
            return Err(format!("project names that start with `{SHARED_PREFIX}` are reserved; choose another"));
        }
        Ok(project)
    }

    /// The store that an identity has in every project. As a project, it can be verified and backed up like any.
    pub(crate) fn shared_project(&self, caller: &Caller) -> Project {
        let name = format!("{SHARED_PREFIX}{}", caller.identity_key());
        Project { dir: self.projects_dir().join(&name), name, root: None }
    }

    /// The store that counts the tokens of all projects. Like an identity's, it is one that no client can name.
    pub(crate) fn usage(&self) -> Project {
        let name = format!("{SHARED_PREFIX}usage");
        Project { dir: self.projects_dir().join(&name), name, root: None }
    }
}

fn witness_in(folder: &Path) -> Witness {
    Witness::new(folder.join("keys").join("host.key"), folder.join("checkpoints"))
}
