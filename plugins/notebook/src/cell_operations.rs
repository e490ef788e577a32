//! The `cell` interface.

use crate::cell::{self, Cell};
use crate::cell_api::{self, Change, Guest, Kind, NewCell, Output, RunRequest};
use crate::dependencies::Dependencies;
use crate::notebook::Notebook;
use crate::{Plugin, run};
use witmoot_sdk::{Error, Result, ledger, time};

impl Guest for Plugin {
    fn add(request: NewCell) -> Result<cell_api::Cell> {
        let mut notebook = Notebook::load(&request.notebook_id)?;
        let filename = request.filename.or_else(|| (request.kind == Kind::Code).then(|| free_filename(&notebook)));
        let cell = Cell::new(request.kind, &request.content, filename.as_deref())?;
        check_free(&notebook, &cell)?;
        let position = notebook.cells.len().min(request.position.unwrap_or(u32::MAX) as usize);
        notebook.cells.insert(position, cell);
        notebook.save_cell(position)?;
        report(&notebook, position, "Added")
    }

    fn get(notebook_id: String, cell_id: String) -> Result<cell_api::Cell> {
        let notebook = Notebook::load(&notebook_id)?;
        view(&notebook, notebook.position(&cell_id)?)
    }

    fn update(request: Change) -> Result<cell_api::Cell> {
        if request.content.is_none() && request.filename.is_none() {
            return Err(Error::invalid_argument("There is nothing to change. Give content, a filename or both."));
        }
        let mut notebook = Notebook::load(&request.notebook_id)?;
        let position = notebook.position(&request.cell_id)?;
        let old = &notebook.cells[position];
        if request.expected_content.is_some_and(|expected| cell::clean(&expected) != old.content) {
            let name = old.name();
            return Err(Error::conflict(format!("Cell {name} has changed since you read it. Read it again.")));
        }
        let content = request.content.as_ref().unwrap_or(&old.content);
        let new = Cell::new(old.kind, content, request.filename.as_deref().or(old.filename.as_deref()))?;
        if new.filename != old.filename {
            check_free(&notebook, &new)?;
        } else if new.content == old.content {
            return view(&notebook, position);
        }
        notebook.cells[position] = Cell { id: old.id.clone(), ..new };
        notebook.save_cell(position)?;
        report(&notebook, position, "Changed")
    }

    fn move_(notebook_id: String, cell_id: String, position: u32) -> Result<cell_api::Cell> {
        let mut notebook = Notebook::load(&notebook_id)?;
        let (from, to) =
            (notebook.position(&cell_id)?, (position as usize).min(notebook.cells.len().saturating_sub(1)));
        if from == to {
            return view(&notebook, to);
        }
        let cell = notebook.cells.remove(from);
        notebook.cells.insert(to, cell);
        notebook.save_head(time::now_micros())?;
        report(&notebook, to, "Moved")
    }

    fn delete(notebook_id: String, cell_id: String) -> Result<cell_api::Cell> {
        let mut notebook = Notebook::load(&notebook_id)?;
        let position = notebook.position(&cell_id)?;
        let deleted = report(&notebook, position, "Deleted")?;
        let cell = notebook.cells.remove(position);
        notebook.discard(&cell)?;
        notebook.save_head(time::now_micros())?;
        Ok(deleted)
    }

    fn run(request: RunRequest) -> Result<Output> {
        run::one(&request)
    }
}

fn view(notebook: &Notebook, position: usize) -> Result<cell_api::Cell> {
    notebook.view(position, &Dependencies::among(&notebook.cells))
}

/// Tells the ledger and the caller of a change to a cell.
fn report(notebook: &Notebook, position: usize, verb: &str) -> Result<cell_api::Cell> {
    ledger::summarize(&format!("{verb} cell {} of notebook {}", notebook.cells[position].name(), notebook.head.id));
    view(notebook, position)
}

fn free_filename(notebook: &Notebook) -> String {
    let mut names = (1..).map(|number| format!("cell-{number}{}", notebook.head.language.extension()));
    names.find(|name| !notebook.has_file(name)).unwrap_or_default()
}

fn check_free(notebook: &Notebook, cell: &Cell) -> Result<()> {
    match &cell.filename {
        Some(name) if notebook.has_file(name) => Err(Error::conflict(format!(
            "Notebook {} already has a cell named {name:?}. Update that cell, or choose another filename.",
            notebook.head.id
        ))),
        _ => Ok(()),
    }
}
