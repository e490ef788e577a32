//! What a caller's plugins see of the file system, and of the processes that they may start.
//!
//! `mount` decides which folders a call has, `walk` follows a path through them, and `access` and
//! `change` do what is asked there. `process` lays out the same folders for a command.

mod access;
mod change;
mod database;
mod file;
mod mount;
mod path;
mod process;
mod project;
mod protected;
mod view;
mod walk;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub(crate) use self::access::{Identity, Listing, Opened, Opening};
pub(crate) use self::file::{OpenFile, Position};
pub(crate) use self::path::{GuestPath, Root};
pub use self::process::confiner;
pub(crate) use self::process::{Process, tree};
pub use self::view::quote;
pub(crate) use self::view::{Fault, View};

/// From least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Strict,
    Relaxed,
    Unrestricted,
}

/// What the operator lets a caller's plugins see. The default is the least: one workspace in the home.
#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub level: Level,
    /// With no link in it. None gives each project and identity a folder of its own.
    pub workspace: Option<PathBuf>,
    /// With no link in it.
    pub project_root: Option<PathBuf>,
    /// Witmoot's own folders, apart from the home and the run's store, with what to call each.
    pub private: Vec<(&'static str, PathBuf)>,
}

impl Level {
    const NAMES: [&str; 3] = ["strict", "relaxed", "unrestricted"];
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize])
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let levels = [Self::Strict, Self::Relaxed, Self::Unrestricted];
        let found = levels.into_iter().find(|level| level.to_string().eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| format!("{name:?} is not a sandbox level; use one of {}", Self::NAMES.join(", ")))
    }
}
