//! A file of the user's, which is changed whole or not at all.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use crate::platform;

const MARK: &str = "\u{FEFF}";
const NEW_FILE_MODE: u32 = 0o644;

pub(crate) struct UserFile {
    pub(crate) path: PathBuf,
    /// Without a byte order mark, and empty if there is no file yet.
    pub(crate) text: String,
    mark: &'static str,
}

impl UserFile {
    pub(crate) fn read(path: PathBuf) -> Result<Self> {
        let mut file = Self { path, text: String::new(), mark: "" };
        let text = file.load().with_context(|| file.left_alone())?;
        file.mark = if text.starts_with(MARK) { MARK } else { "" };
        file.text = text[file.mark.len()..].into();
        Ok(file)
    }

    pub(crate) fn left_alone(&self) -> String {
        format!("{} was left as it is", self.path.display())
    }

    /// A link stays a link, and the file keeps its permissions.
    pub(crate) fn save(&self, text: &str) -> Result<()> {
        if text == self.text {
            return Ok(());
        }
        let (left, is_unchanged) = (self.left_alone(), Self::read(self.path.clone())?.text == self.text);
        ensure!(is_unchanged, "{left}: another program has just changed it; run this again");
        let real = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mode = real.metadata().map_or(NEW_FILE_MODE, |file| platform::mode(&file));
        ensure!(mode & 0o200 != 0, "{left}: it is read-only");
        replace_file(&real, format!("{}{text}", self.mark).as_bytes(), mode)
    }

    fn load(&self) -> Result<String> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !self.path.is_symlink() => Vec::new(),
            read => read?,
        };
        match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => Ok(text),
            _ => bail!("it is not UTF-8 text; save it as UTF-8"),
        }
    }
}

pub(crate) fn replace_file(path: &Path, content: &[u8], mode: u32) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it is not in a folder")?;
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(content)?;
        platform::set_mode(draft.as_file(), mode)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
