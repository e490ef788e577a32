//! Text files as editors save them.

use crate::{Invalid, invalid};

/// Reads UTF-8 or UTF-16, with or without a byte-order mark, and makes line ends `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String, Invalid> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes)?,
        [1..=255, 0, 1..=255, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, 0, 1..=255, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        _ => decode_utf8(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes))?,
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The error is one line, which starts with where the fault is.
pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    toml::from_str(text).map_err(|error| {
        let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        let (problem, written) = (error.message().trim_end().replace('\n', "; "), text.lines().nth(line - 1));
        let written = written.filter(|_| error.span().is_some_and(|span| !span.is_empty() || span.start > 0));
        let Some(written) = written.map(str::trim).filter(|written| !written.is_empty() && !has_password(written))
        else {
            return invalid!("line {line}: {problem}");
        };
        let advice = advice(written, &problem).map_or(String::new(), |advice| format!("; {advice}"));
        invalid!("line {line}: {problem}, in `{written:.80}`{advice}")
    })
}

/// Such a line is not quoted.
fn has_password(written: &str) -> bool {
    written.contains("password=") || written.split_once("://").is_some_and(|(_, rest)| rest.contains('@'))
}

/// For slips that the parser's own words do not explain.
fn advice(written: &str, problem: &str) -> Option<&'static str> {
    Some(match written.split(['=', ' ']).next() {
        _ if written.contains('\u{a0}') => "replace its no-break space with a plain one",
        _ if problem.contains("quot") && written.contains(['“', '”', '‘', '’']) => "use straight quotes",
        _ if written.contains('\\') && (problem.contains("escape") || problem.contains("unicode")) => {
            "put text that has backslashes in single quotes"
        }
        _ if problem.contains("expected a sequence") => "put the value in [brackets]",
        _ if problem.contains("invalid type: string") => "leave out the quotes",
        Some("version") => "give three numbers in quotes, such as \"1.0.0\"",
        Some("files") => "give \"read\" or \"read-write\"",
        _ => return None,
    })
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

fn decode_utf8(bytes: &[u8]) -> Result<String, Invalid> {
    std::str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        invalid!("line {} is not UTF-8 text; save the file as UTF-8", line_at(bytes, error.valid_up_to()))
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Invalid> {
    let (pairs, rest) = bytes.as_chunks::<2>();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok().filter(|_| rest.is_empty()).ok_or_else(|| invalid!("the UTF-16 text is damaged; save the file as UTF-8"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_encoding_alike() {
        let saved = "name = \"天气\"\r\n";
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
        let marked = format!("\u{feff}{saved}");
        for bytes in [
            saved.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(saved, u16::to_le_bytes),
        ] {
            assert_eq!(decode_text(&bytes).unwrap(), "name = \"天气\"\n");
        }
    }

    #[test]
    fn names_the_line_in_another_encoding() {
        assert!(decode_text(b"a\ncaf\xE9").unwrap_err().0.starts_with("line 2 is not UTF-8"));
    }
}
