//! Compiled components on disk. They are native code, so the folder is guarded like a key.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use wasmtime::Engine;
use wasmtime::component::Component;
use witmoot_store::{create_private_dir, write_atomically};

/// Beyond this the oldest files go, so that neither upgrades nor callers' components fill the disk.
const MAX_BYTES: u64 = 1 << 30;
const CHECKSUM_BYTES: u64 = 4;

pub(crate) struct CompileCache {
    engine: Engine,
    /// None if there is no folder that can be trusted.
    folder: Option<PathBuf>,
    /// With its file.
    read_ahead: Mutex<Option<(PathBuf, Component)>>,
}

impl CompileCache {
    pub(crate) fn new(engine: Engine, folder: Option<PathBuf>) -> Self {
        let usable = |folder: &PathBuf| {
            let checked = create_private_dir(folder).and_then(|()| check_private(folder));
            checked.inspect_err(|error| tracing::warn!("not caching code in {}: {error}", folder.display())).is_ok()
        };
        Self { engine, folder: folder.filter(usable), read_ahead: Mutex::default() }
    }

    /// Keeps the component for the next [`load`](Self::load), if it has been compiled.
    pub(crate) fn read_ahead(&self, digest: &str) {
        let mut kept = self.read_ahead.lock();
        let path = self.folder.as_ref().map(|folder| self.file(folder, digest));
        *kept = path.and_then(|path| self.read(&path).map(|component| (path, component)));
    }

    /// The component with this digest. Only if it has not been compiled before is `source` asked for.
    pub(crate) fn load<Source: AsRef<[u8]>>(
        &self,
        digest: &str,
        source: impl FnOnce() -> wasmtime::Result<Source>,
    ) -> wasmtime::Result<Component> {
        let Some(folder) = &self.folder else { return Component::from_binary(&self.engine, source()?.as_ref()) };
        let path = self.file(folder, digest);
        let kept = self.read_ahead.lock().take_if(|(file, _)| *file == path);
        if let Some(component) = kept.map(|(_, component)| component).or_else(|| self.read(&path)) {
            return Ok(component);
        }
        // Of several processes that start together, one compiles and the others wait for it.
        let lock = File::create(folder.join(format!("{}.lock", &digest[..2])));
        let _locked = lock.and_then(|lock| lock.lock().map(|()| lock));
        if let Some(component) = self.read(&path) {
            return Ok(component);
        }
        let component = Component::from_binary(&self.engine, source()?.as_ref())?;
        let mut compiled = component.serialize()?;
        compiled.extend(crc32fast::hash(&compiled).to_le_bytes());
        if let Err(error) = write_atomically(&path, &compiled).and_then(|()| prune(folder)) {
            tracing::warn!("cannot cache code in {}: {error}", folder.display());
        }
        // Mapped from its file, the code costs no memory until it runs.
        Ok(self.read(&path).unwrap_or(component))
    }

    fn file(&self, folder: &Path, digest: &str) -> PathBuf {
        let mut settings = DefaultHasher::new();
        self.engine.precompile_compatibility_hash().hash(&mut settings);
        folder.join(format!("{digest}-{:016x}.cwasm", settings.finish()))
    }

    /// None for a file that is absent, damaged or someone else's.
    fn read(&self, path: &Path) -> Option<Component> {
        check_private(path).and_then(|()| check_intact(path)).ok()?;
        #[expect(unsafe_code, reason = "there is no safe way to load compiled code")]
        // SAFETY: only this user can write here, the checksum rules out damage, and files are
        // replaced whole, never changed in place.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }
}

fn check_intact(path: &Path) -> io::Result<()> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len().saturating_sub(CHECKSUM_BYTES);
    let mut code = (&mut file).take(length);
    let (mut checksum, mut buffer) = (crc32fast::Hasher::new(), vec![0; 64 << 10]);
    while let read @ 1.. = code.read(&mut buffer)? {
        checksum.update(&buffer[..read]);
    }
    let mut expected = [0; CHECKSUM_BYTES as usize];
    file.read_exact(&mut expected)?;
    if checksum.finalize().to_le_bytes() == expected { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
}

#[cfg(unix)]
fn check_private(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(path)?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("another user could write there"));
    }
    Ok(())
}

/// On Windows the cache is in the user's profile, whose permissions it inherits.
#[cfg(not(unix))]
fn check_private(_: &Path) -> io::Result<()> {
    Ok(())
}

fn prune(folder: &Path) -> io::Result<()> {
    let described = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok().filter(|_| entry.path().extension().is_some_and(|end| end == "cwasm"))?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(described).collect();
    files.sort();
    let mut kept = 0;
    for (_, bytes, path) in files.iter().rev() {
        kept += bytes;
        if kept > MAX_BYTES {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
