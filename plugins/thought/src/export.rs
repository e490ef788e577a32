//! A session as a document. A long one comes in parts, each of which stands alone.

mod markdown;
mod mermaid;

use crate::session::Session;
use crate::session_api::{Document, ExportRequest, Format, Summary};
use crate::thought_api::{Audit, Entry, Kind};
use crate::{limits, query, thought};
use serde::Serialize;
use witmoot_sdk::{Result, serde_json};

/// What every format is made from. It is also the JSON format.
#[derive(Serialize)]
struct Part {
    version: u32,
    session: Summary,
    /// The main chain by number, then each branch.
    thoughts: Vec<Entry>,
    audit: Audit,
    next: Option<String>,
}

pub(crate) fn export(request: &ExportRequest) -> Result<Document> {
    let session = Session::named_or_current(request.session_id.as_deref())?;
    let limit = limits::page_size(request.limit, limits::EXPORT_THOUGHTS, limits::EXPORT_THOUGHTS)?;
    let found = query::all(&session, request.after.as_deref(), limit)?;
    let part = Part {
        version: 1,
        session: session.summary()?,
        thoughts: found.thoughts.into_iter().map(thought::entry).collect(),
        audit: session.tally.audit(&session.id)?,
        next: found.next,
    };
    let format = request.format.unwrap_or(Format::Markdown);
    let content = match format {
        Format::Markdown => markdown::render(&part),
        Format::Mermaid => mermaid::render(&part),
        Format::Json => serde_json::to_string(&part)?,
    };
    Ok(Document { session_id: session.id, format, content, next: part.next })
}

impl Part {
    fn chains(&self) -> impl Iterator<Item = &[Entry]> {
        self.thoughts.chunk_by(|one, other| one.branch_id == other.branch_id)
    }
}

/// A thought's id without its session: `3`, or `cache:3`.
fn short_name(id: &str) -> &str {
    id.split_once(':').map_or(id, |(_, name)| name)
}

/// What a thought does to its target, and the target's id.
fn link(thought: &Entry) -> Option<(&'static str, &str)> {
    let verb = match thought.kind {
        Kind::Revision => "revises",
        Kind::Critique => "critiques",
        Kind::Forward | Kind::Backward | Kind::Branch => "leads to",
    };
    Some((verb, thought.target_thought_id.as_deref()?))
}
