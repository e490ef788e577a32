//! Comparing names as people and models type them.

/// Beyond this a name is no misspelling, and comparing it would only cost time.
const LONGEST_COMPARED: usize = 200;

/// A name without its letter case and separators, so that `parent_id` equals `parentId`.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for c in name.chars().filter(|c| !matches!(c, '-' | '_' | ' ')) {
        if c.is_ascii() { folded.push(c.to_ascii_lowercase()) } else { folded.extend(c.to_lowercase()) }
    }
    folded
}

/// The candidate that `name` was most likely meant to be.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = fold(name).chars().take(LONGEST_COMPARED).collect();
    let likeness = |candidate: &str| {
        let candidate = fold(candidate);
        // A missing or extra part, as in `session.list` for `thought.session.list`, is a near miss.
        let overlaps = !name.is_empty() && (candidate.contains(&name) || name.contains(&candidate));
        strsim::normalized_damerau_levenshtein(&name, &candidate) + if overlaps { 0.3 } else { 0.0 }
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}

/// The nearest candidate, if `name` looks like a slip for it rather than another word.
pub fn misspelt<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded: String = fold(name).chars().take(LONGEST_COMPARED).collect();
    nearest(name, candidates).filter(|candidate| {
        let candidate = fold(candidate);
        let is_part =
            folded.len().min(candidate.len()) > 1 && (candidate.contains(&folded) || folded.contains(&candidate));
        is_part || strsim::damerau_levenshtein(&folded, &candidate) <= 1 + folded.len() / 8
    })
}

/// Whether `name` is lower-case words joined by hyphens, as WIT spells names.
pub(crate) fn is_kebab(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_lowercase()) && name.split('-').all(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_the_name_that_was_meant() {
        let names = ["thought.forward", "thought.backward", "thought.session.list", "thought.session.get"];
        for (typed, meant) in [
            ("thought.foward", "thought.forward"),
            ("thoughts.back_ward", "thought.backward"),
            ("session.list", "thought.session.list"),
            ("thought.get", "thought.session.get"),
        ] {
            assert_eq!(nearest(typed, names), Some(meant), "{typed}");
        }
        assert_eq!(nearest("anything", []), None);
    }
}
