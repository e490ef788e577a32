//! Turns what an agent wrote into the text of one async function.
//!
//! The source is edited in place, never printed afresh, and no edit adds or removes a line break. So
//! the lines that QuickJS reports are the caller's own.

mod call_sites;
mod edits;
mod entry;
mod fence;
mod hooks;
mod modules;
mod parse;
mod plugin_module;
mod typescript;
mod value_names;

use std::fmt;

use oxc_allocator::Allocator;

use self::edits::Edits;
pub(crate) use self::plugin_module::{prepare_module, prepare_script_module};

/// Enough for the syntax tree of a long script; it grows for a longer one.
const ARENA_BYTES: usize = 256 << 10;

pub(crate) struct Parser {
    arena: Allocator,
}

pub(crate) struct SyntaxError {
    message: String,
    offset: usize,
    line: usize,
}

impl Parser {
    pub(crate) fn new() -> Self {
        Self { arena: Allocator::with_capacity(ARENA_BYTES) }
    }

    /// The function takes `$witmoot`, the hooks of `sdk/js/script.js`, and returns the script's value.
    pub(crate) fn to_function(&self, source: &str) -> Result<String, SyntaxError> {
        let introduced = fence::is_introduced(source).then(|| fence::without_preamble(source)).flatten();
        self.rewrite(introduced.as_ref().map_or(source, |(_, fenced)| fenced)).or_else(|error| {
            let fenced = fence::without_preamble(source).filter(|(fence_line, _)| error.line < *fence_line);
            fenced.map_or(Err(error), |(_, fenced)| self.rewrite(&fenced)).map_err(|error| error.with_advice(source))
        })
    }

    fn rewrite(&self, source: &str) -> Result<String, SyntaxError> {
        let code = fence::unwrap(source);
        let program = parse::parse(&self.arena, &code)?;
        let mut edits = Edits::new(program.source_text);
        // Where two passes insert at one place, the earlier one's text comes first.
        hooks::insert(&program, &mut edits);
        typescript::strip(&program, &mut edits)?;
        let ending = match modules::rewrite(&program, &mut edits)? {
            Some(default_export) => Some(default_export),
            None => entry::add_return(&program, &mut edits),
        };
        let mut function = String::with_capacity(code.len() + 128);
        function.push_str("(async $witmoot => {");
        edits.apply(&mut function);
        if let Some(name) = ending {
            function.extend(["\n;return ", name]);
        }
        function.push_str("\n})");
        Ok(function)
    }

    /// Where the call that QuickJS places on `line` begins, if its function has one of `names`.
    pub(crate) fn first_line_of_call(&self, source: &str, names: &[String], line: usize) -> Option<usize> {
        let code = fence::unwrap(source);
        call_sites::first_line(&parse::parse(&self.arena, &code).ok()?, names, line)
    }
}

fn line_at(code: &str, offset: usize) -> usize {
    1 + code.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

impl SyntaxError {
    /// For what was never one script, where the parser's own advice would mislead.
    fn with_advice(mut self, source: &str) -> Self {
        let advice = if source.lines().filter(|line| line.starts_with("```")).count() > 2 {
            "there is more than one fenced block; send one"
        } else if !source.contains('\n') && self.message.contains("escape") && source.contains("\\n") {
            "the line breaks arrived as the two characters \\n; encode the source as JSON only once"
        } else if source.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || ",.?'".contains(c)) {
            "this takes JavaScript; to look for an operation, write catalog.find(\"some words\")"
        } else {
            return self;
        };
        self.message = advice.into();
        self
    }

    fn new(code: &str, offset: u32, message: impl Into<String>) -> Self {
        // An error at the end belongs to the last line that has something on it.
        let offset = (offset as usize).min(code.trim_end().len());
        Self { message: message.into(), offset, line: line_at(code, offset) }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SyntaxError: {} (line {})", self.message, self.line)
    }
}
