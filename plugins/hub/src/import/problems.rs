//! Problems, in any order.

use super::messages;
use super::source::{self, Source};
use crate::api::problem::Status;
use crate::channel::COMMENTS;
use crate::problem::{PROBLEMS, Problem};
use crate::wording::Wording;
use crate::workspace::Workspace;
use crate::{dependency, input, limits};
use witmoot_sdk::serde_json::Value;
use witmoot_sdk::{Error, Result, time};

pub(super) fn problem(source: &mut Source, object: &Value) -> Result<()> {
    let (workspace, id) = (source.workspace(object)?, source::record_id(object["id"].as_str())?);
    let mut problem = match PROBLEMS.get(&id)? {
        Some(problem) => {
            source::check_same_workspace(&id, &problem.workspace_id, &workspace)?;
            source.tally.present += 1;
            problem
        }
        None => new_problem(source, object, id, &workspace)?,
    };
    let count = messages::append(source, &COMMENTS, &problem, source::items(object, "comments"), "createdAt")?;
    if count != problem.comment_count {
        problem.comment_count = count;
        problem.store()?;
    }
    Ok(())
}

fn new_problem(source: &mut Source, object: &Value, id: String, workspace: &Workspace) -> Result<Problem> {
    let wording = Wording {
        title: source.title(object, "title", limits::TITLE_CHARS)?,
        description: source::text(object, "description")?.unwrap_or_default(),
        outcome: source::text(object, "resolution")?,
    };
    let branch_id = source.branch(object, "branchId")?;
    let mut problem = Problem::new(id, &workspace.id, &source.persona(&object["createdBy"])?)?;
    problem.assigned_to =
        Some(&object["assignedTo"]).filter(|id| !id.is_null()).map(|id| source.persona(id)).transpose()?;
    problem.status = status(source, &object["status"], problem.assigned_to.is_some());
    problem.branch_id = branch_id;
    problem.branch_from_thought = source::number(&object["branchFromThought"]);
    problem.parent_id = source.link("parentId", &object["parentId"]);
    problem.created_micros = source.time(object, "createdAt", workspace.created_micros);
    problem.updated_at = time::iso(source.time(object, "updatedAt", problem.created_micros));
    for needed in source::items(object, "dependsOn") {
        if let Some(id) = source.link("dependency", needed) {
            depend(source, &mut problem, id)?;
        }
    }
    problem.insert(&wording)?;
    dependency::update_dependents(&problem)?;
    source.added(problem.created_micros)?;
    Ok(problem)
}

fn status(source: &mut Source, given: &Value, is_assigned: bool) -> Status {
    let mended = match given.as_str() {
        Some("open") if !is_assigned => return Status::Open,
        Some("in-progress") => return Status::InProgress,
        Some("resolved") => return Status::Resolved,
        Some("closed") => return Status::Closed,
        _ if is_assigned => Status::InProgress,
        _ => Status::Open,
    };
    let fault = if given == "open" { "does not fit a claimed problem" } else { "does not exist" };
    let (given, name) = (input::excerpt(&given.to_string()), input::spelling(mended));
    source.repair(format!("The status {given} {fault}, so it became {name}."));
    mended
}

fn depend(source: &mut Source, problem: &mut Problem, needed_id: String) -> Result<()> {
    let added = match PROBLEMS.get(&needed_id)? {
        Some(needed) if needed.workspace_id == problem.workspace_id => dependency::add(problem, &needed),
        Some(needed) => Err(Error::conflict(format!("It is in workspace {}.", needed.workspace_id))),
        None => {
            // It blocks nothing until it comes, if it does.
            let mut absent = Problem::new(needed_id.clone(), &problem.workspace_id, &problem.created_by)?;
            absent.status = Status::Closed;
            dependency::add(problem, &absent)
        }
    };
    match added {
        Err(fault) if matches!(fault.code.as_str(), "conflict" | "invalid-argument") => {
            source.repair(format!("Its dependency on {needed_id} was dropped. {}", fault.message));
            Ok(())
        }
        other => other,
    }
}
