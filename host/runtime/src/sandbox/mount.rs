//! Which folder of the host stands behind each root, and whether it is safe to mount.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use cap_primitives::ambient_authority;
use cap_primitives::fs::{open_ambient_dir, open_dir_nofollow};
use sha2::{Digest, Sha256};

use super::protected::{Protection, stand_in};
use super::{Level, Root};
use crate::run::Run;

const WORKSPACES: &str = "workspaces";
const MAX_STEM_CHARS: usize = 24;

pub(super) struct Mount {
    pub(super) folder: File,
    /// With no link in it.
    pub(super) path: PathBuf,
    /// Whether it is the user's folder, where protected names apply.
    pub(super) is_guarded: bool,
    /// What protected links at its top lead to.
    pub(super) stand_ins: Vec<(PathBuf, Protection)>,
    /// The other root, if that is inside this one. A link put in its place would choose what is mounted next time.
    pub(super) inner_root: Option<PathBuf>,
}

impl Mount {
    /// The error is a sentence for the caller.
    pub(super) fn open(root: Root, level: Level, run: &Run) -> Result<Self, String> {
        let (sandbox, name) = (run.caller.sandbox(), root.name());
        let unusable = |error: io::Error| format!("{name} is not mounted, as its folder cannot be opened: {error}");
        let (path, is_guarded) = match (root, &sandbox.workspace, &sandbox.project_root) {
            (Root::Workspace, ..) if let Some(name) = &run.caller.deputy.workspace => {
                (workspace_at(run, &format!("_named/{name}")).map_err(unusable)?, false)
            }
            (Root::Workspace, Some(path), _) | (Root::Project, _, Some(path)) => (path.clone(), true),
            (Root::Workspace, None, _) => (own_workspace(run).map_err(unusable)?, false),
            (Root::Project, _, None) if run.host.sandbox.project_root.is_some() => {
                return Err(format!("there is no {name} here, as the server's folder belongs to another project"));
            }
            (Root::Project, _, None) => {
                return Err(format!(
                    "there is no {name}, as Witmoot was not started in a git work tree; start it with `--project-root DIR`"
                ));
            }
            (Root::Host, ..) => (Path::new("/").canonicalize().map_err(unusable)?, false),
        };
        if let Some(overlap) = overlap(&path, run).filter(|_| level < Level::Unrestricted) {
            let flag = if root == Root::Project { "--project-root" } else { "--workspace" };
            return Err(format!(
                "{name} is not mounted, as {} {overlap}; move that, or choose another folder with `{flag} DIR`",
                path.display()
            ));
        }
        let folder = open_without_links(&path).map_err(unusable)?;
        let mut mount = Self { folder, path, is_guarded, stand_ins: Vec::new(), inner_root: None };
        if is_guarded {
            let entries = fs::read_dir(&mount.path).map_err(unusable)?.flatten();
            mount.stand_ins = entries.filter_map(|entry| stand_in(&mount.path, &entry)).collect();
            let roots = sandbox.workspace.iter().chain(&sandbox.project_root).filter(|other| **other != mount.path);
            mount.inner_root = roots.flat_map(|other| other.strip_prefix(&mount.path)).next().map(Path::to_owned);
        }
        Ok(mount)
    }

    pub(super) fn protection(&self, below: &Path) -> Option<Protection> {
        let stood_in = self.stand_ins.iter().filter(|(path, _)| below.starts_with(path)).map(|(_, how)| *how);
        below.iter().filter_map(Protection::of).chain(stood_in).max().filter(|_| self.is_guarded)
    }
}

/// Witmoot's own folders, with what to call each.
pub(super) fn private_folders(run: &Run) -> impl Iterator<Item = (&'static str, &Path)> {
    let others = run.caller.sandbox().private.iter().map(|(what, path)| (*what, &**path));
    [("home", run.host.home.path()), ("store", &run.project.dir)].into_iter().chain(others)
}

/// How a folder would give a guest some of Witmoot's own files.
fn overlap(folder: &Path, run: &Run) -> Option<String> {
    let workspaces = real_path(&run.host.home.path().join(WORKSPACES));
    private_folders(run).find_map(|(what, private)| {
        let real = real_path(private);
        // A guest that could replace a link on the way there could have Witmoot use a folder of the guest's making.
        let mut links = private.ancestors().filter(|step| step.is_symlink()).filter_map(Path::parent);
        if real.starts_with(folder) || links.any(|holder| real_path(holder).starts_with(folder)) {
            return Some(format!("contains Witmoot's {what}"));
        }
        let is_a_workspace = folder.starts_with(&workspaces) && workspaces.starts_with(&real);
        (folder.starts_with(&real) && !is_a_workspace).then(|| format!("is inside Witmoot's {what}"))
    })
}

/// Resolves the links in as much of a path as exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let resolve = |start: &Path| {
        let mut real = start.canonicalize().ok()?;
        for step in path.strip_prefix(start).ok()?.components() {
            match step {
                Component::ParentDir => drop(real.pop()),
                step => real.push(step),
            }
        }
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

fn own_workspace(run: &Run) -> io::Result<PathBuf> {
    let author = run.caller.stamp();
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let stem: String = author.identity.chars().map(plain).take(MAX_STEM_CHARS).collect();
    // Merely claiming a name must not lead to the folder of someone who has proved it.
    let digest = Sha256::digest(format!("{}\n{}", author.authenticated, author.identity));
    let name = format!("{}-{}", stem.trim_matches('-'), hex::encode(&digest[..8]));
    workspace_at(run, name.trim_start_matches('-'))
}

fn workspace_at(run: &Run, name: &str) -> io::Result<PathBuf> {
    let path = run.host.home.data_dir().join(WORKSPACES).join(&run.project.name).join(name);
    witmoot_store::create_private_dir(&path)?;
    path.canonicalize()
}

/// Fails if any step has become a link since the path was resolved.
fn open_without_links(path: &Path) -> io::Result<File> {
    let top = path.ancestors().last().unwrap_or(path);
    let mut names = path.components().filter(|step| matches!(step, Component::Normal(_)));
    names
        .try_fold(open_ambient_dir(top, ambient_authority())?, |folder, name| open_dir_nofollow(&folder, name.as_ref()))
}
