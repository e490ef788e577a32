//! Keeps a query from a model that cannot read it, whose cosines would be high and mean nothing.

use crate::words;
use witmoot_sdk::embed;

const MULTILINGUAL: &str = "paraphrase-multilingual-MiniLM-L12-v2";
const ENGLISH_FAMILIES: [&str; 3] = ["all-minilm", "all-mpnet", "multi-qa"];

/// The note for a query that is mostly not in Latin script, if there is no model that may read it.
pub(super) fn obstacle(query: &str) -> Option<String> {
    if query.is_ascii() || is_mostly_latin(query) {
        return None;
    }
    let cause = match embed::model() {
        Ok(model) if is_english_only(&model) => format!("Recall goes by text alone: {model} reads only English."),
        Ok(_) => return None,
        Err(error) => super::text_alone(&error),
    };
    Some(format!("{cause} This query's language needs a model such as {MULTILINGUAL}."))
}

fn is_mostly_latin(text: &str) -> bool {
    let text = words::fold(text);
    let letters = text.chars().filter(|c| c.is_alphabetic());
    let latin = letters.clone().filter(|c| matches!(c, 'a'..='\u{2AF}' | '\u{1E00}'..='\u{1EFF}'));
    2 * latin.count() >= letters.count()
}

fn is_english_only(model: &str) -> bool {
    let name = model.to_ascii_lowercase();
    ENGLISH_FAMILIES.iter().any(|family| name.contains(family))
        || name.split(['-', ':', '.']).skip(1).any(|part| part == "en")
}
