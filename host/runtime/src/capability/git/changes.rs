//! What commits changed, with a fixed number of processes however many they are.

use std::collections::HashMap;

use super::objects::Objects;
use super::repository::unknown;
use super::{invalid, is_id, patch, unreadable};
use crate::Failure;
use crate::capability::wit::git::{Commit, Comparison, FileChange};

/// Spelt out, since stored fingerprints depend on them and git's defaults may move.
const DIFF: [&str; 10] = [
    "--stdin",
    "-r",
    "-z",
    "--raw",
    "--no-abbrev",
    "--find-renames=50%",
    "-l1000",
    "--ignore-submodules=none",
    "--diff-algorithm=myers",
    "--indent-heuristic",
];
const LINES: [&str; 3] = ["--patch", "--unified=3", "--full-index"];

impl Objects {
    pub(super) async fn changes(&self, asked: &[Comparison], lines: bool) -> Result<Vec<Vec<FileChange>>, Failure> {
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        let pairs = self.tree_pairs(asked).await?;
        let diff = self.git("diff-tree").args(&DIFF).args(if lines { &LINES } else { &[] });
        let mut changes = patch::parse(&diff.lines(&pairs).run().await?.success()?.bytes, &pairs)?;
        // The hash of a line would let a guess at a secret be confirmed.
        for file in changes.iter_mut().flatten() {
            if file.before.iter().chain(&file.after).any(|it| self.repository.view.hides_in_project(&it.path)) {
                file.hunks.clear();
            }
        }
        Ok(changes)
    }

    /// For each comparison, the trees before and after with a space between.
    async fn tree_pairs(&self, asked: &[Comparison]) -> Result<Vec<String>, Failure> {
        let ids: Vec<_> = asked.iter().map(|it| it.commit.clone()).collect();
        let found = self.with_trees(&ids).await?;
        let found: HashMap<_, _> = found.iter().map(|it| (&it.0.id, it)).collect();

        let (mut plan, mut bases, mut merges) = (Vec::new(), Vec::new(), Vec::new());
        for Comparison { commit: id, base } in asked {
            let (commit, tree) = *found.get(id).ok_or_else(|| unknown(id))?;
            let before = match (base, &commit.parents[..]) {
                (None, _) if commit.cut => return Err(cut(commit)),
                (None, []) => Before::Nothing,
                (None, [ours, theirs]) => {
                    merges.push(format!("{ours} {theirs}"));
                    Before::Merge(merges.len() - 1)
                }
                (Some(base), _) | (None, [base, ..]) => {
                    bases.push(base.clone());
                    Before::Commit(base)
                }
            };
            plan.push((before, tree));
        }
        let (bases, merged) = (self.with_trees(&bases).await?, self.merge(&merges).await?);
        let bases: HashMap<_, _> = bases.iter().map(|(commit, tree)| (&commit.id, tree)).collect();
        let pairs = plan.into_iter().map(|(before, after)| {
            let before = match before {
                Before::Nothing => self.empty_tree,
                Before::Merge(index) => merged.get(index).ok_or_else(|| unreadable("merge-tree"))?.as_str(),
                Before::Commit(id) => bases.get(id).ok_or_else(|| unknown(id))?.as_str(),
            };
            Ok(format!("{before} {after}"))
        });
        pairs.collect()
    }

    /// The trees that git makes of these merges unaided, conflict markers and all. A combined diff would not do:
    /// it shows nothing for a merge that drops one side's work.
    async fn merge(&self, parents: &[String]) -> Result<Vec<String>, Failure> {
        if parents.is_empty() {
            return Ok(Vec::new());
        }
        let how = ["--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories"];
        let text = self.walk("merge-tree").args(&how).lines(parents).text().await?;
        // Each is a status, a tree and the conflicted paths, and ends with an empty field.
        let trees = text.split_terminator("\0\0").map(|merge| merge.split('\0').nth(1).filter(|tree| is_id(tree)));
        trees.map(|tree| tree.map(str::to_owned).ok_or_else(|| unreadable("merge-tree"))).collect()
    }
}

enum Before<'a> {
    Nothing,
    Commit(&'a String),
    Merge(usize),
}

fn cut(commit: &Commit) -> Failure {
    invalid(format!(
        "this shallow clone lacks the parent of {}, so what it changed is unknown; run `git fetch --unshallow`",
        commit.id
    ))
}
