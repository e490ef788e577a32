//! A publisher's own secret keys, one to a file that only its owner can read.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use witmoot_catalog::SecretKey;
use witmoot_store::create_private_dir;

const MAX_NAME_BYTES: usize = 64;

pub struct Keyring(pub(crate) PathBuf);

impl Keyring {
    /// Never replaces a key, since nothing could bring it back.
    pub fn create(&self, name: &str) -> Result<SecretKey> {
        let (file, key) = (self.file(name)?, SecretKey::from_seed(rand::random()));
        let write = || {
            create_private_dir(&self.0)?;
            let mut draft = tempfile::NamedTempFile::new_in(&self.0)?;
            writeln!(draft, "{}", key.reveal())?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(&file)?;
            if cfg!(unix) { std::fs::File::open(&self.0)?.sync_all() } else { Ok(()) }
        };
        match write() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("there is a key {name} already; choose another name")
            }
            written => written.map(|()| key).with_context(|| format!("cannot write {}", file.display())),
        }
    }

    pub fn get(&self, name: &str) -> Result<SecretKey> {
        let file = self.file(name)?;
        let text = match std::fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("there is no key {name}; see `witmoot key list`, or make it with `witmoot key new {name}`")
            }
            read => read.with_context(|| format!("cannot read {}", file.display()))?,
        };
        witmoot_catalog::decode_text(&text)
            .and_then(|text| text.parse())
            .with_context(|| format!("{} is damaged", file.display()))
    }

    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.0.is_dir().then(|| self.0.read_dir()).transpose()?.into_iter().flatten() {
            names.extend(entry?.file_name().to_string_lossy().strip_suffix(".key").map(str::to_owned));
        }
        names.sort();
        Ok(names)
    }

    /// The error does not quote the name, in case a secret was given in its place.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let fits = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '@');
        ensure!(
            name.starts_with(char::is_alphanumeric) && name.len() <= MAX_NAME_BYTES && name.chars().all(fits),
            "a key's name takes up to {MAX_NAME_BYTES} letters, digits, `-`, `_`, `.` and `@`, and starts with a letter or digit"
        );
        Ok(self.0.join(format!("{name}.key")))
    }
}
