//! Reads a file of the source as clean text, however it was saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::IgnoredAny;
use witmoot_catalog::decode_text;

use super::source::{NOT_A_FILE, unreadable};
use super::surrogates::mend_surrogates;

/// For a file that is cut into pieces. Both products read theirs into one string, which Node.js ends at this size.
pub(super) const LONG_FILE_BYTES: usize = 512 << 20;

pub(super) struct Text {
    pub(super) text: String,
    /// What had to be changed to make it text.
    pub(super) repairs: Vec<String>,
}

/// Reads a file of one JSON value. Two writers at once can leave the end of the longer text after it.
pub(super) fn read_json(path: &Path, most_bytes: usize) -> Result<Text, String> {
    let Text { mut text, mut repairs } = read(path, most_bytes)?;
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>();
    let (is_whole, end) = (values.next().is_some_and(|value| value.is_ok()), values.byte_offset());
    if is_whole && text[..end].ends_with(['}', ']']) && !text[end..].trim().is_empty() {
        text.truncate(end);
        repairs.push("The text after the end of its JSON was left out.".into());
    }
    Ok(Text { text, repairs })
}

/// The error is the reason to give for skipping it.
pub(super) fn read(path: &Path, most_bytes: usize) -> Result<Text, String> {
    // Opening a pipe would wait for a writer.
    let facts = path.metadata().map_err(|error| unreadable(&error))?;
    if !facts.is_file() {
        return Err(NOT_A_FILE.into());
    } else if facts.len() > most_bytes as u64 {
        return Err(too_large(facts.len(), most_bytes));
    }
    let mut bytes = Vec::with_capacity(facts.len() as usize);
    let read = File::open(path).and_then(|file| file.take(most_bytes as u64).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(&error))?;

    let is_utf16 = matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, ..] | [_, 0, ..]);
    let (mut text, mut repairs) = match decode_text(&bytes) {
        Ok(text) => (text, Vec::new()),
        Err(fault) if is_utf16 => return Err(format!("It cannot be read: {fault}.")),
        Err(_) => {
            let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let line = valid.matches('\n').count() + 1;
            let text = decode_text(String::from_utf8_lossy(&bytes).as_bytes()).map_err(|fault| fault.to_string())?;
            (text, vec![format!("It has bytes that are not UTF-8, first on line {line}. Each is now U+FFFD.")])
        }
    };
    if path.extension().is_none_or(|extension| extension != "md") && mend_surrogates(&mut text) {
        repairs.push("It has half of a character, such as an emoji that was cut in two. That is now U+FFFD.".into());
    }
    Ok(Text { text, repairs })
}

pub(super) fn too_large(bytes: u64, most_bytes: usize) -> String {
    format!("It takes {bytes} bytes, and the limit is {most_bytes}.")
}
