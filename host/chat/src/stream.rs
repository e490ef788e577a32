//! Splits a response's body into JSON chunks.
//!
//! A strict reader of server-sent events would not do: llama.cpp has sent errors in a field called `error`,
//! Ollama sends them as a bare line of JSON, and some servers ignore `stream` and send one object.

use serde_json::{Value, json};

use crate::error::Setback;

#[derive(Default)]
pub(crate) struct Chunks {
    unread: Vec<u8>,
    /// How much of `unread` is known to have no line break.
    searched: usize,
    /// The start of an event whose data has several lines.
    data: String,
    is_one_object: Option<bool>,
    pub(crate) is_done: bool,
}

impl Chunks {
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<Vec<Value>, Setback> {
        self.unread.extend_from_slice(bytes);
        let is_text = |byte: &&u8| byte.is_ascii_graphic();
        self.is_one_object = self.is_one_object.or_else(|| Some(*bytes.iter().find(is_text)? == b'{'));
        let searched = std::mem::replace(&mut self.searched, self.unread.len());
        let last_break = self.unread[searched..].iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
        let Some(end) = last_break.filter(|_| self.is_one_object == Some(false)) else { return Ok(Vec::new()) };
        let lines: Vec<u8> = self.unread.drain(..=searched + end).collect();
        self.searched = self.unread.len();
        self.read_lines(&lines)
    }

    /// At the end of the body. What does not parse then was cut short, and is left out.
    pub(crate) fn finish(&mut self) -> Vec<Value> {
        let rest = std::mem::take(&mut self.unread);
        if self.is_one_object != Some(true) {
            return self.read_lines(&rest).unwrap_or_default();
        }
        let object = serde_json::from_str(String::from_utf8_lossy(&rest).trim_start_matches('\u{feff}')).ok();
        self.is_done = object.is_some();
        object.into_iter().collect()
    }

    fn read_lines(&mut self, lines: &[u8]) -> Result<Vec<Value>, Setback> {
        let mut chunks = Vec::new();
        for line in String::from_utf8_lossy(lines).split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}')) {
            match line.split_once(':').map(|(field, value)| (field, value.trim())) {
                _ if self.is_done => break,
                Some(("data", "[DONE]")) if self.data.is_empty() => self.is_done = true,
                Some(("data", data)) => chunks.extend(self.read_data(data)?),
                Some(("error", error)) => {
                    chunks.push(json!({ "error": serde_json::from_str(error).unwrap_or_else(|_| json!(error)) }));
                }
                _ if line.starts_with('{') => chunks.extend(self.read_data(line)?),
                _ => {}
            }
        }
        Ok(chunks)
    }

    fn read_data(&mut self, data: &str) -> Result<Option<Value>, Setback> {
        const MAX_UNFINISHED_BYTES: usize = 64 << 10;
        self.data.push_str(data);
        match serde_json::from_str(&self.data) {
            Ok(chunk) => {
                self.data.clear();
                Ok(Some(chunk))
            }
            Err(error) if error.is_eof() && self.data.len() < MAX_UNFINISHED_BYTES => Ok(None),
            Err(error) => Err(Setback::passing(format!("sent an event that is not JSON ({error})"))),
        }
    }
}
