//! Changes to source text that keep every line where it is.

use std::borrow::Cow;

use oxc_span::Span;

pub(super) struct Edits<'a> {
    code: &'a str,
    edits: Vec<(Span, Cow<'a, str>)>,
}

impl<'a> Edits<'a> {
    pub(super) fn new(code: &'a str) -> Self {
        Self { code, edits: Vec::new() }
    }

    pub(super) fn code(&self) -> &'a str {
        self.code
    }

    /// The line breaks of the replaced text follow `text`, which must have none.
    pub(super) fn replace(&mut self, start: u32, end: u32, text: impl Into<Cow<'a, str>>) {
        self.edits.push((Span::new(start, end), text.into()));
    }

    pub(super) fn insert(&mut self, offset: u32, text: impl Into<Cow<'a, str>>) {
        self.replace(offset, offset, text);
    }

    /// Leaves a space, so that the tokens on either side stay apart.
    pub(super) fn erase(&mut self, start: u32, end: u32) {
        self.replace(start, end, " ");
    }

    /// Leaves an empty statement, so that the statements on either side stay apart.
    pub(super) fn erase_statement(&mut self, span: Span) {
        self.replace(span.start, span.end, ";");
    }

    /// Whether the latest edit reaches up to `offset`.
    pub(super) fn last_ends_at(&self, offset: u32) -> bool {
        self.edits.last().is_some_and(|(span, _)| span.end == offset)
    }

    /// An edit inside text that another replaces is dropped.
    pub(super) fn apply(mut self, output: &mut String) {
        self.edits.sort_by_key(|(span, _)| (span.start, !span.is_empty(), u32::MAX - span.end));
        let mut copied = 0;
        for (span, text) in &self.edits {
            if span.start as usize >= copied {
                output.push_str(&self.code[copied..span.start as usize]);
                output.push_str(text);
                output.extend(span.source_text(self.code).matches('\n'));
                copied = span.end as usize;
            }
        }
        output.push_str(&self.code[copied..]);
    }
}

/// Where the first token at or after `offset` starts.
pub(super) fn next_token(code: &str, offset: u32) -> u32 {
    let mut rest = code[offset as usize..].trim_start();
    loop {
        let after = match (rest.strip_prefix("//"), rest.strip_prefix("/*")) {
            (Some(comment), _) => comment.split_once('\n'),
            (_, Some(comment)) => comment.split_once("*/"),
            _ => return (code.len() - rest.len()) as u32,
        };
        rest = after.map_or("", |(_, after)| after.trim_start());
    }
}
