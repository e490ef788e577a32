//! People's text.

use serde::Serialize;

/// What redaction and erasure leave of a text.
pub const REDACTED: &str = "[redacted]";

/// Drops the white space at both ends, and a byte order mark.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}')
}

/// Whether nothing in it would be seen.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}'))
}

/// The start of a text, on one line, for a summary or an error.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c });
    let mut start: String = chars.by_ref().take(most_chars).collect();
    start.extend(chars.next().map(|_| '…'));
    start
}

/// An enum's case as callers and indexes spell it.
pub fn spelling(case: impl Serialize) -> String {
    serde_json::to_string(&case).unwrap_or_default().trim_matches('"').to_owned()
}
