//! Runs cells, and stores what comes of it. No transaction is open meanwhile, so a cell may edit its
//! own notebook, and so may anyone else.

use crate::cell::{CELLS, Cell};
use crate::cell_api::{self, Kind};
use crate::dependencies::Dependencies;
use crate::document_api::{self, Report};
use crate::notebook::Notebook;
use crate::output::{OUTPUTS, Output};
use crate::package;
use std::time::Instant;
use witmoot_sdk::caller::{self, Role};
use witmoot_sdk::scripts::{self, Module, Outcome, Program};
use witmoot_sdk::{Error, Result, time};

/// How the host names the limit that ends a cycle of calls.
const CALL_DEPTH: &str = "(the `call-depth` limit)";
const NOTHING: Outcome = Outcome { lines: Vec::new(), value: None, failure: None };

pub(crate) fn one(request: &cell_api::RunRequest) -> Result<cell_api::Output> {
    check_timeout(request.timeout_ms)?;
    let notebook = Notebook::load(&request.notebook_id)?;
    let position = notebook.position(&request.cell_id)?;
    let id = &notebook.cells[position].id;
    if notebook.cells[position].filename.is_none() {
        return Err(Error::invalid_argument(format!("Cell {id} is text. Only a code cell can be run.")));
    }
    let output = run(&notebook, &Dependencies::among(&notebook.cells), position, request.timeout_ms)?;
    Ok(views(&notebook.head.id, vec![(id, output)])?.remove(0))
}

pub(crate) fn all(request: &document_api::RunRequest) -> Result<Report> {
    check_timeout(request.timeout_ms)?;
    let notebook = Notebook::load(&request.notebook_id)?;
    let dependencies = Dependencies::among(&notebook.cells);
    let (mut outputs, mut not_reached, mut has_stopped) = (Vec::new(), Vec::new(), false);
    for (position, cell) in notebook.cells.iter().enumerate().filter(|(_, cell)| cell.kind == Kind::Code) {
        let is_current = |output: Output| output.error.is_none() && output.basis == dependencies.basis(position);
        if request.only_stale == Some(true) && OUTPUTS.get(&notebook.key(cell))?.is_some_and(is_current) {
            continue;
        } else if has_stopped {
            not_reached.push(cell.id.clone());
            continue;
        }
        let output = run(&notebook, &dependencies, position, request.timeout_ms)?;
        if let Some(error) = &output.error {
            // Past a limit of the whole run, the rest would only lose their outputs to the same error.
            let is_own_timeout = request.timeout_ms.is_some_and(|timeout| output.duration_ms >= timeout);
            has_stopped = request.keep_going != Some(true) || error.code == "limit" && !is_own_timeout;
        }
        outputs.push((&cell.id, output));
    }
    let completed = outputs.iter().all(|(_, output)| output.error.is_none());
    Ok(Report { completed, outputs: views(&notebook.head.id, outputs)?, not_reached })
}

fn run(notebook: &Notebook, dependencies: &Dependencies, position: usize, timeout_ms: Option<u32>) -> Result<Output> {
    let (cell, ran_micros, start) = (&notebook.cells[position], time::now_micros(), Instant::now());
    let outcome = match cell.kind {
        _ if cell.redacted => failed(format!("{} has been redacted. Give it new content, or delete it.", cell.name())),
        Kind::Package => package::problem(&cell.content).map_or(NOTHING, failed),
        _ => {
            let module = |cell: &Cell| Module { path: cell.name().into(), source: cell.content.clone() };
            let modules = dependencies.closure(position).into_iter().map(module).collect();
            scripts::run(&Program::Modules(modules), timeout_ms)?
        }
    };
    let output = Output::new(outcome, dependencies.basis(position), ran_micros, start.elapsed().as_millis() as u32);
    if caller::current().role != Role::Reader {
        let key = notebook.key(cell);
        OUTPUTS.put(&key, &output)?;
        // Asked after the write, since the cell could be deleted between a question and the write.
        if !CELLS.contains(&key)? {
            OUTPUTS.delete(&key)?;
        }
    }
    // A failed cell is no failed call, so the innermost run of a cycle would fail and the others complete.
    if output.error.as_ref().is_some_and(|error| error.message.contains(CALL_DEPTH)) {
        let name = cell.name();
        let message = format!("{name} nests calls too deeply {CALL_DEPTH}. Does it run itself, or its whole notebook?");
        return Err(Error::new("limit", message));
    }
    Ok(output)
}

fn failed(message: String) -> Outcome {
    Outcome { failure: Some(Error::new("failed", message)), ..NOTHING }
}

/// Judges each output by the notebook as it is now.
fn views(notebook_id: &str, outputs: Vec<(&String, Output)>) -> Result<Vec<cell_api::Output>> {
    let cells = Notebook::find(notebook_id)?.map(|notebook| notebook.cells).unwrap_or_default();
    let dependencies = Dependencies::among(&cells);
    let basis = |id: &str| cells.iter().position(|cell| cell.id == id).map(|position| dependencies.basis(position));
    Ok(outputs.into_iter().map(|(id, output)| output.view(id, basis(id))).collect())
}

fn check_timeout(timeout_ms: Option<u32>) -> Result<()> {
    match timeout_ms {
        Some(0) => Err(Error::invalid_argument("timeoutMs is 0. Give at least 1, or leave it out.")),
        _ => Ok(()),
    }
}
