//! What was decided, and the commits and tasks that it concerns.

use crate::actor::Actor;
use crate::api::decision::{Decision, DecisionPage, Guest, ListRequest, NewDecision};
use crate::event::Draft;
use crate::{Plugin, input, limits, paging, restoring, task};
use serde_json::json;
use witmoot_sdk::{Collection, Query, Result, git, new_id, time};

pub(crate) const DECISIONS: Collection<Decision> = Collection::new("decisions");

/// The shortest start of a hash that stands for its commit, and the length of a whole SHA-256.
const HASH_CHARS: std::ops::RangeInclusive<usize> = 7..=64;

impl Guest for Plugin {
    fn add(request: NewDecision) -> Result<Decision> {
        let related_commits = input::list("commits", request.related_commits, &commit)?;
        let actor = Actor::enter(request.agent, request.via)?;
        let decision = Decision {
            evidence: input::optional_prose("evidence", request.evidence.as_deref())?,
            related_commits,
            related_tasks: input::list("tasks", request.related_tasks, &|reference| Ok(task::find(reference)?.key))?,
            ..new(&actor, &request.title, request.rationale.as_deref())?
        };
        announce(&actor, decision)
    }

    fn list(request: ListRequest) -> Result<DecisionPage> {
        let task_key = task::key_of(request.task.as_deref())?;
        let query = || task_key.as_ref().map_or_else(|| DECISIONS.by("age"), |key| DECISIONS.by("task").equals(key));
        let (decisions, next) = paging::plain(|| query().descending(), request.limit, request.after)?;
        Ok(DecisionPage { decisions, next })
    }
}

pub(crate) fn add(actor: &Actor, title: &str, rationale: Option<&str>) -> Result<Decision> {
    announce(actor, new(actor, title, rationale)?)
}

/// Oldest first, with those that name the commit by the start of its hash.
pub(crate) fn of_commit(sha: &str) -> Result<Vec<Decision>> {
    let Some(start) = sha.get(..*HASH_CHARS.start()) else { return Ok(Vec::new()) };
    let names_it = |commit: &String| HASH_CHARS.contains(&commit.len()) && sha.starts_with(commit.as_str());
    let mut decisions = paging::first(DECISIONS.by("commit").prefix(start), limits::SCANNED_RECORDS)?;
    decisions.retain(|decision| decision.related_commits.iter().any(names_it));
    decisions.sort_unstable_by(|a, b| (&a.created_at, a.seq, &a.id).cmp(&(&b.created_at, b.seq, &b.id)));
    decisions.dedup_by(|a, b| a.id == b.id);
    Ok(decisions)
}

/// Oldest first.
pub(crate) fn of_session(session_id: &str) -> Query<Decision> {
    DECISIONS.by("session").equals(session_id)
}

/// Stores a decision of another board. It sets `seq`. Returns false if one has its id.
pub(crate) fn restore(decision: Decision) -> Result<bool> {
    let decision = Decision { seq: restoring::seq(&decision.id, "decision")?, ..decision };
    restoring::put_new(&DECISIONS, &decision.id, &decision)
}

fn new(actor: &Actor, title: &str, rationale: Option<&str>) -> Result<Decision> {
    Ok(Decision {
        id: new_id(),
        agent_id: actor.name.clone(),
        session_id: actor.session_id(),
        title: input::title("title", title)?,
        rationale: input::optional_prose("rationale", rationale)?,
        evidence: None,
        related_commits: Vec::new(),
        related_tasks: Vec::new(),
        created_at: time::now(),
        seq: 0,
    })
}

fn announce(actor: &Actor, decision: Decision) -> Result<Decision> {
    let event = Draft::new(actor, "decision", format!("decided: {}", decision.title))
        .about("decisions", &decision.id)
        .payload(json!({ "relatedCommits": decision.related_commits }))
        .append()?;
    let decision = Decision { seq: event.seq, ..decision };
    DECISIONS.put(&decision.id, &decision)?;
    Ok(decision)
}

/// The full hash of a revision. Where there is no repository to ask, a hash is taken at its word.
fn commit(revision: &str) -> Result<String> {
    let revision = input::name("A commit", revision)?;
    let is_hash = HASH_CHARS.contains(&revision.len()) && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    match git::resolve(&revision) {
        Err(_) if is_hash && git::current()?.is_none() => Ok(revision.to_ascii_lowercase()),
        resolved => Ok(resolved?.id),
    }
}
