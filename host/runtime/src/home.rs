//! Where Witmoot keeps things.

use std::path::{Path, PathBuf};

use witmoot_store::{Store, Witness};

use crate::{Caller, Keyring};

const MAX_PROJECT_NAME_BYTES: usize = 100;
const SHARED_PREFIX: &str = "_shared-";
/// Beside a store: the folder that it belongs to, for people to recognise it by.
const ROOT_NOTE: &str = "root.txt";

/// The folder that holds configuration, keys, plugins and every project's store.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

#[derive(Clone, Debug)]
pub struct Project {
    pub name: String,
    /// The folder of its store.
    pub dir: PathBuf,
    /// The folder that it is the project of, if it was found by one.
    pub root: Option<PathBuf>,
}

impl Project {
    /// Opens its store, and creates it if need be.
    pub fn open(&self, witness: Witness) -> witmoot_store::Result<Store> {
        let (store, note) = (Store::open(&self.dir, witness)?, self.dir.join(ROOT_NOTE));
        if let Some(root) = self.root.as_ref().filter(|_| !note.exists())
            && let Err(error) = std::fs::write(&note, root.to_string_lossy().as_bytes())
        {
            tracing::warn!("cannot write {}: {error}", note.display());
        }
        Ok(store)
    }
}

impl Home {
    pub fn new(root: PathBuf) -> Self {
        Self(root)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn config_file(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    fn projects_dir(&self) -> PathBuf {
        self.0.join("projects")
    }

    /// Where `restore` keeps the stores that it replaces.
    pub fn attic(&self, project: &Project) -> PathBuf {
        self.0.join("replaced").join(&project.name)
    }

    pub fn witness(&self) -> Witness {
        Witness::new(self.0.join("keys").join("host.key"), self.0.join("checkpoints"))
    }

    /// Only a write makes a store. It is an error, and never `false`, if there is no telling.
    pub fn has_store(&self, project: &Project) -> witmoot_store::Result<bool> {
        Ok(Store::exists(&project.dir))
    }

    /// Opens a project's store, and creates it if need be.
    pub fn open_store(&self, project: &Project) -> witmoot_store::Result<Store> {
        project.open(self.witness())
    }

    pub fn existing_store(&self, project: &Project) -> witmoot_store::Result<Option<Store>> {
        self.has_store(project)?.then(|| self.open_store(project)).transpose()
    }

    /// Where a project's store is, for people.
    pub fn store_address(&self, project: &Project) -> String {
        project.dir.display().to_string()
    }

    pub fn secrets(&self) -> crate::Secrets {
        crate::Secrets(self.0.join("secrets"))
    }

    /// The store of what spans projects, such as the installed plugins.
    pub fn system(&self) -> Project {
        Project { name: "_system".into(), dir: self.0.join("system"), root: None }
    }

    /// The keys that this user signs plugins with.
    pub fn keyring(&self) -> Keyring {
        Keyring(self.0.join("keys").join("signing"))
    }

    pub(crate) fn plugins_dir(&self) -> PathBuf {
        self.0.join("plugins")
    }

    pub(crate) fn plugin_file(&self, digest: &str) -> PathBuf {
        self.plugins_dir().join(format!("{digest}.wasm"))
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

    /// The projects that have a store, by name.
    pub fn projects(&self) -> std::io::Result<Vec<Project>> {
        let mut projects = Vec::new();
        for entry in
            self.projects_dir().is_dir().then(|| self.projects_dir().read_dir()).transpose()?.into_iter().flatten()
        {
            let project =
                self.project(&entry?.file_name().to_string_lossy()).ok().filter(|found| Store::exists(&found.dir));
            let root = |project: &Project| std::fs::read_to_string(project.dir.join(ROOT_NOTE)).ok().map(PathBuf::from);
            projects.extend(project.map(|project| Project { root: root(&project), ..project }));
        }
        projects.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(projects)
    }
}
