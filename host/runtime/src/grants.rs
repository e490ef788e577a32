//! What a plugin may do: what its manifest asks for, cut down to what the operator approved.

use witmoot_catalog::{Access, Permissions};

use crate::sandbox::Level;

#[derive(Clone, Debug)]
pub struct Grants {
    pub files: Option<Access>,
    /// The guest's paths, such as `/project/docs`, that it is narrowed to. None leaves it all of its level.
    pub paths: Option<Vec<String>>,
    /// The highest level that it runs at, whatever the caller's.
    pub sandbox: Level,
    pub command: bool,
}

impl Grants {
    pub(crate) fn new(asked: &Permissions) -> Self {
        Self { files: asked.files, paths: None, sandbox: Level::Unrestricted, command: asked.command }
    }
}
