//! `wasi:filesystem`, in place of wasmtime's own. This only translates: the rules are in `sandbox`.

mod descriptor;
mod streams;
mod values;

use std::sync::Arc;

use wasmtime::component::{HasData, Linker, Resource, ResourceTable};
use wasmtime_wasi::p2::bindings::filesystem::types::{DirectoryEntry, DirectoryEntryStream, ErrorCode};
use wasmtime_wasi::p2::bindings::filesystem::{preopens, types};
use wasmtime_wasi::p2::{FsError, FsResult};

use crate::dispatch::Call;
use crate::guest::Guest;
use crate::sandbox::{Fault, Listing, Opened, Root, View};

pub(crate) struct Files<'a> {
    pub(crate) view: Arc<View>,
    pub(crate) table: &'a mut ResourceTable,
}

struct HasFiles;

impl HasData for HasFiles {
    type Data<'a> = Files<'a>;
}

pub(super) fn link(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.allow_shadowing(true);
    types::add_to_linker::<_, HasFiles>(linker, Guest::files)?;
    preopens::add_to_linker::<_, HasFiles>(linker, Guest::files)?;
    linker.allow_shadowing(false);
    Ok(())
}

impl Call {
    pub(crate) fn view(&mut self) -> Arc<View> {
        let view = self.view.take().unwrap_or_else(|| Arc::new(View::new(self)));
        self.view.insert(view).clone()
    }
}

impl Files<'_> {
    fn answer<T>(&self, outcome: Result<T, Fault>) -> FsResult<T> {
        outcome.map_err(|fault| self.view.errno(fault).map_or_else(FsError::trap, FsError::from))
    }
}

/// The bindings name wasmtime's types for handles, and the table holds ours.
fn recast<Old: 'static, New: 'static>(handle: Resource<Old>) -> Resource<New> {
    if handle.owned() { Resource::new_own(handle.rep()) } else { Resource::new_borrow(handle.rep()) }
}

impl preopens::Host for Files<'_> {
    /// Every root is listed, mounted or not. Otherwise a guest's C library would answer for a missing
    /// one by itself, and nobody could say why it is missing. It starts relative paths at `.`.
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Resource<types::Descriptor>, String)>> {
        let roots = Root::ALL.map(|root| (root, root.name())).into_iter().chain([(Root::Workspace, ".")]);
        roots.map(|(root, name)| Ok((recast(self.table.push(Opened::Folder(root.into()))?), name.into()))).collect()
    }
}

impl types::Host for Files<'_> {
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        error.downcast()
    }

    fn filesystem_error_code(&mut self, error: Resource<wasmtime::Error>) -> wasmtime::Result<Option<ErrorCode>> {
        Ok(self.table.get(&error)?.downcast_ref().copied())
    }
}

impl types::HostDirectoryEntryStream for Files<'_> {
    async fn read_directory_entry(
        &mut self,
        stream: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        let entry = self.view.next_entry(self.table.get_mut::<Listing>(&recast(stream))?);
        Ok(self.answer(entry)?.map(|(name, kind)| DirectoryEntry { name, type_: values::kind(kind) }))
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        Ok(self.table.delete::<Listing>(recast(stream)).map(drop)?)
    }
}
