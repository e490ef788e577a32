//! Follows a guest's path one name at a time. The system is never asked to follow a link or `..`,
//! so the rules are applied to the file that is in fact reached, whatever changes meanwhile.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cap_primitives::fs::{FollowSymlinks, Metadata, OpenOptions, open, open_dir_nofollow, read_link_contents, stat};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::mount::Mount;
use super::protected::Protection;
use super::{Fault, GuestPath, Root, View};

/// Linux's own limits.
pub(super) const MAX_PATH_BYTES: usize = 4_096;
const MAX_LINKS: usize = 40;

/// Where a path led: a name in an open folder.
pub(super) struct Found<'a> {
    pub(super) mount: &'a Mount,
    pub(super) path: GuestPath,
    pub(super) folder: File,
    pub(super) name: PathBuf,
    /// None if nothing has that name.
    pub(super) metadata: Option<Metadata>,
    /// The read-only path that this is, or that led here.
    pub(super) read_only: Option<GuestPath>,
}

impl View {
    /// `follow` says what to do with a link that is the last name.
    pub(super) fn find(&self, from: &GuestPath, path: &str, follow: FollowSymlinks) -> Result<Found<'_>, Fault> {
        let mount = self.mount(from.root)?;
        if path.starts_with('/') {
            return Err(leaves(from.root, "an absolute path"));
        } else if path.is_empty() {
            return Err(ErrorCode::NoEntry.into());
        } else if path.len() > MAX_PATH_BYTES {
            return Err(ErrorCode::NameTooLong.into());
        }
        let wants_folder = path.ends_with('/') || path.ends_with("/.");
        let follows = wants_folder || follow == FollowSymlinks::Yes;
        let mut pending: VecDeque<OsString> = names(&from.below).collect();
        pending.extend(path.split('/').filter(|name| !matches!(*name, "" | ".")).map(OsString::from));

        let (mut at, mut folder) = (GuestPath::from(from.root), mount.folder.try_clone()?);
        let (mut links, mut read_only) = (0, None);
        let (name, metadata) = loop {
            self.run.check()?;
            let Some(name) = pending.pop_front() else {
                self.check_visible(mount, &at)?;
                break (".".into(), Some(Metadata::from_file(&folder)?));
            };
            if name == ".." {
                if !at.below.pop() {
                    return Err(leaves(at.root, if links == 0 { "`..`" } else { "a link" }));
                }
                pending = names(&std::mem::take(&mut at.below)).chain(pending).collect();
                folder = mount.folder.try_clone()?;
                continue;
            }
            check_name(&name.to_string_lossy())?;
            at.below.push(&name);
            if at.below.as_os_str().len() > MAX_PATH_BYTES {
                return Err(ErrorCode::NameTooLong.into());
            }
            self.check_visible(mount, &at).map_err(|fault| self.blame_whole(fault, &at, &pending))?;
            let metadata = match stat(&folder, name.as_ref(), FollowSymlinks::No) {
                Err(error) if error.kind() == ErrorKind::NotFound && pending.is_empty() => break (name, None),
                metadata => metadata?,
            };
            if metadata.is_symlink() && (follows || !pending.is_empty()) {
                links += 1;
                if links > MAX_LINKS {
                    return Err(ErrorCode::Loop.into());
                }
                read_only = read_only.or_else(|| mount.protection(&at.below).map(|_| at.clone()));
                let mut target = read_link_contents(&folder, name.as_ref())?;
                at.below.pop();
                if target.has_root() {
                    target = target.strip_prefix(&mount.path).map_err(|_| leaves(at.root, "a link"))?.to_owned();
                    (at, folder) = (at.root.into(), mount.folder.try_clone()?);
                }
                pending = names(&target).chain(pending).collect();
            } else if pending.is_empty() {
                break (name, Some(metadata));
            } else {
                folder = open_dir_nofollow(&folder, name.as_ref())?;
            }
        };
        if wants_folder && metadata.as_ref().is_some_and(|metadata| !metadata.is_dir()) {
            return Err(ErrorCode::NotDirectory.into());
        }
        let read_only = read_only.or_else(|| mount.protection(&at.below).map(|_| at.clone()));
        Ok(Found { mount, path: at, folder, name: name.into(), metadata, read_only })
    }

    /// The grant to suggest is for the path that was wanted, not for the first folder on the way to it.
    fn blame_whole(&self, fault: Fault, at: &GuestPath, pending: &VecDeque<OsString>) -> Fault {
        let is_narrowed = matches!(fault, Fault::Refused(ErrorCode::Access, _));
        if !is_narrowed || pending.iter().any(|name| name == "..") {
            return fault;
        }
        self.not_granted(&at.join(pending.iter().collect::<PathBuf>()))
    }

    pub(super) fn check_writable(&self, found: &Found) -> Result<(), Fault> {
        self.may_write.as_ref().map_err(|failure| Fault::denied(&failure.message))?;
        self.check_granted(&found.path)?;
        found.read_only.as_ref().map_or(Ok(()), |path| Err(self.protected(path, Protection::ReadOnly)))
    }
}

impl Found<'_> {
    /// Neither follows nor waits, in case the name has become a link or a pipe since it was looked at.
    pub(super) fn open(&self, options: &mut OpenOptions) -> std::io::Result<File> {
        open(&self.folder, &self.name, options._cap_fs_ext_follow(FollowSymlinks::No)._cap_fs_ext_nonblock(true))
    }

    pub(super) fn existing(&self) -> Result<&Metadata, Fault> {
        self.metadata.as_ref().ok_or(ErrorCode::NoEntry.into())
    }
}

fn names(path: &Path) -> impl Iterator<Item = OsString> {
    path.iter().filter(|name| *name != ".").map(OsString::from)
}

pub(super) fn leaves(root: Root, by: &str) -> Fault {
    Fault::Refused(ErrorCode::NotPermitted, format!("{by} cannot lead out of {}", root.name()))
}

/// On Windows a backslash or a colon makes a name into a path, and `GIT~1` is a second name for `.git`.
fn check_name(name: &str) -> Result<(), Fault> {
    let is_short_name = || name.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if name.contains('\0') || cfg!(windows) && (name.contains(['\\', ':']) || is_short_name()) {
        return Err(ErrorCode::Invalid.into());
    }
    Ok(())
}
