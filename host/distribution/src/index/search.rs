//! Finds plugins in indexes.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use super::{Index, Listed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Versions {
    /// Of each name in each index: its newest release, or its newest pre-release if it has no other.
    Newest,
    All,
}

#[derive(Serialize)]
pub struct Found<'a> {
    #[serde(flatten)]
    pub plugin: &'a Listed,
    pub index: &'a str,
}

/// The plugins with every word in their name or description, the closest names first. Indexes do not
/// compete: one cannot hide another's plugin by claiming a newer version of it.
pub fn search<'a>(indexes: &'a [Index], query: &str, versions: Versions) -> Vec<Found<'a>> {
    let query = query.to_lowercase();
    let words: Vec<&str> = query.split_whitespace().collect();
    let matches = |plugin: &&Listed| {
        let description = plugin.description.to_lowercase();
        words.iter().all(|word| plugin.name.contains(word) || description.contains(word))
    };
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for index in indexes {
        let mut plugins: Vec<&Listed> = index.plugins.iter().collect();
        if versions == Versions::Newest {
            plugins.sort_by_key(|&plugin| (&plugin.name, !plugin.version.pre.is_empty(), Reverse(&plugin.version)));
            plugins.dedup_by(|a, b| a.name == b.name);
        }
        plugins.retain(|plugin| matches(plugin) && seen.insert((&plugin.name, &plugin.version, &plugin.source)));
        found.extend(plugins.into_iter().map(|plugin| Found { plugin, index: &index.location }));
    }
    let exact = words.join("-");
    found.sort_by_cached_key(|&Found { plugin, .. }| {
        let words_in_name = words.iter().filter(|word| plugin.name.contains(*word)).count();
        (plugin.name != exact, Reverse(words_in_name), &plugin.name, Reverse(&plugin.version))
    });
    found
}
