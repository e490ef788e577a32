//! Finding and opening a project's store, wherever the home keeps them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use witmoot_store::{Database, Error, Location, Result, Scratch, Store, Witness};

use super::{Home, Project, witness_in};

/// Beside a store: the folder that it belongs to, for people to recognise it by.
const ROOT_NOTE: &str = "root.txt";

#[derive(Clone, Debug)]
pub enum Storage {
    Folders,
    /// The projects go when this process does. The system store stays in the home, so plugins and tokens still hold.
    Memory(Arc<Scratch>),
    /// It has the system store too.
    Postgres(Database),
}

impl Home {
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    pub fn database(&self) -> Option<&Database> {
        match &self.storage {
            Storage::Postgres(database) => Some(database),
            _ => None,
        }
    }

    /// Where what belongs to projects is kept, other than in a database.
    pub(crate) fn data_dir(&self) -> &Path {
        match &self.storage {
            Storage::Memory(scratch) => scratch.path(),
            _ => &self.root,
        }
    }

    /// A folder that was named outright is never anywhere else.
    pub fn location(&self, project: &Project) -> Location {
        let is_ours = || project.dir == self.projects_dir().join(&project.name) || project.dir == self.system().dir;
        match self.database().filter(|_| is_ours()) {
            Some(database) => Location::Postgres(database.clone(), project.name.clone()),
            None => Location::Folder(project.dir.clone()),
        }
    }

    /// A throwaway store's checkpoint and keys go with it.
    pub fn witness_of(&self, project: &Project) -> Witness {
        witness_in(if project.dir.starts_with(self.data_dir()) { self.data_dir() } else { &self.root })
    }

    /// Only a write makes a store. It is an error, and never `false`, if there is no telling.
    pub fn has_store(&self, project: &Project) -> Result<bool> {
        self.location(project).has_store()
    }

    /// Opens a project's store, and creates it if need be.
    pub fn open_store(&self, project: &Project) -> Result<Store> {
        let location = self.location(project);
        let store = Store::open_at(&location, &self.witness_of(project))?;
        if let Some(root) = &project.root {
            note_root(&location, &root.to_string_lossy()).unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        Ok(store)
    }

    pub fn existing_store(&self, project: &Project) -> Result<Option<Store>> {
        self.has_store(project)?.then(|| self.open_store(project)).transpose()
    }

    /// Where a project's store is, for people. It holds no password.
    pub fn store_address(&self, project: &Project) -> String {
        self.location(project).to_string()
    }

    /// The projects that have a store, by name.
    pub fn projects(&self) -> Result<Vec<Project>> {
        let found = self.database().map_or_else(|| stores_in(&self.projects_dir()), Database::stores)?;
        let project = |(name, root): (String, Option<String>)| {
            Some(Project { root: root.map(PathBuf::from), ..self.project(&name).ok()? })
        };
        let mut projects: Vec<_> = found.into_iter().filter_map(project).collect();
        projects.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(projects)
    }
}

/// Each one's name, and the folder that was noted for it.
fn stores_in(folder: &Path) -> Result<Vec<(String, Option<String>)>> {
    let unreadable = |error| Error::Fault(format!("cannot read {}: {error}", folder.display()));
    let mut stores = Vec::new();
    for entry in folder.is_dir().then(|| folder.read_dir()).transpose().map_err(unreadable)?.into_iter().flatten() {
        let entry = entry.map_err(unreadable)?;
        if Location::Folder(entry.path()).has_store()? {
            let root = std::fs::read_to_string(entry.path().join(ROOT_NOTE)).ok();
            stores.push((entry.file_name().to_string_lossy().into_owned(), root));
        }
    }
    Ok(stores)
}

fn note_root(location: &Location, root: &str) -> Result<()> {
    match location {
        Location::Postgres(database, name) => database.note_root(name, root),
        Location::Folder(dir) if dir.join(ROOT_NOTE).exists() => Ok(()),
        Location::Folder(dir) => std::fs::write(dir.join(ROOT_NOTE), root)
            .map_err(|error| Error::Fault(format!("cannot write {}: {error}", dir.join(ROOT_NOTE).display()))),
    }
}
