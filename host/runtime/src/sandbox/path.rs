//! Paths as a guest spells them.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    Workspace,
    Project,
    Host,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GuestPath {
    pub(super) root: Root,
    /// Plain names only.
    pub(super) below: PathBuf,
}

impl Root {
    pub(crate) const ALL: [Self; 3] = [Self::Workspace, Self::Project, Self::Host];

    pub(crate) fn name(self) -> &'static str {
        ["/workspace", "/project", "/host"][self as usize]
    }

    /// The lowest level that has it.
    pub(super) fn level(self) -> Level {
        [Level::Strict, Level::Relaxed, Level::Unrestricted][self as usize]
    }
}

impl GuestPath {
    /// None unless the path is absolute, starts at a root and has no `..`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut names = text.strip_prefix('/')?.split('/').filter(|name| !matches!(*name, "" | "."));
        let first = names.next()?;
        let root = Root::ALL.into_iter().find(|root| root.name()[1..] == *first)?;
        let below = names.map(|name| (name != "..").then_some(name)).collect::<Option<_>>()?;
        Some(Self { root, below })
    }

    pub(super) fn join(&self, names: impl AsRef<Path>) -> Self {
        Self { root: self.root, below: self.below.iter().chain(names.as_ref()).collect() }
    }

    /// Whether the other is this path, or inside it.
    pub(super) fn holds(&self, other: &Self) -> bool {
        self.root == other.root && other.below.starts_with(&self.below)
    }
}

impl From<Root> for GuestPath {
    fn from(root: Root) -> Self {
        Self { root, below: PathBuf::new() }
    }
}

impl fmt::Display for GuestPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.root.name())?;
        self.below.iter().try_for_each(|name| write!(f, "/{}", name.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_holds_whole_names_only() {
        let path = |text| GuestPath::parse(text).unwrap();
        assert!(path("/project/docs/").holds(&path("/project//docs/./a.md")));
        assert!(!path("/project/docs").holds(&path("/project/docs-private")));
        assert!(!path("/project").holds(&path("/workspace")));
        for text in ["project", "/", "/projects", "/project/../host"] {
            assert_eq!(GuestPath::parse(text), None, "{text}");
        }
    }
}
