//! Git, narrowly. A repository may be anyone's, so only `repository` runs git inside it, to turn names into ids
//! and to move the notes ref. All else runs in `objects`: an empty repository of ours that borrows its objects,
//! and so has none of its settings, attributes, hooks, grafts or replacements.

mod changes;
mod commits;
mod files;
mod listing;
mod notes;
mod objects;
mod patch;
mod paths;
mod program;
mod repository;

use self::listing::is_id;
use self::objects::Objects;
use self::repository::Repository;
use super::Answered;
use super::policy::Use;
use super::wit::git::{self, Commit, Comparison, FileChange, Note, Origin, Selection, Touch};
use crate::Failure;
use crate::dispatch::Call;
use crate::effect::Effect;
use crate::failure::{code, excerpt};

const MAX_ITEMS: usize = 100_000;

impl git::Host for Call {
    async fn current(&mut self) -> Answered<Option<git::Repository>> {
        let outcome = async {
            self.may(Use::ReadGit)?;
            let Ok(repository) = Repository::of(self) else { return Ok(None) };
            repository.describe().await
        };
        let outcome = outcome.await;
        self.answer(outcome)
    }

    async fn resolve(&mut self, revision: String) -> Answered<Commit> {
        self.with_objects(async |objects| {
            let id = objects.repository.resolve(&revision).await?;
            objects.find(&[id]).await?.pop().ok_or_else(|| repository::unknown(&revision))
        })
        .await
    }

    async fn find(&mut self, ids: Vec<String>) -> Answered<Vec<Commit>> {
        self.with_objects(async |objects| objects.find(&ids).await).await
    }

    async fn log(&mut self, selection: Selection, limit: u32) -> Answered<Vec<Commit>> {
        self.with_objects(async |objects| objects.log(&selection, limit).await).await
    }

    async fn reachable(&mut self, ids: Vec<String>, tips: Vec<String>) -> Answered<Vec<String>> {
        self.with_objects(async |objects| objects.reachable(&ids, &tips).await).await
    }

    async fn changes(&mut self, comparisons: Vec<Comparison>, lines: bool) -> Answered<Vec<Vec<FileChange>>> {
        self.with_objects(async |objects| objects.changes(&comparisons, lines).await).await
    }

    async fn blame(&mut self, path: String, line: u32) -> Answered<Option<Origin>> {
        self.with_objects(async |objects| objects.blame(&path, line).await).await
    }

    async fn file_history(&mut self, path: String, limit: u32) -> Answered<Vec<Touch>> {
        self.with_objects(async |objects| objects.file_history(&path, limit).await).await
    }

    async fn notes(&mut self, ids: Vec<String>) -> Answered<Vec<Note>> {
        self.with_objects(async |objects| objects.notes(&ids).await).await
    }

    async fn add_note(&mut self, commit: String, line: String) -> Answered<()> {
        let outcome = add_note(self, &commit, &line).await;
        self.answer(outcome)
    }
}

impl Call {
    async fn with_objects<T>(&mut self, work: impl AsyncFnOnce(Objects) -> Result<T, Failure>) -> Answered<T> {
        let outcome = match Objects::of(self).await {
            Ok(objects) => work(objects).await,
            Err(failure) => Err(failure),
        };
        self.answer(outcome)
    }
}

async fn add_note(call: &mut Call, commit: &str, line: &str) -> Result<(), Failure> {
    call.may(Use::WriteGitNotes)?;
    let objects = Objects::of(call).await?;
    objects.check_note(commit, line).await?;
    let intent = format!("Adding to the git note of {commit}: {line}");
    let effect = Effect::announce(call.run.clone(), call.place.steps.clone(), "git", &intent)?;
    let outcome = objects.add_note(commit, line).await;
    effect.conclude(if outcome.is_ok() { "The note has it" } else { "The note was not changed" })?;
    outcome
}

fn check_ids(ids: &[String]) -> Result<(), Failure> {
    check_count(ids.len())?;
    match ids.iter().find(|id| !is_id(id)) {
        Some(id) => Err(invalid(format!("{:?} is not a whole commit id in lower case", excerpt(id, 100)))),
        None => Ok(()),
    }
}

fn check_count(count: usize) -> Result<(), Failure> {
    if count > MAX_ITEMS {
        return Err(invalid(format!("git takes at most {MAX_ITEMS} items at once; ask for fewer")));
    }
    Ok(())
}

fn invalid(message: impl Into<String>) -> Failure {
    Failure::new(code::INVALID_ARGUMENT, message)
}

fn not_found(message: impl Into<String>) -> Failure {
    Failure::new("not-found", message)
}

fn unreadable(command: &str) -> Failure {
    Failure::new(
        code::FAILED,
        format!("what `git {command}` printed cannot be read; check the repository with `git fsck`"),
    )
}
