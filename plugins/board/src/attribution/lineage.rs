//! How commits descend from each other. A commit cannot be a rewrite of its own ancestor or descendant.

use std::collections::{HashMap, HashSet};
use witmoot_sdk::git::Commit;

pub(super) struct Lineage {
    numbers: HashMap<String, usize>,
    parents: Vec<Vec<usize>>,
    children: Vec<Vec<usize>>,
}

/// Of one commit, among those of a lineage.
pub(super) struct Family<'a> {
    lineage: &'a Lineage,
    ancestors: Vec<bool>,
    descendants: Vec<bool>,
}

impl Lineage {
    pub(super) fn of(commits: &[Commit]) -> Self {
        let numbers: HashMap<_, _> = commits.iter().enumerate().map(|(number, it)| (it.id.clone(), number)).collect();
        let known = |commit: &Commit| commit.parents.iter().filter_map(|id| numbers.get(id).copied()).collect();
        let parents: Vec<Vec<usize>> = commits.iter().map(known).collect();
        let mut children = vec![Vec::new(); commits.len()];
        for (child, parents) in parents.iter().enumerate() {
            parents.iter().for_each(|parent| children[*parent].push(child));
        }
        Self { numbers, parents, children }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.numbers.contains_key(id)
    }

    pub(super) fn family(&self, number: usize) -> Family<'_> {
        Family { lineage: self, ancestors: spread(&self.parents, number), descendants: spread(&self.children, number) }
    }
}

impl Family<'_> {
    pub(super) fn has_ancestor(&self, id: &str) -> bool {
        self.lineage.numbers.get(id).is_some_and(|number| self.ancestors[*number])
    }

    pub(super) fn has_descendant(&self, id: &str) -> bool {
        self.lineage.numbers.get(id).is_some_and(|number| self.descendants[*number])
    }
}

/// Those that are no other's parent.
pub(crate) fn tips(commits: &[Commit]) -> Vec<String> {
    let parents: HashSet<_> = commits.iter().flat_map(|commit| &commit.parents).collect();
    commits.iter().map(|commit| &commit.id).filter(|id| !parents.contains(id)).cloned().collect()
}

fn spread(edges: &[Vec<usize>], start: usize) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; edges.len()], edges[start].clone());
    while let Some(number) = pending.pop() {
        if !std::mem::replace(&mut is_reached[number], true) {
            pending.extend(&edges[number]);
        }
    }
    is_reached
}
