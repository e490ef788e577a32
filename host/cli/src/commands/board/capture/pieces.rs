//! Reads text of any length in pieces of whole characters.

use std::io::{self, Read};

/// With the scanner's state, and escaped as JSON, a piece stays within the limit on a call's arguments.
const PIECE_BYTES: u64 = 256 << 10;

/// Makes a UTF-16 unit of two bytes.
type Unit = fn([u8; 2]) -> u16;

pub(super) struct Pieces<R> {
    source: R,
    /// The start of a character that the last piece ended in.
    held: Vec<u8>,
    /// PowerShell's `>` writes UTF-16.
    utf16: Option<Unit>,
    started: bool,
}

impl<R: Read> Pieces<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, held: Vec::new(), utf16: None, started: false }
    }

    /// A piece, and whether more may follow. Damaged characters become U+FFFD.
    pub(super) fn read(&mut self) -> io::Result<(String, bool)> {
        let mut bytes = std::mem::take(&mut self.held);
        let more = self.source.by_ref().take(PIECE_BYTES).read_to_end(&mut bytes)? as u64 == PIECE_BYTES;
        if !std::mem::replace(&mut self.started, true) {
            self.utf16 = match bytes[..] {
                [0xFF, 0xFE, ..] | [b'{' | b'[', 0, ..] => Some(u16::from_le_bytes),
                [0xFE, 0xFF, ..] | [0, b'{' | b'[', ..] => Some(u16::from_be_bytes),
                _ => None,
            };
        }
        let Some(unit) = self.utf16 else {
            let last_start = bytes.iter().rev().take(4).position(|byte| byte & 0xC0 != 0x80);
            if let Some(back) = last_start.filter(|_| more) {
                self.held = bytes.split_off(bytes.len() - 1 - back);
            }
            return Ok((String::from_utf8_lossy(&bytes).into_owned(), more));
        };
        let mut units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        if units.pop_if(|last| more && (0xD800..0xDC00).contains(last)).is_some() {
            self.held = bytes.split_off(bytes.len() - 2);
        }
        Ok((String::from_utf16_lossy(&units), more))
    }
}
