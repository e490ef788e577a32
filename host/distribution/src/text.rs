//! Strangers' text, made fit to show.

/// Room for a sentence or two.
const MAX_CHARACTERS: usize = 300;

/// One short line, with nothing in it that moves the cursor, reorders text or cannot be seen.
pub(crate) fn one_line(text: &str) -> String {
    let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let mut characters = spaced.map(|c| if is_hidden(c) { char::REPLACEMENT_CHARACTER } else { c });
    let mut line: String = characters.by_ref().take(MAX_CHARACTERS).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// The joiners U+200C and U+200D stay, because Persian, Indic scripts and emoji are spelt with them.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{FEFF}')
        || matches!(c, '\u{2060}'..='\u{206F}' | '\u{E0000}'..='\u{E007F}')
}
