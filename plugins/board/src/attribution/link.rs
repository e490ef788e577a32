//! Records who produced a commit. Its traces come from git, never from the caller.

use super::history::{self, short};
use super::records::{ATTRIBUTIONS, all, as_believed, store_attribution};
use super::trace::{self, Traced};
use crate::actor::Actor;
use crate::api::git::{ActorType, AttributeRequest, Attribution, LinkRequest, Linked};
use crate::api::types::Via;
use crate::event::Draft;
use crate::input;
use crate::path::{self, Paths};
use serde_json::json;
use std::collections::{BTreeSet, HashMap};
use witmoot_sdk::git::{self, Commit};
use witmoot_sdk::{Error, Result, catalog, new_id, time};

/// Blackboard kept its database in the work tree.
const OLD_BOARD: &str = ".octoboard/";

/// With a `session_id`, the work is that session's, which need not be open or the caller's. So only an operator's
/// operation may pass one.
pub(crate) fn link_in_session(request: LinkRequest, session_id: Option<String>) -> Result<Linked> {
    let (commit, paths) = (git::resolve(request.rev.as_deref().unwrap_or("HEAD"))?, Paths::default());
    let (changed, traced) = read(&commit)?;
    let mut files: Vec<_> = changed.into_iter().filter(|path| !path.starts_with(OLD_BOARD)).collect();
    if let Some(chosen) = &request.files {
        let chosen: BTreeSet<_> = chosen.iter().map(|path| paths.normalize("files", path)).collect::<Result<_>>()?;
        files.retain(|path| chosen.contains(path));
    }
    let mut producer = Producer::enter(&commit, request.actor_type, request.name, request.agent, request.via)?;
    producer.model.session_id = session_id.or(producer.model.session_id);
    let whole = (files.is_empty() && request.files.is_none()).then_some(None);
    let (mut count, mut added) = (0, 0);
    for file in files.iter().map(|path| Some(path.as_str())).chain(whole) {
        count += 1;
        added += u32::from(producer.attribute(file, &traced)?.1);
    }
    if added > 0 {
        let (kind, name) = (input::spelling(producer.model.actor_type), &producer.model.actor);
        let plural = if files.len() == 1 { "" } else { "s" };
        let summary = format!("linked {} → {kind} {name} ({} file{plural})", short(&commit.id), files.len());
        let event = Draft::new(&producer.agent, "link", summary).by(name).about("commit", &commit.id);
        event.payload(json!({ "sha": commit.id, "files": files })).append()?;
    }
    Ok(Linked { sha: commit.id, files, count, added, actor: producer.model.actor })
}

pub(super) fn link_with_note(request: &LinkRequest) -> Result<Linked> {
    let linked: Linked = catalog::call("board.git.link", request)?;
    let attributions = all(ATTRIBUTIONS.by("commit").equals(&linked.sha))?;
    let Some(latest) = attributions.iter().rfind(|it| it.actor == linked.actor) else { return Ok(linked) };
    let (program, session) = (latest.cli.as_ref().unwrap_or(&latest.actor), latest.session_id.as_deref());
    let model = latest.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
    let line = format!("blackboard: produced by {program}{model}, session {}", session.unwrap_or("n/a"));
    git::add_note(&linked.sha, &line).map_err(|error| {
        Error::new(&error.code, format!("The commit is linked, but its git note was not written: {}", error.message))
    })?;
    Ok(linked)
}

pub(super) fn attribute(request: AttributeRequest) -> Result<Attribution> {
    let commit = git::resolve(&request.rev)?;
    let (changed, traced) = read(&commit)?;
    let file = request.file.map(|file| path::normalize("file", &file)).transpose()?;
    if let Some(file) = file.as_ref().filter(|file| !changed.contains(*file)) {
        return Err(Error::not_found(format!(
            "The commit {} did not change \"{}\". Name a file that it changed, from the repository's root.",
            short(&commit.id),
            input::excerpt(file)
        )));
    }
    let mut producer = Producer::enter(&commit, request.actor_type, request.name, request.agent, request.via)?;
    let (attribution, is_new) = producer.attribute(file.as_deref(), &traced)?;
    if is_new {
        let place = file.as_ref().map(|file| format!(" {file}")).unwrap_or_default();
        let summary = format!("{} produced {}{place}", input::spelling(attribution.actor_type), short(&commit.id));
        let event = Draft::new(&producer.agent, "attribution", summary).by(&attribution.actor);
        event.about("attributions", &attribution.id).payload(json!({ "commit": commit.id, "file": file })).append()?;
    }
    Ok(attribution)
}

/// The paths that a commit changed, and its traces.
fn read(commit: &Commit) -> Result<(BTreeSet<String>, Vec<Traced>)> {
    let files = history::changes(commit)?;
    Ok((files.iter().flat_map(history::paths_of).map(str::to_owned).collect(), Traced::all(commit, &files)))
}

struct Producer {
    agent: Actor,
    /// What all of its attributions of this commit have in common.
    model: Attribution,
    /// Those that exist, by file and hunk.
    earlier: HashMap<(Option<String>, Option<String>), Attribution>,
}

impl Producer {
    fn enter(
        commit: &Commit,
        actor_type: Option<ActorType>,
        name: Option<String>,
        agent: Option<String>,
        via: Option<Via>,
    ) -> Result<Self> {
        let (name, agent) = (input::optional_name("name", name.as_deref())?, Actor::enter(agent, via)?);
        let actor_type = actor_type.unwrap_or(ActorType::Ai);
        let of_ai = |field: Option<String>| field.filter(|_| actor_type == ActorType::Ai);
        let model = Attribution {
            id: String::new(),
            commit: commit.id.clone(),
            file: None,
            hunk: None,
            actor_type,
            actor: name.unwrap_or_else(|| agent.name.clone()),
            provider: of_ai(agent.provider.clone()),
            model: of_ai(agent.model.clone()),
            cli: of_ai(agent.cli.clone()),
            session_id: of_ai(agent.session_id()),
            created_at: time::now(),
        };
        let earlier = all(ATTRIBUTIONS.by("commit").equals(&commit.id))?.into_iter();
        let earlier = earlier.filter(|it| it.actor == model.actor && it.actor_type == actor_type);
        let earlier = earlier.map(|it| ((it.file.clone(), it.hunk.clone()), it)).collect();
        Ok(Self { agent, model, earlier })
    }

    /// Also returns whether it is new. An earlier one with other traces, which a bundle may have brought, does not do.
    fn attribute(&mut self, file: Option<&str>, traced: &[Traced]) -> Result<(Attribution, bool)> {
        let (hunk, file) = (Some(trace::hunk(traced, file)), file.map(str::to_owned));
        let attribution = as_believed(Attribution { id: new_id(), file, hunk, ..self.model.clone() });
        match self.earlier.remove(&(attribution.file.clone(), attribution.hunk.clone())) {
            Some(earlier) => Ok((earlier, false)),
            None => store_attribution(&attribution).map(|is_new| (attribution, is_new)),
        }
    }
}
