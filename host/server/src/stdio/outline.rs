//! Finds the id of a message that cannot be parsed, or is too large to keep, so that its sender gets an answer.

use rmcp::model::RequestId;
use serde::Deserialize;

/// Far more than the top level of a JSON-RPC message needs.
const MAX_OUTLINE_BYTES: usize = 4096;

/// A JSON text with everything below its top level left out. The id often comes last, after the bulk.
#[derive(Default)]
pub(super) struct Outline {
    text: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

#[derive(Default, Deserialize)]
pub(super) struct Envelope {
    pub id: Option<RequestId>,
    pub method: Option<String>,
}

impl Outline {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(bytes);
        outline
    }

    pub(super) fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if !self.in_string => self.depth += 1,
                b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if depth_before.min(self.depth) <= 1 && self.text.len() < MAX_OUTLINE_BYTES {
                self.text.push(byte);
            }
        }
    }

    pub(super) fn envelope(&self) -> Envelope {
        let text = self.text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.text);
        serde_json::from_slice(text).unwrap_or_default()
    }
}
