//! Writes the components that commands make.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

const WASM_MAGIC: &[u8] = b"\0asm";

/// Replaces only another component, so that a slip in `--output` cannot cost a source file.
pub(crate) fn write_component(file: &Path, bytes: &[u8]) -> Result<()> {
    let mut start = Vec::new();
    if file.is_file() {
        File::open(file).and_then(|file| file.take(WASM_MAGIC.len() as u64).read_to_end(&mut start)).ok();
    }
    ensure!(
        WASM_MAGIC.starts_with(&start),
        "{} exists and is not WebAssembly, so it is not replaced; give another --output",
        file.display()
    );
    replace(file, bytes).with_context(|| format!("cannot write {}", file.display()))
}

/// The file is often the only copy, so a failed write must leave it whole.
fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some(file) = file.canonicalize().ok().filter(|file| file.is_file()) else {
        return file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, bytes));
    };
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(file.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist(&file)?;
    Ok(())
}
