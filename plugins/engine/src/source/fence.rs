//! Removes what may surround a script: a byte order mark, a Markdown fence and a shebang.

use std::borrow::Cow;

/// The code, on the lines where it stood.
pub(super) fn unwrap(source: &str) -> Cow<'_, str> {
    let text = source.trim_start_matches(|character: char| character.is_whitespace() || character == '\u{feff}');
    let (mut code, mut start) = (text, source.len() - text.len());
    if let Some((inner, offset)) = inside_fence(text) {
        code = inner.trim_start();
        start += offset + inner.len() - code.len();
    }
    if code.starts_with("#!") {
        code = &code[code.find('\n').unwrap_or(code.len())..];
    }
    match source[..start].matches('\n').count() {
        0 => Cow::Borrowed(code),
        lines => Cow::Owned("\n".repeat(lines) + code),
    }
}

/// The line of the first fence, and the source with the prose before it blanked out. Only for a source
/// that does not parse as it is, since a template literal may hold a fence.
pub(super) fn without_preamble(source: &str) -> Option<(usize, String)> {
    let start = source.find("\n```").filter(|_| !source.trim_start().starts_with("```"))?;
    let breaks = source[..start].matches('\n').count();
    Some((breaks + 2, "\n".repeat(breaks) + &source[start..]))
}

/// Whether a fence follows a line such as `Code:`, which would otherwise parse as a label and some templates.
pub(super) fn is_introduced(source: &str) -> bool {
    let preamble = source.split_once("\n```").map_or("", |(preamble, _)| preamble);
    preamble.trim_end().ends_with(':') && !preamble.contains('`') && !preamble.contains("/*")
}

/// What is inside the fence that opens `text`, and where it starts. The fence need not be closed.
fn inside_fence(text: &str) -> Option<(&str, usize)> {
    let mark =
        ['`', '~'].into_iter().find(|mark| text.chars().take_while(|character| character == mark).count() >= 3)?;
    let opened = text.trim_start_matches(mark);
    let fence = &text[..text.len() - opened.len()];
    let inner = after_language(opened);
    let start = text.len() - inner.len();
    if let Some(code) = inner.trim_end().strip_suffix(fence) {
        // A closing fence on a line of its own may be longer than the opening one.
        let bare = code.trim_end_matches(mark);
        return Some((if bare.ends_with('\n') { bare } else { code }, start));
    }
    // Prose may follow the closing fence.
    let closing = inner.rfind(&format!("\n{fence}"));
    Some((&inner[..closing.unwrap_or(inner.len())], start))
}

fn after_language(opened: &str) -> &str {
    let named = opened.trim_start_matches([' ', '\t']);
    let (word, rest) = named.split_at(named.find(char::is_whitespace).unwrap_or(named.len()));
    let known = ["js", "javascript", "mjs", "ts", "typescript"].iter().any(|name| name.eq_ignore_ascii_case(word));
    let (line_rest, _) = rest.split_once('\n').unwrap_or((rest, ""));
    let alone = rest.contains('\n') && line_rest.trim().is_empty() && word.chars().all(char::is_alphanumeric);
    if known || alone { rest } else { opened }
}
