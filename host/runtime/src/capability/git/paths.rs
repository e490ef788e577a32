//! Paths as git prints them, and as guests get them.

/// Every path has one spelling, and no two share one.
pub(super) fn spell_path(bytes: &[u8]) -> String {
    let mut path = String::new();
    for chunk in bytes.utf8_chunks() {
        path.push_str(&chunk.valid().replace('\\', r"\x5c"));
        path.extend(chunk.invalid().iter().map(|byte| format!(r"\x{byte:02x}")));
    }
    path
}

/// Git writes an unusual path as a string of C.
pub(super) fn unquote(text: &str) -> Vec<u8> {
    let Some(quoted) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else { return text.into() };
    let (mut bytes, mut path) = (quoted.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        path.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first - b'0', |sum, digit| (sum << 3) | (digit & 7))
            }
            Some(letter) => b"abtnvfr".iter().position(|it| *it == letter).map_or(letter, |index| index as u8 + 7),
        });
    }
    path
}
