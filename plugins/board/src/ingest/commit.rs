//! Works out whose recorded edits a new commit holds. In doubt it attributes, since that only asks for a review.

use super::{digest, traces};
use crate::api::file::FileChange;
use crate::api::git::{ActorType, LinkRequest, Linked};
use crate::api::ingest::SettleRequest;
use crate::api::types::Via;
use crate::attribution::{self, history};
use crate::file::{self, FILE_CHANGES};
use crate::{input, paging};
use serde::{Deserialize, Serialize};
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use witmoot_sdk::git::{self, Commit, Repository};
use witmoot_sdk::{Collection, Error, Result, catalog, time};

/// By the id of the file change.
pub(super) const EDITS: Collection<Edit> = Collection::new("edits");
/// How many of a file's latest changes a commit is compared with.
const CHANGES: usize = 200;
/// How many of the board's latest changes a new file is compared with.
const RECENT_CHANGES: usize = 1_000;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Edit {
    /// A hash of the work tree's folder. Only a hook knows it.
    pub(super) tree: Option<String>,
    pub(super) traces: Vec<u32>,
    /// When it was made, if that was before it was recorded.
    pub(super) at: Option<String>,
    pub(super) model: Option<String>,
    /// The commit that took it.
    pub(super) commit: Option<String>,
}

pub(super) fn tree_of(repository: &Repository) -> String {
    digest(&[&repository.root])
}

pub(super) fn link(rev: &str, unfinished: &[String]) -> Result<Vec<Linked>> {
    let (commit, tree) = (git::resolve(rev)?, git::current()?.map(|repository| tree_of(&repository)));
    let (files, is_head) = (history::changes(&commit)?, git::resolve("HEAD")?.id == commit.id);
    let mut by_agent = BTreeMap::<String, Vec<FileChange>>::new();
    let versions = files.iter().flat_map(|file| file.before.iter().chain(&file.after));
    for path in versions.map(|version| version.path.as_str()).collect::<BTreeSet<_>>() {
        let is_on_disk = is_head && !unfinished.iter().any(|file| file == path);
        for change in held(&commit, tree.as_deref(), path, is_on_disk)? {
            by_agent.entry(change.agent_id.clone()).or_default().push(change);
        }
    }
    let arrivals = files.iter().filter_map(|file| {
        let path = &file.after.as_ref()?.path;
        file.before.as_ref().is_none_or(|before| before.path != *path).then_some(path.as_str())
    });
    let mut moved = Vec::new();
    for (change, path) in moved_into(arrivals, tree.as_deref())? {
        moved.push((change.id.clone(), path));
        let own = by_agent.entry(change.agent_id.clone()).or_default();
        own.extend(own.iter().all(|held| held.id != change.id).then_some(change));
    }
    let settle = |mut changes: Vec<FileChange>| {
        changes.sort_unstable_by_key(|change| change.seq);
        let changes = changes.into_iter().map(|change| change.id).collect();
        let (commit, moved) = (commit.id.clone(), Some(moved.clone()));
        let request = SettleRequest { commit, changes, unfinished: unfinished.to_vec(), moved };
        catalog::call("board.ingest.settle", &request)
    };
    by_agent.into_values().map(settle).collect()
}

/// The changes of one file that no earlier commit took, and that were not thrown away. Git gives no content, so
/// the second is known only while the work tree has the file as it was committed.
fn held(commit: &Commit, tree: Option<&str>, path: &str, is_on_disk: bool) -> Result<Vec<FileChange>> {
    let content = LazyCell::new(|| is_on_disk.then(|| traces::in_file(path)).flatten());
    let last_committed = LazyCell::new(|| last_committed(commit, path));
    let mut held = Vec::new();
    if path.len() > crate::limits::PATH_BYTES {
        return Ok(held);
    }
    for change in paging::first(file::of_path(path).descending(), CHANGES)? {
        let edit = EDITS.get(&change.id)?.unwrap_or_default();
        let is_held = match &edit.tree {
            _ if edit.commit.is_some() => false,
            Some(edited_in) if Some(edited_in.as_str()) != tree => false,
            Some(_) if edit.traces.is_empty() => true,
            Some(_) => content.as_ref().is_none_or(|content| edit.traces.iter().any(|it| content.contains(it))),
            None => last_committed.as_ref().is_none_or(|then| edit.at.as_ref().unwrap_or(&change.created_at) >= then),
        };
        if is_held {
            held.push(change);
        }
    }
    Ok(held)
}

/// A hook's uncommitted edits whose file has gone, each with the new file that holds most of its text.
fn moved_into<'a>(arrivals: impl Iterator<Item = &'a str>, tree: Option<&str>) -> Result<Vec<(FileChange, String)>> {
    let mut arrivals = arrivals.peekable();
    let (mut strays, mut moved) = (Vec::new(), Vec::new());
    if arrivals.peek().is_none() {
        return Ok(moved);
    }
    for change in paging::first(FILE_CHANGES.by("age").descending(), RECENT_CHANGES)? {
        let edit = EDITS.get(&change.id)?.unwrap_or_default();
        let is_pending = edit.commit.is_none() && edit.tree.as_deref() == tree && !edit.traces.is_empty();
        if is_pending && traces::is_gone(&change.path) {
            strays.push((change, edit.traces));
        }
    }
    while !strays.is_empty()
        && let Some(path) = arrivals.next()
    {
        let content = traces::in_file(path).unwrap_or_default();
        let is_here = |traces: &[u32]| 2 * traces.iter().filter(|it| content.contains(it)).count() >= traces.len();
        moved.extend(strays.extract_if(.., |(_, traces)| is_here(traces)).map(|(change, _)| (change, path.to_owned())));
    }
    Ok(moved)
}

/// When the file was committed before this, if git can say.
fn last_committed(commit: &Commit, path: &str) -> Option<String> {
    let earlier = git::file_history(path, 2).ok()?.into_iter().find(|touch| touch.commit != commit.id)?;
    let seconds = u64::try_from(git::resolve(&earlier.commit).ok()?.committed_at).ok()?;
    Some(time::iso(seconds.saturating_mul(1_000_000)))
}

pub(super) fn settle(request: SettleRequest) -> Result<Linked> {
    let (mut files, mut latest) = (BTreeSet::new(), None);
    for id in &request.changes {
        let change = input::find(&FILE_CHANGES, "file change", "file.list", id)?;
        let edit = EDITS.get(&change.id)?.unwrap_or_default();
        let moved = request.moved.iter().flatten().find(|(moved, _)| moved == id);
        let path = moved.map_or(change.path, |(_, path)| path.clone());
        latest = Some((change.agent_id, change.session_id, edit.model.clone()));
        if !request.unfinished.contains(&path) {
            EDITS.put(&change.id, &Edit { commit: Some(request.commit.clone()), ..edit })?;
        }
        files.insert(path);
    }
    let (agent, session, model) = latest.ok_or_else(|| Error::invalid_argument("changes is empty. Name one."))?;
    let link = LinkRequest {
        rev: Some(request.commit),
        actor_type: Some(ActorType::Ai),
        name: None,
        files: Some(files.into_iter().collect()),
        agent: Some(agent),
        via: Some(Via { session: None, provider: None, model, cli: None, kind: None, version: None }),
    };
    attribution::link_in_session(link, session)
}
