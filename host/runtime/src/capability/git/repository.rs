//! The caller's repository itself, where names are looked up.

use std::path::PathBuf;
use std::sync::Arc;

use super::program::{Git, Output, Program};
use super::{invalid, is_id, not_found, unreadable};
use crate::Failure;
use crate::capability::policy::Use;
use crate::capability::wit::git;
use crate::dispatch::Call;
use crate::failure::excerpt;
use crate::sandbox::View;

const MAX_REVISION_BYTES: usize = 4_096;

pub(super) struct Repository {
    pub(super) program: Program,
    pub(super) view: Arc<View>,
    /// Stands in for the repository's own list of shallow commits. There is no file at first.
    pub(super) cut_list: PathBuf,
    root: PathBuf,
}

impl Repository {
    pub(super) fn of(call: &mut Call) -> Result<Self, Failure> {
        call.may(Use::ReadGit)?;
        let view = call.view();
        let root = view.project_folder()?;
        // Git is never left to search: it would find a repository above the project, or one that an agent laid out.
        if !root.join(".git").is_file() && !root.join(".git/HEAD").is_file() {
            return Err(not_found("/project is not the root of a git work tree; start Witmoot inside a repository"));
        }
        Ok(Self { program: Program::outside(call.run.caller.sandbox()), view, cut_list: "/dev/null/none".into(), root })
    }

    pub(super) fn git(&self, name: &'static str) -> Git {
        self.program.git(&self.root.join(".git"), &self.root, name).env("GIT_SHALLOW_FILE", &self.cut_list)
    }

    pub(super) async fn describe(&self) -> Result<Option<git::Repository>, Failure> {
        let (head, remote) = tokio::try_join!(
            self.git("symbolic-ref").args(&["--quiet", "HEAD"]).run(),
            self.git("config").args(&["--no-includes", "--get", "remote.origin.url"]).run(),
        )?;
        Ok(Some(git::Repository {
            root: self.root.to_string_lossy().into_owned(),
            branch: head.text().strip_prefix("refs/heads/").map(str::to_owned),
            remote: remote.succeeded.then(|| without_credentials(&remote.text())),
        }))
    }

    pub(super) async fn resolve(&self, revision: &str) -> Result<String, Failure> {
        self.look_up(revision).await?.ok_or_else(|| unknown(revision))
    }

    pub(super) async fn look_up(&self, revision: &str) -> Result<Option<String>, Failure> {
        let commit = format!("{}^{{commit}}", checked(revision.trim())?);
        let output = self.git("rev-parse").args(&["--verify", "--end-of-options", &commit]).run().await?;
        Ok(unambiguous(&output, revision)?.filter(|id| is_id(id)))
    }

    /// Object ids, with `^` before those whose history is left out.
    pub(super) async fn expand(&self, range: &str) -> Result<Vec<String>, Failure> {
        let mut words = checked(range.trim())?.split_whitespace().map(checked).collect::<Result<Vec<_>, _>>()?;
        // Git would read `..HEAD` as no commits, and it is what `$BASE..HEAD` becomes when BASE is not set.
        if words.iter().any(|word| word.starts_with("..")) {
            return Err(invalid(format!("the range {range:?} has no start; write it as `origin/main..HEAD`")));
        }
        words.push("--");
        let output = self.git("rev-parse").args(&words).run().await?;
        let text = unambiguous(&output, range)?.ok_or_else(|| unresolved(range))?;
        let ends: Vec<_> = text.lines().filter(|line| *line != "--").map(str::to_owned).collect();
        if !ends.iter().all(|end| is_id(end.trim_start_matches('^'))) || !ends.iter().any(|end| is_id(end)) {
            return Err(unresolved(range));
        }
        Ok(ends)
    }

    pub(super) async fn branch_tips(&self) -> Result<Vec<String>, Failure> {
        let text = self.git("rev-parse").args(&["--branches"]).text().await?;
        let mut tips: Vec<_> = text.lines().map(str::to_owned).collect();
        tips.extend(self.look_up("HEAD").await?);
        if tips.iter().all(|tip| is_id(tip)) { Ok(tips) } else { Err(unreadable("rev-parse")) }
    }
}

pub(super) fn unknown(revision: &str) -> Failure {
    not_found(format!("the revision {:?} names no commit in this repository", excerpt(revision, 200)))
}

pub(super) fn unresolved(range: &str) -> Failure {
    not_found(format!(
        "the range {:?} does not resolve to commits; check its spelling, and in a shallow clone fetch both ends with \
         their history (`git fetch --unshallow`)",
        excerpt(range, 200)
    ))
}

/// With `:`, a revision would name a file, or search the index or commit messages.
fn checked(revision: &str) -> Result<&str, Failure> {
    let is_odd = |c: char| c == ':' || c.is_control();
    if revision.is_empty()
        || revision.len() > MAX_REVISION_BYTES
        || revision.starts_with('-')
        || revision.contains(is_odd)
    {
        return Err(invalid(format!(
            "{:?} is not a revision; give a name such as HEAD, a branch or a commit id, which cannot start with `-` or hold `:`",
            excerpt(revision, 200)
        )));
    }
    Ok(revision)
}

/// Git only warns when a tag hides a branch, and a tag named `origin/main` could empty a range.
fn unambiguous(output: &Output, asked: &str) -> Result<Option<String>, Failure> {
    if output.complaint.contains("is ambiguous") {
        return Err(invalid(format!(
            "{:?} is ambiguous; give a longer id, or a full name such as refs/heads/main or refs/remotes/origin/main",
            excerpt(asked, 200)
        )));
    }
    Ok(output.succeeded.then(|| output.text()))
}

/// A token may stand as the user, the password or in the query, and a password may hold any character.
fn without_credentials(url: &str) -> String {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    if scheme.is_empty() && !url.contains(':') {
        return url.to_owned();
    }
    let (user, place) = rest.rsplit_once('@').unwrap_or(("", rest));
    let place = if scheme.is_empty() { place } else { place.split(['?', '#']).next().unwrap_or_default() };
    format!("{scheme}{}{place}", if user == "git" { "git@" } else { "" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_remote_loses_its_credentials_and_nothing_else() {
        for (url, stored) in [
            ("https://me:p/a@ss@example.invalid/a.git", "https://example.invalid/a.git"),
            ("https://token@example.invalid/a.git?key=secret", "https://example.invalid/a.git"),
            ("ssh://git@example.invalid:22/a.git", "ssh://git@example.invalid:22/a.git"),
            ("git@example.invalid:a/b.git", "git@example.invalid:a/b.git"),
            ("me:secret@example.invalid:a/b.git", "example.invalid:a/b.git"),
            ("/srv/a@b.git", "/srv/a@b.git"),
        ] {
            assert_eq!(super::without_credentials(url), stored);
        }
    }
}
