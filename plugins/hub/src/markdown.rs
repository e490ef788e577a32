//! Puts people's text into Markdown so that it stays text: it cannot forge a heading, a verdict or a link.

use crate::input;

/// Text that stays on the line that it is put in.
pub(crate) fn inline(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in input::trim(text).chars() {
        if "\\`*_[]<>&|~$#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

/// A block quote that keeps the text's lines and their indentation.
pub(crate) fn quote(text: &str) -> String {
    let text = input::trim(text).replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\n', '\r']).map(quoted_line).collect();
    lines.join("\n").trim_end().to_owned()
}

fn quoted_line(line: &str) -> String {
    let mut words = inline(line);
    if words.is_empty() {
        return ">".into();
    }
    // These would start a list, or underline the line above into a heading.
    let digits = words.bytes().take_while(u8::is_ascii_digit).count();
    let starts_list = digits > 0 && matches!(&words.as_bytes()[digits..], [b'.' | b')'] | [b'.' | b')', b' ', ..]);
    if starts_list || words.starts_with(['-', '+', '=']) {
        words.insert(digits, '\\');
    }
    let indentation = line.len() - line.trim_start_matches([' ', '\t']).len();
    format!("> {}{words}  ", "&nbsp;".repeat(indentation))
}
