//! An open file. All that is written through it is one side effect, which ends when it is closed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use cap_primitives::fs::Metadata;
use parking_lot::Mutex;
use wasmtime_wasi::p2::bindings::filesystem::types::ErrorCode;

use super::database::Handle;
use super::{Fault, GuestPath, Opening, View};
use crate::effect::Effect;

/// A guest chooses how much to ask for, and the host has to hold it.
const MAX_READ_BYTES: u64 = 256 << 10;

pub(crate) struct OpenFile {
    pub(crate) view: Arc<View>,
    pub(crate) path: GuestPath,
    pub(crate) is_readable: bool,
    pub(crate) is_writable: bool,
    file: Handle,
    change: Mutex<Change>,
    _counted: Arc<()>,
}

#[derive(Clone, Copy)]
pub(crate) enum Position {
    At(u64),
    End,
}

#[derive(Default)]
struct Change {
    /// None until the file is first changed.
    effect: Option<Effect>,
    bytes: u64,
    /// Room that was paid for by growing the file, and that writing into it does not pay for again.
    prepaid: u64,
    has_failed: bool,
}

impl OpenFile {
    /// `effect` is its creation, if it is new.
    pub(super) fn new(
        view: Arc<View>,
        path: GuestPath,
        file: Handle,
        how: Opening,
        effect: Option<Effect>,
        counted: Arc<()>,
    ) -> Self {
        let (is_readable, is_writable) = (how.read || !how.write, how.write || how.truncate);
        let change = Mutex::new(Change { effect, ..Change::default() });
        Self { view, path, is_readable, is_writable, file, change, _counted: counted }
    }

    pub(crate) fn metadata(&self) -> Result<Metadata, Fault> {
        Ok(Metadata::from_file(&self.file)?)
    }

    /// Empty at the end of the file.
    pub(crate) fn read(&self, offset: u64, wanted: u64) -> Result<Vec<u8>, Fault> {
        if !self.is_readable {
            return Err(ErrorCode::BadDescriptor.into());
        }
        let (mut file, mut bytes) = (&*self.file, vec![0; wanted.min(MAX_READ_BYTES) as usize]);
        file.seek(SeekFrom::Start(offset))?;
        let read = file.read(&mut bytes)?;
        bytes.truncate(read);
        Ok(bytes)
    }

    pub(crate) fn write(&self, position: Position, bytes: &[u8]) -> Result<(), Fault> {
        let size = self.file.metadata()?.len();
        let (gap, within) = match position {
            Position::At(offset) => (offset.saturating_sub(size), size.saturating_sub(offset)),
            Position::End => (0, 0),
        };
        let prepaid = within.min(bytes.len() as u64).min(self.change.lock().prepaid);
        self.change(gap.saturating_add(bytes.len() as u64 - prepaid), |mut file| {
            set_appending(file, matches!(position, Position::End))?;
            file.seek(if let Position::At(offset) = position { SeekFrom::Start(offset) } else { SeekFrom::End(0) })?;
            file.write_all(bytes)
        })?;
        self.change.lock().prepaid -= prepaid;
        Ok(())
    }

    pub(crate) fn set_size(&self, size: u64) -> Result<(), Fault> {
        let growth = size.saturating_sub(self.file.metadata()?.len());
        self.change(growth, |file| file.set_len(size))?;
        self.change.lock().prepaid += growth;
        Ok(())
    }

    pub(crate) fn sync(&self) -> Result<(), Fault> {
        Ok(self.file.sync_all()?)
    }

    fn change(&self, bytes: u64, work: impl FnOnce(&File) -> io::Result<()>) -> Result<(), Fault> {
        if !self.is_writable {
            return Err(ErrorCode::BadDescriptor.into());
        }
        let mut change = self.change.lock();
        let outcome = self.view.charge(bytes).and_then(|()| {
            if change.effect.is_none() {
                change.effect = Some(self.view.announce(&format!("Writing {}", self.path))?);
            }
            Ok(work(&self.file)?)
        });
        match outcome {
            Ok(()) => change.bytes += bytes,
            Err(_) => change.has_failed = true,
        }
        outcome
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        let Change { effect: Some(effect), bytes, has_failed, .. } = std::mem::take(self.change.get_mut()) else {
            return;
        };
        let outcome =
            format!("Wrote {bytes} bytes to {}{}", self.path, if has_failed { "; a write failed" } else { "" });
        if let Err(failure) = effect.conclude(&outcome) {
            self.view.run.stop(failure);
        }
    }
}

/// So that two callers who append to one file do not overwrite each other.
#[cfg(unix)]
fn set_appending(file: &File, appends: bool) -> io::Result<()> {
    use rustix::fs::{OFlags, fcntl_setfl};
    Ok(fcntl_setfl(file, if appends { OFlags::NONBLOCK | OFlags::APPEND } else { OFlags::NONBLOCK })?)
}

#[cfg(not(unix))]
fn set_appending(_: &File, _: bool) -> io::Result<()> {
    Ok(())
}
