//! A notebook as it is stored: a head that holds the order of its cells, and a record for each cell.

use crate::cell::{self, CELLS, Cell};
use crate::cell_api::{self, Kind, Language};
use crate::dependencies::Dependencies;
use crate::document_api::Summary;
use crate::limits;
use crate::output::OUTPUTS;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use witmoot_sdk::{Collection, Error, Result, time};

pub(crate) const HEADS: Collection<Head> = Collection::new("notebooks");

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Head {
    pub id: String,
    pub language: Language,
    /// Srcbook's `tsconfig.json`. Nothing reads it; it is kept for export.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tsconfig: Option<String>,
    cell_ids: Vec<String>,
    /// The first title cell, so that a listing need not read the others.
    title_id: Option<String>,
    created_micros: u64,
    updated_micros: u64,
}

/// A head with all of its cells, in order.
pub(crate) struct Notebook {
    pub head: Head,
    pub cells: Vec<Cell>,
}

impl Head {
    pub(crate) fn new(id: String, language: Language, tsconfig: Option<String>, micros: u64) -> Self {
        let (cell_ids, title_id) = (Vec::new(), None);
        Self { id, language, tsconfig, cell_ids, title_id, created_micros: micros, updated_micros: micros }
    }

    pub(crate) fn summary(&self) -> Result<Summary> {
        let title = self.title_id.as_ref().map(|id| CELLS.get(&cell::key(&self.id, id))).transpose()?.flatten();
        Ok(Summary {
            id: self.id.clone(),
            title: title.map_or_else(|| "Untitled".into(), |cell| cell.content),
            language: self.language,
            cell_count: self.cell_ids.len() as u32,
            created_at: time::iso(self.created_micros),
            updated_at: time::iso(self.updated_micros),
        })
    }
}

impl Notebook {
    /// Stores a new notebook. If it is too large, nothing is written.
    pub(crate) fn create(head: Head, cells: Vec<Cell>) -> Result<Self> {
        let mut notebook = Self { head, cells };
        notebook.save_head(notebook.head.created_micros)?;
        notebook.cells.iter().try_for_each(|cell| CELLS.put(&notebook.key(cell), cell))?;
        Ok(notebook)
    }

    pub(crate) fn load(id: &str) -> Result<Self> {
        Self::find(id)?.ok_or_else(|| {
            let id = limits::quoted(id);
            Error::not_found(format!("There is no notebook {id}. notebook.document.list shows those that exist."))
        })
    }

    pub(crate) fn find(id: &str) -> Result<Option<Self>> {
        let head = if (1..=limits::ID_BYTES).contains(&id.len()) { HEADS.get(id)? } else { None };
        let Some(head) = head else { return Ok(None) };
        let mut stored = HashMap::new();
        for record in CELLS.by_key().prefix(cell::key(id, "")) {
            let record = record?;
            stored.insert(record.value.id.clone(), Cell { redacted: record.redacted, ..record.value });
        }
        // A run reads outside a transaction, so a cell may have gone since the head was read.
        let cells = head.cell_ids.iter().filter_map(|id| stored.remove(id)).collect();
        Ok(Some(Self { head, cells }))
    }

    /// The position of the cell with this id or filename.
    pub(crate) fn position(&self, name: &str) -> Result<usize> {
        self.cells.iter().position(|cell| cell.id == name || cell.name() == name).ok_or_else(|| {
            Error::not_found(format!(
                "Notebook {} has no cell {}. notebook.document.get shows those that it has.",
                self.head.id,
                limits::quoted(name)
            ))
        })
    }

    pub(crate) fn has_file(&self, filename: &str) -> bool {
        self.cells.iter().any(|cell| cell.filename.as_deref() == Some(filename))
    }

    pub(crate) fn key(&self, cell: &Cell) -> String {
        cell::key(&self.head.id, &cell.id)
    }

    /// Stores the cell at a position, and the order.
    pub(crate) fn save_cell(&mut self, position: usize) -> Result<()> {
        self.save_head(time::now_micros())?;
        CELLS.put(&self.key(&self.cells[position]), &self.cells[position])
    }

    pub(crate) fn save_head(&mut self, now_micros: u64) -> Result<()> {
        self.check_size()?;
        self.head.cell_ids = self.cells.iter().map(|cell| cell.id.clone()).collect();
        self.head.title_id = self.cells.iter().find(|cell| cell.kind == Kind::Title).map(|cell| cell.id.clone());
        self.head.updated_micros = now_micros;
        HEADS.put(&self.head.id, &self.head)
    }

    /// Deletes a cell's records.
    pub(crate) fn discard(&self, cell: &Cell) -> Result<()> {
        CELLS.delete(&self.key(cell))?;
        OUTPUTS.delete(&self.key(cell)).map(drop)
    }

    /// The cell at a position as callers see it.
    pub(crate) fn view(&self, position: usize, dependencies: &Dependencies) -> Result<cell_api::Cell> {
        let cell = &self.cells[position];
        let output = if cell.filename.is_some() { OUTPUTS.get(&self.key(cell))? } else { None };
        Ok(cell_api::Cell {
            id: cell.id.clone(),
            notebook_id: self.head.id.clone(),
            kind: cell.kind,
            position: position as u32,
            content: cell.content.clone(),
            filename: cell.filename.clone(),
            language: cell.language(),
            output: output.map(|output| output.view(&cell.id, Some(dependencies.basis(position)))),
            redacted: cell.redacted,
        })
    }

    fn check_size(&self) -> Result<()> {
        let bytes: usize = self.cells.iter().map(|cell| cell.content.len()).sum();
        let excess = if self.cells.len() > limits::CELLS {
            format!("{} cells, and the limit is {}", self.cells.len(), limits::CELLS)
        } else if bytes > limits::NOTEBOOK_BYTES {
            format!("{bytes} bytes of content, and the limit is {}", limits::NOTEBOOK_BYTES)
        } else {
            return Ok(());
        };
        Err(Error::invalid_argument(format!("The notebook would have {excess}. Split it into several notebooks.")))
    }
}
