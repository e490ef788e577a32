//! Asks git about many commits at once.

use witmoot_sdk::git::{self, Commit, Comparison, FileChange};
use witmoot_sdk::{Error, Result};

/// Commits in one question. Each question starts a handful of processes.
const BATCH: usize = 500;

/// What `digest` makes of each commit's own changes. None of them may be `cut`.
pub(crate) fn digest_changes<T>(commits: &[&Commit], digest: &impl Fn(&Commit, &[FileChange]) -> T) -> Result<Vec<T>> {
    let mut digests = Vec::new();
    let mut batches: Vec<_> = commits.chunks(BATCH).rev().collect();
    while let Some(batch) = batches.pop() {
        let asked: Vec<_> = batch.iter().map(|it| Comparison { commit: it.id.clone(), base: None }).collect();
        let changes = match git::changes(&asked, true) {
            Err(error) if is_too_large(&error) && batch.len() > 1 => {
                let (first, second) = batch.split_at(batch.len() / 2);
                batches.extend([second, first]);
                continue;
            }
            // Such a commit is known by its files' contents alone, on every machine alike.
            Err(error) if is_too_large(&error) => git::changes(&asked, false)?,
            changes => changes?,
        };
        digests.extend(batch.iter().zip(changes).map(|(commit, files)| digest(commit, &files)));
    }
    Ok(digests)
}

/// It fails for a commit whose parent a shallow clone lacks.
pub(crate) fn changes(commit: &Commit) -> Result<Vec<FileChange>> {
    Ok(digest_changes(&[commit], &|_, files| files.to_vec())?.pop().unwrap_or_default())
}

/// The commits that the repository has, of ids that may be any text.
pub(crate) fn find<'a>(ids: impl IntoIterator<Item = &'a String>) -> Result<Vec<Commit>> {
    let is_id =
        |id: &&String| matches!(id.len(), 40 | 64) && id.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
    let mut ids: Vec<_> = ids.into_iter().filter(is_id).cloned().collect();
    ids.sort_unstable();
    ids.dedup();
    let mut found = Vec::new();
    for ids in ids.chunks(50_000) {
        found.extend(git::find(ids)?);
    }
    Ok(found)
}

pub(crate) fn is_too_large(error: &Error) -> bool {
    error.code == "limit"
}

/// The file's path after the change, or else before it.
pub(crate) fn path_of(file: &FileChange) -> &str {
    file.after.as_ref().or(file.before.as_ref()).map_or("", |version| &version.path)
}

/// Two for a rename.
pub(crate) fn paths_of(file: &FileChange) -> Vec<&str> {
    let mut paths: Vec<_> = file.before.iter().chain(&file.after).map(|version| version.path.as_str()).collect();
    paths.dedup();
    paths
}

pub(crate) fn short(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}
