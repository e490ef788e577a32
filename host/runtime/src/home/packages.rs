//! The packages of installed plugins, by digest. Hosts on one database share them there, and their files are copies.

use std::path::PathBuf;

use witmoot_catalog::digest;
use witmoot_store::{Error, Result, write_atomically};

use super::Home;

impl Home {
    /// Each database has a folder of its own, since its records do not speak for the others' files.
    pub(crate) fn plugins_dir(&self) -> PathBuf {
        let own = self.root.join("plugins");
        match self.database() {
            Some(database) => own.join(format!("database-{}", &digest(database.to_string().as_bytes())[..16])),
            None => own,
        }
    }

    pub(crate) fn plugin_file(&self, digest: &str) -> PathBuf {
        self.plugins_dir().join(format!("{digest}.wasm"))
    }

    pub(crate) fn keep_package(&self, digest: &str, bytes: &[u8]) -> Result<()> {
        let file = self.plugin_file(digest);
        write_atomically(&file, bytes)
            .map_err(|error| Error::Fault(format!("cannot write {}: {error}", file.display())))?;
        self.database().map_or(Ok(()), |database| database.put_package(digest, bytes))
    }

    /// Makes sure that the file is there, if another host installed the package. Whoever reads it checks its digest.
    pub(crate) fn fetch_package(&self, wanted: &str) -> Result<()> {
        let file = self.plugin_file(wanted);
        let Some(database) = self.database().filter(|_| !file.exists()) else { return Ok(()) };
        // The digest is part of a path, and a damaged copy would stay.
        let Some(bytes) = database.package(wanted)?.filter(|bytes| digest(bytes) == wanted) else { return Ok(()) };
        write_atomically(&file, &bytes)
            .map_err(|error| Error::Fault(format!("cannot write {}: {error}", file.display())))
    }

    /// For a copy of the system store.
    pub fn copy_packages_to(&self, other: &Self) -> Result<()> {
        for name in self.package_digests()? {
            self.fetch_package(&name)?;
            let bytes = std::fs::read(self.plugin_file(&name)).ok().filter(|bytes| digest(bytes) == name);
            let damaged =
                || Error::Fault(format!("the plugin package {name} is damaged; install or remove its plugin first"));
            other.keep_package(&name, &bytes.ok_or_else(damaged)?)?;
        }
        Ok(())
    }

    fn package_digests(&self) -> Result<Vec<String>> {
        if let Some(database) = self.database() {
            return database.package_digests();
        }
        let files = self.plugins_dir().read_dir().into_iter().flatten().flatten();
        let stems = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".wasm")?.to_owned()));
        Ok(stems.filter(|stem| stem.len() == 64 && stem.bytes().all(|byte| byte.is_ascii_hexdigit())).collect())
    }
}
