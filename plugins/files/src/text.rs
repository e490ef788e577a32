//! What makes a file text, and the habits of one that an edit has to keep.

use std::fs::File;
use std::io::Read;

use witmoot_sdk::{Error, Result};

use crate::path::failed;

pub const BOM: &str = "\u{feff}";
/// The most that is held in memory at once: a file to edit or search, or a page.
pub const MAX_BYTES: usize = 8 << 20;
/// As far as Git looks for the NUL that marks a binary file.
const SNIFFED_BYTES: usize = 8_000;

pub fn is_binary(start: &[u8]) -> bool {
    start[..start.len().min(SNIFFED_BYTES)].contains(&0)
}

/// Up to `most` bytes of a file.
pub fn start_of(path: &str, most: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
}

pub fn read_whole(verb: &str, path: &str) -> Result<String> {
    let bytes = start_of(path, MAX_BYTES + 1).map_err(failed(verb, path))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::new("limit", format!("Cannot {verb} {path}: it is larger than {} MiB.", MAX_BYTES >> 20)));
    }
    String::from_utf8(bytes).ok().filter(|text| !is_binary(text.as_bytes())).ok_or_else(|| not_text(path))
}

/// None for a file that is binary, too large or unreadable.
pub fn searchable(path: &str) -> Option<Vec<u8>> {
    let file = File::open(path).ok()?;
    let size = usize::try_from(file.metadata().ok()?.len()).ok().filter(|size| *size <= MAX_BYTES)?;
    let mut bytes = Vec::with_capacity(size + 1);
    file.take(MAX_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes).filter(|bytes| !is_binary(bytes))
}

pub fn not_text(path: &str) -> Error {
    Error::invalid_argument(format!(
        "{path} is binary, or text that is not UTF-8. Read or write its bytes with `encoding: \"base64\"`."
    ))
}

/// Whether most of its lines end in CRLF.
pub fn uses_crlf(bytes: &[u8]) -> bool {
    let endings = bytes.iter().filter(|byte| **byte == b'\n').count();
    2 * bytes.windows(2).filter(|pair| pair == b"\r\n").count() > endings
}

pub fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
