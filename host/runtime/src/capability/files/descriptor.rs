use std::sync::Arc;

use cap_primitives::fs::{FollowSymlinks, Metadata};
use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Advice, Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntryStream, ErrorCode,
    HostDescriptor, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsResult};

use super::streams::{Reader, Writer};
use super::{Files, recast, values};
use crate::sandbox::{GuestPath, Identity, OpenFile, Opened, Opening, Position};

type Fd = Resource<Descriptor>;

impl Files<'_> {
    fn opened(&self, fd: Fd) -> FsResult<&Opened> {
        Ok(self.table.get(&recast(fd))?)
    }

    fn folder(&self, fd: Fd) -> FsResult<&GuestPath> {
        match self.opened(fd)? {
            Opened::Folder(path) => Ok(path),
            Opened::File(_) => Err(ErrorCode::NotDirectory.into()),
        }
    }

    fn file(&self, fd: Fd) -> FsResult<&Arc<OpenFile>> {
        match self.opened(fd)? {
            Opened::File(file) => Ok(file),
            Opened::Folder(_) => Err(ErrorCode::IsDirectory.into()),
        }
    }

    fn metadata(&self, fd: Fd) -> FsResult<Metadata> {
        self.answer(match self.opened(fd)? {
            Opened::File(file) => file.metadata(),
            Opened::Folder(path) => self.view.stat(path, ".", FollowSymlinks::Yes),
        })
    }

    fn writer(&mut self, fd: Fd, position: Position) -> FsResult<Resource<DynOutputStream>> {
        let writer: DynOutputStream = Box::new(Writer { file: self.file(fd)?.clone(), position });
        Ok(self.table.push(writer)?)
    }
}

impl HostDescriptor for Files<'_> {
    async fn open_at(
        &mut self,
        fd: Fd,
        path_flags: PathFlags,
        path: String,
        open_flags: OpenFlags,
        flags: DescriptorFlags,
    ) -> FsResult<Fd> {
        if flags.intersects(DescriptorFlags::FILE_INTEGRITY_SYNC | DescriptorFlags::DATA_INTEGRITY_SYNC) {
            return Err(ErrorCode::Unsupported.into());
        }
        let how = Opening {
            follow: values::follow(path_flags),
            read: flags.contains(DescriptorFlags::READ),
            write: flags.contains(DescriptorFlags::WRITE),
            create: open_flags.contains(OpenFlags::CREATE),
            exclusive: open_flags.contains(OpenFlags::EXCLUSIVE),
            truncate: open_flags.contains(OpenFlags::TRUNCATE),
            folder: open_flags.contains(OpenFlags::DIRECTORY),
        };
        let opened = self.answer(self.view.open(self.folder(fd)?, &path, how))?;
        Ok(recast(self.table.push(opened)?))
    }

    fn drop(&mut self, fd: Fd) -> wasmtime::Result<()> {
        Ok(self.table.delete::<Opened>(recast(fd)).map(drop)?)
    }

    async fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        Ok(match self.opened(fd)? {
            Opened::File(_) => DescriptorType::RegularFile,
            Opened::Folder(_) => DescriptorType::Directory,
        })
    }

    /// A folder always claims to be changeable, so that the guest tries, and is told why not.
    async fn get_flags(&mut self, fd: Fd) -> FsResult<DescriptorFlags> {
        Ok(match self.opened(fd)? {
            Opened::Folder(_) => DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY,
            Opened::File(file) if !file.is_writable => DescriptorFlags::READ,
            Opened::File(file) if !file.is_readable => DescriptorFlags::WRITE,
            Opened::File(_) => DescriptorFlags::READ | DescriptorFlags::WRITE,
        })
    }

    async fn stat(&mut self, fd: Fd) -> FsResult<DescriptorStat> {
        self.metadata(fd).map(values::stat)
    }

    async fn stat_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<DescriptorStat> {
        self.answer(self.view.stat(self.folder(fd)?, &path, values::follow(flags))).map(values::stat)
    }

    async fn metadata_hash(&mut self, fd: Fd) -> FsResult<MetadataHashValue> {
        self.metadata(fd).map(values::hash)
    }

    async fn metadata_hash_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<MetadataHashValue> {
        self.answer(self.view.stat(self.folder(fd)?, &path, values::follow(flags))).map(values::hash)
    }

    async fn is_same_object(&mut self, one: Fd, other: Fd) -> wasmtime::Result<bool> {
        let id = |fd| self.metadata(fd).ok().map(|metadata| Identity::of(&metadata).id);
        Ok(id(one).is_some_and(|one| Some(one) == id(other)))
    }

    async fn read_directory(&mut self, fd: Fd) -> FsResult<Resource<DirectoryEntryStream>> {
        let listing = self.answer(self.view.list(self.folder(fd)?))?;
        Ok(recast(self.table.push(listing)?))
    }

    async fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        self.answer(self.view.read_link(self.folder(fd)?, &path))
    }

    async fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let bytes = self.answer(self.file(fd)?.read(offset, length))?;
        let has_ended = bytes.is_empty() && length > 0;
        Ok((bytes, has_ended))
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let reader: DynInputStream = Box::new(Reader { file: self.file(fd)?.clone(), offset });
        Ok(self.table.push(reader)?)
    }

    async fn write(&mut self, fd: Fd, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        self.answer(self.file(fd)?.write(Position::At(offset), &bytes)).map(|()| bytes.len() as u64)
    }

    fn write_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        self.writer(fd, Position::At(offset))
    }

    fn append_via_stream(&mut self, fd: Fd) -> FsResult<Resource<DynOutputStream>> {
        self.writer(fd, Position::End)
    }

    async fn set_size(&mut self, fd: Fd, size: u64) -> FsResult<()> {
        self.answer(self.file(fd)?.set_size(size))
    }

    /// Advice may be ignored.
    async fn advise(&mut self, fd: Fd, _: u64, _: u64, _: Advice) -> FsResult<()> {
        self.file(fd).map(drop)
    }

    async fn sync(&mut self, fd: Fd) -> FsResult<()> {
        self.answer(match self.opened(fd)? {
            Opened::File(file) => file.sync(),
            Opened::Folder(path) => self.view.sync_folder(path),
        })
    }

    async fn sync_data(&mut self, fd: Fd) -> FsResult<()> {
        self.sync(fd).await
    }

    async fn set_times(&mut self, fd: Fd, accessed: NewTimestamp, modified: NewTimestamp) -> FsResult<()> {
        let path = match self.opened(fd)? {
            Opened::File(file) => &file.path,
            Opened::Folder(path) => path,
        };
        let (accessed, modified) = (values::time(accessed)?, values::time(modified)?);
        self.answer(self.view.set_times((path, "."), FollowSymlinks::No, accessed, modified))
    }

    async fn set_times_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        accessed: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let (accessed, modified) = (values::time(accessed)?, values::time(modified)?);
        self.answer(self.view.set_times((self.folder(fd)?, &path), values::follow(flags), accessed, modified))
    }

    async fn create_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        self.answer(self.view.create_folder((self.folder(fd)?, &path)))
    }

    async fn remove_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        self.answer(self.view.remove_folder((self.folder(fd)?, &path)))
    }

    async fn unlink_file_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        self.answer(self.view.remove_file((self.folder(fd)?, &path)))
    }

    async fn rename_at(&mut self, fd: Fd, old: String, new_fd: Fd, new: String) -> FsResult<()> {
        self.answer(self.view.rename((self.folder(fd)?, &old), (self.folder(new_fd)?, &new)))
    }

    async fn link_at(&mut self, fd: Fd, flags: PathFlags, old: String, new_fd: Fd, new: String) -> FsResult<()> {
        if flags.contains(PathFlags::SYMLINK_FOLLOW) {
            return Err(ErrorCode::Invalid.into());
        }
        self.answer(self.view.hard_link((self.folder(fd)?, &old), (self.folder(new_fd)?, &new)))
    }

    async fn symlink_at(&mut self, fd: Fd, target: String, path: String) -> FsResult<()> {
        self.answer(self.view.symbolic_link(&target, (self.folder(fd)?, &path)))
    }
}
