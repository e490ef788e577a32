//! Comments around a Markdown cell that would not read back as itself: one that holds a title, say, or
//! follows another. They are found by line, before the Markdown is parsed, so an open fence cannot hide one.

use witmoot_sdk::{Error, Result};

const COMMENT: &str = "<!--";
const OPEN: &str = "<!-- witmoot:markdown -->";
const CLOSE: &str = "<!-- /witmoot:markdown -->";

pub(super) enum Part {
    /// Exactly one Markdown cell.
    Enclosed(String),
    Bare(String),
}

pub(super) fn enclose(text: &str) -> String {
    format!("{OPEN}\n{}\n{CLOSE}", escape(text))
}

/// Puts a backslash into each line that is a marker, or would be one without its backslashes.
pub(super) fn escape(text: &str) -> String {
    let escape = |line: &str| if is_like_marker(line) { line.replacen(COMMENT, "<!--\\", 1) } else { line.into() };
    text.split('\n').map(escape).collect::<Vec<_>>().join("\n")
}

pub(super) fn split(text: &str) -> Result<Vec<Part>> {
    let (mut parts, mut lines, mut is_inside) = (Vec::new(), Vec::new(), false);
    for line in text.split('\n') {
        if line.trim_end() == if is_inside { CLOSE } else { OPEN } {
            let text = std::mem::take(&mut lines).join("\n");
            parts.push(if is_inside { Part::Enclosed(text) } else { Part::Bare(text) });
            is_inside = !is_inside;
        } else {
            lines.push(if is_like_marker(line) { line.replacen('\\', "", 1) } else { line.into() });
        }
    }
    if is_inside {
        return Err(Error::invalid_argument(format!("The last {OPEN} is never closed. End its cell with {CLOSE}.")));
    }
    parts.push(Part::Bare(lines.join("\n")));
    Ok(parts)
}

fn is_like_marker(line: &str) -> bool {
    let rest = line.trim_end().strip_prefix(COMMENT).map(|rest| rest.trim_start_matches('\\'));
    rest.is_some_and(|rest| [OPEN, CLOSE].iter().any(|marker| marker.strip_prefix(COMMENT) == Some(rest)))
}
