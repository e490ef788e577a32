//! The `document` interface.

use crate::cell::Cell;
use crate::cell_api::{Kind, Language};
use crate::dependencies::Dependencies;
use crate::document_api::{
    CellPage, ExportRequest, Exported, Format, Guest, Loaded, NewNotebook, NotebookPage, PageRequest, Report,
    RunRequest, Summary,
};
use crate::notebook::{HEADS, Head, Notebook};
use crate::{Plugin, ipynb, limits, package, run, srcbook, template};
use witmoot_sdk::{Result, ledger, new_id, paging, time};

/// At four bytes each, a name still fits in any file system.
const EXPORT_NAME_CHARS: usize = 60;

impl Guest for Plugin {
    fn create(request: NewNotebook) -> Result<Summary> {
        let mut cells = vec![Cell::new(Kind::Title, &request.title, None)?];
        cells.push(Cell::new(Kind::Package, package::EMPTY, None)?);
        for text in request.template.map(template::markdown).unwrap_or_default() {
            cells.push(Cell::new(Kind::Markdown, text, None)?);
        }
        let head = Head::new(new_id(), request.language.unwrap_or(Language::Javascript), None, time::now_micros());
        let summary = Notebook::create(head, cells)?.head.summary()?;
        ledger::summarize(&format!("Created notebook {} {}", summary.id, summary.title));
        Ok(summary)
    }

    fn list(limit: Option<u32>, after: Option<String>) -> Result<NotebookPage> {
        let page = HEADS.by("recent").descending().after(after).page(paging::page_size(limit)? as u32)?;
        let notebooks = page.records.iter().map(|record| record.value.summary()).collect::<Result<_>>()?;
        Ok(NotebookPage { notebooks, next: page.next })
    }

    fn get(request: PageRequest) -> Result<CellPage> {
        let limit = paging::page_size(request.limit)?;
        let notebook = Notebook::load(&request.notebook_id)?;
        let first = request.after.map_or(Ok(0), |id| notebook.position(&id).map(|position| position + 1))?;
        let dependencies = Dependencies::among(&notebook.cells);
        let (mut cells, mut bytes) = (Vec::new(), 0);
        while first + cells.len() < notebook.cells.len() && cells.len() < limit && bytes < limits::PAGE_BYTES {
            let cell = notebook.view(first + cells.len(), &dependencies)?;
            bytes += cell.content.len() + cell.output.as_ref().map_or(0, |output| output.bytes());
            cells.push(cell);
        }
        let next = cells.last().filter(|_| first + cells.len() < notebook.cells.len()).map(|cell| cell.id.clone());
        Ok(CellPage { notebook: notebook.head.summary()?, cells, next })
    }

    fn run(request: RunRequest) -> Result<Report> {
        run::all(&request)
    }

    fn load(content: String) -> Result<Loaded> {
        let srcbook::Decoded { header, cells, warnings } = srcbook::decode(&content, None)?;
        let head = Head::new(new_id(), header.language, header.tsconfig, time::now_micros());
        let notebook = Notebook::create(head, cells)?;
        let packages = notebook.cells.iter().find(|cell| cell.kind == Kind::Package);
        let warnings = warnings.into_iter().chain(packages.and_then(|cell| package::problem(&cell.content))).collect();
        let summary = notebook.head.summary()?;
        ledger::summarize(&format!("Loaded notebook {} {}", summary.id, summary.title));
        Ok(Loaded { notebook: summary, warnings })
    }

    fn export(request: ExportRequest) -> Result<Exported> {
        let notebook = Notebook::load(&request.notebook_id)?;
        let title = notebook.head.summary()?.title;
        let (content, extension, mime_type) = match request.format.unwrap_or(Format::Srcbook) {
            Format::Srcbook => (srcbook::encode(&notebook)?, "src.md", "text/markdown"),
            Format::Ipynb => {
                (ipynb::encode(&notebook, &title, request.outputs != Some(false))?, "ipynb", "application/x-ipynb+json")
            }
        };
        Ok(Exported { content, filename: format!("{}.{extension}", slug(&title)), mime_type: mime_type.into() })
    }

    fn delete(notebook_id: String) -> Result<Summary> {
        let notebook = Notebook::load(&notebook_id)?;
        let summary = notebook.head.summary()?;
        notebook.cells.iter().try_for_each(|cell| notebook.discard(cell))?;
        HEADS.delete(&notebook_id)?;
        ledger::summarize(&format!("Deleted notebook {notebook_id}"));
        Ok(summary)
    }
}

fn slug(title: &str) -> String {
    let start: String = title.to_lowercase().chars().take(EXPORT_NAME_CHARS).collect();
    let words: Vec<_> = start.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "notebook".into() } else { words.join("-") }
}
