//! Finds and lists commits.

use std::collections::HashSet;

use super::objects::Objects;
use super::repository::unresolved;
use super::{check_count, check_ids, listing, unreadable};
use crate::Failure;
use crate::capability::wit::git::{Commit, Selection};

impl Objects {
    pub(super) async fn find(&self, ids: &[String]) -> Result<Vec<Commit>, Failure> {
        Ok(self.with_trees(ids).await?.into_iter().map(|(commit, _)| commit).collect())
    }

    /// In the order given, each once.
    pub(super) async fn with_trees(&self, ids: &[String]) -> Result<Vec<(Commit, String)>, Failure> {
        check_ids(ids)?;
        // In a repository of the other hash function, an id would be taken as an abbreviation or a name.
        let ids: Vec<_> = ids.iter().filter(|id| id.len() == self.empty_tree.len()).cloned().collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let how = ["--no-walk=unsorted", "--ignore-missing", "--no-commit-header", listing::COMMIT_FORMAT, "--stdin"];
        let text = self.git("rev-list").args(&how).lines(&ids).text().await?;
        let commits = text.split_terminator('\n').map(|line| listing::commit(line, |id| self.cut.contains(id)));
        commits.collect::<Option<_>>().ok_or_else(|| unreadable("rev-list"))
    }

    pub(super) async fn log(&self, selection: &Selection, limit: u32) -> Result<Vec<Commit>, Failure> {
        check_count(limit as usize)?;
        let ends = match selection {
            Selection::Range(range) => self.repository.expand(range).await?,
            Selection::Branches => self.repository.branch_tips().await?,
        };
        if ends.is_empty() {
            return Ok(Vec::new());
        }
        // Git passes over an end that is a tree or a blob, unless it is asked for a commit.
        let ends: Vec<_> = ends.iter().map(|end| format!("{end}^{{commit}}")).collect();
        let listed =
            self.walk("rev-list").args(&[&format!("--max-count={limit}"), "--stdin"]).lines(&ends).run().await?;
        if let Selection::Range(range) = selection
            && listed.complaint.contains("bad revision")
        {
            return Err(unresolved(range));
        }
        let ids: Vec<_> = listed.success()?.text().lines().map(str::to_owned).collect();
        let commits = self.find(&ids).await?;
        if commits.len() == ids.len() { Ok(commits) } else { Err(unreadable("rev-list")) }
    }

    pub(super) async fn reachable(&self, ids: &[String], tips: &[String]) -> Result<Vec<String>, Failure> {
        check_ids(tips)?;
        let present: Vec<_> = self.find(ids).await?.into_iter().map(|commit| commit.id).collect();
        if present.is_empty() {
            return Ok(present);
        }
        let ends: Vec<_> = present.iter().cloned().chain(tips.iter().map(|tip| format!("^{tip}"))).collect();
        let apart = self.walk("rev-list").args(&["--stdin"]).lines(&ends).text().await?;
        let apart: HashSet<_> = apart.lines().collect();
        Ok(present.into_iter().filter(|id| !apart.contains(id.as_str())).collect())
    }
}
