//! A file as a stream. A guest has its thread to itself, so these block, and are always ready.

use std::sync::Arc;

use bytes::Bytes;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use crate::sandbox::{Fault, OpenFile, Position};

const MAX_WRITE_BYTES: usize = 256 << 10;

pub(super) struct Reader {
    pub(super) file: Arc<OpenFile>,
    pub(super) offset: u64,
}

pub(super) struct Writer {
    pub(super) file: Arc<OpenFile>,
    pub(super) position: Position,
}

#[wasmtime_wasi::async_trait]
impl Pollable for Reader {
    async fn ready(&mut self) {}
}

#[wasmtime_wasi::async_trait]
impl Pollable for Writer {
    async fn ready(&mut self) {}
}

impl InputStream for Reader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let bytes = self.file.read(self.offset, size as u64).map_err(|fault| failed(&self.file, fault))?;
        self.offset += bytes.len() as u64;
        if bytes.is_empty() && size > 0 { Err(StreamError::Closed) } else { Ok(bytes.into()) }
    }
}

impl OutputStream for Writer {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.file.write(self.position, &bytes).map_err(|fault| failed(&self.file, fault))?;
        if let Position::At(offset) = &mut self.position {
            *offset = offset.saturating_add(bytes.len() as u64);
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE_BYTES)
    }
}

fn failed(file: &OpenFile, fault: Fault) -> StreamError {
    match file.view.errno(fault) {
        Ok(errno) => StreamError::LastOperationFailed(errno.into()),
        Err(failure) => StreamError::Trap(failure.into()),
    }
}
