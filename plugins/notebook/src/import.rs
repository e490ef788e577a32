//! Takes in the notebooks that Thoughtbox saved.

use crate::cell::Cell;
use crate::cell_api::{Kind, Language};
use crate::notebook::{HEADS, Head, Notebook};
use crate::notebook_api::Guest;
use crate::{Plugin, limits, srcbook};
use serde::{Deserialize, Serialize};
use witmoot_sdk::importing::{Piece, Tally};
use witmoot_sdk::serde_json::Value;
use witmoot_sdk::{Collection, Error, Result, ledger, time};

/// By notebook id. It outlasts the notebook, so that another import does not undo a deletion.
const IMPORTED: Collection<Imported> = Collection::new("imported");

#[derive(Serialize, Deserialize)]
struct Imported {}

#[derive(Deserialize)]
struct Saved {
    source: String,
    /// Read field by field, since a damaged one must not cost the notebook.
    #[serde(default)]
    meta: Value,
}

impl Guest for Plugin {
    fn import(pieces: Vec<Piece>) -> Result<Tally> {
        let tally = Tally::of(&pieces, take)?;
        if tally.added > 0 {
            ledger::summarize(&format!("Imported notebooks: {}", tally.added));
        }
        Ok(tally)
    }
}

fn take(piece: &Piece, tally: &mut Tally) -> Result<()> {
    if piece.kind != "notebook" {
        return Err(piece.unknown_kind());
    }
    let Saved { source, meta } = piece.json()?;
    let id = checked_id(piece.id.as_deref().or(meta["notebookId"].as_str()).unwrap_or_default())?;
    if IMPORTED.contains(id)? || HEADS.contains(id)? {
        tally.present += 1;
        return Ok(());
    }
    let language = Language::deserialize(&meta["language"]).ok();
    let srcbook::Decoded { header, mut cells, mut warnings } = srcbook::decode(&source, language)?;
    if cells.iter().all(|cell| cell.kind != Kind::Title)
        && let Some(Ok(title)) = meta["title"].as_str().map(|title| Cell::new(Kind::Title, title, None))
    {
        cells.insert(0, title);
        warnings.push("It has no title cell, so one was made from its .meta.json.".into());
    }
    let saved_micros = meta["persistedAt"].as_str().and_then(time::parse);
    if saved_micros.is_none() {
        warnings.push("No .meta.json says when it was saved, so it has the time of the import.".into());
    }
    let head = Head::new(id.into(), header.language, header.tsconfig, saved_micros.unwrap_or_else(time::now_micros));
    Notebook::create(head, cells)?;
    IMPORTED.put(id, &Imported {})?;
    if let Some(micros) = saved_micros {
        ledger::set_original_time(&time::iso(micros))?;
    }
    warnings.into_iter().for_each(|warning| tally.repair(piece, warning));
    tally.added += 1;
    Ok(())
}

fn checked_id(id: &str) -> Result<&str> {
    // A slash ends the notebook's part of a cell's key.
    if (1..=limits::ID_BYTES).contains(&id.len()) && !id.contains(|c: char| c == '/' || c.is_control()) {
        return Ok(id);
    }
    Err(Error::invalid_argument(format!(
        "Its id is {}, but must take 1 to {} bytes, with no slash or control character.",
        limits::quoted(id),
        limits::ID_BYTES
    )))
}
