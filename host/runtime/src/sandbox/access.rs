//! Looking at files and folders, and opening them.

use std::io;
use std::sync::Arc;

use cap_primitives::fs::{self as cap, FileType, FollowSymlinks, Metadata, OpenOptions, ReadDir};
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::change::ENTRY_BYTES;
use super::protected::{Protection, Survey};
use super::walk::Found;
use super::{Fault, GuestPath, OpenFile, View};

/// Each takes one of the process's descriptors, which every other run needs too.
const MAX_OPEN: usize = 128;

/// What a guest wants of a file that it opens.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    pub(crate) follow: FollowSymlinks,
    pub(crate) read: bool,
    pub(crate) write: bool,
    pub(crate) create: bool,
    pub(crate) exclusive: bool,
    pub(crate) truncate: bool,
    pub(crate) folder: bool,
}

/// What a guest's descriptor stands for.
#[derive(Clone)]
pub(crate) enum Opened {
    /// Only the path is kept, so every use of it is checked afresh.
    Folder(GuestPath),
    File(Arc<OpenFile>),
}

pub(crate) struct Listing {
    folder: GuestPath,
    entries: ReadDir,
    _counted: Arc<()>,
}

impl View {
    pub(crate) fn stat(&self, from: &GuestPath, path: &str, follow: FollowSymlinks) -> Result<Metadata, Fault> {
        self.find(from, path, follow)?.existing().cloned()
    }

    pub(crate) fn read_link(&self, from: &GuestPath, path: &str) -> Result<String, Fault> {
        let found = self.find(from, path, FollowSymlinks::No)?;
        let target = cap::read_link_contents(&found.folder, &found.name)?;
        // A guest knows the mount by its own name.
        Ok(match target.strip_prefix(&found.mount.path) {
            Ok(below) => GuestPath::from(from.root).join(below).to_string(),
            Err(_) if target.has_root() => return Err(super::walk::leaves(from.root, "a link")),
            Err(_) => target.into_os_string().into_string().map_err(|_| ErrorCode::IllegalByteSequence)?,
        })
    }

    pub(crate) fn list(&self, folder: &GuestPath) -> Result<Listing, Fault> {
        let found = self.find(folder, ".", FollowSymlinks::Yes)?;
        let entries = cap::read_base_dir(&cap::open_dir_nofollow(&found.folder, &found.name)?)?;
        Ok(Listing { folder: found.path, entries, _counted: self.count_handle()? })
    }

    /// Passes over what the guest may not see, and names that WASI cannot spell.
    pub(crate) fn next_entry(&self, listing: &mut Listing) -> Result<Option<(String, FileType)>, Fault> {
        let mount = self.mount(listing.folder.root)?;
        for entry in &mut listing.entries {
            let entry = entry?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            if self.check_visible(mount, &listing.folder.join(&name)).is_ok() {
                let known = entry.file_type().ok().filter(|kind| *kind != FileType::unknown());
                let kind = known.or_else(|| Some(entry.metadata().ok()?.file_type()));
                return Ok(Some((name, kind.unwrap_or(FileType::unknown()))));
            }
        }
        Ok(None)
    }

    pub(crate) fn sync_folder(&self, folder: &GuestPath) -> Result<(), Fault> {
        let found = self.find(folder, ".", FollowSymlinks::Yes)?;
        // Windows cannot sync a folder, and has no need to.
        if cfg!(unix) {
            found.open(OpenOptions::new().read(true))?.sync_all()?;
        }
        Ok(())
    }

    pub(crate) fn open(self: &Arc<Self>, from: &GuestPath, path: &str, how: Opening) -> Result<Opened, Fault> {
        if how.folder && (how.create || how.truncate) {
            return Err(ErrorCode::Invalid.into());
        }
        let must_be_new = how.create && how.exclusive;
        let found = self.find(from, path, if must_be_new { FollowSymlinks::No } else { how.follow })?;
        let writes = how.write || how.truncate;
        match &found.metadata {
            None if how.create => return self.create(&found, how),
            None => return Err(ErrorCode::NoEntry.into()),
            Some(_) if must_be_new => return Err(ErrorCode::Exist.into()),
            Some(it) if it.is_dir() && (writes || how.create) => return Err(ErrorCode::IsDirectory.into()),
            Some(it) if it.is_dir() => return Ok(Opened::Folder(found.path)),
            Some(it) if it.is_symlink() => return Err(ErrorCode::Loop.into()),
            Some(_) if how.folder => return Err(ErrorCode::NotDirectory.into()),
            // Before it is opened as well as after, since opening a device may already set something off.
            Some(it) => check_regular(&found, it)?,
        }
        if writes { self.check_writable(&found) } else { self.check_granted(&found.path) }?;
        let counted = self.count_handle()?;
        let file = self.open_existing(&found, how.read || !writes, writes)?;
        let metadata = Metadata::from_file(&file)?;
        check_regular(&found, &metadata)?;
        self.check_other_names(&found, &metadata, writes)?;
        let file = OpenFile::new(self.clone(), found.path, file, how, None, counted);
        if how.truncate {
            file.set_size(0)?;
        }
        Ok(Opened::File(Arc::new(file)))
    }

    fn create(self: &Arc<Self>, found: &Found, how: Opening) -> Result<Opened, Fault> {
        self.check_writable(found)?;
        let counted = self.count_handle()?;
        self.charge(ENTRY_BYTES)?;
        let effect = self.announce(&format!("Creating {}", found.path))?;
        match found.open(OpenOptions::new().read(true).write(true).create_new(true)) {
            Ok(file) => {
                let file = OpenFile::new(self.clone(), found.path.clone(), file.into(), how, Some(effect), counted);
                Ok(Opened::File(Arc::new(file)))
            }
            Err(error) => {
                effect.conclude(&format!("Failed: {error}"))?;
                // Another caller made it first.
                if error.kind() == io::ErrorKind::AlreadyExists && !how.exclusive {
                    let below = found.path.below.to_string_lossy();
                    return self.open(&found.path.root.into(), &below, Opening { create: false, ..how });
                }
                Err(error.into())
            }
        }
    }

    /// A hard link is a way out that was there before the guest came: its other name may be anywhere.
    pub(super) fn check_other_names(&self, found: &Found, metadata: &Metadata, writes: bool) -> Result<(), Fault> {
        let Identity { id, links } = Identity::of(metadata);
        if !found.mount.is_guarded || !metadata.is_file() || links <= 1 {
            return Ok(());
        } else if writes {
            let why = "has a hard link, which may be outside the sandbox; delete it and write it anew";
            return Err(Fault::denied(format!("{} {why}", found.path)));
        }
        let hidden = crate::run::get_or_try_init(&self.hidden_twins[found.path.root as usize], || {
            let survey = Survey::of(&found.mount.path, "".as_ref(), &self.run)?;
            let hidden = survey.protected.into_iter().filter(|(_, how)| *how == Protection::Hidden);
            let metadata = hidden.flat_map(|(path, _)| cap::stat(&found.mount.folder, &path, FollowSymlinks::No));
            Ok::<_, Fault>(metadata.map(|metadata| Identity::of(&metadata).id).collect())
        })?;
        if hidden.contains(&id) { Err(self.protected(&found.path, Protection::Hidden)) } else { Ok(()) }
    }

    fn count_handle(&self) -> Result<Arc<()>, Fault> {
        if Arc::strong_count(&self.handles) > MAX_OPEN {
            let why = format!("a plugin may have {MAX_OPEN} files and folders open at once; close some");
            return Err(Fault::Refused(ErrorCode::InsufficientMemory, why));
        }
        Ok(self.handles.clone())
    }
}

/// What tells one file from another, and how many names it has.
pub(crate) struct Identity {
    pub(crate) id: (u64, u64),
    pub(crate) links: u64,
}

impl Identity {
    #[cfg(unix)]
    pub(crate) fn of(metadata: &Metadata) -> Self {
        use cap::MetadataExt;
        Self { id: (metadata.dev(), metadata.ino()), links: metadata.nlink() }
    }

    #[cfg(windows)]
    pub(crate) fn of(metadata: &Metadata) -> Self {
        use cap::_WindowsByHandle;
        let id = (metadata.volume_serial_number().unwrap_or(0).into(), metadata.file_index().unwrap_or(0));
        Self { id, links: metadata.number_of_links().unwrap_or(1).into() }
    }
}

fn check_regular(found: &Found, metadata: &Metadata) -> Result<(), Fault> {
    if metadata.is_file() {
        return Ok(());
    }
    Err(Fault::denied(format!("{} is a pipe, a socket or a device, and only files can be opened", found.path)))
}
