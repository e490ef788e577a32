//! Picks out the words of a text that say what it is about. The host stems them.

/// English words that any sentence may have, in order.
#[rustfmt::skip]
const COMMON: [&str; 124] = [
    "a", "about", "after", "again", "all", "also", "am", "an", "and", "any", "are", "as", "at", "be", "because",
    "been", "before", "being", "both", "but", "by", "can", "could", "d", "did", "didn", "do", "does", "doesn",
    "doing", "don", "during", "each", "for", "from", "had", "has", "have", "having", "he", "her", "here", "hers",
    "herself", "him", "himself", "his", "how", "i", "if", "in", "into", "is", "isn", "it", "its", "itself", "just",
    "ll", "m", "many", "me", "more", "most", "much", "my", "no", "nor", "not", "of", "on", "once", "only", "or",
    "other", "our", "ours", "own", "re", "s", "same", "she", "should", "so", "some", "such", "t", "than", "that",
    "the", "their", "theirs", "them", "themselves", "then", "there", "these", "they", "this", "those", "through",
    "to", "too", "ve", "very", "was", "wasn", "we", "were", "what", "when", "where", "which", "while", "who", "whom",
    "whose", "why", "will", "with", "would", "you", "your", "yours",
];
/// Chinese words that only join others or ask.
const COMMON_HAN: [&str; 26] = [
    "为什么",
    "為什麼",
    "什么",
    "什麼",
    "怎么",
    "怎麼",
    "哪里",
    "哪个",
    "我们",
    "他们",
    "的",
    "了",
    "是",
    "吗",
    "嗎",
    "呢",
    "吧",
    "我",
    "你",
    "他",
    "她",
    "谁",
    "哪",
    "在",
    "和",
    "何",
];

/// In lower case, with full-width letters and digits as ASCII.
pub(crate) fn fold(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{FF01}'..='\u{FF5E}' => char::from((u32::from(c) - 0xFEE0) as u8),
        _ => c,
    };
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().map(narrow).flat_map(char::to_lowercase).collect()
    }
}

/// Its words less the common ones, unless it has no others. Where a script has no spaces, each pair of
/// characters counts as a word, as in the text index, and so does each Chinese character.
pub(crate) fn telling(text: &str) -> Vec<String> {
    let text = fold(text);
    let mut plain = text.clone();
    if text.contains(is_han) {
        plain = COMMON_HAN.iter().fold(plain, |text, word| text.replace(word, " "));
    }
    let telling: Vec<String> = split(&plain).into_iter().filter(|word| !is_common(word)).collect();
    if telling.is_empty() { split(&text) } else { telling }
}

pub(crate) fn is_common(word: &str) -> bool {
    COMMON.binary_search(&word).is_ok()
}

/// Whether a text, given by its telling words, has all those of a name.
pub(crate) fn names(text: &[String], name: &str) -> bool {
    let name = telling(name);
    !name.is_empty() && name.iter().all(|word| text.contains(word))
}

/// How much a word says, as a share of what a whole word would.
pub(crate) fn substance(word: &str) -> f64 {
    match (word.chars().count(), word.chars().all(is_hiragana), word.chars().all(is_unspaced)) {
        // Mostly particles and endings.
        (_, true, _) => 0.2,
        (1, _, true) => 0.5,
        _ => 1.0,
    }
}

/// A pair of characters may be the end of one word and the start of the next.
pub(crate) fn is_pair(word: &str) -> bool {
    word.chars().count() == 2 && word.chars().all(is_unspaced)
}

/// How many tokens a language model would make of a text. It errs on the high side for English prose.
pub(crate) fn tokens(text: &str) -> u32 {
    let quarters = text.chars().map(|c| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ => 2 * c.len_utf8().max(2) as u32 - 2,
    });
    quarters.sum::<u32>().div_ceil(4)
}

fn split(text: &str) -> Vec<String> {
    let is_gap = |c: char| !c.is_alphanumeric() && !matches!(c, '\u{300}'..='\u{36F}' | '\u{900}'..='\u{109F}');
    let script = |c: char| (is_unspaced(c), is_hiragana(c));
    let mut words = Vec::new();
    for mut rest in text.split(is_gap) {
        while let Some(first) = rest.chars().next() {
            let (run, after) = rest.split_at(rest.find(|c| script(c) != script(first)).unwrap_or(rest.len()));
            rest = after;
            if !is_unspaced(first) || run.len() == first.len_utf8() {
                words.push(run.to_owned());
                continue;
            }
            let chars: Vec<char> = run.chars().collect();
            words.extend(chars.windows(2).map(String::from_iter));
            words.extend(chars.iter().filter(|c| is_han(**c)).map(char::to_string));
        }
    }
    words
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{309F}')
}

/// Thai, Lao, Myanmar, Khmer, kana, Hangul and Han: those that the text index keeps as pairs.
fn is_unspaced(c: char) -> bool {
    is_han(c)
        || matches!(c,
            '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3005}'..='\u{30FF}' | '\u{AC00}'..='\u{D7AF}')
}
