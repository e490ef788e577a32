//! Finds and lists commits.

use std::collections::HashSet;

use super::objects::Objects;
use super::repository::unresolved;
use super::{check_count, check_ids, unreadable};
use crate::Failure;
use crate::capability::wit::git::{Commit, Selection};
use crate::failure::excerpt;

const FORMAT: &str = "--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%aI%x00%ct%x00%s";
const MAX_TEXT_CHARS: usize = 1_000;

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
        let how = ["--no-walk=unsorted", "--ignore-missing", "--no-commit-header", FORMAT, "--stdin"];
        let text = self.git("rev-list").args(&how).lines(&ids).text().await?;
        text.split_terminator('\n').map(|line| self.parse(line).ok_or_else(|| unreadable("rev-list"))).collect()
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

    fn parse(&self, line: &str) -> Option<(Commit, String)> {
        let fields: Vec<_> = line.splitn(8, '\0').collect();
        let [id, tree, parents, author, email, authored_at, committed_at, subject] = fields[..] else { return None };
        let commit = Commit {
            id: id.into(),
            parents: parents.split_whitespace().map(str::to_owned).collect(),
            author: excerpt(author, MAX_TEXT_CHARS),
            author_email: excerpt(email, MAX_TEXT_CHARS),
            // Versions of git differ in how they write UTC.
            authored_at: authored_at.replace("+00:00", "Z"),
            committed_at: committed_at.parse().unwrap_or_default(),
            subject: excerpt(subject, MAX_TEXT_CHARS),
            cut: self.cut.contains(id),
        };
        Some((commit, tree.into()))
    }
}
