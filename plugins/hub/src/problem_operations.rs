//! The `problem` interface.

use crate::agent::Agent;
use crate::api::channel::{MessagePage, ReadRequest};
use crate::api::hub::EventType;
use crate::api::problem::{
    self as api, Analysis, ClaimRequest, Dependency, Guest, NewProblem, ProblemChange, ProblemFilter, ProblemPage,
    QueueRequest, ReleaseRequest, Status,
};
use crate::channel::{self, COMMENTS};
use crate::problem::{self, PROBLEMS, Problem, Queue};
use crate::seat::Seat;
use crate::wording::Wording;
use crate::workspace::Workspace;
use crate::{Plugin, analysis, dependency, input, limits, paging, thoughts};
use witmoot_sdk::{Error, Result};

/// With a problem's id, it fits in a branch's name.
const SLUG_CHARS: usize = 60;

impl Guest for Plugin {
    fn create(request: NewProblem) -> Result<api::Problem> {
        let title = input::short("title", &request.title, limits::TITLE_CHARS)?;
        let description = input::prose("description", request.description)?.unwrap_or_default();
        let depends_on = request.depends_on.unwrap_or_default();
        input::at_most("dependencies of one problem", depends_on.len(), limits::DEPENDENCIES)?;
        let related = request.parent_id.as_ref().or(depends_on.first());
        let (_, workspace_id) = problem::place(related.map(String::as_str), request.workspace_id)?;
        let seat = Seat::take(workspace_id.as_deref(), request.agent_id.as_deref())?;
        seat.require_planner("create problems")?;

        let mut problem = Problem::new(witmoot_sdk::new_id(), &seat.workspace.id, &seat.agent.id)?;
        problem.priority = request.priority.unwrap_or(problem.priority);
        problem.parent_id = request.parent_id;
        for id in &depends_on {
            dependency::add(&mut problem, &Problem::load_in(Some(&seat.workspace.id), id)?)?;
        }
        let wording = Wording { title, description, outcome: None };
        if request.record_thought != Some(false) {
            problem.stated = Some(thoughts::state_problem(&wording, &seat.agent)?);
        }
        problem.insert(&wording)?;
        seat.news(EventType::ProblemCreated).problem(&problem.id).text(Some(&wording.title)).announce()?;
        problem.announce_if_ready(&seat)?;
        problem.present()
    }

    fn get(problem_id: String) -> Result<api::Problem> {
        Problem::load(&problem_id)?.present()
    }

    fn list(filter: ProblemFilter) -> Result<ProblemPage> {
        let (parent, workspace_id) = problem::place(filter.parent_id.as_deref(), filter.workspace_id)?;
        let workspace = Workspace::named_or_default(workspace_id.as_deref())?;
        let assignee = filter.assigned_to.as_deref().map(Agent::load).transpose()?.map(|agent| agent.id);
        let index = |name| PROBLEMS.by(name).equals(&workspace.id);
        let query = || match (&parent, &assignee, filter.status.map(input::spelling), filter.priority) {
            (Some(parent), ..) => parent.children(),
            (_, Some(assignee), Some(status), _) => index("assignee-status").equals(assignee).equals(status),
            (_, Some(assignee), ..) => index("assignee").equals(assignee),
            (_, _, Some(status), _) => index("status").equals(status),
            (.., Some(priority)) => index("priority").equals(input::spelling(priority)),
            _ => index("age"),
        };
        let (problems, next) = paging::page(query, filter.limit, filter.after, |problem| {
            let passes = filter.status.is_none_or(|status| problem.status == status)
                && filter.priority.is_none_or(|priority| problem.priority == priority)
                && (assignee.is_none() || problem.assigned_to == assignee);
            passes.then(|| problem.present()).transpose()
        })?;
        Ok(ProblemPage { problems, next })
    }

    fn ready(request: QueueRequest) -> Result<ProblemPage> {
        queue(Queue::Ready, request)
    }

    fn blocked(request: QueueRequest) -> Result<ProblemPage> {
        queue(Queue::Blocked, request)
    }

    fn claim(request: ClaimRequest) -> Result<api::Problem> {
        let branch_id = request.branch_id.map(|name| input::branch("branchId", &name)).transpose()?;
        let (mut problem, seat) = Problem::attend(&request.problem_id, request.workspace_id, request.agent_id)?;
        let id = &problem.id;
        if problem.is_finished() {
            let status = input::spelling(problem.status);
            return Err(Error::conflict(format!(
                "Problem {id} is {status}. To work on it again, set its status to open with hub.problem.update."
            )));
        }
        if let Some(holder) = &problem.assigned_to {
            return Err(Error::conflict(format!(
                "Problem {id} is already claimed by {holder}. hub.problem.ready lists those that are free."
            )));
        }
        problem.branch_id = Some(branch_id.unwrap_or_else(|| format!("{}/{id}", slug(&seat.agent.name))));
        problem.branch_from_thought =
            Some(thoughts::session_of(&seat.workspace)?.map_or(0, |it| it.main_thought_count));
        problem.assigned_to = Some(seat.agent.id.clone());
        problem.move_to(Status::InProgress, &seat, EventType::ProblemClaimed, None)?;
        problem.present()
    }

    fn release(request: ReleaseRequest) -> Result<api::Problem> {
        let (mut problem, seat) = Problem::attend(&request.problem_id, request.workspace_id, request.agent_id)?;
        if problem.is_finished() || problem.assigned_to.is_none() {
            return Err(Error::conflict(format!(
                "Problem {} is {}, and has no claim to release. Change its status with hub.problem.update.",
                problem.id,
                input::spelling(problem.status)
            )));
        }
        check_may_release(&problem, &seat)?;
        comment(&mut problem, &seat, request.comment)?;
        problem.move_to(Status::Open, &seat, EventType::ProblemReleased, None)?;
        problem.present()
    }

    fn update(change: ProblemChange) -> Result<api::Problem> {
        let (mut problem, seat) = Problem::attend(&change.problem_id, change.workspace_id, change.agent_id)?;
        let (before, priority) = (problem.wording()?, change.priority.unwrap_or(problem.priority));
        let mut wording = before.clone();
        if let Some(title) = &change.title {
            wording.title = input::short("title", title, limits::TITLE_CHARS)?;
        }
        if change.description.is_some() {
            wording.description = input::prose("description", change.description)?.unwrap_or_default();
        }
        let is_restated = wording != before || priority != problem.priority;
        if is_restated {
            seat.require_coordinator_or(Some(("its creator", &problem.created_by)), "restate a problem")?;
            problem.priority = priority;
        }

        let status = change.status.filter(|status| *status != problem.status);
        if status == Some(Status::Open) && !problem.is_finished() {
            check_may_release(&problem, &seat)?;
        }
        let is_reopened = problem.is_finished() && matches!(status, Some(Status::Open | Status::InProgress));
        if change.resolution.is_some() || is_reopened {
            wording.outcome = input::prose("resolution", change.resolution)?;
        }
        let new_resolution = wording.outcome.as_deref().filter(|_| wording.outcome != before.outcome);
        if wording != before {
            problem.reword(&wording)?;
        }
        let is_updated = is_restated || (status.is_none() && wording != before);
        if is_updated {
            seat.news(EventType::ProblemUpdated).problem(&problem.id).announce()?;
        }
        let is_commented = comment(&mut problem, &seat, change.comment)?;
        match status {
            Some(status) => problem.move_to(status, &seat, EventType::ProblemStatusChanged, new_resolution)?,
            None if is_updated || is_commented => problem.save()?,
            None => {}
        }
        problem.present()
    }

    fn add_dependency(request: Dependency) -> Result<api::Problem> {
        change_dependencies(request, |problem, id| {
            let needed = Problem::load_in(Some(&problem.workspace_id), id)?;
            dependency::add(problem, &needed)
        })
    }

    fn remove_dependency(request: Dependency) -> Result<api::Problem> {
        change_dependencies(request, dependency::remove)
    }

    fn comments(request: ReadRequest) -> Result<MessagePage> {
        COMMENTS.read(request)
    }

    fn analyze(problem_id: String) -> Result<Analysis> {
        analysis::analyze(Problem::load(&problem_id)?)
    }
}

fn queue(queue: Queue, request: QueueRequest) -> Result<ProblemPage> {
    let workspace = Workspace::named_or_default(request.workspace_id.as_deref())?;
    let present = |problem: Problem| problem.present().map(Some);
    let (problems, next) = paging::page(|| queue.of(&workspace.id), request.limit, request.after, present)?;
    Ok(ProblemPage { problems, next })
}

fn change_dependencies(request: Dependency, change: fn(&mut Problem, &str) -> Result<()>) -> Result<api::Problem> {
    let (mut problem, seat) = Problem::attend(&request.problem_id, request.workspace_id, request.agent_id)?;
    let was_ready = problem.is_ready();
    change(&mut problem, &request.depends_on_problem_id)?;
    problem.save()?;
    seat.news(EventType::ProblemUpdated).problem(&problem.id).announce()?;
    if !was_ready {
        problem.announce_if_ready(&seat)?;
    }
    problem.present()
}

fn check_may_release(problem: &Problem, seat: &Seat) -> Result<()> {
    let Some(holder) = &problem.assigned_to else { return Ok(()) };
    seat.require_coordinator_or(Some(("its assignee", holder)), "release a claimed problem")
}

/// Returns whether there was a comment. If so, the caller saves `problem`.
fn comment(problem: &mut Problem, seat: &Seat, text: Option<String>) -> Result<bool> {
    let Some(text) = input::prose("comment", text)? else { return Ok(false) };
    let comment = COMMENTS.append(channel::message(&problem.id, &seat.agent.id, text))?;
    problem.comment_count = comment.number;
    seat.news(EventType::ProblemCommented).problem(&problem.id).text(Some(&comment.content)).announce()?;
    Ok(true)
}

fn slug(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "agent".into() } else { words.join("-").to_lowercase().chars().take(SLUG_CHARS).collect() }
}
