//! Tasks as they are stored, and their cards.

use crate::api::session::Session;
use crate::api::task::{Card, Task, TaskClaim, TaskStatus};
use crate::{file, input, limits, paging, restoring, risk};
use witmoot_sdk::{Collection, Error, Result, new_id, time};

/// By id.
pub(crate) const TASKS: Collection<Task> = Collection::new("tasks");

const CARD_FILES: usize = 200;

/// The task that a caller names: by number if there is such a number, else by key.
pub(crate) fn find(reference: &str) -> Result<Task> {
    let reference = input::trim(reference);
    let found = match by_number(reference.strip_prefix('#').unwrap_or(reference))? {
        None => by_key(reference)?,
        found => found,
    };
    found.ok_or_else(|| input::missing("task", "task.list", reference))
}

/// As [`find`], but a key comes first, so that what claimed a task also releases it.
pub(crate) fn find_by_key_first(reference: &str) -> Result<Task> {
    by_key(input::trim(reference))?.map_or_else(|| find(reference), Ok)
}

/// The key of the task that a caller names, if they name one.
pub(crate) fn key_of(reference: Option<&str>) -> Result<Option<String>> {
    input::given(reference).map(|reference| Ok(find(reference)?.key)).transpose()
}

/// The task with this key, or a new one that is not yet stored. `#` and a number is never a new key.
pub(crate) fn find_or_new(key: &str, agent: &str) -> Result<Task> {
    let key = input::name("key", key)?;
    if let Some(task) = by_key(&key)? {
        return Ok(task);
    }
    if key.strip_prefix('#').is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit())) {
        return find(&key);
    }
    Ok(Task {
        id: new_id(),
        key,
        number: next_number()?,
        title: None,
        description: None,
        status: TaskStatus::Open,
        project: None,
        impact: None,
        risk_level: None,
        progress: 0,
        created_by: Some(agent.into()),
        claimed_by: None,
        claimed_at: None,
        released_at: None,
        created_at: time::now(),
        updated_at: String::new(),
        claims: Vec::new(),
        assignments: Vec::new(),
        open: true,
    })
}

/// Brings the derived fields up to date, and stores it.
pub(crate) fn save(task: &mut Task) -> Result<()> {
    input::at_most("claimants", task.claims.len(), limits::LIST_ITEMS)?;
    input::at_most("assignees", task.assignments.len(), limits::LIST_ITEMS)?;
    (task.claimed_by, task.claimed_at) =
        task.claims.last().map(|claim| (claim.agent.clone(), claim.at.clone())).unzip();
    (task.open, task.updated_at) = (task.status != TaskStatus::Done, time::now());
    TASKS.put(&task.id, task)
}

/// Stores a task of another board. It sets `claims` and `open`, and gives the next number to one whose own is 0 or
/// taken. Returns false if one has its id.
pub(crate) fn restore(mut task: Task) -> Result<bool> {
    input::required("key", &task.key, limits::PATH_BYTES)?;
    if by_key(&task.key)?.is_some_and(|other| other.id != task.id) {
        return Err(Error::conflict(format!("Another task has the key \"{}\".", input::excerpt(&task.key))));
    }
    if task.number == 0 || TASKS.by("number").equals(task.number).first()?.is_some() {
        task.number = next_number()?;
    }
    let at = task.claimed_at.clone().unwrap_or_else(|| task.updated_at.clone());
    task.claims = task.claimed_by.clone().map(|agent| TaskClaim { agent, identity: None, at }).into_iter().collect();
    task.open = task.status != TaskStatus::Done;
    restoring::put_new(&TASKS, &task.id, &task)
}

pub(crate) fn card(task: Task, live: &[Session]) -> Result<Card> {
    let assignees: Vec<String> = task.assignments.iter().map(|assignment| assignment.agent.clone()).collect();
    let mut active_agents = Vec::new();
    for agent in assignees.iter().chain(task.claims.iter().map(|claim| &claim.agent)) {
        if !active_agents.contains(agent) && live.iter().any(|session| session.agent_name == *agent) {
            active_agents.push(agent.clone());
        }
    }
    Ok(Card {
        assignees,
        active_agents,
        impact_files: file::paths_of_task(&task.key, CARD_FILES)?,
        risks: paging::first(risk::open_on(&task.key).descending(), limits::GLANCE)?,
        task,
    })
}

fn by_key(key: &str) -> Result<Option<Task>> {
    if key.len() > limits::PATH_BYTES { Ok(None) } else { paging::one(TASKS.by("key").equals(key)) }
}

fn by_number(digits: &str) -> Result<Option<Task>> {
    digits.parse::<u32>().map_or(Ok(None), |number| paging::one(TASKS.by("number").equals(number)))
}

fn next_number() -> Result<u32> {
    let last = paging::one(TASKS.by("number").descending())?.map_or(0, |task| task.number);
    last.checked_add(1).ok_or_else(|| Error::conflict("The board has used up its task numbers."))
}
