//! The files that agents say they have changed.

use crate::actor::Actor;
use crate::api::file::{ChangeKind, FileChange};
use crate::event::Draft;
use crate::{input, paging, restoring};
use serde_json::json;
use witmoot_sdk::{Collection, Query, Result, new_id};

pub(crate) const FILE_CHANGES: Collection<FileChange> = Collection::new("files-changed");

/// `path` must be normalized. It warns nobody.
pub(crate) fn record(
    actor: &Actor,
    path: impl Into<String>,
    change: ChangeKind,
    task_key: Option<String>,
) -> Result<FileChange> {
    announce(actor, path.into(), change, task_key, Vec::new())
}

/// As [`record`], and it ends the watch of each agent in `audience`.
pub(crate) fn announce(
    actor: &Actor,
    path: String,
    change: ChangeKind,
    task_key: Option<String>,
    audience: Vec<String>,
) -> Result<FileChange> {
    let id = new_id();
    let event = Draft::new(actor, "file", format!("{}: {path}", input::spelling(change)))
        .about("files_changed", &id)
        .payload(json!({ "taskKey": task_key }))
        .to(audience)
        .append()?;
    let (agent_id, session_id, created_at, seq) = (event.actor, event.session_id, event.at, event.seq);
    let file = FileChange { id, agent_id, session_id, path, change, task_key, created_at, seq };
    FILE_CHANGES.put(&file.id, &file)?;
    Ok(file)
}

/// Oldest first.
pub(crate) fn of_path(path: &str) -> Query<FileChange> {
    FILE_CHANGES.by("path").equals(path)
}

/// In order, each once.
pub(crate) fn paths_of_agent(agent: &str, most: usize) -> Result<Vec<String>> {
    paths("agent", agent, most)
}

/// In order, each once.
pub(crate) fn paths_of_task(task_key: &str, most: usize) -> Result<Vec<String>> {
    paths("task-path", task_key, most)
}

/// In order, each once.
pub(crate) fn paths_of_session(session_id: &str, most: usize) -> Result<Vec<String>> {
    paths("session", session_id, most)
}

/// Stores a change of another board. It sets `seq`. Returns false if one has its id.
pub(crate) fn restore(file: FileChange) -> Result<bool> {
    let file = FileChange { seq: restoring::seq(&file.id, "file")?, ..file };
    restoring::put_new(&FILE_CHANGES, &file.id, &file)
}

fn paths(index: &str, owner: &str, most: usize) -> Result<Vec<String>> {
    let changes = paging::distinct(|| FILE_CHANGES.by(index).equals(owner), |file| &file.path, most)?;
    Ok(changes.into_iter().map(|file| file.path).filter(|path| path != input::REDACTED).collect())
}
