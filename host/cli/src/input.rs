//! Reads the files that commands are given.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Far above any manifest or configuration file.
const MAX_TEXT_BYTES: usize = 4 << 20;

/// Reads a file, or standard input for `-`. It stops one byte past `limit`, so the caller can refuse it.
pub(crate) fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    ensure!(!path.is_dir(), "cannot read {}: it is a folder; name a file", path.display());
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
    let done = match path.as_os_str() == "-" {
        true => read(&mut io::stdin()),
        false => File::open(path).and_then(|mut file| read(&mut file)),
    };
    done.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let bytes = read_up_to(path, limit)?;
    ensure!(bytes.len() <= limit, "{} is larger than the limit of {} MiB", path.display(), limit >> 20);
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode(path, &read(path, MAX_TEXT_BYTES)?)
}

pub(crate) fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    witmoot_catalog::decode_text(bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// For an argument or a variable, to which `"$(cat FILE)"` brings the file's byte order mark.
pub(crate) fn without_bom(word: OsString) -> OsString {
    word.to_str().and_then(|text| text.strip_prefix('\u{feff}')).map(OsString::from).unwrap_or(word)
}
