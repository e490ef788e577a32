//! Thoughtbox's names for the two tools, and for the prompts and resources that we have too.

use super::code::Pair;

pub(super) const PAIR: Pair = Pair {
    search: "thoughtbox_search",
    execute: "thoughtbox_execute",
    search_description: include_str!("thoughtbox-search.txt"),
    execute_description: include_str!("thoughtbox-execute.txt"),
};

/// Theirs, then ours.
pub(super) const ALIASES: &[(&str, &str)] = &[
    ("interleaved-thinking", "thought_think-and-act"),
    ("thoughtbox://patterns-cookbook", "witmoot://thought/guide"),
    ("thoughtbox://session/operations", "witmoot://thought/operations"),
    ("thoughtbox://hub/operations", "witmoot://hub/operations"),
    ("thoughtbox://knowledge/operations", "witmoot://knowledge/operations"),
    ("thoughtbox://notebook/operations", "witmoot://notebook/operations"),
];
