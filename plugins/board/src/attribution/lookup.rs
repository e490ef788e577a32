//! Answers who wrote a file, a line or a commit.

use super::follow::{follow_one, in_order};
use super::records::{ATTRIBUTIONS, PRODUCTIONS, all, name_key};
use crate::api::git::{
    Attribution, Authorship, CommitPage, CommitSummary, Explanation, FilePage, FileSession, LineStory,
};
use crate::gate::verdict::Reviews;
use crate::session::SESSIONS;
use crate::{decision, event, file, handoff, input, paging, path};
use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;
use witmoot_sdk::{Error, Result, git};

/// For each list inside a result.
const LISTED: usize = 1_000;
/// The paths of one agent that `joint` compares.
const JOINED_PATHS: usize = 100_000;

pub(super) fn who(file: &str) -> Result<Authorship> {
    let file = path::normalize("file", file)?;
    let touches = if git::current()?.is_some() { git::file_history(&file, LISTED as u32)? } else { Vec::new() };
    let (mut attributions, mut changes) = (Vec::new(), Vec::new());
    for path in touches.iter().map(|touch| &touch.path).chain([&file]).collect::<BTreeSet<_>>() {
        attributions.extend(paging::first(ATTRIBUTIONS.by("file").equals(path).descending(), LISTED)?);
        changes.extend(paging::first(file::of_path(path).descending(), LISTED)?);
    }
    for touch in &touches {
        attributions.extend(all(ATTRIBUTIONS.by("whole").equals(&touch.commit))?);
    }
    changes.sort_by(|a, b| b.created_at.cmp(&a.created_at));
    let changes = first_of_each(changes, |it| (it.session_id.clone(), it.agent_id.clone())).into_iter().take(LISTED);
    Ok(Authorship {
        git_authors: first_of_each(touches.into_iter().map(|touch| touch.author), String::clone),
        attributions: in_order(attributions.iter()).into_iter().rev().take(LISTED).collect(),
        sessions: changes
            .map(|it| FileSession { session_id: it.session_id, agent: it.agent_id, at: it.created_at })
            .collect(),
    })
}

pub(super) fn blame(file: &str, line: u32) -> Result<LineStory> {
    let file = path::normalize("file", file)?;
    let origin = git::blame(&file, line)?.ok_or_else(|| {
        Error::not_found(format!("Line {line} of \"{}\" is not committed yet.", input::excerpt(&file)))
    })?;
    let commit = git::resolve(&origin.commit)?;
    let attributions = follow_one(&commit)?.attributions_of(&origin.path);
    let session_id = attributions.iter().find_map(|attribution| attribution.session_id.clone());
    let mut story = LineStory {
        sha: commit.id,
        git_author: commit.author,
        attributions,
        session: None,
        session_timeline: Vec::new(),
        decisions: Vec::new(),
        handoffs: Vec::new(),
    };
    if let Some(id) = session_id {
        let events = paging::first(event::of_session(&id), LISTED)?;
        story.session = SESSIONS.get(&id)?;
        story.session_timeline = events.into_iter().map(event::present).collect::<Result<_>>()?;
        story.decisions = paging::first(decision::of_session(&id), LISTED)?;
        story.handoffs = paging::first(handoff::of_session(&id), LISTED)?;
    }
    Ok(story)
}

pub(super) fn explain(rev: Option<&str>) -> Result<Explanation> {
    let commit = git::resolve(rev.unwrap_or("HEAD"))?;
    let subject = follow_one(&commit)?;
    let mut decisions = Vec::new();
    for id in subject.each().map(|it| &it.commit).chain([&commit.id]).collect::<BTreeSet<_>>() {
        decisions.extend(decision::of_commit(id)?);
    }
    Ok(Explanation {
        attributions: subject.attributions(),
        reviews: Reviews::with_untraced()?.bearing_on(&subject)?,
        decisions: first_of_each(decisions, |decision| decision.id.clone()),
        note: git::notes(std::slice::from_ref(&commit.id))?.pop().map(|note| note.text),
        commit: CommitSummary {
            sha: commit.id,
            author: commit.author,
            author_email: commit.author_email,
            date: commit.authored_at,
            subject: commit.subject,
        },
    })
}

pub(super) fn commits(query: &str, limit: Option<u32>, after: Option<String>) -> Result<CommitPage> {
    let name = name_key(&input::name("query", query)?);
    let (commits, next) = paging::plain(|| PRODUCTIONS.by("name").equals(&name).descending(), limit, after)?;
    Ok(CommitPage { commits, next })
}

pub(super) fn joint(a: &str, b: &str, limit: Option<u32>, after: Option<String>) -> Result<FilePage> {
    let (limit, first, second) = (paging::page_size(limit)?, paths_of("a", a)?, paths_of("b", b)?);
    let shared = first.intersection(&second).filter(|path| Some(*path) > after.as_ref() && *path != input::REDACTED);
    let mut files: Vec<_> = shared.take(limit + 1).cloned().collect();
    let next = (files.len() > limit).then(|| files[limit - 1].clone());
    files.truncate(limit);
    Ok(FilePage { files, next })
}

pub(super) fn trailers(rev: Option<&str>) -> Result<Vec<String>> {
    let attributions = follow_one(&git::resolve(rev.unwrap_or("HEAD"))?)?.attributions();
    let producer = |it: &Attribution| {
        let model = it.model.as_ref().map(|model| format!(" {model}")).unwrap_or_default();
        let cli = it.cli.as_ref().map(|cli| format!(" via {cli}")).unwrap_or_default();
        format!("Blackboard-Attribution: {} {}{model}{cli}", input::spelling(it.actor_type), it.actor)
    };
    let sessions =
        attributions.iter().filter_map(|it| Some(format!("Blackboard-Session: {}", it.session_id.as_ref()?)));
    // An imported name may hold a line break, which would start a trailer of its own.
    let lines = attributions.iter().map(producer).chain(sessions).map(|line| line.replace(char::is_control, " "));
    Ok(first_of_each(lines, String::clone))
}

fn paths_of(field: &str, agent: &str) -> Result<BTreeSet<String>> {
    static NO_FILE: String = String::new();
    let agent = input::name(field, agent)?;
    let by_agent = || ATTRIBUTIONS.by("actor").equals(&agent);
    let attributed = paging::distinct(by_agent, |it| it.file.as_ref().unwrap_or(&NO_FILE), JOINED_PATHS)?;
    Ok(attributed.into_iter().filter_map(|it| it.file).chain(file::paths_of_agent(&agent, JOINED_PATHS)?).collect())
}

fn first_of_each<T, Key: Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(key(item))).collect()
}
