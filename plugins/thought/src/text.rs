//! What is read out of a thought's text.

use crate::limits;
pub(crate) use witmoot_sdk::text::spelling;

const DERIVED_TITLE_CHARS: usize = 80;

/// The start of some text, on one line, with an ellipsis if there was more.
pub(crate) fn excerpt(text: &str, most_chars: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(most_chars).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// The first sentence, without Markdown's marks.
pub(crate) fn title(content: &str) -> String {
    let mut lines = content.lines().map(|line| line.trim_start_matches(['#', '>', ' ', '\t']));
    let line = lines.find(|line| !line.starts_with("```") && line.contains(char::is_alphanumeric)).unwrap_or(content);
    let line = line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).unwrap_or(line);
    let line = line.replace("**", "").replace('`', "");
    let ends_sentence = |&(at, mark): &(usize, char)| match mark {
        '。' | '！' | '？' => true,
        // The dot of "1. First" ends nothing.
        '.' | '!' | '?' => line[at + 1..].starts_with(' ') && line[..at].contains(char::is_alphabetic),
        _ => false,
    };
    let end = line.char_indices().find(ends_sentence).map_or(line.len(), |(at, mark)| at + mark.len_utf8());
    let title = excerpt(&line[..end], DERIVED_TITLE_CHARS);
    if title.is_empty() { "Untitled".into() } else { title }
}

/// The numbers cited as `S3`. A thought's own label, `S3|H|`, is no citation, nor is an anchor in
/// another session, `@keyword:S3` or `@keyword:S3-S5`.
pub(crate) fn references(content: &str) -> Vec<u32> {
    let content = label(content).map_or(content, |(_, rest)| rest);
    let phrases = content.split(|c: char| !c.is_ascii_alphanumeric() && !"@:-_".contains(c));
    let words = phrases.filter(|phrase| !phrase.starts_with('@')).flat_map(|phrase| phrase.split([':', '-']));
    let mut numbers = Vec::new();
    for number in words.filter_map(|word| word.strip_prefix('S')?.parse().ok()) {
        if numbers.len() < limits::REFERENCES && !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    numbers
}

/// Splits `S3|H|text` into its letter and its text.
pub(crate) fn label(content: &str) -> Option<(&str, &str)> {
    let (number, rest) = content.strip_prefix('S')?.split_once('|')?;
    let (letter, rest) = rest.split_once('|')?;
    (number.parse::<u32>().is_ok() && letter.len() == 1).then_some((letter, rest))
}
