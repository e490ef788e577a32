//! What a run logs, and the standard streams that lead there.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use crate::Limits;
pub(crate) use crate::capability::wit::log::Level;
use crate::capability::wit::scripts::Line;
use crate::failure::excerpt;
use crate::run::Run;

/// Counted for each line, so that a flood of empty ones reaches the limit too.
const LINE_OVERHEAD: usize = 16;
/// A stream's line is broken here, so that one without an end is not held back for ever.
const MAX_LINE_BYTES: usize = 16 << 10;
const LAST_WORDS_CHARS: usize = 400;

/// Where a run's lines go.
pub(crate) enum Logs {
    Reply(Shown),
    /// To the plugin that started the run, with the bytes so far.
    Transcript(Vec<Line>, usize),
    Parents,
}

/// The lines that a reply will show, and a count of the rest.
#[derive(Default)]
pub(crate) struct Shown {
    shown: Vec<String>,
    shown_chars: usize,
    lines: usize,
    bytes: usize,
    cut: bool,
}

impl Default for Logs {
    fn default() -> Self {
        Self::Reply(Shown::default())
    }
}

impl Logs {
    /// Returns false once the run has logged more than it may.
    pub(crate) fn push(&mut self, level: Level, text: String, limits: &Limits) -> bool {
        match self {
            Self::Reply(shown) => shown.push(marked(level, text), limits),
            Self::Transcript(lines, bytes) => {
                *bytes += text.len() + LINE_OVERHEAD;
                lines.extend((*bytes <= limits.logs).then_some(Line { level, text }));
                *bytes <= limits.logs
            }
            Self::Parents => true,
        }
    }

    /// The lines for a reply, and whether any were cut.
    pub(crate) fn shown(self) -> (Vec<String>, bool) {
        if let Self::Reply(shown) = self { shown.finish() } else { Default::default() }
    }

    pub(crate) fn transcript(self) -> Vec<Line> {
        if let Self::Transcript(lines, _) = self { lines } else { Vec::new() }
    }
}

fn marked(level: Level, text: String) -> String {
    match level {
        Level::Debug => format!("[debug] {text}"),
        Level::Info => text,
        Level::Warn => format!("[warn] {text}"),
        Level::Error => format!("[error] {text}"),
    }
}

impl Shown {
    fn push(&mut self, line: String, limits: &Limits) -> bool {
        self.lines += 1;
        self.bytes += line.len() + LINE_OVERHEAD;
        if !self.cut {
            let room = limits.result.saturating_sub(self.shown_chars);
            // Three more for the quotes and comma that JSON adds.
            self.shown_chars += line.chars().count() + 3;
            self.cut = self.shown_chars > limits.result;
            self.shown.push(if self.cut { excerpt(&line, room) } else { line });
        }
        self.bytes <= limits.logs
    }

    fn finish(mut self) -> (Vec<String>, bool) {
        if self.cut {
            let (lines, bytes) = (self.lines, self.bytes - self.lines * LINE_OVERHEAD);
            self.shown.push(format!("... [truncated: the run logged {bytes} bytes in {lines} lines]"));
        }
        (self.shown, self.cut)
    }
}

/// A guest's standard output and error.
#[derive(Clone)]
pub(crate) struct Console(Arc<Lines>);

struct Lines {
    run: Arc<Run>,
    prefix: String,
    unfinished: Mutex<Vec<u8>>,
    /// Kept because a guest that is about to trap usually says why.
    recent: Mutex<[String; 3]>,
}

impl Console {
    pub(crate) fn new(run: Arc<Run>, prefix: String) -> Self {
        Self(Arc::new(Lines { run, prefix, unfinished: Mutex::default(), recent: Mutex::default() }))
    }

    /// Logs a last line that has no end, and returns the last few.
    pub(crate) fn finish(&self) -> String {
        let rest = std::mem::take(&mut *self.0.unfinished.lock());
        if !rest.is_empty() {
            self.0.emit(&rest);
        }
        self.0.recent.lock().join(" ").trim().to_owned()
    }
}

impl Lines {
    fn emit(&self, line: &[u8]) {
        let line = self.run.disclosed.mask(String::from_utf8_lossy(line).into());
        let line = line.trim_end();
        self.run.log(Level::Info, &self.prefix, line);
        // Rust's panic hook advises setting a variable that no guest can be given.
        if !line.is_empty() && !line.contains("RUST_BACKTRACE") {
            let mut recent = self.recent.lock();
            recent.rotate_left(1);
            recent[2] = excerpt(line, LAST_WORDS_CHARS);
        }
    }
}

impl IsTerminal for Console {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Console {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Console {
    async fn ready(&mut self) {}
}

impl OutputStream for Console {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut unfinished = self.0.unfinished.lock();
        for byte in bytes {
            unfinished.push(byte);
            if byte == b'\n' || unfinished.len() >= MAX_LINE_BYTES {
                self.0.emit(&std::mem::take(&mut *unfinished));
                self.0.run.check().map_err(|failure| StreamError::Trap(failure.into()))?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_LINE_BYTES)
    }
}
