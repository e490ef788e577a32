//! Defines, claims, assigns and moves tasks.

use crate::actor::{self, Actor};
use crate::api::task::{
    AssignRequest, Assignment, Card, CardPage, ClaimRequest, Claimed, Column, Definition, Guest, ListRequest,
    ProgressReport, ReleaseRequest, StatusChange, Task, TaskClaim, TaskRequest, TaskStatus,
};
use crate::event::Draft;
use crate::task::{self, TASKS};
use crate::{Plugin, input, message, paging, session};
use serde_json::{Value, json};
use witmoot_sdk::{Error, Query, Result, caller, time};

impl Guest for Plugin {
    fn define(request: Definition) -> Result<Task> {
        let actor = Actor::enter(request.agent, request.via)?;
        let mut task = task::find_or_new(&request.key, &actor.name)?;
        if request.only_new == Some(true) && TASKS.get(&task.id)?.is_some() {
            let Task { number, key, .. } = task;
            return Err(Error::conflict(format!("Task #{number} has the key \"{key}\" already. Choose another key.")));
        }
        task.title = input::optional_title("title", request.title.as_deref())?.or(task.title);
        task.description = input::optional_prose("description", request.description.as_deref())?.or(task.description);
        task.project = input::optional_title("project", request.project.as_deref())?.or(task.project);
        task.impact = input::optional_prose("impact", request.impact.as_deref())?.or(task.impact);
        task.risk_level = request.risk_level.or(task.risk_level);
        let summary = format!("defined task #{} \"{}\"", task.number, task.key);
        save(Draft::new(&actor, "task", summary), task, json!({}))
    }

    fn claim(request: ClaimRequest) -> Result<Claimed> {
        let actor = Actor::enter(request.agent, request.via)?;
        let mut task = task::find_or_new(&request.key, &actor.name)?;
        task.title = input::optional_title("title", request.title.as_deref())?.or(task.title);
        if matches!(task.status, TaskStatus::Open | TaskStatus::Done) {
            task.status = TaskStatus::Claimed;
        }
        // A repeated claim keeps its identity, or a stranger could take it over and then release it.
        let own = task.claims.iter().position(|claim| claim.agent == actor.name);
        let identity = own.and_then(|place| task.claims.remove(place).identity).or(Some(caller::current().identity));
        let others = claimants(&task);
        task.claims.push(TaskClaim { agent: actor.name.clone(), identity, at: time::now() });
        task.released_at = None;

        let (key, names, conflict) = (&task.key, others.join(", "), others.last().cloned());
        let (summary, warning) = match others.len() {
            0 => (format!("claimed \"{key}\""), None),
            count => (
                format!("claimed \"{key}\" (CONFLICT: also held by {names})"),
                Some(format!(
                    "CONFLICT: \"{key}\" is also held by {names}. {} claims recorded.",
                    if count == 1 { "Both" } else { "All" }
                )),
            ),
        };
        let task = save(Draft::new(&actor, "claim", summary).to(others), task, json!({ "conflict": conflict }))?;
        Ok(Claimed { task, conflict, warning })
    }

    fn release(request: ReleaseRequest) -> Result<Task> {
        let is_forced = actor::forces(request.force)?;
        let actor = Actor::enter(request.agent, request.via)?;
        let mut task = task::find_by_key_first(&request.ref_)?;
        let holders = claimants(&task);
        let is_own = |it: &TaskClaim| it.agent == actor.name && actor::speaks_for(&it.agent, it.identity.as_deref());
        task.claims.retain(|claim| !is_forced && !is_own(claim));
        let key = &task.key;
        if holders.is_empty() {
            return Err(Error::conflict(format!("Nobody holds \"{key}\", so there is no claim to release.")));
        } else if task.claims.len() == holders.len() {
            return Err(Error::denied(format!(
                "\"{key}\" is held by {}, and you made no such claim. Ask them, or have an operator force it.",
                holders.join(", ")
            )));
        }
        if task.claims.is_empty() {
            task.released_at = Some(time::now());
            if matches!(task.status, TaskStatus::Claimed | TaskStatus::InProgress) {
                task.status = TaskStatus::Open;
            }
        }
        let draft = Draft::new(&actor, "release", format!("released \"{key}\""));
        save(if is_forced { draft.to(holders) } else { draft }, task, json!({}))
    }

    fn complete(request: TaskRequest) -> Result<Task> {
        let actor = Actor::enter(request.agent, request.via)?;
        let task = Task { status: TaskStatus::Done, ..task::find_by_key_first(&request.ref_)? };
        save(Draft::new(&actor, "complete", format!("completed \"{}\"", task.key)), task, json!({}))
    }

    fn set_status(request: StatusChange) -> Result<Task> {
        let actor = Actor::enter(request.agent, request.via)?;
        let task = Task { status: request.status, ..task::find(&request.ref_)? };
        let summary = format!("task #{} \"{}\" → {}", task.number, task.key, input::spelling(request.status));
        save(Draft::new(&actor, "task-status", summary), task, json!({ "status": request.status }))
    }

    fn assign(request: AssignRequest) -> Result<Task> {
        let to = message::single_recipient(&request.to)?;
        let actor = Actor::enter(request.agent, request.via)?;
        let mut task = task::find(&request.ref_)?;
        if !task.assignments.iter().any(|assignment| assignment.agent == to) {
            let assigned_by = Some(actor.name.clone());
            task.assignments.push(Assignment { agent: to.clone(), assigned_by, assigned_at: time::now() });
        }
        // These two copy the task's text, so redacting the task erases them as well.
        let named = format!("task #{} \"{}\"", task.number, task.title.as_ref().unwrap_or(&task.key));
        let mut body = format!("please look at {named}");
        body.extend(task.project.iter().map(|project| format!(" · project {project}")));
        body.extend(task.risk_level.map(|level| format!(" · risk {}", input::spelling(level))));
        message::post(&actor, Some(to.clone()), body, Some(task.key.clone()))?;
        save(Draft::new(&actor, "assign", format!("assigned {named} → {to}")), task, json!({ "to": to }))
    }

    fn progress(request: ProgressReport) -> Result<Task> {
        if !request.percent.is_finite() {
            return Err(Error::invalid_argument("percent must be a number from 0 to 100."));
        }
        let actor = Actor::enter(request.agent, request.via)?;
        let (task, progress) = (task::find(&request.ref_)?, request.percent.clamp(0.0, 100.0).round() as u8);
        let status = match (progress, task.status) {
            (100, _) => TaskStatus::Done,
            (1.., TaskStatus::Open | TaskStatus::Claimed) => TaskStatus::InProgress,
            (_, status) => status,
        };
        let draft = Draft::new(&actor, "progress", format!("task #{} \"{}\" → {progress}%", task.number, task.key));
        save(draft, Task { progress, status, ..task }, json!({ "progress": progress }))
    }

    fn get(reference: String) -> Result<Card> {
        task::card(task::find(&reference)?, &session::live()?)
    }

    fn list(request: ListRequest) -> Result<CardPage> {
        let query = || {
            let query = request.status.map_or_else(|| TASKS.by("number"), in_column);
            if request.newest_first == Some(true) { query.descending() } else { query }
        };
        let (live, text) = (session::live()?, input::given(request.text.as_deref()).map(str::to_lowercase));
        let wanted = |task: Task| {
            text.as_ref().is_none_or(|text| mentions(&task, text)).then(|| task::card(task, &live)).transpose()
        };
        let (cards, next) = paging::page(query, request.limit, request.after, wanted)?;
        Ok(CardPage { cards, next })
    }

    fn counts() -> Result<Vec<Column>> {
        use TaskStatus::{Blocked, Claimed, Done, InProgress, Open};
        let count = |status| Ok(Column { status, count: in_column(status).count()? });
        [Open, Claimed, InProgress, Blocked, Done].into_iter().map(count).collect()
    }
}

fn in_column(status: TaskStatus) -> Query<Task> {
    TASKS.by("status").equals(input::spelling(status))
}

/// `text` is in lower case.
fn mentions(task: &Task, text: &str) -> bool {
    let number = format!("#{}", task.number);
    let agents = task.assignments.iter().map(|it| &it.agent).chain(task.claims.iter().map(|it| &it.agent));
    let mut fields = [&number, &task.key].into_iter().chain(&task.title).chain(&task.project).chain(agents);
    fields.any(|field| field.to_lowercase().contains(text))
}

/// Stores a task with the event that tells of it, whose payload is the task's key and `details`.
fn save(draft: Draft, mut task: Task, mut details: Value) -> Result<Task> {
    task::save(&mut task)?;
    details["key"] = task.key.as_str().into();
    draft.about("tasks", &task.id).payload(details).append()?;
    Ok(task)
}

fn claimants(task: &Task) -> Vec<String> {
    task.claims.iter().map(|claim| claim.agent.clone()).collect()
}
