//! What a capability that works on the whole of `/project` needs to know of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_primitives::fs::FollowSymlinks;

use super::protected::Protection;
use super::{Fault, Opened, Opening, Root, View};
use crate::Failure;
use crate::failure::code;

impl View {
    /// The host's folder, if the call may read all of it.
    pub(crate) fn project_folder(&self) -> Result<PathBuf, Failure> {
        let folder = self.mount(Root::Project).map(|mount| mount.path.clone());
        folder.and_then(|folder| self.check_granted(&Root::Project.into()).map(|()| folder)).map_err(
            |fault| match fault {
                Fault::Stop(failure) => failure,
                Fault::Refused(_, why) => Failure::new(code::DENIED, why),
                Fault::Errno(errno) => {
                    Failure::new(code::FAILED, format!("/project cannot be used ({})", errno.name()))
                }
            },
        )
    }

    pub(crate) fn hides_in_project(&self, path: &str) -> bool {
        self.mount(Root::Project).ok().is_none_or(|mount| mount.protection(Path::new(path)) == Some(Protection::Hidden))
    }

    /// None unless it is a plain file of at most `most` bytes that the call may read.
    pub(crate) fn read_in_project(self: &Arc<Self>, path: &str, most: usize) -> Option<Vec<u8>> {
        let how = Opening {
            follow: FollowSymlinks::No,
            read: true,
            write: false,
            create: false,
            exclusive: false,
            truncate: false,
            folder: false,
        };
        let Opened::File(file) = self.open(&Root::Project.into(), path, how).ok()? else { return None };
        let mut bytes = Vec::new();
        while bytes.len() <= most {
            match file.read(bytes.len() as u64, u64::MAX).ok()? {
                more if more.is_empty() => return Some(bytes),
                more => bytes.extend(more),
            }
        }
        None
    }
}
