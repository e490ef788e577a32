//! The names that are hidden or read-only in a user's folder, and finding them there.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::mount::real_path;
use crate::Failure;
use crate::run::Run;

/// Git and MCP clients start programs that these name. Folders are protected whole, so that each
/// rule is about one name, which no rename of a parent can assemble or take apart.
const READ_ONLY: [&str; 23] = [
    ".amazonq",
    ".claude",
    ".claude.json",
    ".codex",
    ".continue",
    ".cursor",
    ".gemini",
    ".git",
    ".junie",
    ".kilocode",
    ".kiro",
    ".mcp.json",
    ".opencode",
    ".qwen",
    ".roo",
    ".vscode",
    ".windsurf",
    ".zed",
    "claude_desktop_config.json",
    "mcp.json",
    "mcp_config.json",
    "opencode.json",
    "opencode.jsonc",
];

/// From least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Protection {
    ReadOnly,
    Hidden,
}

/// What is inside a folder that a guest may not treat as its own. Paths start at the mount.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) protected: Vec<(PathBuf, Protection)>,
    /// Sockets, pipes and devices.
    pub(super) special: Vec<PathBuf>,
}

impl Protection {
    pub(super) fn of(name: &OsStr) -> Option<Self> {
        let name = name.to_string_lossy();
        let name = if name.is_ascii() { name.to_ascii_lowercase() } else { fold(&name) };
        // Windows drops trailing dots and spaces, and reads what follows a colon as a stream of the file.
        let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
        if name.starts_with(".env") { Some(Self::Hidden) } else { READ_ONLY.contains(&name).then_some(Self::ReadOnly) }
    }
}

/// As file systems that ignore case compare names: `ſ` is an `s`, and HFS+ skips zero-width characters.
fn fold(name: &str) -> String {
    let is_skipped =
        |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    name.replace(is_skipped, "").to_uppercase().to_lowercase()
}

/// Where a protected link, or a `.git` file, leads inside the mount. That path is protected in its stead.
pub(super) fn stand_in(mount: &Path, entry: &fs::DirEntry) -> Option<(PathBuf, Protection)> {
    /// A `.git` file is one line.
    const MAX_POINTER_BYTES: u64 = 4_096;
    let (protection, metadata) = (Protection::of(&entry.file_name())?, entry.metadata().ok()?);
    let target = if metadata.is_symlink() {
        entry.path().with_file_name("").join(fs::read_link(entry.path()).ok()?)
    } else if entry.file_name() == ".git" && metadata.is_file() && metadata.len() <= MAX_POINTER_BYTES {
        entry.path().with_file_name(fs::read_to_string(entry.path()).ok()?.strip_prefix("gitdir:")?.trim())
    } else {
        return None;
    };
    let target = real_path(&target).strip_prefix(mount).ok()?.to_owned();
    (target != Path::new("")).then_some((target, protection))
}

impl Survey {
    /// Looks through all of `start`. A folder that cannot be read might hold anything, so it counts as hidden.
    pub(super) fn of(mount: &Path, start: &Path, run: &Run) -> Result<Self, Failure> {
        let (mut survey, mut folders) = (Self::default(), vec![start.to_owned()]);
        while let Some(folder) = folders.pop() {
            run.check()?;
            match survey.read(mount, &folder, &mut folders) {
                Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    survey.protected.push((folder, Protection::Hidden));
                }
                _ => {}
            }
        }
        Ok(survey)
    }

    fn read(&mut self, mount: &Path, folder: &Path, unread: &mut Vec<PathBuf>) -> std::io::Result<()> {
        for entry in fs::read_dir(mount.join(folder))? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let protection = Protection::of(&name);
            if let Some(protection) = protection {
                self.protected.push((folder.join(&name), protection));
                self.protected.extend(stand_in(mount, &entry).filter(|(target, _)| mount.join(target).exists()));
            }
            if kind.is_dir() && protection != Some(Protection::Hidden) {
                unread.push(folder.join(name));
            } else if !(kind.is_dir() || kind.is_file() || kind.is_symlink()) {
                self.special.push(folder.join(name));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_name_is_protected() {
        let of = |name: &str| Protection::of(name.as_ref());
        for name in [".env", ".ENV.local", ".envrc", ".e\u{200c}nv"] {
            assert_eq!(of(name), Some(Protection::Hidden), "{name}");
        }
        for name in [".git", ".GiT", ".git. ", ".git::$INDEX_ALLOCATION", ".mcp.jſon", ".\u{212a}iro", "MCP.json"] {
            assert_eq!(of(name), Some(Protection::ReadOnly), "{name}");
        }
        for name in [".gitignore", ".github", "env", "my.env", "git", "mcp.json.md"] {
            assert_eq!(of(name), None, "{name}");
        }
    }
}
